import email
import email.policy
import re
import signal
import socket
import ssl
from pathlib import Path

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

PEOPLE = """\
Name,Email,Address,Wish list
Ada Okafor,ada@example.org,1 Quay Lane,Tea
Ben Okafor,ben@example.org,2 Mill Road,Socks
Cy Novak,cy@example.org,3 Elm Row,
Di Rask,di@example.org,4 High Street,Chess
Eli Vik,eli@example.org,5 Park Avenue,Jam
"""
NAMES = [line.split(",")[0] for line in PEOPLE.splitlines()[1:]]
ADDRESSES = [line.split(",")[1] for line in PEOPLE.splitlines()[1:]]
FROM = ["--from", "Ada Okafor <ada@example.org>"]


def parsed(content):
    return email.message_from_string(content.decode(), policy=email.policy.default)


def body(message, kind="plain"):
    return message.get_body([kind]).get_content().replace("\r\n", "\n")


@pytest.fixture
def draw(run):
    """Write a people file and save a draw of it as draw.json."""

    def draw(people=PEOPLE, *rules):
        Path("people.csv").write_text(people, encoding="utf-8")
        run("draw", "people.csv", *rules, "--seed", 1, "-o", "draw.json", "--force", "--accept=all")

    return draw


@pytest.fixture
def mail(run, draw):
    """Run the command, and check that no line of what it prints names two people."""

    def mail(box, *words, file="draw.json", status=0):
        done = run("mail", file, *FROM, "--smtp", box.place, *words, status=status)
        for line in (done.out + done.err).splitlines():
            assert sum(name in line for name in NAMES) < 2 or "address" in line
        return done.err

    draw()
    return mail


class Mailbox:
    """A server's side. `faults` maps (command, address) to a reply, "cut" or a function.

    Each holds once, and a list of them in turn. The address of EHLO is the name in the greeting.
    """

    def __init__(self):
        self.envelopes, self.faults, self.logins, self.encrypted = [], {}, [], []
        self.password = "sésame ouvre"
        self.greetings, self.auth, self.login_reply = [], None, None

    @property
    def recipients(self):
        return [address for envelope in self.envelopes for address in envelope.rcpt_tos]

    @property
    def messages(self):
        return {envelope.rcpt_tos[0]: parsed(envelope.content) for envelope in self.envelopes}

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(mechanism)
        if self.login_reply:
            return AuthResult(success=False, handled=False, message=self.login_reply)
        return AuthResult(success=tuple(given) == (b"ada", self.password.encode()), handled=False)

    async def handle_EHLO(self, server, session, envelope, name, replies):
        session.host_name = name
        self.greetings.append(name)
        if fault := self._fault(server, "EHLO", name):
            return [fault]
        return [re.sub("AUTH .*", self.auth or r"\g<0>", reply) for reply in replies]

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self._fault(server, "MAIL", address) or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if fault := self._fault(server, "RCPT", address):
            return fault
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if fault := self._fault(server, "DATA", envelope.rcpt_tos[0]):
            return fault
        self.envelopes.append(envelope)
        self.encrypted.append(server.transport.get_extra_info("ssl_object") is not None)
        return "250 OK"

    def _fault(self, server, command, address):
        fault = self.faults.pop((command, address), None)
        if isinstance(fault, list):
            fault, self.faults[command, address] = fault[0], fault[1:] or None
        if fault == "cut":
            server.transport.abort()
        return fault() if callable(fault) else fault


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def serve(authority, tmp_path, monkeypatch):
    """Start aiosmtpd on loopback. `tls` is "start" or "implicit"."""
    controllers = []

    def serve(
        tls=None, login=False, certified="127.0.0.1", trusted=True, authority=authority, **options
    ):
        box = Mailbox()
        if tls:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert(certified).configure_cert(context)
            options["tls_context" if tls == "start" else "ssl_context"] = context
            (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        if login:
            options |= {"authenticator": box.authenticate, "auth_required": True}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            box.port = probe.getsockname()[1]
        box.place = f"127.0.0.1:{box.port}"
        controllers.append(
            Controller(
                box, "127.0.0.1", box.port, server_hostname="test", ready_timeout=60, **options
            )
        )
        controllers[-1].start()
        return box

    yield serve
    for controller in controllers:
        controller.stop()
    signal.set_wakeup_fd(-1)  # On Windows, the server's loop leaves its closed socket there.
