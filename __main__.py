"""The `smart-sockets` command."""

import sys

from .core import cli


def main() -> int:
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
