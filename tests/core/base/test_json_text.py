"""Our JSON text, against the standard library's."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smart_sockets.core.base.json_text import json_text

TEXT = st.text(st.sampled_from('a,[]"é\n\ud800'))
LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT


@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=3)))
def test_any_document_is_ascii_and_reads_back(document):
    assert json.dumps(json.loads(json_text(document).encode("ascii"))) == json.dumps(document)


def test_a_table_has_a_line_for_each_row():
    document = {"at": (np.float64(0.5), 2), 3: [[1, 2], [3, 4]], "poses": [[[1], [2]], [[3], [4]]]}
    assert json_text(document).splitlines() == [
        *("{", ' "at": [0.5, 2],', ' "3": [', "  [1, 2],", "  [3, 4]", " ],"),
        *(' "poses": [', "  [[1],[2]],", "  [[3],[4]]", " ]", "}"),
    ]


@pytest.mark.parametrize("document", [float("inf"), [1.0, float("nan")], {"rows": [[1.0], [np.float64("inf")]]}])
def test_a_number_that_json_lacks_is_refused(document):
    with pytest.raises(ValueError, match="Out of range"):
        json_text(document)
