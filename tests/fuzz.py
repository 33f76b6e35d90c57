"""Feeds damaged files to every reader, and reports each traceback, warning, hang and runaway use of memory.

    python tests/fuzz.py [--minutes 10] [--seed 0] [--keep build/fuzz]

A reader may give a result or a `SmartSocketsError` of one line. Each other outcome is a finding, and the
file that caused it is kept. The samples are made here, with the shared data's reported files if they are there.
"""

import argparse
import faulthandler
import io
import json
import random
import re
import resource
import shutil
import signal
import struct
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import meshopt
import numpy as np
import trimesh
from captures import foreign_bvh, foreign_gltf, write_acclaim
from clips import chair_result, walk_and_sit
from gltfs import UPRIGHT, Gltf
from humanoids import capsule_humanoid, saved
from layouts import CHAIR, SEAT, TASK, room, write_scene_folder, zipped
from people import write_person

import smart_sockets
from problems import SOMA
from smart_sockets.core.base.compute import start_quietly
from smart_sockets.core.batch.freshness import is_complete
from smart_sockets.core.batch.summary import Summary, SummaryRow
from smart_sockets.core.body.character.character import read_character
from smart_sockets.core.body.humanoid.reading import read_humanoid
from smart_sockets.core.export.inspection import read_report
from smart_sockets.core.export.plans import read_plan
from smart_sockets.core.kimodo.folder import why_stale
from smart_sockets.core.kimodo.stale import mark_stale, unmarked_in
from smart_sockets.core.motion.files import SUFFIXES, read_motion, write_motion
from smart_sockets.core.scene.boxes import boxes
from smart_sockets.core.scene.readers import READERS
from smart_sockets.core.settings_file import read_settings, write_settings
from support import ROOT, SHARED, chair

MOST_SECONDS = 10
MOST_MEGABYTES = 500  # more than the run had needed before
WORDS = [b"", b"-1", b"0", b"0.5", b"nan", b"inf", b"1e38", b"1e308", b"1e-320", b"9" * 30, b"65536", b"19999999", b"x"]
MARKS = [b"\n", b" ", b",", b";", b"\0", b"\xff", b"{", b"}", b"/", b'"', b"\\", b"\x1b[2J", b"\xff\xff\xff\x7f"]
VALUES = [None, True, -1, 0, 1, 2, 0.5, 5126, 10**6, 2**52, 1e38, "", "a\n\0", "../x", [], [[]], [0], [0] * 16, {}]
NUMBER = re.compile(rb"-?\d+\.?\d*")


def damaged_bytes(content, rng):
    start = rng.randrange(min(len(content), rng.choice([200, 2000, len(content)])) + 1)
    length = rng.choice([0, 1, 1, 4, 40, 1000, len(content)])
    if rng.random() < 0.4 and (number := NUMBER.search(content, start)):
        return content[: number.start()] + rng.choice(WORDS) + content[number.end() :]
    filling = rng.choice([b"", rng.choice(MARKS), rng.randbytes(min(length, 40)), 2 * content[start : start + length]])
    return content[:start] + filling + content[start + length :]


def damaged_json(content, rng):
    document = {"": json.loads(content)}
    holder, key = document, ""
    while isinstance(inner := holder[key], dict | list) and inner and rng.random() < 0.9:
        holder, key = inner, rng.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
    if rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = rng.choice(VALUES)
    return json.dumps(document.get("")).encode()


def damaged_arrays(content, rng):
    arrays = dict(np.load(io.BytesIO(content)))
    values = arrays.pop(name := rng.choice(list(arrays)))
    changes = [np.ravel, np.transpose, np.zeros_like, lambda a: a[None], lambda a: a[:0], lambda a: a[..., :1]]
    changes += [lambda a: a * 1e30, lambda a: a * np.nan, lambda a: a > 0, lambda a: a.astype("u1"), lambda a: a[0]]
    with np.errstate(all="ignore"):
        arrays[rng.choice([name, name, "fps", "poses", "trans"])] = rng.choice(changes)(values)
    np.savez(out := io.BytesIO(), **arrays)
    return out.getvalue()


def damaged(content, rng):
    """Mostly inside a container, where its checksum or its lengths would catch the damage first."""
    try:
        if rng.random() < 0.25:
            return damaged_bytes(content, rng)
        if content.startswith(b"glTF"):
            (size,) = struct.unpack_from("<I", content, 12)
            text = damaged_json(content[20 : 20 + size], rng)
            body = struct.pack("<I4s", len(text), b"JSON") + text + content[20 + size :]
            return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
        if content.startswith(b"PK") and b".npy" in content and rng.random() < 0.6:
            return damaged_arrays(content, rng)
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
                chosen = rng.choice(source.namelist())
                for name in source.namelist():
                    archive.writestr(name, damaged(source.read(name), rng) if name == chosen else source.read(name))
            return out.getvalue()
        return damaged_json(content, rng)
    except Exception:  # it is not of that kind, or is too damaged already
        return damaged_bytes(content, rng)


