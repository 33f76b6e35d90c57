import json

import pytest

from smart_sockets import Shot, ShotActor, ShotBody, ShotStep, SmartSocketsError, find_slots, read_shot, write_shot
from support import ROOT, chair, scene_of

SCENE = scene_of(Chair=chair())
SIT = {"action": "sit", "object": "Chair"}


def saved(tmp_path, document, encoding="utf-8"):
    (tmp_path / "shot.json").write_text(json.dumps(document, ensure_ascii=False), encoding=encoding)
    return tmp_path / "shot.json"


def test_a_shot_reads_back_after_its_folder_has_moved(tmp_path):
    def shot(folder):
        steps = (
            ShotStep("sit", "Chair", "slot0", "slouched", seconds=4.5, start_frame=12),
            ShotStep("wait_for", actor="Zoë <&>", step=1),
            ShotStep("walk_to", spot=(1.0, 2.0), heading_degrees=0.0),
        )
        body = ShotBody(character=str(tmp_path / folder / "ada.glb"), bones={"hips": "Root"})
        other = ShotActor("Zoë <&>", (ShotStep("wait", seconds=1),), start=(0.0, 1.0), walk_speed=0.8)
        return Shot((ShotActor("Ada", steps, body=body), other), find_slots(SCENE).slots)

    write_shot(tmp_path / "here" / "shot.json", shot("here"))
    (tmp_path / "here").rename(tmp_path / "there")
    read = read_shot(tmp_path / "there" / "shot.json", SCENE)
    assert read.actors == shot("there").actors
    assert [slot.id for slot in read.sockets] == ["sit:Chair:slot0"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_is_read_as_people_type_and_save_it(tmp_path, encoding):
    step = {"action": "Sit", "object": "Chair", "style": "Chin on hand"}
    shot = read_shot(saved(tmp_path, {"actors": [{"name": "Zoë", "steps": [step]}]}, encoding), SCENE)
    assert shot == Shot((ShotActor("Zoë", (ShotStep("sit", "Chair", style="chin_on_hand"),)),))


@pytest.mark.parametrize(
    ("actors", "message"),
    [
        ([], "actors.*empty"),
        ([{"name": "A", "steps": [SIT]}] * 2, "two actors are named 'A'"),
        ([{"name": "A", "steps": [SIT | {"objekt": "B"}]}], "objekt"),
        ([{"name": "A", "steps": [SIT, {"action": "sitt"}]}], "A, step 2.*sit"),
        ([{"name": "A", "steps": [SIT | {"spot": [1, 2]}]}], "sit takes no spot"),
        ([{"name": "A", "steps": [SIT, {"action": "wait"}]}], "wait needs its seconds"),
        ([{"name": "A", "steps": [SIT, {"action": "wait_for", "actor": "B"}]}], "other actor"),
        ([{"name": "A", "steps": [SIT], "start": [1]}], r"\[x, y\]"),
        ([{"name": "A", "steps": [SIT] * 25}], "limit of 24"),
        ([{"name": "A"}], "needs a start"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, actors, message):
    with pytest.raises(SmartSocketsError, match=f"shot.json.*{message}"):
        read_shot(saved(tmp_path, {"actors": actors}), SCENE)


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(SmartSocketsError, match="format"):
        read_shot(saved(tmp_path, {"format": 99, "actors": [{"name": "A", "steps": [SIT]}]}))


def test_the_sample_reads():
    assert [actor.name for actor in read_shot(ROOT / "sample_scenes" / "dinner.shot.json").actors][-1] == "Dev"
