"""The connection to the organiser's mail server (RFC 5321). Nothing else uses the network."""

import base64
import contextlib
import ipaddress
import os
import re
import smtplib
import ssl
import threading
import time
from collections.abc import Callable

from permsmith._core.errors import Error, InvalidInput, option

Server = tuple[str, int]  # A host and its port.
CLOSING = 421

# RFC 3463's status codes. Those of three digits are Microsoft's.
_STATUS = re.compile(r"[45]\.[0-9]{1,3}\.[0-9]{1,3}(?![0-9])")
_ABOUT_RECIPIENT = re.compile(r"[45]\.(1\.([1-46]|10)|2\.[12])|4\.2\.0")
_LIMIT_REACHED = {"5.4.5", "5.1.90", "5.7.232", "5.7.233"}
_WRONG_SENDER = {"5.2.252", "5.7.60", "5.1.7", "5.1.8"}
_NO_PASSWORDS = {"5.7.139", "5.7.30"}
_LOGIN_NEEDED, _LOGIN_FAILED = 530, (534, 535)
_IMPLICIT_TLS_PORT = 465
_SECONDS_TO_REPLY = 60
_SECONDS_TO_ACCEPT = 600  # To give up early on a message is to leave it in doubt.
_SECONDS_TO_PART = 2
_PAUSES = (2, 10, 60)  # Seconds to wait after reply 421. The last outlasts a limit per minute.
_OAUTH = {"XOAUTH2", "OAUTHBEARER", "XOAUTH"}
# OpenSSL's reasons for rejecting a certificate.
_UNKNOWN_AUTHORITY = {2, 18, 19, 20, 21}
_AGAINST_RFC_5280 = range(78, 95)


def without_server() -> str:
    """Return the ways to deliver when the server cannot be used."""
    return (
        f"write the messages as files with {option('eml=', '--eml DIR')} and send them from your "
        f"mail program, or use the mail-merge.csv that {option('write_slips', 'roster slips')} "
        "writes"
    )


def oauth_advice() -> str:
    """Return what to do about a server that takes no password."""
    return f"this account takes no password of any kind, only OAuth; {without_server()}"


class Refused(Exception):
    """The server has certainly not taken a message.

    A server that has read a message may quote it. So the words of such a reply are never kept,
    whatever they are: to hide only some replies would show which slip has the quoted name.
    """

    def __init__(self, code: int, reply: bytes, *, has_read: bool = False) -> None:
        text = " ".join(reply.decode(errors="replace").split())[:300]
        found = _STATUS.match(text)
        self.code, self.status, self.has_read = code, found[0] if found else "", has_read
        self.is_for_account = bool(self._account_advice())
        super().__init__(f"{code or ''} {self.status if has_read else text}".strip())

    @property
    def is_for_recipient(self) -> bool:
        """Whether the cause lies in one address, so that other messages can still pass."""
        if self.status:
            return bool(_ABOUT_RECIPIENT.fullmatch(self.status))
        return not self.has_read

    def explained(self) -> str:
        """Return the reply with advice that depends on its codes alone."""
        advice = self._account_advice()
        if not advice and self.code // 100 == 4:
            advice = "this is temporary; try again later"
        elif not advice and self.has_read:
            advice = (
                "the server's words are not shown, since they could quote the message; check the "
                "address, and whether a spam filter may object to a link"
            )
        return f"{self} ({advice})" if advice else str(self)

    def _account_advice(self) -> str:
        user = option("user=")
        if self.status in _NO_PASSWORDS:
            return oauth_advice()
        if self.status in _LIMIT_REACHED:
            return "the account has reached its daily limit; try again tomorrow"
        if self.status in _WRONG_SENDER:
            return f"the account may not send as this address; check {option('sender', '--from')}"
        if self.code in _LOGIN_FAILED:
            return f"check {user} and the password, which may have to be an app password"
        return f"log in with {user}" if self.code == _LOGIN_NEEDED else ""


def server_in(text: str) -> Server:
    """Read HOST:PORT. The error does not repeat the text, which may hold a password."""
    match = re.fullmatch(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+)):([0-9]{1,5})", text)
    if not match or not 0 < int(match[3]) < 1 << 16:
        raise InvalidInput(
            f"{option('smtp')} must be HOST:PORT, as in smtp.example.org:587; "
            "the usual ports are 587 and 465"
        )
    return match[1] or match[2], int(match[3])


