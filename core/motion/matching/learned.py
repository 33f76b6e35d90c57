"""Playing from the trained networks, with onnxruntime and without torch."""

import os
from pathlib import Path

import numpy as np

from ...base.arrays import Arrays, Floats
from ...base.errors import FileError
from ...base.extras import import_extra, where_installed
from ...base.files import read_bytes
from ...plan.ground import Ground
from .features import FEATURES
from .frames import Frames
from .model_folder import LATENTS, read_description
from .playing import Played, play

STEPPED_FRAMES = 15
"""How far the stepper is trained to run, and so how far it is trusted."""
_MOST_BYTES = 256 * 2**20


class OnnxNetwork:
    """Rows (N, `inputs`) to rows (N, `outputs`)."""

    def __init__(self, path: Path, inputs: int, outputs: int) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        runtime = import_extra("onnxruntime", "onnx", "a trained model")
        content = read_bytes(path, _MOST_BYTES)
        options = runtime.SessionOptions()
        self._path = path
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = runtime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
            shape = self._session.run(None, {"input": np.zeros((1, inputs), np.float32)})[0].shape
        except Exception as error:  # onnxruntime's errors share no base class
            raise FileError(path, f"is not this model's network ({str(error).splitlines()[0]})") from error
        if shape != (1, outputs):
            raise FileError(path, f"is not this model's network (it gives {shape}, not {(1, outputs)})")

    def __call__(self, rows: Floats) -> Floats:
        answer = np.asarray(self._session.run(None, {"input": np.asarray(rows, np.float32)})[0], float)
        if not np.isfinite(answer).all():
            raise FileError(self._path, "gives values that are not numbers; train the model again")
        return answer


class Model:
    """A `Source` whose state is features and then latents."""

    def __init__(self, folder: Path) -> None:
        description = read_description(folder)
        state = FEATURES + LATENTS
        self.scales = description.scales
        self._projector = OnnxNetwork(folder / "projector.onnx", FEATURES, state)
        self._stepper = OnnxNetwork(folder / "stepper.onnx", state, state)
        self._decompressor = OnnxNetwork(folder / "decompressor.onnx", state, 8 + 6 * description.joints)

    def nearest(self, query: Floats) -> Floats:
        return self._projector(query[None])[0]

    def following(self, state: Floats, played: int) -> Floats | None:
        return state + self._stepper(state[None])[0] if played + 1 < STEPPED_FRAMES else None

    def frame(self, state: Floats) -> Frames:
        return Frames.from_vectors(self._decompressor(state[None]))


def play_model(folder: Path, first_features: Floats, route: Ground) -> Played:
    """Here, or in the Python for extras."""
    arrays = where_installed(
        "onnxruntime", played_arrays, folder=str(folder), first_features=first_features, **route._asdict()
    )
    frames = Frames(*(arrays[name] for name in Frames._fields))
    return Played(frames, arrays["jumps"], Ground(arrays["positions"], arrays["yaws"]))


def played_arrays(folder: str, first_features: Floats, positions: Floats, yaws: Floats) -> Arrays:
    played = play(Model(Path(folder)), first_features, Ground(positions, yaws))
    return {**played.frames._asdict(), **played.root._asdict(), "jumps": played.jumps}
