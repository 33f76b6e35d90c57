"""Furniture in MuJoCo: every mesh loads, keeps its place, and stops a ball where its surface is."""

import json
import threading

import mujoco
import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from smart_sockets.core.base.coordinates import Y_UP_TO_Z_UP, transform_points
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.physics.collision_shapes import collision_shapes
from smart_sockets.core.physics.furniture import write_furniture_stepwise
from smart_sockets.core.scene.model import Mesh, Scene, SceneObject
from support import SHARED, needs_shared, scene_of, slab

FURNITURE = SHARED / "furniture"
SEAT = 0.45
BALL = 0.04


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


def mesh_of(*parts):
    joined = trimesh.util.concatenate(parts)
    return Mesh(joined.vertices, joined.faces)


def box_chair():
    legs = [box((x, y, 0), (x + 0.04, y + 0.04, 0.42)) for x in (-0.25, 0.21) for y in (-0.25, 0.21)]
    return mesh_of(box((-0.25, -0.25, 0.42), (0.25, 0.25, SEAT)), box((-0.25, 0.21, SEAT), (0.25, 0.25, 0.95)), *legs)


def bowl(rim=0.15, half_width=0.3, steps=21):
    """An open sheet whose lowest point is at seat height above the origin."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, steps)] * 2)
    vertices = np.stack([half_width * x, half_width * y, SEAT + rim * (x**2 + y**2)], axis=-1)
    first = np.arange(steps**2).reshape(steps, steps)[:-1, :-1].reshape(-1, 1)
    return trimesh.Trimesh(
        vertices.reshape(-1, 3), (first + np.array([0, 1, steps + 1, 0, steps + 1, steps])).reshape(-1, 3)
    )


def placed(linear=None, position=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = np.eye(3) if linear is None else linear, position
    return matrix


def turn(yaw):
    return Rotation.from_euler("z", yaw).as_matrix()


def load(folder, objects, bodies=""):
    mesh_files = finish(write_furniture_stepwise(Scene("room", tuple(objects)), folder / "meshes")).meshes
    (folder / "clip").mkdir()
    path = folder / "clip" / "scene.xml"
    path.write_text(f'<mujoco><include file="../meshes/furniture.xml"/><worldbody>{bodies}</worldbody></mujoco>')
    return mujoco.MjModel.from_xml_path(str(path)), mesh_files


def travel(folder, objects, starts, direction=(0, 0, -1)):
    """Where the leading points of balls end up, each on a rail with gravity along it."""
    ball = '<body pos="{} {} {}"><joint type="slide" axis="{} {} {}"/><geom size="{}" conaffinity="0"/></body>'
    model, _ = load(folder, objects, "".join(ball.format(*start, *direction, BALL) for start in starts))
    model.opt.gravity = 9.81 * np.array(direction)
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 600)
    return np.array(starts) + (data.qpos[:, None] + BALL) * direction


def landing_height(folder, objects, start=(0, 0, 1.0)):
    return travel(folder, objects, [start])[0, 2]


def test_a_ball_stops_on_the_seat_and_passes_beside_it(tmp_path):
    ends = travel(tmp_path, [SceneObject("chair", box_chair())], [(0, 0, 1.2), (0, -0.32, 1.2), (0, 0, 0.3)])
    assert ends[0, 2] == pytest.approx(SEAT, abs=0.001)
    assert (ends[1:, 2] < -1).all()


@pytest.mark.parametrize("flaw", ["inside out", "doubled", "mixed"])
def test_a_sheet_holds_whichever_way_its_faces_point(tmp_path, flaw):
    sheet = bowl()
    flipped = sheet.faces[:, ::-1]
    mixed = np.where(np.random.default_rng(0).random((len(flipped), 1)) < 0.5, sheet.faces, flipped)
    faces = {"inside out": flipped, "doubled": np.vstack([sheet.faces, flipped]), "mixed": mixed}[flaw]
    ends = travel(tmp_path, [SceneObject("bowl", Mesh(sheet.vertices, faces))], [(0, 0, 1.0), (0, 0, 0.33)])
    assert ends[0, 2] == pytest.approx(SEAT, abs=0.004)
    assert ends[1, 2] < -1


@pytest.mark.parametrize("side", [-1, 1])
def test_a_thin_backrest_holds_from_both_sides(tmp_path, side):
    sheet = bowl(rim=0.05)
    upright = Mesh((sheet.vertices - (0, 0, SEAT))[:, ::-1] @ turn(0.5).T, sheet.faces)
    normal = turn(0.5)[:, 0]
    ends = travel(tmp_path, [SceneObject("back", upright)], [-0.2 * side * normal], side * normal)
    assert -0.03 < side * ends[0] @ normal < 0.005


@pytest.mark.parametrize("mesh", [box_chair(), mesh_of(bowl())], ids=["convex pieces", "skin"])
@pytest.mark.parametrize(
    "linear",
    [np.diag([-1, 1, 1]), turn(1) @ np.diag([1.4, 0.8, 1.2]), np.array([[1, 0.4, 0], [0, 1, 0], [0, 0, 0.9]])],
    ids=["mirrored", "stretched", "sheared"],
)
def test_instance_matrices_far_from_every_origin(tmp_path, mesh, linear):
    offset, spot = np.array([5e4, -7e4, 300]), np.array([1e5 + 0.123, -1e5, 30])
    item = SceneObject("seat", Mesh(mesh.vertices + offset, mesh.faces), placed(linear, spot - linear @ offset))
    height = landing_height(tmp_path, [item], spot + np.array([0, 0, 1]))
    assert height == pytest.approx(30 + SEAT * linear[2, 2], abs=0.004)


def test_the_files_rebuild_the_true_geometry_and_are_shared(tmp_path):
    chair = box_chair()
    linears = [np.eye(3), turn(2.0), turn(-1.0), np.diag([-1, 2, 0.5]) @ Rotation.random(random_state=0).as_matrix()]
    objects = [SceneObject(f"c{n}", chair, placed(linear, (1e5 + 2 * n, 3, 0))) for n, linear in enumerate(linears)]
    model, mesh_files = load(tmp_path, [*objects, SceneObject("empty")])
    assert [entry.file for entry in mesh_files] == ["c0.stl", "c0.stl", "c0.stl", "c3.stl"]
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    for item, entry in zip(objects, mesh_files, strict=True):
        stored = trimesh.load(tmp_path / "meshes" / entry.file)
        assert entry.object == item.name and len(stored.faces) == len(chair.faces) and stored.volume > 0
        geom = model.body(f"object:{item.name}").geomadr[0]
        drawn = model.mesh(model.geom_dataid[geom])
        in_geom = model.mesh_vert[drawn.vertadr[0] :][: drawn.vertnum[0]]
        in_mujoco = in_geom @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
        for points in transform_points(entry.mesh_to_world, stored.vertices), in_mujoco:
            assert cKDTree(points).query(item.vertices_world())[0].max() < 1e-5


@pytest.mark.parametrize(
    "item",
    [
        SceneObject("plane", Mesh([(-50, -50, 0), (50, -50, 0), (50, 50, 0), (-50, 50, 0)], [(0, 1, 2), (0, 2, 3)])),
        SceneObject("triangle", Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], [(0, 1, 2)])),
        SceneObject("two-sided", Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], [(0, 1, 2), (2, 1, 0)])),
        SceneObject("flattened", box_chair(), placed(np.diag([1, 1, 0]))),
        SceneObject("crumb", box_chair(), placed(1e-7 * np.eye(3))),
    ],
    ids=lambda item: item.name,
)
def test_flat_and_tiny_meshes_hold(tmp_path, item):
    assert landing_height(tmp_path, [item], (0, 0, 0.3)) == pytest.approx(0, abs=0.002)


def test_needles_and_an_empty_scene_load(tmp_path):
    needle = Mesh([(0, 0, 0), (1, 1, 1), (0.5, 0.5, 0.5 + 1e-9)], [(0, 1, 2)])
    wire = SceneObject("wire", mesh_of(bowl()), placed(np.diag([1, 1e-6, 1e-6])))
    assert len(load(tmp_path / "a", [SceneObject("needle", needle), wire])[1]) == 2
    assert load(tmp_path / "b", [])[1] == ()


def test_more_faces_than_one_stl_file_may_hold(tmp_path):
    dense = mesh_of(bowl(steps=320))
    assert landing_height(tmp_path, [SceneObject("scan", dense)]) == pytest.approx(SEAT, abs=0.004)
    stored = [trimesh.load(tmp_path / "meshes" / name, process=False) for name in ("scan.stl", "scan.1.stl")]
    assert sum(len(part.faces) for part in stored) == len(dense.faces) > 200_000


def test_a_scan_can_be_stopped_between_its_files(tmp_path):
    work = write_furniture_stepwise(Scene("room", (SceneObject("scan", mesh_of(bowl(steps=320))),)), tmp_path)
    assert "Writing scan.1.stl" in work
    work.close()
    assert [path.name for path in tmp_path.iterdir()] == ["scan.stl"]


def test_a_closed_room_is_hollow_and_keeps_joined_furniture_sharp(tmp_path):
    room = box((-4, -3, 0), (4, 3, 2.7))
    ends = travel(tmp_path / "joined", [SceneObject("room", mesh_of(room, bowl(steps=41)))], [(2, 1, 1.2), (0, 0, 1)])
    assert ends[:, 2] == pytest.approx([0, SEAT], abs=0.004)
    assert landing_height(tmp_path / "bare", [SceneObject("room", mesh_of(room))]) == pytest.approx(0, abs=0.001)


def test_a_round_room_is_hollow(tmp_path):
    dome = trimesh.creation.icosphere(3, radius=0.775)
    assert landing_height(tmp_path, [SceneObject("dome", mesh_of(dome))], (0, 0, -0.3)) == pytest.approx(
        -0.775, abs=0.01
    )


def test_an_open_box_is_not_closed_by_its_hull(tmp_path):
    crate = box((-0.3, -0.3, 0), (0.3, 0.3, 0.5))
    item = SceneObject("crate", Mesh(crate.vertices, crate.faces[crate.face_normals[:, 2] < 0.5]))
    assert landing_height(tmp_path, [item], (0, 0, 0.7)) == pytest.approx(0, abs=0.001)


@needs_shared
@pytest.mark.parametrize("kind", ["armchair", "chair", "office_chair", "sofa"])
def test_real_seats_turned_in_their_vertices(tmp_path, kind):
    models = json.loads((FURNITURE / "index.json").read_bytes())["models"]
    entry = [model for model in models if model.get("ordinary_sit") and model["kind"] == kind][-1]
    stored = trimesh.load(FURNITURE / entry["file"], force="mesh", process=False)
    mesh = Mesh(transform_points(Y_UP_TO_Z_UP, stored.vertices) @ turn(0.7).T, stored.faces)
    start = turn(0.7) @ [*entry["seat_probe_xy"], entry["seat_height"] + 0.3]
    height = landing_height(tmp_path, [SceneObject(kind, mesh)], start)
    assert height == pytest.approx(entry["seat_height"], abs=0.01)


def test_convex_shapes_are_made_off_the_calling_thread(tmp_path, monkeypatch):
    threads = []

    def noted(*arguments):
        threads.append(threading.current_thread())
        return collision_shapes(*arguments)

    monkeypatch.setattr("smart_sockets.core.physics.furniture.collision_shapes", noted)
    finish(write_furniture_stepwise(scene_of(Floor=slab()), tmp_path / "meshes", only_convex=True))
    assert threads and threading.current_thread() not in threads
