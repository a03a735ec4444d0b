"""What every family must do, on seeded random instances of each `definitions.DEFINITIONS`."""

import copy
import itertools
import math
import pickle
import random

import numpy as np
import pytest

import permsmith
from permsmith import Infeasible, InvalidInput
from permsmith.families.registry import FAMILIES
from tests import definitions
from tests.definitions import DEFINITIONS
from tests.families.frequencies import assert_uniform

SMALL = range(8)
# What the base class does alone needs only a family of positions and one of values.
on_two_families = pytest.mark.parametrize("name", ["Derangements", "MultisetPermutations"])


class Case:
    """One instance, beside what brute force says of it."""

    def __init__(self, name, parameters, share=1):
        self.name, self.parameters, self.definition = name, parameters, DEFINITIONS[name]
        self.family = getattr(permsmith, name)(*parameters)
        self.pool = self.definition.pool(*parameters)
        self.share = share  # Of the effort that its family gets.

    @property
    def members(self):
        return definitions.members(self.name, *self.parameters)

    @property
    def completions(self):
        return definitions.completions(self.name, *self.parameters)

    def takes(self, given):
        known = sum(value >= 0 for value in given)
        return self.definition.pins_anywhere(*self.parameters) or -1 not in given[:known]

    def portion(self, most):
        return math.ceil(most * self.share)


def cases(name, n, tries=12):
    found = definitions.instances(name, n, tries)
    return [Case(name, parameters, 1 / len(found)) for parameters in found]


def roomiest(name, n):
    return max(cases(name, n), key=lambda case: len(case.members))


@pytest.fixture(params=[entry.name for entry in FAMILIES])
def name(request):
    return request.param


def as_tuple(array):
    if array is None:
        return None
    assert array.dtype == np.int64
    return tuple(array.tolist())


def some_sequences(pool, most, also=()):
    """All sequences if they are few. Otherwise a seeded choice, many close to a rearrangement."""
    alphabet, n = sorted({*pool, *also}), len(pool)
    if len(alphabet) ** n <= most:
        return list(itertools.product(alphabet, repeat=n))
    rng = random.Random(n)
    return [
        tuple(v if rng.random() < 0.7 else rng.choice(alphabet) for v in rng.sample(pool, n))
        for _ in range(most)
    ]


def proves(case, p, positions):
    values = [p[position] for position in positions]
    if len(positions) == 2 and positions[0] != positions[1] and values[0] == values[1]:
        return list(case.pool).count(values[0]) < 2
    if case.name == "Derangements":
        return values == list(positions) and len(values) == 1
    if case.name == "SingleCycles":
        return 0 < len(set(positions)) < len(p) and values == [*positions[1:], positions[0]]
    if case.name == "Hossas":
        (i, j, k), (a, b, c) = positions, values
        return i < j < k and c < a < b
    shown = tuple(value if i in positions else -1 for i, value in enumerate(p))
    return shown not in case.completions and len(set(values)) <= 3


@pytest.mark.parametrize("n", SMALL)
def test_membership_and_witnesses(name, n, effort):
    for case in cases(name, n):
        family, expected = case.family, set(case.members)
        rearranged = sorted(set(itertools.permutations(case.pool)))
        rows = [*rearranged, *some_sequences(case.pool, case.portion(640 * effort))]
        assert family.contains_rows(rows).tolist() == [p in expected for p in rows], family
        for p in random.Random(n).sample(rows, case.portion(min(len(rows), 1700 * effort))):
            violation = family.violation(p)
            assert (p in family) == (violation is None) == (p in expected), (family, p)
            if violation and n:
                assert proves(case, p, violation.positions), (family, p, violation)


