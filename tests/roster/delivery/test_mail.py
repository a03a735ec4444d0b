"""`roster mail` against aiosmtpd, on loopback."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path
from unittest import mock

import pytest

from permsmith import Error, InvalidInput, roster
from permsmith.roster.delivery import sent, smtp
from tests.roster.delivery.conftest import ADDRESSES, FROM, NAMES, PEOPLE, body, parsed

PASSWORD = "PERMSMITH_SMTP_PASSWORD"
PRIVATE = 0o600 if os.name == "posix" else 0o666  # Windows has no modes.
COMMAND = [sys.executable, "-m", "permsmith", "roster", "mail", "draw.json", *FROM, "--smtp"]


def record():
    (path,) = Path().glob("sent-*")
    return path


def address(name):
    return ADDRESSES[NAMES.index(name)]


@pytest.mark.parametrize("each", [1, 3])
def test_each_giver_gets_one_message_with_their_own_receivers(mail, draw, serve, each):
    draw(PEOPLE, "--each", each)
    box = serve()
    assert re.fullmatch(r"Sent 5 messages. The record is \S+\n", mail(box, "--show", "address"))
    assert box.recipients == ADDRESSES
    pairs = roster.load("draw.json").pairs
    homes = {row.split(",")[0]: row.split(",")[2] for row in PEOPLE.splitlines()[1:]}
    for giver, message in zip(NAMES, box.messages.values(), strict=True):
        drawn = {receiver for name, receiver in pairs if name == giver}
        assert message["To"] == f"{giver} <{address(giver)}>"
        assert (message["From"], message["Subject"]) == (FROM[1], f"Your draw, {giver}")
        assert message["Date"].datetime and message["Message-ID"].endswith("@example.org>")
        for text in body(message), body(message, "html"):
            assert {name for name in NAMES if name in text} == {giver, *drawn}
            assert {name for name in NAMES if homes[name] in text} == drawn
    assert {envelope.mail_from for envelope in box.envelopes} == {"ada@example.org"}


@pytest.mark.parametrize("without", ["LOGIN", "PLAIN"])
def test_starttls_and_a_login(mail, serve, monkeypatch, without):
    box = serve("start", login=True, require_starttls=True, auth_exclude_mechanism=[without])
    box.password = "open sesame" if without == "PLAIN" else box.password
    assert "--user" in mail(box, status=1)
    monkeypatch.setenv(PASSWORD, box.password)
    mail(box, "--user", "ada")
    assert (box.recipients, set(box.encrypted)) == (ADDRESSES, {True})


def test_implicit_tls(mail, serve, monkeypatch):
    box = serve("implicit")
    assert smtp._IMPLICIT_TLS_PORT == 465
    monkeypatch.setattr(smtp, "_IMPLICIT_TLS_PORT", box.port)
    mail(box)
    assert (box.recipients, set(box.encrypted)) == (ADDRESSES, {True})


@pytest.mark.parametrize("tls", ["start", "implicit"])
@pytest.mark.parametrize("flaw", [{"trusted": False}, {"certified": "other.example"}])
def test_a_bad_certificate_gets_no_password(mail, serve, monkeypatch, tls, flaw):
    box = serve(tls, login=True, **flaw)
    monkeypatch.setenv(PASSWORD, box.password)
    if tls == "implicit":
        monkeypatch.setattr(smtp, "_IMPLICIT_TLS_PORT", box.port)
    assert "certificate is not trusted" in mail(box, "--user", "ada", status=2)
    assert box.logins == box.envelopes == []


def test_a_wrong_password_is_tried_once_and_never_shown(mail, serve, monkeypatch):
    box = serve("start", login=True)
    monkeypatch.setenv(PASSWORD, "hunter2")
    said = mail(box, "--user", "ada", status=2)
    assert "535" in said and "password" in said and "hunter2" not in said
    assert (box.logins, box.envelopes, list(Path().glob("sent-*"))) == (["PLAIN"], [], [])


@pytest.mark.posix("needs a pseudo-terminal")
def test_the_password_is_asked_for_on_a_terminal_only(mail, serve, monkeypatch):
    box = serve("start", login=True)
    box.password = "open sesame"
    monkeypatch.delenv(PASSWORD, raising=False)
    words = [*COMMAND, box.place, "--user", "ada"]
    done = subprocess.run(
        words, input=b"open sesame\n", capture_output=True, start_new_session=True
    )
    assert (done.returncode, PASSWORD.encode() in done.stderr, box.logins) == (2, True, [])
    ours, theirs = os.openpty()
    with subprocess.Popen(words, preexec_fn=lambda: os.login_tty(theirs)) as process:
        prompt = os.read(ours, 100)
        os.write(ours, b"open sesame\n")
        assert (prompt, process.wait(60)) == (b"Password for ada: ", 0)
    assert b"sesame" not in os.read(ours, 10_000)
    assert box.recipients == ADDRESSES
    os.close(ours), os.close(theirs)


@pytest.mark.parametrize(
    ("peer", "is_allowed"),
    [
        ("127.0.0.1", True),
        ("127.8.9.1", True),
        ("::1", True),
        ("::ffff:127.0.0.1", True),
        ("192.0.2.1", False),
        ("10.0.0.1", False),
        ("2001:db8::1", False),
        ("::ffff:192.0.2.1", False),
    ],
)
def test_plain_only_to_loopback_whatever_the_host_is_called(monkeypatch, peer, is_allowed):
    client = mock.Mock(esmtp_features={"auth": "PLAIN"})
    client.sock.getpeername.return_value = (peer, 25)
    client.has_extn.return_value = False
    client.ehlo.return_value, client.docmd.return_value = (250, b""), (235, b"")
    monkeypatch.setattr(smtp, "_client", lambda *_: client)
    try:
        with smtp.Session(("localhost", 25), "a@example.org", ("ada", "secret"), print):
            assert is_allowed
    except Error as error:
        assert not is_allowed and "STARTTLS" in str(error)
    assert client.docmd.called == is_allowed


@pytest.mark.parametrize(
    ("command", "fault", "arrived"),
    [
        ("RCPT", "550 5.1.1 No such user", 4),
        ("RCPT", "450 4.2.0 Greylisted", 4),
        ("DATA", "451 4.3.0 Try later", 4),
        ("DATA", "554 5.7.1 Rejected", 4),
        ("RCPT", "cut", 2),
    ],
)
def test_a_second_run_sends_only_what_is_missing(mail, serve, command, fault, arrived):
    box = serve()
    box.faults[command, "cy@example.org"] = fault
    said = mail(box, status=1)
    reply = fault if command == "RCPT" else fault[:9]
    assert ("lost" if fault == "cut" else f"Cy Novak <cy@example.org>: {reply}") in said
    assert (len(box.recipients), f"Not sent: {5 - arrived}." in said) == (arrived, True)
    assert "doubt" not in said + mail(box)
    assert "Nothing to send" in mail(box)
    assert sorted(box.recipients) == ADDRESSES


@pytest.mark.parametrize("fault", ["cut", "what?"])
def test_an_unanswered_message_is_in_doubt_until_it_is_sent_by_name(mail, serve, fault):
    box = serve()
    box.faults["DATA", "cy@example.org"] = fault
    for status in 1, 0, 0:
        assert "Cy Novak is in doubt" in mail(box, status=status)
    box.faults["DATA", "cy@example.org"] = "451 Later"
    assert "Cy Novak is in doubt" in mail(box, "--only", "cy novak", status=1)
    assert "cy@example.org" not in box.recipients
    assert "doubt" not in mail(box, "--only", "cy novak") + mail(box)
    assert sorted(box.recipients) == ADDRESSES


@pytest.mark.parametrize("command", ["RCPT", "DATA"])
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", -2), ("SIGKILL", -9)])
@pytest.mark.posix("sends signals")
def test_a_signal_loses_no_place(mail, serve, command, stop, status):
    def interrupt():
        process.send_signal(getattr(signal, stop))
        ended.wait(60)

    box, ended = serve(), threading.Event()
    box.faults[command, "cy@example.org"] = interrupt
    process = subprocess.Popen([*COMMAND, box.place], stderr=subprocess.PIPE)
    assert (process.communicate(timeout=50)[1], process.returncode) == (b"", status)
    ended.set()
    if stop == "SIGINT":  # The record is tidied, so that its order tells nothing.
        assert len(record().read_text().splitlines()) == 3 + (command == "DATA")
    assert ("Cy Novak is in doubt" in mail(box)) == (command == "DATA")
    assert sorted(box.recipients) == ADDRESSES


def test_two_runs_at_once_send_nothing_twice(mail, serve):
    box = serve()
    processes = [subprocess.Popen([*COMMAND, box.place]) for _ in range(2)]
    assert [process.wait(60) for process in processes] == [0, 0]
    assert box.recipients == ADDRESSES


def test_no_server_is_a_clear_error(run, draw):
    draw()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}"
        said = run("mail", "draw.json", *FROM, "--smtp", place, status=2).err
    assert said == f"permsmith: nothing was sent through {place}: Connection refused\n"


@pytest.mark.parametrize("text", ["host", "host:0", "host:65536", ":25", "ada:secret@host:25", ""])
def test_a_server_is_a_host_and_a_port(text):
    assert smtp.server_in("[::1]:25") == ("::1", 25)
    with pytest.raises(InvalidInput, match="HOST:PORT") as error:
        smtp.server_in(text)
    assert "secret" not in str(error.value)


def test_addresses_are_checked_before_the_first_message(mail, draw, serve):
    box = serve()
    draw(PEOPLE.replace("di@example.org", "").replace("eli@example.org", ""))
    assert "no usable e-mail address for Di Rask and Eli Vik" in mail(box, status=2)
    assert box.envelopes == []
    mail(box, "--only", "Ada Okafor", "--only", "ben@example.org")
    assert box.recipients == ADDRESSES[:2]
    draw(PEOPLE.replace("eli@example.org", "DI@example.org"))
    assert "[address] Di Rask and Eli Vik share the address di@" in mail(box, status=2)
    mail(box, "--accept", "all")
    assert box.recipients[2:] == [*ADDRESSES[:4], "DI@example.org"]


@pytest.mark.parametrize("has_utf8", [True, False])
def test_names_and_addresses_beyond_ascii(mail, draw, serve, has_utf8):
    people = {
        "Zoë Müller": "zoë@example.org",
        "李 小龍": "li@bücher.example",
        "Jörg Weiß": "jorg@straße.example",
        "نور الهدى": "nur@example.org",
    }
    draw("Name,Email\n" + "".join(f"{name},{to}\n" for name, to in people.items()))
    box = serve(enable_SMTPUTF8=has_utf8)
    said = mail(box, "--subject", "🎁 für {giver}", status=0 if has_utf8 else 1)
    people["李 小龍"] = "li@xn--bcher-kva.example"
    if not has_utf8:
        assert said.count("has no SMTPUTF8") == 2
        del people["Zoë Müller"], people["Jörg Weiß"]
    assert box.recipients == list(people.values())
    drawn = dict(roster.load("draw.json").pairs)
    for (name, to), envelope in zip(people.items(), box.envelopes, strict=True):
        message = parsed(envelope.content)
        assert envelope.smtp_utf8 != to.isascii() == envelope.content.isascii()
        assert (message["To"], message["Subject"]) == (f"{name} <{to}>", f"🎁 für {name}")
        assert drawn[name] in body(message)


def test_after_amendments_only_changed_slips_go_out(run, mail, serve):
    box = serve()
    mail(box)
    run("amend", "draw.json", "--leave", "Eli Vik", "-o", "second.json")
    run("amend", "second.json", "--join", "Fay Berg <fay@example.org>", "-o", "third.json")
    first, third = (dict(roster.load(name).pairs) for name in ("draw.json", "third.json"))
    mail(box, file="third.json")
    changed = [address(name) for name in NAMES[:4] if first[name] != third[name]]
    assert changed and box.recipients[5:] == [*changed, "fay@example.org"]
    assert "later amendment" in mail(box, status=2)
    assert "Nothing to send" in mail(box, file="third.json")


@pytest.mark.parametrize("flags", [[], ["--changed"]])
def test_a_new_wish_list_goes_to_one_giver_who_stays_unnamed(run, mail, serve, flags):
    box = serve()
    mail(box)
    header, *rows = PEOPLE.replace("Socks", "Gloves").replace("Elm", "Oak").splitlines()
    Path("new.csv").write_text("\n".join([header, *reversed(rows)]))
    run("amend", "draw.json", "--people", "new.csv", "-o", "draw.json", "--force")
    said = mail(box, *flags, "--dry-run") + mail(box, *flags)
    giver = next(a for a, b in roster.load("draw.json").pairs if b == "Ben Okafor")
    assert box.recipients[5:] == [address(giver)]
    assert "Gloves" in body(box.messages[address(giver)])
    assert giver not in said and address(giver) not in said
    assert re.findall('"name": "(.*?)"', record().read_text()) == sorted(NAMES)


def test_a_new_address_or_text_is_a_new_message_and_a_new_subject_is_not(run, mail, serve):
    box = serve()
    mail(box)
    Path("new.csv").write_text(PEOPLE.replace("cy@", "cyril@"))
    run("amend", "draw.json", "--people", "new.csv", "-o", "draw.json", "--force")
    mail(box, "--subject", "Other")
    assert box.recipients[5:] == ["cyril@example.org"]
    Path("text").write_text("{receiver}\n.\n..20 euros")
    mail(box, "--message", "text", "--accept", "mailed")
    assert len(box.recipients) == 11
    assert "\n.\n..20 euros" in body(box.messages["ada@example.org"])


def test_another_draw_beside_it_has_its_own_record(run, mail, serve):
    box = serve()
    mail(box)
    pin = roster.load("draw.json").pairs[0]
    run("draw", "people.csv", "--pin", *pin, "--each", 2, "-o", "office.json")
    mail(box, "--accept", "mailed", file="office.json")
    assert "Nothing to send" in mail(box) and box.recipients == ADDRESSES * 2


def test_the_record_is_private_and_tells_no_pair(run, mail, serve):
    mail(serve())
    content, drawn = record().read_text(), roster.load("draw.json")
    assert record().stat().st_mode & 0o777 == PRIVATE
    assert [sum(name in line for name in NAMES) for line in content.splitlines()] == [0] + [1] * 5
    # The same slip in another draw has another fingerprint, so no guess of one slip can be tested.
    record().unlink()
    rules = ["--pin", *drawn.pairs[0], "--never", *drawn.pairs[1]]
    run("draw", "people.csv", *rules, "-o", "draw.json", "--force")
    mail(serve())
    assert not set(re.findall("[0-9a-f]{32}", content)) & set(record().read_text().split('"'))


def test_a_torn_line_is_dropped_and_other_damage_is_refused(mail, serve):
    box = serve()
    mail(box)
    whole = record().read_bytes()
    record().write_bytes(whole[:-20])
    mail(box)
    assert (box.recipients[5:], record().read_bytes()) == (ADDRESSES[-1:], whole)
    for damaged, line in (b"", 1), (b"\xff" + whole, 1), (whole.replace(b'"sent"', b"[]"), 2):
        record().write_bytes(damaged)
        assert f"damaged in line {line}" in mail(box, status=2)
    assert len(box.recipients) == 6


def test_nothing_goes_out_that_cannot_be_recorded(mail, serve, monkeypatch):
    box = serve()
    monkeypatch.setattr(sent, "os", mock.Mock(path=os.path, fsync=mock.Mock(side_effect=OSError)))
    assert "nothing more was sent" in mail(box, status=2)
    assert box.envelopes == []


def test_a_dry_run_connects_nowhere_and_writes_nothing(run, mail, serve, monkeypatch):
    box, before = serve(), sorted(os.listdir())
    monkeypatch.setattr(smtp, "_client", None)
    said = mail(box, "--dry-run", "--user", "ada", "--show", "Address")
    assert all(f"{name} <{address(name)}>" in said for name in NAMES)
    assert "[receiver]" in said and "[Address]" in said and "Quay" not in said
    run("mail", "draw.json", *FROM, "--eml", "out", "--dry-run")
    assert sorted(os.listdir()) == before
    assert "--smtp" in run("mail", "draw.json", *FROM, status=2).err


def test_eml_files_are_the_messages_that_are_sent(run, mail, serve):
    def lasting(content):
        return re.sub(rb"(?m)^(Date|Message-ID): .*|=====+\d+==", b"", content)

    box = serve()
    run("mail", "draw.json", *FROM, "--eml", "out")
    mail(box)
    files = sorted(Path("out").iterdir())
    drafts = [b"X-Unsent: 1\r\n" + lasting(envelope.content) for envelope in box.envelopes]
    assert [lasting(file.read_bytes()) for file in files] == drafts
    assert {file.stat().st_mode & 0o777 for file in files} == {PRIVATE}
    run("amend", "draw.json", "--leave", "Eli Vik", "-o", "new.json")
    assert "--force" in run("mail", "new.json", *FROM, "--eml", "out", status=2).err
    run("mail", "new.json", *FROM, "--eml", "out", "--changed", "--force")
    assert sorted(Path("out").iterdir()) == files[:-1]


def test_from_python(mail, serve):
    box, drawn = serve("start", login=True), roster.load("draw.json")
    box.faults["RCPT", "cy@example.org"] = "550 No"
    route = {"smtp": box.place, "user": "ada", "password": box.password}
    with pytest.raises(InvalidInput, match="record_in"):
        roster.draw(NAMES).mail("ada@example.org", **route)
    delivery = drawn.mail("ada@example.org", **route)
    assert (delivery.done, delivery.unsent, delivery.in_doubt) == (4, ("Cy Novak",), ())
    assert "550 No" in delivery.notes[0]
    amended = drawn.amend(leave=["Cy Novak"])
    assert amended.mail("ada@example.org", **route, record_in=".").done == len(amended.changed)
