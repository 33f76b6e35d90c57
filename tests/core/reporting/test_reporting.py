"""The overview, the thumbnails, and the batch's page in a real browser."""

import json
import shutil
import tracemalloc
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import mujoco
import numpy as np
import pytest
from PIL import Image
from report_page import CHROMIUM, ask_chromium
from scipy.signal import correlate

import smart_sockets
from smart_sockets.core.base.stepwise import finish
from smart_sockets.core.reporting import palette
from smart_sockets.core.reporting.batch_page import write_batch_page
from smart_sockets.core.reporting.lettering import lettered
from smart_sockets.core.reporting.overview import draw_overview, storeys_of
from support import chair, load, placed, scene_of, slab, table, thing

MARKUP = '<b>"&'
SCRIPT = "</script><!-- 椅子 #%?"
needs_chromium = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


def share_of(picture, colour, within=12):
    return (np.abs(np.asarray(picture.convert("RGB"), int) - colour).max(axis=2) <= within).mean()


def shows(picture, text):
    """Whether the text stands anywhere in the picture, in faint letters of the usual size."""
    ink = np.asarray(lettered(text, 12), float)[:, :-2] / 255
    expected = palette.PAPER[0] + ink * (palette.FAINT[0] - palette.PAPER[0])
    red = np.asarray(picture.convert("RGB"), float)[..., 0]
    window = np.ones_like(expected)
    squared = correlate(red**2, window, "valid") - 2 * correlate(red, expected, "valid") + (expected**2).sum()
    return squared.min() < expected.size


def row(folder, status="accepted", **more):
    return {"scene": f"rooms/{folder}.glb", "folder": folder, "status": status, "seconds": 1.0, **more}


@pytest.fixture(scope="module")
def out(tmp_path_factory, sample_export):
    """A batch with every status."""
    out = tmp_path_factory.mktemp("batch")
    shutil.copytree(sample_export, out / "living_room")
    for folder, scene in {
        SCRIPT.replace("/", ""): scene_of(thing(MARKUP, chair())),
        "bare": scene_of(T=table()),
    }.items():
        smart_sockets.write_scene(smart_sockets.plan_scene(scene), out / folder)
    rows = [
        row("living_room", accepted=8, rejected=1),
        row(SCRIPT.replace("/", ""), accepted=1, warnings=[SCRIPT]),
        row("bare", "nothing_accepted"),
        row("deleted", accepted=2),
        *(row(f"cut{n}", "failed", failure="bad_input", error=f"rooms/cut{n}.glb: ends at byte {n}") for n in (7, 80)),
        row("slow", "failed", failure="timeout", error=MARKUP),
    ]
    write_batch_page(out, rows)
    return out


def test_every_slot_has_a_small_thumbnail_in_the_colour_of_its_verdict(sample_export):
    report = load(sample_export / "report.json")
    assert "overview.png" in report["files"] and Image.open(sample_export / "overview.png").width > 600
    assert {entry["status"] for entry in report["primitives"]} == {"accepted", "rejected"}
    for number, entry in enumerate(report["primitives"], 1):
        path = sample_export / "thumbnails" / f"{number}.webp"
        red, green, _ = np.asarray(Image.open(path).convert("RGB"), int).T
        assert ((green - red > 25).mean() > 0.03) == (entry["status"] == "accepted"), entry["id"]
        assert path.stat().st_size < 3000


def test_the_overview_puts_each_mark_where_it_is_in_the_room(sample_result):
    picture = finish(draw_overview(sample_result))
    ((storey,), _) = finish(storeys_of(sample_result))
    east, north = storey.plan.pixels(np.eye(3)[:2]) - storey.plan.pixels(np.zeros(3))
    assert east[0] > 0 > north[1] and east[0] == pytest.approx(-north[1])

    def around(point_world):
        x, y = np.round(storey.plan.pixels(point_world)).astype(int) + 16
        return picture.crop((x - 4, y - 4, x + 5, y + 5))

    for slot in sample_result.slots:
        if slot.accepted:
            assert share_of(around(slot.timeline.root_keys[0].position), palette.ROUTE, 50), slot.slot.id
            assert share_of(around(slot.pose.at("Head")), palette.ACCEPTED_BODY), slot.slot.id
        else:
            assert share_of(around(slot.reasons[0].point_world), palette.REJECTED, 50), slot.slot.id


def test_each_storey_gets_a_plan_even_far_from_the_origin():
    def storey(name, z):
        where = placed(5000, -7000, z)
        return thing(f"{name} floor", slab(5), where), thing(f"{name} chair", chair(), where)

    storeys, left_out = finish(storeys_of(smart_sockets.plan_scene(scene_of(*storey("low", 0), *storey("high", 3)))))
    seen = [(round(one.floor, 2), [marks.result.slot.object for marks in one.slots]) for one in storeys]
    assert (seen, left_out) == ([(3, ["high chair"]), (0, ["low chair"])], 0)
    assert all(share_of(one.picture, palette.SOCKETED, 25) > 0.002 for one in storeys)


