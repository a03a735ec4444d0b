"""Sequences of labels, and the orders that have them."""

import cython
import numpy as np

if not cython.compiled:
    from permsmith._kernels._views import Bytes, Ints, Rows, Words
    from permsmith._kernels.sampling import below


class Dealer:
    """Turns sequences into orders, by giving each place an unused entry with its label.

    All sequences that have the pins' labels in place stand for equally many orders.
    """

    def __init__(self, labels: Ints, pins: Ints) -> None:
        self.labels, self.pins = labels, pins
        every_label, places = np.asarray(labels), np.flatnonzero(np.asarray(pins) >= 0)
        is_pinned = np.zeros(len(pins), bool)
        is_pinned[np.asarray(pins)[places]] = True
        unpinned = np.flatnonzero(~is_pinned)
        sizes = np.bincount(every_label[unpinned], minlength=every_label.max() + 1)
        self.is_pinned: Bytes = is_pinned.view(np.uint8)
        self.pinned_places: Ints = places.astype(np.int32)
        self.deck: Ints = unpinned[every_label[unpinned].argsort(kind="stable")].astype(np.int32)
        self.starts: Ints = np.r_[0, sizes.cumsum()].astype(np.int32)

    def deal(self, rows: Rows, ordered: Rows, state: Words) -> int:
        """Deal in place, and drop the rows that do not fit the pins. Return how many are left.

        Each row of `ordered` gives an order for all the entries of some labels, the same labels in
        every row. The other labels' entries are shuffled.
        """
        deck: Ints = np.array(self.deck)
        tops: Ints = np.array(self.starts)
        is_ordered: Bytes = np.zeros(len(tops), np.uint8)
        filled: cython.Py_ssize_t = 0
        row: cython.Py_ssize_t
        place: cython.int
        with cython.nogil:
            for row in range(rows.shape[0]):
                if not self._fits(rows, row):
                    continue
                for place in range(ordered.shape[1]):
                    entry: cython.int = ordered[row, place]
                    label: cython.int = self.labels[entry]
                    if not self.is_pinned[entry]:
                        deck[tops[label]], is_ordered[label] = entry, True
                        tops[label] += 1
                for label in range(len(tops) - 1):
                    tops[label] = self.starts[label + 1]
                # From the last place back, so that `tops` ends as it began.
                for place in range(len(self.pins) - 1, -1, -1):
                    entry = self.pins[place]
                    if entry < 0:
                        label = rows[row, place]
                        taken: cython.int = tops[label] - 1
                        if not is_ordered[label] and taken > self.starts[label]:
                            taken -= below(state, tops[label] - self.starts[label])
                        tops[label] -= 1
                        entry = deck[taken]
                        deck[taken], deck[tops[label]] = deck[tops[label]], entry
                    rows[filled, place] = entry
                filled += 1
        return filled

    def _fits(self, rows: Rows, row: cython.Py_ssize_t) -> cython.bint:
        index: cython.int
        for index in range(len(self.pinned_places)):
            place: cython.int = self.pinned_places[index]
            if rows[row, place] != self.labels[self.pins[place]]:
                return False
        return True


def draw_tours(
    rows: Rows, lows: Rows, highs: Rows, sizes: Ints, effort: cython.longlong, state: Words
) -> tuple[int, int]:
    """Fill rows with uniform rings in which b follows a `lows[a, b]` or `highs[a, b]` times.

    Each label gets a uniform list of successors, and a walk from a uniform label follows them. Each
    ring arises from exactly one walk that uses all lists up. Returns the rows filled and the steps.
    """
    labels: cython.int = len(sizes)
    starts: Ints = np.r_[0, np.asarray(sizes).cumsum()].astype(np.int32)
    lists: Ints = np.empty(rows.shape[1], np.int32)
    left: Ints = np.empty(labels, np.int32)
    loose: Ints = np.empty(labels, np.int32)
    filled: cython.Py_ssize_t = 0
    steps: cython.longlong = 0
    label: cython.int
    place: cython.int
    with cython.nogil:
        while filled < rows.shape[0] and steps < effort:
            for label in range(labels):
                steps += _list_successors(lists, starts, label, lows, highs, loose, state)
                left[label] = sizes[label]
            first: cython.int = 1 + below(state, labels - 1)  # No entry is FREE.
            label, place = first, 0
            while left[label]:
                rows[filled, place] = label
                taken: cython.int = starts[label] + below(state, left[label])
                left[label] -= 1
                label, lists[taken] = lists[taken], lists[starts[label] + left[label]]
                place += 1
            steps += 2 * place
            filled += place == rows.shape[1] and label == first
    return filled, steps


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _list_successors(
    lists: Ints, starts: Ints, label: cython.int, lows: Rows, highs: Rows, loose: Ints, state: Words
) -> cython.longlong:
    """Choose which successors are rounded up, by the number of lists that each choice allows."""
    stop: cython.int = starts[label]
    count: cython.int = 0
    least: cython.uint = len(lists)
    other: cython.int
    _copy: cython.int
    for other in range(lows.shape[1]):
        for _copy in range(lows[label, other]):
            lists[stop] = other
            stop += 1
        if lows[label, other] < highs[label, other]:
            loose[count], least = other, min(least, cython.cast(cython.uint, lows[label, other]))
            count += 1
    steps: cython.longlong = lows.shape[1] // 2
    chosen: cython.int = 0
    while stop + chosen < starts[label + 1]:
        taken: cython.int = chosen + below(state, count - chosen)
        other, loose[taken] = loose[taken], loose[chosen]
        lists[stop + chosen] = loose[chosen] = other
        chosen = chosen + 1 if below(state, lows[label, other] + 1) <= least else 0
        steps += 2
    return steps
