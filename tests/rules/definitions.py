"""The rules by brute force, from their definitions, and random mixtures of them."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import permsmith
from permsmith import rules
from tests.definitions import DEFINITIONS, members

ALPHABET = ["a", "b", "c", None, "d", "e"]
NO_LABEL_RULES = {"crossed", "satisfying"}


def applies(label, only):
    return label is not None and (only is None or label in only)


def max_run(seen, k, only=None, cyclic=False):
    n = len(seen)
    starts = range(n if cyclic else n - k) if n > k else ()
    windows = ([seen[(start + step) % n] for step in range(k + 1)] for start in starts)
    return not any(applies(window[0], only) and len(set(window)) == 1 for window in windows)


def min_gap(seen, k, only=None, cyclic=False):
    for i, j in itertools.combinations(range(len(seen)), 2):
        between = min(j - i, len(seen) - j + i) - 1 if cyclic else j - i - 1
        if seen[i] == seen[j] and applies(seen[i], only) and between < k:
            return False
    return True


def not_next(seen, pairs, cyclic=False):
    return not set(itertools.pairwise(seen + seen[:1] if cyclic else seen)) & set(pairs)


def before(seen, pairs):
    places = range(len(seen))
    return all(i < j for i in places for j in places if (seen[i], seen[j]) in pairs)


def together(seen, only=None):
    stretches = [label for label, _ in itertools.groupby(seen) if applies(label, only)]
    return len(stretches) == len(set(stretches))


def is_rounded(count, exact):
    return count in (math.floor(exact), math.ceil(exact))


def balanced(seen, size):
    blocks = [seen[start : start + size] for start in range(0, len(seen), size)]
    return all(
        is_rounded(block.count(label), Fraction(seen.count(label) * len(block), len(seen)))
        for block in blocks
        for label in set(seen) - {None}
    )


def even_transitions(seen, repeats=True):
    counts, tallies = Counter(seen), Counter(itertools.pairwise(seen + seen[:1]))
    for a, b in itertools.product(counts, repeat=2):
        if repeats:
            exact = Fraction(counts[a] * counts[b], len(seen))
        else:
            exact = 0 if a == b else Fraction(counts[a], len(counts) - 1)
        if not is_rounded(tallies[a, b], exact):
            return False
    return True


def within(seen, own):
    return seen == own


def in_order(seen, keys, only=None):
    return not any(
        seen[i] == seen[j] and applies(seen[i], only) and keys[i] > keys[j]
        for i, j in itertools.combinations(range(len(seen)), 2)
        if None not in (keys[i], keys[j])
    )


def at(seen, places, only):
    allowed = {place % len(seen) for place in places}
    return all(place in allowed for place, label in enumerate(seen) if label in only)


def _labels(top, rng, alphabet):
    """Return the argument for a rule, and each value's label."""
    labels, choice = rng.choices(alphabet[: rng.randint(2, 6)], k=top), rng.random()
    if choice < 0.12:
        return None, list(range(top))
    if choice < 0.24:
        others = rng.choices("xy", k=top)
        pairs = [a and (a, b) for a, b in zip(labels, others, strict=True)]
        return rules.crossed(labels, others), pairs
    if choice < 0.5:  # Groups that lie side by side, as the blocks of an experiment do.
        labels.sort(key=str)
    return labels, labels


def label_rule(pool, rng, names=None):
    """Return a random rule, and its definition as a test of a member."""
    name = rng.choice(
        names or ["max_run", "together", *sorted(set(rules.__all__) - NO_LABEL_RULES)]
    )
    n, top = len(pool), max(pool, default=-1) + 1
    labels, label_of = _labels(top, rng, "abcabd" if name == "even_transitions" else ALPHABET)
    counts = Counter(label_of[v] for v in pool if label_of[v] is not None)
    some = rng.sample(list(counts), rng.randint(0, len(counts)))
    only, cyclic = rng.choice([None, None, some]), rng.random() < 0.35
    pairs = [tuple(rng.choices(list(counts), k=2)) for _ in range(rng.randint(0, 3) * bool(counts))]
    by = rng.choice([None, rng.choices([1, 2, 2.5, None], k=top)])
    first, options = {
        "max_run": ([rng.choice([1, 1, 2, 2, 3])], {"only": only, "cyclic": cyclic}),
        "min_gap": ([rng.randint(0, 3)], {"only": only, "cyclic": cyclic}),
        "not_next": ([pairs], {"cyclic": cyclic}),
        "before": ([pairs[:1] if rng.random() < 0.2 else list(itertools.pairwise(some))], {}),
        "together": ([], {"only": only}),
        "in_order": ([], {"only": only}),
        "within": ([], {}),
        "at": ([rng.sample(range(-n, n), rng.randint(n // 3, n))], {"only": some[:2]}),
        "balanced": ([rng.choice([1, 2, 2, 3, 4, max(1, n // 2)])], {}),
        "even_transitions": ([], {"repeats": len(set(counts.values())) > 1 or cyclic}),
    }[name]

    def holds(p):
        more = {
            "within": [[label_of[v] for v in sorted(p)]],
            "in_order": [[by[v] if by else v for v in p]],
        }
        return globals()[name]([label_of[v] for v in p], *first, *more.get(name, ()), **options)

    keys = {"by": by} if name == "in_order" else {}
    return getattr(rules, name)(*first, labels, **options, **keys), holds


def is_lopsided(rows):
    return (rows[:, ::2].sum(axis=1) + rows[:, :1].sum(axis=1)) % 3 > 0


def _family(n, rng):
    name = rng.choice([*DEFINITIONS, "Permutations", "Permutations", "MultisetPermutations"])
    parameters = DEFINITIONS[name].vary(n, rng)
    pool = list(DEFINITIONS[name].pool(*parameters))
    return getattr(permsmith, name)(*parameters), members(name, *parameters), pool


class Mixture(NamedTuple):
    family: object
    members: list
    pool: list


def mixture(seed, n):
    """A random family with one to three random rules, and its members in order."""
    rng = random.Random(f"{seed} {n}")
    family, kept, pool = _family(n, rng)
    for _ in range(rng.choice([1, 1, 2, 2, 3])):
        choice = rng.random()
        if choice < 0.12:
            rule, others, _ = _family(n, rng)
            holds = set(others).__contains__
        elif choice < 0.2:
            rule = rules.satisfying(is_lopsided)
            holds = lambda p: (sum(p[::2]) + sum(p[:1])) % 3 > 0  # noqa: E731
        else:
            rule, holds = label_rule(pool, rng)
        family, kept = family.where(rule), [p for p in kept if holds(p)]
    return Mixture(family, sorted(kept), pool)


def some_pins(case, rng):
    """Pins from a member, or from any order."""
    source = rng.sample(case.pool, len(case.pool))
    if case.members and rng.random() < 0.7:
        source = rng.choice(case.members)
    places = rng.sample(range(len(source)), min(len(source), rng.randint(1, 3)))
    given = {place: source[place] for place in places}
    return given, [p for p in case.members if all(p[i] == v for i, v in given.items())]