@pytest.mark.parametrize("n", SMALL)
def test_order(name, n):
    for case in cases(name, n):
        family, expected = case.family, case.members
        assert family.count() == len(expected), family
        assert type(family.count()) is int
        assert [as_tuple(p) for p in family] == list(family.tuples()) == expected, family
        neighbours = [None, *expected, None]
        for rank in random.Random(n).sample(range(len(expected)), case.portion(len(expected))):
            before, p, after = neighbours[rank : rank + 3]
            assert as_tuple(family.previous(p)) == before, family
            assert as_tuple(family.next(p)) == after, family
            assert as_tuple(family.unrank(rank)) == p, family
            assert family.rank(p) == rank, family
        assert bool(family) == bool(expected)
        if expected:
            assert type(family.rank(expected[-1])) is int
            assert as_tuple(family.first()) == expected[0]
            assert as_tuple(family.last()) == expected[-1]
            assert {type(value) for p in family.tuples() for value in p} <= {int}
        for rank in -1, len(expected), 10**5000:
            with pytest.raises(IndexError, match="rank"):
                family.unrank(rank)


@pytest.mark.parametrize("n", SMALL)
def test_ranks_of_rows(name, n):
    for case in cases(name, n):
        family, expected = case.family, case.members
        ranks = family.rank_rows(expected)
        assert (ranks.dtype, ranks.tolist()) == (np.int64, list(range(len(expected)))), family
        assert list(map(as_tuple, family.unrank_rows(ranks[::-1]))) == expected[::-1], family
        others = some_sequences(case.pool, case.portion(200), (-1, 2**32))
        for p in {*others, *some_sequences(case.pool, case.portion(600))} - set(expected):
            with pytest.raises(InvalidInput, match=f"row {len(expected[:2])} is not a member"):
                family.rank_rows([*expected[:2], p])
        for rank in -1, len(expected):
            with pytest.raises(IndexError, match="rank"):
                family.unrank_rows([rank])


@pytest.mark.parametrize("n", range(2, 8))
def test_ranks_without_the_compiled_ranker(name, n):
    """Large families rank with big integers, which brute force reaches only this way."""
    for case in cases(name, n):
        total = len(case.members)
        for rank in random.Random(n).sample(range(total), min(total, case.portion(400))):
            assert case.family._rank(np.array(case.members[rank], np.int32)) == rank, case.family
            if rank:
                assert tuple(case.family._unrank(rank)) == case.members[rank], case.family


@pytest.mark.parametrize("n", SMALL)
def test_given(name, n, effort):
    for case in cases(name, n):
        agreeing = case.completions
        feasible = [given for given in agreeing if case.takes(given)]
        chosen = random.Random(n).sample(feasible, min(len(feasible), case.portion(400 * effort)))
        beginnings = [
            p[:k] + (-1,) * (n - k)
            for p in some_sequences(case.pool, case.portion(60 * effort))
            for k in range(n)
        ]
        others = some_sequences(case.pool, case.portion(260 * effort), [-1])
        for given in {*chosen, *beginnings, *others}:
            check_given(case, given, agreeing.get(given, []))


def check_given(case, given, expected):
    family = case.family
    operations = [family.complete, lambda g: family.sample(given=g, rng=1)]
    if not case.takes(given):
        for operation in family.count, *operations:
            with pytest.raises(InvalidInput, match="must come before all open"):
                operation(given)
        return
    assert family.count(given) == len(expected), (family, given)
    if expected:
        completed, drawn = (as_tuple(operation(given)) for operation in operations)
        assert completed == expected[0], (family, given)
        assert drawn in expected, (family, given)
    else:
        for operation in operations:
            with pytest.raises(Infeasible):
                operation(given)


@pytest.mark.parametrize("n", SMALL)
def test_repair(name, n, effort):
    for case in cases(name, n):
        rearranged = sorted(set(itertools.permutations(case.pool)))
        rearranged = random.Random(n).sample(rearranged, case.portion(len(rearranged)))
        for values in [*some_sequences(case.pool, case.portion(1600 * effort)), *rearranged]:
            if case.members:
                expected = definitions.repaired(name, values, *case.parameters)
                assert as_tuple(case.family.repair(values)) == expected, (case.family, values)
            else:
                with pytest.raises(Infeasible):
                    case.family.repair(values)


