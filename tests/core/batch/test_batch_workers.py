"""Real worker processes and a real Dask cluster: the same files from each, and what a kill or a full disk costs."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from smart_sockets.core.base.drafts import SET_ASIDE, draft_folder, sweep_drafts
from support import chair, files_in, load, placed, scene_of, summary_rows, thing, write_glb

pytestmark = pytest.mark.skipif(os.name != "posix", reason="they send POSIX signals")
NAMES = ["room0", "room1", "room2", "room3"]
EXPORT = [sys.executable, "-m", "smart_sockets", "export"]


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    for number, name in enumerate(NAMES):
        chairs = (thing(f"Chair{at}", chair(), placed(2 * at, number, 0, number + at)) for at in range(2))
        write_glb(scene_of(*chairs), folder / f"{name}.glb")
    return folder


@pytest.fixture(scope="module")
def expected(rooms, tmp_path_factory):
    out = tmp_path_factory.mktemp("one worker")
    assert export(rooms, out).returncode == 0
    return exports_in(out)


def export(rooms, out, *arguments, prefix=()):
    command = [*prefix, *EXPORT, rooms, "--out", out, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


def exports_in(out):
    return {folder.name: files_in(folder) for folder in out.iterdir() if folder.is_dir()}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return value


def frozen_mid_write(rooms, out, *arguments):
    """A run whose worker is stopped with part of a scene on disk, after at least one scene was finished."""
    run = subprocess.Popen([*EXPORT, rooms, "--out", out, *arguments], stderr=subprocess.PIPE, text=True)
    wait_until(lambda: (out / NAMES[0]).exists())
    (worker,) = psutil.Process(run.pid).children()

    def caught():
        worker.suspend()
        wait_until(lambda: worker.status() == psutil.STATUS_STOPPED)
        return any(out.glob(".draft-*/work/new/meshes/*.stl")) or worker.resume()

    wait_until(caught)
    return run, worker


def test_two_workers_give_the_files_of_one(rooms, expected, tmp_path):
    assert export(rooms, tmp_path, "--jobs", "2").returncode == 0
    assert exports_in(tmp_path) == expected
    assert list(summary_rows(tmp_path)) == NAMES


def test_two_runs_may_share_an_output_folder(rooms, expected, tmp_path):
    runs = [subprocess.Popen([*EXPORT, rooms / part, "--out", tmp_path]) for part in ("*[01].glb", "*[23].glb")]
    assert [run.wait(300) for run in runs] == [0, 0]
    assert exports_in(tmp_path) == expected
    assert list(summary_rows(tmp_path)) == NAMES


def test_a_dask_cluster_gives_the_files_of_one_worker(rooms, expected, tmp_path):
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        done = export(rooms, tmp_path, "--scheduler", cluster.scheduler_address)
        assert (done.returncode, done.stderr) == (0, "")
        assert exports_in(tmp_path) == expected
        assert not [child for child in psutil.Process().children(recursive=True) if child.cmdline()[-1:] == ["worker"]]
        done = export(rooms, tmp_path, "--scheduler", cluster.scheduler_address, "--device", "tpu")
        assert (done.returncode, "choose from: cpu" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


@pytest.mark.parametrize("workers", [2, 1])
def test_a_dask_worker_that_dies_while_compiling_does_not_hang_the_run(rooms, expected, tmp_path, workers):
    """With no nanny nothing restarts it. Another worker takes over or, with none left, the run ends."""
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=0, **options) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        flags = ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--nthreads", "1"]
        started = [subprocess.Popen([*command, *flags], stderr=subprocess.DEVNULL) for _ in range(workers)]
        try:
            cluster.wait_for_workers(workers, timeout=120)
            arguments = ["--out", tmp_path, "--scheduler", address, "--timeout", "2" if workers == 1 else "300"]
            run = subprocess.Popen([*EXPORT, rooms / "room0.glb", *arguments], stderr=subprocess.PIPE, text=True)
            started.append(run)
            wait_until(lambda: [one for one in started[:workers] if psutil.Process(one.pid).children()])[0].kill()
            _, said = run.communicate(timeout=120)
        finally:
            for process in started:
                process.kill()
    if workers == 1:
        assert (run.returncode, said) == (1, "error: the Dask cluster has had no worker for 2 s\n")
    else:
        assert (run.returncode, exports_in(tmp_path)) == (0, {"room0": expected["room0"]})


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed", reason="the cluster extra is not installed")
    from smart_sockets.core.batch import cluster, request

    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(cluster.SmartSocketsError, match=f"no Dask scheduler answers at {address}"):
            next(cluster.on_cluster([], request.ExportRequest("out"), address, 1.0))


@pytest.mark.parametrize("failure", ["crash", "timeout"])
def test_a_lost_worker_costs_one_scene_which_the_next_run_does(rooms, expected, tmp_path, failure):
    run, worker = frozen_mid_write(rooms, tmp_path, "--timeout", "6" if failure == "timeout" else "300")
    if failure == "crash":
        worker.kill()
    message = run.communicate(timeout=300)[1]
    (lost,) = (row for row in summary_rows(tmp_path).values() if row["status"] == "failed")
    assert (run.returncode, lost["failure"], message) == (1, failure, f"error: {lost['error']}\n")
    assert exports_in(tmp_path) == {name: files for name, files in expected.items() if name != lost["folder"]}
    again = export(rooms, tmp_path)
    assert (again.returncode, "3 unchanged" in again.stdout) == (0, True)
    assert exports_in(tmp_path) == expected


@pytest.mark.parametrize("victims", ["run", "run and worker", "sigterm"])
def test_a_killed_run_leaves_whole_scenes_and_resumes(rooms, expected, tmp_path, victims):
    run, worker = frozen_mid_write(rooms, tmp_path)
    run.send_signal(signal.SIGTERM if victims == "sigterm" else signal.SIGKILL)
    worker.kill() if victims == "run and worker" else worker.resume()
    run.communicate(timeout=60)
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    left = exports_in(tmp_path)
    drafts = [left.pop(name) for name in list(left) if name.startswith(".draft-")]
    assert len(drafts) == (victims == "run and worker")  # only then is nobody left to remove it
    assert 0 < len(left) < len(NAMES)
    assert left.items() <= expected.items()
    assert (tmp_path / "report.html").exists() == (victims == "sigterm")
    again = export(rooms, tmp_path)
    assert (again.returncode, f"{len(left)} unchanged" in again.stdout) == (0, True)
    assert exports_in(tmp_path) == expected
    assert list(summary_rows(tmp_path)) == NAMES


def test_a_sweep_spares_a_living_draft_and_puts_back_an_export_that_was_set_aside(tmp_path):
    with draft_folder(tmp_path / "room") as draft:
        (draft / SET_ASIDE).mkdir()
        (draft / SET_ASIDE / "report.json").write_text("{}")
        sweep_drafts(tmp_path)
        assert not (tmp_path / "room").exists()
        shutil.copytree(draft.parent, tmp_path / "killed" / draft.parent.name)
    sweep_drafts(tmp_path / "killed")
    assert [path.name for path in (tmp_path / "killed").iterdir()] == ["room"]
    assert load(tmp_path / "killed" / "room" / "report.json") == {}


@pytest.mark.parametrize(("mount", "cause"), [("size=600k", "No space left"), ("ro", "Read-only file system")])
def test_a_full_or_read_only_disk_ends_the_run_with_one_line(rooms, tmp_path, mount, cause):
    script = f'mount -t tmpfs -o {mount} disk "$0" || exit 77; "$@"; status=$?; ls -A "$0/out" 2>&-; exit $status'
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("a small disk cannot be mounted here")
    done = export(rooms, tmp_path / "out", prefix=["unshare", "-rm", "sh", "-c", script, tmp_path])
    if done.returncode == 77:
        pytest.skip("a small disk cannot be mounted here")
    (line,) = done.stderr.splitlines()
    assert (done.returncode, cause in line, str(Path(tmp_path, "out")) in line) == (1, True, True)
    assert ".draft" not in done.stdout + line
