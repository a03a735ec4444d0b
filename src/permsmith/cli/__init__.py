"""The command line: finds the command group, and turns errors into exit statuses.

Start-up is most of a contest-sized run, so this module imports next to nothing.
"""

import gc
import io
import os
import sys

from permsmith._core.errors import CommandLine, Error, Infeasible, Undecided

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

DONE, NO, BAD_INPUT, UNDECIDED = 0, 1, 2, 3
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # As a shell reports SIGINT and SIGPIPE.
PASSWORD = "PERMSMITH_SMTP_PASSWORD"  # The variable that the mail commands read.

# Each module has `main(words) -> int`, where words[0] is the command.
_MODULES = ("solve", "judge", "roster", "shuffle", "app")


def run() -> None:
    """Run the program and end the process."""
    _prepare_streams()
    words = sys.argv[1:]
    is_brief = words[:1] == ["solve"] or words[:2] == ["judge", "check-answer"]
    if is_brief:
        gc.disable()  # Its passes over what the imports made would free nothing.
    elif words[:1] != ["judge"]:  # A judged program would inherit it.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle threads spin as NumPy loads.
    status = main(words, watch=not is_brief)
    if is_brief or status == _INTERRUPTED:
        os._exit(status)  # Tearing the interpreter down would add a tenth to a small run.
    sys.exit(status)


def main(words: list[str], *, watch: bool = False) -> int:
    """Run one command line and return its exit status. To `watch` for Ctrl-C costs some imports."""
    try:
        if watch:
            from permsmith._core.progress import display, progress_bar
            from permsmith._core.signals import end_promptly

            end_promptly()
            display.set(progress_bar if sys.stderr.isatty() else None)
        with CommandLine():
            return _dispatch(words)
    except KeyboardInterrupt:
        _drop_output()
        return _INTERRUPTED
    except Infeasible as error:
        return complain(error, NO)
    except Undecided as error:
        return complain(error, UNDECIDED)
    except Error as error:
        return complain(error, BAD_INPUT)
    except MemoryError:
        return complain("out of memory; give a smaller input or allow more memory", BAD_INPUT)
    except OSError as error:
        if _is_closed_pipe(error):
            _drop_output()
            return _PIPE_CLOSED
        if (place := error.filename) is None:
            place = "standard input or output"
            _drop_output()
        return complain(f"{place}: {error.strerror or error}", BAD_INPUT)


def complain(message: object, status: int, prefix: str = "permsmith: ") -> int:
    """Write a message to standard error and return the status, even if that cannot be written."""
    try:
        print(f"{prefix}{message}", file=sys.stderr, flush=True)
    except OSError:
        return status
    return status


def open_input(path: str) -> "BinaryIO":
    """Open a file, or standard input for `-`. Closing the result leaves standard input open."""
    if path == "-":
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return open(path, "rb")


def _dispatch(words: list[str]) -> int:
    name = f"permsmith.cli.{_module_of(words[0] if words else '')}"
    __import__(name)  # importlib would cost a millisecond.
    try:
        status: int = sys.modules[name].main(words)
    except SystemExit as stop:  # argparse ends this way after --help or a usage error.
        status = stop.code if isinstance(stop.code, int) else BAD_INPUT
    sys.stdout.flush()
    return status


def _module_of(command: str) -> str:
    if command in _MODULES:
        return command
    from permsmith.families.registry import BY_COMMAND

    return "families" if command in BY_COMMAND else "overview"


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED a write may take only a part, and the rest is lost unnoticed.
        sys.stdout = open(1, "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    if sys.platform == "win32":
        # Text is then written as the data is: in UTF-8, with LF at the end of a line.
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="\n")


def _is_closed_pipe(error: OSError) -> bool:
    if sys.platform == "win32" and error.filename is None:
        import errno
        import stat

        if error.errno == errno.EINVAL:  # Windows's word for it, among other things.
            return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def _drop_output() -> None:
    """Keep the interpreter from retrying a failed write, noisily, as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
