"""How deep a motion goes into furniture made of boxes, by none of the product's own queries."""

import numpy as np
import trimesh

from smart_sockets.core.base.coordinates import transform_points


def box_distances(item, points_world, object_to_world=None):
    """To the nearest of an object's boxes, each of which is eight corners. Zero inside."""
    local = transform_points(
        np.linalg.inv(item.object_to_world if object_to_world is None else object_to_world), points_world
    )
    parts = trimesh.Trimesh(item.mesh.vertices, item.mesh.faces, process=False).split(only_watertight=False)
    return np.min([np.linalg.norm(local - np.clip(local, *part.bounds), axis=-1) for part in parts], axis=0)


def deepest(plan, motion):
    radii = motion.poses.skeleton.spheres.radii
    depths = []
    for item in plan.scene.solids:
        path = np.tile(item.object_to_world, (len(motion), 1, 1))
        for name in (item.name, *plan.scene.ancestors(item.name)):
            if name in motion.objects:
                path = motion.objects[name] @ np.linalg.inv(plan.scene[name].object_to_world) @ item.object_to_world
                break
        local = np.einsum(
            "tab,tsb->tsa", np.linalg.inv(path)[:, :3], np.insert(motion.poses.sphere_centres, 3, 1, axis=2)
        )
        depths.append((radii - box_distances(item, local, np.eye(4))).max())
    return max(depths)