class Session:
    """Sends messages from one address. It is encrypted, or else stays on this machine."""

    def __init__(
        self,
        server: Server,
        sender: str,
        login: tuple[str, str | Callable[[], str]] | None,
        say: Callable[[str], object],
        stop: threading.Event | None = None,
    ) -> None:
        self._server, self._sender, self._say, self.stop = server, sender, say, stop
        self._login = login  # A password that must be asked for is asked only once, on entry.
        self._client: smtplib.SMTP | None = None
        self._is_dirty = False  # A refused message has to be cleared with RSET.

    def __enter__(self) -> "Session":
        user, password = self._login or (None, "")
        self._user, self._password = user, password() if callable(password) else password
        try:
            self._patiently(lambda _: None)
        except (OSError, Refused) as error:
            host, port = self._server
            raise Error(f"nothing was sent through {host}:{port}: {explained(error)}") from None
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self._client and not error:  # Ctrl-C must wait for no reply.
            with contextlib.suppress(OSError):
                _allow(self._client, _SECONDS_TO_PART)
                self._client.quit()
        self._close()

    def send(self, to: str, message: bytes, in_doubt: Callable[[bool], object]) -> None:
        """Send, or raise Refused. An OSError means that the connection is lost.

        Calls `in_doubt(True)` before the message can arrive, and `in_doubt(False)` if the server
        then refuses it.
        """
        self._patiently(lambda client: self._hand_over(client, to, message, in_doubt))

    def _patiently(self, step: Callable[[smtplib.SMTP], object]) -> None:
        """Run a step. If the server closes with 421, wait and run it on a new connection."""
        for tries, pause in enumerate((*_PAUSES, None)):
            try:
                step(self._client or self._connect())
                return
            except Refused as refusal:
                if refusal.code != CLOSING:
                    raise
                self._close()
                if pause is None:
                    refusal.is_for_account = True
                    raise
            except ConnectionRefusedError:  # After 421 the server may be starting again.
                if not tries or pause is None:
                    raise
            self._say(f"The server is busy (421). Connecting again in {pause} s.")
            if (self.stop.wait if self.stop else time.sleep)(pause):
                raise smtplib.SMTPException("the wait for the server was cancelled")

    def _connect(self) -> smtplib.SMTP:
        try:
            self._client = client = _client(self._server, self._sender.partition("@")[2])
            self._is_dirty = False
            _secure(client)
            if self._user is not None:
                _log_in(client, self._user, self._password)
            if not (self._sender.isascii() or client.has_extn("smtputf8")):
                sender = option("sender", "--from")
                raise smtplib.SMTPException(
                    f"{sender} is not ASCII, and the server lacks SMTPUTF8, which such an address "
                    "needs"
                )
        except BaseException as error:
            self._close()
            if isinstance(error, smtplib.SMTPResponseException):
                text = error.smtp_error
                refusal = Refused(error.smtp_code, text.encode() if isinstance(text, str) else text)
                refusal.is_for_account = True
                raise refusal from None
            if isinstance(error, UnicodeError):
                raise smtplib.SMTPException("a host or domain name is malformed") from None
            raise
        return client

    def _hand_over(
        self, client: smtplib.SMTP, to: str, message: bytes, in_doubt: Callable[[bool], object]
    ) -> None:
        options = [] if message.isascii() else ["SMTPUTF8", "BODY=8BITMIME"]
        if options and not client.has_extn("smtputf8"):
            raise Refused(0, b"the address is not ASCII, and the server has no SMTPUTF8")
        try:
            if self._is_dirty:  # This reply may still be about the message before.
                _expect(2, *client.rset(), has_read=True)
            self._is_dirty = True
            _expect(2, *client.mail(self._sender, options))
        except Refused as refusal:
            if refusal.code // 100 == 5 and _offers_only_oauth(client):
                raise smtplib.SMTPException(f"it answered {refusal}; {oauth_advice()}") from None
            refusal.is_for_account = True  # No recipient has been named yet.
            raise
        _expect(2, *client.rcpt(to))
        _expect(3, *client.docmd("DATA"))
        in_doubt(True)
        client.send(re.sub(rb"(?m)^\.", b"..", message) + b".\r\n")
        _allow(client, _SECONDS_TO_ACCEPT)
        reply = client.getreply()
        _allow(client, _SECONDS_TO_REPLY)
        try:
            _expect(2, *reply, has_read=True)
        except Refused:
            in_doubt(False)
            raise
        self._is_dirty = False

    def _close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None


