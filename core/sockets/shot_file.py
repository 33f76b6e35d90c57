"""A shot as JSON: the file that `--shot` reads, and that the export of every shot writes."""

import os
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ..base.codec import Whole, decode, require_format, within
from ..base.errors import FieldError, SmartSocketsError, UnknownNameError, about
from ..base.files import blaming, read_json, write_json
from ..base.input_limits import MAX_ACTORS
from ..base.version import FORMAT
from ..interactions.catalogue import WAIT_FOR
from ..interactions.phase import plain_name
from ..scene.model import Scene
from ..settings import SKELETON_NAMES
from ..shot import Shot, ShotActor, ShotBody, ShotStep
from .socket_file import parse_slots, slot_document

_PATHS = ("humanoid", "body_model", "character")


@dataclass(frozen=True)
class _StoredShot:
    actors: Annotated[tuple[ShotActor, ...], msgspec.Meta(max_length=MAX_ACTORS)]
    format: Whole = FORMAT
    sockets: Any = None


def read_shot(path: str | PathLike[str], scene: Scene | None = None) -> Shot:
    """Paths in it are relative to the file. Its sockets are read only with the scene that they are for."""
    document = read_json(Path(path))
    with blaming(path):
        if not isinstance(document, dict) or "actors" not in document:
            raise SmartSocketsError('a shot is a JSON object with a list of "actors"')
        require_format(document, FORMAT)
        stored = decode(_StoredShot, document, refuse_unknown=True)
        if not stored.actors:
            raise FieldError("actors", "is empty")
        shot = Shot(tuple(_tidied(actor, Path(path).absolute().parent, scene) for actor in stored.actors))
        shot.require_sound()
        _require_sound_steps(shot)
        with within("sockets"):
            return replace(shot, sockets=parse_slots(stored.sockets, scene)) if scene and stored.sockets else shot


def write_shot(path: str | PathLike[str], shot: Shot) -> None:
    """One that could not be read again is refused."""
    shot.require_sound()
    _require_sound_steps(shot)
    write_json(Path(path), shot_document(shot, Path(path).absolute().parent))


def shot_document(shot: Shot, folder: Path) -> dict[str, Any]:
    """Without what is at its default. A file in or below `folder` is named relative to it."""
    actors = []
    for actor in shot.actors:
        body = _unusual(replace(actor.body, character_body=""))
        for name in body.keys() & _PATHS:
            target = Path(body[name]).expanduser().absolute()
            body[name] = (target.relative_to(folder) if target.is_relative_to(folder) else target).as_posix()
        document = {key: value for key, value in _unusual(actor).items() if key not in ("body", "steps")}
        actors.append(document | ({"body": body} if body else {}) | {"steps": list(map(_unusual, actor.steps))})
    sockets = {"sockets": list(map(slot_document, shot.sockets))} if shot.sockets else {}
    return {"format": FORMAT, "actors": actors, **sockets}


def _unusual(record: ShotActor | ShotBody | ShotStep) -> dict[str, Any]:
    values = {entry.name: (getattr(record, entry.name), entry.default) for entry in fields(record)}
    return {name: value for name, (value, usual) in values.items() if value != usual and value != {}}


def _tidied(actor: ShotActor, folder: Path, scene: Scene | None) -> ShotActor:
    """Names are taken as people type them, in any letter case where that cannot mislead."""
    paths = {name: getattr(actor.body, name) for name in _PATHS}
    paths = {name: os.path.normpath(folder / path) for name, path in paths.items() if path and not path.startswith("~")}
    steps = (
        replace(
            step,
            action=plain_name(step.action),
            object=scene.spelling_of(step.object) if scene else step.object,
            style=plain_name(step.style),
        )
        for step in actor.steps
    )
    body = replace(actor.body, skeleton=actor.body.skeleton.strip().lower(), **paths)
    return replace(actor, body=body, steps=tuple(steps))


def _require_sound_steps(shot: Shot) -> None:
    step_counts = {actor.name: len(actor.steps) for actor in shot.actors}
    for actor in shot.actors:
        with about(actor.name):
            if actor.body.skeleton not in ("", *SKELETON_NAMES):
                raise UnknownNameError("skeleton", actor.body.skeleton, SKELETON_NAMES)
            if not actor.start and all(step.is_a_pause for step in actor.steps):
                raise SmartSocketsError("an actor needs a start, or something to do")
        for number, step in enumerate(actor.steps, 1):
            with about(f"{actor.name}, step {number}"):
                step.require_sound()
                if step.action == WAIT_FOR and (step.actor not in step_counts or step.actor == actor.name):
                    raise UnknownNameError("other actor", step.actor, step_counts.keys() - {actor.name})
                if step.action == WAIT_FOR and step.step > step_counts[step.actor]:
                    raise SmartSocketsError(f"{step.actor} has no step {step.step}")
