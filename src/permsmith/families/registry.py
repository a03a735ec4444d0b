"""The list of families, which the exports, the commands and the tests all read.

It imports nothing, so that naming a family does not load NumPy.
"""


class Entry:
    """A family: its class in the module that is its command with underscores.

    `parameters` are the constructor's. `example` is a member of four, as the command line has it.
    """

    def __init__(
        self, name: str, command: str, parameters: str, example: str, noun: str, rule: str
    ) -> None:
        self.name, self.command, self.parameters = name, command, parameters.split()
        self.example, self.noun, self.rule = example, noun, rule
        self.module = f"permsmith.families.{command.replace('-', '_')}"


# fmt: off
FAMILIES = (
    Entry("Permutations", "permutations", "n", "2 4 3 1",
          "a permutation", "all permutations"),
    Entry("Derangements", "derangements", "n", "2 1 4 3",
          "a derangement", "permutations with no fixed point"),
    Entry("SingleCycles", "single-cycles", "n", "2 4 1 3",
          "a single cycle", "permutations that are one cycle"),
    Entry("Hossas", "hossas", "n", "2 1 4 3",
          "a hossa", "231-avoiding permutations, in the order of the hossa problem"),
    Entry("Involutions", "involutions", "n", "1 4 3 2",
          "an involution", "permutations that are their own inverse"),
    Entry("Pairings", "pairings", "n", "3 4 1 2",
          "a pairing", "involutions with no fixed point"),
)
# fmt: on
BY_COMMAND = {entry.command: entry for entry in FAMILIES}
