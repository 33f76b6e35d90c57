"""What a controller should achieve in a clip: targets, contacts, success conditions and markers to draw."""

from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.codec import within
from ...base.coordinates import BODY_TO_PROTOMOTIONS_BODY, plan_to_world, transform_directions, transform_points
from ...base.errors import FieldError, FileError
from ...base.files import blaming, inside
from ...base.json_points import point_array
from ...base.rotations import quaternions_of
from ...body.skeleton import LIMBS, Skeleton
from ...physics.markup import to_text
from ...schemas import KimodoType
from ...simulation.expectation import Expectation
from ...simulation.in_mujoco import loaded
from ...simulation.model_file import trimmed_model
from ...simulation.verdict import ALSO_BEARING
from ...solver.limits import Limits
from ..clip import ClipFolder
from ..compiled import rigid
from .scene import Thing, rounded, xyzw_along
from .stored_clip import StoredAction, StoredClip, StoredTarget

_COLOURS = {"pelvis": (1.0, 0.5, 0.1), "foot": (0.2, 0.8, 0.3), "hand": (0.2, 0.5, 1.0), "root": (0.7, 0.7, 0.7)}
_OBJECT_COLOUR = (0.9, 0.2, 0.8)


class Task:
    """Objects are numbered as in `things`."""

    def __init__(self, clip: ClipFolder, things: list[Thing], world_to_protomotions: Floats) -> None:
        self._clip = clip
        self._things = things
        self._to_protomotions = world_to_protomotions
        self._numbers = {thing.body: number for number, thing in enumerate(things)}

    def actions(self, stored: StoredClip) -> list[dict[str, Any]]:
        """In the clip's order."""
        actions = []
        for place, action in stored.actions.items():
            with within(place):
                actions.append(self._action(action))
        return actions

    def _action(self, stored: StoredAction) -> dict[str, Any]:
        frame = stored.key_frame
        moment = next((moment for moment in self._clip.expectations if moment.frame == frame), None)
        if moment is None:
            raise FieldError("key_frame", "is the frame of none of the simulations")
        targets = self._targets(stored.keyframe_targets)
        contacts = self._contacts(stored, moment)
        limits = Limits(self._clip.settings.limits, moment.limits)
        props = [self._prop(prop.body, frame) for prop in moment.props if prop.body in self._numbers]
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
            "action": stored.action,
            "object": stored.object_id,
            "key_frame": frame,
            "qpos": self._qpos(inside(self._clip.path, self._clip.path / moment.file, self._clip.path)),
            "targets": targets,
            "contact_schedule": contacts,
            "success": success,
            "markers": markers,
        }

    def _targets(self, stored: dict[str, StoredTarget]) -> dict[str, dict[str, Any]]:
        """The key pose's pelvis, feet and hands, and where the walk before it ends."""
        targets = {}
        for name, one in stored.items():
            if name in ("pelvis", *LIMBS) or one.kimodo_type == KimodoType.ROOT_2D:
                position = rounded(transform_points(self._to_protomotions, point_array(one.xyz)))
                targets[name] = {"body": one.joint_name, "position": position}
                if one.heading_xy is not None:
                    heading = transform_directions(self._to_protomotions, point_array(one.heading_xy))
                    targets[name]["heading"] = rounded(heading[:2])
        return targets

    def _contacts(self, stored: StoredAction, moment: Expectation) -> list[dict[str, Any]]:
        bearings = {(one.part, one.object): one for one in moment.contacts}
        contacts = []
        for index, one in enumerate(stored.contact_schedule):
            part = one.part
            name = one.object or None
            if (bearing := bearings.get((part, name))) is None:
                raise FieldError(f"contact_schedule[{index}].part", "is not among its simulation's contacts")
            contacts.append(
                {
                    "part": part,
                    "bodies": _bodies_of(part, self._clip.skeleton),
                    "object": name,
                    "scene_objects": [self._numbers[body] for body in bearing.bodies if body in self._numbers],
                    "first_frame": one.first_frame,
                    "last_frame": one.last_frame,
                    "bears_load": bearing.least_force > 0,
                }
            )
        return contacts

    def _prop(self, body: str, frame: int) -> dict[str, Any]:
        path = self._things[self._numbers[body]].path
        at = min(frame, len(path) - 1)
        return {
            "scene_object": self._numbers[body],
            "position": rounded(path[at, :3, 3]),
            "rotation": rounded(xyzw_along(path)[at]),
        }

    def _qpos(self, mjcf: Path) -> list[float]:
        """The file's pose, for `humanoid.xml`."""
        with blaming(mjcf):
            model = loaded(to_text(trimmed_model(mjcf, ())))[0]
        person = [body for body in range(model.nbody) if model.body(body).name == self._clip.skeleton.names[0]]
        qpos = model.qpos0[model.jnt_qposadr[np.isin(model.body_rootid[model.jnt_bodyid], person)]]
        if not len(qpos):
            raise FileError(mjcf, f"it has no free body named {self._clip.skeleton.names[0]!r}")
        root = self._to_protomotions @ rigid(model.body_pos[person[0]], model.body_quat[person[0]])
        turn = quaternions_of((root @ BODY_TO_PROTOMOTIONS_BODY.T)[:3, :3])
        return rounded(np.r_[root[:3, 3], turn, qpos[1:]])


def _bodies_of(part: str, skeleton: Skeleton) -> list[str]:
    spheres = skeleton.spheres_of(part, *ALSO_BEARING.get(part, ()))
    return [skeleton.names[joint] for joint in np.unique(skeleton.spheres.joints[spheres])]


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
