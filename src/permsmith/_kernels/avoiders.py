"""Permutations that avoid 231, 312 or 321, in lexicographic order, and their Dyck words.

A word pushes the items 0..n-1, at its 1s, and pops them, at its 0s. The items leave a stack in an
order that avoids 312, and a queue, if an item may skip it, in one that avoids 321. Both orders
are those of their words. The turns at which the items leave the stack avoid 231.
"""

import cython

if not cython.compiled:
    from permsmith._kernels._views import Bytes, Flags, Ints, Rows, WordRows
    from permsmith._kernels.listing import Lister
    from permsmith._kernels.small_ranks import Ranker


class Avoider(Lister):
    """Room for one member, in `row`, and except for 231 its word. `waiting` has n + 1 entries."""

    def __init__(self, pattern: int, flipped: bool, row: Ints, word: Bytes, waiting: Ints) -> None:
        Lister.__init__(self, row)
        self.flipped = flipped
        self.pattern, self.row, self.word, self.waiting = pattern, row, word, waiting

    def longest_beginning(self) -> int:
        """How many entries begin some member. Except for 231, `word` gets their steps."""
        with cython.nogil:
            length: cython.int = self._admit()
        return length

    def mark_rows(self, rows: Rows, marks: Bytes) -> None:
        """Mark the permutations that are members, or whose complements are."""
        n: cython.int = len(self.row)
        with cython.nogil:
            for row in range(rows.shape[0]):
                for position in range(n):
                    value: cython.int = rows[row, position]
                    self.row[position] = n - 1 - value if self.flipped else value
                marks[row] = self._admit() == n

    def step(self, back: cython.bint) -> bool:
        """Turn a member that was admitted into its neighbour, or return False at an end."""
        with cython.nogil:
            moved: cython.bint = self._step(back)
        return moved

    def _advance(self) -> cython.int:
        return self._step(self.flipped)  # Complements come in the opposite order.

    def _admit(self) -> cython.int:
        n: cython.int = len(self.row)
        front: cython.int = 0
        back: cython.int = 0
        due: cython.int = 0  # The next turn to pop for 231, else the next item to push.
        value: cython.int
        if self.pattern == 231:
            self.waiting[0] = n
            for position in range(n):
                value = self.row[position]
                while self.waiting[back] == due and due < value:
                    due += 1
                    back -= 1
                if not due <= value < self.waiting[back]:
                    return position
                back += 1
                self.waiting[back] = value
            return n
        for position in range(n):
            value = self.row[position]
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

    def _step(self, back: cython.bint) -> cython.bint:
        if self.pattern == 231:
            return _retreat_231(self.row) if back else _advance_231(self.row)
        if not (_retreat_word(self.word) if back else _advance_word(self.word)):
            return False
        _run(self.word, self.pattern, self.waiting, self.row)
        return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _run(word: Bytes, pattern: cython.int, waiting: Ints, member: Ints) -> None:
    """Fill in the member of a word."""
    front: cython.int = 0
    back: cython.int = 0
    pushed: cython.int = 0
    for at in range(len(word)):
        if word[at]:
            waiting[back] = pushed
            back += 1
            pushed += 1
        elif pattern == 321 and not word[at - 1]:
            member[at - pushed] = waiting[front]
            front += 1
        else:
            back -= 1
            if pattern == 231:
                member[waiting[back]] = at - pushed
            else:
                member[at - pushed] = waiting[back]


