"""Simulating an exported clip, or a plan that has not been exported, by the same files."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from ..base.arrays import Floats
from ..base.errors import UnknownNameError
from ..base.extras import where_installed
from ..base.files import blaming, inside, write_bytes
from ..base.stepwise import Stepwise
from ..body.poses import Poses
from ..physics.furniture import Furniture, write_furniture_stepwise
from ..physics.markup import to_text
from ..physics.mjcf import clip_mjcf
from ..plan.motion import Motion
from ..plan.plan import Plan
from ..settings import ENGINES, Settings
from ..solver.limits import Limits
from ..solver.reasons import Reason
from .expectation import BodyNames, Expectation
from .model_file import remove_person, trimmed_model
from .recording import Recording, frame_count
from .scenarios import nearby_objects, scenarios_of, snapshot_of
from .verdict import (
    Hold,
    Settling,
    faults_of_hold,
    faults_of_joint,
    faults_of_rest,
    measure_hold,
    measure_rest,
    poses_in,
)


@dataclass(frozen=True, eq=False)
class Simulation:
    """One scenario of a clip, held and then, if something was put down, let go.

    For playback, `moves` (T, 4, 4) take each prop or door from where the file has it to where it is beside `poses`.
    """

    expectation: Expectation
    held: Hold
    rests: tuple[Settling, ...]
    reasons: tuple[Reason, ...]
    poses: Poses
    moves: Mapping[str, Floats] = field(default_factory=dict)
    jointed: tuple[Settling, ...] = ()
    """How far each door or drawer near the person moved."""

    def document(self) -> dict[str, Any]:
        return {
            "name": self.expectation.name,
            "file": self.expectation.file,
            "frame": self.expectation.frame,
            "passed": not self.reasons,
            "pelvis_drift": self.held.drift,
            "weight": self.held.weight,
            "supported": self.held.borne,
            "contacts": [asdict(load) for load in self.held.loads],
            "released": [asdict(rest) for rest in self.rests],
            "joints": [asdict(part) for part in self.jointed],
            "reasons": [reason.document() for reason in self.reasons],
        }


def write_scenarios(plan: Plan, furniture: Furniture, folder: Path) -> list[Expectation]:
    """Write an MJCF file for each of a plan's scenarios."""
    skeleton = plan.actor.skeleton
    assert skeleton is not None
    expectations = []
    for scenario in scenarios_of(plan):
        snapshot = snapshot_of(plan, scenario)
        write_bytes(folder / scenario.file, clip_mjcf(snapshot, furniture).encode())
        names = BodyNames.of(plan, scenario, snapshot, furniture)
        expectations.append(Expectation(scenario=scenario, skeleton=skeleton, file=scenario.file, names=names))
    return expectations


def simulate_plan(plan: Plan, engine: str = "mujoco") -> Stepwise[tuple[Simulation, ...]]:
    """Only the furniture near the person is written."""
    scene = plan.scene
    assert scene is not None
    props = list(dict.fromkeys(carry.object for carry in plan.actor.carries))
    needed = {name for scenario in scenarios_of(plan) for name in nearby_objects(plan, scenario)}
    needed |= {member for name in props for member in scene.family(name)}
    objects = tuple(item if item.name in needed else replace(item, mesh=None) for item in scene.objects)
    near = replace(scene, objects=objects)
    only_convex = plan.settings.physics.convex
    with tempfile.TemporaryDirectory() as scratch:
        furniture = yield from write_furniture_stepwise(
            near, Path(scratch, "meshes"), props, only_convex, plan.moved_furniture
        )
        expectations = write_scenarios(plan, furniture, Path(scratch, "clip"))
        return (yield from simulate_files(Path(scratch, "clip"), expectations, plan.settings, engine))


def motion_of(plan: Plan, simulations: Sequence[Simulation]) -> Motion:
    """It plays one scenario after another."""
    assert plan.scene is not None
    movers = {
        one: name for simulation in simulations for name in simulation.moves for one in plan.scene.moving_with(name)
    }
    paths: dict[str, list[Floats]] = {name: [] for name in movers}
    for simulation in simulations:
        scene = plan.surroundings_at(simulation.expectation.frame).scene
        at_rest = np.tile(np.eye(4), (len(simulation.poses), 1, 1))
        for name, path in paths.items():
            path.append(simulation.moves.get(movers[name], at_rest) @ scene[name].object_to_world)
    poses = Poses.joined([simulation.poses for simulation in simulations])
    return Motion(poses, {name: np.concatenate(path) for name, path in paths.items()})


def simulate_files(
    folder: Path, expectations: Sequence[Expectation], settings: Settings, engine: str
) -> Stepwise[tuple[Simulation, ...]]:
    if engine not in ENGINES:
        raise UnknownNameError("engine", engine, ENGINES)
    simulations = []
    for expectation in expectations:
        yield f"Simulating {expectation.name}"
        path = inside(folder, folder / expectation.file, folder)
        with blaming(path):
            model = trimmed_model(path, expectation.names.nearby)
            simulations.append((yield from _simulate(model, expectation, settings, engine)))
    return tuple(simulations)


def _simulate(model: Element, expectation: Expectation, settings: Settings, engine: str) -> Stepwise[Simulation]:
    limits = Limits(settings.limits, expectation.limits)
    seconds = settings.physics.hold_time
    holding = yield from _run(model, seconds, engine)
    recordings = [holding]
    hold = measure_hold(holding, expectation)
    poses = poses_in(holding, expectation.skeleton)
    reasons = list(faults_of_hold(hold, expectation, limits))
    jointed = tuple(measure_rest(holding, name, body) for name, body in expectation.names.jointed.items())
    reasons += [reason for part in jointed for reason in faults_of_joint(part, limits)]
    rests: tuple[Settling, ...] = ()
    if let_go := [prop.name for prop in expectation.props if prop.is_let_go]:
        remove_person(model)
        resting = yield from _run(model, seconds, engine)
        recordings.append(resting)
        rests = tuple(measure_rest(resting, name, expectation.names.props[name]) for name in let_go)
        poses = Poses.joined([poses, poses.rows([0] * len(resting.positions))])
        reasons += [reason for rest in rests for reason in faults_of_rest(rest, limits)]
    if any(len(recording.positions) < frame_count(seconds) for recording in recordings):
        reasons = [Reason.of("blown_up", point_world=hold.hips_world)]
    moves = {
        name: np.concatenate([recording.moves(recording.body(body) or 0) for recording in recordings])
        for name, body in {**expectation.names.props, **expectation.names.jointed}.items()
    }
    return Simulation(
        expectation=expectation,
        held=hold,
        rests=rests,
        reasons=tuple(reasons),
        poses=poses,
        moves=moves,
        jointed=jointed,
    )


def _run(model: Element, seconds: float, engine: str) -> Stepwise[Recording]:
    if engine == "newton":
        from .convex_model import make_convex
        from .in_newton import run_in_newton

        make_convex(model)
        return Recording(**where_installed("newton", run_in_newton, text=to_text(model), seconds=seconds))
    from .in_mujoco import run_in_mujoco

    return (yield from run_in_mujoco(to_text(model), seconds))
