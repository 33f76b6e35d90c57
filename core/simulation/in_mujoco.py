"""Running an MJCF file in MuJoCo."""

from functools import partial
from typing import Any

import mujoco

from ..base.arrays import Arrays
from ..base.errors import SmartSocketsError
from .recording import record


def run_in_mujoco(text: str, seconds: float) -> Arrays:
    """A `Recording`'s fields, from the file's first keyframe if it has one."""
    model, data = loaded(text)
    names = [model.body(body).name for body in range(model.nbody)]
    return vars(record(model, data, names, seconds, partial(mujoco.mj_step, model, data)))


def loaded(text: str) -> tuple[Any, Any]:
    try:
        model = mujoco.MjModel.from_xml_string(text)
    except (ValueError, mujoco.FatalError) as error:
        raise SmartSocketsError(f"MuJoCo refuses it: {' '.join(str(error).split())}") from error
    data = mujoco.MjData(model)
    if model.nkey:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    return model, data
