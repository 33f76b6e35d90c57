"""Only core/actions knows which actions there are. All else asks an interaction's data."""

import ast
import re

import pytest

from smart_sockets.core.interactions.catalogue import interactions
from support import ROOT

# At most six, each for a name that was public before interactions were data.
MAY_NAME_ONE = {
    "core/scene/readers/hints.py": "a key of SAGE's files",
    "core/solver/definitions.py": "the limit on how far the trunk leans",
}
SOURCES = sorted(
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.py", "core/**/*.py", "addon/**/*.py", "operators/**/*.py", "panels/**/*.py")
    for path in ROOT.glob(pattern)
    if not path.is_relative_to(ROOT / "core" / "actions")
)


def names_in(source):
    """Strings that use a name as code would. Docstrings, longer words and sentences are only English."""
    tree = ast.parse(source)
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    names = "|".join(interactions())
    pattern = re.compile(rf"(?<![\w ])({names})(?![\w ])|\b({names}):\S")
    strings = (node for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return [node.value for node in strings if id(node) not in docstrings and pattern.search(node.value)]


def test_no_action_is_named_outside_the_actions():
    found = {path: named for path in SOURCES if (named := names_in((ROOT / path).read_text(encoding="utf-8")))}
    assert {path: named for path, named in found.items() if path not in MAY_NAME_ONE} == {}
    assert found.keys() == MAY_NAME_ONE.keys()
    assert len(MAY_NAME_ONE) <= 6


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        ("x = slot.action == 'sit'", True),
        ("x = {'lean': 1}", True),
        ("x = f'pickup:{name}'", True),
        ("x = 'as in sit:Sofa'", True),
        ("x = 'carry_gap'", False),
        ("x = 'a place to stand in'", False),
        ("'''sit'''", False),
    ],
)
def test_a_name_is_seen_wherever_code_would_put_it(source, is_found):
    assert bool(names_in(source)) == is_found
