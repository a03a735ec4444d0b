import http.client
import io
import os
import re
import shutil
import signal
import socket
import sys
import tempfile
import threading
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from permsmith import app, roster
from permsmith.app.screen import MAX_UPLOAD
from permsmith.cli import main
from tests.app.conftest import PATIENCE, SITE
from tests.roster.delivery.conftest import PEOPLE

PEOPLE = PEOPLE.encode()


def get(user, path, **options):
    return user.app.test_client().get(path, base_url=SITE, **options)


def test_every_address_needs_the_token(user):
    user.people(PEOPLE).draw()
    token = user.app.token
    for path in "/", "/static/page.css", "/draw/party.json", "/mail/party.json":
        assert get(user, f"/{token}{path}").status_code == 200
        for wrong in "", f"/{token[:-1]}", f"/{token}x", "/é":
            response = get(user, wrong + path)
            assert response.status_code == 403
            assert token not in f"{response.text}{response.headers}"
    assert get(user, f"/{token}", follow_redirects=True).status_code == 200


def test_the_address_for_the_browser_works_once(user):
    entrance = f"/{user.app.entrance}"
    assert get(user, entrance).location == f"/{user.app.token}/"
    assert get(user, entrance).status_code == 403


@pytest.mark.parametrize("host", ["example.org:8765", "localhost.example.org:8765", "127.0.0.1:1"])
def test_another_host_is_refused(user, host):
    options = {"environ_overrides": {"HTTP_HOST": host}}
    assert user.request(user.home, **options).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_change_from_another_site_is_refused(user, folder, headers):
    address, data = user.people(PEOPLE).form("Draw and save")
    assert user.request(address, "POST", data=data, headers=headers).status_code == 403
    assert list(folder.iterdir()) == []
    user.post(address, data)
    assert len(list(folder.iterdir())) == 1


def test_every_response_has_a_policy_and_is_not_cached(user):
    user.people(PEOPLE).draw()
    user.follow("Slips").press("Make the slips")
    links = [user.home, "static/page.js", "no/such", "/", user.link("Open the sheet")]
    for response in map(user.request, links):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert not re.search("script-src [^;]*unsafe|http|[*]", policy)
        assert response.headers["Cache-Control"] == "no-store"
        response.close()


def test_nothing_comes_from_the_internet():
    for path in Path(app.__file__).parent.glob("*/*.*"):
        if path.suffix in (".html", ".css", ".js"):
            assert not re.search(r"https?:|[\"'(]//|@import|\| *safe", path.read_text("utf-8"))


def test_markup_and_formulas_stay_text(user, serve):
    names = ["<script>alert(1)</script>", '"><img src=x>', "=1+1", "{{ 7*7 }}"]
    rows = [
        f'"{n.replace(chr(34), chr(34) * 2)}",p{i}@example.org,<u>' for i, n in enumerate(names)
    ]
    table = "\n".join(["Name,Email,<marquee>", *rows]).encode()
    user.shuffle(table, "<u>.html").add_rule("--max-run", Number="<u>").press("Remove rule 1")
    user.fill("Header", "There is one")
    assert sorted(row[1] for row in user.press("Shuffle").rows()[1:]) == sorted(names)
    download = user.request(user.link("Download"))
    assert download.headers["Content-Disposition"].startswith("attachment")
    assert download.mimetype == "application/octet-stream"

    user.people(table, "<u>.csv").press("Keep apart").press("Remove rule 1")
    while user.page.select(".question"):
        user.press("Go on")
    assert sorted(user.draw().people) == sorted(names)
    pairs = user.press("Show all").download("Download pairs").decode()
    assert "1+1" in pairs
    assert not re.search('(^|,)"?=', pairs, re.M)
    user.follow("Changes").preview(serve()).follow("Slips").press("Make the slips")
    archive = zipfile.ZipFile(io.BytesIO(user.download("Download the slips")))
    assert not re.search('(^|,)"?=', archive.read("mail-merge.csv").decode(), re.M)
    for source in *user.seen, user.download("Open the sheet").decode():
        assert not re.search("<script>|<img src=x|<u>|<marquee", source)


