"""The checkers and the answer reader, in this process."""

import io
import itertools
import re
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permsmith import Infeasible, InvalidInput, problems
from permsmith.problems.protocol import MALFORMED, RIGHT, WRONG, first_difference
from tests.definitions import hossa_order, is_hossa
from tests.judge.definitions import (
    common_prefix,
    input_text,
    is_contest_input,
    is_one_ring,
    line,
    right_answers,
)
from tests.sizes import slow


def judge(problem, values, text):
    checker = problems.load(problem).checker(io.BytesIO(input_text(values).encode()))
    return checker.check(io.BytesIO(text.encode() if isinstance(text, str) else text))


def all_tuples(n, lowest, highest):
    return list(itertools.product(range(lowest, highest + 1), repeat=n))


@pytest.mark.parametrize("problem", problems.NAMES)
@pytest.mark.parametrize("n", [1, 2, *slow(3)])
def test_every_answer_to_every_input_good_or_bad(problem, n):
    for values, answer in itertools.product(all_tuples(n, 0, n + 1), repeat=2):
        if right := right_answers(problem, values):
            expected = RIGHT if answer in right else WRONG
            assert judge(problem, values, line(answer))[0] == expected, (values, answer)
        else:
            with pytest.raises((InvalidInput, Infeasible)):
                judge(problem, values, line(answer))


def test_gifts_accepts_just_the_right_permutations():
    for values in all_tuples(4, 0, 4):
        if is_contest_input("gifts", values):
            orders = itertools.permutations(range(1, 5))
            accepted = [o for o in orders if judge("gifts", values, line(o))[0] == RIGHT]
            assert accepted == right_answers("gifts", values)


def test_classroom_gives_the_true_reason():
    for values in all_tuples(4, 1, 4):
        (best,) = right_answers("classroom", values)
        for answer in set(itertools.permutations(range(1, 5))) - {best}:
            reason = judge("classroom", values, line(answer))[1]
            if not is_one_ring(answer):
                ring = list(map(int, re.findall(r"\d+", reason)))
                assert "short ring" in reason and ring[0] == ring[-1] and len(ring) <= 4
                assert all(answer[a - 1] == b for a, b in itertools.pairwise(ring))
            elif common_prefix(answer, values) < common_prefix(best, values):
                assert "a longer prefix exists" in reason
            else:
                assert "a smaller answer" in reason


def test_hossa_gives_the_true_reason():
    hossas = sorted(filter(is_hossa, itertools.permutations((0, 3, 4, 9, 2**62))), key=hossa_order)
    for (rank, values), (other, answer) in itertools.product(
        enumerate(hossas[:-1]), enumerate(hossas)
    ):
        words = {0: "the input again", 1: ""}.get(
            other - rank, "skips" if other > rank else "before"
        )
        status, reason = judge("hossa", values, line(answer))
        assert words in reason and (status == RIGHT) == (not words)


@pytest.mark.parametrize(
    ("problem", "values", "answer", "reason"),
    [
        ("gifts", [0, 0, 0], "2 1 1", "friends 2 and 3 both give to friend 1"),
        ("gifts", [0, 0, 1], "3 2 1", "friend 2 gives to themself"),
        (
            "gifts",
            [0, 0, 1],
            "3 1 2",
            "friend 3 gives to friend 2, but has already chosen friend 1",
        ),
        ("gifts", [0, 0], "2 0", "friend 2 gives to 0"),
        ("gifts", [0, 0], f"2 {2**32 + 1}", "friend 2 gives to 4294967297"),
        ("classroom", [1, 1, 1], "2 3 2", "chair 2 is in front of both chair 1 and chair 3"),
        ("classroom", [1, 1, 1], "2 1 3", "chairs 1 -> 2 -> 1 form a short ring"),
        ("classroom", [3, 1, 1], "2 3 1", "keeps 0 values at the start of the input, but 2 can"),
        ("classroom", [1, 1, 1], "3 1 2", "it has chair 2, not 3, in front of chair 1"),
        ("classroom", [1, 1], "2 3", "chair 2 has 3 in front of it"),
        ("hossa", [1, 2, 3], "2 3 1", "not a hossa: positions 1, 2 and 3 hold 2, 3 and 1"),
        ("hossa", [1, 2, 3], "2 2 3", "positions 1 and 2 both hold 2"),
        ("hossa", [10, 20, 30], "2 1 3", "the price 1 is not in the input"),
        ("hossa", [10, 20, 30], "25 10 30", "the input's price 20 is missing"),
        ("hossa", [1, 2, 3], "3 2 1", "skips the next one; position 1 should hold 2, not 3"),
    ],
)
def test_reasons_are_in_the_problems_own_terms(problem, values, answer, reason):
    status, found = judge(problem, values, answer)
    assert status == WRONG and reason in found


