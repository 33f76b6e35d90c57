"""What a user's interaction must meet besides its types, so that its names are safe and planning can take it."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any
from unicodedata import is_normalized

from ..base.errors import MOST_CHARACTERS_QUOTED, FieldError, choose_from, joined
from ..base.files import FileNames
from ..settings import NAMED_SETTINGS
from .catalogue import PAUSES, shipped_interactions
from .contact import Contact, On, Toward
from .interaction import Interaction, RegionRole, State
from .phase import ObjectMotion, Path, Phase, Style
from .sides import other_side

_LONGEST_NAME = 40
_NAME_RULE = f"be a letter and then small letters, digits or _, {_LONGEST_NAME} at most"
_LONGEST_TEXT = 400
_LONGEST_LIST = 32
_MOST_PHASES = 4
_SECONDS = (0.5, 9.0)
_LARGEST_LENGTH = 5.0
_LARGEST_ANGLE = 360.0
_ANGLES = ("angles", "pitch", "roll", "spine", "neck", "bows", "turn")
_UNBOUNDED = ("size", "seconds")
_SHARES = ("bears", "start")
_NOT_NEGATIVE = ("radius", "spacing", "surface_height", "heights", "sinks")
_NAMES = ("name", "axis", "right_axis", "height", "region")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_LOOKS_LIKE_A_SETTING = re.compile(r"(prompts|timing)\.\S+")
_PATHS = (Path.SETTLE, Path.REACH, Path.KNEEL)
_SURFACES = (On.FLOOR, On.OBJECT, On.BODY)
_NO_BEDS = "is not for your own interactions, which cannot lie down"
_NO_LOADS = "is not for your own interactions, which move nothing"


def fault_of_name(name: str) -> str | None:
    """Of an interaction's own, as the end of a sentence."""
    if name in (*shipped_interactions(), *PAUSES):
        return f"is {name!r}, as a shipped interaction is called; choose another"
    return _fault_of_text(name, "name")


def _is_safe_name(name: str) -> bool:
    """In a path on any system, in XML and in a slot's id."""
    is_plain = bool(re.fullmatch(r"[^\W\d_]\w*", name)) and name == name.lower() and is_normalized("NFC", name)
    return is_plain and name.isidentifier() and len(name) <= _LONGEST_NAME and FileNames().claim(name) == name


def vet(interaction: Interaction) -> None:
    """Raise a `FieldError` for its first fault."""
    for faults in (_faults_of_values(interaction, "", ""), _faults_of(interaction)):
        for place, fault in faults:
            raise FieldError(place, fault)


def _faults_of_values(value: Any, place: str, key: str) -> Iterator[tuple[str, str]]:
    if is_dataclass(value):
        for entry in fields(value):
            yield from _faults_of_values(getattr(value, entry.name), joined(place, entry.name), entry.name)
    elif isinstance(value, tuple | dict):
        if len(value) > _LONGEST_LIST:
            yield place, f"holds more than the limit of {_LONGEST_LIST}"
        for number, item in enumerate(value):
            yield from _faults_of_values(item, f"{place}[{number}]", "name" if isinstance(value, dict) else key)
    elif isinstance(value, str) and (fault := _fault_of_text(value, key)):
        yield place, fault
    elif isinstance(value, float) and key not in _UNBOUNDED:
        high = 1.0 if key in _SHARES else _LARGEST_ANGLE if key in _ANGLES else _LARGEST_LENGTH
        low = 0.0 if key in (*_SHARES, *_NOT_NEGATIVE) else -high
        if not low <= value <= high:
            yield place, f"must be from {low:g} to {high:g}, not {value:g}"


def _fault_of_text(text: str, key: str) -> str | None:
    quoted = text[:MOST_CHARACTERS_QUOTED]
    if key in _NAMES and not _is_safe_name(text):
        return f"is {quoted!r}, but must {_NAME_RULE}"
    if len(text) > _LONGEST_TEXT or _CONTROL_CHARACTER.search(text):
        return f"must be one line of at most {_LONGEST_TEXT} characters, with no tab or control character"
    if key == "seconds" or (key.endswith("prompt") and _LOOKS_LIKE_A_SETTING.fullmatch(text)):
        known = [name for name in NAMED_SETTINGS if name.endswith("_time") == (key == "seconds")]
        if text not in known:
            return f"is {quoted!r}, which is no setting for it {choose_from(quoted, known)}"
    return None


def _faults_of(interaction: Interaction) -> Iterator[tuple[str, str]]:
    if fault := fault_of_name(interaction.name):
        yield "name", fault
    if not interaction.label.strip():
        yield "label", "is empty"
    if interaction.anchor is None:
        yield "anchor", "is missing"
        return
    if interaction.needs != State() or interaction.leaves.has_load:
        yield "leaves.has_load" if interaction.leaves.has_load else "needs", _NO_LOADS
    if interaction.from_a_seat is not None:
        yield "from_a_seat", _NO_BEDS
    anchor = interaction.anchor
    sockets = [anchor.name, anchor.axis, anchor.right_axis, anchor.height, *(one.name for one in interaction.regions)]
    if twice := next((name for name in sockets if name and sockets.count(name) > 1), None):
        yield "regions", f"and anchor use the name {twice!r} twice"
    for number, region in enumerate(interaction.regions):
        if region.role in (RegionRole.GRIP, RegionRole.RELEASE):
            yield f"regions[{number}].role", _NO_LOADS
    yield from _faults_of_finder(interaction)
    if not 0 < len(interaction.phases) <= _MOST_PHASES:
        yield "phases", f"must have from 1 to {_MOST_PHASES} entries"
    if not interaction.key_phase.styles:
        yield "phases[0].styles", "is missing"
    if not any(style.is_usual for style in interaction.key_phase.styles):
        yield "phases[0].styles", "must have one that is_usual"
    for number, phase in enumerate(interaction.phases):
        yield from ((f"phases[{number}].{key}", fault) for key, fault in _faults_of_phase(phase, interaction))


