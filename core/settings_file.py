"""The settings file that the command line and the panel share. Its keys and types are the fields of `Settings`."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, is_dataclass, replace
from difflib import SequenceMatcher
from math import degrees
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from .base.errors import SmartSocketsError, UnknownNameError
from .base.files import blaming, parse_json, read_bytes, write_json
from .base.input_limits import MAX_COORDINATE, MAX_JSON_BYTES
from .base.version import FORMAT
from .settings import Settings
from .solver.limits import DEFAULT_LIMITS, Limits, require_known_limits

_PATHS = [entry.name for entry in fields(Settings) if entry.metadata.get("path")]
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_MOST_CHARACTERS_QUOTED = 60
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
    if (written := _plain(int, document.get("format", FORMAT), "format")) > FORMAT:
        raise SmartSocketsError(f"format is {_quoted(written)}, but this release reads up to {FORMAT}")
    if "primitive_id" in document and "settings" in document:
        return _group(Settings, document["settings"], "")
    return _group(Settings, {key: value for key, value in document.items() if key != "format"}, "")


def with_changes(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Groups and limits merge key by key. A changed limit also wins over the earlier limits of its parts."""
    checked = _group(Settings, changes, "")
    if checked.get("body_model"):  # joints from an armature would otherwise hide the model
        checked.setdefault("rest_joints", ())
    newer = checked.get("limits", {})
    limits = {key: value for key, value in settings.limits.items() if newer.keys().isdisjoint(_wider(key))} | newer
    merged: Settings = _merged(settings, checked | {"limits": {} if limits == DEFAULT_LIMITS else limits})
    return merged


def write_settings(path: Path, settings: Settings) -> None:
    """Every setting and limit. A body model in or below the file's folder is named relative to it."""
    document = {"format": FORMAT, **asdict(settings), "limits": limits_in_full(settings.limits)}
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


def _merged(group: Any, changes: Mapping[str, Any]) -> Any:
    inner = {
        name: _merged(getattr(group, name), changes[name]) for name in changes if is_dataclass(getattr(group, name))
    }
    return replace(group, **{**changes, **inner})


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise SmartSocketsError(f"the key {_quoted(key)} is given {count} times in one object; keep one")


def _group(kind: Any, values: Any, prefix: str) -> dict[str, Any]:
    if isinstance(values, kind):
        values = asdict(values)
    if not isinstance(values, Mapping):
        raise _mistake(prefix[:-1] or "settings", "an object", values)
    known = {entry.name: entry for entry in fields(kind)}
    if unknown := values.keys() - known.keys():
        raise _unknown(prefix, min(unknown))
    checked = {}
    for name, entry in known.items():
        if name in values:
            checked[name] = _value(entry.type, values[name], prefix + name)
            _require_allowed(entry.metadata, checked[name], prefix + name)
    return checked


def _value(kind: Any, value: Any, place: str) -> Any:
    if is_dataclass(kind):
        return _group(kind, value, place + ".")
    if isinstance(kind, UnionType):
        return None if value is None else _value(get_args(kind)[0], value, place)
    if get_origin(kind) is Mapping:
        return _limits(value, place)
    if get_origin(kind) is not tuple:
        return _plain(kind, value, place)
    kinds = get_args(kind)
    any_length = kinds[-1] is Ellipsis
    if not isinstance(value, list | tuple) or not (any_length or len(value) == len(kinds)):
        raise _mistake(place, "a list" if any_length else f"a list of {len(kinds)} values", value)
    return tuple(_value(kinds[0 if any_length else at], item, f"{place}[{at}]") for at, item in enumerate(value))


def _plain(kind: type, value: Any, place: str) -> Any:
    if kind is str and isinstance(value, str):
        if "\0" in value:
            raise _mistake(place, "text without a null character", value)
        return value.encode(errors="replace").decode()  # JSON can spell half a surrogate pair
    if kind is bool and isinstance(value, bool):
        return value
    if kind in (int, float) and isinstance(value, int | float) and not isinstance(value, bool):
        if kind is int and value % 1 == 0:
            return int(value)
        if kind is float and abs(value) <= MAX_COORDINATE:
            return float(value)
        if kind is float:
            raise _mistake(place, f"a number within ±{MAX_COORDINATE:,.0f}", value)
    raise _mistake(place, _EXPECTED[kind], value)


def _limits(table: Any, place: str) -> dict[str, float]:
    if not isinstance(table, Mapping):
        raise _mistake(place, "an object", table)
    checked = {}
    for key in sorted(table):
        try:
            require_known_limits({key: 0.0})
        except UnknownNameError:
            raise _unknown(place + ".", key) from None
        checked[key] = _plain(float, table[key], f"{place}.{key}")
    require_known_limits(checked)
    return checked


def _require_allowed(about: Mapping[str, Any], value: Any, place: str) -> None:
    if "choices" in about and value not in about["choices"]:
        raise UnknownNameError(place, value[:_MOST_CHARACTERS_QUOTED], about["choices"])
    low, high, unit = about.get("low"), about.get("high"), about.get("unit")
    if low is not None and high is not None and not low - 1e-6 <= value <= high + 1e-6:
        span = f"from {low} to {high}" if isinstance(value, int) else f"from {low:g} to {high:g} {unit}".strip()
        raise _mistake(place, span + (f" ({degrees(high):.0f}°)" if unit == "rad" else ""), value)


def _mistake(place: str, expected: str, value: Any) -> SmartSocketsError:
    return SmartSocketsError(f"{place} must be {expected}, not {_quoted(value)}")


def _quoted(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace").decode()
    return text if len(text) <= _MOST_CHARACTERS_QUOTED else text[:_MOST_CHARACTERS_QUOTED] + "..."


def _keys(kind: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    for entry in fields(kind):
        yield prefix, entry.name
        if is_dataclass(entry.type):
            yield from _keys(entry.type, f"{prefix}{entry.name}.")


def _unknown(prefix: str, key: str) -> SmartSocketsError:
    """Names the nearest key of any group, since a right key in the wrong place is as common as a misspelt one."""
    valid = [("", "format"), *_keys(Settings), *(("limits.", name) for name in DEFAULT_LIMITS)]
    typed = key[:_MOST_CHARACTERS_QUOTED].casefold()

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
