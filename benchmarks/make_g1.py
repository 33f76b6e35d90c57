"""Writes the G1's data files: python benchmarks/make_g1.py FOLDER, where Kimodo's g1.xml and skeletons.json are."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from smart_sockets.core.base.skeleton_list import DATA

TO_BODY = [1, 2, 0]  # MuJoCo's axes are ahead, left and up
CREDIT = (
    "Joint names, parents and rest positions: NVIDIA Kimodo (nv-tlabs/kimodo at 6bb5848), Apache-2.0. Axes, ranges, "
    "tilts (degrees), mass and the sizes of the collision shapes: Unitree Robotics' G1 model, BSD-3-Clause. Relaxed "
    "angles, the hands, and the spheres that join those shapes are this project's."
)
PARTS = {
    "pelvis": "pelvis", "waist": "torso", "hip": "thigh", "knee": "shin", "ankle": "foot", "shoulder": "arm",
    "elbow": "forearm", "wrist_yaw": "hand", "wrist": "forearm",
}  # fmt: skip
RELAXED = {"left_shoulder_roll": 13, "right_shoulder_roll": -13, "left_elbow": 62, "right_elbow": 62}
# Rows of spheres in each joint's frame: from, to, radius and count. Limbs are given for the left side.
TRUNK: dict[str, list[Any]] = {
    "pelvis": [((0, -0.08, 0), (0, -0.08, 0), 0.07, 1), ((-0.06, -0.1027, 0), (0.06, -0.1027, 0), 0.05, 2)],
    "waist_yaw": [((0, 0.005, 0), (0, 0.005, 0), 0.055, 1)],
    "waist_pitch": [
        ((-0.032, 0.22, 0.005), (0.032, 0.22, 0.005), 0.073, 2),
        ((-0.03, 0.175, 0.005), (0.03, 0.175, 0.005), 0.071, 2),
        ((-0.028, 0.13, 0.005), (0.028, 0.13, 0.005), 0.07, 2),
        ((-0.02, 0.06, 0.005), (0.02, 0.06, 0.005), 0.065, 2),
    ],
}
HEAD = [((0, 0.415, 0.01), (0, 0.415, 0.01), 0.07, 1), ((0, 0.32, 0.005), (0, 0.37, 0.01), 0.042, 2)]
LIMBS: dict[str, list[Any]] = {
    "hip_pitch": [((0.045, -0.005, 0), (0.045, -0.005, 0), 0.048, 1)],
    "hip_roll": [((0, 0, 0.02), (0, -0.1, 0.02), 0.05, 3)],
    "hip_yaw": [((0, -0.02, -0.007), (0.002, -0.165, -0.068), 0.048, 5)],
    "knee": [((0, 0, 0.01), (0, -0.25, 0.015), 0.04, 8)],
    "ankle_roll": [
        ((0, 0.005, 0), (0, 0.005, 0), 0.03, 1),
        ((-0.012, -0.016, -0.044), (-0.016, -0.016, 0.118), 0.019, 5),
        ((0.012, -0.016, -0.044), (0.016, -0.016, 0.118), 0.019, 5),
    ],
    "shoulder_pitch": [((0, 0, 0), (0, 0, 0), 0.036, 1)],
    "shoulder_roll": [((0, 0, 0), (0.006, -0.053, 0), 0.035, 2)],
    "shoulder_yaw": [((0, 0.01, 0), (0, -0.075, 0.005), 0.035, 4)],
    "elbow": [((0, -0.01, 0), (0.002, -0.01, 0.105), 0.033, 4)],
    "wrist_pitch": [((0, 0, 0.005), (0, 0, 0.005), 0.029, 1)],
    "wrist_yaw": [
        ((0, 0, 0), (0, 0, 0.035), 0.027, 2),
        ((0, 0.018, 0.07), (-0.012, 0.016, 0.15), 0.018, 4),
        ((0, -0.018, 0.07), (-0.012, -0.014, 0.145), 0.018, 4),
        ((-0.025, 0.04, 0.085), (-0.025, 0.04, 0.085), 0.015, 1),
    ],
}


def robot(path: Path) -> Any:
    """The model without its meshes, which are not needed for its figures."""
    root = ElementTree.parse(path).getroot()
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.tag != "mesh" and "mesh" not in child.attrib]
    return mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))


def joints(model: Any, table: dict[str, Any]) -> Iterator[dict[str, Any]]:
    names = table["joint_names"]
    for name, parent, rest in zip(names, table["parents"], table["neutral_joints"], strict=True):
        entry = {"name": name, "parent": names[parent] if parent >= 0 else None, "rest": rest}
        stem = name.removesuffix("_skel")
        if part := next((part for word, part in PARTS.items() if word in stem), None):
            entry["part"] = part if part in ("pelvis", "torso") else f"{stem.split('_')[0]}_{part}"
        if part and parent >= 0:
            hinge = model.joint(f"{stem}_joint")
            axis = "xyz"[hinge.axis[TO_BODY].argmax()]
            limits = np.trunc(np.degrees(hinge.range) * 100) / 100
            entry["hinges"] = [{"axis": axis, "range": limits.tolist(), "relaxed": RELAXED.get(stem, 0)}]
            tilt = Rotation.from_quat(np.roll(model.body_quat[hinge.bodyid[0]], -1)).as_rotvec(degrees=True)[TO_BODY]
            if tilt.any():
                entry["tilt"] = tilt.round(5).tolist()
        yield entry


def rows(lines: list[Any], mirror: int = 1) -> list[list[Any]]:
    return [
        [*((centre * (mirror, 1, 1)).round(4) + 0.0).tolist(), radius]
        for start, end, radius, count in lines
        for centre in np.linspace(start, end, count)
    ]


def limbs() -> Iterator[tuple[str, dict[str, Any]]]:
    for side, sign in (("left", 1), ("right", -1)):
        for limb, bones, up in (
            ("foot", ("hip_pitch", "knee", "ankle_roll"), [0, 1, 0]),
            ("hand", ("shoulder_pitch", "elbow", "wrist_yaw"), [sign, 0, 0]),
        ):
            named = {key: f"{side}_{bone}_skel" for key, bone in zip(("upper", "lower", "end"), bones, strict=True)}
            toe = {"toe": f"{side}_toe_base"} if limb == "foot" else {}
            yield f"{side}_{limb}", {**named, **toe, "ahead": [0, 0, 1], "up": up}


def text(value: Any, depth: int = 0) -> str:
    """JSON with a line for each joint, limb and row of spheres."""
    pad = "\n" + " " * (depth + 1)
    if isinstance(value, dict) and depth < 2:
        return "{" + ",".join(f'{pad}"{key}": {text(item, depth + 1)}' for key, item in value.items()) + pad[:-1] + "}"
    if isinstance(value, list) and isinstance(value[0], list | dict):
        return "[" + ",".join(pad + json.dumps(item) for item in value) + pad[:-1] + "]"
    return json.dumps(value)


def main(folder: Path) -> None:
    model = robot(folder / "g1.xml")
    skeleton = {
        "format": 1,
        "name": "g1",
        "number": 3,
        "label": "Unitree G1",
        "description": "A humanoid robot",
        "kimodo_model": "Kimodo-G1-RP",
        "protomotions_front": "x",
        "credit": CREDIT,
        "mass": round(float(model.body_mass.sum()), 2),
        "standing_height": 0.7919,
        "flesh": {"thigh": 0.09, "palm": 0.04, "back": 0.08},
        "spine": dict.fromkeys(("waist_yaw_skel", "waist_roll_skel", "waist_pitch_skel"), 1.0),
        "neck": dict.fromkeys(("left_shoulder_pitch_skel", "right_shoulder_pitch_skel"), 0.0),
        "limbs": dict(limbs()),
        "joints": list(joints(model, json.loads((folder / "skeletons.json").read_bytes())["g1skel34"])),
    }
    spheres = {f"{joint}_skel": rows(lines) for joint, lines in TRUNK.items()}
    spheres["waist_pitch_skel"] += [[*row, "head"] for row in rows(HEAD)]
    for side, mirror in (("left", 1), ("right", -1)):
        spheres |= {f"{side}_{joint}_skel": rows(lines, mirror) for joint, lines in LIMBS.items()}
    (DATA / "g1.json").write_text(text(skeleton) + "\n")
    (DATA / "g1_spheres.json").write_text(text({"format": 1, "credit": CREDIT, "spheres": spheres}) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
