"""What gets an MJCF file: each task's key pose, and each later pose that holds a load aloft or has moved a door."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Vec3, vec3
from ..base.coordinates import plan_to_world
from ..interactions.contact import On
from ..interactions.phase import ObjectMotion
from ..physics.snapshot import Prop, Snapshot
from ..plan.phase import SolvedPhase
from ..plan.plan import Plan, Task
from ..scene.model import Scene, SceneObject
from ..scene.pieces import bounds_of
from ..scene.routes import distances_along

MAIN_FILE = "scene.xml"
_NEAR = 0.2
_MARK_SPACING = 0.05


@dataclass(frozen=True, eq=False)
class Scenario:
    """The pose that a phase ends in. `props` are all the objects that have been in the hands so far."""

    name: str
    file: str
    task: Task
    phase: SolvedPhase
    props: tuple[Prop, ...]

    @property
    def frame(self) -> int:
        return self.phase.key_frame


def scenarios_of(plan: Plan) -> list[Scenario]:
    """They come in the plan's order, and the last task's key pose is `scene.xml`. This needs no scene."""
    tasks = plan.actor.tasks
    scenarios: list[Scenario] = []
    at_rest: dict[str, Prop] = {}
    for task in tasks:
        for phase in task.phases:
            held = {}
            if (load := phase.load) is not None:
                is_let_go = phase.object_motion is ObjectMotion.SET_DOWN
                held[load.object] = Prop(name=load.object, mass=load.mass, hands=load.hands, is_let_go=is_let_go)
                at_rest[load.object] = Prop(name=load.object, mass=load.mass)
            if phase is task.key_phase:
                name = task.slot_id
                file = MAIN_FILE if task is tasks[-1] else f"scene.{len(scenarios)}.{task.action}.xml"
            elif phase.object_motion.is_on_a_joint or any(
                one.on is On.LOAD and one.bears > 0 for one in phase.contacts
            ):
                name = f"{task.slot_id}, {phase.object_motion}"
                file = f"scene.{len(scenarios)}.{phase.name}.xml"
            else:
                continue
            scenarios.append(
                Scenario(name=name, file=file, task=task, phase=phase, props=tuple((at_rest | held).values()))
            )
    return scenarios


def snapshot_of(plan: Plan, scenario: Scenario) -> Snapshot:
    assert scenario.phase.pose is not None
    scene = plan.surroundings_at(scenario.frame).scene
    sites = {name: socket.position for name, socket in scenario.task.sockets.items()}
    sites |= {f"target_{name}": target.position for name, target in scenario.task.targets.items()}
    on_joints = {member for item in scene.objects if item.joint for member in scene.swept_with(item.name)}
    for name in (name for name in plan.moved_furniture if name not in on_joints):
        sites |= _path_marks(name, plan.objects[name][: scenario.frame + 1])
    # The person may stand on a rug, and a prop beside it.
    bottoms = (float(part.vertices_world()[:, 2].min()) for prop in scenario.props for part in _solids_of(scene, prop))
    return Snapshot(
        name=scenario.name,
        pose=scenario.phase.pose,
        scene=scene,
        floor=min([scenario.phase.floor, *bottoms]),
        contacts=scenario.phase.contacts,
        props=scenario.props,
        sites=sites,
    )


def nearby_objects(plan: Plan, scenario: Scenario) -> list[str]:
    """The solids that the person or what they hold could soon meet, less those that the task ignores.

    A door or a drawer is among them as a whole or not at all.
    """
    pose = scenario.phase.pose
    assert pose is not None
    surroundings = plan.surroundings_at(scenario.frame, scenario.task)
    centres = pose.sphere_centres
    reaches = pose.skeleton.spheres.radii + _NEAR
    found = []
    for prop in scenario.props:
        if prop.hands:
            found += surroundings.scene.family(prop.name)
            bounds = bounds_of(_solids_of(surroundings.scene, prop))
            centres = np.r_[centres, [bounds.mean(axis=0)]]
            reaches = np.r_[reaches, np.linalg.norm(np.ptp(bounds, axis=0)) / 2 + _NEAR]
    frame_to_world = plan_to_world(pose.root_position, (1.0, 0.0, 0.0))
    reach = float(reaches.max())
    for item in surroundings.solids(centres.min(axis=0) - reach, centres.max(axis=0) + reach):
        alone = surroundings.only_parts([item]).near(frame_to_world, centres, reach)
        if (alone.nearest(centres - pose.root_position, reach).distances < reaches).any():
            found.append(item.name)
    scene = surroundings.scene
    touched = {contact.object for contact in scenario.phase.contacts}
    for swept in (scene.swept_with(item.name) for item in scene.objects if item.joint):
        if not {*found, *touched}.isdisjoint(swept):
            found += swept
    return list(dict.fromkeys(found))


def _path_marks(name: str, path: Floats) -> dict[str, Vec3]:
    """Where an object's origin is at first, on the way, and at last, numbered in order."""
    origins = path[:, :3, 3]
    walked = distances_along(origins)
    count = int(walked[-1] / _MARK_SPACING) + 2
    rows = dict.fromkeys(np.minimum(np.searchsorted(walked, np.linspace(0, walked[-1], count)), len(path) - 1).tolist())
    return {f"path_{name}_{number}": vec3(origins[row]) for number, row in enumerate(rows)}


def _solids_of(scene: Scene, prop: Prop) -> list[SceneObject]:
    return [scene[member] for member in scene.family(prop.name) if scene[member].mesh is not None]
