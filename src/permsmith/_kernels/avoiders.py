"""Permutations that avoid 231, 312 or 321, in lexicographic order, and their Dyck words.

A word pushes the items 0..n-1, at its 1s, and pops them, at its 0s. The items leave a stack in an
order that avoids 312, and a queue, if an item may skip it, in one that avoids 321. Both orders
are those of their words. The turns at which the items leave the stack avoid 231.
"""

import cython
import numpy as np
from numpy.typing import NDArray

if not cython.compiled:
    from permsmith._kernels._views import Bytes, Flags, Ints, Rows, WordRows, Words
    from permsmith._kernels.listing import Lister
    from permsmith._kernels.ranking import Ranker
    from permsmith._kernels.sampling import below


class Avoider(Lister):
    """`values` avoid the pattern, or if `flipped` their complements do.

    The private methods work on those that avoid it. Except for 231, `word` has their steps.
    """

    def __init__(self, pattern: int, flipped: bool, values: Ints) -> None:
        Lister.__init__(self, values)
        self.pattern, self.flipped = pattern, flipped
        self.word = np.empty(0 if pattern == 231 else 2 * len(values), np.uint8)
        self.waiting = np.empty(len(values) + 1, np.int32)

    def longest_beginning(self) -> int:
        """How many entries begin some member. If all do, it can be stepped and listed from."""
        with cython.nogil:
            self._flip(self.values)
            length: cython.int = self._admit()
            self._flip(self.values)
        return length

    def members_among(self, rows: Rows) -> NDArray[np.bool]:
        """Which of these permutations are members."""
        marks: Bytes = np.empty(rows.shape[0], np.uint8)
        with cython.nogil:
            for row in range(rows.shape[0]):
                for position in range(rows.shape[1]):
                    self.values[position] = rows[row, position]
                self._flip(self.values)
                marks[row] = self._admit() == rows.shape[1]
        return np.asarray(marks).view(bool)

    def run_words(self, words: Flags, rows: Rows) -> None:
        """Fill rows with the members of these words."""
        with cython.nogil:
            for row in range(rows.shape[0]):
                self._run(words[row], rows[row])  # type: ignore[arg-type, index]

    def _flip(self, values: Ints) -> None:
        """Turn values into their complements, if `flipped`. Open entries stay open."""
        last: cython.int = len(values) - 1
        for position in range(last + 1 if self.flipped else 0):
            values[position] = last - values[position] | values[position] >> 31

    def _admit(self) -> cython.int:
        n: cython.int = len(self.values)
        front: cython.int = 0
        back: cython.int = 0
        due: cython.int = 0  # The next turn to pop for 231, else the next item to push.
        value: cython.int
        if self.pattern == 231:
            self.waiting[0] = n
            for position in range(n):
                value = self.values[position]
                while self.waiting[back] == due and due < value:
                    due += 1
                    back -= 1
                if not due <= value < self.waiting[back]:
                    return position
                back += 1
                self.waiting[back] = value
            return n
        for position in range(n):
            value = self.values[position]
            from_front: cython.bint = self.pattern == 321 and value < due
            while due <= value:
                self.word[due + position] = 1
                self.waiting[back] = due
                back += 1
                due += 1
            if front == back or self.waiting[front if from_front else back - 1] != value:
                return position
            front += from_front
            back -= 1 - from_front
            self.word[due + position] = 0
        return n

    def _step(self, back: cython.bint) -> cython.int:
        back ^= self.flipped  # Complements come in the opposite order.
        if self.pattern == 231:
            self._flip(self.values)
            moved: cython.bint = self._retreat_231() if back else self._advance_231()
            self._flip(self.values)
        else:
            moved = self._retreat_word() if back else self._advance_word()
            self._run(self.word, self.values)
        return moved

    def _run(self, word: Bytes, member: Ints) -> None:
        """Fill in the member of a word."""
        front: cython.int = 0
        back: cython.int = 0
        pushed: cython.int = 0
        for at in range(len(word)):
            if word[at]:
                self.waiting[back] = pushed
                back += 1
                pushed += 1
            elif self.pattern == 321 and not word[at - 1]:
                member[at - pushed] = self.waiting[front]
                front += 1
            else:
                back -= 1
                if self.pattern == 231:
                    member[self.waiting[back]] = at - pushed
                else:
                    member[at - pushed] = self.waiting[back]
        self._flip(member)

    def _advance_word(self) -> cython.bint:
        """Swap the last pop that a push follows for a push, and go on as low as possible."""
        turn: cython.int = len(self.word) - 2
        depth: cython.int = 1  # After the step `turn`.
        while turn > 0 and self.word[turn] >= self.word[turn + 1]:
            depth -= 2 * self.word[turn] - 1
            turn -= 1
        if turn <= 0:
            return False
        self.word[turn] = 1
        depth += 2
        for at in range(turn + 1, len(self.word)):
            self.word[at] = depth == 0
            depth += 2 * self.word[at] - 1
        return True

    def _retreat_word(self) -> cython.bint:
        """Swap the last push onto another item for a pop, and go on as high as possible."""
        turn: cython.int = len(self.word) - 1
        depth: cython.int = 0  # After the step `turn`.
        pushes: cython.int = 1
        while turn > 0 and not (self.word[turn] and depth > 1):
            depth -= 2 * self.word[turn] - 1
            pushes += self.word[turn]
            turn -= 1
        if turn <= 0:
            return False
        for at in range(turn, len(self.word)):
            self.word[at] = turn < at <= turn + pushes
        return True

    def _reverse(self, start: cython.int, stop: cython.int) -> None:
        for left in range(start, (start + stop) // 2):
            right: cython.int = start + stop - 1 - left
            self.values[left], self.values[right] = self.values[right], self.values[left]

    def _advance_231(self) -> cython.bint:
        """Swap the last entry that its successor follows with it, and make the rest rise.

        The rest is runs of consecutive values, each falling and above the one before.
        """
        stop: cython.int = len(self.values)
        while stop:
            start: cython.int = stop - 1
            while start and self.values[start - 1] == self.values[start] + 1:
                start -= 1
            if stop < len(self.values) and self.values[stop] == self.values[start] + 1:
                self.values[start], self.values[stop] = self.values[stop], self.values[start]
                self._reverse(start + 1, stop)
                return True
            self._reverse(start, stop)
            stop = start
        return False

    def _retreat_231(self) -> cython.bint:
        """Swap the last entry that a smaller follows with its predecessor. Make each run fall."""
        turn: cython.int = len(self.values) - 2
        while turn >= 0 and self.values[turn] < self.values[turn + 1]:
            turn -= 1
        if turn < 0:
            return False
        start: cython.int = turn + self.values[turn] - self.values[turn + 1]
        self.values[turn], self.values[start] = self.values[start], self.values[turn]
        self._reverse(turn + 1, start)
        while start < len(self.values):
            stop: cython.int = start + 1
            while stop < len(self.values) and self.values[stop] == self.values[stop - 1] + 1:
                stop += 1
            self._reverse(start, stop)
            start = stop
        return True


class CatalanRanker(Ranker):
    """Ranks the avoiders of a pattern, their complements, or the hossas in their own order.

    `endings[r, h]` is the number of ways to end a word with r pushes left and h items waiting.
    The hossa order is that of 231 under the mirror, which puts n-1-i at the position n-1-p[i].
    """

    def __init__(self, pattern: int, flipped: bool, n: int, mirrored: bool = False) -> None:
        Ranker.__init__(self, n, n - 1)
        self.member = Avoider(pattern, flipped, np.empty(n, np.int32) if mirrored else self.row)
        self.flipped, self.mirrored = flipped, mirrored
        endings = np.zeros((n + 1, n + 1), np.uint64)
        endings[0] = 1
        for pushes in range(1, n + 1):
            endings[pushes, : n + 1 - pushes] = endings[pushes - 1, 1 : n + 2 - pushes].cumsum()
        self.endings: WordRows = endings

    def _rank(self) -> cython.longlong:
        n: cython.int = len(self.row)
        self._mirror(self.row, self.member.values)
        self.member._flip(self.member.values)
        if self.member._admit() < n:
            return -1
        rank: cython.longlong = 0
        if self.member.pattern == 231:
            rank = self._rank_231(0, n, 0)
        else:
            pushes: cython.int = n
            depth: cython.int = 0
            for at in range(2 * n):
                push: cython.int = self.member.word[at]
                rank += push * self.endings[pushes, depth - 1] if depth else 0
                pushes -= push
                depth += 2 * push - 1
        return self.endings[n, 0] - 1 - rank if self.flipped else rank

    def _unrank(self, rank: cython.longlong) -> None:
        n: cython.int = len(self.row)
        rest: cython.ulonglong = self.endings[n, 0] - 1 - rank if self.flipped else rank
        if self.member.pattern == 231:
            self._unrank_231(0, n, 0, rest)
            self.member._flip(self.member.values)
        else:
            pushes: cython.int = n
            depth: cython.int = 0
            for at in range(2 * n):
                popping: cython.ulonglong = self.endings[pushes, depth - 1] if depth else 0
                push: cython.int = rest >= popping
                self.member.word[at] = push
                rest -= push * popping
                pushes -= push
                depth += 2 * push - 1
            self.member._run(self.member.word, self.member.values)
        self._mirror(self.member.values, self.row)

    def _mirror(self, source: Ints, target: Ints) -> None:
        """The mirror is its own inverse."""
        last: cython.int = len(source) - 1
        if self.mirrored:
            for position in range(last + 1):
                target[position] = -1  # A repeat leaves a hole.
            for position in range(last + 1):
                target[last - source[position]] = last - position

    def _rank_231(
        self, start: cython.int, size: cython.int, lowest: cython.int
    ) -> cython.ulonglong:
        """A member is its first entry, a member of the smaller values, and one of the larger."""
        if size < 2:
            return 0
        smaller: cython.int = self.member.values[start] - lowest
        larger: cython.int = size - 1 - smaller
        rank: cython.ulonglong = self._rank_231(start + 1, smaller, lowest)
        rank *= self.endings[larger, 0]
        for fewer in range(smaller):
            rank += self.endings[fewer, 0] * self.endings[size - 1 - fewer, 0]
        return rank + self._rank_231(start + 1 + smaller, larger, lowest + 1 + smaller)

    def _unrank_231(
        self, start: cython.int, size: cython.int, lowest: cython.int, rank: cython.ulonglong
    ) -> None:
        for smaller in range(size):
            larger: cython.int = size - 1 - smaller
            ways: cython.ulonglong = self.endings[larger, 0]
            if rank < self.endings[smaller, 0] * ways:
                self.member.values[start] = lowest + smaller
                self._unrank_231(start + 1, smaller, lowest, rank // ways)
                self._unrank_231(start + 1 + smaller, larger, lowest + 1 + smaller, rank % ways)
                return
            rank -= self.endings[smaller, 0] * ways


class Gaps:
    """Fills the gaps of these words. A gap is a stretch that is free but for a floor.

    `way` says how it is filled: 0 as low as it can be, 1 as high, 2 uniformly at random.
    """

    def __init__(self, words: Flags, way: int, state: Words) -> None:
        self.words, self.way, self.state = words, way, state

    def finish(self, pushed: cython.int, popped: cython.int) -> None:
        """Fill in the rest of words that begin with so many pushes and pops."""
        n: cython.int = self.words.shape[1] // 2
        with cython.nogil:
            for row in range(self.words.shape[0]):
                self._fill_gap(row, pushed + popped, n - pushed, n - popped, pushed - popped)

    def trace(self, position: Ints, value: Ints, parent: Ints, depths: Rows) -> None:
        """Fill each word so that it pushes and pops the pins at its row of `depths`."""
        pushes: cython.int
        pops: cython.int
        with cython.nogil:
            for row in range(self.words.shape[0]):
                pushed: cython.int = 0
                popped: cython.int = 0
                top: cython.int = 0  # The uppermost pin in the stack.
                coming: cython.int = 1
                while True:
                    push: cython.bint = coming < len(position) and parent[coming] == top
                    if push:
                        pushes = position[coming] - pushed
                        pops = position[coming] - depths[row, coming] - popped
                    else:
                        pushes = value[top] + depths[row, top] + 1 - pushed
                        pops = value[top] - popped
                    room: cython.int = pushed - popped - depths[row, top] - 1
                    self._fill_gap(row, pushed + popped, pushes, pops, room)
                    if not push and not top:
                        break
                    self.words[row, pushed + popped + pushes + pops] = push
                    pushed += pushes + push
                    popped += pops + 1 - push
                    top = coming if push else parent[top]
                    coming += push

    def _fill_gap(
        self,
        row: cython.Py_ssize_t,
        start: cython.int,
        pushes: cython.int,
        pops: cython.int,
        room: cython.int,
    ) -> None:
        """Write a gap that begins at the step `start`, `room` above its floor."""
        stop: cython.int = start + pushes + pops
        push: cython.int
        if self.way < 2 or not pushes or not pops:
            for at in range(start, stop):
                push = at < start + pushes if self.way else not (room and pops)
                self.words[row, at] = push
                room += 2 * push - 1
                pops -= 1 - push
            return
        # The steps that pair with none are some pops and then some pushes. If all of them are made
        # pops, the gap is a path down to 0, and they are its new lows.
        dip: cython.int = self._draw_dip(pushes, pops, min(room, room + pushes - pops))
        lone_pushes: cython.int = dip + max(pushes - pops, 0)
        ups: cython.int = pushes - lone_pushes
        height: cython.int = lone_pushes + pops - ups
        lowest: cython.int = height
        for at in range(start, stop):
            push = not self._goes_down(ups, height)
            ups -= push
            height += 2 * push - 1
            self.words[row, at] = push or height < min(lowest, lone_pushes)
            lowest = min(lowest, height)

    def _draw_dip(self, pushes: cython.int, pops: cython.int, most: cython.int) -> cython.int:
        """How far a uniform gap sinks below its lower end, given that it is at most `most`.

        By reflection, the chance to sink further is a ratio of neighbouring binomials.
        """
        fewer: cython.uint = min(pushes, pops)
        dip: cython.int = 0
        while most and below(self.state, max(pushes, pops) + 1 + dip) + dip < fewer:
            dip = dip + 1 if dip < most else 0
        return dip

    def _goes_down(self, ups: cython.uint, height: cython.uint) -> cython.bint:
        """A step of a uniform path down to 0 that stays at or above it, with `ups` rises left."""
        if not ups or not height:
            return not ups
        return (
            below(self.state, height + 1) > 0
            and below(self.state, 2 * ups + height) <= ups + height
        )


def nest(position: Ints, value: Ints, parent: Ints, sibling: Ints) -> tuple[int, ...]:
    """Link each pin to its parent and next sibling. Return three pins ordered like 231, if any.

    Pins rise in position. Pin 0 is the root, at -1 and with the value n. `sibling` starts as 0.
    """
    risen_from: cython.int = 0
    risen_to: cython.int = 0
    for pin in range(1, len(position)):
        if risen_from and value[pin] < value[risen_from]:
            return risen_from, risen_to, pin
        above: cython.int = pin - 1
        while value[above] < value[pin]:
            risen_from, risen_to = above, pin
            above = parent[above]
        parent[pin] = above
        if risen_to == pin:
            sibling[risen_from] = pin
    return ()


def bound_depths(
    position: Ints,
    value: Ints,
    parent: Ints,
    sibling: Ints,
    low: Ints,
    high: Ints,
    low_from: Ints,
    high_from: Ints,
) -> int:
    """Find the depths at which each pin can lie in the stack. Return a pin that has none, or 0.

    `low_from` and `high_from` start as 0, and get the child or sibling that set a bound.
    """
    other: cython.int
    bound: cython.int
    for pin in range(len(position)):
        low[pin] = max(position[pin] - value[pin], 0)
        high[pin] = min(position[pin], value[0] - 1 - value[pin])
    low[0] = -1
    for pin in range(1, len(position)):
        other = sibling[pin]
        if other:  # The pin is popped before its sibling is pushed.
            bound = position[other] - value[pin] - 1
            if bound < high[pin]:
                high[pin], high_from[pin] = bound, other
            if bound < high[other]:
                high[other], high_from[other] = bound, pin
    for pin in range(len(position) - 1, 0, -1):
        if low[pin] > high[pin]:
            return pin
        other = parent[pin]
        bound = low[pin] - min(position[pin] - position[other], value[other] - value[pin])
        if bound > low[other]:
            low[other], low_from[other] = bound, pin
        if high[pin] - 1 < high[other]:
            high[other], high_from[other] = high[pin] - 1, pin
    for pin in range(1, len(position)):
        other = parent[pin]
        bound = high[other] + min(position[pin] - position[other], value[other] - value[pin])
        low[pin], high[pin] = max(low[pin], low[other] + 1), min(high[pin], bound)
    return 0
