"""`simulate`: hold each of a clip's key poses under gravity, and say what bore it."""

import json
from argparse import Namespace
from math import degrees

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..base.compute import start_quietly
from ..base.version import FORMAT
from ..clip_api import simulate_clip
from ..export.clip import ClipFolder
from ..simulation.run import Simulation
from .host import Host, Status, console


def run(options: Namespace, host: Host) -> Status:
    start_quietly(host.kernel_cache)
    seconds = options.seconds or ClipFolder.open(options.clip).settings.physics.hold_time
    simulations = simulate_clip(options.clip, engine=options.engine, seconds=seconds, limits=dict(options.limit))
    passed = not any(simulation.reasons for simulation in simulations)
    if options.json:
        about = {"format": FORMAT, "passed": passed, "engine": options.engine, "seconds": seconds}
        print(json.dumps(about | {"moments": [simulation.document() for simulation in simulations]}))
    else:
        for simulation in simulations:
            _show(simulation, console())
    return Status.DONE if passed else Status.NOTHING_ACCEPTED


def _show(simulation: Simulation, out: Console) -> None:
    held = simulation.held
    verdict = ("fails", "red") if simulation.reasons else ("holds", "green")
    out.print(Text.assemble((simulation.expectation.name, "bold"), " ", verdict), soft_wrap=True)
    out.print(f"  The hips drift {100 * held.drift:.1f} cm. Contacts bear {held.borne:.0f} N of {held.weight:.0f} N.")
    table = Table.grid("", "", "", "", padding=(0, 2), pad_edge=True)
    for load in held.loads:
        under = load.object or f"the {(load.against or 'floor').replace('_', ' ')}"
        cells = load.part.replace("_", " "), f"on {under}", f"{load.force:4.0f} N"
        table.add_row(*map(Text, (*cells, f"slips {100 * load.slip:.1f} cm")))
    out.print(table)
    for rest in simulation.rests:
        out.print(f"  Let go, {rest.object} moves {100 * rest.drift:.1f} cm and turns {degrees(rest.tilt):.1f}°.")
    for part in simulation.jointed:
        out.print(Text(f"  {part.object} moves {100 * part.drift:.1f} cm on its joint."))
    for reason in simulation.reasons:
        out.print(Text.assemble("  ", (reason.sentence, "yellow"), ". ", (reason.suggestion, "dim")), soft_wrap=True)
