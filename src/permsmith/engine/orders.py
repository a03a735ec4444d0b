"""The orders that obey some constraints: which methods count, rank, find and draw them."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from permsmith._core.buffers import OPEN
from permsmith._core.errors import Infeasible, Undecided, listing, option
from permsmith._kernels.machines import shuffle_until_valid
from permsmith._kernels.sampling import shuffle_rows
from permsmith._kernels.sequences import Dealer
from permsmith.engine import methods, splitting
from permsmith.engine.arrays import Array, Draw, State, empty_rows, relabelled, unused_values
from permsmith.engine.automata import ways_to_walk
from permsmith.engine.chain import ChainSampler
from permsmith.engine.constraints import (
    Constraint,
    Entries,
    Scope,
    checking_steps,
    determines,
    linked,
    no_order,
    of_own_labels,
    passing,
)
from permsmith.engine.graph import Graph
from permsmith.engine.long_numbers import factorial, factorials
from permsmith.engine.methods import MAX_STEPS, Method, Plan, Rejection, lazy
from permsmith.engine.search import Listing, Search
from permsmith.engine.splitting import Piece, Split

_CHEAP = MAX_STEPS / 64  # An allowance that nobody waits for.

_FORESIGHT = 2  # A graph may take so many budgets, since it sees by halfway that it will fail.
_DEALING_STEPS = 2  # For each entry.
_UNAVOIDABLE_STEPS = 20  # No method is much cheaper than this for each entry.
_PIECE_USES = 256  # The rows that a piece is taken to be needed for.
_FULL_SHARES = 4  # With more methods than these, each gets less of the allowance.
_SEARCH_FAILED = (
    "the search neither found an order nor proved that there is none, in the work allowed",
    "Checking an order still works, and sampling may",
)


class Orders:
    """For n > 0. `pins` holds different entries. It keeps the tables that it has built.

    Raises Infeasible if it is plain that there is no order. `where` begins such a message.
    """

    def __init__(
        self,
        constraints: Sequence[Constraint],
        pins: Array,
        where: str = "",
        entries: Entries | None = None,
    ) -> None:
        self.constraints, self.pins, self.n, self._where = constraints, pins, len(pins), where
        self.entries = entries or Entries(np.arange(self.n, dtype=np.int32))
        self._machines = [constraint for constraint in constraints if constraint.build]
        self._filters = [constraint for constraint in constraints if not constraint.build]
        self._lock = threading.RLock()  # Held while a table grows, since threads share families.
        for constraint in constraints:
            if reason := constraint.shortage:
                raise Infeasible(f"{constraint.title} cannot be met: {where}{reason}")

    # Searching.

    def first(self, back: bool = False) -> Array:
        """Return the first order, or the last."""
        for orders in self.following(None, back):
            return np.asarray(orders[0])
        raise self._none()

    def following(self, order: Array | None, back: bool) -> Iterator[Array]:
        """Yield the orders after this one, or before it, in growing batches."""
        search, most = self._search(back), 1
        if order is not None:
            search.follow(order)
            search.some(1)  # The order itself.
        with self._explaining(*_SEARCH_FAILED):
            while len(found := search.next_orders(most)):
                yield found
                most = 2 * len(found)

    def nearest(self, row: Array) -> Array:
        """Return the first of the orders that share the longest prefix with the row."""
        search = self._search()
        longest = search.follow(row)
        until = search.steps + MAX_STEPS
        with self._explaining(*_SEARCH_FAILED):
            for length in range(longest, -1, -1):
                search.restart_from(length)
                if len(found := search.next_orders(until=until)):
                    return np.asarray(found[0])
        raise self._none()

    def _search(self, back: bool = False, state: State | None = None) -> Search:
        """It tries the entries in rising order, in falling order, or with a `state` at random."""
        self._splits  # noqa: B018  # They see many a reason at once that a search would never find.
        in_turn, values = unused_values(self.pins), self.entries.values
        if back:
            in_turn = in_turn[np.argsort(-values[in_turn], kind="stable")]
        elif state is not None:
            shuffle_rows(order := empty_rows(1, len(in_turn)), 0, state)
            in_turn = in_turn[order[0]]
        return Search(self._graph.kinds, self._filters, values, in_turn)

    # Counting and ranking.

    def count(self, budget: float = MAX_STEPS) -> int:
        """Return the number of orders. Those that differ only in copies of a value all count."""
        if not self.constraints:
            return int(factorial(len(unused_values(self.pins))))
        with self._counting("counting"), contextlib.suppress(Infeasible):
            if len(self.constraints) == 1 and (known := self.constraints[0].count(self.pins)):
                return known
            for joined in self._splits:
                if joined.is_whole:
                    return joined.count(budget)
            if self._has_graph:
                return self._graph.count(_FORESIGHT * budget)
            return self._search().count(budget) * self.entries.repeats(self.pins)
        return 0

    @contextlib.contextmanager
    def ranks(self) -> Iterator[Graph | Listing]:
        with self._counting("ranking"), self._lock:
            table = self._graph if self._has_graph else self._listing
            if not table.grow(MAX_STEPS * (_FORESIGHT if self._has_graph else 1)):
                raise Undecided
            yield table

    @functools.cached_property
    def _graph(self) -> Graph:
        """The graph of all the machines, which knows nothing of the filters."""
        return Graph(self._machines, self.pins)

    @property
    def _has_graph(self) -> bool:
        return self._graph.kinds.has_states and not self._filters

    @functools.cached_property
    def _listing(self) -> Listing:
        return Listing(self._search, self.entries)

    @functools.cached_property
    def _splits(self) -> list["_Joined"]:
        """If one leaves nothing to check, it is the only one."""
        found = []
        for by in splitting.by_sequence, splitting.by_zones, splitting.by_groups:
            if self.constraints and (split := by(self.constraints, self.pins)):
                found.append(_Joined(split, self.constraints, self.pins, self._where))
                if found[-1].is_whole:
                    return found[-1:]
        return found

    # Drawing.

    def plan(self, allowance: float, uses: int = 1) -> Plan[Draw] | None:
        """Return the cheapest exactly uniform draw that is found. It is a method itself."""
        with self._lock:
            return methods.cheapest(self._methods, allowance, uses, _UNAVOIDABLE_STEPS * self.n)

    def draw(self, rows: Array, state: State) -> None:
        with self._explaining(
            "no exactly uniform method is fast enough",
            f"Try {option('exact=False', 'without --exact')}, for a draw with no proof",
        ):
            if not (plan := self.plan(MAX_STEPS, len(rows))):
                raise Undecided
            plan.work(rows, state)

    def draw_roughly(self, rows: Array, state: State) -> None:
        """Draw exactly where that is cheap, and by the chain elsewhere."""
        if self.plan(_CHEAP):
            self.draw(rows, state)
        elif self._splits and (joined := self._splits[0]).is_whole:
            joined.propose([piece.draw_roughly for piece in joined.pieces], rows, state)
        else:
            try:
                self._chain.draw(rows, state)
            except Undecided as failure:
                if not self._filters or not (plan := self.plan(MAX_STEPS, len(rows))):
                    advice = "Try looser rules, or fewer of them"
                    raise self._undecided(str(failure), advice) from None
                plan.work(rows, state)  # Rejection tests far more whole orders than the chain.

    @functools.cached_property
    def _chain(self) -> ChainSampler:
        """A rule about the whole order is hard to repair, so the start obeys those if it can."""
        hard = [each for each in self._machines if each.scope is not Scope.NEIGHBOURS]
        choices = [hard, *([each] for each in hard if len(hard) > 1), []]
        plans = (Orders(some, self.pins).plan(_CHEAP if some else MAX_STEPS) for some in choices)
        start = next(filter(None, plans)).work

        return ChainSampler(self.constraints, self.pins, start, lambda at: self._search(state=at))

    @functools.cached_property
    def _methods(self) -> list[Method[Draw]]:
        if self._splits and self._splits[0].is_whole:
            return [self._from_split(self._splits[0])]
        shuffles = self._shuffles()
        if not self.constraints:
            return [methods.priced(*shuffles.plan(_DEALING_STEPS * self.n))]
        setup = _UNAVOIDABLE_STEPS * self.n
        blocked = [each for each in self._machines if each.block_size]
        alone = self._machines if len(self._machines) > 1 else []
        partial = [
            *map(self._from_split, self._splits),
            *(self._dealing(*walks) for walks in ways_to_walk(self.constraints, self.pins)),
            *(lazy(functools.partial(self._from_blocks, each), setup) for each in blocked),
            *(lazy(functools.partial(self._from_own, each), setup) for each in self.constraints),
            *(lazy(functools.partial(self._from_graph, [each]), setup) for each in alone),
        ]
        share = _FULL_SHARES / max(_FULL_SHARES, len(partial))
        return [
            shuffles,
            *(_with_share(method, share) for method in partial),
            lazy(lambda: self._from_graph(self._machines), setup),
            _with_share(lazy(self._from_list, setup), 1 / 2),
        ]

    def _shuffles(self) -> Rejection:
        """Plain shuffles, each of which stops at its first fault."""
        place_steps = 1 + sum(each.machine().cost for each in self._machines)
        unpinned = unused_values(self.pins).astype(np.int32)
        filter_steps = checking_steps(self._filters, self.n)

        def propose(most: int, effort: float, state: State) -> tuple[Array, float]:
            places, machine = int(effort // place_steps) + 1, linked(self._machines, self.n)
            rows = empty_rows(min(most, places // self.n + 1), self.n)
            pool = unpinned.copy()
            filled, tried = shuffle_until_valid(machine, self.pins, pool, rows, places, state)
            return rows[:filled], tried * place_steps + filled * filter_steps

        return Rejection(propose, self.n, functools.partial(passing, self._filters))

    def _from_own(self, constraint: Constraint) -> Method[Draw] | None:
        if not (method := constraint.method()):
            return None
        obeyed = [] if constraint.is_cyclic else [constraint]
        dealing = self._dealing(constraint.labels, method, obeyed)
        obeys_all = len(obeyed) == len(self.constraints)
        return _with_share(dealing, methods.PATIENCE) if obeys_all else dealing

    def _from_blocks(self, blocked: Constraint) -> Method[Draw] | None:
        """Equal blocks have the same sequences, whichever of a label's entries each one gets."""
        inside = [each for each in self.constraints if determines(blocked.labels, each.labels)]
        if len(inside) < 2:
            return None
        size = blocked.block_size
        places, block_of = np.arange(self.n, dtype=np.int32), np.empty(self.n, np.int32)
        block_of[blocked.labels.argsort(kind="stable")] = places % (self.n // size)
        fixed = of_own_labels(block_of, places // size, alike=True)
        fixed.title = blocked.title
        rest = [each for each in inside if each is not blocked]
        orders = Orders([fixed, *rest], np.full_like(places, OPEN), self._where)

        def sequences(allowance: float) -> Plan[Draw] | None:
            if not (plan := orders.plan(allowance, _PIECE_USES)):
                return None
            return Plan(plan.steps, relabelled(plan.work, places, blocked.labels))

        return self._dealing(blocked.labels, sequences, inside)

    def _dealing(
        self, labels: Array, method: Method[Draw], obeyed: list[Constraint]
    ) -> Method[Draw]:
        """Make orders from a method that draws sequences of these labels, which obey some rules."""
        checked = [each for each in self.constraints if each not in obeyed]
        dealer = Dealer(labels, self.pins)

        def dealt(allowance: float) -> Plan[Callable[[Array, State], int]] | None:
            if not (plan := method(allowance)):
                return None

            def fill(rows: Array, state: State) -> int:
                plan.work(rows, state)
                return dealer.deal(rows, empty_rows(len(rows), 0), state)

            return Plan(plan.steps + _DEALING_STEPS * self.n, fill)

        return self._checking(dealt, checked, np.flatnonzero(self.pins != OPEN))

    def _from_split(self, joined: "_Joined") -> Method[Draw]:
        return self._checking(joined.plan, joined.checked, joined.unsure_places)

    def _checking(
        self,
        method: Method[Callable[[Array, State], int]],
        checked: Sequence[Constraint],
        places: NDArray[np.intp],
    ) -> Method[Draw]:
        """Keep those of a method's rows that obey these constraints and the pins at these places.

        The method's work returns how many of the rows it filled.
        """
        rejections: dict[float, Rejection] = {}

        def keep(rows: Array) -> Array:
            return passing(checked, rows[(rows[:, places] == self.pins[places]).all(axis=1)])

        def checking(allowance: float) -> Plan[Draw] | None:
            if not (plan := method(allowance)):
                return None
            if not checked and not len(places):
                return Plan(plan.steps, plan.work)
            steps = plan.steps + checking_steps(checked, self.n)

            def propose(most: int, effort: float, state: State) -> tuple[Array, float]:
                rows = empty_rows(max(1, int(effort // steps)), self.n)
                return rows[: plan.work(rows, state)], len(rows) * steps

            return rejections.setdefault(steps, Rejection(propose, steps, keep))(allowance)

        return checking

    def _from_graph(self, inside: Sequence[Constraint]) -> Method[Draw] | None:
        """Paths through the graph of some machines. Each stops at a fault of the others."""
        others = [each for each in self._machines if each not in inside]
        graph = Graph(inside, self.pins) if others else self._graph
        if not inside or not graph.kinds.has_states:
            return None
        row_steps = self.n * graph.place_steps

        def propose(most: int, effort: float, state: State) -> tuple[Array, float]:
            rows = empty_rows(int(effort // row_steps) + 1, self.n)
            filled, steps = graph.try_paths(rows, others, state)
            return rows[:filled], steps + checking_steps(self._filters, self.n) * filled

        rejection = Rejection(propose, row_steps, functools.partial(passing, self._filters))

        def paths(allowance: float) -> Plan[Draw] | None:
            if not graph.grow(allowance):
                return None
            if graph.is_empty():
                raise no_order(inside, self.pins, self._where)
            return rejection(allowance) if others or self._filters else Plan(row_steps, graph.draw)

        return paths

    def _from_list(self) -> Method[Draw] | None:
        def picks(allowance: float) -> Plan[Draw] | None:
            if not self._listing.grow(allowance):
                return None
            if self._listing.is_empty():
                raise self._none()
            return Plan(self._listing.row_steps, self._listing.draw)

        return None if self._has_graph else picks

    # Messages.

    def _none(self) -> Infeasible:
        return no_order(self.constraints, self.pins, self._where)

    def _undecided(self, problem: str, advice: str) -> Undecided:
        titles = listing([constraint.title for constraint in self.constraints])
        return Undecided(
            f"{problem} for {self.n:,} {option('entries', 'rows')} with {titles}. {advice}"
        )

    @contextlib.contextmanager
    def _explaining(self, problem: str, advice: str) -> Iterator[None]:
        try:
            yield
        except Undecided:
            raise self._undecided(problem, advice) from None

    def _counting(self, doing: str) -> contextlib.AbstractContextManager[None]:
        return self._explaining(
            f"{doing} exactly takes too much time or memory",
            option(
                "Checking an order still works, and sampling, completing and listing may",
                "You can still shuffle the table, or --check it",
            ),
        )


class _Joined:
    """The orders of a split. `pieces` has the outer problem, and then the inner ones."""

    def __init__(
        self, split: Split, constraints: Sequence[Constraint], pins: Array, where: str
    ) -> None:
        self._split, self._dealer = split, Dealer(split.part_of, split.pins)
        self._entries = [np.array(inner.entries) for inner in split.inner]
        self.checked = [each for each in constraints if each not in split.obeyed]
        self.is_whole = not self.checked and np.array_equal(pins, split.pins) and split.deals_all
        self.unsure_places = np.flatnonzero((pins != OPEN) & (not self.is_whole))
        pieces: list[Piece] = [split.outer, *(inner.piece for inner in split.inner)]
        self.pieces = [Orders(each.constraints, each.pins, where + each.where) for each in pieces]

    def count(self, budget: float) -> int:
        """Each inner problem keeps a share of the ways to shuffle its parts."""
        outer, *inner = self.pieces
        kept, shuffles = outer.count(budget / len(self.pieces)), 1
        if not self._split.counts_inner:
            unpinned = unused_values(self._split.pins)
            kept *= factorials(np.bincount(self._split.part_of[unpinned]))
        for piece, entries in zip(inner, self._entries, strict=True):
            kept *= piece.count(budget / len(self.pieces)) ** len(entries)
            shuffles *= factorial(len(unused_values(piece.pins))) ** len(entries)
        return int(kept // shuffles)

    def plan(self, allowance: float) -> Plan[Callable[[Array, State], int]] | None:
        busy = max(1, sum(bool(piece.constraints) for piece in self.pieces))
        steps, draws = 2.0 * _DEALING_STEPS * len(self._split.pins), []
        for piece, uses in zip(self.pieces, [1, *map(len, self._entries)], strict=True):
            if not (plan := piece.plan(allowance / busy, uses * _PIECE_USES)):
                return None
            steps += uses * plan.steps
            draws.append(plan.work)
        return Plan(steps, functools.partial(self.propose, draws))

    def propose(self, draws: Sequence[Draw], rows: Array, state: State) -> int:
        """Join orders from a draw for each piece. Return how many rows were filled."""
        draws[0](outer := empty_rows(len(rows), self.pieces[0].n), state)
        rows[:] = self._split.spread(outer)
        ordered = [empty_rows(len(rows), 0)]
        for draw, entries in zip(draws[1:], self._entries, strict=True):
            draw(inner := empty_rows(len(rows) * len(entries), entries.shape[1]), state)
            picked = np.take_along_axis(entries[None], inner.reshape(-1, *entries.shape), 2)
            ordered.append(picked.reshape(len(rows), entries.size))
        return self._dealer.deal(rows, np.hstack(ordered), state)


def _with_share(method: Method[Draw], share: float) -> Method[Draw]:
    return lambda allowance: method(allowance * share)
