"""What earlier releases pickled still opens, with the same members.

Each file of released/ was written by its release, from `samples(version)`.
"""

import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest

import permsmith
from tests.definitions import DEFINITIONS, members

PARAMETERS = [
    ("Permutations", 4),
    ("Derangements", 4),
    ("SingleCycles", 4),
    ("Involutions", 4),
    ("Pairings", 4),
    ("Hossas", 4),
    ("Avoiders", 4, "132"),
    ("LabelDerangements", ("a", "a", (1, 2), 3)),
    ("LabelDerangements", np.array([7, 7, 1, 0])),
    ("BlockPermutations", ("a", "b", "a", "b")),
    ("MultisetPermutations", (5, 0, 5, 9)),
    ("MultisetDerangements", (5, 0, 5, 9)),
    ("Restricted", ((1, 1, 0), (0, 1, 1), (1, 1, 1))),
]
IN_1_0 = "Permutations", "Derangements", "SingleCycles", "Hossas"


def ends_above_its_start(rows):
    return rows[:, 0] < rows[:, -1]


def parameters_of(version):
    return [each for each in PARAMETERS if version != "1.0" or each[0] in IN_1_0]


def narrowed_families():
    rules, labels = permsmith.rules, list("aaabbc")
    every_rule = [
        rules.max_run(1, labels),
        rules.max_run(2, np.array([4, 4, 4, 1, 1, 0]), only=[4], cyclic=True),
        rules.min_gap(2, ["a", "a", None, None, (1, 2), (1, 2)], cyclic=True),
        rules.min_gap(2, labels, only=["b"]),
        rules.not_next([("a", "b")], labels, cyclic=True),
        rules.not_next([(0, 1), (1, 0)]),
        rules.before([("c", "b")], labels),
        rules.together(labels, only=["a"]),
        rules.balanced(2, list("xyxyxy")),
        rules.satisfying(ends_above_its_start),
        permsmith.Hossas(6),
    ]
    return [
        *(permsmith.Permutations(6).where(rule) for rule in every_rule),
        permsmith.Derangements(6).where(every_rule[0]).where(every_rule[6], every_rule[9]),
        permsmith.MultisetPermutations([5, 5, 5, 7, 7, 9]).where(rules.max_run(1)),
    ]


def samples(version):
    families = [getattr(permsmith, name)(*given) for name, *given in parameters_of(version)]
    found = {
        "families": families,
        "methods": [family.count for family in families],
        "violation": permsmith.Hossas(4).violation([2, 1, 3, 0]),
    }
    if version == "1.2":
        found["narrowed"] = [(family, list(family.tuples())) for family in narrowed_families()]
        found["by column"] = permsmith.rules.max_run(1, "kind")
    return found


def released(version):
    return pickle.loads((Path(__file__).parent / "released" / f"{version}.pickle").read_bytes())


@pytest.mark.parametrize("version", ["1.0", "1.1", "1.2"])
def test_families_have_the_same_members(version):
    old = released(version)
    assert old["families"] == samples(version)["families"]
    assert version == "1.0" or {type(each).__name__ for each in old["families"]} == set(DEFINITIONS)
    for family, count, (name, *given) in zip(
        old["families"], old["methods"], parameters_of(version), strict=True
    ):
        expected = members(name, *(tuple(p) if isinstance(p, np.ndarray) else p for p in given))
        assert list(family.tuples()) == expected
        assert count() == len(expected)
    assert old["violation"].positions == (0, 2, 3)
    assert "positions 0, 2 and 3 hold 2, 3 and 0" in str(old["violation"])


def test_rules_of_1_2_mean_the_same():
    old = released("1.2")
    assert [family for family, _ in old["narrowed"]] == narrowed_families()
    for family, listed in old["narrowed"]:
        assert 0 < len(listed) == family.count() < 720
        assert list(family.tuples()) == listed
    shuffled = permsmith.shuffle([{"kind": kind} for kind in "aaabb"], old["by column"])
    assert all(a != b for a, b in itertools.pairwise(shuffled))
