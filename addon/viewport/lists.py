"""The rows of the panels' lists. They live on the window manager, so they are neither saved nor undone."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bpy.props import CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, WindowManager

from .. import state
from ..state import STEPS

if TYPE_CHECKING:
    from ...core.export.inspection import Miss
    from ..live.live import Live

DOUBTFUL_BELOW = 0.7
_VERBS = {"sit": "", "pickup": "Pick up ", "place": "Place on ", "carry": "Carry: "}
_filled: dict[str, Sequence[dict[str, str]]] = {}


class Row(PropertyGroup):
    label: StringProperty()
    detail: StringProperty()
    icon: StringProperty(default="NONE")
    codes: StringProperty(description="The checks that a candidate fails, with spaces around each")
    part: StringProperty()
    obstacle: StringProperty()


def _slot_index(lists: "Lists") -> int:
    return lists.slots.find(state.live.active_id or "") if state.live else -1


def _choose_slot(lists: "Lists", index: int) -> None:
    if state.live and 0 <= index < len(lists.slots):
        state.live.activate(lists.slots[index].name)


def _candidate_index(lists: "Lists") -> int:
    return state.live.inspector.index if state.live else -1


def _choose_candidate(lists: "Lists", index: int) -> None:
    if state.live:
        state.live.inspector.index = index


def _report_index(lists: "Lists") -> int:
    inspection = state.live and state.live.inspector.inspection
    return lists.report.find(inspection.slot_id) if inspection else -1


def _choose_from_report(lists: "Lists", index: int) -> None:
    if state.live:
        state.live.inspector.choose_from_report(index)


def _show(lists: "Lists", context: Context) -> None:
    state.mark_changed()


class Lists(PropertyGroup):
    slots: CollectionProperty(type=Row)
    slot_index: IntProperty(name="Socket", get=_slot_index, set=_choose_slot, update=_show)
    candidates: CollectionProperty(type=Row)
    candidate_index: IntProperty(
        name="Candidate", description="Show its ghost", get=_candidate_index, set=_choose_candidate, update=_show
    )
    report: CollectionProperty(type=Row)
    report_index: IntProperty(name="Socket", get=_report_index, set=_choose_from_report, update=_show)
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


def fill(window_manager: WindowManager, live: "Live") -> None:
    lists, inspection, report = window_manager.smart_sockets, live.inspector.inspection, live.inspector.report
    slots = sorted(live.slots.values(), key=lambda slot: slot.confidence if slot.source == "geometry" else 2)
    steps = [{"name": STEPS, "label": "Steps", "icon": _icon(live, STEPS)}] if live.reading.scene.settings.steps else []
    _replace(lists, "slots", [*steps, *(_slot_row(live, slot.id) for slot in slots)])
    _replace(lists, "candidates", [_candidate_row(miss) for miss in inspection.misses] if inspection else [])
    verdicts = [(slot.slot_id, "CHECKMARK" if slot.accepted else "ERROR") for slot in report.slots] if report else []
    _replace(
        lists, "report", [{"name": name, "label": name.partition(":")[2], "icon": icon} for name, icon in verdicts]
    )
    if lists.reason_filter and not (inspection and lists.reason_filter in inspection.counts):
        lists.reason_filter = ""


def _replace(lists: Lists, name: str, rows: Sequence[dict[str, str]]) -> None:
    collection: Any = getattr(lists, name)
    if _filled.get(name) != rows or len(collection) != len(rows):
        _filled[name] = rows
        collection.clear()
        for values in rows:
            row = collection.add()
            for key, value in values.items():
                setattr(row, key, value)


def _slot_row(live: "Live", slot_id: str) -> dict[str, str]:
    slot = live.slots[slot_id]
    has_siblings = any(
        (other.object, other.action) == (slot.object, slot.action) and other is not slot
        for other in live.slots.values()
    )
    label = _VERBS[slot.action] + (f"{slot.object} · {slot.name}" if has_siblings else slot.object)
    doubt = "? " if slot.confidence < DOUBTFUL_BELOW else ""
    detail = f"{doubt}{slot.confidence:.0%}" if slot.source == "geometry" else "edited"
    return {
        "name": slot_id,
        "label": label,
        "detail": detail,
        "icon": _icon(live, slot_id) if slot.enabled else "HIDE_ON",
    }


def _icon(live: "Live", result_id: str) -> str:
    if not live.results.is_fresh(result_id):
        return "TIME"
    return "CHECKMARK" if live.results.latest[result_id].accepted else "ERROR"


def _candidate_row(miss: "Miss") -> dict[str, str]:
    worst = miss.reasons[0]
    part = (worst.part or worst.code).replace("_", " ").capitalize()
    return {
        "name": worst.sentence,
        "label": f"{part} · {worst.obstacle or worst.code.replace('_', ' ')}",
        "detail": worst.quantity(worst.value) if worst.value is not None else "",
        "codes": "".join(f" {reason.code}:{reason.part} " for reason in miss.reasons),
        "part": part,
        "obstacle": worst.obstacle or "",
    }


CLASSES = (Row, Lists)
