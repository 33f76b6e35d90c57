"""The release, and the version of every file format that it writes."""

VERSION = "0.2.0"
FORMAT = 1
SOCKET_STAMP = "socket_format"
"""The property that makes a node of an engine's file a socket. It holds the format."""