SWAPS = [("gifts", [0, 0]), ("classroom", [1, 1]), ("hossa", [1, 2])]  # Each has the answer 2 1.


@pytest.mark.parametrize(("problem", "values"), SWAPS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *[(text, "") for text in ["2 1", "2 1 \n", "\n\t2\r\n1\r\n", "2 1" + " " * 70_000]],
        ("", "expected 2 values, but found 0"),
        ("2\n", "expected 2 values, but found 1"),
        ("2 1 5", "expected only 2 values, but 5 follows"),
        ("2 1" + "\n" * 100 + "5", "but 5 follows"),
        ("2 1 done", "value 3 is 'done'"),
        ("2 1.0", "value 2 is '1.0'"),
        ("2 +1", "value 2 is '+1'"),
        ("2 -1", "value 2 is '-1'"),
        ("02 1", "value 1 has a leading zero"),
        ("2 01", "value 2 has a leading zero"),
        ("2, 1", "',' follows value 1"),
        ("2 1;", "';' follows value 2"),
        (",2 1", "',' comes first"),
        ("2\xa01", "the byte 0xc2 follows value 1"),
        ("2\u20031", "the byte 0xe2 follows value 1"),
        ("2\v1", "the byte 0x0b follows value 1"),
        ("2 1\f", "the byte 0x0c follows value 2"),
        ("2 1\n\f", "the byte 0x0c follows value 2"),
        ("2\x1f1", "the byte 0x1f follows value 1"),
        ("2 \ufeff1", "the byte 0xef follows value 1"),
        ("[2 1]", "value 1 is '[2'"),
        ("(2 1)", "value 1 is '(2'"),
        ("2 " + "9" * 30, "too large"),
    ],
    ids=lambda text: text[:12],
)
def test_only_white_space_is_free(problem, values, encoding, text, reason):
    status, found = judge(problem, values, text.encode(encoding))
    assert status == (MALFORMED if reason else RIGHT) and reason in found


@pytest.mark.parametrize(("problem", "values"), SWAPS)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_text_is_malformed(problem, values, encoding):
    assert judge(problem, values, "2 1\n".encode(encoding))[0] == MALFORMED


@pytest.mark.parametrize(("problem", "values"), SWAPS)
@given(text=st.text("0121 2\n,", max_size=7))
def test_any_text_is_right_just_if_its_words_are(problem, values, text):
    assert (judge(problem, values, text)[0] == RIGHT) == (text.split() == ["2", "1"])


@pytest.mark.parametrize("padding", range(65530, 65539))
def test_a_leading_zero_is_found_across_chunks(padding):
    assert judge("hossa", [1, 100], " " * padding + "100 1")[0] == RIGHT
    assert judge("hossa", [1, 100], " " * padding + "100 01") == (
        MALFORMED,
        "value 2 has a leading zero; write it without",
    )


@pytest.mark.parametrize("cut", [8191, 8192, 8193, 19_999])
def test_a_long_answer_is_matched_to_its_last_digit(cut):
    values, answer = range(1, 20_001), [2, 1, *range(3, 20_001)]
    head, tail = line(answer[:cut]).strip(), line(answer[cut:])
    assert judge("hossa", values, f"{head}\n{tail}")[0] == RIGHT
    assert judge("hossa", values, f"{head}0{tail}")[0] == MALFORMED
    assert judge("hossa", values, f"{head}0 {tail}")[0] == WRONG
    assert judge("hossa", values, head)[0] == MALFORMED


def test_first_difference_at_every_position():
    ours = array("q", range(100))
    assert first_difference(memoryview(ours), memoryview(ours)[:70]) == 70
    for position in range(100):
        theirs = ours[:]
        theirs[position] += 1 << 56
        assert first_difference(memoryview(ours), memoryview(theirs)) == position
