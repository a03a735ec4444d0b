"""Perfect matchings of positions to values, changed along alternating paths (Berge)."""

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from permsmith._kernels._signals import heed_signals
    from permsmith._kernels._views import Flags, Ints, Rows, WordRows, trailing_zeros
    from permsmith._kernels.listing import Lister


class Matching(Lister):
    """`value_of`, which changes in place, and its inverse. -1 is no partner. It cannot step back.

    `takers[v]` has a bit for each position that allows v, all within the words `spans[v]`.
    """

    def __init__(self, allowed: Flags, takers: WordRows, spans: Rows, value_of: Ints) -> None:
        Lister.__init__(self, value_of, len(value_of))
        self.allowed, self.takers, self.spans, self.value_of = allowed, takers, spans, value_of
        self.position_of, self.offered, self.freed = np.full((3, len(value_of)), -1, np.int32)
        self.unseen, self.freed_count, self.steps = np.empty(takers.shape[1], np.uint64), 0, 0
        if len(value_of) and value_of[0] >= 0:
            self._jumped(0)

    def match_all(self) -> NDArray[np.int32]:
        """With all open, match every value. Return none, or values that too few positions allow."""
        for value in range(len(self.value_of)):
            position: cython.int = self._search(value, 0, -1)
            if position < 0:
                return np.asarray(self.freed)[: self.freed_count]
            self._shift(position)
        return np.empty(0, np.int32)

    def keep_beginning(self, wanted: Ints) -> int:
        """Take the wanted values for as long as a matching remains, and return how many."""
        for position in range(len(wanted)):
            if not self._lower(position, wanted[position], wanted[position]):
                return position
        return len(wanted)

    def minimize(self, start: cython.int) -> None:
        """Become the smallest matching that has the same values before `start`."""
        with cython.nogil:
            self._minimize(start)

    def _step(self, back: cython.bint) -> cython.int:
        for position in range(len(self.value_of) - 2, -1, -1):
            if self._lower(position, self.value_of[position] + 1, len(self.value_of) - 1):
                self._minimize(position + 1)
                return True
        return False

    def _jumped(self, start: cython.int) -> None:
        for position in range(start, len(self.value_of)):
            self.position_of[self.value_of[position]] = position

    def _search(self, root: cython.int, start: cython.int, wanted: cython.int) -> cython.int:
        """Hand `root` to positions from `start` on, and their values to others, breadth first.

        Return the position that gives up `wanted`, or -1.
        """
        full: cython.ulonglong = 0
        for word in range(start >> 6, len(self.unseen)):
            self.unseen[word] = ~full << (start & 63 if word == start >> 6 else 0)
        searched: cython.longlong = self.freed_count  # By the search before.
        self.steps = heed_signals(self.steps + searched * len(self.unseen))
        self.freed[0], self.freed_count = root, 1
        done: cython.int = 0
        while done < self.freed_count:
            value: cython.int = self.freed[done]
            done += 1
            for word in range(max(self.spans[value, 0], start >> 6), self.spans[value, 1]):
                reached: cython.ulonglong = self.takers[value, word] & self.unseen[word]
                self.unseen[word] ^= reached
                while reached:
                    position: cython.int = 64 * word + trailing_zeros(reached)
                    reached &= reached - 1
                    self.offered[position] = value
                    if self.value_of[position] == wanted:
                        return position
                    self.freed[self.freed_count] = self.value_of[position]
                    self.freed_count += 1
        return -1

    def _shift(self, position: cython.int) -> None:
        """Move each value along the path that the latest search found from its root to here."""
        value: cython.int = -1
        while value != self.freed[0]:
            value = self.offered[position]
            holder: cython.int = self.position_of[value]
            self.value_of[position], self.position_of[value] = value, position
            position = holder

    def _lower(self, position: cython.int, low: cython.int, high: cython.int) -> cython.bint:
        """Give a position its smallest possible value in low..high, moving only later ones."""
        own: cython.int = self.value_of[position]
        while low <= high and not (
            self.allowed[position, low] and self.position_of[low] >= position
        ):
            low += 1
        if low > high or low == own:
            return low <= high
        best: cython.int = low
        if self._search(own, position + 1, low) < 0:
            best = high + 1
            for index in range(self.freed_count):
                if low <= self.freed[index] < best and self.allowed[position, self.freed[index]]:
                    best = self.freed[index]
        if best <= high and best != own:
            self._shift(self.position_of[best])
            self.value_of[position], self.position_of[best] = best, position
        return best <= high

    def _minimize(self, start: cython.int) -> cython.int:
        for position in range(start, len(self.value_of)):
            self._lower(position, 0, self.value_of[position])
        return 0


def number_blocks(allowed: Flags, position_of: Ints) -> NDArray[np.int32]:
    """Number the sets of positions that can pass values round among themselves.

    They are the strong components of "could take the value of", by Gabow's path-based search.
    No matching has an entry between two (Dulmage and Mendelsohn).
    """
    n: cython.int = len(position_of)
    lists = np.full((6, n), -1, np.int32)
    block: Ints = lists[5]
    path: Ints = lists[0]
    waiting: Ints = lists[1]  # Reached, but not yet in a block.
    place: Ints = lists[2]  # Where in `waiting`.
    roots: Ints = lists[3]  # The places at which possible blocks begin.
    tried: Ints = lists[4]  # The latest value that a position has looked at.
    depth: cython.int = -1
    root: cython.int = -1
    count: cython.int = 0
    reached: cython.int
    for first in range(n):
        reached = first
        while True:
            if place[reached] < 0:
                depth, root = depth + 1, root + 1
                path[depth] = waiting[count] = reached
                place[reached] = roots[root] = count
                count += 1
            while block[reached] < 0 and roots[root] > place[reached]:
                root -= 1
            if depth < 0:
                break
            reached = path[depth]
            value: cython.int = tried[reached] + 1
            while value < n and not allowed[reached, value]:
                value += 1
            tried[reached] = value
            if value < n:
                reached = position_of[value]
                continue
            depth -= 1
            if roots[root] == place[reached]:
                while count > roots[root]:
                    count -= 1
                    block[waiting[count]] = reached
                root -= 1
    return np.asarray(block)
