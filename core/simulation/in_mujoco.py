"""Running an MJCF file in MuJoCo."""

from functools import partial
from typing import Any

import mujoco

from ..base.errors import SmartSocketsError
from ..base.slicing import Aside
from ..base.stepwise import Stepwise
from .recording import Recording, record


def run_in_mujoco(text: str, seconds: float) -> Stepwise[Recording]:
    """From the file's first keyframe if it has one. Compiling its distance fields takes seconds."""
    model, data = yield from Aside(partial(loaded, text)).awaited("MuJoCo to compile the scene")
    names = [model.body(body).name for body in range(model.nbody)]
    return (yield from record(model, data, names, seconds, partial(mujoco.mj_step, model, data)))


def loaded(text: str) -> tuple[Any, Any]:
    try:
        model = mujoco.MjModel.from_xml_string(text)
    except (ValueError, mujoco.FatalError) as error:
        raise SmartSocketsError(f"MuJoCo refuses it: {' '.join(str(error).split())}") from error
    data = mujoco.MjData(model)
    if model.nkey:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    return model, data
