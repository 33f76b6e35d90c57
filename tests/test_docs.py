"""Every link, anchor, picture and source path in the manual leads somewhere."""

import re

import pytest

from support import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
MADE_BY_THE_READER = {"core/body/data/heavy.json", "core/body/data/heavy_spheres.json"}
_FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
_SOURCE_PATH = re.compile(
    r"(?<![\w./-])(?:core|addon|operators|panels|tests|benchmarks|sample_scenes|docs|\.ci)/[\w./-]*"
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def prose_of(page):
    return _FENCED.sub("", page.read_text(encoding="utf-8"))


def links_in(page):
    """Each relative link or picture, as a file and an anchor."""
    targets = (target.partition("#") for target in re.findall(r"\]\(([^)]+)\)", prose_of(page)) if "://" not in target)
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in targets]


def anchors_in(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    return [
        f"{file.name}#{anchor}" if anchor else file.name
        for file, anchor in links_in(page)
        if not file.exists() or (anchor and anchor not in anchors_in(file))
    ]


def missing_paths(page):
    """A path that goes on with a placeholder, as `core/commands/<name>.py` does, counts up to there."""
    paths = _SOURCE_PATH.findall(page.read_text(encoding="utf-8"))
    return [path for path in paths if not (ROOT / path.rstrip(".")).exists() and path not in MADE_BY_THE_READER]


@each_page
def test_links_resolve(page):
    assert broken_links(page) == []


@each_page
def test_source_paths_exist(page):
    assert missing_paths(page) == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(DOCS.rglob("*.md")) - {file for file, _ in links_in(index)} == {index}


def test_every_picture_is_shown():
    assert set((DOCS / "pictures").iterdir()) <= {file for page in PAGES for file, _ in links_in(page)}


def test_what_leads_nowhere_is_seen(tmp_path):
    page = tmp_path / "page.md"
    text = "# A `title`\n[a](#a-title) [b](#other) ![c](gone.png) [d](https://example.org) `core/api.py` `core/gone.py`"
    page.write_text(text, encoding="utf-8")
    assert broken_links(page) == ["page.md#other", "gone.png"]
    assert missing_paths(page) == ["core/gone.py"]
