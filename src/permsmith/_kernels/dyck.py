"""Dyck words, which are the runs of a stack, that pass through given pins.

A word is a row of 2n steps: 1 for a push, 0 for a pop. A gap is a stretch that is free but for a
floor. `way` says how it is filled: 0 as low as it can be, 1 as high, 2 uniformly at random.
"""

import cython

if not cython.compiled:
    from permsmith._kernels._views import Flags, Ints, Rows, Words
    from permsmith._kernels.sampling import below


class Gaps:
    """Fills the gaps of these words."""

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
