"""A mistake in an interaction's file is named with the file and its place."""

import shutil

import pytest

from smart_sockets.core.base.errors import FileError
from smart_sockets.core.interactions.catalogue import DATA, default_interaction, read_interaction


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"follows"', '"folows"', "no key of anchor is named 'folows' (choose from: follows"),
        ('"approach"', '"aproach"', "role is 'aproach' (choose from: approach"),
        ('"format": 1', '"format": 2', "this release reads up to 1"),
        ('"label":', '"label"', "invalid JSON at line"),
    ],
)
def test_mistakes_are_named(old, new, message, tmp_path):
    path = tmp_path / "mine.json"
    shutil.copytree(DATA / "styles", tmp_path / "styles")
    text = (DATA / f"{default_interaction().name}.json").read_text(encoding="utf-8")
    path.write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(FileError) as caught:
        read_interaction(path)
    assert str(caught.value).startswith(str(path)) and message in str(caught.value)
