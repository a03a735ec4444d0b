"""`permsmith FAMILY plot`."""

import argparse
import os

from permsmith._core.errors import InvalidInput
from permsmith._core.extras import require_extra
from permsmith._core.files import write_whole
from permsmith.cli import DONE, complain
from permsmith.cli.families.text import Entries, Numbering
from permsmith.families.family import Family
from permsmith.families.violation import flaw_of


def plot(
    family: Family, values: Entries, arguments: argparse.Namespace, numbering: Numbering
) -> int:
    """Write the picture. Values that break the rule are drawn too, so that is no failure."""
    file_format = os.path.splitext(arguments.output)[1][1:].lower()
    if file_format not in ("png", "svg"):
        raise InvalidInput(f"cannot draw {arguments.output}: the name must end in .png or .svg")
    require_extra("plot", "drawing a picture")
    from permsmith.pictures import prices, rings, style

    picture = prices if arguments.name == "hossas" else rings
    if family.n > picture.MAX_N:
        raise InvalidInput(
            f"n is {family.n:,}, too large for a legible picture; the limit is {picture.MAX_N:,}"
        )
    violation = family.violation(values)
    caption = f"{arguments.noun.capitalize()} of {family.n:,}"
    if violation:
        reason = numbering.reword(flaw_of(violation))
        caption = f"Not {arguments.noun}: {reason}"
    witness = violation.positions if violation else ()
    figure = picture.draw(values.tolist(), numbering.base, witness, caption)
    image = style.render(figure, file_format)
    with write_whole(arguments.output, force=arguments.force) as file:
        file.write(image)
    return complain(f"drawn, but not {arguments.noun}: {reason}", DONE) if violation else DONE
