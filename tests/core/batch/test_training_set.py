"""From rooms to a training folder: `clips.jsonl`, `generate`, `check OUT` and the hand-off, with a stand-in Kimodo."""

import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from preview_kimodo import calls_to, write_install
from report_page import CHROMIUM, ask_chromium
from stand_in_kimodo import wait_for

from smart_sockets.core.batch.clips.rows import draw_of
from smart_sockets.core.commands.cli import main
from support import chair, files_in, load, placed, scene_of, thing, write_glb

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")
COMMAND = [sys.executable, "-m", "smart_sockets"]
TRAIN, TEST = "room <b>1", next(name for n in range(99) if draw_of(name := f"room{n}") < 0.1)
CLIPS = sorted(f"{scene}/sit_Chair_slot0{end}" for scene in (TRAIN, TEST) for end in ("", "_v2"))
CALLS = "Path(__file__).with_name('calls.txt').read_text()"
COPIES = """
import shutil
for file in files:
    Path(file).parent.mkdir(exist_ok=True)
    shutil.copyfile(Path({previews!r}, clip.parent.name, clip.name + ".npz"), file)
"""


def rows_in(out):
    return {row["clip"]: row for row in map(json.loads, (out / "clips.jsonl").read_text().splitlines())}


def statuses(out):
    return [row["status"] for _, row in sorted(rows_in(out).items())]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The second room has one more object. Each clip's preview is beside the output, for Kimodo to copy."""
    base = tmp_path_factory.mktemp("set")
    (base / "rooms").mkdir()
    write_glb(scene_of(Chair=chair()), base / "rooms" / f"{TRAIN}.glb")
    post = thing("Post", [((3, 3, 0), (3.2, 3.2, 2))])
    write_glb(scene_of(thing("Chair", chair(), placed(1, 1, yaw=1)), post), base / "rooms" / f"{TEST}.glb")
    assert main(["export", str(base / "rooms"), "--out", str(base / "out"), "--variations", "2", "--jobs", "0"]) == 0
    for clip in CLIPS:
        assert main(["preview", str(base / "out" / clip), "--out", str(base / "previews" / f"{clip}.npz")]) == 0
    return base


@pytest.fixture
def out(exported, tmp_path):
    return shutil.copytree(exported / "out", tmp_path / "out")


@pytest.fixture
def kimodo(exported, tmp_path):
    """It takes Python lines to run after each clip's samples are written."""

    def install(last_lines=""):
        copies = COPIES.format(previews=str(exported / "previews"))
        return write_install(tmp_path / "kimodo env", last_lines, in_place_of_previews=copies)

    return install


@pytest.fixture
def generated(exported, out):
    """As by Kimodo run by hand."""
    for clip in CLIPS:
        shutil.copyfile(exported / "previews" / f"{clip}.npz", out / clip / "motion.npz")
    return out


def generate(out, program, *more):
    return main(["generate", str(out), "--kimodo", str(program), *more])


def check(out, *more):
    return main(["check", str(out), "--jobs", "0", *more])


def convert(out, *more):
    return main(["convert", str(out), "--to", "protomotions", "--jobs", "0", *more])


def made(program):
    return sorted(" ".join(words[:-1]) for words in calls_to(program, "made"))


def shift(motion, by, to=None):
    with np.load(motion) as stored:
        arrays = dict(stored)
    for name in ("posed_joints", "root_positions"):
        arrays[name] = arrays[name] + np.float32(by)
    (to or motion).parent.mkdir(exist_ok=True)
    np.savez(to or motion, **arrays)


def test_the_table_loads_in_pandas_and_tells_each_clip(out):
    table = pd.read_json(out / "clips.jsonl", lines=True)
    assert sorted(table["clip"]) == CLIPS and set(table.status) == {"exported"}
    assert dict(zip(table.scene, table.split, strict=True)) == {TRAIN: "train", TEST: "test"}
    assert table.frames.dtype == table.seed.dtype == np.int64
    for row in table.itertuples():
        meta, stored = (load(out / row.clip / name) for name in ("meta.json", "primitive_constraints.json"))
        assert (row.prompts, row.seed, row.object, row.action) == (meta["texts"], meta["seed"], "Chair", "sit")
        assert (row.frames, row.style) == (sum(stage["frame_count"] for stage in stored["stages"]), stored["style"])
        depths = [one["limit"] - one["value"] for key, one in stored["checks"].items() if key.startswith("penetration")]
        assert row.margins["penetration"] == pytest.approx(min(depths), abs=1e-5)
        assert min(row.margins.values()) >= 0


