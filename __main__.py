"""The `smart-sockets` command."""

import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> int:
    # Python looks for cycles after every 700 new objects, and loading modules makes many that all stay.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from .addon.character.studio import BlenderStudio
    from .addon.reading.file_readers import BLENDER_READERS
    from .core.commands import cli
    from .core.commands.host import Host

    return cli.main(host=Host(readers=BLENDER_READERS, studio=BlenderStudio()))


if __name__ == "__main__":
    sys.exit(main())
