"""Who gets a second message, after a new draw, an amendment or other flags."""

import io
import shutil
import sys
from pathlib import Path

import pytest

from permsmith import InvalidInput, roster
from tests.roster.delivery.conftest import ADDRESSES, FROM, NAMES, PEOPLE, body

RELEASED = Path(__file__).parent.parent / "released"
AS_BEGUN = ["--message", "text", "--show", "Address"]
IN_PLACE = ["-o", "draw.json", "--force"]
ONLY_FLAGS = "would get a second message only because --message or --show differs"


@pytest.fixture
def mail(mail):
    Path("text").write_text("{giver} draws {receiver}.")
    return mail


@pytest.fixture(params=["1.1", "1.2"])
def begun(mail, request):
    """A release sent three messages of mailed.json. Cy's was refused, and Eli's is in doubt."""
    shutil.copytree(RELEASED / request.param, ".", dirs_exist_ok=True)


def test_a_draw_made_anew_is_mailed_even_with_earlier_pairs(run, mail, serve):
    box = serve()
    for seed in 1, 2, 1, 1:
        run("draw", "people.csv", "--seed", seed, *IN_PLACE, "--accept", "mailed")
        assert "Sent 5 messages" in mail(box, "--accept", "mailed")
        for giver, receiver in roster.load("draw.json").pairs:
            assert receiver in body(box.messages[ADDRESSES[NAMES.index(giver)]])
    assert "Nothing to send" in mail(box)


def test_draws_from_one_seed_stay_equal():
    first, second = (roster.draw(NAMES, rng=3) for _ in range(2))
    assert first == second and hash(first) == hash(second) and first != first.amend(rng=1)


def test_a_mailing_begun_with_a_release_resumes(mail, begun, serve):
    box = serve()
    said = mail(box, *AS_BEGUN, file="mailed.json")
    assert box.recipients == ["cy@example.org"] and "Eli Vik is in doubt" in said
    assert ONLY_FLAGS not in said + mail(box, *AS_BEGUN, file="amended.json")
    assert box.recipients[1:] == ["ben@example.org", "fay@example.org"]
    assert len(list(Path().glob("sent-*"))) == 1


def test_a_released_draw_that_is_amended_now_keeps_its_record(run, mail, begun, serve):
    run("amend", "mailed.json", "--address", "Ada Okafor=ada@example.com", "-o", "new.json")
    mail(box := serve(), *AS_BEGUN, file="new.json")
    assert box.recipients == ["ada@example.com", "cy@example.org"]


def test_a_released_amendment_is_not_undone_or_mailed_again(run, mail, begun, serve):
    box = serve()
    Path("b").mkdir()
    shutil.copy("amended.json", "b")
    assert "may have been mailed" in mail(box, *AS_BEGUN, file="b/amended.json", status=2)
    mail(box, *AS_BEGUN, file="amended.json")
    again = ["amend", "mailed.json", "--leave", "Cy Novak", "-o", "amended.json", "--force"]
    assert "undo an amendment" in run(*again, status=2).err


def test_forgotten_flags_are_noticed_in_a_released_record(mail, begun, serve):
    assert f"2 givers {ONLY_FLAGS}" in mail(serve(), "--dry-run", file="amended.json", status=2)


@pytest.mark.parametrize("flags", [["--message", "text"], ["--show", "Address"]])
@pytest.mark.parametrize(("answer", "status"), [(None, 2), ("y\n", 0), ("\n", 2), ("", 2)])
def test_forgotten_flags_are_said_first_and_asked_about(
    run, mail, serve, monkeypatch, flags, answer, status
):
    box = serve()
    mail(box, *flags)
    run("amend", "draw.json", "--leave", "Eli Vik", *IN_PLACE)
    unchanged = 4 - len(roster.load("draw.json").changed)
    assert ONLY_FLAGS not in mail(box, *flags, "--dry-run")
    if answer is not None:
        monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
        for stream in sys.stdin, sys.stderr:
            monkeypatch.setattr(stream, "isatty", lambda: True)
    said = mail(box, status=status)
    assert f"[mailed] {unchanged} givers {ONLY_FLAGS}" in said
    assert ("[y/N]" in said) == (answer is not None)
    assert len(box.recipients) == (5 if status else 9)


@pytest.mark.parametrize("flags", [[], ["--message", "text"]])
def test_only_a_second_message_says_that_it_replaces_the_first(run, mail, serve, flags):
    box = serve()
    mail(box, *flags)
    run("amend", "draw.json", "--join", "Fay Berg <fay@example.org>", *IN_PLACE)
    mail(box, *flags)
    second = ADDRESSES[NAMES.index(*roster.load("draw.json").changed)]
    assert len(box.messages) == 6
    for to, message in box.messages.items():
        for kind in "plain", "html":
            assert ("replaces any earlier" in body(message, kind)) == (to == second)


def test_somebody_without_an_address_blocks_no_dry_run_and_can_be_left_out(run, mail, draw, serve):
    box = serve()
    draw(PEOPLE.replace("di@example.org", ""))
    said = mail(box, "--dry-run")
    assert "address for Di Rask" in said and "4 messages to go out" in said
    assert "--except NAME" in mail(box, status=2) and box.recipients == []
    mail(box, "--except", "di rask")
    assert box.recipients == [*ADDRESSES[:3], ADDRESSES[4]]
    assert "both name Di Rask" in mail(box, "--except", "Di Rask", "--only", "Di Rask", status=2)
    assert "--except: 'Di Rusk' is not on" in mail(box, "--except", "Di Rusk", status=2)
    run("amend", "draw.json", "--address", "Di Rask=di@example.org", *IN_PLACE)
    mail(box)
    assert box.recipients[4:] == ["di@example.org"]
    assert "4 pages" in run("slips", "draw.json", "out", "--except", "Di Rask").err
    with pytest.raises(InvalidInput, match=r"^except_: 'Zed'"):
        roster.load("draw.json").write_slips("other", except_=["Zed"])


def test_the_draw_may_be_on_another_drive(run, mail, serve, monkeypatch, tmp_path):
    def on_windows(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    Path("elsewhere").mkdir()
    with monkeypatch.context() as patch:
        patch.chdir("elsewhere")
        patch.setattr("os.path.relpath", on_windows)
        run("mail", tmp_path / "draw.json", *FROM, "--smtp", serve().place)
    assert len(list(tmp_path.glob("sent-*"))) == 1 and not list(tmp_path.glob(".permsmith*"))
