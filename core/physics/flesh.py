"""How far a posed body's flesh is pressed in, so that its simulated shapes can start out just touching."""

import numpy as np

from ..base.arrays import Floats
from ..base.coordinates import inverted, plan_to_world, transform_points
from ..body.skeleton import Skeleton
from ..scene.surroundings import Surroundings
from .furniture import Furniture
from .snapshot import Snapshot

_MOST_THICKENED = 0.035
_GIVE_AT_KNEE = 0.025


def flesh_depths(snapshot: Snapshot, furniture: Furniture) -> Floats:
    """Metres for each of the skeleton's spheres (S,), by the floor and by all but what the hands hold."""
    pose = snapshot.pose
    centres = pose.sphere_centres
    radii = pose.skeleton.spheres.radii
    surroundings = Surroundings(snapshot.scene).without(*(prop.name for prop in snapshot.props if prop.hands))
    obstacles = surroundings.near(plan_to_world(pose.root_position, (1, 0, 0)), centres, radii.max())
    hits = obstacles.nearest(centres - pose.root_position, radii.max() + _MOST_THICKENED)
    gaps = np.minimum(hits.distances, centres[:, 2] - snapshot.floor)
    close = hits.distances < radii + _MOST_THICKENED
    # What collides is thicker than what is drawn, and would kick the sitter forward.
    for obstacle in np.unique(hits.obstacles[close & (hits.obstacles >= 0)]):
        if (solid := furniture.fixed.get(obstacles.objects[obstacle].name)) is not None:
            own = close & (hits.obstacles == obstacle)
            centres_mesh = transform_points(inverted(solid.to_world(snapshot.scene)), centres[own])
            gaps[own] = np.maximum(solid.shapes.distances(centres_mesh, gaps[own]), gaps[own] - _MOST_THICKENED)
    return np.maximum(radii - gaps + (0.0 if snapshot.is_standing else _give_of_thighs(pose.skeleton)), 0.0)


def _give_of_thighs(skeleton: Skeleton) -> Floats:
    """A rigid thigh would prop its foot up on the seat's edge, so it gives way more towards the knee."""
    give = np.zeros(len(skeleton.spheres.radii))
    thighs = skeleton.spheres_of("left_thigh", "right_thigh")
    below_hip = skeleton.rest[skeleton.limbs["left_foot"].upper, 1] - skeleton.rest_centres[thighs, 1]
    give[thighs] = _GIVE_AT_KNEE * np.clip(below_hip / skeleton.bone_length("left_foot", 0), 0, 1)
    return give