def test_a_tenth_of_all_scenes_is_for_testing_and_a_name_keeps_its_draw():
    assert np.mean([draw_of(f"layout_{number:05}") < 0.1 for number in range(5000)]) == pytest.approx(0.1, abs=0.012)
    assert draw_of("layout_00001") == 0.402227


def test_generate_loads_once_outlives_failures_and_then_does_only_what_is_left(out, kimodo, capsys):
    fails = f"if clip.name.endswith('v2') and clip.parent.name == {TEST!r}: raise RuntimeError('CUDA out of memory')"
    program = kimodo(fails)
    assert generate(out, program.parent) == 1
    failed = f"{TEST}/sit_Chair_slot0_v2"
    assert f"error: {failed}: Kimodo failed: RuntimeError: CUDA out of memory" in capsys.readouterr().err
    assert (len(calls_to(program, "load")), len(made(program))) == (1, 3)
    assert rows_in(out)[failed]["status"] == "generation_failed" and not (out / failed / "motion.npz").exists()
    assert "Traceback" in (out / failed / "kimodo_gen.log").read_text()
    for _ in range(2):
        assert generate(out, kimodo()) == 0
    assert (made(program), len(calls_to(program, "load")), statuses(out)) == (CLIPS, 2, ["generated"] * 4)
    assert not list(out.rglob(".draft*")) and not (out / failed / "kimodo_gen.log").exists()


@pytest.mark.parametrize(
    ("fault", "said"), [("os.kill(os.getpid(), 9)", "was killed"), ("import time; time.sleep(99)", "--timeout")]
)
def test_a_kimodo_that_dies_or_hangs_costs_one_clip(out, kimodo, capsys, fault, said):
    program = kimodo(f"if f'{{clip.parent.name}}/{{clip.name}}' == {CLIPS[0]!r}: {fault}")
    assert generate(out, program, "--timeout", "4") == 1
    assert said in capsys.readouterr().err and made(program) == CLIPS[1:]
    wait_for(
        lambda: not [one for one in psutil.process_iter(["cmdline"]) if str(program) in (one.info["cmdline"] or ())]
    )


def test_a_model_that_does_not_load_ends_the_run_at_once(out, kimodo, capsys):
    program = kimodo()
    program.with_name("kimodo").joinpath("__init__.py").write_text(
        "note = 0\ndef load_model(name): raise OSError('gated')"
    )
    assert generate(out, program) == 1
    said = capsys.readouterr().err
    assert said.count("could not load Kimodo-SOMA-RP: OSError: gated") == 1 and "4 of 4 are left" in said


def test_each_gpu_gets_a_model_and_a_wrapper_script_works_too(out, kimodo, tmp_path, capsys):
    program = kimodo(f"import time\nwhile {CALLS}.count('load') < 2: time.sleep(0.01)")
    wrapper = tmp_path / "in_docker"
    wrapper.write_text(f'#!/bin/sh\nexec "{program}" "$@"\n')
    wrapper.chmod(0o755)
    assert generate(out, wrapper, "--gpus", "3,5") == 0
    assert "loads the model again for each clip" in capsys.readouterr().err
    assert (made(program), {words[-1] for words in calls_to(program, "made")}) == (CLIPS, {"3", "5"})


@pytest.mark.parametrize(("where", "lost"), [("load", 0), ("clip", 2)])
def test_a_gpu_that_fails_leaves_its_clips_to_the_other(out, kimodo, capsys, where, lost):
    """The sound one waits, so that the other would take all."""
    breaks = "if os.environ['CUDA_VISIBLE_DEVICES'] == '1': note('broke'); raise RuntimeError('CUDA out of memory')"
    waits = f"import time\nwhile {CALLS}.count('broke') <= {lost}: time.sleep(0.01)"
    program = kimodo(f"{breaks}\n{waits}")
    if where == "load":
        package = program.with_name("kimodo") / "__init__.py"
        package.write_text(
            package.read_text().replace("return preview", f"import os\n    {breaks}\n    return preview")
        )
    assert generate(out, program, "--gpus", "0,1") == bool(lost)
    assert "with CUDA_VISIBLE_DEVICES=1 has left the run to the others" in capsys.readouterr().err
    assert sorted(statuses(out)) == ["generated"] * (4 - lost) + ["generation_failed"] * lost


