"""Permutations under a rule that bars at most one value from each position.

Rule 0 bars nothing. Rule 1 (derangements) bars the position itself. Rule 2 (single cycles)
sees the entries so far as chains of links position -> value, and bars the head of the chain
that the position ends. `head_of[tail]` and `tail_of[head]` hold each chain's two ends.
They may be one array, if no link is ever undone.

While two or more positions are open, any choice that is not barred can be completed, except
that a derangement must not leave its last open position with only itself.
"""

import cython

if not cython.compiled:
    from permsmith._kernels._views import Buffer, Ints, as_bytes, as_ints


class Placement:
    """Values in -1..n-1, where -1 is open, which it changes in place.

    The caller gives it memory, which must be zeros. `marks` has n + 2 bytes, and a value is taken
    if marks[value + 1] is set. That leaves marks[0] for the open entries, which so need no branch
    of their own. `heads` and `tails` have n entries, or none unless the rule is 2.
    """

    def __init__(
        self, values: Buffer, rule: int, marks: Buffer, heads: Buffer, tails: Buffer
    ) -> None:
        self.buffers, self.n, self.rule = (values, marks, heads, tails), len(values), rule
        self.entries, self.taken = as_ints(values), as_bytes(marks)
        self.head_of, self.tail_of = as_ints(heads), as_ints(tails)
        for ends in (heads,) if heads is tails else (heads, tails):
            chains: Ints = as_ints(ends)  # Each position starts as a chain of its own.
            for index in range(cython.cast(cython.int, len(ends))):
                chains[index] = index

    def _barred(self, position: cython.int) -> cython.int:
        if self.rule == 2:
            return self.head_of[position]
        return position if self.rule == 1 else -1

    def _link(self, position: cython.int, value: cython.int) -> None:
        """Join the chain that ends at `position` to the one that starts at `value`."""
        if self.rule == 2:
            head: cython.int = self.head_of[position]
            tail: cython.int = self.tail_of[value]
            self.head_of[tail], self.tail_of[head] = head, tail

    def admit(self, end: cython.int) -> int:
        """Take the given entries before `end`. Return the first illegal position, or `end`."""
        # A store to a byte might change any attribute, and to load them again is slow.
        values, taken, head_of, tail_of = self.entries, self.taken, self.head_of, self.tail_of
        rule: cython.int = self.rule
        links_left: cython.int = self.n
        position: cython.int = 0
        with cython.nogil:
            while position < end:
                value: cython.int = values[position]
                barred: cython.int = head_of[position] if rule == 2 else position if rule else -1
                closes_ring: cython.bint = rule == 2 and links_left == 1
                if (taken[value + 1] | (value == barred and not closes_ring)) & (value >= 0):
                    break
                taken[value + 1] = 1
                if rule == 2 and value >= 0:
                    tail: cython.int = tail_of[value]
                    head_of[tail], tail_of[barred] = barred, tail
                    links_left -= 1
                position += 1
        return position

    def witness(self, stop: cython.int) -> tuple[bool, tuple[int, ...]]:
        """Whether the illegal entry is a repeat, and its two positions or the cycle it closes."""
        value: cython.int = self.entries[stop]
        position: cython.int = 0
        if self.taken[value + 1]:
            while self.entries[position] != value:
                position += 1
            return True, (position, stop)
        cycle = [value]
        while value != stop:
            value = self.entries[value]
            cycle.append(value)
        return False, tuple(cycle)

    def _settle(self, here: cython.int, after: cython.int, is_last: cython.bint) -> None:
        """Make the value `here` legal, given the next best at the open position `after` it.

        A barred value trades with the next best, which keeps the rest in order.
        """
        value: cython.int = self.entries[here]
        strands_last: cython.bint = self.rule == 1 and is_last and self.entries[after] == after
        if value == self._barred(here) or strands_last:
            self.entries[here], self.entries[after] = self.entries[after], value
        self._link(here, self.entries[here])

    def _settle_from(self, first: cython.int) -> None:
        """Make the values from `first` on, which are in order of preference, legal."""
        for here in range(first, self.n - 1 if self.rule else first):
            self._settle(here, here + 1, here + 2 == self.n)

    def fill_open(self, largest: cython.bint, scratch: Buffer) -> int:
        """After `admit` took all, give the -1 entries their smallest or largest values.

        Return -1, or a derangement's only open position if it was left holding itself.
        """
        places: Ints = as_ints(scratch)
        count: cython.int = 0
        filled: cython.int = 0
        with cython.nogil:
            # Both loops always store and only sometimes advance, so no branch is mispredicted.
            for index in range(self.n):
                places[count] = index
                count += self.entries[index] < 0
            index = self.n - 1 if largest else 0
            while filled < count:
                self.entries[places[filled]] = index
                filled += 1 - self.taken[index + 1]
                index += -1 if largest else 1
            for index in range(1, count if self.rule else 0):
                self._settle(places[index - 1], places[index], index == count - 1)
        if self.rule == 1 and count == 1 and self.entries[places[0]] == places[0]:
            return places[0]
        return -1

    def fill_rest(self, stop: cython.int) -> None:
        """After `admit` took a prefix, give all from `stop` on their smallest values."""
        last: cython.int = self.n - 1
        position: cython.int = stop
        value: cython.int = 0
        with cython.nogil:
            # As in `fill_open`, no branch. Each mark is read a turn early, to wait for no store.
            is_free: cython.int = 1 - self.taken[1]
            while position <= last:
                next_is_free: cython.int = 1 - self.taken[value + 2]
                self.entries[position] = value
                position += is_free
                value, is_free = value + 1, next_is_free
            if self.rule == 1 and stop == last and self.entries[last] == last:
                stop -= 1  # Stranded, and giving up one more entry frees it.
            self._settle_from(stop)

    def _step(self, flip: cython.int) -> cython.bint:
        """Raise the last entry that can rise, and lower all after it. A `flip` of -1 mirrors this.

        The values are an admitted member, or under rule 0 any values. At an end they are spoilt.
        """
        values: Ints = self.entries
        last: cython.int = self.n - 1
        for position in range(last - 1, -1, -1):
            value: cython.int = values[position]
            if self.rule == 2:  # Undo the link. Nothing overwrote the two entries that it read.
                head: cython.int = self.head_of[position]
                tail: cython.int = self.tail_of[value]
                self.head_of[tail], self.tail_of[head] = value, position
            # The entries after `position` are kept falling; those up to `slot` exceed `value`.
            slot: cython.int = position
            while slot < last and values[slot + 1] ^ flip > value ^ flip:
                slot += 1
            pick: cython.int = slot - (values[slot] == self._barred(position))
            if pick > position and not (self.rule == 1 and value == last and position == last - 1):
                values[position] = values[pick]
                values[pick] = values[slot]
                values[slot] = value
                for index in range((last - position) >> 1):
                    value = values[position + 1 + index]
                    values[position + 1 + index] = values[last - index]
                    values[last - index] = value
                self._link(position, values[position])
                self._settle_from(position + 1)
                return True
            if slot > position:  # One larger value was barred, so this keeps the entries falling.
                values[position] = values[slot]
                values[slot] = value
        return False
