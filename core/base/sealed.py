"""A file that we write again and again outside any ledger. A hidden one beside it tells our version from an edit."""

import os
from collections.abc import Iterable
from pathlib import Path

from .drafts import draft_folder
from .files import digest_of_file, write_bytes
from .set_aside import SetAside


def write_sealed(folder: Path, name: str, parts: Iterable[bytes], aside: SetAside) -> None:
    """Whole or not at all, and one part in memory at a time. What the user has edited is set aside first."""
    path = folder / name
    seal = path.with_name(f".{path.name}.sha256")
    with draft_folder(path) as draft:
        with (draft / path.name).open("wb") as file:
            file.writelines(parts)
        new = digest_of_file(draft / path.name)
        old = digest_of_file(path)
        ours = seal.read_bytes().split() if seal.is_file() else []
        if old == new and ours == [new.encode()]:
            return
        if os.path.lexists(path) and old != new and old.encode() not in ours:
            aside.take(name)
        write_bytes(seal, f"{old}\n{new}\n".encode())  # a kill may leave either file
        (draft / path.name).replace(path)
        write_bytes(seal, f"{new}\n".encode())