def test_two_runs_share_the_clips_of_an_output(out, kimodo):
    program = kimodo(f"import time\nwhile {CALLS}.count('load') < 2: time.sleep(0.01)")
    other = subprocess.Popen([*COMMAND, "generate", out, "--kimodo", program])
    assert (generate(out, program), other.wait()) == (0, 0)
    assert (made(program), list(out.glob("*/*/set_aside")), list(out.rglob(".generating"))) == (CLIPS, [], [])


def test_a_dask_cluster_generates_and_checks(out, kimodo):
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    program = kimodo()
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        assert generate(out, program, "--scheduler", cluster.scheduler_address) == 0
        assert check(out, "--scheduler", cluster.scheduler_address) == 0
    assert (made(program), len(calls_to(program, "load")), statuses(out)) == (CLIPS, 1, ["passed"] * 4)


def test_a_killed_generate_loses_and_repeats_nothing(out, kimodo):
    program = kimodo(f"import time\nif {CALLS}.count('made') == 2: note('hang'); time.sleep(99)")
    run = subprocess.Popen([*COMMAND, "generate", out, "--kimodo", program])
    wait_for(lambda: calls_to(program, "hang"))
    family = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(signal.SIGKILL)
    wait_for(lambda: all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in family))
    assert len(pd.read_json(out / "clips.jsonl", lines=True)) == 4
    assert generate(out, kimodo()) == 0
    assert (made(program), statuses(out), list(out.rglob(".draft*"))) == (CLIPS, ["generated"] * 4, [])


def test_only_a_motion_that_is_outdated_or_unfinished_is_made_again_and_the_old_one_is_kept(generated, kimodo):
    out, program = generated, kimodo()
    (out / CLIPS[0] / "motion.npz").write_bytes(b"PK cut short")
    assert generate(out, program) == 0 and made(program) == CLIPS[:1]
    meta = load(out / CLIPS[0] / "meta.json")
    (out / CLIPS[0] / "meta.json").write_text(json.dumps(meta | {"texts": ["A person limps.", *meta["texts"][1:]]}))
    assert check(out) == 3 and statuses(out) == ["stale", "passed", "passed", "passed"]
    assert generate(out, program) == 0 and made(program) == CLIPS[:1] * 2
    assert (out / CLIPS[0] / "set_aside" / "001" / "motion.npz").read_bytes() == b"PK cut short"
    assert rows_in(out)[CLIPS[0]]["prompts"][0] == "A person limps."


def test_a_clip_that_is_checked_alone_knows_that_an_edited_prompt_outdates_its_motion(out, kimodo, tmp_path, capsys):
    clip = out / CLIPS[0]
    assert generate(out, kimodo()) == 0
    as_it_was = shutil.copytree(clip.parent, tmp_path / "before") / clip.name
    assert main(["check", str(clip)]) == 0
    meta = load(clip / "meta.json")
    (clip / "meta.json").write_text(json.dumps(meta | {"texts": ["A person limps.", *meta["texts"][1:]]}))
    assert main(["check", str(clip)]) == 3
    assert "it is stale: the clip's prompts" in capsys.readouterr().err
    assert main(["check", str(clip / "motion.npz"), "--clip", str(as_it_was)]) == 0
    (clip / "motion.npz").rename(clip / "preview.npz")
    assert main(["check", str(clip)]) == 0


def test_an_export_keeps_requeued_seeds_and_names_only_the_users_edits(exported, out, capsys):
    queued, edited = (out / clip for clip in CLIPS if clip.startswith(TRAIN))
    first = load(queued / "meta.json")
    (edited / "meta.json").write_text(json.dumps(load(edited / "meta.json") | {"num_samples": 2}))
    for clip in (queued, edited):
        (clip / "motion.npz").write_bytes(b"PK")
    assert check(out, "--requeue") == 1
    metas = [load(clip / "meta.json") for clip in (queued, edited)]
    assert metas[0]["seed"] != first["seed"]
    room = exported / "rooms" / f"{TRAIN}.glb"
    for _ in range(2):
        capsys.readouterr()
        assert main(["export", str(room), "--out", str(out), "--variations", "2", "--jobs", "0", "--force"]) == 0
        assert f"Your edits were kept: '{edited.name}/meta.json'. " in capsys.readouterr().err
        assert [load(clip / "meta.json") for clip in (queued, edited)] == metas


