"""The user's Kimodo: the program to run, the Python that it runs in, and the joints of its SMPL-X body."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..base.errors import FileError, SmartSocketsError

PROGRAM = "kimodo_gen"
JOINTS_FILE = "assets/skeletons/smplx22/joints.p"
_SCRIPT_IN_A_CHECKOUT = "kimodo/scripts/generate.py"
_PROGRAM_FOLDERS = ("", "bin", "Scripts", ".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts")
_HEAD_BYTES = 1000
_SECONDS_TO_ANSWER = 20.0
_WHERE_IS_KIMODO = "import importlib.util as u; print(*u.find_spec('kimodo').submodule_search_locations, sep='\\n')"


@dataclass(frozen=True)
class Install:
    program: Path
    python: tuple[str, ...]
    """What starts the program's Python. Empty if the program is no Python script, such as one that starts Docker."""
    checkout: Path | None = None
    """A folder of sources that is not installed in that Python."""

    @classmethod
    def find(cls, chosen: str, advice: str = "Name it with --kimodo") -> "Install":
        """From the program, its Python, or the folder of its environment or its sources. With none, on the PATH."""
        named = Path(os.path.expanduser(chosen or PROGRAM))  # noqa: PTH111 (it never raises)
        if named.stem.lower().startswith("python") and os.path.isfile(named):  # noqa: PTH113
            named = named.parent
        is_a_folder = bool(chosen) and os.path.isdir(named)  # noqa: PTH112
        places = [str(named.absolute() / inner / PROGRAM) for inner in _PROGRAM_FOLDERS] if is_a_folder else []
        found = next(filter(None, map(shutil.which, places or [os.path.expanduser(chosen or PROGRAM)])), None)  # noqa: PTH111
        if found is None and is_a_folder and (named / _SCRIPT_IN_A_CHECKOUT).is_file():
            return cls(named.absolute() / _SCRIPT_IN_A_CHECKOUT, (sys.executable,), checkout=named.absolute())
        if found is None:
            fault = f"holds no {PROGRAM}" if is_a_folder else "is not a program that can be run"
            cause = f"{named} {fault}" if chosen else f"{PROGRAM} is not on the PATH"
            raise SmartSocketsError(f"Kimodo was not found: {cause}. {advice}")
        program = Path(found).absolute()
        if program.suffix.lower() in (".bat", ".cmd"):
            raise FileError(found, f"would need a shell, which takes folder names for commands; choose {PROGRAM}.exe")
        return cls(program, _python_of(program))

    @property
    def command(self) -> list[str]:
        return [*(self.python if self.checkout else ()), str(self.program)]

    @property
    def environment(self) -> dict[str, str]:
        """Kimodo has a Python of its own, which ours must not lead astray."""
        variables = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
        variables |= {"PYTHONPATH": str(self.checkout)} if self.checkout else {}
        return variables | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}

    def smpl_joints(self) -> Path:
        if self._joints is None:
            raise FileError(self.program, f"the joints of its SMPL-X body, {JOINTS_FILE}, were not found")
        return self._joints

    @cached_property
    def _joints(self) -> Path | None:
        """In the package that its Python would import, or else in one near the program."""
        above = self.program.resolve().parents[:3]
        packages = [*self._packages(), *(package for folder in above for package in (folder / "kimodo", folder))]
        return next((package / JOINTS_FILE for package in packages if (package / JOINTS_FILE).is_file()), None)

    def _packages(self) -> list[Path]:
        if not self.python:
            return []
        with suppress(OSError, subprocess.SubprocessError):
            said = subprocess.run(
                [*self.python, "-c", _WHERE_IS_KIMODO],
                capture_output=True,
                cwd=self.program.parent,
                env=self.environment,
                timeout=_SECONDS_TO_ANSWER,
                check=True,
            )
            return [self.program.parent / os.fsdecode(line) for line in said.stdout.splitlines()]
        return []


def _python_of(program: Path) -> tuple[str, ...]:
    """pip names it in a script's first line. Where that would be too long, and on Windows, it is the one beside it."""
    with suppress(OSError, ValueError), program.open("rb") as file:
        first, _, rest = file.read(_HEAD_BYTES).partition(b"\n")
        if first.startswith(b"#!") and b"python" in first:
            return tuple(shlex.split(os.fsdecode(first[2:])))
        if rest.startswith(b"'''exec'") or program.suffix.lower() == ".exe":
            folder = program.resolve().parent
            beside = shutil.which("python", path=os.pathsep.join(map(str, (folder, folder.parent))))
            return (beside,) if beside else ()
    return ()
