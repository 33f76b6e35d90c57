"""How far a posed body's flesh is pressed in, so that its simulated shapes can start out just touching."""

import numpy as np

from ..arrays import Floats
from ..body.pose import Pose
from ..coordinates import plan_to_world
from ..scene.model import Scene
from ..scene.obstacles import Obstacles


def flesh_pressed(scene: Scene, pose: Pose) -> Floats:
    """Metres for each of the skeleton's spheres (S,)."""
    centres, radii = pose.sphere_centres, pose.skeleton.spheres.radii
    near = scene.solids_within(centres.min(axis=0) - radii.max(), centres.max(axis=0) + radii.max())
    obstacles = Obstacles(near, plan_to_world(pose.root_position, (1.0, 0.0, 0.0)))
    return np.maximum(radii - obstacles.nearest(centres - pose.root_position, radii.max()).distances, 0.0)
