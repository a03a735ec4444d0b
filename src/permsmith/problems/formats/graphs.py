"""The items `graph` and `tree`. A value has a row for each edge: its ends from 0, and a weight."""

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from permsmith.engine.constraints import circle_in, merged
from permsmith.problems.arrays import Rng, Texts, Values, counting, in_groups, in_lines
from permsmith.problems.formats import Misfit
from permsmith.problems.formats.blocks import Recount
from permsmith.problems.formats.expressions import Expression, Names, combined, constant
from permsmith.problems.formats.item import Batch, Bounds, Cut, Listing, Sized, Tokens
from permsmith.problems.formats.shapes import COLUMNS, Recipe
from permsmith.problems.formats.values import Integer
from permsmith.problems.protocol import Edit

# The parent of each of the vertices 1, 2, 3, ... in a tree whose root is 0.
_TREES: dict[str, Callable[[Values, Rng], Values]] = {
    "random": lambda child, rng: rng.integers(child),
    "path": lambda child, _: child - 1,
    "star": lambda child, _: child * 0,
    "binary": lambda child, _: (child - 1) // 2,
    "caterpillar": lambda child, _: (child - 1) // 2 * 2,
    "broom": lambda child, _: np.minimum(child - 1, len(child) // 2),
    "deep": lambda child, rng: rng.integers(np.maximum(0, child - 3), child),
}
_GRAPHS = (
    "path",
    "star",
    "cycle",
    "complete",
    "components",
    "grid",
    "intervals",
    "hubs",
    "bipartite",
)


class Graph(Sized[Values]):
    """A tree is a graph that is connected and acyclic."""

    has_own_lines = True

    def __init__(
        self,
        vertices: Expression,
        edges: Expression,
        traits: Collection[str],
        first: int,
        weights: Bounds | None,
    ) -> None:
        super().__init__(edges, vertices)
        self._vertices, self._first, self._weights = vertices, first, weights
        self.names |= weights.names if weights else frozenset()
        self._is_connected, self._is_acyclic = "connected" in traits, "acyclic" in traits
        self._is_directed = "directed" in traits
        self._is_forest = self._is_acyclic and not self._is_directed
        self._is_two_way = self._is_directed and not self._is_acyclic  # Both u v and v u may occur.
        self._noun = " ".join([*sorted(traits), "graph"])
        self.shapes = tuple(_TREES)[1:] if self._is_forest else _GRAPHS
        self.ways += () if self._is_connected and self._is_forest else ("cycles",)
        spanning = most = combined("-", vertices, constant(1))
        if not self._is_forest:
            most = combined("/", combined("*", vertices, most), constant(2 - self._is_two_way))
        fewest = spanning if self._is_connected else constant(0)
        self._possible = Bounds(fewest, combined("max", most, constant(0)))

    def steer(self, earlier: Sequence[Integer]) -> None:
        """Narrow M to what N allows, and tell both which values the shapes need."""
        named = {item.name: item for item in earlier}
        if not (edges := named.get(self.length.name)):
            return
        if any(item.name in self._vertices.names for item in earlier[earlier.index(edges) :]):
            return
        low = combined("max", edges.bounds.low, self._possible.low)
        edges.bounds = Bounds(low, combined("min", edges.bounds.high, self._possible.high))
        edges.names = edges.bounds.names
        most = edges.bounds.high.highest
        edges.aims["path"] = edges.aims["star"] = lambda known, _: self._vertices.value(known) - 1
        edges.aims["cycle"] = lambda known, _: self._vertices.value(known)
        edges.aims["complete"] = lambda *_: most
        if vertices := named.get(self._vertices.name):
            factor = 4 if self._is_two_way else 8  # Solves m = n(n - 1), or m = n(n - 1) / 2.
            vertices.aims["complete"] = lambda _, size: (
                (1 + math.isqrt(1 + factor * max(0, min(size, most)))) // 2
            )

    def draw(self, batch: Batch, recipe: Recipe) -> Texts:
        m, low, high = (part.value(batch.known) for part in (self.length, *self._possible))
        batch.reject((m < low) | (m > high), f"no {self._noun} has these numbers of N and M")
        if self._weights:
            low, high = (end.value(batch.known) for end in self._weights)
            batch.reject((m > 0) & (low > high), "the range of the weights is empty")
        return super().draw(batch, recipe)

    def drawn(self, batch: Batch, recipe: Recipe, *lengths: int) -> list[bytes]:
        (m, n), copies, rng = lengths, batch.copies, recipe.rng
        if not m:
            return [b""] * copies
        shape = recipe.shape_among(self.shapes)
        kinds = np.stack([self._edges(shape, n, m, recipe) for _ in range(math.isqrt(copies))])
        edges = kinds[np.arange(copies) % len(kinds)]
        if shape == "random" or copies > 1 or rng.random() < 0.75:
            labels = np.tile(np.arange(n), (copies, 1))
            # Most programs begin at the first vertex, which keeps a path deep.
            moved = labels[:, int(shape != "random" and rng.random() < 0.75) :]
            rng.permuted(moved, axis=1, out=moved)
            edges = labels[np.arange(copies)[:, None, None], edges]
            if not self._is_directed:
                edges = np.where(rng.random((copies, m, 1)) < 0.5, edges, edges[..., ::-1])
        if self._weights:
            low, high = batch.columns(self._weights)
            edges = np.dstack((edges, recipe.numbers(COLUMNS, (copies, m), low, high)))
        if shape == "random" or rng.random() < 0.75:
            edges = edges.take(rng.permutation(m), axis=1)
        return in_groups(self.text(edges.reshape(copies * m, -1)), np.full(copies, m))

    def _edges(self, shape: str, n: int, m: int, recipe: Recipe) -> Values:
        """The edges that the shape wants come first, and random ones fill up."""
        rng, child = recipe.rng, np.arange(1, n)
        if self._is_forest:
            edges = np.column_stack((_TREES[shape](child, rng), child))
            return edges[rng.permutation(n - 1)[:m]] if m < n - 1 else edges
        parts = [_wanted(shape, n, m, recipe)]
        if not recipe.is_largest and rng.random() < 0.5:  # Many faults need a flaw in a shape.
            parts[0] = parts[0][:m][rng.random(min(m, len(parts[0]))) > 2 / (m + 1)]
        if self._is_connected:
            tree = _TREES[{"random": "random", "star": "star", "hubs": "star"}.get(shape, "path")]
            parts.insert(0, np.column_stack((tree(child, rng), child)))
        if self._is_two_way and shape == "random" and self._is_connected:
            parts[0] = rng.permuted(parts[0], axis=1)
        edges = self._simple(np.concatenate(parts))
        if len(edges) < m:
            pairs = n * (n - 1) // (2 - self._is_two_way)
            more = _around(rng.choice(pairs, m, replace=False), n)
            edges = self._simple(np.concatenate((edges, more)))
        return np.sort(edges[:m]) if self._is_acyclic else edges[:m]

    def _simple(self, edges: Values) -> Values:
        """Leave out loops, and each edge that came before."""
        u, v = edges[:, 0], edges[:, 1]
        keys = u << 32 | v if self._is_two_way else np.minimum(u, v) << 32 | np.maximum(u, v)
        order = np.argsort(keys)
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        is_first = np.zeros(len(edges), bool)
        is_first[np.minimum.reduceat(order, starts) if len(starts) else starts] = True
        return edges.compress(is_first & (u != v), axis=0)

    def _vertex_count(self, known: Names) -> int:
        low, high = self._possible.values(known)
        if (n := int(self._vertices.value(known))) < 0 or not low <= self.count(known) <= high:
            raise Misfit(f"no {self._noun} has {n:,} vertices and {self.count(known):,} edges")
        return n

    def _checked(self, edges: Values, n: int) -> Values:
        ends = edges[:, :2]
        is_valid = bool(np.all((ends >= 0) & (ends < n))) and len(self._simple(ends)) == len(ends)
        if is_valid and (self._is_connected or self._is_forest):
            joining = len(merged(ends, n)[1])
            is_valid = joining >= max(self._is_connected * (n - 1), self._is_forest * len(ends))
        if is_valid and self._is_acyclic and self._is_directed:
            is_valid = not circle_in(ends)
        if not is_valid:
            raise Misfit(
                f"expected a {self._noun} of {n:,} vertices, counted from {self._first}, "
                "with no loop or repeated edge"
            )
        return edges

    def every(self, known: Names, listing: Listing) -> Iterator[Values]:
        m, n = self.count(known), self._vertex_count(known)
        listing.caveats["graphs with their edges in one order"] = None
        pairs = (itertools.permutations if self._is_directed else itertools.combinations)(
            range(n), 2
        )
        weights = listing.alphabet(*self._weights.values(known)) if self._weights and m else ()
        for chosen in itertools.combinations(pairs, m):
            listing.require_time()
            try:
                ends = self._checked(np.array(chosen, np.int64).reshape(m, 2), n)
            except Misfit:
                continue
            for column in itertools.product(weights, repeat=m * bool(self._weights)):
                yield np.column_stack((ends, np.array(column, np.int64))) if self._weights else ends

    def seen_length(self, tokens: Tokens) -> int:
        return tokens.lines_left

    def read(self, tokens: Tokens) -> Values:
        m, width = self.read_count(tokens), 3 if self._weights else 2
        edges = tokens.numbers(m * width).reshape(m, width)
        edges[:, :2] -= self._first
        tokens.settle(self._vertices.names, self._vertices, edges[:, :2].max(initial=0) + 1)
        if self._weights and m:
            tokens.accept(edges[:, 2], self._weights, "a weight")
        return self._checked(edges, self._vertex_count(tokens.known))

    def text(self, value: Values) -> bytes:
        return in_lines(value + [self._first, self._first, 0][: value.shape[1]])

    def refit(self, value: Values, known: Names, cut: Cut) -> Values:
        """Lost vertices melt into their neighbours, or take their edges with them."""
        m, n, edges = self.count(known), self._vertex_count(known), value
        if self._vertices.names & cut.changed:
            lost = max(cut.width, int(value[:, :2].max(initial=0)) + 1 - n)
            start, _ = cut.block(n + lost, n)
            labels = np.insert(np.arange(n), start, n + np.arange(lost))  # The lost come last.
            edges = value.copy()
            edges[:, :2] = labels[value[:, :2]]
            if cut.way == "positions":
                edges[:, :2] = merged(edges[:, :2], n + lost, kept=n)[0][edges[:, :2]]
            edges = self._simple(edges[edges[:, :2].max(axis=1) < n])
            if len(edges) != m and self.length.name:
                raise Recount(self.length.name, len(edges))
        if len(edges) != m:
            needed = merged(edges[:, :2], n)[1] if self._is_connected else []
            spare = np.delete(np.arange(len(edges)), needed)
            edges = np.delete(edges, spare[slice(*cut.block(len(spare), m - len(needed)))], axis=0)
        if self._weights and m:
            edges = np.column_stack((edges[:, :2], cut.fitted(edges[:, 2], self._weights, known)))
        return self._checked(edges, n)

    def edits(self, value: Values, known: Names) -> Iterator[Edit]:
        def ordered(start: int, stop: int) -> Iterator[Values]:
            block = value[start:stop].copy()
            if not self._is_directed:
                block[:, :2].sort()
            yield np.concatenate((value[:start], np.unique(block, axis=0), value[stop:]))

        yield Edit(("order",), len(value), ordered)
        if self._weights:
            yield from self._weights.lowering(
                "weights", value[:, 2], known, lambda new: np.column_stack((value[:, :2], new))
            )


def _wanted(shape: str, n: int, m: int, recipe: Recipe) -> Values:
    """The edges of a shape, the most important first. They may be too few or too many."""
    rng, vertices = recipe.rng, np.arange(n)
    match shape:
        case "cycle":
            return _around(np.arange(m), n)
        case "grid":
            width = 2 + recipe.magnitude(math.isqrt(n))
            u = vertices.repeat(2)
            v = u + np.tile([1, width], n)
            return np.column_stack((u, v)).compress((v < n) & ((v - u > 1) | (v % width > 0)), 0)
        case "bipartite":
            left = int(rng.integers(n // 4, n // 2)) + 1
            pairs = rng.choice(left * (n - left), min(m, left * (n - left)), replace=False)
            return np.column_stack((pairs % left, left + pairs // left))
        case "star" | "hubs" | "complete":  # The first vertices are joined to all.
            reach = n - 1 - vertices
        case "path":
            reach = np.full(n, -(-m // (n - 1)))
        case "components":  # Cliques that are just large enough to hold the edges.
            reach = (size := max(2, -(-2 * m // n) + 1)) - 1 - vertices % size
        case "intervals":  # Such a graph is chordal.
            reach = rng.integers(rng.integers(2), max(2, 2 * m // n + 2), n)
        case _:
            return np.empty((0, 2), np.int64)
    # Each vertex is joined to as many of the next ones as it reaches.
    reach = np.minimum(reach, n - 1 - vertices)
    reach[reach.cumsum() - reach >= m + 3] = 0
    u = vertices.repeat(reach)
    return np.column_stack((u, u + 1 + counting(reach)))


def _around(numbers: Values, n: int) -> Values:
    """Pairs of vertices on a ring, the nearest first. The first half has each edge once."""
    laps, u = np.divmod(numbers, n)
    return np.column_stack((u, (u + laps + 1) % n))
