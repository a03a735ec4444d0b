"""The contest problems, one module each."""

from permsmith.problems.protocol import Problem

NAMES = ("gifts", "classroom", "hossa")


def load(name: str) -> Problem:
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
