"""A wrong scale or up axis is named, with what mends it, and a right scene gets no such warning."""

import numpy as np
import pytest

from smart_sockets import Scene, find_slots, read_scene
from smart_sockets.core.base.coordinates import Y_UP_TO_Z_UP
from support import SHARED, chair, needs_shared, placed, scene_of, slab, sofa, table, thing


def room(*others):
    return scene_of(thing("Floor", slab()), thing("Chair", chair(), placed(-2, 1)), *others)


def joined_room():
    return scene_of(Room=[*slab(6), *chair()])


def scaled(scene, factor):
    return scene.transformed(np.diag([factor, factor, factor, 1.0]))


@pytest.mark.parametrize("size", [0.001, 0.01, 0.1, 10])
@pytest.mark.parametrize("shape", [chair, sofa])
def test_one_piece_of_the_wrong_size_is_named_with_its_factor(size, shape):
    found = find_slots(room(thing("Odd", shape(), placed(2 + 15 * (size > 1), 0, 0, 0.4, (size,) * 3))))
    (warning,) = found.warnings
    assert warning.endswith(f"Try scaling Odd by {1 / size:g}.")
    assert "Chair" in {slot.object for slot in found.slots}


def test_each_such_piece_is_named_even_with_no_right_seat_beside_it():
    small = (thing(name, chair(), placed(x, 0, 0, 0, (0.01,) * 3)) for name, x in (("A", 1), ("B", 2)))
    warnings = find_slots(scene_of(thing("Floor", slab()), *small)).warnings
    assert [warning.partition("Try ")[2] for warning in warnings] == ["scaling A by 100.", "scaling B by 100."]


def test_an_ornament_a_table_and_a_fallen_chair_are_no_cause_for_a_warning():
    toy = thing("Toy", chair(), placed(2, 0, 0.75, 0, (0.1,) * 3))
    fallen = thing("Fallen", chair(), placed(0, -2, 0.23) @ Y_UP_TO_Z_UP.T)
    assert find_slots(room(thing("Table", table(), placed(2, 0)), toy, fallen)).warnings == ()


@pytest.mark.parametrize("factor", [0.001, 0.01, 0.0254])
@pytest.mark.parametrize("make", [room, joined_room])
def test_a_whole_room_in_other_units(make, factor):
    found = find_slots(scaled(make(), 1 / factor))
    assert (found.slots, found.wrong_scale.factor) == ((), factor)
    assert f"--scale {factor:g}" in found.warnings[0]


@pytest.mark.parametrize(("turn", "axis"), [(Y_UP_TO_Z_UP, "z"), (Y_UP_TO_Z_UP.T, "y")])
@pytest.mark.parametrize("make", [room, joined_room])
def test_a_room_on_its_side_is_offered_the_axis(make, turn, axis):
    (warning,) = find_slots(make().transformed(turn)).warnings
    assert warning.endswith(f"--up {axis}.")


@needs_shared
@pytest.mark.parametrize("name", ["sh3d_studio", "scan_office"])
def test_real_rooms(name):
    scene = read_scene(SHARED / "rooms" / f"{name}.glb")
    assert find_slots(scene).warnings == ()
    assert "--up z" in find_slots(scene.transformed(Y_UP_TO_Z_UP)).warnings[0]
    in_centimetres = find_slots(scaled(Scene(name, scene.objects), 100))
    assert (in_centimetres.slots, in_centimetres.wrong_scale.factor) == ((), 0.01)
