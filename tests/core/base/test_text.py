"""Bytes become the text that was saved, even in files too short for statistics."""

import pytest

from smart_sockets.core.base.files import to_text

WESTERN = ["a", "é", "Canapé", "Größe", "ÅÄÖ", "Ø45 m²", "chaise_œ", "“€”"]
OTHERS = ["椅子", "стул", "イス", "كرسي", "🪑"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"]


def triangle_named(name):
    return f"o {name}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_a_short_file_keeps_its_names(encoding):
    texts = [triangle_named(name) for name in WESTERN + (OTHERS if encoding in UNICODE else [])]
    assert [to_text(text.encode(encoding)) for text in texts] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_name_far_into_a_file_decides_its_encoding(encoding):
    text = "v 0.5 1.25 3\n" * 50_000 + triangle_named("Canapé")
    assert to_text(text.encode(encoding)) == text


def test_binary_data_can_still_be_told_from_text():
    assert "\0" in to_text(b"solid cube".ljust(80) + bytes(range(256)))
    assert to_text(b"") == ""
