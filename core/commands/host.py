"""What every command shares: the program that it runs in, the terminal and the exit statuses."""

import io
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

    from ..planning.studio import Studio


class Status(IntEnum):
    """Wrong usage is 2, with which argparse exits by itself."""

    DONE = 0
    BAD_INPUT = 1
    NOTHING_ACCEPTED = 3
    INTERRUPTED = 130


@dataclass(frozen=True)
class Host:
    """What the program around the command line adds to it."""

    program: str = "smart-sockets"
    readers: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """More scene readers, by suffix."""
    studio: "Studio | None" = None
    """Blender, for the characters that only it reads, and for baking."""
    default_scene: Path | None = None
    kernel_cache: Path | None = None
    interactions: str | None = None
    """The folder of the user's interactions, where neither a flag nor a settings file names one."""
    command: tuple[str, ...] = ()
    """What starts the same command line in another process, if Python's `-m smart_sockets` does not."""


def warn(warning: str) -> None:
    console(stderr=True).print(f"warning: {warning}", style="yellow", soft_wrap=True)


def console(stderr: bool = False) -> "Console":
    """Users' names pass through it, so it obeys no markup or escape code, and survives any encoding."""
    from .plain_console import PlainConsole

    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return PlainConsole(
        stderr=stderr, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else 160
    )
