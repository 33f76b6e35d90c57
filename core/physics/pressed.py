"""How far a posed body's flesh is pressed in, so that its simulated shapes can start out just touching."""

import numpy as np

from ..arrays import Floats
from ..coordinates import plan_to_world
from ..scene.obstacles import Obstacles
from .snapshot import Snapshot


def flesh_pressed(snapshot: Snapshot) -> Floats:
    """Metres for each of the skeleton's spheres (S,), by the floor and by all but what the hands hold."""
    pose, scene = snapshot.pose, snapshot.scene
    centres, radii = pose.sphere_centres, pose.skeleton.spheres.radii
    held = {member for prop in snapshot.props if prop.hands for member in scene.family(prop.name)}
    near = scene.solids_within(centres.min(axis=0) - radii.max(), centres.max(axis=0) + radii.max())
    obstacles = Obstacles(
        [item for item in near if item.name not in held], plan_to_world(pose.root_position, (1, 0, 0))
    )
    gaps = obstacles.nearest(centres - pose.root_position, radii.max()).distances
    return np.maximum(radii - np.minimum(gaps, centres[:, 2] - snapshot.floor), 0.0)