def gltf_with_everything(folder):
    """Sparse, hidden, skinned, instanced and compressed, all in one."""
    nodes = [{"children": [1, 2, 3], "scale": [2, 2, 2]}, {"mesh": 0, "skin": 0}, {"mesh": 1}, {"mesh": 0}]
    file = Gltf(nodes)
    file.json["skins"] = [
        {"joints": [0], "inverseBindMatrices": file.accessor([np.eye(4).ravel()], "float32", type="MAT4")}
    ]
    file.json["meshes"][0]["primitives"][0]["attributes"] |= {
        "JOINTS_0": file.accessor([[0] * 4] * 3, "uint8", type="VEC4"),
        "WEIGHTS_0": file.accessor([[255, 0, 0, 0]] * 3, "uint8", type="VEC4", normalized=True),
    }
    file.json["meshes"].append({"primitives": [file.primitive(UPRIGHT)]})
    plain = file.json["bufferViews"][-1]
    packed = file.view(np.frombuffer(meshopt.encode_gltf_buffer(np.array(UPRIGHT, "f4"), "ATTRIBUTES"), "u1"))
    packed = file.json["bufferViews"][packed] | {"count": 3, "byteStride": 12, "mode": "ATTRIBUTES"}
    plain["extensions"] = {"EXT_meshopt_compression": packed}
    shifts = file.accessor([[0, 0, 0]] * 2, "float32")
    del file.json["accessors"][shifts]["bufferView"]
    indices = {"bufferView": 1, "componentType": 5123}
    file.json["accessors"][shifts]["sparse"] = {"count": 1, "indices": indices, "values": {"bufferView": 0}}
    file.json["nodes"][2]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": shifts}}}
    file.json["nodes"][3]["extensions"] = {"KHR_node_visibility": {"visible": False}}
    return [file.glb(folder), file.gltf(folder)]


def bodies_in(folder):
    """Characters and MJCF humanoids, each with what reads it."""
    folder.mkdir()
    write_person(folder / "person.glb")
    saved(capsule_humanoid(SOMA), folder / "humanoid.xml")
    for pattern in ("characters/*.vrm", "reported/*humanoid.xml"):
        for file in SHARED.glob(pattern):
            shutil.copyfile(file, folder / file.name)
    files = sorted(folder.iterdir())
    characters = {file: lambda path: read_character(path, SOMA, chosen={}) for file in files if file.suffix != ".xml"}
    return characters | {file: lambda path: read_humanoid(path, SOMA) for file in files if file.suffix == ".xml"}


MODELS = {
    "a.mjcf": """<mujoco><compiler angle="radian"/><default><geom type="box"/></default>
        <asset><mesh file="a.stl" scale="1 1 2"/><mesh name="b" vertex="0 0 0 1 0 0 0 1 0 0 0 1"/></asset>
        <worldbody><geom type="plane" size="1 1 1"/><replicate count="2" offset="2 0 0"><body name="a" pos="0 1 0">
        <joint range="-1.5 0" ref="-0.2" axis="0 0 1"/><geom type="mesh" mesh="a"/><geom size="0.4 0.02 1" group="3"/>
        <body euler="0 0 1"><joint type="slide"/><geom type="mesh" mesh="b"/>
        <geom type="capsule" size="0.1 0.2"/></body>
        </body></replicate></worldbody></mujoco>""",
    "a.urdf": """<robot name="a"><link name="a"><visual><geometry><box size="1 1 1"/></geometry></visual></link>
        <link name="b"><visual><origin xyz="0 1 0" rpy="0 0 1"/>
        <geometry><mesh filename="a.obj" scale="1 1 1"/></geometry>
        </visual><collision><geometry><cylinder radius="0.2" length="1"/></geometry></collision></link>
        <joint name="j" type="revolute"><parent link="a"/><child link="b"/><axis xyz="0 0 1"/>
        <limit lower="0" upper="1.5"/></joint></robot>""",
}


