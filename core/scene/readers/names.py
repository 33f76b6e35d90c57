"""Object names, made unique as Blender makes them."""

import re
from collections import Counter
from collections.abc import Sequence

_NUMBER_SUFFIX = re.compile(r"\.\d{3,}$")


def unique_names(wanted: Sequence[str]) -> list[str]:
    """The first to want a name keeps it. The others get the lowest free suffix of .001, .002 and so on."""
    reserved = set(wanted)
    given = set()
    last_number: Counter[str] = Counter()
    names = []
    for name in wanted:
        if name in given:
            base = _NUMBER_SUFFIX.sub("", name)
            while name in reserved:
                last_number[base] += 1
                name = f"{base}.{last_number[base]:03}"
            reserved.add(name)
        given.add(name)
        names.append(name)
    return names
