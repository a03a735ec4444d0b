"""A user's text stays text in a message, as Python's own parser reads it back."""

import re
from email.header import decode_header, make_header
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permsmith._core.spelling import tidy
from permsmith.roster.delivery.mail import Mailbox, deliverable
from tests.roster.delivery.conftest import PEOPLE, parsed

FIELDS = ["X-Unsent", "From", "To", "Subject", "Date", "Message-ID", "MIME-Version", "Content-Type"]
TEXTS = [
    "Hello\r\nBcc: eve@example.org",
    "Hello\u2028Bcc: eve@example.org\x85",
    "=?utf-8?q?Hello=0D=0ABcc:_eve@example.org?=",
    'Eve" <eve@example.org>, "Ada\\',
    "Å" * 400,
    "long " * 150,
]


@pytest.mark.parametrize("text", TEXTS)
def test_a_subject_is_one_header(run, draw, text):
    draw()
    run("mail", "draw.json", "--from", "a@example.org", "--subject", text, "--eml", "out")
    content = Path("out/ada-okafor.eml").read_bytes()
    message = parsed(content)
    assert (message.keys(), message["Subject"]) == (FIELDS, " ".join(text.split()))
    assert content.isascii() and not re.search(rb"(?<!\r)\n|\r(?!\n)", content)
    assert max(map(len, content.splitlines())) <= 78


@given(st.sampled_from(TEXTS) | st.text(st.characters(exclude_categories=["C"]), min_size=1))
def test_a_name_adds_no_recipient(name):
    header = Mailbox(name, "ada@example.org").header("To")
    message = parsed(f"{header}\r\n\r\n".encode())
    assert message.keys() == ["To"] and header.isascii()
    (mailbox,) = message["To"].addresses
    assert mailbox.addr_spec == "ada@example.org"
    if "=?" in header:  # That parser puts a space between encoded words, against RFC 2047.
        assert str(make_header(decode_header(header[4:].rpartition("\r\n")[0]))) == tidy(name)
    else:
        assert mailbox.display_name == tidy(name)


@pytest.mark.parametrize(
    "address",
    [
        "",
        "ada",
        "a@example.org, b@example.org",
        "a@example.org>\r\nRCPT TO:<b@example.org",
        "a@example.org\n",
        "a b@example.org",
        "a\u00a0b@example.org",
        "a..b@example.org",
        "a@example..org",
        "a@b@example.org",
        "\udc80@example.org",
        "a" * 250 + "@example.org",
    ],
)
def test_only_one_plain_address_is_deliverable(address):
    assert deliverable("o'neil+gifts@mail.example.org") == "o'neil+gifts@mail.example.org"
    assert deliverable(address) is None


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--from", "Ada"], "--from is 'Ada'"),
        (["--from", "a@example.org\nBcc: b@example.org"], "one address"),
        (["--from", "a@example.org", "--subject", "You drew {receiver}"], "Sent folder"),
    ],
)
def test_bad_headers_are_refused(run, draw, flags, complaint):
    draw(PEOPLE)
    assert complaint in run("mail", "draw.json", "--eml", "out", *flags, status=2).err
    assert not Path("out").exists()
