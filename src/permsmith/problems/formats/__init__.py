"""Input formats: short texts such as `n=1..9; permutations(n)` that say what a valid input is.

`parser` turns the text into a tree of items. Each item can draw a value, list its values, read
one back, print it and edit it, and `inputs` offers all that to the judge. This module, which the
command line reads, loads no NumPy.
"""

import re

from permsmith.families import registry

FAMILIES = tuple(entry.command for entry in registry.FAMILIES if entry.parameters == ["n"])
MAX_VALUE = 4 * 10**18  # Of either sign; the difference of two fits in 64 bits.
MAX_INPUT_VALUES = 2 * 10**7  # In one input.
# A number between two of these is not printed. It is kept so that we can read our own inputs back.
HIDDEN = b"\0"


class Misfit(Exception):
    """No value fits here, or the one that was read does not. The argument says why."""


def printed(whole: bytes, may_have_gaps: bool = True) -> bytes:
    """Leave out the hidden values, and the spaces that empty arrays leave over."""
    text = b"".join(whole.split(HIDDEN)[::2]) if HIDDEN in whole else whole  # `split` is slow.
    if may_have_gaps and (b"  " in text or b" \n" in text or b"\n " in b"\n" + text):
        return re.sub(rb"(?m) +$|^ +| (?= )", b"", text)
    return text
