"""Where a user's work goes when one of our files needs its place. Nothing here is ever deleted."""

from functools import cached_property
from itertools import count
from pathlib import Path

from .words import listed

SET_ASIDE_FOLDER = "set_aside"


class SetAside:
    """A numbered folder for one occasion, which is made when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._named: list[str] = []

    @cached_property
    def path(self) -> Path:
        (self._folder / SET_ASIDE_FOLDER).mkdir(exist_ok=True)
        numbered = (self._folder / SET_ASIDE_FOLDER / f"{number:03d}" for number in count(1))
        return next(path for path in numbered if _is_made(path))

    def take(self, name: str, *, is_news: bool = True) -> None:
        """Move a file, a link or a folder here, under the same path as it had. The notes name it if it `is_news`."""
        destination = self.path / name
        destination.parent.mkdir(parents=True, exist_ok=True)
        (self._folder / name).rename(destination)
        if is_news:
            self._named.append(name)

    def notes(self) -> list[str]:
        if not self._named:
            return []
        return [f"What you may have changed or added was set aside in {self.path}: {listed(self._named)}."]


def _is_made(folder: Path) -> bool:
    """Making it is the test, since another run may want the same number."""
    try:
        folder.mkdir()
    except FileExistsError:
        return False
    return True