def run_words(words: Flags, pattern: cython.int, waiting: Ints, rows: Rows) -> None:
    """Fill rows with the members of these words. `waiting` has n entries."""
    with cython.nogil:
        for row in range(rows.shape[0]):
            _run(words[row], pattern, waiting, rows[row])  # type: ignore[arg-type, index]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _advance_word(word: Bytes) -> cython.bint:
    """Swap the last pop that a push follows for a push, and go on as low as possible."""
    turn: cython.int = len(word) - 2
    depth: cython.int = 1  # After the step `turn`.
    while turn > 0 and word[turn] >= word[turn + 1]:
        depth -= 2 * word[turn] - 1
        turn -= 1
    if turn <= 0:
        return False
    word[turn] = 1
    depth += 2
    for at in range(turn + 1, len(word)):
        word[at] = depth == 0
        depth += 2 * word[at] - 1
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _retreat_word(word: Bytes) -> cython.bint:
    """Swap the last push onto another item for a pop, and go on as high as possible."""
    turn: cython.int = len(word) - 1
    depth: cython.int = 0  # After the step `turn`.
    pushes: cython.int = 1
    while turn > 0 and not (word[turn] and depth > 1):
        depth -= 2 * word[turn] - 1
        pushes += word[turn]
        turn -= 1
    if turn <= 0:
        return False
    for at in range(turn, len(word)):
        word[at] = turn < at <= turn + pushes
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _reverse(values: Ints, start: cython.int, stop: cython.int) -> None:
    for offset in range((stop - start) // 2):
        last: cython.int = stop - 1 - offset
        values[start + offset], values[last] = values[last], values[start + offset]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _advance_231(values: Ints) -> cython.bint:
    """Swap the last entry that its successor follows with it, and make the rest rise.

    The rest is runs of consecutive values, each falling and above the one before.
    """
    stop: cython.int = len(values)
    while stop:
        start: cython.int = stop - 1
        while start and values[start - 1] == values[start] + 1:
            start -= 1
        if stop < len(values) and values[stop] == values[start] + 1:
            values[start], values[stop] = values[stop], values[start]
            _reverse(values, start + 1, stop)
            return True
        _reverse(values, start, stop)
        stop = start
    return False


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _retreat_231(values: Ints) -> cython.bint:
    """Swap the last entry that a smaller follows with its predecessor, and make each run fall."""
    turn: cython.int = len(values) - 2
    while turn >= 0 and values[turn] < values[turn + 1]:
        turn -= 1
    if turn < 0:
        return False
    start: cython.int = turn + values[turn] - values[turn + 1]
    values[turn], values[start] = values[start], values[turn]
    _reverse(values, turn + 1, start)
    while start < len(values):
        stop: cython.int = start + 1
        while stop < len(values) and values[stop] == values[stop - 1] + 1:
            stop += 1
        _reverse(values, start, stop)
        start = stop
    return True


class CatalanRanker(Ranker):
    """Ranks the avoiders of a pattern, their complements, or the hossas in their own order.

    `endings[r, h]` is the number of ways to end a word with r pushes left and h items waiting.
    The hossa order is that of 231 under the mirror, which puts n-1-i at the position n-1-p[i].
    """

    def __init__(
        self, member: Avoider, flipped: bool, mirrored: bool, endings: WordRows, row: Ints
    ) -> None:
        Ranker.__init__(self, row, len(row) - 1)
        self.member, self.flipped, self.mirrored, self.endings = member, flipped, mirrored, endings

    def _rank(self) -> cython.longlong:
        n: cython.int = len(self.row)
        self._reflect(self.row, self.member.row)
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
            _run(self.member.word, self.member.pattern, self.member.waiting, self.member.row)
        self._reflect(self.member.row, self.row)

    def _reflect(self, source: Ints, target: Ints) -> None:
        """Apply the ranker's symmetry, which is its own inverse."""
        last: cython.int = len(source) - 1
        if self.mirrored:
            for position in range(last + 1):
                target[position] = -1  # A repeat leaves a hole.
            for position in range(last + 1):
                target[last - source[position]] = last - position
        else:
            for position in range(last + 1):
                target[position] = last - source[position] if self.flipped else source[position]

    def _rank_231(
        self, start: cython.int, size: cython.int, lowest: cython.int
    ) -> cython.ulonglong:
        """A member is its first entry, a member of the smaller values, and one of the larger."""
        if size < 2:
            return 0
        smaller: cython.int = self.member.row[start] - lowest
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
                self.member.row[start] = lowest + smaller
                self._unrank_231(start + 1, smaller, lowest, rank // ways)
                self._unrank_231(start + 1 + smaller, larger, lowest + 1 + smaller, rank % ways)
                return
            rank -= self.endings[smaller, 0] * ways