def test_samples_are_outdated_by_another_prompt_or_model_though_one_was_deleted(out, kimodo):
    clip, program = out / CLIPS[0], kimodo()
    meta = load(clip / "meta.json") | {"num_samples": 3}
    (clip / "meta.json").write_text(json.dumps(meta))
    assert generate(out, program) == 0
    (clip / "motion" / "motion_02.npz").rename(clip / "motion" / "motion_02_repaired.npz")
    (clip / "meta.json").write_text(json.dumps(meta | {"texts": ["A person limps.", *meta["texts"][1:]]}))
    assert check(out) == 3 and statuses(out) == ["stale", "passed", "passed", "passed"]
    assert rows_in(out)[CLIPS[1]]["model"] == "Kimodo-SOMA-RP"
    for _ in range(2):
        assert generate(out, program, "--model", "Other") == 0 and made(program) == sorted(CLIPS * 2)
    assert [row["attempts"] for row in rows_in(out).values()] == [2] * 4


def test_a_preview_is_never_taken_over_kimodos_sample_and_a_lost_mesh_costs_no_motion(generated, capsys):
    beside, alone, without_meshes, _ = (generated / clip for clip in CLIPS)
    shift(beside / "motion.npz", (0, 0, 0), beside / "preview.npz")
    shift(beside / "motion.npz", (0.3, 0, 0))
    (alone / "motion.npz").rename(alone / "preview.npz")
    shutil.rmtree(without_meshes.parent / "meshes")
    assert check(generated) == 1 and statuses(generated) == ["failed", "passed", "unreadable", "unreadable"]
    assert convert(generated) == 0 and "not Kimodo's, such as a preview: 1 clip" in capsys.readouterr().err
    assert check(generated, "--requeue") == 1 and "Queued 1 clip" in capsys.readouterr().out
    assert (without_meshes / "motion.npz").exists()


def test_an_export_with_other_keys_makes_motions_stale(exported, generated, kimodo):
    room = exported / "rooms" / f"{TRAIN}.glb"
    shutil.copyfile(room, room := generated.parent / room.name)
    assert main(["export", str(room), "--out", str(generated), "--start", "0,-3", "--jobs", "0"]) == 0
    assert rows_in(generated)[f"{TRAIN}/sit_Chair_slot0"]["status"] == "stale"


def test_check_picks_the_best_sample_repairs_and_queues_again(generated, kimodo, capsys):
    out = generated
    several, near, hopeless, damaged = (out / clip for clip in CLIPS)
    shift(several / "motion.npz", (0.3, 0, 0), several / "motion" / "motion_00.npz")
    (several / "motion.npz").rename(several / "motion" / "motion_01.npz")
    shift(near / "motion.npz", (0.08, 0, 0))
    with np.load(hopeless / "motion.npz") as stored:
        np.savez(hopeless / "motion.npz", **{name: array[::-1] for name, array in dict(stored).items()})
    (damaged / "motion.npz").write_bytes(b"PK")
    assert check(out, "--json") == 1
    printed = capsys.readouterr()
    document = json.loads(printed.out)
    assert sorted(one["clip"] for one in document["clips"]) == CLIPS and document["passed"] is False
    assert document["by_action"] == {"sit": {"judged": 3, "passed": 1}} and document["by_reason"]["key_pose"] == 2
    assert f"error: {CLIPS[3]}: motion.npz: " in printed.err
    best = rows_in(out)[CLIPS[0]]
    assert (best["motion"], best["samples"]) == (f"{CLIPS[0]}/motion/motion_01.npz", 2)
    assert statuses(out) == ["passed", "failed", "failed", "unreadable"]
    assert rows_in(out)[CLIPS[1]]["motion_margins"]["key_pose"] == pytest.approx(0.03 - 0.08, abs=0.002)
    if CHROMIUM is not None:
        script = """const texts = (selector) => all(selector).map((node) => node.innerText);
            const rates = [texts("#by-action strong"), texts("#by-check [data-value='motion:key_pose'] strong")];
            choose("status", "motion:failed");
            return [...rates, texts(".motion"), all("b").length];"""
        assert ask_chromium(out / "report.html", script) == [["33.3%"], ["33.3%"], ["✕ Motion failed"] * 2, 0]

    verdict, seed = (several / "verdict.json").stat().st_mtime_ns, load(hopeless / "meta.json")["seed"]
    assert check(out, "--repair", "--requeue") == 1
    assert f"{CLIPS[2]} fails: " in capsys.readouterr().out
    assert statuses(out) == ["passed", "passed", "exported", "exported"]
    assert rows_in(out)[CLIPS[1]]["motion"] == f"{CLIPS[1]}/motion_repaired.npz" and (near / "motion.npz").exists()
    assert (several / "verdict.json").stat().st_mtime_ns == verdict
    assert rows_in(out)[CLIPS[2]]["seed"] == load(hopeless / "meta.json")["seed"] != seed
    assert (hopeless / "set_aside" / "001" / "motion.npz").exists()
    assert generate(out, program := kimodo()) == 0 and made(program) == CLIPS[2:]
    assert check(out) == 0 and rows_in(out)[CLIPS[2]]["attempts"] == 1
    assert check(out, "--limit", "root=0.0001") == 3


