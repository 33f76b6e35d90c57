from importlib.util import find_spec

import pytest
from hypothesis import settings

import smart_sockets
from smart_sockets.core.base.compute import start_quietly
from support import SAMPLE_ROOM

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
start_quietly()
# These import the add-on's modules, which need bpy even to load.
collect_ignore_glob = [] if find_spec("bpy") else ["addon/motion/*.py", "operators/*.py"]


@pytest.fixture(scope="session")
def sample_result():
    return smart_sockets.plan_scene(smart_sockets.read_scene(SAMPLE_ROOM))


@pytest.fixture(scope="session")
def sample_export(sample_result, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "living_room"
    smart_sockets.write_scene(sample_result, folder)
    return folder


@pytest.fixture
def blender():
    """Real bpy with the extension enabled, on an empty file."""
    why = "bpy needs Python 3.11 or 3.13, and the system libraries that .ci/run lists"
    bpy = pytest.importorskip("bpy", reason=why, exc_type=ImportError)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    smart_sockets.register()
    yield bpy
    smart_sockets.unregister()