def _faults_of_finder(interaction: Interaction) -> Iterator[tuple[str, str]]:
    """A finder is a module that is imported, so only those of the shipped places to rest may be named."""
    if (finder := interaction.finder) is None:
        return
    resting = (one for one in shipped_interactions().values() if one.leaves.is_resting and one.from_a_seat is None)
    users = {one.finder: one for one in resting if one.finder}
    if finder not in users:
        quoted = finder[:MOST_CHARACTERS_QUOTED]
        yield "finder", f"is {quoted!r} {choose_from(quoted, list(users))}"
    elif users[finder].example is not None:
        if interaction.example is None:
            yield "example", f"is missing, and the finder {finder!r} needs it"
    elif (anchor := users[finder].anchor) and interaction.anchor and interaction.anchor.name != anchor.name:
        yield "anchor.name", f"must be {anchor.name!r} for the finder {finder!r}"


def _faults_of_phase(phase: Phase, interaction: Interaction) -> Iterator[tuple[str, str]]:
    if not phase.prompt.strip():
        yield "prompt", "is empty"
    if not isinstance(phase.seconds, str) and not _SECONDS[0] <= phase.seconds <= _SECONDS[1]:
        yield "seconds", f"must be from {_SECONDS[0]:g} to {_SECONDS[1]:g}, not {phase.seconds:g}"
    if phase.object_motion is not ObjectMotion.NONE or phase.seated_prompt:
        yield "seated_prompt" if phase.seated_prompt else "object_motion", _NO_LOADS
    ways = {"way": phase.way} | {f"styles[{number}].way": style.way for number, style in enumerate(phase.styles)}
    for key, way in ways.items():
        if way is not None and way.path not in _PATHS:
            yield f"{key}.path", f"must be one of {', '.join(_PATHS)}"
        if way is not None and not way.bows:
            yield f"{key}.bows", "must have a number"
    for number, style in enumerate(phase.styles):
        yield from ((f"styles[{number}].{key}", fault) for key, fault in _faults_of_style(style, interaction))


def _faults_of_style(style: Style, interaction: Interaction) -> Iterator[tuple[str, str]]:
    is_posed = interaction.example is not None
    if not style.references:
        yield "references", "must have a pose"
    if not any(contact.on is On.FLOOR or contact.is_seat for contact in style.contacts):
        yield "contacts", "must have a part on the floor, or the pelvis on a seat"
    if style.is_seated and is_posed:
        yield "contacts", "cannot have a seat in an interaction that has an example"
    for number, reference in enumerate(style.references):
        limbs = {side + end: getattr(reference, side + end) for side in ("left_", "right_") for end in ("foot", "hand")}
        for name, limb in ((name, limb) for name, limb in limbs.items() if limb is not None):
            place = f"references[{number}].{name}"
            if limb.origin != "floor" and not is_posed:
                yield f"{place}.origin", "needs an interaction that has an example"
            if limb.on == "bedding":
                yield f"{place}.on", _NO_BEDS
            if limb.on is not None and not style.is_seated:
                yield f"{place}.on", "is only for someone who is seated"
            if name.endswith("foot") and (limb.origin == "shoulder" or limb.on_lap):
                yield place, "cannot count from the shoulder or the lap"
            if (
                name.endswith("foot")
                and limb.on is not None
                and not limb.on.startswith(other_side(name).removesuffix("foot"))
            ):
                yield f"{place}.on", "must be the other leg"
        if reference.foot("left").on and reference.foot("right").on:
            yield f"references[{number}]", "cannot have each leg on the other"
    parts = [contact.part for contact in style.contacts if contact.on is not On.BODY]
    for number, contact in enumerate(style.contacts):
        fault = "has the part of another contact" if parts.count(contact.part) > 1 else None
        if fault := fault or _fault_of_contact(contact, style, interaction):
            yield f"contacts[{number}]", fault


def _fault_of_contact(contact: Contact, style: Style, interaction: Interaction) -> str | None:
    if contact.on not in _SURFACES:
        return f"must be on one of {', '.join(_SURFACES)}"
    if contact.is_on_bedding:
        return _NO_BEDS
    if contact.object is not None:
        return "cannot name an object"
    if contact.region is not None and contact.region not in (region.name for region in interaction.regions):
        return f"names the region {contact.region!r}, which the interaction lacks"
    if contact.on is On.FLOOR and (contact.limb is None or contact.toward is not Toward.DOWN):
        return "must have a limb toward down, to be on the floor"
    if interaction.example is not None:
        return None
    if contact.toward not in (Toward.DOWN, Toward.BACK) or (contact.on is On.FLOOR and not contact.is_foot):
        return "needs an interaction that has an example"
    if contact.toward is Toward.BACK and contact.part not in ("pelvis", "torso"):
        return "must have the pelvis or the torso, to be toward back"
    if contact.on is On.BODY and not style.is_seated:
        return "is only for someone who is seated"
    return None
