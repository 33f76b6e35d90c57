"""A humanoid's collision geoms as the skeleton's spheres."""

import numpy as np

from ...base.errors import SmartSocketsError
from ..document import MOST_SPHERES
from ..flesh import Sphere, with_spheres
from ..skeleton import Skeleton
from .geoms import spheres_in
from .rest_pose import RestPose

_LEAST_RADIUS = 1e-4
_MOST_HALF_SIZE = 1.0


def with_flesh(stretched: Skeleton, rest: RestPose, solids: tuple[int, ...]) -> tuple[Skeleton, list[str]]:
    """And the parts that have no geom, which keep the spheres of `stretched`."""
    found: list[Sphere] = []
    for geom in solids:
        found += _spheres_of(stretched, rest, geom)
        if len(found) > MOST_SPHERES - len(stretched.spheres.radii):
            raise SmartSocketsError(f"its {len(solids)} collision geoms take too many spheres; use fewer, simpler ones")
    return with_spheres(stretched, found)


def _spheres_of(skeleton: Skeleton, rest: RestPose, geom: int) -> list[Sphere]:
    """Where a joint moves two parts, as the G1's waist does, the skeleton's nearest sphere tells them apart."""
    joint = rest.carriers[rest.model.geom_bodyid[geom]]
    size = rest.model.geom_size[geom]
    if not (np.abs(size) < _MOST_HALF_SIZE).all():
        raise SmartSocketsError(f"a geom of {skeleton.names[joint]} is metres across")
    rows = spheres_in(rest.model, geom)
    rows = rows[rows[:, 3] > _LEAST_RADIUS]
    reach = rows[:, :3] @ rest.data.geom_xmat[geom].reshape(3, 3).T + rest.data.geom_xpos[geom] - rest.positions[joint]
    own = np.flatnonzero(skeleton.spheres.joints == joint)
    spheres = []
    for centre, radius in zip(rest.in_joint(skeleton, joint, reach), rows[:, 3], strict=True):
        gaps = np.linalg.norm(skeleton.spheres.centres[own] - centre, axis=1)
        part = skeleton.spheres.parts[own[gaps.argmin()]] if len(own) else skeleton.joints[joint].part
        spheres.append(Sphere(joint, centre, radius, str(part)))
    return spheres
