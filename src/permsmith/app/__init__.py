"""The page: its addresses, its guards and its server.

Run it inside `CommandLine()`. Messages then name flags, which the page turns into its own labels.
"""

import io
import logging
import mimetypes
import secrets
import socket
import threading
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import flask
from flask import abort, redirect, render_template, request, url_for
from waitress.server import create_server
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from permsmith._core.errors import Error, plural
from permsmith.app.draws import Change, Mail, NewDraw, Overview, Slips
from permsmith.app.screen import MAX_UPLOAD, WORDS, saved_draws
from permsmith.app.shuffle import Shuffle
from permsmith.app.work import Visit
from permsmith.roster.delivery.sent import confined_to
from permsmith.tables import MIB

HOST = "127.0.0.1"
_MAX_REQUEST = MAX_UPLOAD + MIB  # A file, and the rest of its form.
_MAX_LISTS = 20  # That are held in memory. The one that was used longest ago goes first.
_OF_LISTS = {screen.kind: screen for screen in (Shuffle, NewDraw)}
_OF_DRAWS = {screen.kind: screen for screen in (Overview, Slips, Mail, Change)}
_POLICY = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; "
_OWN = "style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # With "no-referrer", our own forms would have no Origin.
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class _Request(flask.Request):
    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        return io.BytesIO()  # Werkzeug would put a large upload in a temporary file.


class Page(flask.Flask):
    """The application. Every address begins with `token`.

    A cookie would not do, since a browser sends it to every port of this computer.
    """

    request_class = _Request

    def __init__(self, directory: Path) -> None:
        super().__init__(__name__)
        self.directory, self.token = directory.resolve(), secrets.token_urlsafe(24)
        # Other users can see the address that a browser was started with. So that one works once.
        self.entrance = secrets.token_urlsafe(24)
        self._visits: dict[tuple[str, str], Visit] = {}
        self._lock = threading.Lock()
        self.config.update(MAX_CONTENT_LENGTH=_MAX_REQUEST, MAX_FORM_MEMORY_SIZE=_MAX_REQUEST)
        self.config.update(MAX_FORM_PARTS=20_000)
        self.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
        self.jinja_env.globals.update(WORDS, plural=plural, zip=zip, max_upload=MAX_UPLOAD)
        self.add_url_rule("/", "home", self._home)
        self.add_url_rule("/<kind>", "begin", self._begin, methods=["POST"])
        self.add_url_rule("/<kind>/<key>", "show", self._show)
        self.add_url_rule("/<kind>/<key>", "submit", self._submit, methods=["POST"])
        self.add_url_rule("/<kind>/<key>/work", "work", self._work, methods=["GET", "POST"])
        self.add_url_rule("/<kind>/<key>/files/<name>", "file", self._file)
        self.after_request(_protected)
        for kind in HTTPException, Error, OSError:
            self.register_error_handler(kind, _failure)

    def wsgi_app(self, environ: Any, start_response: Any) -> Iterable[bytes]:
        """Let a request through only if it is for this host, has the token, and is our own."""
        host, port = environ.get("HTTP_HOST", ""), environ["SERVER_PORT"]
        hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        given, slash, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        is_foreign = environ["REQUEST_METHOD"] not in ("GET", "HEAD") and (
            environ.get("HTTP_ORIGIN", f"http://{host}") != f"http://{host}"
            or environ.get("HTTP_SEC_FETCH_SITE", "none") not in ("same-origin", "none")
        )
        response = Response("Open the whole address that 'permsmith app' printed.\n", 403)
        if host in hosts and not is_foreign:
            if secrets.compare_digest(given.encode(), self.token.encode()):
                environ.update(SCRIPT_NAME=f"/{self.token}", PATH_INFO=slash + path)
                with confined_to(self.directory):
                    return super().wsgi_app(environ, start_response)
            if secrets.compare_digest(given.encode(), self.entrance.encode()):
                self.entrance = secrets.token_urlsafe(24)
                response = redirect(f"/{self.token}/")
        return _protected(response)(environ, start_response)

    def _home(self) -> str:
        draws = saved_draws(self.directory).items()
        times = {name: datetime.fromtimestamp(path.stat().st_mtime) for name, path in draws}
        return render_template("home.html", draws=times, directory=self.directory)

    def _begin(self, kind: str) -> Response:
        screen = _OF_LISTS.get(kind) or abort(404)
        visit, key = Visit(screen(self.directory)), secrets.token_hex(4)
        with self._lock:
            for old in [place for place in self._visits if place[0] in _OF_LISTS][: 1 - _MAX_LISTS]:
                del self._visits[old]
            self._visits[kind, key] = visit
        visit.submit(request.form, request.files, visit.ticket)
        return self._onward(visit, kind, key)

    def _show(self, kind: str, key: str) -> str | Response:
        visit = self._visit(kind, key)
        if visit.work:
            return self._onward(visit, kind, key)
        return render_template(f"{kind}.html", s=visit.screen, ticket=visit.ticket, key=key)

    def _submit(self, kind: str, key: str) -> Response:
        visit = self._visit(kind, key)
        visit.submit(request.form, request.files, request.form.get("ticket", ""))
        return self._onward(visit, kind, key)

    def _work(self, kind: str, key: str) -> str | Response:
        visit = self._visit(kind, key)
        if request.method == "POST":
            visit.cancel(request.form.get("ticket", ""))
        elif work := visit.work:
            return render_template("work.html", work=work, ticket=visit.ticket)
        return self._onward(visit, kind, key)

    def _file(self, kind: str, key: str, name: str) -> Response:
        content = self._visit(kind, key).screen.files.get(name) or abort(404)
        is_printed = kind == Slips.kind and name.endswith(".html")
        mimetype = "text/html" if is_printed else "application/octet-stream"
        response = flask.send_file(io.BytesIO(content), mimetype, not is_printed, name)
        response.headers["Content-Security-Policy"] = _POLICY + "style-src 'unsafe-inline'"
        return response

    def _visit(self, kind: str, key: str) -> Visit:
        """A draw is looked up each time, since a command may have changed it."""
        with self._lock:
            visit = self._visits.pop((kind, key), None)
            if not visit and kind in _OF_DRAWS and key in saved_draws(self.directory):
                visit = Visit(_OF_DRAWS[kind](self.directory, key))
            self._visits[kind, key] = visit = visit or abort(404)
        visit.screen.reload()
        return visit

    def _onward(self, visit: Visit, kind: str, key: str) -> Response:
        """Redirect to the work in progress, or to its outcome."""
        if visit.work:
            return redirect(url_for("work", kind=kind, key=key), 303)
        if visit.screen.saved:
            name, notes = visit.screen.saved
            self._visit(Overview.kind, name).screen.notes = notes
            return redirect(url_for("show", kind=Overview.kind, key=name), 303)
        return redirect(url_for("show", kind=kind, key=key, _anchor=visit.screen.anchor), 303)


def _protected(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Content-Security-Policy", _POLICY + _OWN)
    return response


def _failure(error: Exception) -> tuple[str, int]:
    status = error.code or 500 if isinstance(error, HTTPException) else 422
    return render_template("failure.html", status=status, error=error), status


def server_for(page: Page, port: int) -> Any:
    """Return a server that listens on this computer only. Port 0 is any free one."""
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may say otherwise.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    return create_server(
        page,
        sockets=[socket.create_server((HOST, port))],
        threads=8,
        max_request_body_size=_MAX_REQUEST,
        # Past these sizes, waitress would put secrets in temporary files.
        inbuf_overflow=2 * _MAX_REQUEST,
        outbuf_overflow=1024 * MIB,
    )
