"""A Kimodo that keeps its model loaded between clips. `kimodo_gen` alone loads it again for each."""

import sys
from pathlib import Path

from ..base.child import ANSWER_MARK, Child, ChildLostError
from ..base.errors import SmartSocketsError
from .generating import arguments_for, last_line_of
from .install import Install

_SCRIPT = Path(__file__).with_name("resident_script.py")


class NoModelError(SmartSocketsError):
    """Kimodo could not be imported, or could not load its model."""


class Resident:
    """It is started when it is first needed, and again after it was lost. It ends with this process."""

    def __init__(self, install: Install) -> None:
        self._install = install
        self._child: Child | None = None

    def run(self, input_folder: Path, model: str, *, output: Path, log: Path) -> None:
        """As `kimodo_gen` with these arguments. All that it prints goes to `log`."""
        message = {"arguments": arguments_for(input_folder, model, output), "log": str(log.absolute())}
        try:
            answer = self._started().ask(message)
        except ChildLostError as lost:
            raise SmartSocketsError(f"Kimodo {lost.cause}: {last_line_of(log) or 'no message'}") from None
        if answer["is_spoilt"]:
            self.end()
        if answer["has_no_model"]:
            raise NoModelError(f"Kimodo could not load {model}: {answer['error']}")
        if answer["error"]:
            raise SmartSocketsError(f"Kimodo failed: {answer['error'] if answer['raised'] else last_line_of(log)}")

    def end(self) -> None:
        if self._child is not None:
            self._child.end()
        self._child = None

    def _started(self) -> Child:
        if self._child is None or not self._child.is_alive:
            self.end()
            install = self._install
            python = install.python or (sys.executable,)
            kind = "script" if install.python else "program"
            try:
                command = [*python, str(_SCRIPT), ANSWER_MARK.decode(), kind, str(install.program)]
                self._child = Child(command, install.environment)
            except OSError as error:
                raise NoModelError(f"Kimodo's Python, {python[0]}, cannot be run ({error.strerror})") from error
        return self._child