@pytest.mark.parametrize("name", ["../out", "..\\out", "{outside}", "a/b", "", ".", "c:x", "a\0b"])
def test_a_draw_is_saved_only_inside_the_directory(user, folder, name):
    name = name.format(outside=folder.parent / "out")
    user.people(PEOPLE).fill("Name of the draw", name).press("Draw and save")
    assert user.control("Name of the draw").parent.find(id="problem")
    assert list(folder.parent.rglob("*")) == [folder]


def test_no_file_is_replaced_unasked(user, folder, serve):
    for name in "mine.json", "party.mail.json":
        (folder / name).write_text("{}")
    user.people(PEOPLE).fill("Name of the draw", "mine").press("Draw and save")
    assert "exists already" in user.text("#problem")
    user.draw()
    user.preview(serve()).press("Send 5").follow("Changes").fill("Eli Vik", True)
    user.fill("Name of the draw", "mine.json").press("Save the changes")
    assert "exists already" in user.text("#problem")
    assert (folder / "mine.json").read_text() == (folder / "party.mail.json").read_text() == "{}"


def test_only_the_draws_in_the_directory_are_read(user, folder):
    roster.draw(["Ada", "Ben", "Cy"]).save(folder.parent / "outside.json")
    (folder / "notes.json").write_text("{}")
    if os.name == "posix":
        (folder / "link.json").symlink_to(folder.parent / "outside.json")
    for name in "..%2Foutside.json", "..%5Coutside.json", "link.json", "notes.json":
        assert user.request(f"draw/{name}").status_code == 404
    assert "none yet" in user.go(user.home).text()
    for name in "../outside.json", "link.json":
        address, data = user.people(b"Name\nAda\nBen\nCy\n").form("Update")
        data.add("avoid", name)
        assert "Avoiding" not in user.post(address, data).text()
        assert name in user.text("#problem")


@pytest.mark.parametrize("record_comes_too", [False, True])
def test_a_moved_draw_is_not_traced_to_its_old_folder(user, folder, serve, record_comes_too):
    box, old = serve(), folder.parent / "old"
    old.mkdir()
    draw = roster.draw(roster.read_people(io.BytesIO(PEOPLE)))
    draw.save(old / "party.json")
    draw.mail("ada@example.org", smtp=box.place)
    (record,) = old.glob("sent-*")
    for path in [old / "party.json", record][: 1 + record_comes_too]:
        shutil.copy(path, folder)
    record.write_text("To read this would be an error.")
    user.go(user.home).follow("party.json")
    assert {row[1] for row in user.rows()[1:]} == {"Sent" if record_comes_too else "Not sent"}
    user.follow("Changes").fill("Who joins", "Ivy Lund <ivy@example.org>").press("Save the changes")
    assert user.follow("Slips").press("Make the slips").text("#ready") == "Ready: 6 slips"
    user.preview(box).press("Send")
    assert user.text("#problem") == ""
    assert ("may have been mailed" in user.text("#questions")) != record_comes_too
    assert len(box.recipients) == (7 if record_comes_too else 5)


@pytest.mark.posix("it makes a link")
def test_a_record_of_mail_behind_a_link_is_neither_read_nor_written(user, folder, serve):
    box = serve()
    user.people(PEOPLE).draw()
    user.preview(box).fill("Di Rask", True).press("Preview").press("Send 1").press("Preview")
    (record,) = folder.glob("sent-*")
    outside = record.rename(folder.parent / "record")
    record.symlink_to(outside)
    before = outside.read_bytes()
    assert "link out of the folder" in user.press("Send 4").text(".problem")
    assert (outside.read_bytes(), len(box.recipients)) == (before, 1)


