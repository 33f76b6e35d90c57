"""What an export has for a shot as a whole: the shot as it was played, and one MJCF file with all of its cast."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base.files import write_bytes, write_json
from ..physics.furniture import Furniture
from ..physics.mjcf import cast_mjcf
from ..physics.snapshot import Prop, Snapshot
from ..plan.plan import Plan
from ..results import Performance, SceneResult, SlotResult, StepOutcome
from ..scene.model import Scene
from ..shot_plans import scene_at
from ..simulation.scenarios import MAIN_FILE
from ..sockets.shot_file import shot_document

SHOT_FOLDER = "shot"
SHOT_FILE = "shot.json"


def write_shot_files(
    result: SceneResult, plans: Mapping[SlotResult, Plan], furniture: Furniture, folder: Path
) -> dict[str, Any]:
    """Into the scene's `folder`. It returns the report's entry for the shot."""
    shot = result.shot
    assert shot is not None
    write_json(folder / SHOT_FOLDER / SHOT_FILE, shot_document(shot.as_played, folder / SHOT_FOLDER))
    entry: dict[str, Any] = {"frames": shot.frame_count, "file": f"{SHOT_FOLDER}/{SHOT_FILE}"}
    if plans:
        in_the_end = scene_at(result.scene, shot, shot.frame_count)
        people = {plan.actor.name: _last_snapshot(clip, plan, in_the_end) for clip, plan in plans.items()}
        write_bytes(folder / SHOT_FOLDER / MAIN_FILE, cast_mjcf(result.scene.name, people, furniture).encode())
        entry["mjcf"] = f"{SHOT_FOLDER}/{MAIN_FILE}"
    return entry | {"actors": list(map(_actor_entry, shot.performances))}


def _last_snapshot(clip: SlotResult, plan: Plan, scene: Scene) -> Snapshot:
    phase = plan.actor.phases[-1]
    assert phase.pose is not None
    held = clip.progress.held
    props = () if held is None else (Prop(name=held.object, mass=held.mass, hands=held.hands),)
    return Snapshot(
        name=plan.name, pose=phase.pose, scene=scene, floor=phase.floor, contacts=phase.contacts, props=props
    )


def _actor_entry(performance: Performance) -> dict[str, Any]:
    return {
        "name": performance.actor.name,
        "primitive": performance.clip and performance.clip.id,
        "start_frame": performance.start_frame,
        "steps": list(map(_step_entry, performance.steps)),
    }


def _step_entry(outcome: StepOutcome) -> dict[str, Any]:
    entry: dict[str, Any] = {"step": str(outcome.step)}
    if outcome.is_done:
        entry |= {"status": "done", "first_frame": outcome.first_frame, "frames": outcome.frame_count}
        entry |= {"slot": outcome.result.slot.id} if outcome.result else {}
        return entry | (
            {"waits_for": outcome.waits_for, "waited_frames": outcome.waited_frames} if outcome.waits_for else {}
        )
    if outcome.result is None:
        return entry | {"status": "not_reached"}
    reason = outcome.result.reasons[0]
    return entry | {
        "status": "failed",
        "frame": outcome.first_frame,
        "obstacle": reason.obstacle,
        "reason": reason.sentence,
    }
