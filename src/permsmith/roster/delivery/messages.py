"""A slip as an e-mail message, in which a user's text stays text."""

import email
import re
import unicodedata
from contextlib import suppress
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid
from typing import NamedTuple

from permsmith._core.errors import InvalidInput, option
from permsmith._core.spelling import shown, tidy
from permsmith.roster.delivery import pages
from permsmith.roster.delivery.slips import Slip, Slips, Template
from permsmith.roster.names import checked_name

# RFC 5321's dot-string and domain, with the letters that RFC 6531 adds.
_ATOM = r"[^\x00-\x20\x7f()<>\[\]:;@\\,.\"]+"
_LABEL = r"(?:[A-Za-z0-9_-]|[^\x00-\x7f])+"
_ADDRESS = re.compile(rf"{_ATOM}(\.{_ATOM})*@{_LABEL}(\.{_LABEL})*")
_MAX_ADDRESS = 254
_PLAIN = re.compile(r"[ -~]{0,64}")  # Needs neither encoding nor folding.


class Mailbox(NamedTuple):
    """A name, which may be empty, and an address that has passed `deliverable`."""

    name: str
    address: str

    def header(self, field: str) -> str:
        if not (name := tidy(self.name)):
            return f"{field}: {self.address}"
        if not _is_plain(name):
            return f"{field}: {_encoded(field, name)}\r\n <{self.address}>"
        quoted = re.sub(r'["\\]', r"\\\g<0>", name)
        return f'{field}: "{quoted}" <{self.address}>'


def deliverable(address: str) -> str | None:
    """Return a single address in the form that most servers take, or None if it is not one."""
    if not (address.isprintable() and len(address.encode()) <= _MAX_ADDRESS):
        return None
    if not _ADDRESS.fullmatch(address):
        return None
    local, _, domain = address.partition("@")
    if local.isascii() and not domain.isascii():
        with suppress(UnicodeError):
            encoded = domain.encode("idna")
            # Python's IDNA of 2003 turns straße.example into strasse.example, another domain.
            if encoded.decode("idna") == unicodedata.normalize("NFC", domain.lower()):
                return f"{local}@{encoded.decode()}"
    return address


class Composer:
    """Makes the messages of one mailing."""

    def __init__(self, slips: Slips, sender: str, subject: str | None) -> None:
        self._slips, self.sender = slips, sender_in(sender)
        if subject is None:
            what = "Your reviews" if slips.is_review else "Your draw"
            subject = "{giver}" if slips.wording else what + ", {giver}"
        self._subject = Template(subject, "the subject")
        self.doubts = self._subject.doubts
        if "receiver" in self._subject.blanks:
            raise InvalidInput(
                "the subject has {receiver}, which a Sent folder or a locked screen would show; "
                "leave it out"
            )

    def subject(self, slip: Slip) -> str:
        """Return the subject, as one line."""
        return " ".join(self._subject.filled(slip.giver.name, "").split())

    def compose(self, slip: Slip, address: str, is_replacement: bool = False) -> bytes:
        """Return the message. It is ASCII unless one of the two addresses is not."""
        # EmailMessage would decode a name such as =?utf-8?q?=0A?= and write out what it holds.
        subject, slip = self.subject(slip), slip._replace(is_replacement=is_replacement)
        headers = [
            self.sender.header("From"),
            Mailbox(slip.giver.plain_name, address).header("To"),
            f"Subject: {subject if _is_plain(subject) else _encoded('Subject', subject)}",
            f"Date: {formatdate(localtime=True)}",
            f"Message-ID: {make_msgid(domain=self.sender.address.partition('@')[2])}",
        ]
        body = EmailMessage(SMTP)
        body.set_content(pages.plain_text(self._slips, slip), cte="quoted-printable")
        page = pages.page(self._slips, slip, "message")
        body.add_alternative(page, subtype="html", cte="quoted-printable")
        return "".join(f"{header}\r\n" for header in headers).encode() + bytes(body)


def page_in(content: bytes) -> str:
    """Return the page in a message, or nothing."""
    with suppress(RecursionError):
        for part in email.message_from_bytes(content).walk():
            if part.get_content_type() == "text/html":
                page = part.get_payload(decode=True)
                if isinstance(page, bytes):
                    return page.decode(errors="replace").replace("\r\n", "\n")
    return ""


def sender_in(text: str) -> Mailbox:
    """Read an address, alone or after a name."""
    place = option("sender", "--from")
    if not isinstance(text, str):
        raise InvalidInput(f"{place} must be a string, not {type(text).__name__}")
    match = re.fullmatch(r"([^<>]*)<([^<>]*)>", text.strip())
    name, written = (match[1].strip().strip('"'), match[2]) if match else ("", text)
    if not (address := deliverable(written.strip())):
        raise InvalidInput(
            f"{place} is {shown(text)}; give one address, as ada@example.org or "
            "'Ada Okafor <ada@example.org>'"
        )
    return Mailbox(name and checked_name(name, place), address)


def _is_plain(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text)) and "=?" not in text


def _encoded(field: str, text: str) -> str:
    return Header(text, "utf-8", header_name=field).encode(maxlinelen=76, linesep="\r\n")
