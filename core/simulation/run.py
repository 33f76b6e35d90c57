"""Simulating an exported clip, or a result that has not been exported, by the same files."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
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
from ..body.skeleton import Skeleton
from ..physics.furniture import Furniture, write_furniture_stepwise
from ..physics.markup import to_text
from ..physics.mjcf import clip_mjcf
from ..plan.motion import Motion
from ..results import SlotResult
from ..scene.model import Scene
from ..settings import ENGINES, Settings
from ..solver.limits import Limits
from ..solver.reasons import Reason
from .expectation import Expectation, nearby_objects
from .model_file import remove_person, trimmed_model
from .moments import Moment, moments_of
from .recording import Recording, frame_count
from .verdict import Held, Rest, faults_of_hold, faults_of_rest, measure_hold, measure_rest, poses_in


@dataclass(frozen=True, eq=False)
class Simulation:
    """One moment of a clip, held and then, if something was put down, let go.

    For playback, `moves` (T, 4, 4) take each prop from where the file has it to where it is in each frame of `poses`.
    """

    expectation: Expectation
    held: Held
    rests: tuple[Rest, ...]
    reasons: tuple[Reason, ...]
    poses: Poses
    moves: Mapping[str, Floats] = field(default_factory=dict)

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
            "reasons": [reason.document() for reason in self.reasons],
        }


def write_moments(moments: Iterable[Moment], furniture: Furniture, folder: Path) -> list[Expectation]:
    expectations = []
    for moment in moments:
        write_bytes(folder / moment.file, clip_mjcf(moment.snapshot, furniture).encode())
        expectations.append(Expectation.of(moment, furniture.body_names))
    return expectations


def simulate_result(
    scene: Scene, result: SlotResult, settings: Settings, engine: str = "mujoco"
) -> Stepwise[tuple[Simulation, ...]]:
    """It must have a timeline. Only the furniture near it is written."""
    assert result.pose is not None
    moments = moments_of(scene, result)
    props = list(dict.fromkeys(prop.name for moment in moments for prop in moment.snapshot.props))
    needed = {name for moment in moments for name in nearby_objects(moment)}
    needed |= {member for name in props for member in scene.family(name)}
    near = replace(
        scene, objects=tuple(item if item.name in needed else replace(item, mesh=None) for item in scene.objects)
    )
    with tempfile.TemporaryDirectory() as scratch:
        furniture = yield from write_furniture_stepwise(near, Path(scratch, "meshes"), props, settings.physics.convex)
        expectations = write_moments(moments, furniture, Path(scratch, "clip"))
        return (yield from simulate_files(Path(scratch, "clip"), expectations, result.pose.skeleton, settings, engine))


def motion_of(scene: Scene, result: SlotResult, simulations: Sequence[Simulation]) -> Motion:
    """One moment after another."""
    paths: dict[str, list[Floats]] = {name: [] for simulation in simulations for name in simulation.moves}
    for moment, simulation in zip(moments_of(scene, result), simulations, strict=True):
        at_rest = np.tile(np.eye(4), (len(simulation.poses), 1, 1))
        for name, path in paths.items():
            path.append(simulation.moves.get(name, at_rest) @ moment.snapshot.scene[name].object_to_world)
    poses = Poses.joined([simulation.poses for simulation in simulations])
    return Motion(poses, {name: np.concatenate(path) for name, path in paths.items()})


def with_verdict(result: SlotResult, simulations: Iterable[Simulation]) -> SlotResult:
    """The result, rejected for whatever did not hold."""
    reasons = (*result.reasons, *(reason for simulation in simulations for reason in simulation.reasons))
    accepted = result.slot.overrides.accept_anyway
    return replace(result, reasons=tuple(sorted(dict.fromkeys(reasons), key=lambda reason: reason.is_among(accepted))))


def simulate_files(
    folder: Path, expectations: Sequence[Expectation], skeleton: Skeleton, settings: Settings, engine: str
) -> Stepwise[tuple[Simulation, ...]]:
    if engine not in ENGINES:
        raise UnknownNameError("engine", engine, ENGINES)
    simulations = []
    for expectation in expectations:
        yield f"Simulating {expectation.name}"
        path = inside(folder, folder / expectation.file, folder)
        with blaming(path):
            simulations.append(
                _simulate(trimmed_model(path, expectation.nearby), expectation, skeleton, settings, engine)
            )
    return tuple(simulations)


def _simulate(
    model: Element, expectation: Expectation, skeleton: Skeleton, settings: Settings, engine: str
) -> Simulation:
    limits, seconds = Limits(settings.limits, expectation.limits), settings.physics.hold_time
    recordings = [holding := _run(model, seconds, engine)]
    held, poses = measure_hold(holding, expectation, skeleton), poses_in(holding, skeleton)
    rests: tuple[Rest, ...] = ()
    if let_go := [prop for prop in expectation.props if prop.is_let_go]:
        remove_person(model)
        recordings.append(resting := _run(model, seconds, engine))
        rests = tuple(measure_rest(resting, prop) for prop in let_go)
        poses = Poses.joined([poses, poses.rows([0] * len(resting.positions))])
    reasons = [*faults_of_hold(held, expectation, limits), *(r for rest in rests for r in faults_of_rest(rest, limits))]
    if any(len(recording.positions) < frame_count(seconds) for recording in recordings):
        reasons = [Reason.of("blown_up", point_world=held.hips_world)]
    moves = {
        prop.object: np.concatenate([recording.moves(recording.body(prop.body) or 0) for recording in recordings])
        for prop in expectation.props
    }
    return Simulation(expectation, held, rests, tuple(reasons), poses, moves)


def _run(model: Element, seconds: float, engine: str) -> Recording:
    if engine == "newton":
        from .convex_model import make_convex
        from .in_newton import run_in_newton

        make_convex(model)
        return Recording(**where_installed("newton", run_in_newton, text=to_text(model), seconds=seconds))
    from .in_mujoco import run_in_mujoco

    return Recording(**run_in_mujoco(to_text(model), seconds))
