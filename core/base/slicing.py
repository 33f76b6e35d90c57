"""For `Stepwise` work in a window: calls that cannot be cut into steps, and steps that must not be stopped."""

from collections.abc import Callable
from contextlib import closing
from contextvars import copy_context
from threading import Event, Thread
from typing import Generic

from .stepwise import WAITING, Answer, Stepwise

_POLL_SECONDS = 0.005


class Unstoppable(str):
    """The words of a step that leaves things half done. Whoever wants to stop goes on to the next plain step."""

    __slots__ = ()


def unstoppable(work: Stepwise[Answer]) -> Stepwise[Answer]:
    with closing(work):
        while True:
            try:
                words = next(work)
            except StopIteration as end:
                return end.value
            yield Unstoppable(words)


class Aside(Generic[Answer]):
    """One call in a thread of its own, such as an import or MuJoCo's compiler. It must not touch Blender.

    It runs to its end even if nobody waits any longer. So it shares nothing, or else the wait is `unstoppable`.
    """

    _answer: Answer

    def __init__(self, call: Callable[[], Answer]) -> None:
        self._error: BaseException | None = None
        self._done = Event()
        Thread(target=copy_context().run, args=(self._run, call), daemon=True).start()

    def is_done(self) -> bool:
        """It waits a moment, so that whoever asks in a loop leaves the processor to the call."""
        return self._done.wait(_POLL_SECONDS)

    def answer(self) -> Answer:
        """It blocks, and raises what the call raised."""
        self._done.wait()
        if self._error is not None:
            raise self._error
        return self._answer

    def awaited(self, what: str) -> Stepwise[Answer]:
        while not self.is_done():
            yield f"{WAITING} {what}"
        return self.answer()

    def _run(self, call: Callable[[], Answer]) -> None:
        try:
            self._answer = call()
        except BaseException as error:
            self._error = error
        self._done.set()
