"""What a controller should achieve in a clip: targets, contacts, success conditions and markers to draw."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import BODY_TO_PROTOMOTIONS_BODY, plan_to_world, transform_directions, transform_points
from ...base.errors import FileError
from ...base.files import blaming, inside
from ...base.rotations import quaternions_of
from ...body.skeleton import LIMBS
from ...physics.markup import to_text
from ...schemas import KeyframeTarget, KimodoType
from ...settings import Settings
from ...simulation.expectation import Expectation
from ...simulation.in_mujoco import loaded
from ...simulation.model_file import trimmed_model
from ...solver.limits import Limits
from ..compiled import rigid
from .scene import Thing, rounded, xyzw_along

_COLOURS = {"pelvis": (1.0, 0.5, 0.1), "foot": (0.2, 0.8, 0.3), "hand": (0.2, 0.5, 1.0), "root": (0.7, 0.7, 0.7)}
_OBJECT_COLOUR = (0.9, 0.2, 0.8)


class ActionWriter:
    """Objects are numbered as in `things`."""

    def __init__(self, folder: Path, settings: Settings, things: list[Thing], world_to_protomotions: Floats) -> None:
        self._folder = folder
        self._settings = settings
        self._things = things
        self._to_protomotions = world_to_protomotions
        self._numbers = {thing.body: number for number, thing in enumerate(things)}

    def action(self, expectation: Expectation) -> dict[str, Any]:
        """One entry of `actions`, for the scenario of a task's key pose."""
        task = expectation.scenario.task
        frame = expectation.frame
        targets = self._targets(task.targets)
        contacts = self._contacts(expectation)
        limits = Limits(self._settings.limits, expectation.limits)
        props = [self._prop(body, frame) for body in expectation.names.props.values() if body in self._numbers]
        reach = {"pelvis": limits.of("drift", "pelvis")} | {limb: limits.of("slip", limb) for limb in LIMBS}
        success = [
            {"kind": "position", "body": target["body"], "position": target["position"], "within": limit}
            for part, limit in reach.items()
            if (target := targets.get(part))
        ]
        if "heading" in (pelvis := targets.get("pelvis", {})):
            success.append(
                {
                    "kind": "heading",
                    "body": pelvis["body"],
                    "heading": pelvis["heading"],
                    "within": limits.of("heading"),
                }
            )
        success += [
            {"kind": "contact", "bodies": contact["bodies"], "scene_objects": contact["scene_objects"]}
            for contact in contacts
            if contact["bears_load"]
        ]
        tolerances = {"within": limits.of("object_drift"), "within_angle": limits.of("object_tilt")}
        success += [{"kind": "object_pose", **prop, **tolerances} for prop in props]
        markers = [marker for name, target in targets.items() for marker in _markers(name, target)]
        markers += [
            _marker(
                self._things[prop["scene_object"]].name, "sphere", _OBJECT_COLOUR, prop["position"], prop["rotation"]
            )
            for prop in props
        ]
        return {
            "action": task.action,
            "object": task.object,
            "key_frame": frame,
            "qpos": self._qpos(expectation),
            "targets": targets,
            "contact_schedule": contacts,
            "success": success,
            "markers": markers,
        }

    def _targets(self, targets_world: Mapping[str, KeyframeTarget]) -> dict[str, dict[str, Any]]:
        """The key pose's pelvis, feet and hands, and where the walk before it ends."""
        targets = {}
        for name, one in targets_world.items():
            if name in ("pelvis", *LIMBS) or one.kimodo_type == KimodoType.ROOT_2D:
                position = rounded(transform_points(self._to_protomotions, one.position))
                targets[name] = {"body": one.joint, "position": position}
                if one.heading is not None:
                    heading = transform_directions(self._to_protomotions, one.heading)
                    targets[name]["heading"] = rounded(heading[:2])
        return targets

    def _contacts(self, expectation: Expectation) -> list[dict[str, Any]]:
        phase = expectation.scenario.phase
        numbers = self._numbers
        return [
            {
                "part": contact.part,
                "bodies": expectation.bodies_making(contact),
                "object": contact.object,
                "scene_objects": [numbers[body] for body in expectation.bodies_under(contact) if body in numbers],
                "first_frame": phase.first_frame_of(contact),
                "last_frame": phase.last_frame,
                "bears_load": contact.bears > 0,
            }
            for contact in phase.contacts
            if contact.against is None  # a task rewards contacts with the scene
        ]

    def _prop(self, body: str, frame: int) -> dict[str, Any]:
        path = self._things[self._numbers[body]].path
        return {
            "scene_object": self._numbers[body],
            "position": rounded(path[frame, :3, 3]),
            "rotation": rounded(xyzw_along(path)[frame]),
        }

    def _qpos(self, expectation: Expectation) -> list[float]:
        """The file's pose, for `humanoid.xml`."""
        skeleton = expectation.skeleton
        mjcf = inside(self._folder, self._folder / expectation.file, self._folder)
        with blaming(mjcf):
            model = loaded(to_text(trimmed_model(mjcf, ())))[0]
        person = [body for body in range(model.nbody) if model.body(body).name == skeleton.names[0]]
        qpos = model.qpos0[model.jnt_qposadr[np.isin(model.body_rootid[model.jnt_bodyid], person)]]
        if not len(qpos):
            raise FileError(mjcf, f"it has no free body named {skeleton.names[0]!r}")
        root = self._to_protomotions @ rigid(model.body_pos[person[0]], model.body_quat[person[0]])
        turn = quaternions_of((root @ BODY_TO_PROTOMOTIONS_BODY.T)[:3, :3])
        return rounded(np.r_[root[:3, 3], turn, qpos[1:]])


def _markers(name: str, target: dict[str, Any]) -> list[dict[str, Any]]:
    """An arrow points along its +X."""
    colour = _COLOURS.get(name.rpartition("_")[2], _COLOURS["root"])
    markers = [_marker(name, "sphere", colour, target["position"], [0.0, 0.0, 0.0, 1.0])]
    if "heading" in target:
        turn = xyzw_along(plan_to_world(np.zeros(3), [*target["heading"], 0.0])[None])[0]
        markers.append(_marker(f"{name}_heading", "arrow", colour, target["position"], rounded(turn)))
    return markers


def _marker(name: str, kind: str, colour: tuple[float, ...], place: list[float], xyzw: list[float]) -> dict[str, Any]:
    return {"name": name, "type": kind, "color": colour, "size": "small", "translation": place, "orientation": xyzw}
