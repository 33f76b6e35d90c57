"""A clip's MJCF as MuJoCo compiles it, which is what the files for other tools are made from."""

from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from ..base.arrays import Floats, Ints
from ..base.coordinates import rigid_matrices
from ..base.errors import FileError
from ..base.files import inside, require_readable
from ..base.input_limits import MAX_JSON_BYTES
from ..base.rotations import from_quaternions
from ..physics.furniture import BODY_PREFIX


class CompiledClip:
    """At the pose that it was written in. Distance fields are slow to build, so `skins` are left as plain meshes."""

    def __init__(self, path: Path) -> None:
        require_readable(path, MAX_JSON_BYTES)
        folder = path.resolve().parent
        try:
            spec = mujoco.MjSpec.from_file(str(folder / path.name))
            for mesh in spec.meshes:
                if mesh.file:
                    inside(folder.parent, folder / spec.meshdir / mesh.file, path)
            fields = [geom for geom in spec.geoms if geom.type == mujoco.mjtGeom.mjGEOM_SDF]
            for geom in fields:
                geom.type = mujoco.mjtGeom.mjGEOM_MESH
            self.inherited_ranges = [float(actuator.inheritrange) for actuator in spec.actuators]
            self.model: Any = spec.compile()
        except (ValueError, mujoco.FatalError) as error:
            raise FileError(path, f"MuJoCo refuses it: {' '.join(str(error).split())}") from error
        self.skins = {geom.id for geom in fields}
        self.data: Any = mujoco.MjData(self.model)
        mujoco.mj_kinematics(self.model, self.data)

    def object_name(self, body: int) -> str | None:
        """None for the world and the person."""
        name = self.model.body(body).name
        return name.removeprefix(BODY_PREFIX) if name.startswith(BODY_PREFIX) else None

    def geoms_of(self, body: int) -> list[int]:
        return np.flatnonzero(self.model.geom_bodyid == body).tolist()

    def collides(self, geom: int) -> bool:
        return bool(self.model.geom_contype[geom] or self.model.geom_conaffinity[geom])

    def mesh_in_body(self, geom: int) -> tuple[Floats, Ints]:
        """Vertices and faces. MuJoCo moves a mesh onto its principal axes, and the geom's frame undoes that."""
        model = self.model
        mesh = self.model.geom_dataid[geom]
        vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
        return vertices @ from_quaternions(model.geom_quat[geom]).T + model.geom_pos[geom], faces


def rigid(position: Floats, wxyz: Floats) -> Floats:
    return rigid_matrices(from_quaternions(wxyz), position)


def word_for(kind: Any, value: int) -> str:
    """An enum's value as MJCF spells it, such as `sphere`."""
    return kind(int(value)).name.partition("_")[2].lower()
