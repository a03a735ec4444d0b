"""Permutations that must obey a rule.

The public interface is the names in `__all__` here, and in `permsmith.rules`, `permsmith.stats`
and `permsmith.roster`.
"""

from permsmith._core.errors import Error as Error
from permsmith._core.errors import Infeasible as Infeasible
from permsmith._core.errors import InvalidInput as InvalidInput
from permsmith._core.errors import Undecided as Undecided

__version__ = "1.3.0"
for _error in Error, Infeasible, InvalidInput, Undecided:
    _error.__module__ = __name__  # Tracebacks and pickles use the public name.

TYPE_CHECKING = False  # As typing's, without the cost of importing it.
if TYPE_CHECKING:
    from permsmith import rules as rules
    from permsmith import stats as stats
    from permsmith._core.doubts import Ambiguous as Ambiguous
    from permsmith.families.avoiders import Avoiders as Avoiders
    from permsmith.families.block_permutations import BlockPermutations as BlockPermutations
    from permsmith.families.derangements import Derangements as Derangements
    from permsmith.families.hossas import Hossas as Hossas
    from permsmith.families.involutions import Involutions as Involutions
    from permsmith.families.label_derangements import LabelDerangements as LabelDerangements
    from permsmith.families.multiset_derangements import (
        MultisetDerangements as MultisetDerangements,
    )
    from permsmith.families.multiset_permutations import (
        MultisetPermutations as MultisetPermutations,
    )
    from permsmith.families.pairings import Pairings as Pairings
    from permsmith.families.permutations import Permutations as Permutations
    from permsmith.families.restricted import Restricted as Restricted
    from permsmith.families.single_cycles import SingleCycles as SingleCycles
    from permsmith.families.violation import Violation as Violation
    from permsmith.problems.classroom import solve_classroom as solve_classroom
    from permsmith.problems.gifts import solve_gifts as solve_gifts
    from permsmith.problems.hossa import solve_hossa as solve_hossa
    from permsmith.shuffling import latin_square as latin_square
    from permsmith.shuffling import shuffle as shuffle
else:
    # Names load on first use, because the families import NumPy and `permsmith solve` must not.

    def _homes() -> dict[str, str]:
        from permsmith.families.registry import FAMILIES

        return {
            **{entry.name: entry.module for entry in FAMILIES},
            **dict.fromkeys(("Error", "Infeasible", "InvalidInput", "Undecided"), __name__),
            "Ambiguous": "permsmith._core.doubts",
            "Violation": "permsmith.families.violation",
            "latin_square": "permsmith.shuffling",
            "shuffle": "permsmith.shuffling",
            "solve_classroom": "permsmith.problems.classroom",
            "solve_gifts": "permsmith.problems.gifts",
            "solve_hossa": "permsmith.problems.hossa",
        }

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return sorted(_homes())
        from importlib import import_module

        if name in ("rules", "stats"):
            return import_module(f"permsmith.{name}")
        if name not in _homes():
            raise AttributeError(f"module 'permsmith' has no attribute {name!r}")
        globals()[name] = getattr(import_module(_homes()[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*_homes(), "__version__", "rules", "stats"]
