"""A clip for ProtoMotions' stock humanoid, in the frame that its motion has once ProtoMotions has converted it."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.coordinates import UP_WORLD, inverted, kimodo_to_protomotions, rigid_matrices, transform_points
from ...base.files import write_bytes, write_json
from ...base.frame_rate import FPS
from ...base.version import FORMAT
from ...body.catalogue import SMPL_FAMILY
from ...body.skeleton import Skeleton
from ...plan.motion import Motion
from ...plan.plan import Plan
from ...retarget.plans import keys_on
from ..clip import ClipFolder
from ..plans import plan_in
from ..stored_simulations import expectations_in
from .assets import BACKENDS
from .humanoid import humanoid_mjcf
from .library import SCENES_FOLDER, SceneObjects, library_file, library_head, scene_entry
from .robots import Robot, robot_for, stock_body
from .scene import nearest, things_of, write_objects
from .task import ActionWriter, objects_touched

_NO_STOCK_JOINTS = "ProtoMotions' {name} has other bones than this clip's body, so contacts will miss by centimetres"
_RETARGETED = "it is retargeted to ProtoMotions' {name}, and was not checked on that body"
_ADVICE = "; export with --humanoid {name}_humanoid.xml to plan and check on it"


@dataclass(frozen=True, eq=False)
class HandOff:
    clip: ClipFolder
    humanoid: Path | None = None
    """ProtoMotions' own file of a body whose joints we may not ship."""
    has_own_mjcf: bool = False
    """It comes with our `humanoid.xml`, none of whose hinges is reversed."""

    @cached_property
    def plan(self) -> Plan:
        return plan_in(self.clip)

    @property
    def robot(self) -> Robot:
        stock = robot_for(self.clip.skeleton.name)
        return replace(stock, reversed_bodies=()) if self.has_own_mjcf else stock

    @cached_property
    def body(self) -> Skeleton:
        return stock_body(self.clip.skeleton, self.humanoid)

    @cached_property
    def plan_on_the_robot(self) -> Plan:
        """With the same contacts."""
        actor = replace(self.plan.actor, skeleton=self.body, keys=keys_on(self.body, self.plan.actor))
        return replace(self.plan, actors=(actor,))

    @property
    def warnings(self) -> list[str]:
        own = self.clip.skeleton
        is_from_a_file = bool(self.humanoid or self.clip.settings.humanoid)
        if own.name not in SMPL_FAMILY or (is_from_a_file and self.body.has_bones_of(own)):
            return []
        return [((_RETARGETED if self.humanoid else _NO_STOCK_JOINTS) + _ADVICE).format(name=own.name)]

    def world_to_protomotions(self, motion_world: Motion | None) -> Floats:
        """A converter that raises or lowers the whole motion would part it from its scene, so the scene goes along."""
        matrix = kimodo_to_protomotions(self.body.name) @ inverted(self.plan.actor.kimodo_to_world)
        if motion_world is None or self.robot.lowest_body is None:
            return matrix
        lowest = transform_points(matrix, motion_world.poses.positions)[..., 2].min()
        return rigid_matrices(np.eye(3), (self.robot.lowest_body - lowest) * UP_WORLD) @ matrix

    def write_scene(
        self, asset_root: Path, motion_world: Motion | None = None, most_objects: int | None = None
    ) -> tuple[dict[str, Any], SceneObjects]:
        """Write the meshes, and return the task and the scene. With no motion, things move as the plan has them."""
        plan = self.plan_on_the_robot
        to_protomotions = self.world_to_protomotions(motion_world)
        expectations = [
            one for one in expectations_in(self.clip, self.plan) if one.scenario.phase is one.scenario.task.key_phase
        ]
        every_thing = things_of(plan, motion_world.objects if motion_world else plan.objects, to_protomotions)
        things = every_thing
        if motion_world is not None and most_objects is not None:
            used = {name for one in expectations for contact in one.contacts for name in objects_touched(one, contact)}
            roots = transform_points(to_protomotions, motion_world.poses.root_positions)
            things = nearest(every_thing, roots, used, most_objects)
        writer = ActionWriter(plan, self.robot, things, to_protomotions)
        task = {
            "format": FORMAT,
            "skeleton": self.body.name,
            "robot": self.robot.name,
            "fps": float(FPS),
            "frame_count": plan.frame_count,
            "world_to_protomotions": (to_protomotions + 0.0).tolist(),
            "scene_objects": [thing.name for thing in things],
            "objects_left_out": len(every_thing) - len(things),
            "actions": [writer.action(one) for one in expectations],
        }
        return task, write_objects(things, asset_root)


def write_protomotions(hand_off: HandOff, folder: Path) -> None:
    """Fill a new folder with a library of one scene, which is paired with motion 0."""
    task, objects = replace(hand_off, has_own_mjcf=True).write_scene(folder)
    head = library_head(scene_count=1, object_count=max(len(objects), 1))
    usual = next(iter(BACKENDS.values()))
    for name, suffix in (*BACKENDS.items(), ("scene", usual)):
        scene = scene_entry(objects, motion_id=0, suffix=suffix, object_count=head["num_objects_per_scene"])
        write_bytes(folder / SCENES_FOLDER / f"{name}.pt", b"".join(library_file(head, [scene])))
    write_json(folder / SCENES_FOLDER / "scene.json", head | {"original_scenes": [scene]})
    write_json(folder / "task.json", task)
    write_bytes(folder / "humanoid.xml", humanoid_mjcf(hand_off.body).encode())
