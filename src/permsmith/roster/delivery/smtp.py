"""One session with the organiser's mail server (RFC 5321). Nothing else uses the network."""

import base64
import contextlib
import ipaddress
import re
import smtplib
import ssl
from collections.abc import Callable, Iterator
from typing import NamedTuple

from permsmith._core.errors import Error, InvalidInput

_IMPLICIT_TLS_PORT = 465
_SECONDS_TO_REPLY = 60
_SECONDS_TO_ACCEPT = 600  # To give up early on a message is to leave it in doubt.
_SECONDS_TO_PART = 2
_CLOSING, _LOGIN_NEEDED = 421, 530


class Server(NamedTuple):
    """A host and its port."""

    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Server":
        """Read HOST:PORT. The error does not repeat the text, which may hold a password."""
        match = re.fullmatch(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+)):([0-9]{1,5})", text)
        if not match or not 0 < int(match[3]) < 1 << 16:
            raise InvalidInput(
                "--smtp must be HOST:PORT, as in smtp.example.org:587; 587 and 465 are usual"
            )
        return cls(match[1] or match[2], int(match[3]))


class Refused(Exception):
    """The server has certainly not taken a message."""

    def __init__(self, code: int, text: bytes, *, ends_session: bool = False) -> None:
        self.code, self.text = code, " ".join(text.decode(errors="replace").split())[:300]
        self.ends_session = ends_session or code == _CLOSING


def is_loopback(address: str) -> bool:
    """Say whether a peer's numeric address is this machine's own."""
    peer = ipaddress.ip_address(address)
    return (getattr(peer, "ipv4_mapped", None) or peer).is_loopback


class Session:
    """Sends messages one at a time. An OSError means that the connection is lost."""

    def __init__(self, client: smtplib.SMTP) -> None:
        self._client, self._is_dirty = client, False

    def check_sender(self, address: str) -> None:
        """Raise if no message from this address can pass."""
        if not (address.isascii() or self._client.has_extn("smtputf8")):
            raise InvalidInput("--from is beyond ASCII, and the server has no SMTPUTF8 to carry it")

    def send(self, sender: str, to: str, message: bytes, starting: Callable[[], object]) -> None:
        """Send, or raise Refused. Until `starting` is called, the message cannot have arrived."""
        client = self._client
        options = [] if message.isascii() else ["SMTPUTF8", "BODY=8BITMIME"]
        if options and not client.has_extn("smtputf8"):
            raise Refused(0, b"the address is beyond ASCII, and the server has no SMTPUTF8")
        if self._is_dirty:
            _expect(2, *client.rset(), ends_session=True)
        self._is_dirty = True
        _expect(2, *client.mail(sender, options), ends_session=True)
        _expect(2, *client.rcpt(to))
        _expect(3, *client.docmd("DATA"))
        starting()
        client.send(re.sub(rb"(?m)^\.", b"..", message) + b".\r\n")
        _allow(client, _SECONDS_TO_ACCEPT)
        reply = client.getreply()
        _allow(client, _SECONDS_TO_REPLY)
        _expect(2, *reply)
        self._is_dirty = False


@contextlib.contextmanager
def connected(server: Server, user: str | None, password: str) -> Iterator[Session]:
    """Yield a session that is encrypted, or else stays on this machine."""
    with contextlib.ExitStack() as stack:
        with _explaining(server):
            client = _client(server)
            stack.callback(client.close)
            _secure(client, server)
            if user is not None:
                _log_in(client, user, password)
        yield Session(client)
        with contextlib.suppress(OSError):  # Not after Ctrl-C, which must wait for no reply.
            _allow(client, _SECONDS_TO_PART)
            client.quit()


def advice(refusal: Refused) -> str:
    """Return what to do about a refusal, to follow its text."""
    if refusal.code == _LOGIN_NEEDED:
        return " (log in with --user)"
    return " (for now; try later)" if refusal.code // 100 == 4 else ""


def _client(server: Server) -> smtplib.SMTP:
    name = "[127.0.0.1]"  # smtplib would look this machine's name up, and put it in every message.
    if server.port == _IMPLICIT_TLS_PORT:
        context = ssl.create_default_context()  # smtplib's own checks no certificate.
        return smtplib.SMTP_SSL(*server, name, timeout=_SECONDS_TO_REPLY, context=context)
    return smtplib.SMTP(*server, name, timeout=_SECONDS_TO_REPLY)


def _secure(client: smtplib.SMTP, server: Server) -> None:
    assert client.sock
    is_local = is_loopback(client.sock.getpeername()[0])
    client.ehlo_or_helo_if_needed()
    if isinstance(client, smtplib.SMTP_SSL):
        return
    if client.has_extn("starttls"):
        client.starttls(context=ssl.create_default_context())
        client.ehlo_or_helo_if_needed()
    elif not is_local:
        raise Error(
            f"{server.host} offers no STARTTLS on port {server.port}, and secrets are not sent "
            "unencrypted; try port 587 or 465"
        )


def _log_in(client: smtplib.SMTP, user: str, password: str) -> None:
    if "PLAIN" in client.esmtp_features.get("auth", "").upper().split():
        # RFC 4616 allows UTF-8. smtplib does not, and tries a wrong password up to three times.
        secret = base64.b64encode(f"\0{user}\0{password}".encode(errors="surrogateescape"))
        code, text = client.docmd("AUTH", f"PLAIN {secret.decode()}")
        if code != 235:
            raise smtplib.SMTPAuthenticationError(code, text)
    elif (user + password).isascii():
        client.login(user, password)
    else:
        raise smtplib.SMTPException("it takes only ASCII in a user name and password")


@contextlib.contextmanager
def _explaining(server: Server) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        problem = getattr(error, "strerror", None) or str(error)
        if isinstance(error, ssl.SSLCertVerificationError):
            problem = (
                f"its certificate is not trusted ({error.verify_message.rstrip('.')}); "
                "SSL_CERT_FILE can name the certificate of a private authority"
            )
        elif isinstance(error, smtplib.SMTPResponseException):
            text = error.smtp_error
            reply = Refused(error.smtp_code, text if isinstance(text, bytes) else text.encode())
            problem = f"it answered {reply.code} {reply.text}"
            if isinstance(error, smtplib.SMTPAuthenticationError):
                problem += "; check --user and the password, which may have to be an app password"
        raise Error(f"nothing was sent through {server.host}:{server.port}: {problem}") from None


def _expect(first_digit: int, code: int, text: bytes, *, ends_session: bool = False) -> None:
    if code // 100 in (4, 5):
        raise Refused(code, text, ends_session=ends_session)
    if code // 100 != first_digit:
        raise smtplib.SMTPServerDisconnected("the server's reply made no sense")


def _allow(client: smtplib.SMTP, seconds: float) -> None:
    if client.sock:
        client.sock.settimeout(seconds)
