"""How much input is taken. Each limit is far above real use, and input past it is refused before any long work."""

from .errors import SmartSocketsError

MAX_SCENE_FILE_BYTES = 2 * 1024**3  # also all that is read of one folder or zip, unpacked
MAX_JSON_BYTES = 64 * 1024**2
MAX_JSON_VALUES = 5_000_000  # parsed, each takes dozens of bytes
MAX_XML_BYTES = 64 * 1024**2  # of a URDF or an MJCF file, with all that it includes
MAX_MODEL_FILES = 1_000
MAX_MODEL_ELEMENTS = 50_000
MAX_TRIANGLES = 20_000_000  # counting every instance
MAX_OBJECTS = 100_000
MAX_TOUCHING_PAIRS = 2_000_000  # of objects' boxes, as 2,000 objects in one place make
MAX_NESTING = 100  # of parented objects, and of JSON values
MAX_COORDINATE = 1e7  # metres from the origin
MAX_ZIP_MEMBERS = 20_000
MAX_ZIP_INDEX_BYTES = 8 * 1024**2  # the list of its members
MAX_ZIP_RATIO = 100  # unpacked to packed; meshes reach about 5
MAX_ROOMS = 1_000
MAX_WALLS = 5_000
MAX_DOORS = 2_000
MAX_DOORS_A_WALL = 50
MAX_HINTS = 10_000  # objects or tasks in a hint file
MAX_PATH_POINTS = 10_000
MAX_PATH_METRES = 200.0
MAX_SLOTS = 10_000
MAX_ACTORS = 1_000
MAX_ROUTE_METRES = 50.0  # from the start point to the seat, in a straight line
MAX_BONES = 5_000
MAX_FRAMES = 54_000  # of one motion: half an hour
MAX_MOTION_BYTES = 512 * 1024**2  # a BVH or CSV file, or one array of an NPZ file, unpacked


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise SmartSocketsError(f"{count:,} {things} are past the limit of {limit:,}")
