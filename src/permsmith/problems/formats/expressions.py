"""Integer expressions. Their names may stand for numbers, or for whole columns of them."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Names: TypeAlias = Mapping[str, Any]

_MAX_INT64 = 2**63 - 1
_MAX_DEPTH = 50
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "^": operator.pow,
    "min": np.minimum,
    "max": np.maximum,
}


class Expression(NamedTuple):
    """Its value is never outside lowest..highest, so that NumPy cannot overflow on it."""

    value: Callable[[Names], Any]
    names: frozenset[str]
    lowest: int
    highest: int
    depth: int = 0

    @property
    def name(self) -> str:
        """The name that it consists of, if it is no more than that."""
        return "" if self.depth else "".join(self.names)

    def solved(self, name: str, known: Names, low: Any, high: Any, bound: Any) -> Any:
        """The name's highest value from low to high at which this has not passed the bound.

        It is low if there is none. The expression must only rise, or only fall, with the name.
        """
        if self.name == name:
            return np.maximum(low, np.minimum(high, bound))

        def at(value: Any) -> Any:
            return self.value({**known, name: value})

        sign = np.where(at(low) > at(high), -1, 1)
        low = np.where(sign * at(high) <= sign * bound, high, low)
        while np.any(low < high):
            middle = high - (high - low) // 2
            fits = sign * at(middle) <= sign * bound
            low = np.where(fits, middle, low)
            high = np.where(fits, high, np.maximum(middle - 1, low))
        return low


def constant(number: int) -> Expression:
    return _checked(Expression(lambda _: number, frozenset(), number, number))


def variable(name: str, lowest: int, highest: int) -> Expression:
    return Expression(operator.itemgetter(name), frozenset([name]), lowest, highest)


def combined(sign: str, left: Expression, right: Expression) -> Expression:
    """Raise `ArithmeticError`, with the reason, if the result might not be a 64-bit integer."""
    if sign == "/" and right.lowest <= 0 <= right.highest:
        raise ArithmeticError("the divisor may be 0; write max(1, ...) around it")
    if sign == "^" and (min(left.lowest, right.lowest) < 0 or right.highest > 63):
        raise ArithmeticError("a power needs a base from 0 up, and an exponent from 0 to 63")
    operation = _OPERATIONS[sign]
    corners = [
        int(operation(a, b))
        for a in (left.lowest, left.highest)
        for b in (right.lowest, right.highest)
    ]
    return _checked(
        Expression(
            lambda known: operation(left.value(known), right.value(known)),
            left.names | right.names,
            min(corners),
            max(corners),
            max(left.depth, right.depth) + 1,
        )
    )


def _checked(expression: Expression) -> Expression:
    if max(-expression.lowest, expression.highest) > _MAX_INT64:
        raise ArithmeticError("this value may not fit in 64 bits; use smaller numbers")
    if expression.depth > _MAX_DEPTH:
        raise ArithmeticError(f"this expression is too long; use at most {_MAX_DEPTH} operations")
    return expression
