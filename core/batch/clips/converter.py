"""One passed clip after another into a training folder."""

from pathlib import Path

from ...base.compute import start_quietly
from ...base.files import write_json
from ...export.clip import ClipFolder
from ...export.protomotions.writing import HandOff
from ...motion.for_protomotions import read_on_the_robot, write_for_converter
from ..request import ClipJob, HandOffRequest
from .doer import ClipDoer
from .training_folder import MOTIONS_FOLDER, task_file


class Converter(ClipDoer):
    def __init__(self, request: HandOffRequest, kernel_cache: Path | None) -> None:
        super().__init__(request.out)
        start_quietly(kernel_cache)
        self._request = request

    def _work_on(self, job: ClipJob) -> list[str]:
        request = self._request
        folder = Path(request.training_folder)
        hand_off = HandOff(
            ClipFolder.open(self.out / job.clips[0]), Path(request.humanoid) if request.humanoid else None
        )
        file, motion = read_on_the_robot(hand_off, self.out / job.motion)
        task, objects = hand_off.write_scene(folder, motion, request.most_objects)
        written = write_for_converter(hand_off, folder / MOTIONS_FOLDER / job.name, motion, file)
        # The clip counts as done once this is there, so it comes last.
        about = {"clip": job.clips[0], "motion": f"{MOTIONS_FOLDER}/{written.name}", "scene": objects}
        write_json(task_file(folder, job.name), task | about)
        return hand_off.warnings
