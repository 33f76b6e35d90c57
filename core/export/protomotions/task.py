"""What a controller should achieve in a clip: targets, contacts, success conditions and markers to draw."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...actions.binding import joint_targets
from ...base.arrays import Floats
from ...base.coordinates import plan_to_world, transform_directions, transform_points
from ...base.errors import SmartSocketsError
from ...body.pose import Pose
from ...body.poses import Poses
from ...body.skeleton import LIMBS
from ...interactions.contact import Contact
from ...physics.furniture import BODY_PREFIX
from ...plan.plan import Plan
from ...schemas import KeyframeTarget, KimodoType
from ...simulation.expectation import Expectation
from ...solver.limits import Limits
from .robots import Robot
from .scene import Thing, rounded, xyzw_along

_COLOURS = {"pelvis": (1.0, 0.5, 0.1), "foot": (0.2, 0.8, 0.3), "hand": (0.2, 0.5, 1.0), "root": (0.7, 0.7, 0.7)}
_OBJECT_COLOUR = (0.9, 0.2, 0.8)


def objects_touched(expectation: Expectation, contact: Contact) -> set[str]:
    """With the other parts of the same piece of furniture."""
    if contact.object is None or contact.against is not None:
        return set()
    return {contact.object, *(body.removeprefix(BODY_PREFIX) for body in expectation.bodies_under(contact))}


class ActionWriter:
    """The plan's keys are on the robot's body. Objects are numbered as in `things`."""

    def __init__(self, plan: Plan, robot: Robot, things: list[Thing], world_to_protomotions: Floats) -> None:
        self._plan = plan
        self._robot = robot
        self._things = things
        self._to_protomotions = world_to_protomotions
        self._numbers = {name: number for number, thing in enumerate(things) for name in thing.names}

    def action(self, expectation: Expectation) -> dict[str, Any]:
        """One entry of `actions`, for the scenario of a task's key pose."""
        task = expectation.scenario.task
        frame = expectation.frame
        pose = next((key.pose for key in self._plan.actor.keys if key.frame == frame), None)
        if pose is None:
            raise SmartSocketsError(f"the constraints have no pose on frame {frame}, which is the key frame")
        posed = Poses.of([pose]).transformed(self._to_protomotions)
        targets = self._targets(task.targets, pose)
        contacts = self._contacts(expectation)
        limits = Limits(self._plan.settings.limits, expectation.limits)
        props = [self._prop(name, frame) for name in expectation.names.props if name in self._numbers]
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
            "qpos": rounded(self._robot.qpos(posed)[0]),
            "dof_pos": rounded(self._robot.dof_pos(posed)[0]),
            "targets": targets,
            "contact_schedule": contacts,
            "success": success,
            "markers": markers,
        }

    def _targets(self, planned_world: Mapping[str, KeyframeTarget], pose: Pose) -> dict[str, dict[str, Any]]:
        """The key pose's pelvis, feet and hands, and where the walk before it ends."""
        targets = {}
        of_the_robot = joint_targets(pose)
        for name, planned in planned_world.items():
            one = of_the_robot.get(name, planned)
            if name in ("pelvis", *LIMBS) or one.kimodo_type == KimodoType.ROOT_2D:
                position = rounded(transform_points(self._to_protomotions, one.position))
                targets[name] = {"body": self._robot.body_of(one.joint, pose.skeleton), "position": position}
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
                "bodies": list(
                    dict.fromkeys(
                        self._robot.body_of(one, expectation.skeleton) for one in expectation.bodies_making(contact)
                    )
                ),
                "object": contact.object,
                "scene_objects": sorted(
                    {numbers[name] for name in objects_touched(expectation, contact) if name in numbers}
                ),
                "first_frame": phase.first_frame_of(contact),
                "last_frame": phase.last_frame,
                "bears_load": contact.bears > 0,
            }
            for contact in phase.contacts
            if contact.against is None  # a task rewards contacts with the scene
        ]

    def _prop(self, name: str, frame: int) -> dict[str, Any]:
        path = self._things[self._numbers[name]].path
        frame = min(frame, len(path) - 1)
        return {
            "scene_object": self._numbers[name],
            "position": rounded(path[frame, :3, 3]),
            "rotation": rounded(xyzw_along(path)[frame]),
        }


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