@pytest.mark.parametrize("n", range(6))
def test_batches(name, n):
    for case in cases(name, n, 4):
        family, expected = case.family, case.members
        total = len(expected)
        for size, start in itertools.product((1, 3, 10**15), {0, total // 3, total}):
            for stop in None, 0, start, total // 2, total, total + 5:
                batches = list(family.batches(size, start, stop))
                assert [as_tuple(p) for rows in batches for p in rows] == expected[start:stop]
                assert all(len(rows) == size for rows in batches[:-1])
                assert all(0 < len(rows) <= size for rows in batches)
        for bounds in {"start": -1}, {"start": total + 1}, {"stop": -1}:
            with pytest.raises(IndexError):
                family.batches(**bounds)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6])
def test_samples_are_uniform(name, n):
    for case in cases(name, n):
        agreeing = case.completions
        pinned = [given for given in agreeing if case.takes(given) and len(agreeing[given]) > 1]
        pinned = random.Random(n).sample(pinned, min(len(pinned), max(3, case.portion(12))))
        for seed, given in enumerate([None, *pinned] if case.members else []):
            expected = case.members if given is None else agreeing[given]
            rows = case.family.sample(200 * len(expected), given=given, rng=seed)
            assert_uniform(rows, expected, case.family, given)


@on_two_families
def test_first_samples_of_successive_seeds_are_uniform(name):
    case = roomiest(name, 4)
    assert_uniform([as_tuple(case.family.sample(rng=seed)) for seed in range(3000)], case.members)


@pytest.mark.parametrize("n", [0, 2, 4, 6])
def test_samples_without_replacement(name, n):
    for case in cases(name, n, 4):
        pinned = [given for given in case.completions if case.takes(given)]
        for given in [None, *random.Random(n).sample(pinned, min(len(pinned), 3))]:
            expected = case.members if given is None else case.completions[given]
            if expected:
                rows = case.family.sample(len(expected), given=given, rng=1, replace=False)
                assert sorted(map(as_tuple, rows)) == sorted(expected)
            with pytest.raises(Infeasible):
                case.family.sample(len(expected) + 1, given=given, rng=1, replace=False)


@on_two_families
def test_each_choice_without_replacement_is_as_likely(name):
    case, rng = roomiest(name, 4), np.random.default_rng(1)
    pairs = list(itertools.permutations(case.members, 2))
    draws = (case.family.sample(2, rng=rng, replace=False) for _ in range(15 * len(pairs) + 200))
    assert_uniform([map(as_tuple, rows) for rows in draws], pairs)


def test_seeds_and_shapes(name):
    family = cases(name, 30, 1)[0].family
    assert family.sample().shape == family.sample(replace=False).shape == (30,)
    assert family.sample(0).shape == family.sample(0, replace=False).shape == (0, 30)
    assert np.array_equal(family.sample(3, rng=5), family.sample(3, rng=np.random.default_rng(5)))
    assert not np.array_equal(family.sample(), family.sample())
    for source in np.random.PCG64(1), np.random.MT19937(1):
        rng = np.random.Generator(source)
        assert not np.array_equal(family.sample(rng=rng), family.sample(rng=rng))


@on_two_families
def test_results_have_the_type_asked_for(name):
    family = roomiest(name, 6).family
    for dtype in np.int32, "u4", int, ">i8":
        drawn, listed = family.sample(3, rng=1, dtype=dtype), next(family.batches(dtype=dtype))
        assert drawn.dtype == listed.dtype == family.sample(dtype=dtype).dtype == np.dtype(dtype)
        assert np.array_equal(drawn, family.sample(3, rng=1))
        assert np.array_equal(listed, next(family.batches()))


