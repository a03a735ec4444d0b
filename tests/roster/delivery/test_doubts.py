"""Nothing is replaced or sent while a doubt is open, and an ordinary mailing has none."""

import io
import os
import shutil
import threading
import time
from pathlib import Path

import pytest

from permsmith import Ambiguous, roster
from permsmith.roster import jobs
from tests.roster.delivery.conftest import ADDRESSES, FROM, NAMES, PEOPLE


@pytest.fixture
def box(serve):
    return serve()


def leave(run, name, source, target, *words, status=0):
    return run("amend", source, "--leave", name, "-o", target, "--force", *words, status=status).err


def test_a_mailed_draw_is_not_replaced_by_a_new_one(run, mail, box):
    again = ["draw", "people.csv", "-o", "draw.json", "--force"]
    run(*again)
    mail(box)
    content = Path("draw.json").read_bytes()
    assert "[mailed] draw.json has been mailed" in run(*again, status=2).err
    with pytest.raises(Ambiguous) as raised:
        roster.draw(NAMES).save("draw.json", force=True)
    assert [doubt.kind for doubt in raised.value.doubts] == ["mailed"]
    assert Path("draw.json").read_bytes() == content
    leave(run, "Eli Vik", "draw.json", "draw.json")
    run(*again, status=2)
    run(*again, "--accept", "mailed")


@pytest.mark.parametrize("steps", [0, 2])
def test_a_mailed_amendment_is_not_undone_by_another_branch(run, mail, box, steps):
    leave(run, "Eli Vik", "draw.json", "new.json")
    mail(box, file="new.json")
    shutil.copy("draw.json", "other.json")
    for _ in range(steps):
        run("amend", "other.json", "--address=Cy Novak=cy@example.com", "-oother.json", "--force")
    assert "undo an amendment" in leave(run, "Di Rask", "other.json", "new.json", status=2)
    assert "This one lacks it" in leave(run, "Di Rask", "other.json", "third.json")
    run("slips", "third.json", "out", status=2)
    run("mail", "third.json", *FROM, "--eml", "out", status=2)
    assert "would undo it" in mail(box, file="third.json", status=2)
    assert "would undo it" in mail(box, "--only", "Eli Vik", file="third.json", status=2)
    assert len(box.recipients) == 4
    mail(box, "--accept", "mailed", file="third.json")
    assert "Nothing to send" in mail(box, file="third.json")


def test_a_copy_in_another_folder_does_not_undo_an_amendment_for_one_giver(run, mail, box):
    os.mkdir("b")
    shutil.copy("draw.json", "b/old.json")
    leave(run, "Eli Vik", "draw.json", "draw.json")
    mail(box)
    assert "would undo it" in mail(box, "--only", "Di Rask", file="b/old.json", status=2)
    assert len(box.recipients) == 4


def test_one_message_from_another_folder_does_not_hide_the_first_mailing(mail, box):
    os.mkdir("b")
    shutil.copy("draw.json", "b/copy.json")
    mail(box)
    mail(box, "--only", "Di Rask", file="b/copy.json")
    assert "mailed from another folder" in mail(box, file="b/copy.json", status=2)
    assert len(box.recipients) == 6
    mail(box, "--accept", "mailed", file="b/copy.json")
    assert "Nothing to send" in mail(box, file="b/copy.json")


def test_an_amendment_that_was_not_mailed_may_be_made_again(run, mail, box):
    mail(box)
    for name in "Eli Vik", "Di Rask":
        leave(run, name, "draw.json", "new.json")
    mail(box, file="new.json")
    leave(run, "Eli Vik", "new.json", "draw.json")


@pytest.mark.parametrize("how", ["amended", "amended first", "copied", "piped"])
def test_a_draw_in_another_folder_does_not_mail_everybody_again(run, cli, mail, box, how):
    os.mkdir("b")
    if how == "amended first":
        leave(run, "Eli Vik", "draw.json", "b/new.json")
    mail(box)
    if how == "amended":
        leave(run, "Eli Vik", "draw.json", "b/new.json")
    elif how == "copied":
        shutil.copy("draw.json", "b/new.json")
    elif how == "piped":
        text = Path("draw.json").read_text()
        cli("roster", "amend", "--leave", "Eli Vik", "-o", "b/new.json", stdin=text)
    assert "mailed from another folder" in mail(box, file="b/new.json", status=2)
    assert "not mailed" not in run("status", "b/new.json").out
    assert box.recipients == ADDRESSES
    shutil.move(*Path().glob("sent-*"), "b")
    mail(box, file="b/new.json")
    assert len(box.recipients) == 5 + len(roster.load("b/new.json").changed)


