"""Pictures of permutations, drawn with Matplotlib from the `plot` extra."""

import cmath
import io
import math
import textwrap
from collections.abc import Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.ticker import MaxNLocator

MAX_IN_CHART = 100_000
MAX_IN_RINGS = 100

# The colours differ in lightness too, for colour-blind readers.
INK, PAPER = "#1f4e79", "#eaf1f8"
FAULT, FAULT_PAPER = "#d95f02", "#fde3cc"

_CHARACTERS_PER_INCH = 11
_MAX_DOTTED = 100
# Lengths are in units of the distance between neighbours on a ring.
_INCHES = 0.62
_NODE_RADIUS = 0.27
_MARGIN = 0.75
_MIN_WIDTH = 10.0


def chart(values: Sequence[int], base: int, witness: Sequence[int], caption: str) -> Figure:
    """Chart 0-based values, labelled from `base`, and mark the witness positions."""
    figure = _captioned(7.5, 4, caption, bool(witness))
    axes = figure.add_subplot(xlabel="position", ylabel="price")
    prices = [value + base for value in values]
    is_small = len(values) <= _MAX_DOTTED
    axes.plot(
        range(base, len(values) + base),
        prices,
        color=INK,
        marker="o" if is_small else "",
        markersize=4,
        linewidth=1.5 if is_small else 0.7,
    )
    days, marked = [day + base for day in witness], [prices[day] for day in witness]
    if len(witness) > 1:  # The level that is dropped below, or repeated.
        axes.hlines(marked[0], days[0], days[-1], color=FAULT, linestyle="--")
    axes.scatter(days, marked, s=170, facecolor="none", edgecolor=FAULT, linewidth=2.2, zorder=3)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure


def rings(values: Sequence[int], base: int, witness: Sequence[int], caption: str) -> Figure:
    """Draw 0-based values, labelled from `base`, and mark the arrows from the witness positions."""
    groups = _groups(values)
    spots, width, height = _lay_out(groups)
    figure = _captioned(width * _INCHES, height * _INCHES, caption, bool(witness))
    axes = figure.add_subplot(xlim=(0, width), ylim=(-height, 0), aspect="equal")
    axes.set_axis_off()
    for ring in groups:
        for place, node in enumerate(ring):
            edge, face = (FAULT, FAULT_PAPER) if node in witness else (INK, PAPER)
            spot, target = spots[node], values[node]
            axes.add_patch(
                Circle(_xy(spot), _NODE_RADIUS, facecolor=face, edgecolor=edge, zorder=2)
            )
            axes.text(*_xy(spot), str(node + base), ha="center", va="center", fontsize=9, zorder=3)
            if target == node:
                start, end = (spot + cmath.rect(_NODE_RADIUS, math.pi / 2 + a) for a in (0.6, -0.6))
                _arrow(axes, start, end, -2.6, edge)
            elif 0 <= target < len(values):
                hops = (ring.index(target) - place) % len(ring)
                inwards = 0.3 if 2 * hops <= len(ring) else -0.3
                bend = -0.9 / len(ring) if hops == 1 else inwards
                # A curve leaves and arrives at an angle to its chord.
                heading = cmath.rect(_NODE_RADIUS, cmath.phase(spots[target] - spot))
                turn = cmath.rect(1, math.atan(2 * bend))
                _arrow(axes, spot + heading / turn, spots[target] - heading * turn, bend, edge)
    return figure


def render(figure: Figure, file_format: str) -> bytes:
    """Return PNG or SVG bytes, which are the same for the same figure."""
    image = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "permsmith"}):
        metadata = {"Date": None} if file_format == "svg" else {}
        figure.savefig(image, format=file_format, dpi=120, metadata=metadata)
    return image.getvalue()


def _captioned(width: float, height: float, caption: str, is_fault: bool) -> Figure:
    """Return a figure with `height` inches left under its caption."""
    lines = textwrap.wrap(caption, int(width * _CHARACTERS_PER_INCH))
    figure = Figure(figsize=(width, height + 0.25 * len(lines)), layout="constrained")
    figure.suptitle("\n".join(lines), fontsize=11, color=FAULT if is_fault else INK)
    return figure


def _groups(values: Sequence[int]) -> list[list[int]]:
    """Group the nodes, largest group first, so that each points to the next in its group.

    For a permutation these are the cycles. Otherwise a chain joins the group that it leads to.
    """
    pointed_to = set(values)
    group_of: dict[int, list[int]] = {}
    groups = []
    for node in sorted(range(len(values)), key=pointed_to.__contains__):
        chain: list[int] = []
        while 0 <= node < len(values) and node not in group_of:
            group_of[node] = chain
            chain.append(node)
            node = values[node]
        group = group_of.get(node, chain)
        if group is not chain:
            group.extend(chain)
            group_of.update(dict.fromkeys(chain, group))
        else:
            groups.append(chain)
    return sorted(groups, key=len, reverse=True)


def _radius(size: int) -> float:
    return 0.0 if size == 1 else (0.5 + 0.4 / size) / math.sin(math.pi / size)


def _lay_out(rings: list[list[int]]) -> tuple[dict[int, complex], float, float]:
    """Put the rings on centred shelves. Return each node's spot, the width and the height."""
    spans = [2 * (_radius(len(ring)) + _MARGIN) for ring in rings]
    width = max(_MIN_WIDTH, spans[0], 1.2 * math.sqrt(sum(span**2 for span in spans)))
    shelves: list[list[int]] = [[]]
    for index, span in enumerate(spans):
        if sum(spans[other] for other in shelves[-1]) + span > width:
            shelves.append([])
        shelves[-1].append(index)
    spots, top = {}, 0.0
    for shelf in shelves:
        left, depth = (width - sum(spans[index] for index in shelf)) / 2, spans[shelf[0]]
        for index in shelf:
            ring, centre = rings[index], complex(left + spans[index] / 2, -top - depth / 2)
            for place, node in enumerate(ring):
                clockwise_from_top = math.pi / 2 - math.tau * place / len(ring)
                spots[node] = centre + cmath.rect(_radius(len(ring)), clockwise_from_top)
            left += spans[index]
        top += depth
    return spots, width, top


def _arrow(axes: Axes, start: complex, end: complex, bend: float, colour: str) -> None:
    axes.add_patch(
        FancyArrowPatch(
            _xy(start),
            _xy(end),
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={bend}",
            mutation_scale=11,
            shrinkA=0,
            shrinkB=0,
            color=colour,
            linewidth=2 if colour == FAULT else 1.1,
        )
    )


def _xy(spot: complex) -> tuple[float, float]:
    return spot.real, spot.imag
