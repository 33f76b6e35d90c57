"""Training the networks briefly, and running them without torch. benchmarks/matching.py trains them in full."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from clips import chair_result, write_library
from matching import misses, route, standing

import smart_sockets
from smart_sockets.core.base import extras
from smart_sockets.core.base.errors import FileError
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.commands.cli import main
from smart_sockets.core.motion.matching.learned import OnnxNetwork
from smart_sockets.core.motion.matching.library import read_library
from smart_sockets.core.motion.matching.walkers import model_walker
from support import files_in

torch = pytest.importorskip("torch", reason="needs the train extra")
training = pytest.importorskip("smart_sockets.core.motion.matching.training", reason="needs the train extra")
SOMA = load_skeleton()


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return write_library(tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="module")
def trained(clips):
    return finish(training.train(read_library(clips, SOMA), 0, 60))


@pytest.fixture(scope="module")
def model(trained, tmp_path_factory):
    trained.write(folder := tmp_path_factory.mktemp("models") / "model")
    return folder


def test_it_learns_the_poses(trained):
    positions = trained.library.positions
    assert trained.pose_errors().mean() < 0.3 * np.linalg.norm(positions - positions.mean(axis=0), axis=-1).mean()


def test_onnx_agrees_with_torch(trained, model):
    for name, network in trained.networks.items():
        noise = torch.randn(50, len(network.inputs.mean), generator=torch.Generator().manual_seed(0))
        rows = network.inputs.mean + network.inputs.scale * noise
        wanted = network(rows).detach().numpy()
        found = OnnxNetwork(model / f"{name}.onnx", rows.shape[1], wanted.shape[1])(rows.numpy())
        assert found == pytest.approx(wanted, abs=1e-4)


def test_a_model_walks_the_same_here_and_in_the_python_for_extras(model, monkeypatch):
    spots, fronts = route(1.0, 2.0, 3.0)
    here = model_walker(model, SOMA)(standing(SOMA), spots, fronts)
    assert misses(here, spots).max() < 0.15
    monkeypatch.setenv(extras.OUTSIDE_PYTHON, sys.executable)
    monkeypatch.setattr(extras, "is_installed", lambda module: False)
    assert model_walker(model, SOMA)(standing(SOMA), spots, fronts).positions == pytest.approx(here.positions)


def test_a_preview_with_a_model_loads_no_torch(model, tmp_path):
    smart_sockets.write_scene(chair_result(), tmp_path / "chair")
    clip = min(tmp_path.rglob("meta.json")).parent
    script = "import sys, smart_sockets.core.commands.cli as c; print(c.main(sys.argv[1:]), *sys.modules)"
    arguments = ["preview", clip, "--model", model, "--out", tmp_path / "motion.npz"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    status, *loaded = done.stdout.splitlines()[-1].split()
    assert (status, "onnxruntime" in loaded, "torch" in loaded) == ("0", True, False)


def test_train_is_seeded_and_replaces_only_a_model_and_only_if_asked(clips, tmp_path, capsys):
    def train(out, *flags):
        return main(["train", str(clips), "--out", str(out), "--batches", "2", *flags])

    assert (train(tmp_path / "a"), train(tmp_path / "b", "--seed", "1")) == (0, 0)
    first, second = files_in(tmp_path / "a"), files_in(tmp_path / "b")
    assert first != second
    assert (train(tmp_path / "b"), files_in(tmp_path / "b")) == (1, second)
    assert (train(tmp_path / "b", "--force"), files_in(tmp_path / "b")) == (0, first)
    assert (train(clips, "--force"), train(tmp_path / "a" / "model.json", "--force")) == (1, 1)
    assert "no part of a model" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("model.json", {"format": 99}, "reads up to"),
        ("model.json", {"feature_scales": [1]}, "not a model's description"),
        ("model.json", {"skeleton": "g1"}, "trained for g1"),
        ("model.json", {"hips_height": 0.5}, "hips are 0.50 m"),
        ("stepper.onnx", "model.json", "not this model's network"),
        ("stepper.onnx", "decompressor.onnx", "not this model's network"),
    ],
)
def test_a_damaged_model_is_refused(model, tmp_path, file, content, words):
    path = shutil.copytree(model, tmp_path / "model") / file
    if isinstance(content, dict):
        path.write_text(json.dumps(json.loads(path.read_text()) | content))
    else:
        shutil.copy(model / content, path)
    with pytest.raises(FileError, match=words):
        model_walker(path.parent, SOMA)(standing(SOMA), *route(0.0))
