import io
import logging
import threading
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from permsmith import roster
from permsmith.roster import api
from tests.app.conftest import PATIENCE, Visitor
from tests.roster.delivery.conftest import ADDRESSES, NAMES, PEOPLE, body

PEOPLE = PEOPLE.encode()
CASES = Path(__file__).parent.parent / "roster" / "cases"


class Gate:
    """Holds up whoever calls it, until it is opened."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self):
        self.reached.set()
        assert self.opened.wait(PATIENCE)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_people_and_roles_can_be_changed(user):
    user.people(b"Name,Floor\nAda,1\nBen,1\nCy,2\nDi,2\nEli,3\n").fill("Eli", False)
    draw = user.fill("Floor", "group").fill("No two people draw each other", True).draw()
    assert draw.people == ["Ada", "Ben", "Cy", "Di"]
    assert draw.rules.groups == (("Ada", "Ben"), ("Cy", "Di"))
    assert not draw.rules.mutual
    assert "Sitting out: Eli" in user.text()


def test_a_second_column_joins_the_name(user):
    user.people(b"Name,Clan\nAda,Vik\nBen,Ek\nCy,Holm\n").fill("Clan", "name").press("Update")
    assert user.draw().people == ["Ada Vik", "Ben Ek", "Cy Holm"]


def test_the_sample_class_is_a_review_of_teams(user):
    draw = user.press("Try a sample class").draw()
    assert set(Counter(team for _, team in draw.pairs).values()) == {6}
    assert not any(giver in draw.rules.teams[team] for giver, team in draw.pairs)


def test_rules_about_two_people_and_a_ring(user):
    user.fill("Or type the names", "Ada\nBen\nCy\nDi\nEli").press("Continue to the draw")
    for place, (button, label, a, b) in enumerate(
        [
            ("Must draw", "Must draw", "Ada", "Ben"),
            ("Never draws", "Does not draw", "Ben", "Cy"),
            ("Keep apart", "Is kept apart from", "Cy", "Di"),
        ]
    ):
        assert "choose two people" in user.press(button).press("Draw and save").text("#problem")
        user.fill("Person", a, f"#rule-{place}").fill(label, b, f"#rule-{place}")
    draw = user.fill("One circle through everybody", True).draw()
    assert draw.pairs == [
        ("Ada", "Ben"),
        ("Ben", "Di"),
        ("Cy", "Ada"),
        ("Di", "Eli"),
        ("Eli", "Cy"),
    ]


def test_earlier_draws_are_avoided(user, folder):
    first = user.people(b"Name\nAda\nBen\nCy\n").draw("first")
    second = user.people(b"Name\nAda\nBen\nCy\n").fill("first.json", True).draw("second")
    assert {*second.pairs} == {pair[::-1] for pair in first.pairs}
    user.people(b"Name\nAda\nBen\nCy\n").fill("first.json", True)
    user.press("Update", avoid=("bad.csv", b"\0\1"))
    assert "bad.csv" in user.text("fieldset #problem")
    user.fill("bad.csv", False).press("Update", avoid=("old.json", contents(folder)["second.json"]))
    assert user.press("Draw and save").text("[aria-labelledby=rules] #problem")
    assert set(contents(folder)) == {"first.json", "second.json"}


def test_an_impossible_draw_says_why_and_keeps_the_entries(user, folder):
    user.people(b"Name,Family\nAda,x\nBen,x\nCy,y\n").fill("Name of the draw", "mine")
    assert "Ada" in user.press("Draw and save").text("[aria-labelledby=rules] #problem")
    assert user.control("Name of the draw")["value"] == "mine"
    assert contents(folder) == {}


@pytest.mark.parametrize(("answer", "size"), [("Leave out Pia", 4), ("Go on", 5)])
def test_a_doubt_is_a_question_that_stops_the_draw(user, folder, answer, size):
    user.people((CASES / "true-false-unknown-heading.csv").read_bytes()).press("Draw and save")
    assert user.rows("#questions") == [["Row 4", "Pia Holm", "pia@example.org", "FALSE"]]
    assert contents(folder) == {}
    assert len(user.press(answer).draw().people) == size


@pytest.mark.parametrize("case", sorted(p.name for p in CASES.iterdir() if p.suffix != ".json"))
def test_every_answer_to_every_question_leads_on(user, case):
    def start():
        return user.people((CASES / case).read_bytes(), case).page.select(".question button")

    for answer in {button.text for button in start()}:
        start()
        asked = user.text("#questions")
        assert "--" not in asked
        assert user.press(answer).text("#questions") != asked
    assert user.text("#table, #problem, #questions")


def test_a_tick_is_kept_while_another_part_of_a_long_list_is_shown(user):
    names = [f"Person {i:03}" for i in range(250)]
    user.people("\n".join(["Name", *names]).encode()).fill("Person 001", False)
    user.fill("Find a person", "son 24").press("Update")
    assert len(user.rows()) == 11
    assert set(names) - set(user.fill("Person 249", False).draw().people) == {names[1], names[249]}


def test_no_page_depends_on_the_pairs_until_they_are_asked_for(user, folder, serve):
    def pages(pairs):
        people = roster.read_people(io.BytesIO(PEOPLE))
        seed = next(s for s in range(999) if roster.draw(people, rng=s).pairs[0] == pairs)
        roster.draw(people, rng=seed).save(folder / "party.json", force=True)
        visitor = Visitor(folder).follow("party.json")
        visitor.follow("Slips").press("Make the slips").follow("Changes").preview(box)
        for source in visitor.seen[1:]:
            lines = source.replace(visitor.app.token, "").splitlines()
            yield from (line for line in lines if 'name="ticket"' not in line)

    box = serve()
    assert list(pages((NAMES[0], NAMES[2]))) == list(pages((NAMES[0], NAMES[3])))


def test_pairs_are_shown_on_request_and_only_once(user):
    draw = user.people(PEOPLE).draw()
    user.fill("Person", "Cy Novak").press("Show whom")
    assert user.rows("#pairs")[1:] == [list(draw.pairs[2])]
    assert user.go(user.address).rows("#pairs") == []
    assert user.press("Show all").rows("#pairs")[1:] == list(map(list, draw.pairs))
    link = user.link("Download pairs")
    assert user.press("Hide").request(link).status_code == 404


def test_slips_hold_the_pairs_and_go_when_the_draw_changes(user):
    draw = user.people(PEOPLE).draw()
    user.follow("Slips").fill("Your own text", "Dear {giver}").press("Make the slips")
    assert "{receiver}" in user.control("Your own text").parent.find(id="problem").text
    user.fill("Your own text", "{giver} has {receiver}").fill("Address", True).press("Make the")
    archive = zipfile.ZipFile(io.BytesIO(user.download("Download the slips")))
    slip = archive.read("cy-novak.html").decode()
    assert [name for name in NAMES if name in slip and name != NAMES[2]] == [draw.pairs[2][1]]
    assert "Address" in slip
    assert user.download("Open the sheet") == archive.read("print-all.html")
    link = user.link("Download the slips")
    user.follow("Changes").fill("Eli Vik", True).press("Save the changes")
    assert user.request(link).status_code == 404


def test_a_form_that_comes_twice_draws_once(user, folder):
    form = user.people(PEOPLE).form("Draw and save")
    user.post(*form)
    saved = contents(folder)
    assert user.post(*form).text("h2").startswith("Who has been told")
    user.go(form[0]).press("Make another draw")
    assert "exists already" in user.text("#problem")
    form[1]["output"] = "other"
    assert "out of date" in user.post(*form).text()
    assert user.control("Name of the draw")["value"] == "other"
    assert contents(folder) == saved


def test_another_day_only_those_who_need_it_are_told(user, folder, serve, cli):
    box, first = serve(), user.people(PEOPLE).draw()
    user.preview(box).fill("Your own text", "Hi {giver},\nyou have {receiver}.").press("Send 5")
    for (giver, receiver), address in zip(first.pairs, ADDRESSES, strict=True):
        assert f"Hi {giver},\nyou have {receiver}." in body(box.messages[address])
    assert "not mailed" not in cli("roster", "status", "party.json", cwd=folder).stdout

    user = Visitor(folder).follow("party.json")
    assert [row[1] for row in user.rows()[1:]] == ["Sent"] * 5
    user.follow("Changes").fill("Who joins", "Ivy Lund <ivy@example.org>").press("Save the changes")
    assert "Out of date: 1 message" in user.text()
    (changed,) = roster.load(folder / "party.json").changed
    user.follow("Tell those who need it").press("Preview")
    assert changed not in user.text("#result")
    user.press("Send 2")
    assert sorted(box.recipients[5:]) == [ADDRESSES[NAMES.index(changed)], "ivy@example.org"]
    assert "nothing to send" in user.press("Preview").text("#result")


def test_the_page_follows_a_command(user, folder, cli):
    user.people(PEOPLE).draw()
    cli(
        "roster",
        "amend",
        "party.json",
        "--leave=Eli Vik",
        "-o",
        "party.json",
        "--force",
        cwd=folder,
    )
    assert [row[0] for row in user.go(user.address).rows()[1:]] == NAMES[:4]
    (folder / "party.json").write_text('{"format": "permsmith-draw"')
    assert "party.json" in user.go(user.address).text(".problem")


def test_a_message_that_is_asked_for_again_goes_once(user, serve):
    box = serve()
    user.people(PEOPLE).draw()
    user.preview(box).press("Send 5").fill("Di Rask", True).press("Preview")
    form = user.form("Send 1")
    user.post(*form).post(*form).press("Preview").post(*form)
    assert box.recipients[5:] == ["di@example.org"]


def test_a_missing_address_can_be_skipped_and_added_later(user, serve):
    box = serve()
    user.people(PEOPLE.replace(b"cy@example.org", b"")).draw()
    assert "no usable address for Cy Novak" in user.preview(box).text("#result")
    assert "Cy Novak" in user.press("Send 4").text("#problem")
    assert box.recipients == []
    user.press("Send without them").press("Send 4").follow("Changes")
    assert user.fill("New e-mail addresses", "Cy Novak").press("Save the").text("#problem")
    user.fill("New e-mail addresses", "Cy Novak <cy@example.net>").press("Save the changes")
    user.follow("E-mail").fill("Cy Novak", False, "fieldset:last-child").press("Preview")
    user.press("Send 1")
    assert box.recipients[4:] == ["cy@example.net"]


def test_a_doubt_stops_the_mail_and_its_answer_sends_nothing(user, serve):
    box = serve()
    user.people(PEOPLE).draw()
    user.preview(box).fill("Your own text", "{receiver}, for {price}").press("Send 5")
    assert "{price}" in user.text("#questions")
    user.press("Go on")
    assert box.recipients == []
    user.press("Send 5")
    assert box.recipients == ADDRESSES


@pytest.mark.parametrize(("answer", "size"), [("They belong", 3), ("Go on", 2)])
def test_a_joiner_may_belong_to_a_household(user, folder, answer, size):
    user.press("Try sample friends").draw()
    user.follow("Changes").fill("Who joins", "Ivy Okafor").press("Save the changes").press(answer)
    draw = roster.load(folder / "party.json")
    assert (draw.joined, len(draw.rules.groups[0])) == (["Ivy Okafor"], size)


def test_a_new_list_may_be_saved_beside_the_old_draw(user, folder):
    first = user.people(PEOPLE).draw()
    user.follow("Changes").press("Update", file=("new.csv", PEOPLE + b"Fay Ek,fay@example.org\n"))
    user.fill("Name of the draw", "later").press("Save the changes")
    assert roster.load(folder / "later.json").joined == ["Fay Ek"]
    assert roster.load(folder / "party.json") == first


def test_messages_can_be_saved_as_files_once(user, folder, serve):
    user.people(PEOPLE).draw()
    user.preview(serve()).press("Save as .eml")
    assert len(written := contents(folder / "party-mail")) == 5
    assert "exists already" in user.press("Preview").press("Save as .eml").text("#problem")
    assert contents(folder / "party-mail") == written


def test_the_password_is_used_but_kept_nowhere(user, folder, serve, caplog):
    caplog.set_level(logging.DEBUG, "permsmith")
    box = serve(tls="start", login=True)
    user.people(PEOPLE).draw()
    user.preview(box).fill("User name", "ada").fill("Password", "wrong one").press("Send 5")
    assert "password" in user.control("User name").parent.find(id="problem").text
    user.fill("Password", box.password).press("Send 5")
    assert box.recipients == ADDRESSES
    kept = [*user.seen, caplog.text, *(content.decode() for content in contents(folder).values())]
    kept += [repr(vars(visit.screen)) for visit in user.app._visits.values()]
    assert not [text for text in kept if box.password in text or "wrong one" in text]
    assert "Set-Cookie" not in user.response.headers


def test_a_mailing_shows_progress_and_goes_on_where_it_was_cancelled(user, serve):
    box = serve()
    box.faults["DATA", ADDRESSES[2]] = gate = Gate()
    user.people(PEOPLE).draw()
    form = user.preview(box).form("Send 5")
    user.post(*form, wait=False)
    assert gate.reached.wait(PATIENCE)
    assert "2 of 5 messages" in user.post(*form, wait=False).text()
    user.press("Cancel", wait=False)
    gate.opened.set()
    assert "Not every message was sent" in user.go(user.address).text()
    assert box.recipients == ADDRESSES[:3]
    user.press("Preview the rest").press("Send 2")
    assert box.recipients == ADDRESSES


@pytest.mark.parametrize("is_amendment", [False, True])
def test_a_cancelled_search_saves_nothing(user, folder, monkeypatch, is_amendment):
    user.people(PEOPLE)
    if is_amendment:
        user.draw()
        user.follow("Changes").fill("Eli Vik", True)
    gate, before, threads = Gate(), contents(folder), []
    monkeypatch.setattr(
        api.Draw, "exposed", lambda *_: threads.append(threading.current_thread()) or gate() or []
    )
    user.press("Save the changes" if is_amendment else "Draw and save", wait=False)
    assert gate.reached.wait(PATIENCE)
    assert "Cancelled" in user.press("Cancel").text()
    assert user.control("Eli Vik").has_attr("checked")
    gate.opened.set()
    threads[0].join(PATIENCE)
    assert contents(folder) == before