def test_a_long_corridor_does_not_shrink_the_room():
    scene = scene_of(Chair=chair(), Corridor=[((4, -18, 0), (4.2, 18, 2.6))])
    (storey,), _ = finish(storeys_of(smart_sockets.plan_scene(scene)))
    assert storey.plan.grid.cell < 0.01


def test_a_scene_with_nothing_to_try_is_drawn_with_its_warning():
    scene = scene_of(thing("桌子\n" + "x" * 300, table()))
    plain, warned = (
        finish(draw_overview(smart_sockets.plan_scene(replace(scene, warnings=w)))) for w in ((), ("Odd " * 99,))
    )
    assert plain.size == warned.size
    assert shows(plain, "No socket was found") and shows(warned, "No socket was found")
    assert shows(warned, "Warning: Odd") and not shows(plain, "Warning: Odd")


def test_markup_in_a_name_stays_text_in_the_mjcf(out):
    (path,) = out.glob("<*/sit_*/scene.xml")
    assert mujoco.MjModel.from_xml_path(str(path)).body(f"object:{MARKUP}").id > 0


@needs_chromium
def test_the_page_counts_filters_and_shows_names_as_text(out):
    seen = ask_chromium(
        out / "report.html",
        f"""
        const texts = (selector) => all(selector).map((node) => node.innerText);
        const click = (selector) => (all(selector)[0].click(), texts(".scene h3"));
        const seen = {{
          totals: texts(".total strong"), objects: texts(".object"), notes: texts(".note"), errors: texts(".error"),
          failures: texts("#failures strong"), bold: all("b").length, pictures: all("img").map((i) => i.naturalWidth),
          links: all("a").map((a) => a.getAttribute("href")),
        }};
        seen.failed = click(".total.failed");
        seen.blocked = [click("#reasons [data-value=penetration]"), texts(".object"), location.hash];
        click("#clear");
        choose("search", {json.dumps(MARKUP.upper())});
        return {{ ...seen, searched: texts(".scene h3") }};
        """,
    )
    assert seen["totals"] == ["7", "3", "1", "3"] and seen["failures"] == ["2", "1"]
    assert MARKUP in seen["objects"] and MARKUP in seen["errors"] and not seen["bold"]
    assert seen["notes"][0] == f"Warning: {SCRIPT}" and "No socket" in seen["notes"][1]
    assert seen["notes"][2].startswith("No details: deleted")
    assert seen["objects"][0] == "BlockedChair"
    assert seen["pictures"] == [112] * 13
    assert seen["failed"] == ["cut7", "cut80", "slow"]
    assert seen["blocked"] == [["living_room"], ["BlockedChair"], "#reason=penetration"]
    assert seen["searched"] == [SCRIPT.replace("/", ""), "slow"]
    assert {link for link in seen["links"] if not (out / unquote(link)).exists()} == {"./deleted/"}


@needs_chromium
def test_ten_thousand_scenes_are_shown_a_page_at_a_time(out, tmp_path):
    for number in range(0, 10_000, 50):
        (tmp_path / f"room{number}").symlink_to(out / "living_room")
    rows = [
        row(f"room{n}", "failed", error="it broke") if n % 50 else row(f"room{n}", accepted=8, rejected=1)
        for n in range(10_000)
    ]
    peaks = []
    for _ in range(2):  # Python's own table of names, of several MB, may be rebuilt during one of them
        tracemalloc.start()
        page = write_batch_page(tmp_path, rows)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert min(peaks) < 2**20 < page.stat().st_size / 3
    total, nodes, last, found = ask_chromium(
        page,
        """
        const text = (selector) => all(selector).at(-1).innerText;
        const total = text("#found");
        choose("status", "accepted");
        for (let page = 1; page < 8; page++) all(".pager button")[1].click();
        const seen = [total, all("body *:not(script)").length, text(".scene h3")];
        choose("search", "room995");
        return [...seen, text("#found")];
        """,
    )
    assert total.startswith("10,000 of 10,000") and nodes < 3000
    assert (last, found) == ("room9950", "1 of 10,000 scenes, with 12 slots")


@pytest.mark.parametrize("content", [b"", b"[]", b'{"primitives": [1, {"reasons": 2, "id": null}], "files": 3}'])
def test_a_damaged_report_does_not_cost_the_page(tmp_path, content):
    (tmp_path / "room").mkdir()
    (tmp_path / "room" / "report.json").write_bytes(content)
    page = write_batch_page(tmp_path, [row("room", warnings=["\ud800"]), row("next")]).read_text()
    assert "rooms/room.glb" in page and "rooms/next.glb" in page
    assert f'"unread":{json.dumps(str(Path("room", "report.json")))[:-1]}: ' in page
