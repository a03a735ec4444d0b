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
    from permsmith._kernels._views import Buffer, Bytes, Ints, as_bytes, as_ints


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
    for index in range(cython.cast(cython.int, len(buffer))):
        values[index] = index


def admit(
    buffer: Buffer, rule: cython.int, end: cython.int, marks: Buffer, heads: Buffer, tails: Buffer
) -> int:
    """Take the entries before `end` that are not -1. Return the first illegal position, or end.

    A value is taken if marks[value + 1] is set. That leaves marks[0] for the open entries, which
    so need no branch of their own.
    """
    values: Ints = as_ints(buffer)
    taken: Bytes = as_bytes(marks)
    head_of: Ints = as_ints(heads)
    tail_of: Ints = as_ints(tails)
    n: cython.int = len(buffer)
    links: cython.int = 0
    position: cython.int = 0
    with cython.nogil:
        while position < end:
            value: cython.int = values[position]
            closes_ring: cython.bint = rule == 2 and links == n - 1
            is_barred: cython.bint = value == _barred(rule, head_of, position) and not closes_ring
            if (taken[value + 1] | is_barred) & (value >= 0):
                break
            taken[value + 1] = 1
            if rule == 2 and value >= 0:
                link(head_of, tail_of, position, value)
                links += 1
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
    here: cython.int,
    after: cython.int,
    is_last: cython.bint,
    head_of: Ints,
    tail_of: Ints,
) -> None:
    """Make the value `here` legal, given the next best at the open position `after` it.

    A barred value trades with the next best, which keeps the rest in order.
    """
    value: cython.int = values[here]
    strands_last: cython.bint = rule == 1 and is_last and values[after] == after
    if value == _barred(rule, head_of, here) or strands_last:
        values[here] = values[after]
        values[after] = value
    if rule == 2:
        link(head_of, tail_of, here, values[here])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
@cython.returns(cython.void)
def _settle_from(
    values: Ints,
    rule: cython.int,
    first: cython.int,
    last: cython.int,
    head_of: Ints,
    tail_of: Ints,
) -> None:
    """Make values[first..last], which are in order of preference, legal."""
    for here in range(first, last if rule else first):
        _settle(values, rule, here, here + 1, here + 1 == last, head_of, tail_of)


def fill_open(
    buffer: Buffer,
    rule: cython.int,
    largest: cython.bint,
    marks: Buffer,
    scratch: Buffer,
    heads: Buffer,
    tails: Buffer,
) -> int:
    """After `admit` took all, give the -1 entries their smallest or largest values.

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
    with cython.nogil:
        # Both loops always store and only sometimes advance, so no branch is mispredicted.
        for index in range(n):
            places[count] = index
            count += values[index] < 0
        index = n - 1 if largest else 0
        while filled < count:
            values[places[filled]] = index
            filled += 1 - taken[index + 1]
            index += -1 if largest else 1
        for index in range(1, count if rule else 0):
            is_last: cython.bint = index == count - 1
            _settle(values, rule, places[index - 1], places[index], is_last, head_of, tail_of)
    if rule == 1 and count == 1 and values[places[0]] == places[0]:
        return places[0]
    return -1


def fill_rest(
    buffer: Buffer, rule: cython.int, stop: cython.int, marks: Buffer, heads: Buffer, tails: Buffer
) -> None:
    """After `admit` took a prefix, give all from `stop` on their smallest values."""
    values: Ints = as_ints(buffer)
    taken: Bytes = as_bytes(marks)
    head_of: Ints = as_ints(heads)
    tail_of: Ints = as_ints(tails)
    last: cython.int = len(buffer) - 1
    position: cython.int = stop
    value: cython.int = 0
    with cython.nogil:
        # As in `fill_open`, no branch. Each mark is read a turn early, so it waits for no store.
        is_free: cython.int = 1 - taken[1]
        while position <= last:
            next_is_free: cython.int = 1 - taken[value + 2]
            values[position] = value
            position += is_free
            value, is_free = value + 1, next_is_free
        if rule == 1 and stop == last and values[last] == last:
            stop -= 1  # Stranded, and giving up one more entry frees it.
        _settle_from(values, rule, stop, last, head_of, tail_of)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _step(
    values: Ints, n: cython.int, rule: cython.int, flip: cython.int, head_of: Ints, tail_of: Ints
) -> cython.bint:
    """Raise the last entry that can rise, and lower all after it. A `flip` of -1 mirrors this."""
    last: cython.int = n - 1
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
            _settle_from(values, rule, position + 1, last, head_of, tail_of)
            return True
        if slot > position:  # One larger value was barred, so this keeps the entries falling.
            values[position] = values[slot]
            values[slot] = value
    return False


def step(member: Buffer, rule: cython.int, back: cython.bint, heads: Buffer, tails: Buffer) -> bool:
    """Turn an admitted member into its neighbour. At an end, spoil it and return False."""
    flip: cython.int = -1 if back else 0
    return _step(as_ints(member), len(member), rule, flip, as_ints(heads), as_ints(tails))


def next_member(
    values: Ints, n: cython.int, rule: cython.int, head_of: Ints, tail_of: Ints
) -> cython.bint:
    return _step(values, n, rule, 0, head_of, tail_of)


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