@pytest.mark.parametrize("n", [12, 20, 21, 22, 34, 35, 36, 64, 65, 257, 3000])
def test_round_trips(name, n):
    for case in cases(name, min(n, DEFINITIONS[name].most_ranked), 1 if n > 40 else 3):
        family, rng = case.family, random.Random(n)
        total = family.count()
        if total < 4:
            continue
        ranks = [0, 1, total // 2, rng.randrange(total - 3), rng.randrange(total - 3), total - 3]
        for rank in ranks:
            p = family.unrank(rank)
            assert p in family
            assert family.rank(p) == rank
            after = family.next(p)
            assert family.rank(after) == rank + 1
            assert np.array_equal(family.previous(after), p)
            assert np.array_equal(next(family.batches(2, rank)), [p, after])
        assert family.rank(family.last()) == total - 1
        if total < 2**63:
            assert family.rank_rows(family.unrank_rows(ranks)).tolist() == ranks
        else:
            for refused in lambda f: f.unrank_rows([0]), lambda f: f.rank_rows([f.first()]):
                with pytest.raises(InvalidInput, match=r"2\^63"):
                    refused(family)


def test_linear_operations_at_full_size(name):
    n = DEFINITIONS[name].longest
    case = cases(name, n, 1)[0]
    family = case.family
    p = family.sample(rng=1)
    assert np.array_equal(np.sort(p), np.sort(case.pool))
    assert p in family
    assert family.contains_rows([p, np.zeros_like(p)]).tolist() == [True, False]
    assert np.array_equal(family.previous(family.next(p)), p)
    assert np.array_equal(family.repair(p), p)
    given = np.where(np.arange(n) < n // 2, p, -1)
    for member in family.complete(given), family.sample(given=given, rng=2):
        assert member in family
        assert np.array_equal(member[: n // 2], p[: n // 2])
    first = next(iter(family))
    assert np.array_equal(first, family.first())
    assert family.previous(first) is None
    assert family.next(family.last()) is None


def test_is_a_value(name):
    everything = [case for entry in FAMILIES for n in (4, 6) for case in cases(entry.name, n, 3)]
    for case in cases(name, 6, 3):
        family = case.family
        family.count()
        assert family == pickle.loads(pickle.dumps(family)) == copy.copy(family)
        assert family == eval(repr(family), {name: type(family)})
        assert hash(family) == hash(Case(name, case.parameters).family)
        equals = [other for other in everything if other.family == family]
        assert case.parameters in [other.parameters for other in equals]
        assert all((other.name, other.members) == (name, case.members) for other in equals)
        for attribute in "n", "other":
            with pytest.raises(AttributeError):
                setattr(family, attribute, 3)
        with pytest.raises(TypeError):
            len(family)


def test_takes_any_integer_sequence_and_leaves_it_alone(name):
    case = roomiest(name, 6)
    family, rank = case.family, min(40, len(case.members) // 2)
    p = case.members[rank]
    frozen = np.array(p, np.int32)
    frozen.flags.writeable = False
    forms = [list(p), p, bytes(p), frozen, np.repeat(p, 2)[::2], np.array(p[::-1], np.int32)[::-1]]
    forms += [np.array(p, kind) for kind in ("i1", "u1", "i2", ">i4", "i4", "u4", "u8", "O")]
    forms.append([np.int16(value) for value in p])
    for form in forms:
        assert form in family
        assert family.rank(form) == rank
        assert as_tuple(family.next(form)) == case.members[rank + 1]
        for result in family.complete(form), family.repair(form), family.sample(given=form):
            assert as_tuple(result) == p
            result[:] = 0
        if isinstance(form, np.ndarray) and form.dtype != object:
            assert family.contains_rows(form[None]).tolist() == [True]
            assert family.rank_rows(form[None]).tolist() == [rank]
        assert tuple(form) == p
    expected = definitions.repaired(name, range(6), *case.parameters)
    assert as_tuple(family.repair(range(6))) == expected
    assert family.count([None] * 6) == family.count(np.ma.masked_all(6, int)) == family.count()


@on_two_families
def test_bad_rows(name):
    family = roomiest(name, 4).family
    assert family.contains_rows(np.zeros((2, 3), int)).tolist() == [False, False]
    assert family.contains_rows([family.first() + np.int64(2**32)]).tolist() == [False]
    masked = np.ma.masked_all((1, 4), int)
    for rows in [0, 1, 2, 3], [[0, 1], [0]], [[0.0, 1, 2, 3]], [["0"] * 4], None, masked:
        for operation in family.contains_rows, family.rank_rows:
            with pytest.raises(InvalidInput, match="rows must"):
                operation(rows)
    with pytest.raises(InvalidInput, match="expected 4 values but got 3"):
        family.rank_rows([[0, 1, 2]])
    for ranks in [0.5], [[0]], 1:
        with pytest.raises(InvalidInput):
            family.unrank_rows(ranks)


@pytest.fixture
def make(name):
    """Build any instance of a length."""
    return lambda n: cases(name, n, 1)[0].family


def holds_positions(family):
    return not type(family).__name__.startswith("Multiset")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, 0], "expected 3 values but got 2"),
        ([1, 2.0, 0], "position 1 holds 2.0, which is not an integer"),
        (np.array([1.0, 2.0, 0.0]), "position 0 holds 1.0"),
        (np.array([True, False, True]), "position 0 holds True"),
        (["1", "2", "0"], "position 0 holds '1'"),
        ([2**32 + 1, 2, 0], "position 0 holds 4294967297, which is outside 0..2"),
        (np.array([2**32 + 1, 2, 0]), "position 0 holds 4294967297"),
        (np.array([1, 2**64 - 1, 0], np.uint64), "position 1 holds 18446744073709551615"),
        ([1, 2, 10**5000], "position 2 holds a number that is out of range"),
        ([1, -2, 0], "position 1 holds -2"),
        ([2, 3, 1], "position 1 holds 3.*look 1-based"),
        ([[1], [2], [0]], "position 0 .* flat sequence"),
        (np.zeros((3, 3), int), r"shape \(3, 3\)"),
        (np.int64(3), "flat sequence"),
        ("120", "not str"),
        ({0, 1, 2}, "not set"),
        ({0: 1, 1: 2, 2: 0}, "not dict"),
        (range(10**30), "too many values"),
        (np.broadcast_to(0, 10**12), "too many values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@on_two_families
def test_bad_values(make, values, message):
    family = make(3)
    if not holds_positions(family) and ("0..2" in message or "1-based" in message):
        return
    assert values not in family
    takes_pins = () if isinstance(values, dict) else ("count", "complete")
    for operation in (*takes_pins, "repair", "next", "previous", "rank"):
        with pytest.raises(InvalidInput, match=message):
            getattr(family, operation)(values)
    if takes_pins:
        with pytest.raises(InvalidInput, match=message):
            family.sample(given=values)


@on_two_families
def test_violation_of_length_or_range(make):
    assert make(3).violation([1, 0]).positions == ()
    violation = make(3).violation([2, 3 if holds_positions(make(3)) else 2**31, 1])
    assert violation.positions == (1,)
    assert ("1-based" in str(violation)) == holds_positions(make(3))
    assert pickle.loads(pickle.dumps(violation)) == violation


def test_non_members_have_no_place(name):
    family = roomiest(name, 4).family
    values = [2, 2, 0, 1] if holds_positions(family) else [family.first()[0]] * 4
    for operation in "next", "previous", "rank":
        with pytest.raises(InvalidInput, match="position") as caught:
            getattr(family, operation)(values)
        assert str(caught.value) == str(family.violation(values))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@on_two_families
def test_bad_arguments(name):
    family = roomiest(name, 6).family
    refused = [
        lambda: family.sample(-1),
        lambda: family.sample(1.5),
        lambda: family.sample(10**12),
        lambda: family.sample(rng="seed"),
        lambda: family.sample(rng=-1),
        lambda: family.unrank(1.0),
        lambda: family.batches(0),
        lambda: cases(name, 50, 1)[0].family.batches(10**12),
    ]
    for call in refused:
        with pytest.raises(InvalidInput):
            call()


@pytest.mark.parametrize("name", [entry.name for entry in FAMILIES if "n" in entry.parameters])
def test_limits_on_n(name):
    def make(n):
        return getattr(permsmith, name)(n, *definitions.instances(name, 4)[0][1:])

    assert make(np.int8(5)) == make(5) != make(4)
    for n in -1, 2.0, "3", None, True, 10**8 + 1, 10**5000:
        with pytest.raises(InvalidInput, match=r"^n "):
            make(n)
    refused = [
        lambda: make(10**8).count(),
        lambda: make(10**8).unrank(1),
        lambda: make(10**8).rank([]),
        lambda: make(10**8).batches(start=1),
    ]
    for call in refused:
        with pytest.raises(InvalidInput):
            call()
