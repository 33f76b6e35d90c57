"""One clip after another through a Kimodo that stays loaded."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...base.drafts import draft_folder, sweep_drafts
from ...base.errors import FileError, SmartSocketsError, writing_to
from ...base.ledger import files_in
from ...base.records import stamps_of
from ...kimodo.generating import LOG_FILE, MODELS, has_smpl_joints, samples_in
from ...kimodo.generation import Generation
from ...kimodo.install import Install
from ...kimodo.names import MOTION_STEM
from ...kimodo.resident import NoModelError, Resident
from ..request import ClipJob, GenerateRequest
from .doer import ClipDoer, RunEndsError, TakenError
from .state import KIMODO_INPUTS, ClipState

_CLAIM_FILE = ".generating"
_MOST_GPU_FAILURES = 3  # a GPU that fails at once is the quickest worker, and would take every clip


class Generator(ClipDoer):
    def __init__(self, request: GenerateRequest, kernel_cache: Path | None) -> None:
        super().__init__(request.out)
        self._request = request
        self._kernel_cache = kernel_cache
        self._install = Install.find(request.kimodo)
        self._kimodo = Resident(self._install)
        self._gpu_failures = 0

    def _work_on(self, job: ClipJob) -> list[str]:
        clip = self.out / job.clips[0]
        with _claimed(clip):
            sweep_drafts(clip)
            if not ClipState.of(clip).needs_generating(self._request.model):
                raise TakenError
            self._replace_motions(job, clip)
        return []

    def _replace_motions(self, job: ClipJob, clip: Path) -> None:
        if job.skeleton not in MODELS:
            raise SmartSocketsError(f"Kimodo has no model for the skeleton {job.skeleton!r}")
        model = self._request.model or MODELS[job.skeleton]
        inputs = stamps_of(clip, KIMODO_INPUTS)  # before they are read, so that a later edit shows
        with draft_folder(clip / MOTION_STEM) as draft:
            made = draft / "made"
            made.mkdir()
            try:
                self._generate(job, model, clip, draft, made)
            except SmartSocketsError:
                if (draft / LOG_FILE).exists():
                    (draft / LOG_FILE).replace(clip / LOG_FILE)
                raise
            state = ClipState.of(clip)
            state.set_kimodos_aside()
            outputs = stamps_of(made, files_in(made))
            Generation(inputs=inputs, model=model, outputs=outputs, attempts=state.attempts + 1).write(clip)
            (clip / LOG_FILE).unlink(missing_ok=True)  # that of an earlier failure
            # The clip counts as generated once its samples are there, so they come last.
            for path in sorted(made.iterdir(), key=lambda path: path.name in (MOTION_STEM, f"{MOTION_STEM}.npz")):
                path.rename(clip / path.name)

    def _generate(self, job: ClipJob, model: str, clip: Path, draft: Path, made: Path) -> None:
        fitting = None
        if has_smpl_joints(job.skeleton):
            from ...base.compute import start_quietly
            from ...motion.kimodos_body import Fitting

            start_quietly(self._kernel_cache)
            fitting = Fitting.of(clip, self._joints())
        try:
            folder = fitting.input_folder(draft / "input") if fitting else clip
            self._kimodo.run(folder, model, output=made / MOTION_STEM, log=draft / LOG_FILE)
        except NoModelError as error:
            raise RunEndsError(f"{error}; see {clip / LOG_FILE}") from error
        except SmartSocketsError as error:
            self._gpu_failures = self._gpu_failures + 1 if "CUDA" in str(error) else 0
            if self._gpu_failures >= _MOST_GPU_FAILURES:
                raise RunEndsError(f"{error} ({_MOST_GPU_FAILURES} clips in a row)") from error
            raise
        self._gpu_failures = 0
        if not samples_in(made):
            raise SmartSocketsError("Kimodo wrote no motion")
        if fitting is not None:
            fitting.give_back(made)

    def _joints(self) -> Path:
        if self._request.body_model:
            return Path(self._request.body_model).expanduser()
        try:
            return self._install.smpl_joints()
        except FileError as error:
            raise RunEndsError(f"{error}; name them with --body-model") from error


@contextmanager
def _claimed(clip: Path) -> Iterator[None]:
    """So that several runs can share an output. The lock ends with its process."""
    lock = FileLock(clip / _CLAIM_FILE, timeout=0)
    with writing_to(clip):
        try:
            lock.acquire()
        except Timeout:
            raise TakenError from None
    try:
        yield
    finally:
        with suppress(OSError):
            (clip / _CLAIM_FILE).unlink()
        lock.release()