def explained(error: OSError | Refused) -> str:
    """Return what went wrong with a connection, and what to do about it."""
    if isinstance(error, Refused):
        return f"it answered {error.explained()}"
    if not isinstance(error, ssl.SSLCertVerificationError):
        return error.strerror or str(error)
    if error.verify_code in _AGAINST_RFC_5280:
        advice = (
            "it or its authority's certificate breaks RFC 5280, which Python checks strictly since "
            f"version 3.13; ask the server's administrator for a new one, or {without_server()}"
        )
    elif error.verify_code not in _UNKNOWN_AUTHORITY:
        advice = "check the server's name, or ask its administrator"
    elif file := os.environ.get("SSL_CERT_FILE"):
        advice = f"SSL_CERT_FILE names {file}, but its authority's certificate is not in there"
    else:
        advice = (
            "if a private authority signed it, set SSL_CERT_FILE to that authority's certificate"
        )
    return f"its certificate is not trusted ({error.verify_message.rstrip('.')}); {advice}"


def is_loopback(address: str) -> bool:
    """Say whether a peer's numeric address is this machine's own."""
    peer = ipaddress.ip_address(address)
    return (getattr(peer, "ipv4_mapped", None) or peer).is_loopback


def _client(server: Server, domain: str) -> smtplib.SMTP:
    # smtplib would greet with this machine's name, which then stands in every message.
    name = domain.encode("idna").decode()
    if server[1] == _IMPLICIT_TLS_PORT:
        context = ssl.create_default_context()  # smtplib's own checks no certificate.
        return smtplib.SMTP_SSL(*server, name, timeout=_SECONDS_TO_REPLY, context=context)
    return smtplib.SMTP(*server, name, timeout=_SECONDS_TO_REPLY)


def _secure(client: smtplib.SMTP) -> None:
    assert client.sock
    is_local = is_loopback(client.sock.getpeername()[0])
    _greet(client)
    if isinstance(client, smtplib.SMTP_SSL):
        return
    if client.has_extn("starttls"):
        client.starttls(context=ssl.create_default_context())
        _greet(client)
    elif not is_local:
        raise smtplib.SMTPException(
            "it offers no encryption (STARTTLS) on this port, and permsmith sends nothing "
            "unencrypted; try port 587 or 465"
        )


def _greet(client: smtplib.SMTP) -> None:
    code, text = client.ehlo()
    if code // 100 == 5:  # An old server. smtplib would also try this after 421, and lose the code.
        code, text = client.helo()
    if code // 100 != 2:
        raise smtplib.SMTPHeloError(code, text)


def _mechanisms(client: smtplib.SMTP) -> set[str]:
    return set(client.esmtp_features.get("auth", "").upper().split())


def _offers_only_oauth(client: smtplib.SMTP) -> bool:
    offered = _mechanisms(client)
    return bool(offered & _OAUTH) and offered.isdisjoint({"PLAIN", "LOGIN", "CRAM-MD5"})


def _log_in(client: smtplib.SMTP, user: str, password: str) -> None:
    if _offers_only_oauth(client):
        raise smtplib.SMTPException(oauth_advice())
    if "PLAIN" in _mechanisms(client):
        # RFC 4616 allows UTF-8. smtplib does not, and tries a wrong password up to three times.
        secret = base64.b64encode(f"\0{user}\0{password}".encode(errors="surrogateescape"))
        code, text = client.docmd("AUTH", f"PLAIN {secret.decode()}")
        if code != 235:
            raise smtplib.SMTPAuthenticationError(code, text)
    elif (user + password).isascii():
        client.login(user, password)
    else:
        raise smtplib.SMTPException("it takes only ASCII in a user name and password")


def _expect(first_digit: int, code: int, text: bytes, *, has_read: bool = False) -> None:
    if code // 100 in (4, 5):
        raise Refused(code, text, has_read=has_read)
    if code // 100 != first_digit:
        raise smtplib.SMTPServerDisconnected("the server's reply made no sense")


def _allow(client: smtplib.SMTP, seconds: float) -> None:
    if client.sock:
        client.sock.settimeout(seconds)
