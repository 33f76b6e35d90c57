"""The release, and the version of every file format that it writes."""

VERSION = "0.1.0"
FORMAT = 1
