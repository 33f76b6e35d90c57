"""Imports point one way, and the package lists what it holds."""

import ast
import subprocess
import sys
import tomllib
from graphlib import CycleError, TopologicalSorter

import pytest

import smart_sockets
from support import ROOT, chair, scene_of, slab, write_glb

# A module may import from its own line, and from those above it.
LAYERS = [
    "core.base",
    "core.interactions core.settings",
    "core.schemas core.shot",
    "core.scene core.body core.sockets",
    "core.plan core.physics",
    "core.solver",
    "core.retarget",
    "core.settings_file core.actions",
    "core.results core.shot_plans core.kimodo",
    "core.reporting core.simulation",
    "core.export",
    "core.motion",
    "core.planning",
    "core.batch core.api core.clip_api",
    "core.commands",
    "addon.__init__ addon.screen addon.preferences addon.kernels addon.load_kernels",
    "addon.storage addon.handles",
    "addon.reading addon.character addon.importing",
    "addon.motion",
    "addon.live addon.engines",
    "addon.session",
    "addon.viewport addon.watch",
    "addon.registration",
    "operators",
    "panels",
]
RANK = {name: rank for rank, line in enumerate(LAYERS) for name in line.split()}
MODULES = sorted(path for top in ("core", "addon", "operators", "panels") for path in (ROOT / top).rglob("*.py"))


def rank_of(parts):
    return RANK.get(".".join(parts[:2]), RANK.get(parts[0]))


def name_of(path):
    return path.relative_to(ROOT).with_suffix("").parts


def imported_by(node, parts):
    """What a relative import names, each as its module's parts and then its own name."""
    base = (*parts[: len(parts) - node.level], *(node.module.split(".") if node.module else ()))
    return [(*base, alias.name) for alias in node.names]


def circle_among(sources):
    """`sources` has each module's text by its parts. A package's own module ends in `__init__`."""
    graph = {parts: set() for parts in sources}
    for parts, source in sources.items():
        for node in ast.walk(ast.parse(source)):
            for name in imported_by(node, parts) if isinstance(node, ast.ImportFrom) and node.level else ():
                places = (name, (*name, "__init__"), name[:-1], (*name[:-1], "__init__"))
                graph[parts].add(next(place for place in places if place in sources))
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return {".".join(parts) for parts in error.args[1]}
    return None


@pytest.mark.parametrize(
    "path", [path for path in MODULES if path != ROOT / "core" / "__init__.py"], ids=lambda p: p.stem
)
def test_imports_point_down(path):
    parts = name_of(path)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            assert max(map(rank_of, imported_by(node, parts))) <= rank_of(parts), ast.unparse(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            banned = {"smart_sockets"} | ({"bpy", "mathutils", "gpu", "bmesh"} if parts[0] == "core" else set())
            assert not {name.split(".")[0] for name in names} & banned


def test_no_imports_form_a_circle():
    assert (
        circle_among({name_of(path): path.read_text(encoding="utf-8") for path in (*MODULES, *ROOT.glob("*.py"))})
        is None
    )


def test_a_circle_is_seen_through_a_function_and_a_package():
    sources = {("p", "__init__"): "from .a import x", ("p", "a"): "from . import b", ("p", "b"): ""}
    assert circle_among(sources) is None
    assert circle_among(sources | {("p", "b"): "def f():\n from . import x"}) == {"p.__init__", "p.a", "p.b"}


def test_a_circle_is_seen_through_an_import_that_only_a_type_checker_reads():
    sources = {("p", "a"): "from .b import B", ("p", "b"): "if TYPE_CHECKING:\n from .a import A"}
    assert circle_among(sources) == {"p.a", "p.b"}


def test_only_the_surroundings_choose_obstacles():
    def builds_obstacles(path):
        calls = (node for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if isinstance(node, ast.Call))
        return any(ast.unparse(call.func).rpartition(".")[2] == "Obstacles" for call in calls)

    assert [name_of(path) for path in MODULES if builds_obstacles(path)] == [("core", "scene", "surroundings")]


@pytest.mark.parametrize("folder", ["core", "addon"])
def test_at_most_ten_modules_lie_loose(folder):
    assert len(list((ROOT / folder).glob("*.py"))) <= 10


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(("smart_sockets", *path.parent.relative_to(ROOT).parts)) for path in MODULES}
    assert set(listed) == found | {"smart_sockets"}


def test_the_manifest_has_the_packages_version():
    assert tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"] == smart_sockets.__version__


def test_help_loads_no_heavy_library():
    script = "import sys, smart_sockets.core.commands.cli as c; c.main(['export', '-h']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "--sockets" in loaded
    assert not {"numpy", "warp", "scipy", "bpy"} & set(loaded)


def test_a_plain_export_loads_no_slow_library(tmp_path):
    room = scene_of(Chair=chair(), Floor=slab())
    write_glb(room, tmp_path / "room.glb")
    script = "import sys, smart_sockets.__main__ as command; print(command.main(), *sys.modules)"
    arguments = ["export", tmp_path / "room.glb", "--out", tmp_path / "out", "--jobs", "0", "--no-cache"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    status, *loaded = done.stdout.splitlines()[-1].split()
    assert status == "0" and "warp" in loaded
    slow = {"trimesh", "mujoco", "bpy", *(f"scipy.{name}" for name in ("ndimage", "spatial", "sparse", "special"))}
    assert not slow & set(loaded)
