"""Work in slices: what Esc may stop, and that slicing and batching change nothing."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

from smart_sockets.addon.character.placed_bones import PlacedBones
from smart_sockets.addon.session import get_session
from smart_sockets.addon.storage.weights import memberships
from smart_sockets.core.base.errors import SmartSocketsError
from smart_sockets.core.base.rotations import from_vectors
from smart_sockets.core.base.slicing import Aside, Unstoppable, unstoppable
from smart_sockets.core.base.stepwise import WAITING, finish
from smart_sockets.operators.base import InSlices

TIMER = SimpleNamespace(type="TIMER")
ESC = SimpleNamespace(type="ESC")


def test_a_call_aside_is_waited_for_and_hands_over_its_answer_or_its_error():
    gate = threading.Event()
    waiting = Aside(lambda: gate.wait() and 7).awaited("the gate")
    assert next(waiting) == f"{WAITING} the gate"
    gate.set()
    assert finish(waiting) == 7

    def fail():
        raise SmartSocketsError("no")

    with pytest.raises(SmartSocketsError, match="no"):
        finish(Aside(fail).awaited("nothing"))


def test_unstoppable_work_keeps_its_words_and_its_answer():
    def work():
        yield "one"
        return 2

    assert [(words, isinstance(words, Unstoppable)) for words in unstoppable(work())] == [("one", True)]
    assert finish(unstoppable(work())) == 2


class Counting(InSlices):
    """Each of its steps ends a slice. The second and the third change something."""

    def __init__(self):
        self.done = []

    def work(self, in_process):
        for number, kind in enumerate((str, Unstoppable, Unstoppable, str, str)):
            self.done.append(number)
            yield kind(f"{WAITING} step {number}")


@pytest.mark.parametrize(("slices_before", "steps_done"), [(0, 0), (1, 1), (2, 4), (3, 4), (4, 4)])
def test_escape_stops_at_the_next_step_that_leaves_nothing_half_done(blender, slices_before, steps_done):
    operator = Counting()
    operator.begin(blender.context)
    for _ in range(slices_before):
        assert operator.modal(blender.context, TIMER) == {"RUNNING_MODAL"} and get_session().is_operating
    outcome = operator.modal(blender.context, ESC)
    while outcome == {"RUNNING_MODAL"}:
        outcome = operator.modal(blender.context, TIMER)
    assert (outcome, len(operator.done)) == ({"CANCELLED"}, steps_done)
    assert (get_session().is_operating, get_session().activity) == (False, None)


@pytest.mark.parametrize(
    "unusual", [{}, {"use_inherit_rotation": False}, {"use_local_location": False}, {"inherit_scale": "NONE"}]
)
def test_blender_puts_bones_where_their_local_matrices_were_worked_out_for(blender, unusual):
    from mathutils import Matrix

    random = np.random.default_rng(0)
    blender.ops.object.armature_add(enter_editmode=True)
    rig = blender.context.object
    parent = rig.data.edit_bones[0]
    for name in ("Second", "Third"):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = random.normal(size=(2, 3))
        bone.parent = parent
        parent = bone
    blender.ops.object.mode_set(mode="OBJECT")
    for name, value in unusual.items():
        setattr(rig.data.bones["Second"], name, value)
    wanted = np.tile(np.eye(4), (3, 1, 1))
    wanted[:, :3, :3] = 1.2 * from_vectors(random.normal(size=(3, 3)))
    wanted[:, :3, 3] = random.normal(size=(3, 3))
    parents = np.array([np.eye(4), *wanted[:2]])
    for bone, basis in zip(
        rig.pose.bones, PlacedBones(rig.pose.bones).bases(wanted[None], parents[None])[0], strict=True
    ):
        bone.matrix_basis = Matrix(basis.tolist())
    blender.context.view_layer.update()
    assert np.array([bone.matrix for bone in rig.pose.bones]) == pytest.approx(wanted, abs=1e-4)


def test_vertex_groups_are_read_as_blender_lists_them(blender):
    blender.ops.mesh.primitive_cube_add()
    cube = blender.context.object
    assert memberships(cube.data) == [[]] * 8
    groups = [cube.vertex_groups.new() for _ in range(3)]
    for group, vertices, weight in ((2, [0, 1], 0.3), (0, [1, 5], 0.7), (1, [1], 0.0)):
        groups[group].add(vertices, weight, "REPLACE")
    assert memberships(cube.data) == [[(one.group, one.weight) for one in v.groups] for v in cube.data.vertices]