def test_the_training_folder_pairs_each_motion_with_its_scene_and_follows_the_verdicts(generated, tmp_path, capsys):
    torch = pytest.importorskip("torch")
    assert convert(generated) == 1 and "run check on it first" in capsys.readouterr().err
    assert check(generated) == 0
    out = shutil.copytree(generated, tmp_path / "copy", copy_function=shutil.copyfile)  # which changes every date
    assert convert(out) == 0
    folder = out / "protomotions"
    rows = list(rows_in(folder).values())
    for ending, own in [
        ("", rows),
        *((f"_{name}", [r for r in rows if r["split"] == name]) for name in ("train", "test")),
    ]:
        listed = [
            line.split()[2].rstrip(",") for line in (folder / f"motions{ending}.yaml").read_text().splitlines()[1:]
        ]
        assert listed == [row["motion"].replace(".npz", ".motion") for row in own] and len(set(listed)) == len(own) > 1
        for backend, suffix in ("isaaclab", ".usda"), ("isaacgym", ".urdf"):
            library = torch.load(folder / "scenes" / f"{backend}{ending}.pt", weights_only=True)
            assert (library["num_original_scenes"], library["num_objects_per_scene"]) == (len(own), 2)
            for number, (scene, row) in enumerate(zip(library["original_scenes"], own, strict=True)):
                task = load(folder / row["task"])
                seat = scene["objects"][task["scene_objects"].index("Chair")]
                assert scene["humanoid_motion_id"] == number and (folder / seat["object_path"]).suffix == suffix
                with np.load(folder / row["motion"]) as motion:
                    assert motion["local_rot_mats"].shape == (row["frames"], 77, 3, 3)
                    x, y, z = motion["posed_joints"][-1, 0]
                assert np.linalg.norm(np.subtract(seat["translation"][0][:2], (-x, z))) < 0.25 and 0.5 < y < 0.7
                padding = [one for one in scene["objects"] if one["type"] == "BoxSceneObject"]
                assert [max(one["width"], one["depth"], one["height"]) < 0.01 for one in padding] == [True] * (
                    row["scene"] == TRAIN
                )
    assert all(path.stem.isascii() and path.stem.isidentifier() for path in (folder / "motions").iterdir())

    before = files_in(folder)
    kept = (folder / rows[1]["motion"]).stat().st_mtime_ns
    (folder / rows[0]["task"]).unlink()  # as a kill between a clip's two files leaves it
    assert convert(out) == 0 and files_in(folder) == before
    assert (folder / rows[1]["motion"]).stat().st_mtime_ns == kept

    (folder / "motions.yaml").write_text("motions: []  # my weights")
    shift(out / rows[0]["clip"] / "motion.npz", (0.3, 0, 0))
    assert (check(out), convert(out)) == (3, 0)
    assert list(rows_in(folder)) == [row["clip"] for row in rows[1:]] and len(list((folder / "motions").iterdir())) == 3
    assert "my weights" in (folder / "set_aside" / "001" / "motions.yaml").read_text()
    assert "no longer passing: 1 clip" in capsys.readouterr().err
    assert convert(generated, "--out", str(folder)) == 1 and "would be dropped" in capsys.readouterr().err
    assert main(["convert", str(out), str(generated), "--to", "protomotions", "--out", str(folder), "--jobs", "0"]) == 0
    joined = rows_in(folder)
    assert [(row["output"], row["motion_id"]) for row in joined.values()] == [
        ("..", 0),
        ("..", 1),
        ("..", 2),
        ("../../out", 3),
    ]
    assert torch.load(folder / "scenes" / "isaaclab.pt", weights_only=True)["num_original_scenes"] == 4
    assert convert(out, "--out", str(generated)) == 1 and "not a training set" in capsys.readouterr().err


