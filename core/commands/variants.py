"""`variants`: say where the clip was put, which seat it got and what was written."""

from argparse import Namespace
from dataclasses import replace
from math import radians

from ..base.compute import start_quietly
from ..base.errors import FileError
from ..base.files import blaming
from ..kimodo.folder import read_kimodo_folder
from ..kimodo.names import CONSTRAINTS_FILE
from ..planning.variants import PLACEMENTS, ClipOrigin, earlier_variants, last_pose, plan_variants, write_variants
from ..scene.readers import READERS, ReadOptions, read_scene
from ..sockets.socket_file import read_slots
from .host import Host, Status, console, warn


def run(options: Namespace, host: Host) -> Status:
    clip = read_kimodo_folder(options.folder)
    with blaming(options.folder / CONSTRAINTS_FILE):
        last_pose(clip)
    source = options.folder.resolve()
    if options.out.resolve() in (source, source.parent) and options.out.exists():
        raise FileError(options.out, "holds the input; choose another output folder")
    earlier_variants(options.out)

    start_quietly(host.kernel_cache)
    scene = read_scene(options.scene, ReadOptions(options.up, options.scale), {**READERS, **host.readers})
    variants = plan_variants(
        clip,
        scene,
        options.object,
        replace(scene.settings, body_model=options.body_model or scene.settings.body_model),
        origin=options.origin and ClipOrigin(x=options.origin[0], y=options.origin[1], yaw=radians(options.origin[2])),
        slot_name=options.slot,
        slots=read_slots(options.sockets, scene) if options.sockets else (),
    )
    out = console()
    for result in variants.slots:
        if not result.accepted:
            reason = result.reasons[0]
            out.print(f"rejected {result.slot.id}: {reason.sentence} {reason.suggestion}", soft_wrap=True)
    for warning in variants.warnings:
        warn(warning)
    if variants.chosen is None:
        out.print("Nothing was accepted, so nothing was written", style="bold")
        return Status.NOTHING_ACCEPTED

    for note in write_variants(variants, options.out):
        warn(note)
    seat = f"{variants.chosen.slot.id} at frame {variants.key_frame}"
    out.print(f"Placed the clip {PLACEMENTS[variants.placement]}", soft_wrap=True)
    out.print(f"Seated on {seat}, {variants.hips_moved:.2f} m from the old pose's hips", soft_wrap=True)
    out.print(
        f"{len(variants.clips)} clips in {options.out}: {', '.join(variants.clips)}", style="bold", soft_wrap=True
    )
    return Status.DONE
