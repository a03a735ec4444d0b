"""`permsmith app`: starts the page, and opens it in a browser."""

import threading
import webbrowser
from pathlib import Path

from permsmith._core.errors import InvalidInput, require_extra
from permsmith._core.signals import unwinding
from permsmith.cli.parsing import Parser, say, whole_number

_DESCRIPTION = """\
Shuffle a table, or run a gift exchange or peer review, on a page in your browser.

Only this computer can open the page, and only by the secret address that is printed."""
_MAX_PORT = 65_535


def build_parser() -> Parser:
    """Return the parser for the words after `app`."""
    parser = Parser("permsmith app", _DESCRIPTION, "permsmith app Documents/gifts")
    add = parser.add_argument
    meaning = "where draws and records of mail are kept (default: the current directory)"
    add("directory", metavar="DIRECTORY", nargs="?", default=".", type=Path, help=meaning)
    meaning = "the port to listen on (default: any free one)"
    add("--port", type=whole_number(0), default=0, metavar="N", help=meaning)
    add("--no-browser", action="store_true", help="only print the address")
    return parser


def main(words: list[str]) -> int:
    """Serve the page until Ctrl-C."""
    options = build_parser().parse(words[1:])
    require_extra("app", "the page", "flask", "waitress")
    if not options.directory.is_dir():
        raise InvalidInput(f"{options.directory} is not a directory; make it, or name another")
    if options.port > _MAX_PORT:
        raise InvalidInput(f"--port {options.port}: the highest port is {_MAX_PORT}")
    from permsmith.app import HOST, Page, server_for

    page = Page(options.directory)
    try:
        server = server_for(page, options.port)
    except OSError as error:
        raise InvalidInput(f"--port {options.port}: {error.strerror}; choose another") from None
    site = f"http://{HOST}:{server.effective_port}"
    print(f"{site}/{page.token}/", flush=True)
    say(f"The page is at this address. Draws are kept in {page.directory}. Ctrl-C ends it.")
    if not options.no_browser:  # Some browsers return only when they are closed.
        address = f"{site}/{page.entrance}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with unwinding():
        server.run()
    raise KeyboardInterrupt  # The server has caught it.
