"""Keeps the catalogue in step with the folder of the user's interactions. It loads nothing heavy."""

import os
from pathlib import Path

from bpy.types import Context

from ...core.base.files import status_of
from ...core.interactions.catalogue import own_interactions, set_own_interactions
from ...core.interactions.own_files import read_folder
from ..preferences import preferences_in


class OwnFolder:
    """`faults` say which files are left out, and why. The others are still used."""

    def __init__(self) -> None:
        self.faults: tuple[str, ...] = ()
        self._without_preferences = ""
        self._files: tuple[Path, ...] = ()
        self._seen: object = self._signature(None)

    def folder(self, context: Context) -> Path | None:
        preferences = preferences_in(context)
        named = preferences.interactions if preferences else self._without_preferences
        return Path(os.path.expanduser(named)) if named else None  # noqa: PTH111 (it never raises)

    def choose(self, context: Context, folder: Path) -> None:
        if (preferences := preferences_in(context)) is None:
            self._without_preferences = str(folder)
        else:
            preferences.interactions = str(folder)
            context.preferences.is_dirty = True

    def catch_up(self, context: Context) -> set[str]:
        """Read the folder again if it has changed, and name the interactions that came, went or are different."""
        folder = self.folder(context)
        if self._signature(folder) == self._seen:
            return set()
        before = dict(own_interactions())
        by_file, self._files, faults = ({}, (), ()) if folder is None else read_folder(folder)
        self._seen = self._signature(folder)
        self.faults = tuple(map(str, faults))
        set_own_interactions(by_file.values())
        after = own_interactions()
        return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}

    def _signature(self, folder: Path | None) -> object:
        return folder and (folder, *map(status_of, (folder, *self._files)))
