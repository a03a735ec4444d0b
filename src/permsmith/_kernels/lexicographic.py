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
    from permsmith._kernels._pointers import Buffer, Bytes, Ints, as_bytes, as_ints


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _barred(rule: cython.int, head_of: Ints, position: cython.int) -> cython.int:
    if rule == 2:
        return head_of[position]
    return position if rule == 1 else -1


def link(head_of: Ints, tail_of: Ints, position: cython.int, value: cython.int) -> None:
    """Join the chain that ends at `position` to the one that starts at `value`."""
    head: cython.int = head_of[position]
    tail: cython.int = tail_of[value]
    head_of[tail] = head
    tail_of[head] = tail


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _unlink(head_of: Ints, tail_of: Ints, position: cython.int, value: cython.int) -> None:
    """Undo the latest link. Nothing overwrites the two entries that it read."""
    head: cython.int = head_of[position]
    tail: cython.int = tail_of[value]
    head_of[tail] = value
    tail_of[head] = position


def count_up(buffer: Buffer) -> None:
    """Fill with 0, 1, 2, ..."""
    values: Ints = as_ints(buffer)
    index: cython.int
    for index in range(cython.cast(cython.int, len(buffer))):
        values[index] = index


def admit(
    buffer: Buffer, rule: cython.int, end: cython.int, marks: Buffer, heads: Buffer, tails: Buffer
) -> int:
    """Take the entries before `end` that are not -1. Return the first illegal position, or end."""
    values: Ints = as_ints(buffer)
    taken: Bytes = as_bytes(marks)
    head_of: Ints = as_ints(heads)
    tail_of: Ints = as_ints(tails)
    n: cython.int = len(buffer)
    admitted: cython.int = 0
    position: cython.int = 0
    with cython.nogil:
        while position < end:
            value: cython.int = values[position]
            if value >= 0:
                if taken[value]:
                    break
                closes_ring: cython.bint = rule == 2 and admitted == n - 1
                if value == _barred(rule, head_of, position) and not closes_ring:
                    break
                taken[value] = 1
                admitted += 1
                if rule == 2:
                    link(head_of, tail_of, position, value)
            position += 1
    return position


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _settle(
    values: Ints,
    rule: cython.int,
    places: Ints,
    first: cython.int,
    last: cython.int,
    head_of: Ints,
    tail_of: Ints,
) -> None:
    """Make the values at places[first..last], two or more in order of preference, legal.

    A barred value trades with the next best, which keeps the rest in order.
    """
    index: cython.int
    for index in range(first, last):
        here: cython.int = places[index]
        after: cython.int = places[index + 1]
        value: cython.int = values[here]
        strands_last: cython.bint = rule == 1 and index == last - 1 and values[after] == after
        if value == _barred(rule, head_of, here) or strands_last:
            values[here] = values[after]
            values[after] = value
        if rule == 2:
            link(head_of, tail_of, here, values[here])


def fill(
    buffer: Buffer,
    rule: cython.int,
    stop: cython.int,
    largest: cython.bint,
    marks: Buffer,
    scratch: Buffer,
    heads: Buffer,
    tails: Buffer,
) -> int:
    """After `admit`, give the -1 entries and all from `stop` on their smallest or largest values.

    Return -1, or a derangement's only open position if it was left holding itself.
    """
    values: Ints = as_ints(buffer)
    taken: Bytes = as_bytes(marks)
    places: Ints = as_ints(scratch)
    head_of: Ints = as_ints(heads)
    tail_of: Ints = as_ints(tails)
    n: cython.int = len(buffer)
    count: cython.int = 0
    filled: cython.int = 0
    index: cython.int
    with cython.nogil:
        # Both loops always store and only sometimes advance, so no branch is mispredicted.
        for index in range(n):
            places[count] = index
            count += (values[index] < 0) | (index >= stop)
        index = n - 1 if largest else 0
        while filled < count:
            values[places[filled]] = index
            filled += 1 - taken[index]
            index += -1 if largest else 1
        _settle(values, rule, places, 0, count - 1, head_of, tail_of)
    if rule == 1 and count == 1 and values[places[0]] == places[0]:
        return places[0]
    return -1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _step(
    values: Ints,
    n: cython.int,
    rule: cython.int,
    flip: cython.int,
    places: Ints,
    head_of: Ints,
    tail_of: Ints,
) -> cython.bint:
    """Raise the last entry that can rise, and lower all after it. A `flip` of -1 mirrors this."""
    last: cython.int = n - 1
    position: cython.int
    index: cython.int
    for position in range(last - 1, -1, -1):
        value: cython.int = values[position]
        if rule == 2:
            _unlink(head_of, tail_of, position, value)
        # The entries after `position` are kept falling; those up to `slot` exceed `value`.
        slot: cython.int = position
        while slot < last and values[slot + 1] ^ flip > value ^ flip:
            slot += 1
        pick: cython.int = slot - (values[slot] == _barred(rule, head_of, position))
        if pick > position and not (rule == 1 and value == last and position == last - 1):
            values[position] = values[pick]
            values[pick] = values[slot]
            values[slot] = value
            for index in range((last - position) >> 1):
                value = values[position + 1 + index]
                values[position + 1 + index] = values[last - index]
                values[last - index] = value
            if rule == 2:
                link(head_of, tail_of, position, values[position])
            if rule:
                _settle(values, rule, places, position + 1, last, head_of, tail_of)
            return True
        if slot > position:  # One larger value was barred, so this keeps the entries falling.
            values[position] = values[slot]
            values[slot] = value
    return False


def step(
    member: Buffer,
    rule: cython.int,
    back: cython.bint,
    places: Buffer,
    heads: Buffer,
    tails: Buffer,
) -> bool:
    """Turn an admitted member into its neighbour. At an end, spoil it and return False.

    `places` counts up from 0.
    """
    flip: cython.int = -1 if back else 0
    return _step(
        as_ints(member), len(member), rule, flip, as_ints(places), as_ints(heads), as_ints(tails)
    )


def list_rows(
    member: Buffer, rule: cython.int, matrix: Buffer, scratch: Buffer, heads: Buffer, tails: Buffer
) -> tuple[int, bool]:
    """Copy a member into each row and step it. Return (rows filled, whether a member is left)."""
    values: Ints = as_ints(member)
    rows: Ints = as_ints(matrix)
    places: Ints = as_ints(scratch)
    head_of: Ints = as_ints(heads)
    tail_of: Ints = as_ints(tails)
    n: cython.Py_ssize_t = len(member)
    height: cython.Py_ssize_t = len(matrix)
    row: cython.Py_ssize_t = 0
    more: cython.bint = True
    index: cython.Py_ssize_t
    with cython.nogil:
        while more and row < height:
            for index in range(n):
                rows[row * n + index] = values[index]
            row += 1
            more = _step(values, n, rule, 0, places, head_of, tail_of)
    return row, more


def follow_cycle(buffer: Buffer, start: cython.int, result: Buffer) -> int:
    """List the positions on the cycle through `start`, and return their number."""
    values: Ints = as_ints(buffer)
    cycle: Ints = as_ints(result)
    length: cython.int = 0
    position: cython.int = start
    while length == 0 or position != start:
        cycle[length] = position
        length += 1
        position = values[position]
    return length


def find(buffer: Buffer, value: cython.int) -> int:
    """The first position that holds a value which is known to occur."""
    values: Ints = as_ints(buffer)
    position: cython.int = 0
    while values[position] != value:
        position += 1
    return position