def test_a_crowded_scene_keeps_what_is_nearest(generated, capsys):
    assert (check(generated), convert(generated, "--objects", "1")) == (0, 0)
    assert "in 2 clips with over 1 object, only the nearest are kept" in capsys.readouterr().err
    assert [load(path)["scene_objects"] for path in (generated / "protomotions" / "tasks").iterdir()] == [["Chair"]] * 4


def test_a_side_of_the_split_with_no_scene_is_explained(generated, capsys):
    assert (check(generated), convert(generated)) == (0, 0)
    assert "there is no" not in capsys.readouterr().err
    shutil.rmtree(generated / TEST)
    assert convert(generated) == 0
    assert "there is no motions_test.yaml, since scenes are split whole" in capsys.readouterr().err
    assert not (generated / "protomotions" / "motions_test.yaml").exists()


def test_an_output_with_no_clip_is_not_sent_back_to_generate(exported, tmp_path, capsys):
    assert main(["export", str(exported / "rooms"), "--out", str(tmp_path), "--action", "lie", "--jobs", "0"]) == 3
    assert (check(tmp_path), convert(tmp_path)) == (1, 1)
    assert capsys.readouterr().err.count("holds no clip, since its export accepted nothing") == 2


def test_checking_one_scenes_folder_says_that_no_verdict_is_kept(generated, capsys):
    assert check(generated / TEST) == 0
    assert f"not kept; for the table, the report and convert, check {generated}\n" in capsys.readouterr().err


def test_an_edited_table_is_set_aside_and_a_damaged_clip_costs_only_itself(generated, capsys):
    mine = (generated / "clips.jsonl").read_text().replace('"train"', '"test"')
    (generated / "clips.jsonl").write_text(mine)
    (generated / CLIPS[0] / "meta.json").write_text("{")
    (generated / CLIPS[1] / "primitive_constraints.json").write_text("{")
    assert check(generated) == 1
    said = capsys.readouterr().err
    assert f"{CLIPS[0]}: meta.json: invalid JSON" in said and f"{CLIPS[1]}: primitive_constraints.json: invalid" in said
    assert statuses(generated) == ["unreadable", "unreadable", "passed", "passed"]
    assert (generated / "set_aside" / "001" / "clips.jsonl").read_text() == mine


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["generate", "{out}/nothing"], "no such folder"),
        (["generate", f"{{out}}/{CLIPS[0]}"], "name the whole output"),
        (["generate", "{out}", "--kimodo", "{out}"], "holds no kimodo_gen. Name it with --kimodo"),
        (["generate", "{out}", "--gpus", "0", "--scheduler", "tcp://127.0.0.1:1"], "--gpus is for this machine"),
        (["generate", "{out}", "--model", "Kimodo-G1-RP"], "needs Kimodo-SOMA-RP"),
        (["convert", "{out}", "{out}/../out2", "--to", "protomotions"], "no such folder"),
        (["convert", f"{{out}}/{TEST}", "--to", "protomotions"], "only a part of an output; name the whole output"),
        (["check", "{out}2", "--repair"], "no such folder"),
        (["check", "{out}2"], "no such file or folder"),
        (["check", "{out}"], "run generate on it first"),
        (["check", "{out}", "--plot", "a.png"], "checked alone"),
        (["check", f"{{out}}/{CLIPS[0]}", "--repair"], "are for the whole --out"),
        (["convert", "{out}", "--to", "usd"], "name one of its clips"),
    ],
)
def test_a_mistake_gets_one_line(out, capsys, arguments, said):
    assert main([argument.format(out=out) for argument in arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line
