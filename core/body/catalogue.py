"""The skeletons that ship with the package, read from `data/`, and the one that settings ask for."""

import json
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ..base.arrays import Vec3
from ..base.codec import within
from ..base.errors import FieldError, SmartSocketsError, UnknownNameError
from ..base.files import blaming, parse_json, status_of
from ..base.skeleton_list import DATA, SPHERES_SUFFIX
from ..settings import SKELETON_NAMES, Settings
from .document import body_document, parse_body
from .model_files import model_file, read_rest_joints
from .proportions import with_rest_joints
from .skeleton import Skeleton
from .smpl import smpl_from

SMPL_FAMILY = ("smpl", "smplx")
_SHAPED = "Kimodo animates its own body, whatever the betas. Only `generate` fits the clip to it, and the motion back."


def load_skeleton(name: str = "soma") -> Skeleton:
    if name not in SKELETON_NAMES:
        raise UnknownNameError("skeleton", name, SKELETON_NAMES)
    return _shipped(name)


def skeleton_of(settings: Settings) -> Skeleton:
    skeleton = _proportioned(settings)
    if settings.character or settings.character_body:
        return _character(settings, skeleton)
    if not settings.humanoid:
        return skeleton
    from .humanoid.reading import read_humanoid  # which loads MuJoCo

    others = tuple(map(_shipped, SKELETON_NAMES))
    return read_humanoid(Path(settings.humanoid).expanduser(), skeleton, others, settings.bones)


def has_approximate_body(settings: Settings) -> bool:
    """Whether they ask for SMPL or SMPL-X, and give no joints for it."""
    own = (settings.body_model, settings.rest_joints, settings.humanoid, settings.character, settings.character_body)
    return settings.skeleton in SMPL_FAMILY and not any(own)


def kimodo_skeleton_for(skeleton: Skeleton) -> Skeleton:
    """The body that Kimodo's files are on. For all but a character, it is the very same."""
    return load_skeleton(skeleton.name) if skeleton.is_character else skeleton


@lru_cache(64)
def body_as_text(skeleton: Skeleton) -> str:
    """Empty for a shipped skeleton."""
    return json.dumps(document) if (document := document_to_store(skeleton)) else ""


@lru_cache(64)
def body_from_text(text: str) -> Skeleton:
    return stored_skeleton(parse_json(text.encode(), Path("The stored body")))


def document_to_store(skeleton: Skeleton) -> dict[str, Any] | None:
    """None for a shipped skeleton, whose name is enough."""
    return None if skeleton is load_skeleton(skeleton.name) else body_document(skeleton)


def stored_skeleton(document: Any) -> Skeleton:
    """From the parsed JSON under the key `body`. It must be built as the shipped skeleton of its name is."""
    with within("body"):
        skeleton = parse_body(document)
        if _build_of(skeleton) != _build_of(load_skeleton(skeleton.name)):
            raise FieldError("joints", f"do not have the names, order, parts and limbs of {skeleton.name}")
    return skeleton


def _build_of(skeleton: Skeleton) -> tuple[Any, ...]:
    joints = [(joint.name, joint.parent, joint.part, len(joint.hinges)) for joint in skeleton.joints]
    trunk = set(skeleton.spine), set(skeleton.neck)
    return joints, skeleton.limbs, trunk, skeleton.exported, set(skeleton.spheres.parts)


def _character(settings: Settings, template: Skeleton) -> Skeleton:
    if settings.humanoid or template is not load_skeleton(template.name):
        raise SmartSocketsError("a character brings its own body, so leave out the humanoid, body model or armature")
    if settings.character_body:
        return body_from_text(settings.character_body)
    from .character.character import read_character  # which loads the readers of scenes

    return read_character(Path(str(settings.character)).expanduser(), template, settings.bones)


def _proportioned(settings: Settings) -> Skeleton:
    skeleton = load_skeleton(settings.skeleton)
    if not (settings.body_model or any(settings.betas) or settings.rest_joints):
        return skeleton
    if skeleton.name not in SMPL_FAMILY:
        raise SmartSocketsError(f"a body model, an armature and betas are for smpl and smplx, not for {skeleton.name}")
    if settings.rest_joints:
        return _from_joints(skeleton, settings.rest_joints)
    if not settings.body_model:
        raise SmartSocketsError("betas need the model file that they belong to (--body-model)")
    path = model_file(Path(settings.body_model).expanduser())
    return _from_file(skeleton, path.absolute(), status_of(path), tuple(settings.betas))


@cache
def _from_joints(template: Skeleton, joints: tuple[tuple[str, Vec3], ...]) -> Skeleton:
    return with_rest_joints(template, dict(joints))


@cache
def _from_file(template: Skeleton, path: Path, status: tuple[int, ...], betas: tuple[float, ...]) -> Skeleton:
    """`status` is there for the cache, so that a changed file is read again."""
    rest = dict(zip(template.names, read_rest_joints(path, betas), strict=False))
    with blaming(path):
        skeleton = with_rest_joints(template, rest)
    return replace(skeleton, warnings=(_SHAPED,)) if any(betas) else skeleton


@cache
def _shipped(name: str) -> Skeleton:
    if name in SMPL_FAMILY:
        return smpl_from(_shipped("soma"), name)
    table = json.loads((DATA / f"{name}.json").read_bytes())
    return parse_body(table | json.loads((DATA / f"{name}{SPHERES_SUFFIX}").read_bytes()))
