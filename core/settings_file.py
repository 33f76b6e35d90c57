"""The settings file that the command line and the panel share. Its keys and types are the fields of `Settings`."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, is_dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from .base.codec import decode, require_format, within
from .base.errors import (
    MOST_CHARACTERS_QUOTED,
    FieldError,
    SmartSocketsError,
    UnknownKeyError,
    UnknownNameError,
    WrongTypeError,
)
from .base.files import blaming, parse_json, read_bytes, write_json
from .base.input_limits import MAX_JSON_BYTES
from .base.version import FORMAT
from .interactions.catalogue import style_name
from .settings import Settings
from .solver.limits import DEFAULT_LIMITS, Limits, require_known_limits

_PATHS = [entry.name for entry in fields(Settings) if entry.metadata.get("path")]
_GROUPS = {entry.name for entry in fields(Settings) if is_dataclass(entry.type)}
_LEAST_LIKENESS = 0.65
_SAME_GROUP_BONUS = 0.05


def read_settings(path: Path) -> dict[str, Any]:
    """Only what the file says, checked, for `with_changes`. An export's `primitive_constraints.json` serves too."""
    content = read_bytes(path, MAX_JSON_BYTES)
    document = parse_json(content, path)
    with blaming(path):
        json.loads(content, object_pairs_hook=_refuse_repeats)
        changes = parse_settings(document)
    for name in _PATHS:
        if changes.get(name) and not changes[name].startswith("~"):
            changes[name] = os.path.normpath(path.absolute().parent / changes[name])
    return changes


def parse_settings(document: Any) -> dict[str, Any]:
    if not isinstance(document, dict):
        raise SmartSocketsError(f'settings are a JSON object, such as {{"seed": 1}}, not {_quoted(document)}')
    require_format(document, FORMAT)
    if "primitive_id" in document and "settings" in document:
        return _checked(document["settings"])
    return _checked({key: value for key, value in document.items() if key != "format"})


def with_changes(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """The settings with the changes of a file or of flags, which are merged as `merged_changes` says."""
    merged = merged_changes({"limits": settings.limits}, changes)
    if merged["limits"] == DEFAULT_LIMITS:
        merged["limits"] = {}
    for name in merged.keys() & _GROUPS:
        merged[name] = replace(getattr(settings, name), **merged[name])
    return replace(settings, **merged)


def merged_changes(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """Groups and limits merge key by key. A changed limit also wins over the earlier limits of its parts."""
    checked = _checked(later)
    if checked.get("body_model"):  # joints from an armature would otherwise hide the model
        checked.setdefault("rest_joints", ())
    if checked.get("character"):  # likewise for the character of a .blend file
        checked.setdefault("character_body", "")
    for name in checked.keys() & _GROUPS:
        checked[name] = earlier.get(name, {}) | checked[name]
    if "limits" in earlier:
        newer = checked.get("limits", {})
        kept = {key: value for key, value in earlier["limits"].items() if newer.keys().isdisjoint(_wider(key))}
        checked["limits"] = kept | newer
    return {**earlier, **checked}


def settings_document(settings: Settings) -> dict[str, Any]:
    """All but a character's fitted body, which is no choice of the user's."""
    return {name: value for name, value in asdict(settings).items() if name != "character_body"}


def write_settings(path: Path, settings: Settings) -> None:
    """Every setting and limit. A path in or below the file's folder is written relative to it."""
    document = {"format": FORMAT, **settings_document(settings), "limits": limits_in_full(settings.limits)}
    folder = path.absolute().parent
    for name in _PATHS:
        if document[name] and not document[name].startswith("~"):
            target = Path(document[name]).absolute()
            document[name] = (target.relative_to(folder) if target.is_relative_to(folder) else target).as_posix()
    write_json(path, document)


def limits_in_full(table: Mapping[str, float]) -> dict[str, float]:
    """A table that means the same, and names every limit that has a default."""
    return {key: Limits(table).of(*key.split(":")) for key in DEFAULT_LIMITS} | dict(table)


def _wider(limit: str) -> set[str]:
    return {limit, limit.replace(":left_", ":").replace(":right_", ":"), limit.partition(":")[0]}


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise SmartSocketsError(f"the key {_quoted(key)} is given {count} times in one object; keep one")


def _checked(changes: Any) -> dict[str, Any]:
    """The same keys, with the values in the types of `Settings`. A group may be given whole, as its record."""
    if not isinstance(changes, Mapping):
        raise _mistake("settings", "an object", changes)
    document = {name: vars(value) if is_dataclass(value) else value for name, value in changes.items()}
    try:
        settings = decode(Settings, document, refuse_unknown=True, refuse_null=True)
    except UnknownKeyError as error:
        raise _unknown(f"{error.place}." if error.place else "", error.key) from None
    except WrongTypeError as error:
        raise _mistake(error.place, error.expected, error.value) from None
    _require_known(settings.limits)
    style_name(settings.style)
    return _given_values(replace(settings, limits=dict(sorted(settings.limits.items()))), document)


def _given_values(group: Any, document: Mapping[str, Any]) -> dict[str, Any]:
    """The values of a record that its document gave, without the defaults that filled the gaps."""
    given = {}
    for entry in fields(group):
        if entry.name not in document:
            continue
        value = getattr(group, entry.name)
        if is_dataclass(value):
            with within(entry.name):
                value = _given_values(value, document[entry.name])
        elif isinstance(value, str) and "\0" in value:
            raise _mistake(entry.name, "text without a null character", value)
        elif "choices" in entry.metadata and value not in entry.metadata["choices"]:
            raise UnknownNameError(entry.name, value, entry.metadata["choices"])
        given[entry.name] = value
    return given


def _require_known(limits: Mapping[str, float]) -> None:
    try:
        require_known_limits(limits)
    except UnknownNameError as error:
        raise _unknown("limits.", error.name) from None


def _mistake(place: str, expected: str, value: Any) -> FieldError:
    return FieldError(place, f"must be {expected}, not {_quoted(value)}")


def _quoted(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace").decode()
    return text if len(text) <= MOST_CHARACTERS_QUOTED else text[:MOST_CHARACTERS_QUOTED] + "..."


def _keys(kind: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    for entry in fields(kind):
        yield prefix, entry.name
        if is_dataclass(entry.type):
            yield from _keys(entry.type, f"{prefix}{entry.name}.")


def _unknown(prefix: str, key: str) -> SmartSocketsError:
    """Names the nearest key of any group, since a right key in the wrong place is as common as a misspelt one."""
    valid = [("", "format"), *_keys(Settings), *(("limits.", name) for name in DEFAULT_LIMITS)]
    typed = key[:MOST_CHARACTERS_QUOTED].casefold()

    def likeness(candidate: tuple[str, str]) -> float:
        group, name = candidate
        spellings = (name, group + name) if "." in typed else (name,)
        alike = max(SequenceMatcher(None, typed, spelling).ratio() for spelling in spellings)
        return alike + _SAME_GROUP_BONUS * (group == prefix)

    group, name = nearest = max(valid, key=likeness)
    where = {"": "at the top level"}.get(group, f'inside "{group[:-1]}"')
    if likeness(nearest) < _LEAST_LIKENESS:
        advice = "choose from: " + ", ".join(name for group, name in valid if group == prefix)
    else:
        advice = f'did you mean "{name}"' + ("?" if group == prefix else f" {where}?")
    return SmartSocketsError(f"no setting is named {_quoted(prefix + key)}; {advice}")
