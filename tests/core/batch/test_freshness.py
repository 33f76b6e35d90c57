"""Which files decide whether an export is still fresh."""

import json

import pytest

from smart_sockets.core.batch.freshness import files_named_in


@pytest.mark.parametrize("name", ["hero.gltf", "HERO.GLTF"])
def test_a_characters_buffer_counts_among_the_inputs(name, tmp_path):
    character = tmp_path / name
    character.write_text(json.dumps({"asset": {"version": "2.0"}, "buffers": [{"uri": "hero.bin", "byteLength": 4}]}))
    (tmp_path / "hero.bin").write_bytes(bytes(4))
    assert [file.name for file in files_named_in({"character": str(character)})] == [name, "hero.bin"]
