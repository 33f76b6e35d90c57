"""`stale.json`: which motions in a clip's folder were made for constraints that have since been replaced.

A motion is known by its content, so a renamed copy is stale too, and a new motion under the old name is not.
"""

import os
from dataclasses import asdict, dataclass
from pathlib import Path

from ..base.codec import decode, require_format
from ..base.errors import FieldError, FileError
from ..base.files import digest_of_file, read_json, write_json
from ..base.ledger import files_in
from ..base.version import FORMAT

STALE_FILE = "stale.json"
_MADE_FROM_A_CLIP = (".bvh", ".csv", ".npz", ".pt", ".usd", ".usda")  # by Kimodo, `preview`, `repair` and `convert`


@dataclass(frozen=True)
class StaleFile:
    file: str
    sha256: str
    keys_digest: str
    """Of the constraints that it was made for."""
    made_for: str = ""
    """Where those constraints are now, from the clip's folder. Empty if they were not kept."""


@dataclass(frozen=True)
class _StaleList:
    files: tuple[StaleFile, ...]


def stale_files(clip: Path) -> tuple[StaleFile, ...]:
    path = clip / STALE_FILE
    if not os.path.lexists(path):
        return ()
    try:
        document = read_json(path)
        require_format(document, FORMAT)
        return decode(_StaleList, document).files
    except (FileError, FieldError) as error:
        cause = error.cause if isinstance(error, FileError) else error
        raise FileError(path, f"{cause}; delete it, and the motions here count as fresh") from error


def unmarked_in(clip: Path) -> dict[str, str]:
    """The digest of each file that was made from the clip as it is now, by its path from the clip's folder."""
    made = [name for name in files_in(clip) if name.lower().endswith(_MADE_FROM_A_CLIP)]
    marked = {one.sha256 for one in stale_files(clip)} if made else set()
    return {name: digest for name in made if (digest := digest_of_file(clip / name)) not in marked}


def mark_stale(clip: Path, digests: dict[str, str], *, keys_digest: str, made_for: str = "") -> None:
    added = [
        StaleFile(file=name, sha256=digest, keys_digest=keys_digest, made_for=made_for)
        for name, digest in digests.items()
    ]
    write_json(clip / STALE_FILE, {"format": FORMAT, "files": [asdict(one) for one in (*stale_files(clip), *added)]})


def marks_on(motion: Path, clip: Path | None) -> list[tuple[Path, StaleFile]]:
    """Each with the folder that lists it. Kimodo puts several samples in a folder inside the clip's."""
    folders = dict.fromkeys((*motion.absolute().parents[:2], *([clip] if clip else [])))
    marks = [(folder, one) for folder in folders for one in stale_files(folder)]
    digest = digest_of_file(motion) if marks else ""
    return [(folder, one) for folder, one in marks if one.sha256 == digest]
