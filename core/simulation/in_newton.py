"""Running an MJCF file in Newton, through its own importer and its MuJoCo solver on the CPU."""

import warnings
from typing import Any

import numpy as np
import warp as wp

from ..base.arrays import Arrays
from ..base.compute import CPU, start_quietly
from ..base.errors import SmartSocketsError
from ..base.extras import import_extra
from ..base.stepwise import finish
from .in_mujoco import loaded
from .recording import record


def run_in_newton(text: str, seconds: float) -> Arrays:
    """A `Recording`'s fields, from the file's first keyframe if it has one."""
    newton = import_extra("newton", "newton", "Simulating in Newton")
    start_quietly()
    keyed = loaded(text)
    with wp.ScopedDevice(CPU), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            builder = newton.ModelBuilder()
            newton.solvers.SolverMuJoCo.register_custom_attributes(builder)
            builder.add_mjcf(text, ctrl_direct=True, parse_sites=False)
            model = builder.finalize()
            solver = newton.solvers.SolverMuJoCo(model, use_mujoco_cpu=True, enable_multiccd=True)
        except (ValueError, RuntimeError, KeyError) as error:
            raise SmartSocketsError(f"Newton refuses it: {' '.join(str(error).split())}") from error
        # A label is a path of names, and a user's own name may hold a slash.
        known = sorted((keyed[0].body(body).name for body in range(1, keyed[0].nbody)), key=len, reverse=True)
        bodies = [next((name for name in known if label.endswith(f"/{name}")), "") for label in model.body_label]
        states = [model.state(), model.state()]
        control = model.control()
        states[0].joint_q.assign(_coordinates(model, bodies, *keyed))
        newton.eval_fk(model, states[0].joint_q, states[0].joint_qd, states[0])
        if keyed[0].nu:
            control.mujoco.ctrl.assign(keyed[1].ctrl)

        def step(interval: float = keyed[0].opt.timestep) -> None:
            solver.step(states[0], states[1], control, None, interval)
            states.reverse()

        step(1e-9)  # hands the first state to the solver
        solver.mj_model.opt.timestep = keyed[0].opt.timestep
        names = [bodies[body] if body >= 0 else "world" for body in solver.mjc_body_to_newton.numpy()[0]]
        return vars(finish(record(solver.mj_model, solver.mj_data, names, seconds, step)))


def _coordinates(model: Any, bodies: list[str], keyed_model: Any, keyed_data: Any) -> np.ndarray:
    """Newton counts a hinge from the pose that the file was written in, and puts a quaternion's w last."""
    coordinates = model.joint_q.numpy().copy()
    starts = model.joint_q_start.numpy()
    for start, stop, child in zip(starts[:-1], starts[1:], model.joint_child.numpy(), strict=True):
        if stop > start and bodies[child]:
            first = keyed_model.jnt_qposadr[keyed_model.body(bodies[child]).jntadr[0]]
            qpos, written = (values[first : first + stop - start] for values in (keyed_data.qpos, keyed_model.qpos0))
            coordinates[start:stop] = qpos[[0, 1, 2, 4, 5, 6, 3]] if stop - start == 7 else qpos - written
    return coordinates
