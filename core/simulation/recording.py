"""What an engine hands back. It is all arrays, so that it can come from another Python."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.coordinates import rigid_matrices
from ..base.frame_rate import FPS
from ..base.stepwise import Stepwise

_SETTLED_FRAMES = 8


@dataclass(frozen=True, eq=False)
class Recording:
    """Bodies by `names` (B,), with their `masses`, and `positions` (T, B, 3) and `rotations` (T, B, 3, 3) a frame.

    The rest has a row for each contact or grip at the end: its two bodies, point and normal, and its share of the mean
    force on the second body. A grip has no normal. A run that blew up has fewer frames than were asked for.
    """

    names: np.ndarray
    masses: Floats
    positions: Floats
    rotations: Floats
    pairs: Ints
    points: Floats
    normals: Floats
    forces: Floats

    def body(self, name: str) -> int | None:
        found = np.flatnonzero(self.names == name)
        return int(found[0]) if len(found) else None

    def moves(self, body: int) -> Floats:
        """What takes a body (T, 4, 4) from its first place to each later one, in the world."""
        turns = self.rotations[:, body] @ self.rotations[0, body].T
        return rigid_matrices(turns, self.positions[:, body] - turns @ self.positions[0, body])


def frame_count(seconds: float) -> int:
    return round(seconds * FPS) + 1


def record(
    model: Any, data: Any, names: Sequence[str], seconds: float, step: Callable[[], None]
) -> Stepwise[Recording]:
    """`step` advances MuJoCo's `data` by one time step, itself or through an engine that is built on it."""
    import mujoco

    count = frame_count(seconds)
    frames = []
    pushes: list[Floats] = [np.zeros((0, 11))]
    steps = np.diff(np.round(np.arange(count) / FPS / model.opt.timestep), prepend=0).astype(int)
    blown_up = [mujoco.mjtWarning.mjWARN_BADQACC, mujoco.mjtWarning.mjWARN_BADQPOS, mujoco.mjtWarning.mjWARN_BADQVEL]
    before = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda message: None)  # or it writes a log into the user's folder
    try:
        mujoco.mj_kinematics(model, data)
        for frame in range(count):
            for _ in range(steps[frame]):
                yield f"Simulating frame {frame + 1} of {count}"
                step()
                if frame >= count - _SETTLED_FRAMES:  # contacts on a field flicker, so each step counts
                    pushes.append(_pushes(model, data))
            if any(data.warning[kind].number for kind in blown_up):
                break
            frames.append((data.xpos.copy(), data.xmat.reshape(-1, 3, 3).copy()))
    finally:
        mujoco.set_mju_user_warning(before)
    positions, rotations = map(np.array, zip(*frames, strict=True))
    pairs, points, normals, forces = np.split(np.concatenate(pushes), (2, 5, 8), axis=1)
    places = np.array(names), model.body_mass.copy(), positions, rotations
    return Recording(*places, pairs.astype(int), points, normals, forces / steps[-_SETTLED_FRAMES:].sum())


def _pushes(model: Any, data: Any) -> Floats:
    import mujoco

    contacts = data.contact
    wrenches = np.zeros((data.ncon, 6))
    for number, wrench in enumerate(wrenches):
        mujoco.mj_contactForce(model, data, number, wrench)
    axes = contacts.frame.reshape(-1, 3, 3)
    forces = np.einsum("na,nab->nb", wrenches[:, :3], axes)
    rows = [*np.c_[model.geom_bodyid[contacts.geom], contacts.pos, axes[:, 0], forces]]
    for number in np.flatnonzero(model.eq_type == mujoco.mjtEq.mjEQ_CONNECT):
        own = (data.efc_type == mujoco.mjtConstraint.mjCNSTR_EQUALITY) & (data.efc_id == number)
        if own.any() and model.eq_objtype[number] == mujoco.mjtObj.mjOBJ_BODY:
            first = model.eq_obj1id[number]
            second = model.eq_obj2id[number]
            point = data.xpos[first] + data.xmat[first].reshape(3, 3) @ model.eq_data[number, :3]
            rows.append(np.r_[first, second, point, np.zeros(3), -data.efc_force[own]])
    return np.reshape(rows, (-1, 11))
