"""Known poses, written on skeletons that are not ours: with other names, axes, rest poses and units."""

import base64
import json

import numpy as np
from scipy.spatial.transform import Rotation


def joints_of(skeleton, without=()):
    """Those with flesh, each with its parent among them."""
    kept = []
    for index, joint in enumerate(skeleton.joints):
        if joint.part and joint.name not in without and (index == 0 or joint.parent in kept):
            kept.append(index)
    return {index: skeleton.joints[index].parent for index in kept}


def own_axes(skeleton, seed):
    """Each bone's frame in the T-pose. With a seed, the zero pose is a heap."""
    count = len(skeleton.joints)
    return np.tile(np.eye(3), (count, 1, 1)) if seed is None else Rotation.random(count, random_state=seed).as_matrix()


def words(values):
    return " ".join(f"{value:.6f}" for value in np.ravel(values))


def foreign_bvh(poses, *, per_metre=100, to_file=None, heap=None, without=(), lift=0.0):
    skeleton = poses.skeleton
    to_file = np.eye(3) if to_file is None else to_file
    parents = joints_of(skeleton, without)
    axes = own_axes(skeleton, heap) @ to_file.T
    rotations = to_file @ poses.global_rotations @ axes
    lines = ["HIERARCHY"]
    columns = [per_metre * (poses.root_positions + np.array([0, lift, 0])) @ to_file.T]

    def write(joint):
        parent = parents[joint]
        offset = per_metre * skeleton.offsets[joint] @ axes[parent]
        places = "3" if joint else "6 Xposition Yposition Zposition"
        lines.extend([f"{'JOINT' if joint else 'ROOT'} B{joint}", "{", f"OFFSET {words(offset)}"])
        lines.append(f"CHANNELS {places} Zrotation Xrotation Yrotation")
        local = rotations[:, parent].swapaxes(1, 2) @ rotations[:, joint] if joint else rotations[:, 0]
        columns.append(Rotation.from_matrix(local).as_euler("ZXY", degrees=True))
        children = [child for child in parents if parents[child] == joint]
        for child in children:
            write(child)
        if not children:
            onward = skeleton.offsets[joint] / np.linalg.norm(skeleton.offsets[joint])
            lines.extend(["End Site", "{", f"OFFSET {words(0.1 * per_metre * onward @ axes[joint])}", "}"])
        lines.append("}")

    write(0)
    rows = [words(row) for row in np.hstack(columns)]
    return "\n".join([*lines, "MOTION", f"Frames: {len(poses)}", "Frame Time: 0.0333333", *rows, ""])


def write_acclaim(poses, asf, amc):
    """A bone runs from a joint to one child, so a joint with several gets bones that cannot turn."""
    skeleton = poses.skeleton
    parents = joints_of(skeleton)
    per_metre = 0.45 / 0.0254
    axes = own_axes(skeleton, 5)
    axes[0] = np.eye(3)
    bones = []
    links = []

    def add(name, parent, span, joint=None):
        angles = Rotation.from_matrix(axes[joint or 0]).as_euler("xyz", degrees=True)
        length = np.linalg.norm(span)
        bones.extend(["begin", f"name {name}", f"direction {words(span / max(length, 1e-9))}"])
        bones.extend([f"length {per_metre * length:.6f}", f"axis {words(angles)} XYZ"])
        bones.extend(["dof rx ry rz", "limits (-180 180)", "(-180 180)", "(-180 180)", "end"] if joint else ["end"])
        links.append(f"{parent} {name}")

    for joint, parent in list(parents.items())[1:]:
        holder = f"b{parent}" if parent else "root"
        if list(parents.values()).count(parent) > 1:
            add(f"to{joint}", holder, skeleton.offsets[joint])
            holder = f"to{joint}"
        children = [child for child in parents if parents[child] == joint]
        span = skeleton.offsets[children[0]] * (len(children) == 1) if children else 0.4 * skeleton.offsets[joint]
        add(f"b{joint}", holder, span, joint)
    root = [":root", "order TX TY TZ RX RY RZ", "axis XYZ", "position 0 0 0", "orientation 0 0 0"]
    units = [":version 1.10", ":units", "mass 1.0", "length 0.45", "angle deg"]
    asf.write_text("\n".join([*units, *root, ":bonedata", *bones, ":hierarchy", "begin", *links, "end", ""]))
    lines = ["# made for a test", ":FULLY-SPECIFIED", ":DEGREES"]
    for frame, local in enumerate(axes.swapaxes(1, 2) @ poses.local_rotations @ axes):
        angles = Rotation.from_matrix(local).as_euler("xyz", degrees=True)
        lines += [str(frame + 1), f"root {words(per_metre * poses.root_positions[frame])} {words(angles[0])}"]
        lines += [f"b{joint} {words(angles[joint])}" for joint in parents if joint]
    amc.write_text("\n".join([*lines, ""]))


def foreign_gltf(clips, interpolation="LINEAR", every=1):
    """Nodes with no skin, and an animation for each of some named poses. A spline's two tangents differ."""
    skeleton = next(iter(clips.values())).skeleton
    parents = joints_of(skeleton)
    joints = list(parents)
    nodes = [{"name": f"B{joint}", "translation": skeleton.offsets[joint].tolist()} for joint in joints]
    for node, joint in enumerate(joints[1:], 1):
        nodes[joints.index(parents[joint])].setdefault("children", []).append(node)
    content = bytearray()
    accessors = []

    def stored(values):
        kind = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        accessors.append(
            {"bufferView": 0, "byteOffset": len(content), "componentType": 5126, "count": len(values), "type": kind}
        )
        content.extend(values.astype("<f4").tobytes())
        return len(accessors) - 1

    animations = []
    for name, poses in clips.items():
        times = stored(np.arange(len(poses))[::every] / 30)
        curves = {(0, "translation"): poses.root_positions[::every]}
        for node, joint in enumerate(joints):
            curves[node, "rotation"] = Rotation.from_matrix(poses.local_rotations[::every, joint]).as_quat(True)
        if interpolation == "CUBICSPLINE":
            curves = {
                key: np.stack([0.3 * np.sin(rows), rows, -0.2 * np.cos(rows)], axis=1).reshape(-1, rows.shape[1])
                for key, rows in curves.items()
            }
        samplers = [
            {"input": times, "output": stored(rows), "interpolation": interpolation} for rows in curves.values()
        ]
        channels = [{"sampler": at, "target": {"node": node, "path": path}} for at, (node, path) in enumerate(curves)]
        animations.append({"name": name, "samplers": samplers, "channels": channels})
    uri = f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": nodes,
            "animations": animations,
            "accessors": accessors,
            "bufferViews": [{"buffer": 0, "byteLength": len(content)}],
            "buffers": [{"uri": uri, "byteLength": len(content)}],
        }
    )
