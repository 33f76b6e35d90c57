"""Fit SOMA's collision spheres to Kimodo's skin, and print how well they follow it.

    python benchmarks/fit_body.py KIMODO_DATA_FOLDER [--write]

The spheres are rigid and the skin is not, so they are fitted to several poses at once, most of them seated.
Poses are symmetric: the left half is fitted and then mirrored.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from soma_skin import SomaSkin, depth_under

from smart_sockets.core.base.arrays import Floats, Ints, unit
from smart_sockets.core.base.files import write_json
from smart_sockets.core.base.skeleton_list import DATA
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.pose import Pose

SKELETON = load_skeleton("soma")
SPHERES_IN_LEFT_HALF = {
    "Hips": 5, "Spine1": 1, "Spine2": 2, "Chest": 6, "Neck1": 1, "Neck2": 1, "Head": 5, "LeftShoulder": 2,
    "LeftArm": 5, "LeftForeArm": 7, "LeftHand": 15, "LeftLeg": 12, "LeftShin": 10, "LeftFoot": 7, "LeftToeBase": 4,
}  # fmt: skip
# Hinge angles in degrees, added to the relaxed ones.
_ARMS_ON_LAP = {"Arm": (-15, -20, 12), "ForeArm": (-45,), "Hand": (45, 0, 10)}
POSES: list[dict[str, tuple[float, ...]]] = [
    {"Leg": (-62, 6, 5), "Shin": (75,), "Spine1": (5, 0, 0), **_ARMS_ON_LAP},
    {"Leg": (-76, 8, 5), "Shin": (88,), "Spine1": (8, 0, 0), **_ARMS_ON_LAP},
    {"Leg": (-88, 8, 5), "Shin": (95,), "Foot": (15, 0, 0), "ToeBase": (-15,), "Arm": (-10, 0, 25), "ForeArm": (-60,)},
    {"Leg": (-70, 5, 0), "Shin": (70,), "Spine1": (12, 0, 0), "Spine2": (8, 0, 0), **_ARMS_ON_LAP},
    {"Leg": (0, 4, 0), "Arm": (0, 0, 15)},
    {"Leg": (-105, 18, 10), "Shin": (115,), "Foot": (-25, 0, 0), "Spine1": (20, 0, 0), "Arm": (-70, 0, 15)},
]
SAMPLES_A_POSE = 16_000
STEPS = 3000
FINGER_RADIUS = 0.008
BARE_BONE_FROM = 0.0005


def symmetric_pose(added: dict[str, tuple[float, ...]]) -> Pose:
    local = np.tile(np.eye(3), (len(SKELETON.joints), 1, 1))
    for index, joint in enumerate(SKELETON.joints):
        extra = np.radians(added.get(joint.name.removeprefix("Left").removeprefix("Right"), (0, 0, 0)))
        for hinge, angle in zip(joint.hinges, extra, strict=False):
            mirror = -1 if joint.name.startswith("Right") and hinge.axis else 1
            turn = Rotation.from_rotvec(np.eye(3)[hinge.axis] * (hinge.relaxed + mirror * angle))
            local[index] = local[index] @ turn.as_matrix()
    return Pose(SKELETON, np.zeros(3), local)


class Samples(NamedTuple):
    """Points about the left half of a posed skin, with their depths under it and the joints that carry them."""

    pose: Pose
    points: Floats
    depths: Floats
    joints: Ints

    def reach(self, joints: Ints, rows: Floats) -> Floats:
        """How far each point is inside each sphere (N, S)."""
        return rows[:, 3] - cdist(self.points, self.centres(joints, rows))

    def centres(self, joints: Ints, rows: Floats) -> Floats:
        return self.pose.positions[joints] + np.einsum("sij,sj->si", self.pose.global_rotations[joints], rows[:, :3])

    def some(self, chosen: Ints) -> "Samples":
        return Samples(self.pose, self.points[chosen], self.depths[chosen], self.joints[chosen])

    def sphere_at(self, index: int) -> Floats:
        """The centre and radius of a sphere that touches the skin from inside, at a point."""
        joint = self.joints[index]
        centre = (self.points[index] - self.pose.positions[joint]) @ self.pose.global_rotations[joint]
        return np.r_[centre, max(self.depths[index], 0.0) + 0.004]


def samples_about(skin: SomaSkin, pose: Pose, random: np.random.Generator) -> Samples:
    mesh = skin.posed(pose)
    carriers = skin.face_joints(list(SPHERES_IN_LEFT_HALF))
    outermost = depth_under(mesh, mesh.triangles_center + 0.01 * mesh.face_normals) < -0.004  # not the mouth or a fold
    weights = mesh.area_faces**0.7 * outermost * (mesh.triangles_center[:, 0] > 0) * (carriers >= 0)
    points, faces = trimesh.sample.sample_surface(mesh, SAMPLES_A_POSE, face_weight=weights, seed=0)
    pushed = random.uniform(-0.01, 0.035, len(points))
    points = points - mesh.face_normals[faces] * pushed[:, None]
    joints = np.array([SKELETON.index(name) for name in SPHERES_IN_LEFT_HALF])[carriers[faces]]
    samples = Samples(pose, points, depth_under(mesh, points), joints)
    # A point that has gone right through a finger is no longer as deep as it was pushed.
    return samples.some(np.flatnonzero((points[:, 0] > 0) & (np.abs(samples.depths - pushed) < 0.004)))


def first_guess(samples: Samples) -> tuple[Ints, Floats]:
    """Joints (S,) and rows (S, 4) of centre and radius, from clusters of each joint's flesh."""
    joints = []
    rows = []
    for name, count in SPHERES_IN_LEFT_HALF.items():
        own = np.flatnonzero((samples.joints == SKELETON.index(name)) & (samples.depths > 0.004))
        clusters = kmeans2(samples.points[own], count, minit="++", seed=0)[0]
        rows += [samples.sphere_at(index) for index in own[cdist(clusters, samples.points[own]).argmin(axis=1)]]
        joints += [SKELETON.index(name)] * count
    return np.array(joints), np.array(rows)