def test_python_remembers_where_a_draw_was_mailed_from(mail, box):
    first = roster.draw(roster.read_people("people.csv"))
    first.mail("a@example.org", smtp=box.place, record_in=".")
    os.mkdir("b")
    with pytest.raises(Ambiguous, match="another folder"):
        first.amend(leave=["Eli Vik"]).mail("a@example.org", smtp=box.place, record_in="b")


@pytest.mark.parametrize("target", ["draw.json", "b/new.json"])
def test_an_amendment_before_the_first_mail_is_ordinary(run, mail, box, target):
    os.mkdir("b")
    leave(run, "Eli Vik", "draw.json", target)
    assert "Sent 4 messages" in mail(box, file=target)


def test_a_second_draw_for_the_same_people_is_a_doubt_unless_it_is_the_next_round(run, mail, box):
    mail(box)
    run("draw", "people.csv", "-o", "again.json")
    assert "lately mailed another draw" in mail(box, file="again.json", status=2)
    assert box.recipients == ADDRESSES
    Path("others.csv").write_text(PEOPLE.replace(".org", ".com"))
    run("draw", "others.csv", "-o", "others.json")
    mail(box, file="others.json")
    run("draw", "people.csv", "--avoid", "draw.json", "-o", "next.json")
    mail(box, file="next.json")
    for record in Path().glob("sent-*"):
        os.utime(record, (time.time() - 300 * 24 * 3600,) * 2)
    mail(box, file="again.json")


def test_changed_may_not_leave_out_those_of_an_earlier_amendment(run, mail, box):
    mail(box)
    leave(run, "Eli Vik", "draw.json", "draw.json")
    run("amend", "draw.json", "--address=Cy Novak=cy@example.org", "-odraw.json", "--force")
    assert "--changed leaves out" in mail(box, "--changed", status=2)


@pytest.mark.parametrize(
    "blank", ["{name}", "{{ first name }}", "{receiver.wish}", "{0}", "[giver]", "$name", "<Name>"]
)
def test_a_blank_that_is_not_filled_in_is_a_doubt(run, mail, box, blank):
    Path("text").write_text(f"Dear {blank}, you have {{receiver}}.")
    assert "[message] In the message" in mail(box, "--message", "text", status=2)
    assert "[message] In the subject" in mail(box, "--subject", blank, status=2)
    run("mail", "draw.json", *FROM, "--message", "text", "--eml", "out", status=2)
    run("slips", "draw.json", "out", "--message", "text", status=2)
    assert not box.recipients and not Path("out").exists()


def test_ordinary_brackets_and_signs_are_no_doubt(mail, box):
    Path("text").write_text("{receiver} :-} [at most $20, 50% names] <3 {} <ada@example.org>")
    mail(box, "--message", "text")


def shifted_draw():
    rows = zip(NAMES, [*ADDRESSES[1:], ADDRESSES[0]], strict=True)
    content = "\n".join(map(",".join, [("Name", "Email"), *rows])).encode()
    return roster.draw(roster.read_people(io.BytesIO(content), accept="all"))


def test_addresses_one_row_off_stop_the_mail_and_all_doubts_come_together(run, mail, box):
    shifted_draw().save("off.json")
    said = mail(box, "--subject", "{name}", file="off.json", status=2)
    assert "[address]" in said and "[message]" in said and not box.recipients
    run("mail", "off.json", *FROM, "--eml", "out", status=2)
    run("mail", "off.json", *FROM, "--dry-run", status=2)


@pytest.mark.parametrize(
    "people",
    [
        "Name,Email\nAda Li,home@example.org\nBen Li,home@example.org\nCy Wu,cy@example.org\n",
        "Name,Email,Family\nAda,a@x.org,1\nBen,a@x.org,1\nCy,c@x.org,2\nDi,c@x.org,2\n",
    ],
)
def test_a_family_may_share_an_address(mail, draw, box, people):
    draw(people)
    assert "share the address" in mail(box)


