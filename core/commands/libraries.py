"""Reading a motion library for a command."""

from pathlib import Path

from ..base import asset_cache
from ..body.skeleton import Skeleton
from ..motion.matching.library import Library, read_library
from .host import warn


def library_with_warnings(folder: str | Path, skeleton: Skeleton, cache: str | None = None) -> Library:
    with asset_cache.kept_in(cache):
        library = read_library(folder, skeleton)
    for warning in library.warnings:
        warn(warning)
    return library
