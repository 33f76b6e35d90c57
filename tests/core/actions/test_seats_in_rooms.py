"""Finding among other things: what is a seat, what is not, and which way it faces."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from smart_sockets import Mesh, Scene, SceneObject, find_slots, read_scene
from smart_sockets.core.scene.pieces import find_pieces, piece_containing
from support import SHARED, chair, legs, load, needs_shared, placed, slab, sofa, table, thing

YAW = 0.6
WALL = [((-3, 0.25, 0), (3, 0.35, 2.6))]


def moved(bounds, x=0.0, y=0.0, z=0.0):
    return [(np.add(low, (x, y, z)), np.add(high, (x, y, z))) for low, high in bounds]


def baked(name, item, yaw=YAW):
    """With the turn in its vertices, so that neither its name nor its axes give anything away."""
    return SceneObject(name, Mesh(item.vertices_world() @ placed(yaw=yaw)[:3, :3].T, item.mesh.faces))


def room(*things):
    """Objects named O0, O1 and so on, from boxes or objects, on a floor."""
    items = [one if isinstance(one, SceneObject) else thing("", one) for one in things]
    return Scene("test", (*(baked(f"O{i}", item) for i, item in enumerate(items)), thing("Floor", slab(12))))


def found(scene, yaw=YAW, **options):
    """Slots, and their centres and fronts before the room was turned."""
    slots = find_slots(scene, **options).slots
    to_room = [placed(yaw=-yaw) @ scene[slot.object].object_to_world for slot in slots]
    seats = [slot.sockets["seat_center"].to_world(matrix) for slot, matrix in zip(slots, to_room, strict=True)]
    return slots, np.array([seat.position for seat in seats]), np.array([seat.front for seat in seats])


def round_thing(radius, bottom, top, stretch=1.0, hole=0.0):
    shape = {"height": top - bottom, "sections": 32}
    mesh = trimesh.creation.annulus(hole, radius, **shape) if hole else trimesh.creation.cylinder(radius, **shape)
    return SceneObject("", Mesh(mesh.vertices * (1, stretch, 1) + (0, 0, (bottom + top) / 2), mesh.faces))


def fused(*things):
    items = [one if isinstance(one, SceneObject) else thing("", one) for one in things]
    triangles = np.concatenate([item.vertices_world()[item.mesh.faces] for item in items]).reshape(-1, 3)
    return SceneObject("", Mesh(triangles, np.arange(len(triangles))))


def bed(height=0.5):
    """Its head is towards +Y."""
    pillows = [((x, 0.6, height), (x + 0.55, 0.95, height + 0.12)) for x in (-0.65, 0.1)]
    return [((-0.75, -1, 0), (0.75, 1, height)), ((-0.75, 1, 0), (0.75, 1.05, height + 0.5)), *pillows]


def stairs(rise=0.18, going=0.28, count=8):
    return [((-0.6, going * step, 0), (0.6, going * (step + 1), rise * (step + 1))) for step in range(count)]


CABINET = [((-0.7, -0.2, 0), (0.7, 0.22, 0.45))]
SCREEN = [((-0.1, -0.05, 0.45), (0.1, 0.1, 0.5)), ((-0.5, 0.0, 0.5), (0.5, 0.04, 1.1))]
LAMP = [((-0.02, 0.08, 0.5), (0.02, 0.12, 0.7)), ((-0.1, 0.02, 0.7), (0.1, 0.2, 0.9))]
WINDOW_WALL = [((-1, 0, 0), (1, 0.3, 0.47)), ((-2, 0, 0), (-1, 0.3, 2.5)), ((1, 0, 0), (2, 0.3, 2.5))]
NO_SEATS = {
    "stairs": ([stairs()], ""),
    "a few steps": ([stairs(rise=0.16, count=3)], "of several"),
    "steps that are each an object": ([[step] for step in stairs(going=0.32)], "one step of several"),
    "tiers": ([[((-3, 0.8 * row, 0), (3, 2.4, 0.4 * (row + 1))) for row in range(3)]], "tier"),
    "stage": ([[((-2, -1.5, 0), (2, 1.5, 0.5))]], "stage"),
    "sill": ([WINDOW_WALL], "sill"),
    "ledge of a wall": ([[*WALL, ((-2, -0.15, 0), (2, 0.25, 0.45))]], "ledge"),
    "shelf on a wall": ([[((-0.6, -0.1, 0.42), (0.6, 0.25, 0.45))], WALL], "shelf"),
    "cabinet at a wall": ([CABINET, WALL], "cabinet"),
    "television": ([CABINET, SCREEN], "O1 stands on it"),
    "television in one mesh with its unit": ([CABINET + SCREEN], "stands on it"),
    "drawers under a desk": ([[((-0.2, -0.2, 0), (0.2, 0.2, 0.5))], table()], "under something"),
    "tall box": ([[((-0.2, -0.2, 0), (0.2, 0.2, 0.56))]], "higher than a pouf"),
    "broad low table": ([table(1.1, 0.65, 0.42)], "low table"),
    "low table at a sofa": ([table(1.1, 0.45, 0.42), moved(sofa(), y=1.1)], "in front of O1"),
    "table with a lamp": ([table(0.42, 0.42, 0.5), LAMP], "O1"),
    "bedside table": ([table(0.4, 0.4, 0.5), moved(bed(), x=1.0, y=-0.8)], "side table by O1"),
}


@pytest.mark.parametrize("name", NO_SEATS)
def test_what_nobody_sits_on_is_refused_with_the_reason(name):
    things, reason = NO_SEATS[name]
    proposals = find_slots(room(*things))
    assert {slot.tags[0] for slot in proposals.slots} <= {"sofa", "bed"}
    assert all(slot.object == "O1" for slot in proposals.slots)
    assert any(reason in refusal for owner, refusal in proposals.refusals.items() if owner != "Floor")
    assert not proposals.warnings


@pytest.mark.parametrize("name", ["stage", "sill", "cabinet at a wall", "broad low table", "low table at a sofa"])
def test_a_doubtful_surface_is_offered_when_asked_for_but_not_with_its_whole_room(name):
    scene = room(*NO_SEATS[name][0], *(moved(chair(), x, -4) for x in (-1, 1)))
    assert {slot.object for slot in find_slots(scene, objects=["O0"]).slots} == {"O0"}
    everything = [item.name for item in scene.objects]
    assert "O0" not in {slot.object for slot in find_slots(scene, objects=everything).slots}


@pytest.mark.parametrize(
    ("things", "tags"),
    [
        ([table(1.3, 0.2, 0.44)], ["bench"] * 2),
        ([table(1.3, 0.4, 0.44), WALL], ["bench"] * 2),
        ([table(0.38, 0.38, 0.46)], ["stool"]),
        ([[((-0.25, -0.25, 0), (0.25, 0.25, 0.42))]], ["stool"]),
    ],
    ids=["narrow bench", "bench at a wall", "stool", "cube"],
)
def test_backless_seats_are_still_found(things, tags):
    assert [slot.tags[0] for slot in found(room(*things))[0]] == tags


@pytest.mark.parametrize("direction", np.radians([0, 70, 160, 250]))
@pytest.mark.parametrize("distance", [0.05, 0.4])
def test_a_round_stool_faces_its_table_squarely(direction, distance):
    desk = thing("", moved(table(), x=0.2, y=0.4 + distance), placed(yaw=direction))
    slots, centres, fronts = found(room(fused(round_thing(0.19, 0.42, 0.46), legs(0.26, 0.26, 0.42)), desk))
    np.testing.assert_allclose(fronts, [(-np.sin(direction), np.cos(direction), 0)], atol=0.1)
    np.testing.assert_allclose(centres, [(0, 0, 0.46)], atol=0.05)
    assert len(slots[0].alternatives) >= 3


@pytest.mark.parametrize("is_one_mesh", [False, True])
def test_benches_face_the_table_between_them(is_one_mesh):
    things = [table(1.4, 0.8), *(moved(table(1.3, 0.3, 0.45), y=y) for y in (-0.48, 0.48))]
    slots, centres, fronts = found(room(fused(*things)) if is_one_mesh else room(*things))
    assert len(slots) == 4
    np.testing.assert_allclose(fronts[:, 1], -np.sign(centres[:, 1]), atol=0.01)
    assert all(slot.alternatives for slot in slots)


def test_a_chair_is_found_under_the_table_that_shares_its_mesh():
    _, centres, fronts = found(room(fused(table(), moved(chair(), y=0.3))))
    np.testing.assert_allclose(centres, [(0, 0.34, 0.45)], atol=0.04)
    np.testing.assert_allclose(fronts, [(0, -1, 0)], atol=0.05)


def test_a_furnished_room_that_was_joined_into_one_mesh_is_taken_apart():
    stool = moved(table(0.38, 0.38, 0.46), x=0.3, y=-1.45)
    furniture = [moved(table(), y=-1), moved(chair(), y=-0.65), stool, moved(CABINET, x=2), moved(SCREEN, x=2)]
    slots, centres, fronts = found(room(fused(WALL, *furniture)))
    assert {slot.id for slot in slots} == {"sit:O0:slot0", "sit:O0:slot1"}
    order = np.argsort(centres[:, 0])
    np.testing.assert_allclose(centres[order], [(0, -0.61, 0.45), (0.3, -1.45, 0.46)], atol=0.05)
    np.testing.assert_allclose(fronts[order], [(0, -1, 0), (0, 1, 0)], atol=0.06)


def test_a_shelf_under_a_table_is_no_seat():
    assert not found(room([*table(), ((-0.66, -0.36, 0.42), (0.66, 0.36, 0.45))]))[0]


def test_chairs_that_are_split_by_material_face_away_from_their_backs():
    spots = [(x, y) for x in (-3, 0, 3) for y in (-2, 2)]
    seat, *posts, back = chair()
    meshes = [[box for spot in spots for box in moved(part, *spot)] for part in ([seat], posts, [back])]
    _, centres, fronts = found(room(*meshes))
    assert sorted(map(tuple, centres[:, :2].round())) == spots
    np.testing.assert_allclose(fronts, [(0, -1, 0)] * 6, atol=0.05)


@pytest.mark.parametrize("height", [0.45, 0.66])
def test_a_bed_is_sat_on_at_its_free_edges(height):
    wall = [((0.8, -3, 0), (0.9, 3, 2.6))]
    slots, centres, fronts = found(room(bed(height), wall, [((-1.25, 0.55, 0), (-0.8, 1, 0.5))]))
    assert {slot.tags for slot in slots} == {("bed",)}
    assert sorted(map(tuple, fronts.round())) == [(-1, 0, 0), (0, -1, 0)]
    assert centres[:, 1].max() < 0.3
    np.testing.assert_allclose(centres[:, 2], height, atol=0.01)


@pytest.mark.parametrize("hole", [0.0, 0.11], ids=["lid down", "open"])
def test_a_toilet_is_a_toilet(hole):
    bowl = [round_thing(0.19, 0.2, 0.41, 1.35, hole), round_thing(0.14, 0.0, 0.2, 1.35)]
    slots, centres, fronts = found(room(fused(*bowl, [((-0.19, 0.24, 0.2), (0.19, 0.42, 0.78))])))
    assert [slot.tags for slot in slots] == [("toilet",)]
    np.testing.assert_allclose(centres, [(0, 0.02, 0.41)], atol=0.05)
    np.testing.assert_allclose(fronts, [(0, -1, 0)], atol=0.05)


@pytest.mark.parametrize("in_parts", [False, True])
@pytest.mark.parametrize("size", [(0.28, 0.2, 0.025), (0.09, 0.09, 0.27), (0.32, 0.3, 0.3), (0.4, 0.1, 0.33)])
def test_a_chair_with_something_on_it_is_refused(size, in_parts):
    width, depth, height = size
    load = [((-width / 2, -0.03 - depth / 2, 0.45), (width / 2, depth / 2 - 0.03, 0.45 + height))]
    scene = room(load, *([[box] for box in chair()] if in_parts else [chair()]))
    for objects in (None, ["O1"]):
        proposals = find_slots(scene, objects=objects)
        assert not proposals.slots
        assert "O0 is on it" in proposals.refusals.values()
        assert not proposals.warnings


@pytest.mark.parametrize(
    ("seat", "soft"),
    [(chair(), ((-0.2, -0.21, 0.45), (0.2, 0.18, 0.5))), (sofa(0.7), ((-0.2, 0.04, 0.43), (0.2, 0.17, 0.8)))],
    ids=["pad", "pillow"],
)
def test_cushions_are_part_of_the_seat(seat, soft):
    slots, _, fronts = found(room(seat, [soft]))
    assert [slot.object for slot in slots] == ["O0"]
    np.testing.assert_allclose(fronts, [(0, -1, 0)], atol=0.05)


def test_a_box_on_a_sofa_leaves_the_other_places():
    _, centres, _ = found(room(sofa(1.7), [((0.42, -0.25, 0.43), (0.72, 0.05, 0.7))]))
    assert len(centres) == 2
    assert centres[:, 0].max() < 0.3


@pytest.mark.parametrize(
    ("turn", "lift", "reason"),
    [((0, 180, 0), 0, "upside down"), ((0, 90, 0), 0, "fallen"), ((90, 0, 0), 0, "fallen"), ((0, 0, 0), 0.2, "floats")],
)
def test_a_chair_that_does_not_stand_is_refused(turn, lift, reason):
    upright = thing("", chair())
    vertices = Rotation.from_rotvec(turn, degrees=True).apply(upright.vertices_world())
    vertices[:, 2] += lift - vertices[:, 2].min()
    proposals = find_slots(room(SceneObject("", Mesh(vertices, upright.mesh.faces))))
    assert not proposals.slots
    assert reason in proposals.refusals["O0"]
    assert not proposals.warnings


@pytest.mark.parametrize(
    ("size", "height"), [((5, 3.5), 0.5), ((2, 2), 0.3), ((1.2, 1.2), 0.2), ((4, 0.9), 0.4)], ids=str
)
def test_a_platform_is_the_floor_of_the_chair_on_it(size, height):
    half = np.array([*size, 0]) / 2
    scene = room(moved(chair(), z=height), [(-half, half + np.array([0, 0, height]))])
    piece = piece_containing(scene, "O0")
    assert [item.name for item in piece.members] == ["O0"]
    assert piece.floor == pytest.approx(height)
    assert [slot.object for slot in found(scene)[0]] == ["O0"]


def test_a_chair_of_loose_parts_is_one_piece_though_it_touches_its_table():
    seat = [*moved(chair(), y=0.21), ((-0.2, 0.0, 0.45), (0.2, 0.38, 0.48))]
    cloth = [((-0.72, -0.41, 0.75), (0.72, 0.4, 0.755)), ((-0.72, -0.41, 0.5), (0.72, -0.405, 0.75))]
    rug = [((-0.6, -0.5, 0), (0.6, 0.7, 0.005))]
    neighbour = moved(chair(), x=0.47, y=0.6)
    scene = room(*([box] for box in seat), *([box] for box in table() + neighbour), cloth, rug)
    own = {f"O{number}" for number in range(len(seat))}
    assert own in [{item.name for item in piece.members} for piece in find_pieces(scene)]
    for name in own:
        assert {item.name for item in piece_containing(scene, name).members} == own


def is_on(label, beds, centre, front):
    if "bed" in label:
        mattress = beds[label["bed"]]
        offset = centre - mattress["xyz"]
        along_and_across = np.abs([offset[:2] @ mattress["head"], offset[1::-1] * (1, -1) @ mattress["head"]])
        return abs(offset[2]) < 0.1 and (along_and_across < np.array(mattress["size"][::-1]) / 2).all()
    offset = centre - label["xyz"]
    is_facing = label["front"] is None or front[:2] @ label["front"] > 0.9
    return is_facing and abs(offset[2]) < 0.06 and np.linalg.norm(offset[:2]) < label["width"] / 2 + 0.1


@needs_shared
@pytest.mark.parametrize("number", range(12))
def test_real_rooms_nameless_and_turned_against_their_labels(number):
    labels = load(SHARED / "rooms" / "index.json")["rooms"][number]
    solids = read_scene(SHARED / "rooms" / labels["file"]).solids
    yaw = 0.3 + number
    scene = Scene("test", tuple(baked(f"O{i}", item, yaw) for i, item in enumerate(solids)))
    slots, centres, fronts = found(scene, yaw)
    matches = np.array(
        [
            [is_on(label, labels["beds"], *seat) for label in labels["seats"]]
            for seat in zip(centres, fronts, strict=True)
        ]
    )
    assert matches.any(axis=0).all(), "a labelled seat has no slot"
    assert matches.any(axis=1).all(), "a slot is on nothing that is labelled"
    members = {piece.owner.name: piece.members for piece in find_pieces(scene)}
    for owner in {slot.object for slot in slots}:
        assert piece_containing(scene, owner).members == members[owner]


@needs_shared
def test_real_beds_and_toilets_are_tagged_without_their_names():
    beds = [f"beds/bed__{name}.glb" for name in ("blendswap-cc-0_bed1", "blendswap-cc-by_lettoCloud", "scopia_bed1")]
    toilets = [f"furniture/toilet__blendswap-{name}.glb" for name in ("cc-0_toiletsUnit", "cc-by_modernToilet")]
    for noun, files in (("bed", beds), ("toilet", toilets)):
        for file in files:
            (item,) = read_scene(SHARED / file).solids
            assert {slot.tags for slot in found(room(replace(item, parent=None)))[0]} == {(noun,)}, file
