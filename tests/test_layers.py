"""Imports point one way, and the package lists what it holds."""

import ast
import subprocess
import sys
import tomllib

import pytest

import smart_sockets
from support import ROOT

# A module may import from its own line, and from those above it.
LAYERS = [
    "core.version core.errors core.arrays core.input_limits core.stepwise core.words core.extras",
    "core.coordinates core.rotations core.files core.drafts core.json_entry core.compute core.asset_cache",
    "core.schemas core.settings",
    "core.scene",
    "core.body",
    "core.sockets",
    "core.motion core.physics core.motion_files",
    "core.validation",
    "core.settings_file",
    "core.actions",
    "core.results",
    "core.reporting core.simulation",
    "core.preview core.matching",
    "core.solving core.export",
    "core.review",
    "core.chains",
    "core.pipeline",
    "core.batch core.warm_up core.variants core.generating core.placed_motions",
    "core.api",
    "core.commands",
    "core.cli",
    "addon",
    "operators",
    "panels",
]
RANK = {name: rank for rank, line in enumerate(LAYERS) for name in line.split()}
MODULES = sorted(path for top in ("core", "addon", "operators", "panels") for path in (ROOT / top).rglob("*.py"))


def rank_of(parts):
    return RANK.get(".".join(parts[:2]), RANK.get(parts[0]))


@pytest.mark.parametrize(
    "path", [path for path in MODULES if path != ROOT / "core" / "__init__.py"], ids=lambda p: p.stem
)
def test_imports_point_down(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = (*parts[: len(parts) - node.level], *(node.module.split(".") if node.module else ()))
            for alias in node.names:
                assert rank_of((*base, alias.name)) <= rank_of(parts), ast.unparse(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            banned = {"smart_sockets"} | ({"bpy", "mathutils", "gpu", "bmesh"} if parts[0] == "core" else set())
            assert not {name.split(".")[0] for name in names} & banned


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(("smart_sockets", *path.parent.relative_to(ROOT).parts)) for path in MODULES}
    assert set(listed) == found | {"smart_sockets"}


def test_the_manifest_has_the_packages_version():
    assert tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"] == smart_sockets.__version__


def test_every_public_name_resolves(blender):
    assert all(getattr(smart_sockets, name) is not None for name in smart_sockets.__all__)
    with pytest.raises(AttributeError):
        _ = smart_sockets.nothing


def test_help_loads_no_heavy_library():
    script = "import sys, smart_sockets.core.cli as c; c.main(['export', '-h']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "--sockets" in loaded
    assert not {"numpy", "warp", "scipy", "bpy"} & set(loaded)
