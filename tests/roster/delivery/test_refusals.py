"""What `roster mail` does and says when a server refuses."""

import ssl

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from permsmith import roster
from permsmith.roster.delivery import smtp
from tests.roster.delivery.conftest import ADDRESSES, NAMES

PASSWORD = "PERMSMITH_SMTP_PASSWORD"
BUSY = "421 4.7.0 Try again later"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    class Clock(list):
        sleep = list.append

    monkeypatch.setattr(smtp, "time", pauses := Clock())
    return pauses


@pytest.mark.parametrize("codes", ["550 5.1.1", "452 4.2.2"])
def test_what_is_shown_does_not_depend_on_the_slip(mail, serve, codes):
    box = serve()
    box.faults = {("DATA", to): f"{codes} Cy Novak and Chess are spam" for to in ADDRESSES}
    lines = mail(box, status=1).splitlines()[:5]
    (reply,) = {line.partition(">: ")[2] for line in lines}
    assert reply.startswith(f"{codes} (") and "Novak" not in reply and "Chess" not in reply


@pytest.mark.parametrize("command", ["RCPT", "DATA"])
@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ("550 5.4.5 Daily user sending limit exceeded", "daily limit"),
        ("554 5.2.252 SendAsDenied", "--from"),
        ("550 5.7.30 Basic authentication is not supported", "--eml"),
    ],
)
def test_a_refusal_of_the_account_stops_the_run(mail, serve, command, reply, advice):
    box = serve()
    box.faults[command, ADDRESSES[2]] = reply
    said = mail(box, status=1)
    assert "whole account" in said and reply[:9] in said and advice in said
    assert box.recipients == ADDRESSES[:2] and "Not sent: 3." in said
    assert "doubt" not in said + mail(box) and box.recipients == ADDRESSES


def test_the_same_unknown_refusal_three_times_stops_the_run(mail, serve):
    box = serve()
    box.faults = {("DATA", to): "554 5.2.0 Quota" for to in ADDRESSES[:4]}
    assert "whole account" in mail(box, status=1)
    assert list(box.faults) == [("DATA", ADDRESSES[3])] and box.recipients == []
    box.faults = {("RCPT", to): "550 No such user" for to in ADDRESSES[:4]}
    assert "whole account" not in mail(box, status=1) and box.recipients == ADDRESSES[4:]


@pytest.mark.parametrize(
    "place",
    [
        ("EHLO", "example.org"),
        ("MAIL", ADDRESSES[0]),
        ("RCPT", ADDRESSES[2]),
        ("DATA", ADDRESSES[2]),
    ],
)
def test_after_421_it_waits_and_connects_again(mail, serve, pauses, monkeypatch, place):
    box = serve("start", login=True)
    monkeypatch.setenv(PASSWORD, box.password)
    box.faults = {place: [BUSY] * 3, ("RCPT", ADDRESSES[4]): BUSY}
    assert "doubt" not in mail(box, "--user", "ada")
    assert (box.recipients, set(box.encrypted), pauses) == (ADDRESSES, {True}, [2, 10, 60, 2])
    assert not any("replaces" in message.as_string() for message in box.messages.values())


def test_a_server_that_stays_busy_is_given_up(mail, serve, pauses):
    box = serve()
    box.faults["DATA", ADDRESSES[2]] = [BUSY] * 4
    said = mail(box, status=1)
    assert "still busy" in said and "doubt" not in said and "Not sent: 3." in said
    box.faults["EHLO", "example.org"] = [BUSY] * 4
    assert "nothing was sent" in mail(box, status=2) and pauses == [2, 10, 60] * 2
    mail(box)
    assert box.recipients == ADDRESSES


@pytest.mark.parametrize(
    ("sender", "greeting"),
    [("ada@club.example", "club.example"), ("zoë@bücher.example", "xn--bcher-kva.example")],
)
def test_the_greeting_is_the_senders_domain(mail, serve, sender, greeting):
    box = serve("start")
    mail(box, "--from", sender)
    assert box.greetings == [greeting] * 2


@pytest.mark.parametrize(
    ("auth", "reply", "words"),
    [
        (None, "535 5.7.139 Authentication unsuccessful", ["--user", "ada"]),
        (None, "550 5.7.30 Basic authentication is not supported", ["--user", "ada"]),
        ("AUTH XOAUTH2 OAUTHBEARER", None, ["--user", "ada"]),
        ("AUTH XOAUTH2", None, []),
    ],
)
def test_where_no_password_helps_the_advice_is_files(mail, serve, monkeypatch, auth, reply, words):
    box = serve("start", login=True)
    box.auth, box.login_reply = auth, reply
    monkeypatch.setenv(PASSWORD, box.password)
    said = mail(box, *words, status=2 if words else 1)
    assert "--eml" in said and "mail-merge.csv" in said
    assert "app password" not in said and "--user" not in said
    assert box.logins == ([] if auth else ["PLAIN"])


def careless_authority():
    """One without key usage, as `openssl req -x509` makes it."""
    key = serialization.load_pem_private_key(trustme.CA().private_key_pem.bytes(), None)
    model = x509.load_pem_x509_certificate(trustme.CA().cert_pem.bytes())
    times = model.not_valid_before_utc, model.not_valid_after_utc
    builder = x509.CertificateBuilder(model.issuer, model.subject, key.public_key(), 1)
    certificate = (
        builder.not_valid_before(times[0])
        .not_valid_after(times[1])
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    return trustme.CA.from_pem(certificate.public_bytes(pem), secret)


def test_advice_on_a_certificate_fits_its_flaw(mail, serve, monkeypatch):
    def as_in_python_3_13(*words, create=ssl.create_default_context):
        context = create(*words)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    said = mail(serve("start", authority=careless_authority()), status=2)
    assert "key usage" in said and "3.13" in said and "SSL_CERT_FILE" not in said
    assert "SSL_CERT_FILE" not in mail(serve("start", certified="other.example"), status=2)
    box = serve("start", trusted=False)
    assert "SSL_CERT_FILE names" in mail(box, status=2)
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "set SSL_CERT_FILE" in mail(box, status=2)


def test_python_names_arguments_and_no_flag(mail, serve):
    box = serve()
    box.faults = {("DATA", ADDRESSES[1]): "554 5.2.252 No"}
    delivery = roster.load("draw.json").mail("a@example.org", smtp=box.place, record_in=".")
    assert delivery.unsent == tuple(NAMES[1:])
    assert "check sender" in delivery.notes[0] and "--" not in " ".join(delivery.notes)
