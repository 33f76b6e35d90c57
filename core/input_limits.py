"""How much input is taken. Each limit is far above real use, and input past it is refused before any long work."""

MAX_SCENE_FILE_BYTES = 2 * 1024**3
MAX_JSON_BYTES = 64 * 1024**2
MAX_TRIANGLES = 20_000_000  # counting every instance
MAX_OBJECTS = 100_000
MAX_NESTING = 100  # of parented objects, and of JSON values
MAX_COORDINATE = 1e7  # metres from the origin
MAX_SLOTS = 10_000
MAX_ROUTE_METRES = 50.0  # from the start point to the seat, in a straight line