@pytest.mark.parametrize("words", [[], ["--changed"]])
def test_a_note_on_a_shared_address_does_not_show_whose_slip_changed(run, mail, draw, box, words):
    names = ["Ada Li", "Ben Li", "Cy Wu", "Di Wu", "Eli Vik"]
    rows = (f"{name},{name.split()[1]}@example.org\n" for name in names)
    pins = [word for i in range(5) for word in ("--pin", names[i - 1], names[i])]
    draw("Name,Email\n" + "".join(rows), *pins)
    mail(box)
    leave(run, "Eli Vik", "draw.json", "draw.json")
    said = mail(box, "--dry-run", *words)
    assert ("Ada Li" in said) == ("Di Wu" in said)


def test_reading_and_replacing_are_asked_about_together(run, mail, box):
    mail(box)
    Path("short.csv").write_text("\n".join(PEOPLE.splitlines()[:3]))
    leave(run, "Eli Vik", "draw.json", "new.json")
    mail(box, file="new.json")
    words = ["amend", "draw.json", "--people", "short.csv", "-o", "new.json", "--force"]
    assert "--accept mailed --accept people" in run(*words, status=2).err


def test_status_shows_who_has_been_mailed_and_no_pair(run, mail, draw, box):
    draw(PEOPLE, "--pin", *NAMES[:2], "--never", *NAMES[2:4], "--no-mutual")
    box.faults["DATA", ADDRESSES[3]] = "cut"
    mail(box, status=1)
    out = run("status", "draw.json").out
    states = [line.partition(">: ")[2] for line in out.splitlines()[2:7]]
    assert states == [*["mailed"] * 3, "mailed, but in doubt", "not mailed"]
    assert "1 pinned pair." in out and "1 forbidden pair." in out and "No two people" in out
    assert all(out.count(name) == 1 for name in NAMES) and "Out of date" not in out
    Path("new.csv").write_text(PEOPLE.replace("Socks", "Gloves"))
    run("amend", "draw.json", "--people", "new.csv", "-o", "draw.json", "--force")
    later = run("status", "draw.json").out
    assert "Out of date: 1 message." in later and later.splitlines()[2:7] == out.splitlines()[2:7]


def test_a_preview_and_a_dry_run_name_nobody_whose_slip_changed(run, mail, box):
    mail(box)
    leave(run, "Eli Vik", "draw.json", "draw.json")
    saved = roster.load("draw.json")
    preview = jobs.preview(saved, "a@example.org", "For {giver} {x}")
    assert (preview.named, preview.unnamed) == ([], len(saved.changed))
    assert [doubt.kind for doubt in preview.doubts] == ["message"]
    said = preview.subject + preview.text + mail(box, "--dry-run")
    assert "[receiver]" in preview.text and not any(name in said for name in NAMES)


@pytest.mark.parametrize("reply", [None, "421 4.7.0 Busy"])
def test_a_cancelled_mailing_goes_on_where_it_stopped(mail, box, reply):
    stop, saved = threading.Event(), roster.load("draw.json")
    box.faults["DATA", ADDRESSES[1]] = lambda: stop.set() or reply
    delivery = saved.mail("a@example.org", smtp=box.place, stop=stop)
    assert (delivery.unsent, delivery.in_doubt) == (tuple(NAMES[1 if reply else 2 :]), ())
    saved.mail("a@example.org", smtp=box.place)
    assert box.recipients == ADDRESSES


def test_the_draws_of_a_folder_and_their_slips_in_memory(run, draw):
    draw()
    Path("other.json").write_text('{"format": "other"}')
    found = [path.name for path in jobs.draws_in(".")]
    assert (found[0], sorted(found[1:])) == ("draw.json", ["draw-v1.json", "draw-v2.json"])
    run("slips", "draw.json", "out", "--show", "Address")
    files = jobs.slip_files(roster.load("draw.json"), show=["Address"])
    assert files == {path.name: path.read_bytes() for path in Path("out").iterdir()}
