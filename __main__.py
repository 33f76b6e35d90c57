"""The `smart-sockets` command."""

import sys

from .addon.character.studio import BlenderStudio
from .addon.reading.file_readers import BLENDER_READERS
from .core.commands import cli
from .core.commands.host import Host


def main() -> int:
    return cli.main(host=Host(readers=BLENDER_READERS, studio=BlenderStudio()))


if __name__ == "__main__":
    sys.exit(main())
