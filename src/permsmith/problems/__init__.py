"""The contest problems, one module each."""

from permsmith.problems.integers import IntegerProblem

NAMES = ("gifts", "classroom", "hossa")


def load(name: str) -> IntegerProblem:
    """Return one of the problems, importing no other."""
    match name:
        case "gifts":
            from permsmith.problems.gifts import Gifts

            return Gifts()
        case "classroom":
            from permsmith.problems.classroom import Classroom

            return Classroom()
        case "hossa":
            from permsmith.problems.hossa import Hossa

            return Hossa()
    raise KeyError(name)
