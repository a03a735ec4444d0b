"""The list of families, which the exports, the commands and the tests all read.

Naming a family here does not load it, and so does not load NumPy.
"""

from importlib import import_module
from typing import Any, NamedTuple


class Entry(NamedTuple):
    """A family: its class in the module that is its command with underscores."""

    name: str
    command: str
    parameters: list[str]  # The constructor's.
    example: str  # A member of four, as the command line has it.
    noun: str
    rule: str
    is_sequence: bool = False  # Then it is plotted as a chart, and else as rings of arrows.

    @property
    def module(self) -> str:
        return f"permsmith.families.{self.command.replace('-', '_')}"

    def load(self) -> Any:
        """Return the class."""
        return getattr(import_module(self.module), self.name)


# fmt: off
FAMILIES = (
    Entry("Permutations", "permutations", ["n"], "2 4 3 1",
          "a permutation", "all permutations"),
    Entry("Derangements", "derangements", ["n"], "2 1 4 3",
          "a derangement", "permutations in which nothing stays in its place"),
    Entry("SingleCycles", "single-cycles", ["n"], "2 4 1 3",
          "a single cycle", "permutations that link all positions into one ring"),
    Entry("Hossas", "hossas", ["n"], "2 1 4 3",
          "a hossa", "permutations that never rise from a value and later drop below it", True),
    Entry("LabelDerangements", "label-derangements", ["labels"], "3 4 2 1",
          "a label derangement", "permutations in which nothing keeps its label"),
    Entry("BlockPermutations", "block-permutations", ["labels"], "2 1 3 4",
          "a block permutation", "permutations in which everything keeps its label"),
    Entry("MultisetPermutations", "multiset-permutations", ["values"], "1 2 3 1",
          "a rearrangement", "the distinct rearrangements of values that may repeat", True),
    Entry("MultisetDerangements", "multiset-derangements", ["values"], "2 3 1 1",
          "a multiset derangement", "rearrangements that change every position's value", True),
    Entry("Restricted", "restricted", ["allowed"], "2 1 4 3",
          "an allowed permutation", "permutations that use only the entries that a matrix allows"),
    Entry("Avoiders", "avoiders", ["n", "pattern"], "2 4 1 3",
          "an avoider", "permutations with no three entries ordered like a pattern", True),
    Entry("Involutions", "involutions", ["n"], "1 4 3 2",
          "an involution", "permutations in which each entry stays or swaps with one other"),
    Entry("Pairings", "pairings", ["n"], "3 4 1 2",
          "a pairing", "the ways to split the positions into pairs"),
)
# fmt: on
BY_COMMAND = {entry.command: entry for entry in FAMILIES}
