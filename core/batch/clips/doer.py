"""What the workers of the stages have in common."""

from pathlib import Path

from ...base.errors import FileError, SmartSocketsError
from ...base.files import is_for_want_of_room
from ..request import ClipJob, ClipOutcome


class RunEndsError(SmartSocketsError):
    """Every later job of this worker would fail in the same way."""


class TakenError(Exception):
    """Another run has the job."""


class ClipDoer:
    def __init__(self, out: str) -> None:
        self.out = Path(out)

    def compile_kernels(self) -> None:
        """One worker does this before the others start. Most stages need too few to be worth it."""

    def do(self, job: ClipJob) -> ClipOutcome:
        """Never raises: whatever goes wrong costs this job alone."""
        try:
            return ClipOutcome(job.clips, warnings=tuple(self._work_on(job)))
        except TakenError:
            return ClipOutcome(job.clips, is_taken=True)
        except FileError as error:
            return ClipOutcome(job.clips, error=str(error), ends_the_run=is_for_want_of_room(error))
        except SmartSocketsError as error:
            return ClipOutcome(job.clips, error=str(error), ends_the_run=isinstance(error, RunEndsError))
        except MemoryError:
            return ClipOutcome(job.clips, error="its worker ran out of memory")
        except Exception as error:  # one odd clip must not end a night's batch
            bug = f"unexpected {type(error).__name__}, which is a bug in Smart Sockets: {error}"
            return ClipOutcome(job.clips, error=bug)

    def _work_on(self, job: ClipJob) -> list[str]:
        """It returns warnings."""
        raise NotImplementedError
