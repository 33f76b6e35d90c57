"""The rows of the panels' lists. They live on the window manager, so they are neither saved nor undone."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup

from ..session import get_session
from ..storage.shot_properties import active_actor


class Row(PropertyGroup):
    label: StringProperty()
    detail: StringProperty()
    icon: StringProperty(default="NONE")
    codes: StringProperty(description="The checks that a candidate fails, with spaces around each")
    part: StringProperty()
    obstacle: StringProperty()


def _slot_index(lists: "Lists") -> int:
    live = get_session().live
    return lists.slots.find(live.active_id or "") if live and not live.shows_a_step else -1


def _choose_slot(lists: "Lists", index: int) -> None:
    live = get_session().live
    if live and 0 <= index < len(lists.slots):
        live.activate(lists.slots[index].name)


def _candidate_index(lists: "Lists") -> int:
    live = get_session().live
    return live.inspector.index if live else -1


def _choose_candidate(lists: "Lists", index: int) -> None:
    if live := get_session().live:
        live.inspector.index = index


def _report_index(lists: "Lists") -> int:
    live = get_session().live
    inspection = live and live.inspector.inspection
    return lists.report.find(inspection.slot_id) if inspection else -1


def _choose_from_report(lists: "Lists", index: int) -> None:
    if live := get_session().live:
        live.inspector.choose_from_report(index)


def _actor_index(lists: "Lists") -> int:
    return int(bpy.context.scene.smart_sockets.shot.actor_index)


def _choose_actor(lists: "Lists", index: int) -> None:
    bpy.context.scene.smart_sockets.shot.actor_index = index
    get_session().changes.mark_step()


def _step_index(lists: "Lists") -> int:
    actor = active_actor(bpy.context.scene.smart_sockets.shot)
    return actor.step_index if actor else -1


def _choose_step(lists: "Lists", index: int) -> None:
    if actor := active_actor(bpy.context.scene.smart_sockets.shot):
        actor.step_index = index
        get_session().changes.mark_step()


def _show(lists: "Lists", context: Context) -> None:
    get_session().changes.mark_scene()


class Lists(PropertyGroup):
    slots: CollectionProperty(type=Row)
    slot_index: IntProperty(name="Socket", get=_slot_index, set=_choose_slot, update=_show)
    candidates: CollectionProperty(type=Row)
    candidate_index: IntProperty(
        name="Candidate", description="Show its ghost", get=_candidate_index, set=_choose_candidate, update=_show
    )
    report: CollectionProperty(type=Row)
    report_index: IntProperty(name="Socket", get=_report_index, set=_choose_from_report, update=_show)
    actor_index: IntProperty(name="Actor", get=_actor_index, set=_choose_actor)
    step_index: IntProperty(name="Step", description="Show it, with its handles", get=_step_index, set=_choose_step)
    shows_gallery: BoolProperty(name="Styles", description="Try every style on the active socket")
    shows_joint: BoolProperty(
        name="Show Joint", description="Show how the active door or drawer opens, with handles to set it", update=_show
    )
    reason_filter: StringProperty()
    sort_by: EnumProperty(
        name="Sort By",
        description="The order of the candidates",
        items=[
            ("miss", "Nearest First", "Those that came closest to passing"),
            ("part", "By Body Part", "By the part that fails worst"),
            ("obstacle", "By Obstacle", "By what is in the way"),
        ],
    )


CLASSES = (Row, Lists)
