"""`check MOTION`: judge motions against their clip, and rank them."""

import json
from argparse import Namespace
from collections.abc import Mapping

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..base.compute import start_quietly
from ..base.errors import FileError
from ..base.files import require_new, write_bytes
from ..base.version import FORMAT
from ..base.words import counted, listed
from ..clip_api import check_motions
from ..motion.review import company
from ..motion.review.measures import MEASURES
from ..motion.review.plot import plot_png
from ..motion.review.ranking import Ranking
from ..motion.review.review import Review
from ..solver.definitions import MOTION_CHECKS
from .host import Host, Status, console
from .options import reading_flags

_MOST_FAULTS = 12
_MOST_FAULTS_OF_SEVERAL = 3
_MOST_COLUMNS = 4


def run(options: Namespace, host: Host) -> Status:
    if options.plot is not None:
        if options.plot.suffix.lower() != ".png":
            raise FileError(options.plot, "a plot is written as PNG, so its name must end in .png")
        require_new(options.plot, options.force)
    start_quietly(host.kernel_cache)
    ranking = check_motions(options.motions, options.clip, limits=dict(options.limit), **reading_flags(options))
    reviews = {one.name: one.review for one in ranking.motions}
    warnings = [f"warning: {one.path}: {warning}" for one in ranking.motions for warning in one.warnings]
    for line in (*warnings, *(f"error: {error}" for error in ranking.errors)):
        console(stderr=True).print(line, soft_wrap=True)
    if not reviews:
        return Status.BAD_INPUT
    if options.plot is not None:
        require_new(options.plot, options.force)
        write_bytes(options.plot, plot_png(reviews))
    passed = all(one.passed for one in ranking.motions) and not ranking.errors
    if options.json:
        print(json.dumps({"format": FORMAT, **_document(ranking), "passed": passed}))
    else:
        out = console()
        show_measures(reviews, out)
        most_faults = _MOST_FAULTS if len(reviews) == 1 else _MOST_FAULTS_OF_SEVERAL
        for one in ranking.motions:
            show_verdict(one.name, one.review, out, most_faults, is_stale=one.is_stale)
            if one.twins:
                out.print(f"  The same motion is in {listed(twin.name for twin in one.twins)}", soft_wrap=True)
    return Status.BAD_INPUT if ranking.errors else Status.DONE if passed else Status.NOTHING_ACCEPTED


def _document(ranking: Ranking) -> dict[str, object]:
    motions = [
        {"motion": str(one.path), "clip": one.clip, **one.review.document()}
        | {"passed": one.passed, "stale": one.is_stale, "twins": list(map(str, one.twins))}
        for one in ranking.motions
    ]
    is_alone = len(motions) == 1 and not ranking.errors
    return motions[0] if is_alone else {"motions": motions, "errors": ranking.errors}


def show_measures(reviews: Mapping[str, Review], out: Console) -> None:
    """Each measure's worst value, with a column for each motion."""
    names = list(reviews)
    for first in range(0, len(names), _MOST_COLUMNS):
        shown = {name: reviews[name] for name in names[first : first + _MOST_COLUMNS]}
        table = Table(
            "Worst value / limit", *(Column(Text(name), overflow="fold") for name in shown), box=None, pad_edge=False
        )
        for code in (*MEASURES, company.CODE):
            if any(code in review.measures for review in shown.values()):
                table.add_row(
                    f"{MOTION_CHECKS[code].label} ({code})", *(_cell(review, code) for review in shown.values())
                )
        table.add_row("Mean foot slide", *(f"{100 * review.mean_foot_slide:.1f} cm/s" for review in shown.values()))
        table.add_row("Score (lower is better)", *(f"{review.score:.2f}" for review in shown.values()))
        out.print(table, "")


def _cell(review: Review, code: str) -> Text:
    if code not in review.measures:
        return Text("-")
    text = " / ".join(review.worst(code).figures)
    return Text(f"{text} !", "red") if any(fault.code == code for fault in review.faults) else Text(text)


def show_verdict(
    name: str, review: Review, out: Console, most_faults: int = _MOST_FAULTS, is_stale: bool = False
) -> None:
    verdict = ("passes", "green") if review.passed else (f"fails with {counted(len(review.faults), 'fault')}", "red")
    if is_stale:
        verdict = "is stale" if review.passed else f"is stale, and {verdict[0]}", "red"
    note = "" if review.has_scene else " (a plain Kimodo folder has no scene to check)"
    out.print(Text.assemble((name, "bold"), " ", verdict, (note, "dim")), soft_wrap=True)
    for fault in review.faults[:most_faults]:
        out.print(Text.assemble("  ", (fault.sentence, "yellow"), ". ", (fault.suggestion, "dim")), soft_wrap=True)
    if len(review.faults) > most_faults:
        out.print(f"  and {len(review.faults) - most_faults} more, which --json lists")