def samples_in(folder):
    """Each file that is to be damaged, with what reads it."""
    mesh = boxes(chair())
    files = gltf_with_everything(folder)
    for name, kind in {"a.obj": "obj", "a.ply": "ply", "a.stl": "stl", "b.stl": "stl_ascii"}.items():
        trimesh.Trimesh(mesh.vertices, mesh.faces).export(folder / name, kind)
        files.append(folder / name)
    for name, text in MODELS.items():
        (folder / name).write_text(text)
        files.append(folder / name)
    write_motion(folder / "a.npz", walk_and_sit().rows(slice(4)))
    write_acclaim(walk_and_sit().rows(slice(4)), folder / "a.asf", folder / "a.amc")
    (folder / "capture.bvh").write_text(foreign_bvh(walk_and_sit().rows(slice(4)), heap=1))
    (folder / "capture.gltf").write_text(foreign_gltf({"Walk": walk_and_sit().rows(slice(4))}))
    files += [
        folder / "a.npz",
        folder / "a.amc",
        folder / "capture.bvh",
        *(Path(shutil.copyfile(file, folder / file.name)) for file in SHARED.glob("reported/*.*")),
    ]
    samples = {file: read_motion for file in files if file.suffix in SUFFIXES}
    samples |= {file: smart_sockets.read_scene for file in files if file.suffix in READERS}
    samples |= {folder / "capture.gltf": read_motion, folder / "a.asf": lambda _: read_motion(folder / "a.amc")}
    samples |= bodies_in(folder / "bodies")

    hints = {"scene_context": {"objects": [SEAT]}, "task_validation": TASK}
    layout = write_scene_folder(folder / "sage", room(objects=[CHAIR]), **hints)
    for file in (*layout.glob("*.json"), layout / "objects" / "chair.ply"):
        samples[file] = lambda _: smart_sockets.read_scene(layout)
    samples[zipped(layout, folder / "sage.zip")] = smart_sockets.read_scene

    result = chair_result()
    export = folder / "out" / "room"
    clip = export / smart_sockets.write_scene(result, export)["primitives"][0]["folder"]
    shutil.copy(folder / "a.npz", clip)
    mark_stale(clip, unmarked_in(clip), keys_digest="older", made_for="../old")
    Summary(export.parent).append(SummaryRow("room.glb", "room", "accepted"))
    write_settings(folder / "settings.json", result.settings)
    shutil.copy(ROOT / "sample_scenes" / "dinner.shot.json", folder / "shot.json")
    samples[folder / "shot.json"] = lambda path: smart_sockets.read_shot(path, result.scene)
    samples |= dict.fromkeys(clip.glob("*.json"), read_plan)
    return samples | {
        clip / "stale.json": lambda _: why_stale(clip / "a.npz", clip),
        clip / "scene.xml": lambda _: is_complete(export),
        export / "checksums.json": lambda _: is_complete(export),
        export / "sockets.json": lambda path: smart_sockets.read_slots(path, result.scene),
        export / "report.json": read_report,
        export / "candidates.npz": lambda _: read_report(export / "report.json"),
        export.parent / "summary.jsonl": lambda _: Summary(export.parent).rows(),
        folder / "settings.json": read_settings,
    }


class Hang(BaseException):
    pass


def hang(*_):
    raise Hang


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def outcome_of(read, path):
    """`read`, `refused`, or a finding."""
    before = peak_megabytes()
    signal.alarm(MOST_SECONDS)
    try:
        read(path)
        outcome = "read"
    except smart_sockets.SmartSocketsError as error:
        outcome = "refused" if "\n" not in str(error) else f"a message of several lines: {str(error)[-80:]!r}"
    except (Exception, Hang) as error:
        place = next(frame for frame in reversed(traceback.extract_tb(error.__traceback__)) if "core" in frame.filename)
        outcome = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    finally:
        signal.alarm(0)
    return "runaway memory" if peak_megabytes() - before > MOST_MEGABYTES else outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=Path("build/fuzz"))
    options = parser.parse_args()
    start_quietly()
    faulthandler.enable()
    signal.signal(signal.SIGALRM, hang)
    rng = random.Random(options.seed)
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        samples = samples_in(Path(scratch))
        warnings.simplefilter("error")
        spent = dict.fromkeys(samples, 0.0)
        while sum(spent.values()) < 60 * options.minutes:
            path = min(spent, key=spent.get)  # each sample gets the same time
            started = time.perf_counter()
            whole = content = path.read_bytes()
            for _ in range(rng.choice([1, 1, 2, 4])):
                content = damaged(content, rng)
            path.write_bytes(content)
            outcome = outcome_of(samples[path], path)
            if outcome not in (*outcomes, "read", "refused"):
                options.keep.mkdir(parents=True, exist_ok=True)
                print(
                    outcome,
                    shutil.copy(path, options.keep / f"{options.seed}-{outcomes.total()}-{path.name}"),
                    flush=True,
                )
            outcomes[outcome] += 1
            path.write_bytes(whole)
            spent[path] += time.perf_counter() - started
    print(
        f"{outcomes.total():,} files from {len(samples)} samples, {peak_megabytes():.0f} MB at most: {dict(outcomes)}"
    )
    return bool(outcomes.keys() - {"read", "refused"})


if __name__ == "__main__":
    sys.exit(main())
