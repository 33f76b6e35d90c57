"""Putting new output in the place of earlier output, without losing anything of the user's.

Only our own files are replaced, one at a time, and no folder moves. So a program that is writing a motion there,
or that works in a clip's folder, is not disturbed.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..base.files import digest_of_file
from ..base.ledger import LEDGER_FILE, Ledger, Origin, files_in
from ..base.set_aside import SET_ASIDE_FOLDER, SetAside
from ..base.words import listed
from ..kimodo.folder import keys_digest_in
from ..kimodo.names import CONSTRAINTS_FILE, META_FILE
from ..kimodo.stale import STALE_FILE, mark_stale, unmarked_in
from ..physics.furniture import MESHES_FOLDER
from .soundness import holds_json, is_sound

_KIMODO_FILES = (CONSTRAINTS_FILE, META_FILE)


def put_in_place(fresh: Path, folder: Path, earlier: Ledger, *, report: str, origin: Origin | None = None) -> list[str]:
    """Move the files of `fresh` into `folder`, and return what the user should hear about their own work there.

    `earlier` is what we wrote there before. `report` names the file that describes the rest, and so comes last.
    """
    arriving = Ledger.of_new(fresh, earlier.generator, origin)
    arriving.write(fresh)
    if not os.path.lexists(folder):
        with suppress(OSError):  # another run may have been quicker
            fresh.rename(folder)
            return []
    return _Update(fresh, folder, earlier, arriving, report).run()


class _Update:
    def __init__(self, fresh: Path, folder: Path, earlier: Ledger, arriving: Ledger, report: str) -> None:
        self._fresh = fresh
        self._folder = folder
        self._earlier = earlier
        self._arriving = arriving
        self._report = report
        self._aside = SetAside(folder)
        # A ledger is text that anyone can edit, so its names count only where the folder really has them.
        self._ours = earlier.names.intersection(files_in(folder))
        self._staying = [name for name in sorted(self._ours) if self._is_edit_that_still_fits(name)]

    def run(self) -> list[str]:
        stale = self._mark_stale_motions()
        kept_for_motions = {PurePosixPath(name).parts[0] for name in stale} | ({MESHES_FOLDER} if stale else set())
        if Ledger.read(self._folder) is None:
            self._make_room(LEDGER_FILE)
        replace(self._earlier, files=self._files_there_now(), arriving=self._arriving.files).write(self._folder)
        if amended := {name: digest for name, digest in self._earlier.amended.items() if name in self._staying}:
            replace(self._arriving, amended=amended).write(self._fresh)
        names = sorted({*self._ours, *self._arriving.files}.difference(self._staying), key=self._order)
        try:
            self._move_in(names, kept_for_motions)
        except KeyboardInterrupt:  # what is left takes a moment, and half of it would be no export at all
            self._move_in(names, kept_for_motions)
            raise
        return self._notes(stale)

    def _order(self, name: str) -> tuple[bool, str]:
        return name == self._report, name

    def _files_there_now(self) -> dict[str, str]:
        """After an update that was cut short, each file may be of either version."""
        earlier = self._earlier
        arrived = {name: new for name, new in earlier.arriving.items() if digest_of_file(self._folder / name) == new}
        return earlier.files | arrived

    def _move_in(self, names: list[str], kept_for_motions: Collection[str]) -> None:
        """It strikes out each name that is done, so that it can go on after an interruption."""
        while names:
            name = names[0]
            target = self._folder / name
            is_arriving = name in self._arriving.files
            if not is_arriving or (self._fresh / name).exists():
                if name in self._ours and PurePosixPath(name).parts[0] in kept_for_motions and target.exists():
                    self._keep_for_motions(name)
                self._make_room(name)
                if is_arriving:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    (self._fresh / name).replace(target)
                else:
                    target.unlink(missing_ok=True)
                    self._remove_if_empty(name)
            del names[0]
        (self._fresh / LEDGER_FILE).replace(self._folder / LEDGER_FILE)

    def _is_edit_that_still_fits(self, name: str) -> bool:
        """It does if we would write just what the user started from. Kimodo's two files only make sense together."""
        path = PurePosixPath(name)
        together = [str(path.with_name(one)) for one in _KIMODO_FILES] if path.name in _KIMODO_FILES else [name]
        return (
            name != self._report
            and all(one in self._arriving.files for one in together)
            and all(self._earlier.files.get(one) == self._arriving.files[one] for one in together)
            and (self._earlier.is_amended(self._folder, name) or not self._earlier.is_untouched(self._folder, name))
            and is_sound(self._folder / name)
        )

    def _mark_stale_motions(self) -> list[str]:
        stale = []
        clips = {PurePosixPath(name).parent for name in self._earlier.names if name.endswith(f"/{CONSTRAINTS_FILE}")}
        for clip in sorted(clips):
            folder = self._folder / clip
            made = unmarked_in(folder) if folder.resolve().parent == self._folder else {}
            # What the export itself converted is replaced with the rest.
            if not (motions := {name: digest for name, digest in made.items() if f"{clip}/{name}" not in self._ours}):
                continue
            before = keys_digest_in(folder)
            if self._has_other_keys(clip, before):
                made_for = f"../{SET_ASIDE_FOLDER}/{self._aside.path.name}/{clip}"
                mark_stale(folder, motions, keys_digest=before, made_for=made_for)
                stale += [f"{clip}/{name}" for name in motions]
        return stale

    def _has_other_keys(self, clip: PurePosixPath, before: str) -> bool:
        """`before` is empty if the clip's files are damaged. What is lost of them is taken to have been ours."""
        names = [f"{clip}/{name}" for name in _KIMODO_FILES]
        if any(name in self._staying for name in names):
            return False
        if before:
            return before != keys_digest_in(self._fresh / clip)
        constraints = self._folder / names[0]
        is_edited = not self._earlier.is_untouched(self._folder, names[0]) and holds_json(constraints)
        return is_edited or any(self._earlier.files.get(name) != self._arriving.files.get(name) for name in names)

    def _keep_for_motions(self, name: str) -> None:
        """With its old clip and meshes, a stale motion can still be checked and played."""
        self._aside.take(name, is_news=not self._earlier.is_untouched(self._folder, name))

    def _make_room(self, name: str) -> None:
        """Set aside what is at a file's place, unless it is ours, is empty, or is just what arrives."""
        for parent in map(str, reversed(PurePosixPath(name).parents[:-1])):
            if (self._folder / parent).is_symlink() or (self._folder / parent).is_file():
                self._aside.take(parent)
        path = self._folder / name
        if not os.path.lexists(path) or (path.is_file() and not path.is_symlink() and not path.stat().st_size):
            return
        if not (self._earlier.is_untouched(self._folder, name) or self._arriving.is_untouched(self._folder, name)):
            self._aside.take(name)

    def _remove_if_empty(self, name: str) -> None:
        with suppress(OSError):
            for parent in PurePosixPath(name).parents[:-1]:
                (self._folder / parent).rmdir()

    def _notes(self, stale: list[str]) -> list[str]:
        notes = self._aside.notes()
        if edits := [name for name in self._staying if not self._earlier.is_amended(self._folder, name)]:
            notes.append(f"Your edits were kept: {listed(edits)}. Delete a file to have it written afresh.")
        if stale:
            notes.append(
                f"Made for older constraints, and marked in {STALE_FILE} as stale: {listed(stale)}. "
                f"The old clips are in {self._aside.path}."
            )
        return notes