def replant(joints: Ints, rows: Floats, samples: Samples) -> None:
    """Move each sphere that does almost nothing for its own joint's flesh to where that flesh is worst covered."""
    reach = samples.reach(joints, rows)
    for joint in np.unique(joints):
        own = np.flatnonzero(samples.joints == joint)
        spheres = np.flatnonzero(joints == joint)
        served = np.bincount(reach[own].argmax(axis=1), minlength=len(rows))[spheres]
        if served.min() < 0.25 * served.mean():
            worst = own[(reach[own].max(axis=1) - samples.depths[own]).argmin()]
            rows[spheres[served.argmin()]] = samples.sphere_at(worst)


def fit(joints: Ints, rows: Floats, poses: list[Samples], random: np.random.Generator) -> Floats:
    """Adam on the depth error. Too thin costs more than too thick: it would accept poses that look wrong."""
    mean = np.zeros_like(rows)
    square = np.zeros_like(rows)
    on_midline = [not SKELETON.names[joint].startswith("Left") for joint in joints]
    for step in range(STEPS):
        if step % 150 == 149 and step < 0.7 * STEPS:
            replant(joints, rows, poses[1])
        gradient = np.zeros_like(rows)
        for samples in poses:
            batch = samples.some(random.integers(len(samples.points), size=1500))
            reach = batch.reach(joints, rows)
            nearest = reach.argmax(axis=1)
            error = np.clip(reach.max(axis=1) - batch.depths, -0.02, 0.02)
            away = batch.points - batch.centres(joints, rows)[nearest]
            outward = unit(np.einsum("nji,nj->ni", batch.pose.global_rotations[joints[nearest]], away))
            weighted = error * np.where(error < 0, 2.5, 1.0)
            np.add.at(gradient, nearest, np.c_[outward, np.ones(len(error))] * weighted[:, None])
        mean = 0.9 * mean + 0.1 * gradient
        square = 0.99 * square + 0.01 * gradient**2
        rows = rows - 1.5e-3 * (1 - step / STEPS) * mean / np.sqrt(square + 1e-12)
        rows[:, 3] = np.maximum(rows[:, 3], 0.011)
        rows[on_midline, 0] = np.maximum(rows[on_midline, 0], 0.0)  # or its mirror image would stick out
    return rows


