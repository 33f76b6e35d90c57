"""Motions onto a character, as files. Blender does the reading and the writing, behind `Studio`."""

from collections.abc import Callable, Hashable, Mapping
from pathlib import Path

from ..actions.handling.fingers import with_fingers
from ..base.coordinates import Y_UP_TO_Z_UP, inverted
from ..base.errors import FileError, SmartSocketsError
from ..base.files import blaming, require_new
from ..base.frame_rate import FPS
from ..base.stepwise import finish
from ..body.catalogue import load_skeleton
from ..body.character.character import read_character
from ..body.skeleton import Skeleton
from ..export.plans import read_plan
from ..kimodo.folder import keys_digest_in, why_stale
from ..motion.files import AS_THE_FILE_SAYS, MotionOptions
from ..motion.placing import folder_holding, place_at, place_by_plan
from ..motion.preview.compose import preview_stepwise
from ..plan.motion import Motion
from ..plan.plan import Plan
from ..retarget.motions import retargeted
from ..settings import BAKED_FORMATS, BAKED_STEM
from .casting import cast_stepwise, is_same_body
from .studio import CharacterFile, Studio, Take, needs_studio


def on_body(motion: Motion, body: Skeleton) -> Motion:
    """Blender may read a glTF character a little differently than we do, and its reading is the one that is baked."""
    if is_same_body(motion.poses.skeleton, body):
        return motion
    poses = retargeted(motion.poses.transformed(inverted(Y_UP_TO_Z_UP)), body).poses
    return Motion(poses.transformed(Y_UP_TO_Z_UP), motion.objects, motion.fingers)


def bake_previews(
    studio: Studio, character_of: Callable[[Plan], CharacterFile | None], kind: str, clips: Mapping[Path, Plan]
) -> None:
    """Write each clip's preview in its folder. A character is opened once for all of its clips."""
    casts: dict[Hashable, list[Path]] = {}
    for folder, plan in clips.items():
        character = character_of(plan)
        casts.setdefault((character and character.key, plan.actor.skeleton), []).append(folder)
    for folders in casts.values():
        takes = [Take(_preview(clips[one]), one.name, one / f"{BAKED_STEM}.{kind}") for one in folders]
        studio.bake(character_of(clips[folders[0]]), takes[0].motion.poses.skeleton, takes)


def _preview(plan: Plan) -> Motion:
    body = plan.actor.skeleton
    assert body is not None
    walker = None
    if library := plan.settings.library:
        from ..motion.matching.library import read_library  # these load much of SciPy
        from ..motion.matching.walkers import library_walker

        walker = library_walker(read_library(library, body), plan.settings.device)
    return with_fingers(plan, finish(preview_stepwise(plan, walker)))


def bake_file(
    studio: Studio,
    motion: Path,
    clip: Path,
    out: Path,
    *,
    character: Path | None,
    bones: Mapping[str, str],
    force: bool,
    warn: Callable[[str], object],
    options: MotionOptions = AS_THE_FILE_SAYS,
) -> float:
    """Returns the motion's seconds."""
    if out.suffix.lower().removeprefix(".") not in BAKED_FORMATS:
        raise FileError(out, f"its name must end in {', '.join(f'.{kind}' for kind in BAKED_FORMATS)}")
    if character is not None and out.resolve() == character.resolve():
        raise FileError(out, "is the character's own file; name a new one")
    if bones and character is None:
        raise SmartSocketsError("bones were named, but no character; add --character FILE")
    require_new(out, force)
    plan = read_plan(clip)
    if doubt := why_stale(motion, clip) or _why_of_another_clip(motion, clip):
        warn(f"{motion}: {doubt}")
    if plan.actor.skeleton is None:
        placed = place_at(motion, plan.actor.kimodo_to_world, load_skeleton(), options, plan.frame_count)
    else:
        placed = finish(place_by_plan(motion, plan, options))
    baked = placed.motion
    warnings = [f"{motion}: {warning}" for warning in placed.warnings]
    if character is not None:
        bones = bones or (plan.settings.bones if _is_the_clips(character, plan) else {})
        body = _body_for(studio, character, baked.poses.skeleton, bones)
        with blaming(character):
            baked, notes = finish(cast_stepwise(plan, baked, body))
        warnings += [*(f"{motion}: {note}" for note in notes), *body.warnings]
    for warning in warnings:
        warn(warning)
    require_new(out, force)
    file = None if character is None else CharacterFile(character, bones)
    studio.bake(file, baked.poses.skeleton, [Take(baked, out.stem, out)])
    return len(baked) / FPS


def _why_of_another_clip(motion: Path, clip: Path) -> str | None:
    """Two slots of a sofa may have as many frames, so only the motion's own folder tells them apart."""
    own, wanted = (keys_digest_in(folder) if folder else "" for folder in (folder_holding(motion), clip))
    return f"it lies in a clip with other constraints than {clip}" if own and wanted and own != wanted else None


def _is_the_clips(character: Path, plan: Plan) -> bool:
    return Path(plan.settings.character or "").name == character.name


def _body_for(studio: Studio, character: Path, source: Skeleton, bones: Mapping[str, str]) -> Skeleton:
    """On the motion's own skeleton, unless that is a robot's."""
    template = load_skeleton() if source.is_chain("left_foot") else load_skeleton(source.name)
    if needs_studio(character):
        return studio.body_of(CharacterFile(character, bones), template)
    return read_character(character, template, bones)
