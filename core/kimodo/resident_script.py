"""This runs in Kimodo's Python, which lacks our package: `resident_script.py MARK script|program PATH`.

For each message it runs the user's own `kimodo_gen`, unchanged, so whatever their version does is done. Only
`load_model` is wrapped, to give the model that it gave before.
"""

import gc
import json
import os
import queue
import runpy
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_LONGEST_ERROR = 300


class _KeptModel:
    """One at a time, since two may not fit on a GPU."""

    def __init__(self) -> None:
        self.is_loading = False
        self._load: Callable[..., Any] | None = None
        self._models: dict[str, Any] = {}

    def install(self) -> None:
        """Before the program imports the function by its name."""
        if self._load is not None or find_spec("kimodo") is None:
            return
        self.is_loading = True
        self._load = getattr(import_module("kimodo"), "load_model", None)
        for name, module in list(sys.modules.items()):
            if name.split(".")[0] == "kimodo" and self._load and vars(module).get("load_model") is self._load:
                vars(module)["load_model"] = self
        self.is_loading = False

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        assert self._load is not None
        key = repr((arguments, keywords))
        if key not in self._models:
            self._models.clear()
            gc.collect()
            self.is_loading = True
            self._models[key] = self._load(*arguments, **keywords)
            self.is_loading = False
        return self._models[key]


def _run(program: str, is_a_script: bool, arguments: list[str], model: _KeptModel) -> dict[str, Any]:
    status: object = 0
    raised = ""
    try:
        if is_a_script:
            model.install()
            sys.argv = [program, *arguments]
            runpy.run_path(program, run_name="__main__")
        else:
            status = subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, check=False).returncode
    except SystemExit as end:
        status = end.code
        raised = end.code if isinstance(end.code, str) else ""
    except Exception as error:
        traceback.print_exc()
        raised = " ".join(f"{type(error).__name__}: {error}".split())[:_LONGEST_ERROR]
        model.is_loading |= isinstance(error, ImportError)
    return {
        "error": raised or (f"status {status}" if status else ""),
        "raised": bool(raised),
        "has_no_model": model.is_loading,
        "is_spoilt": model.is_loading or "CUDA error" in raised,  # every later call on that GPU would fail too
    }


def _listen(descriptor: int, pass_on: Callable[[Any], None]) -> None:
    """The pipe closes when the run ends or is killed. Whatever Kimodo has started goes too."""
    with os.fdopen(descriptor, "rb") as lines:
        for line in lines:
            pass_on(json.loads(line))
    if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def _serve(mark: str, kind: str, program: str) -> None:
    sys.path[0] = str(Path(program).resolve().parent)  # as if the program had been started itself
    answers = os.fdopen(os.dup(1), "w")
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(os.dup(0), messages.put), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    model = _KeptModel()
    for message in iter(messages.get, None):
        with Path(message["log"]).open("wb") as log:
            _print_to(log.fileno())
        answer = _run(program, kind == "script", message["arguments"], model)
        with Path(os.devnull).open("wb") as nowhere:  # Windows cannot move a file that is open
            _print_to(nowhere.fileno())
        print(f"\n{mark}{json.dumps(answer)}", file=answers, flush=True)


def _print_to(descriptor: int) -> None:
    for own in (1, 2):
        os.dup2(descriptor, own)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
