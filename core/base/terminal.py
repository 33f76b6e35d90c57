"""Users' text on its way to a terminal, where control characters would act as commands."""

import re

# Besides the control characters, those that reverse the order in which text is shown.
_NOT_TEXT = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With each of them spelled out, as in `\\x1b`. Line breaks stay."""
    return _NOT_TEXT.sub(lambda match: ascii(match[0])[1:-1], text)
