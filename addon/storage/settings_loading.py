"""Putting a settings file's changes into a Blender scene."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from math import isclose
from typing import Any

from bpy import path
from bpy.types import Scene

from ...core.settings import Settings
from ...core.settings_file import limits_in_full, with_changes
from ...core.solver.limits import DEFAULT_LIMITS
from .scene_settings import GROUPS, limit_identifier, read_controls, read_settings


def store_changes(scene: Scene, changes: Mapping[str, Any]) -> None:
    """What no control can hold is kept beside them, so that the panel's export is the command line's."""
    stored = scene.smart_sockets
    before = read_settings(scene)
    wanted = with_changes(before, changes)
    for name in GROUPS:
        for key, value in asdict(getattr(wanted, name)).items():
            setattr(getattr(stored, name), key, value)
    limits = limits_in_full(wanted.limits)
    for key in DEFAULT_LIMITS:
        setattr(stored.limits, limit_identifier(key), limits[key])
    stored.skeleton = wanted.skeleton
    stored.steps = wanted.steps
    stored.keyframe = wanted.keyframe
    stored.chairs = wanted.chairs
    stored.doors = wanted.doors
    stored.style = wanted.style
    stored.variations = wanted.variations
    stored.seed = wanted.seed
    _store_path(scene, "humanoid", wanted.humanoid)
    _store_path(scene, "library", wanted.library)
    if wanted.skeleton.startswith("smpl"):
        _store_body(scene, wanted)
    held = read_controls(scene)
    held_limits = limits_in_full(held.limits)
    beside = {
        entry.name: getattr(wanted, entry.name)
        for entry in fields(Settings)
        if entry.name not in (*GROUPS, "limits", "steps")
        if not _is_same(getattr(wanted, entry.name), getattr(held, entry.name))
    }
    if odd_limits := {key: value for key, value in limits.items() if not _is_same(value, held_limits.get(key))}:
        beside["limits"] = odd_limits
    stored.beside_json = json.dumps(beside) if beside else ""


def _store_body(scene: Scene, wanted: Settings) -> None:
    stored = scene.smart_sockets
    if not _is_same(wanted.rest_joints, read_controls(scene).rest_joints):
        stored.body_armature = None
    if stored.body_armature is None:
        _store_path(scene, "body_model", wanted.body_model)
        stored.betas = (*wanted.betas, *[0.0] * len(stored.betas))[: len(stored.betas)]


def _store_path(scene: Scene, name: str, wanted: str | None) -> None:
    """A path from the .blend stays relative."""
    if path.abspath(getattr(scene.smart_sockets, name)) != (wanted or ""):
        setattr(scene.smart_sockets, name, wanted or "")


def _is_same(first: Any, second: Any) -> bool:
    """As far as single precision can tell."""
    if isinstance(first, float) and isinstance(second, float):
        return isclose(first, second, rel_tol=2e-6, abs_tol=1e-9)
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_is_same, first, second))
    return bool(first == second)
