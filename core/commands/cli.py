"""The command line, shared by `smart-sockets` and `blender --command smart_sockets`."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn, cast

from ..base.errors import SmartSocketsError
from ..base.terminal import printable
from ..base.version import VERSION
from ..interactions.own_files import use_interactions
from .host import Host, Status
from .options import COMMANDS


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It quotes what it was given, which a shell's pattern may have filled with file names."""
        super().error(printable(message))


def main(arguments: Sequence[str] | None = None, host: Host | None = None) -> int:
    host = host or Host()
    try:
        return _run(arguments, host)
    except SmartSocketsError as error:
        print(printable(f"error: {error}"), file=sys.stderr)
        return Status.BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted. What was finished is complete, and the rest untouched.", file=sys.stderr)
        return Status.INTERRUPTED


def _run(arguments: Sequence[str] | None, host: Host) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] == "export":  # its choices depend on the folder
        host = replace(host, interactions=_folder_of_interactions(arguments[1:]) or host.interactions)
        use_interactions(host.interactions)
    try:
        options = _parser(host).parse_args(arguments)
    except SystemExit as end:  # Blender wants the status returned
        return int(end.code or 0)
    return int(import_module(f".{options.command}", __package__).run(options, host))


def _folder_of_interactions(arguments: Sequence[str]) -> str | None:
    """The flag's, else the settings file's. Wrong usage is left for the real parser to name."""
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("--interactions", nargs="?")
    parser.add_argument("--settings", nargs="?", type=Path)
    with suppress(argparse.ArgumentError):
        named, _ = parser.parse_known_args(arguments)
        if named.interactions or named.settings is None:
            return cast(str | None, named.interactions)
        from ..settings_file import read_settings

        return cast(str | None, read_settings(named.settings).get("interactions"))
    return None


def _parser(host: Host) -> argparse.ArgumentParser:
    parser = _Parser(host.program, description="Seat a person on furniture, for Kimodo and MuJoCo.")
    parser.add_argument("--version", action="version", version=f"Smart Sockets {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    for name, (add_options, summary) in COMMANDS.items():
        listing: dict[str, Any] = {"help": summary, "description": summary} if summary else {}
        add_options(commands.add_parser(name, **listing), host)
    return parser
