"""The questions that guard the organiser's secret, on a real pseudo-terminal."""

import contextlib
import os
import subprocess
import sys

import pytest

from permsmith import roster

pytestmark = pytest.mark.posix("needs a pseudo-terminal")


def on_a_terminal(*words, typed="", **redirected):
    """Return the exit status, and all that the terminal showed."""
    ours, theirs = os.openpty()
    os.write(ours, typed.encode())
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs) | redirected
    done = subprocess.run(
        [sys.executable, "-m", "permsmith", "roster", *words], timeout=60, **streams
    )
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while part := screen.read(4096):
            shown += part
    return done.returncode, shown.decode() + (done.stdout or b"").decode()


@pytest.mark.parametrize(("typed", "is_shown"), [("y\n", True), ("\n", False)])
@pytest.mark.parametrize(
    ("words", "header", "declined"),
    [
        (["draw", "names.txt"], "giver,receiver", 2),
        (["show", "draw-v1.json"], "giver,receiver", 2),
        (["amend", "draw-v1.json", "--leave", "Fay Tanaka", "-o", "e.json"], "tell,why", 0),
    ],
)
def test_pairs_are_shown_only_after_a_yes(run, words, header, declined, typed, is_shown):
    status, shown = on_a_terminal(*words, typed=typed)
    assert "[y/N]" in shown and (header in shown) == is_shown
    assert status == (0 if is_shown else declined)
    if words[0] == "amend":
        assert "Fay Tanaka" not in roster.load("e.json").people


def test_the_question_comes_even_if_only_the_output_is_a_terminal(run):
    with open("names.txt") as names:
        status, shown = on_a_terminal("draw", typed="n\n", stdin=names, stderr=subprocess.DEVNULL)
    assert status == 2 and "[y/N]" in shown and "Ada" not in shown


def test_piped_output_and_one_persons_pair_need_no_question(run):
    for status, shown in (
        on_a_terminal("show", "draw-v1.json", stdout=subprocess.PIPE),
        on_a_terminal("show", "draw-v1.json", "Ada Okafor"),
    ):
        assert status == 0 and "[y/N]" not in shown and "Ada Okafor,Fay Tanaka" in shown


@pytest.mark.parametrize(("typed", "expected"), [("y\n", 0), ("\n", 2)])
def test_a_doubt_is_a_question(run, tmp_path, typed, expected):
    (tmp_path / "text").write_text("{name}: {receiver}")
    status, shown = on_a_terminal("slips", "draw-v1.json", "out", "--message=text", typed=typed)
    assert status == expected and "[y/N]" in shown and os.path.exists("out") == (not expected)
