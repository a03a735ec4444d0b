"""The organiser's text, which stays text; the record of mail; and a server's replies."""

import atheris

with atheris.instrument_imports(include=["permsmith"]):
    import email
    import io
    import re

    from fuzz.harness import SAMPLES, fuzz
    from permsmith.roster import store
    from permsmith.roster.delivery import mail, pages, sent, smtp
    from permsmith.roster.delivery.slips import Slips

RECORD = store.decode((SAMPLES / "draw-v1.json").read_bytes(), "draw.json")
FIELDS = ["From", "To", "Subject", "Date", "Message-ID", "MIME-Version", "Content-Type"]
TAG = re.compile(r"</?(p|h1|h2|bdi|strong|main|body|html|a)[ >]")
ENTRY = sent.SentMessage("Ada", "ada@example.org", "0" * 32, "in doubt", "1" * 32, "2" * 32)
SEEDS = [
    b"0Hello {giver}, {{ receiver }} (https://example.org/a_(b)) {other}",
    "0{receiver} für 20 €".encode("cp1252"),
    b"1Ada <ada@b\xc3\xbccher.example>\n=?utf-8?q?x?= {giver}",
    b"2" + sent.encode((1, "a1"), {"Ada": ENTRY}),
    b"35.4.5 Daily limit for Ada",
]


def message(data: bytes) -> None:
    slips = Slips(RECORD, message=io.BytesIO(data))
    slip = slips.all[0]
    content = mail.Composer(slips, "a@example.org", None).compose(slip, "b@example.org")
    page = mail.page_in(content)
    assert set(pages.names_on(page)) == {slip.giver.name, slip.receivers[0].name}
    body = page.partition("<body>")[2]
    assert body.count("<") == len(TAG.findall(body))
    assert all(link.lower().startswith("http") for link in re.findall('<a href="(.*?)"', body))


def headers(data: bytes) -> None:
    sender, _, subject = data.decode(errors="surrogateescape").partition("\n")
    slips = Slips(RECORD)
    composer = mail.Composer(slips, sender, subject)
    content = composer.compose(slips.all[0], "b@example.org")
    assert email.message_from_bytes(content).keys() == FIELDS
    assert max(map(len, content.split(b"\r\n"))) <= 998


def record(data: bytes) -> None:
    found = sent.decode(data, "sent.jsonl")
    assert sent.decode(sent.encode(*found), "again.jsonl") == found


def reply(data: bytes) -> None:
    """After a message was read, nothing of a reply is shown but its status code."""
    refusal = smtp.Refused(550, data, has_read=True)
    bare = smtp.Refused(550, refusal.status.encode(), has_read=True)
    assert refusal.explained() == bare.explained()


def target(data: bytes) -> None:
    if data:
        (message, headers, record, reply)[data[0] % 4](data[1:])


if __name__ == "__main__":
    fuzz("delivery", target, SEEDS)