def test_a_form_with_nonsense_gets_no_fault(user):
    user.people(PEOPLE).draw()
    addresses = [user.follow(tab).address for tab in ("Slips", "E-mail", "Changes", "Overview")]
    addresses += [user.shuffle(PEOPLE).address, user.people(PEOPLE).address]
    for address in addresses:
        for action in "x", "add:x", "remove:9", "answer:x", "sample:../page.js", "reveal":
            ticket = user.go(address).form("Update")[1]["ticket"]
            data = {"do": action, "ticket": ticket, "rule": "x", "role0": "x", "first": "-x"}
            assert user.post(address, data | {"shown": "1e9"}).response.status_code == 200


@pytest.fixture
def server(user):
    """The real server in a thread. waitress has no call that ends its loop from outside."""
    server, stop = app.server_for(user.app, 0), threading.Event()

    def run():
        while not stop.is_set():
            server.asyncore.loop(timeout=0.05, map=server._map, count=1)

    (thread := threading.Thread(target=run)).start()
    yield server
    server.task_dispatcher.shutdown(timeout=PATIENCE)
    stop.set()
    thread.join(PATIENCE)
    server.asyncore.close_all(server._map)


def connect(server):
    return http.client.HTTPConnection("127.0.0.1", int(server.effective_port), timeout=PATIENCE)


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(user, server):
    connection = connect(server)
    connection.putrequest("POST", f"/{user.app.token}/shuffle")
    connection.putheader("Content-Length", 2 * MAX_UPLOAD)
    connection.endheaders()
    assert connection.getresponse().status == 413
    connection.close()


def test_a_file_just_past_the_limit_is_refused(user):
    data = {"file": (io.BytesIO(b"a\n" * (MAX_UPLOAD // 2) + b"b"), "f.txt")}
    response = user.request("shuffle", "POST", data=data)
    assert (response.status_code, "16 MiB" in response.text) == (413, True)


def test_a_large_upload_is_put_in_no_temporary_file(user, server, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(user.app.directory / "missing"))
    content = b"n,text\n" + b"".join(b"%d,%s\n" % (i, b"x" * 2000) for i in range(1000))
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="f.csv"\r\n\r\n'
    connection, kind = connect(server), {"Content-Type": "multipart/form-data; boundary=b"}
    connection.request(
        "POST", f"/{user.app.token}/shuffle", head + content + b"\r\n--b--\r\n", kind
    )
    response = connection.getresponse()
    response.read()
    connection.request("GET", user.go(response.headers["Location"]).press("Shuffle").link("Down"))
    assert len(connection.getresponse().read()) == len(content)
    connection.close()


def test_the_server_listens_on_loopback(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"


def test_the_command_prints_one_address(started):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", started.address)


@pytest.mark.posix("under Wine, psutil sees no socket")
def test_the_command_listens_nowhere_else(started):
    processes = [psutil.Process(started.pid), *psutil.Process(started.pid).children(True)]
    found = [tuple(c.laddr) for p in processes for c in p.net_connections() if c.status == "LISTEN"]
    assert found == [("127.0.0.1", urlsplit(started.address).port)]


@pytest.mark.posix("it sends a signal")
def test_ctrl_c_ends_the_command_quietly(started):
    connection = http.client.HTTPConnection(urlsplit(started.address).netloc, timeout=PATIENCE)
    connection.request("GET", urlsplit(started.address).path)
    assert connection.getresponse().status == 200
    started.send_signal(signal.SIGINT)
    out, err = started.communicate(timeout=PATIENCE)
    assert (started.returncode, out, len(err.splitlines())) == (130, "", 1)
    connection.close()


def test_the_command_explains_what_is_wrong(folder, capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for words, reason in [
            (["--port", str(taken.getsockname()[1])], "choose another"),
            (["--port", "70000"], "65535"),
            ([str(folder / "missing")], "not a directory"),
        ]:
            assert main(["app", "--no-browser", *words]) == 2
            assert reason in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "flask", None)
    assert main(["app", "--no-browser"]) == 2
    assert "permsmith[app]" in capsys.readouterr().err