def mirrored(joints: Ints, rows: Floats) -> dict[str, list[list[float]]]:
    table: dict[str, list[list[float]]] = {}
    for joint, (x, *rest) in zip(joints, rows.round(4).tolist(), strict=True):
        name = SKELETON.names[joint]
        if not name.startswith("Left") and abs(x) < 0.008:
            table.setdefault(name, []).append([0.0, *rest])
        else:
            table.setdefault(name, []).append([x, *rest])
            table.setdefault(name.replace("Left", "Right"), []).append([-x, *rest])
    return table


def cover_fingertips(table: dict[str, list[list[float]]], skin: SomaSkin) -> None:
    """In place. Kimodo curls the right hand unlike the left, which leaves some of its fingertips out of the mirror."""
    rows = np.array(table["RightHand"])
    for knuckle, tip in skin.fingertips(symmetric_pose({}), "RightHand"):
        if (np.linalg.norm(rows[:, :3] - tip, axis=1) - rows[:, 3]).min() > 0.9 * FINGER_RADIUS:
            centre = tip + FINGER_RADIUS / 2 * unit(knuckle - tip)
            table["RightHand"].append([*centre.round(4).tolist(), FINGER_RADIUS])


def cover_finger_bones(table: dict[str, list[list[float]]]) -> None:
    """In place. An edge can reach a finger's bone between two spheres, above all the thumb's, which hangs lowest."""
    for limb, hand in SKELETON.hands.items():
        rows = table[SKELETON.names[SKELETON.limbs[limb].end]]
        for along in np.linspace(hand.points[:, 1], hand.points[:, 2], 9, axis=1):
            gaps = (cdist(along, np.array(rows)[:, :3]) - np.array(rows)[:, 3]).min(axis=1)
            if gaps.max() > BARE_BONE_FROM:
                rows.append([*along[gaps.argmax()].round(4).tolist(), FINGER_RADIUS])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds skin_standard.npz and skeletons.json")
    parser.add_argument("--write", action="store_true", help="fit again, and replace the package's spheres")
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    skin = SomaSkin(arguments.folder)
    poses = [samples_about(skin, symmetric_pose(angles), random) for angles in POSES]
    if arguments.write:
        joints, rows = first_guess(poses[4])
        credit = "Centre and radius in each joint's frame, fitted to the SOMA skin of NVIDIA Kimodo (Apache-2.0)."
        spheres = mirrored(joints, fit(joints, rows, poses, random))
        cover_fingertips(spheres, skin)
        cover_finger_bones(spheres)
        write_json(DATA / "soma_spheres.json", {"format": 1, "credit": credit, "spheres": spheres})
        print("Written. Run it again without --write to measure the new spheres.")
        return
    body = SKELETON.spheres
    rows = np.c_[body.centres, body.radii]
    errors = np.concatenate([samples.reach(body.joints, rows).max(axis=1) - samples.depths for samples in poses])
    parts = np.array([SKELETON.joints[joint].part for samples in poses for joint in samples.joints])
    print(f"{len(rows)} spheres. Depth error in mm (negative: too thin) at percentiles 1, 50 and 99:")
    for part in np.unique(parts):
        print(f"{part:14}", np.percentile(errors[parts == part] * 1000, (1, 50, 99)).round(1))


if __name__ == "__main__":
    main()
