"""MJCF humanoids of capsules and boxes, written in any of the ways that MuJoCo allows."""

import zipfile
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from scipy.spatial.transform import Rotation

from smart_sockets.core.body.catalogue import load_skeleton

Y_UP = np.eye(3)
FACING_X, FACING_MINUS_Y = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]]), np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
_RADII = {"thigh": 0.06, "shin": 0.05, "arm": 0.046, "forearm": 0.038}
_SMPL_WORDS = {"spine1": "torso", "spine2": "spine", "spine3": "chest", "collar": "thorax", "foot": "toe"}


def text(values):
    return " ".join(f"{value:.12g}" for value in np.ravel(values))


def as_protomotions_names_smpl(name):
    *side, word = name.split("_")
    return "_".join([*(s[0] for s in side), _SMPL_WORDS.get(word, word)]).title()


def capsule_humanoid(
    skeleton, axes=FACING_X, scale=1.0, radians=False, nested=False, seed=None, free=False, rename=str, flip=False
):
    """With the skeleton's hinges and ranges or, if `free`, a full turn about each of the file's x, y and z.

    A `seed` writes it in a random pose, which `ref` labels. `flip` reverses every axis.
    """
    rng, unit = np.random.default_rng(seed), 1.0 if radians else 180 / np.pi
    model = Element("mujoco")
    SubElement(model, "compiler", angle="radian" if radians else "degree")
    bodies = {-1: SubElement(model, "worldbody")}
    for index, joint in enumerate(skeleton.joints):
        if not joint.part:
            continue
        sign = -1 if flip else 1
        hinges = [
            (sign * axes[:, h.axis], np.sort([sign * h.low, sign * h.high]), sign * h.relaxed) for h in joint.hinges
        ]
        if free and index:
            hinges = [(axis, np.array([-np.pi, np.pi]), 0.0) for axis in np.eye(3)]
        refs = [0.0 if seed is None else rng.uniform(*limits) for _, limits, _ in hinges]
        turns = [Rotation.from_rotvec(axis * ref) for (axis, _, _), ref in zip(hinges, refs, strict=True)]
        body, offset = bodies[joint.parent], scale * axes @ skeleton.offsets[index]
        for group in [[n] for n in range(len(hinges))] if nested and hinges else [list(range(len(hinges)))]:
            turn = Rotation.identity() if index or seed is None else Rotation.from_rotvec(rng.normal(size=3))
            body, specs = SubElement(body, "body", pos=text(offset)), []
            for number in reversed(group):  # in one body, each axis is carried back through the later turns
                specs.insert(0, (number, turn.inv().apply(np.array(hinges[number][0], float))))
                turn = turns[number] * turn
            body.set("quat", text(np.roll(turn.as_quat(), 1)))
            for number, axis in specs:
                _, limits, relaxed = hinges[number]
                angles = {"range": limits, "ref": refs[number], "springref": relaxed}
                attributes = {key: text(unit * value) for key, value in angles.items()}
                SubElement(body, "joint", attributes, name=f"{joint.name}_{number}", axis=text(axis))
            if group and group[-1] < len(hinges) - 1:
                SubElement(body, "inertial", pos="0 0 0", mass="1e-6", diaginertia="1e-9 1e-9 1e-9")
            offset = np.zeros(3)
        body.set("name", rename(joint.name))
        if not index:
            SubElement(body, "freejoint")
        _add_geom(body, skeleton, index, scale * axes)
        bodies[index] = body
    return model


def _add_geom(body, skeleton, index, to_file):
    part, scale = skeleton.joints[index].part.rpartition("_")[2], np.abs(to_file).max()
    children = [child for child, joint in enumerate(skeleton.joints) if joint.parent == index and joint.part]
    if part in _RADII:
        ends = np.outer((0.2, 0.8), to_file @ skeleton.offsets[children[0]])
        SubElement(body, "geom", type="capsule", fromto=text(ends), size=text(scale * _RADII[part]))
        return
    centres = skeleton.spheres.centres[own := skeleton.spheres.joints == index]
    radii = 0.8 * skeleton.spheres.radii[own, None]
    low, high = (centres - radii).min(axis=0), (centres + radii).max(axis=0)
    middle = text(to_file @ (low + high) / 2)
    if part == "torso":
        SubElement(body, "geom", type="sphere", pos=middle, size=text(scale * min(high - low) / 2))
    else:
        SubElement(body, "geom", type="box", pos=middle, size=text(np.abs(to_file) @ (high - low) / 2))


def saved(model, path):
    path.write_text(tostring(model, encoding="unicode"), encoding="utf-8")
    return str(path)


def made_up_model(joints=24):
    """A shorter body with narrow, skewed hips and drooping arms, whose root is not at zero."""
    rng = np.random.default_rng(0)
    rest = 0.93 * load_skeleton("smpl").rest + rng.uniform(-0.004, 0.004, (24, 3))
    rest[1:3] += [(-0.035, 0, -0.003), (0.035, -0.008, 0.003)]
    rest[18:, 1] -= 0.05
    rest = np.r_[rest[:22], rest[22:] if joints == 24 else rng.normal(size=(joints - 22, 3))] + (0.003, -0.35, 0.01)
    around = 0.05 * rng.normal(size=rest.shape)
    vertices = np.r_[rest + around, rest - around]
    shapes = np.dstack([0.03 * vertices, 0.002 * rng.normal(size=(*vertices.shape, 9))])
    return {"J_regressor": np.hstack([np.eye(joints)] * 2) / 2, "v_template": vertices, "shapedirs": shapes}


def write_kimodo_joints(package):
    """A made-up body of our size, as Kimodo stores its own: its pelvis is higher up, its hips narrower and askew."""
    rest = load_skeleton("smplx").rest.copy()
    rest[0] += (0, 0.02, 0.04)
    rest[1:3] += [(-0.045, 0, -0.003), (0.045, -0.01, 0.003)]
    rest[18:, 1] -= 0.05
    (folder := package / "assets" / "skeletons" / "smplx22").mkdir(parents=True)
    with zipfile.ZipFile(folder / "joints.p", "w") as archive:
        archive.writestr("joints/data/0", (rest - (0, 0.37, 0)).astype("<f4").tobytes())
