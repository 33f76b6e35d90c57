"""Text formats, however an editor or a system saved them."""

from collections.abc import Iterable, Iterator
from io import BytesIO

from ...base.errors import MOST_CHARACTERS_QUOTED, SmartSocketsError
from ...base.files import to_text

_END_OF_DOS_FILE = b"\x1a"
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()


def plain_text(content: bytes) -> bytes:
    """The text as UTF-8, with LF line ends and no byte-order mark. The readers parse bytes, which is faster."""
    content = to_text(content).encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.replace(_NO_BREAK_SPACE, b" ").removesuffix(_END_OF_DOS_FILE)


def numbered_lines(text: bytes, first: int = 1) -> Iterator[tuple[int, bytes]]:
    if b"\0" in text:
        raise SmartSocketsError("the file is damaged or of another kind: it holds binary data where text should be")
    return enumerate(BytesIO(text), first)


def parse_numbers(words: Iterable[bytes], line_number: int) -> list[float]:
    numbers = []
    for word in words:
        try:
            numbers.append(float(word))
        except ValueError:
            advice = "; write decimals with a point, and spaces between numbers" if b"," in word else ""
            raise SmartSocketsError(f"line {line_number}: {quoted(word)} is not a number{advice}") from None
    return numbers


def quoted(text: bytes) -> str:
    """A piece of a file, fit for a one-line message."""
    return repr(to_text(text.strip())[:MOST_CHARACTERS_QUOTED])


def unfinished_line_warnings(text: bytes) -> tuple[str, ...]:
    """A cut inside the last number leaves a valid file, and only the missing line break hints at it."""
    last_line = text[text.rfind(b"\n") + 1 :].strip()
    if not last_line or last_line.startswith(b"#"):
        return ()
    return ("the file's last line has no line break, so the file may be cut short",)
