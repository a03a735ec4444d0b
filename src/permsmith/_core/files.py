"""Writing files whole or not at all."""

import contextlib
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import BinaryIO

from permsmith._core import signals
from permsmith._core.errors import InvalidInput, option

StrPath = str | os.PathLike[str]
Inputs = Iterable[StrPath | None]

_DESCRIPTORS = re.compile(r"/dev/fd|/proc/.*/fd")
_MAX_LINKS = 40


def refuse_existing(path: StrPath, *, force: bool, inputs: Inputs = ()) -> None:
    """Raise unless `path` may be written. Call it before slow work, to fail early.

    Not even `force` replaces one of the `inputs`, under any name. Among them "-" is standard
    input, and None is passed over.
    """
    name = os.fspath(path)
    if not os.path.lexists(path):
        return
    if os.path.isdir(path):
        raise InvalidInput(f"{name} is a directory; give the name of a file")
    # A rename would swap a device or a named pipe for a plain file.
    if os.path.exists(path) and not os.path.isfile(path):
        raise InvalidInput(f"{name} is a device or a pipe; give the name of an ordinary file")
    if any(_same(path, 0 if source == "-" else source) for source in inputs if source is not None):
        raise InvalidInput(
            f"{name} is also an input, so it cannot be replaced; choose another name"
        )
    if _same(path, 1) or _same(path, 2) or _names_descriptor(name):
        raise InvalidInput(
            f"{name} is an open stream, such as the file after '>', so it cannot be replaced; "
            "give the name of another file"
        )
    if not force:
        raise _exists(path)


@contextlib.contextmanager
def write_whole(
    path: StrPath, *, force: bool, private: bool = False, inputs: Inputs = ()
) -> Iterator[BinaryIO]:
    """Yield a temporary file that takes the name `path` only if the block succeeds.

    Only its owner can read a `private` file. On Windows, every file has its folder's permissions.
    """
    refuse_existing(path, force=force, inputs=inputs)
    temporary = _temporary_name(path)
    with signals.cleaning_up(lambda: _discard([temporary])), _naming(path):
        with _create(temporary, path, private) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _publish(temporary, path, force)


def write_all(
    directory: StrPath,
    contents: Mapping[str, bytes],
    *,
    force: bool,
    private: bool = False,
    inputs: Inputs = (),
    remove: Iterable[str] = (),
) -> None:
    """Write files, by name, into folders that are made if need be, and `remove` others.

    All of that happens or none, whether a clash, a full disk or a signal comes between.
    """
    if os.path.exists(directory) and not os.path.isdir(directory):
        raise InvalidInput(f"{os.fspath(directory)} is a file; give the name of a directory")
    paths = [os.path.join(directory, name) for name in contents]
    stale, inputs = [os.path.join(directory, name) for name in remove], list(inputs)
    for path in paths + stale:
        refuse_existing(path, force=force, inputs=inputs)
    for folder in {directory, *map(os.path.dirname, paths)}:
        os.makedirs(folder, exist_ok=True)
    temporaries: dict[str, str] = {}
    with signals.cleaning_up(lambda: _discard(temporaries.values())):
        for path, content in zip(paths, contents.values(), strict=True):
            temporaries[path] = _temporary_name(path)
            with _naming(path), _create(temporaries[path], path, private) as file:
                file.write(content)
        with locked(directory), signals.held():
            _swap(temporaries, stale, force)


@contextlib.contextmanager
def locked(path: StrPath, waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Take turns with others who read `path` and then replace it. Read it inside the block.

    Calls `waiting` before it waits. The lock is a hidden file beside `path`, or inside it if it
    is a directory, and lasts as long as the block.
    """
    from filelock import FileLock, Timeout  # It takes half as long as a whole small command.

    real = os.path.realpath(path)
    folder, name = (real, "") if os.path.isdir(real) else os.path.split(real)
    marker = os.path.join(folder, f".permsmith-{name[:50]}.lock")
    with contextlib.ExitStack() as stack:
        if os.path.exists(real):  # Else there is nothing to read, and so nothing to lose.
            lock = FileLock(marker)
            with _naming(path):
                try:
                    stack.enter_context(lock.acquire(blocking=False))
                except Timeout:
                    waiting()
                    stack.enter_context(lock.acquire())
            # It goes while it is held: filelock starts again if it has locked a removed file.
            stack.enter_context(signals.cleaning_up(lambda: _discard([marker])))
        # The shell opened standard input before our turn came. Linux tells if it is out of date.
        if os.path.realpath("/proc/self/fd/0") == f"{real} (deleted)":
            raise InvalidInput(f"{os.fspath(path)} was changed meanwhile; run the command again")
        yield


@contextlib.contextmanager
def scratch_directory() -> Iterator[str]:
    """Yield a private temporary directory, which is removed even if a signal ends the process."""
    path = os.path.join(tempfile.gettempdir(), f"permsmith-{os.urandom(8).hex()}")
    with signals.cleaning_up(lambda: shutil.rmtree(path, ignore_errors=True)):
        os.mkdir(path, 0o700)
        yield path


def _same(path: StrPath, other: StrPath | int) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.stat(other))
    except (OSError, ValueError):
        return False


def _names_descriptor(path: str) -> bool:
    """Tell /dev/fd/3, and any link that leads there."""
    for _ in range(_MAX_LINKS):
        folder, name = os.path.split(path)
        if name.isdigit() and _DESCRIPTORS.fullmatch(os.path.realpath(folder)):
            return True
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return False


def _exists(path: StrPath) -> InvalidInput:
    advice = f"choose another name, or give {option('force=True')} to replace it"
    return InvalidInput(f"{os.fspath(path)} already exists; {advice}")


def _target(path: StrPath) -> str:
    """Replacing follows a link. `realpath` alone would be most of the cost of a small file."""
    return os.path.realpath(path) if os.path.islink(path) else os.fspath(path)


def _temporary_name(path: StrPath) -> str:
    folder = os.path.dirname(_target(path))
    return os.path.join(folder, f".permsmith-{os.urandom(8).hex()}.tmp")


def _create(temporary: str, path: StrPath, private: bool) -> BinaryIO:
    mode = 0o600 if private else 0o666
    with contextlib.suppress(FileNotFoundError):
        mode &= stat.S_IMODE(os.stat(path).st_mode)  # Replacing a file never widens access.
    return open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode))


def _publish(temporary: str, path: StrPath, force: bool) -> None:
    if not force:
        try:
            os.link(temporary, path)  # Unlike a rename, fails if the name was taken meanwhile.
        except OSError:
            if os.path.lexists(path):
                raise _exists(path) from None
        else:
            return
    with _releasing(path):
        os.replace(temporary, _target(path))


def _swap(temporaries: Mapping[str, str], stale: list[str], force: bool) -> None:
    """Set all old files aside before a new one appears, so that not even a kill mixes them."""
    replaced = [_target(path) for path in temporaries if force]
    aside = []
    with contextlib.ExitStack() as undo:
        for path in filter(os.path.lexists, replaced + stale):
            aside.append(_temporary_name(path))
            with _naming(path), _releasing(path):
                os.rename(path, aside[-1])
            undo.callback(os.replace, aside[-1], path)
        for path, temporary in temporaries.items():
            with _naming(path):
                _publish(temporary, path, force)
            undo.callback(_discard, [_target(path)])
        undo.pop_all()
    _discard(aside)


@contextlib.contextmanager
def _releasing(path: StrPath) -> Iterator[None]:
    """Windows cannot rename over an open file. Close it if it is our input, or else say so."""
    is_windows = sys.platform == "win32"
    if is_windows and _same(path, 0):
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
    try:
        yield
    except PermissionError as error:
        if not is_windows:
            raise
        raise PermissionError(
            error.errno,
            "the file cannot be replaced, because it is read-only or another program has it open. "
            "Close it there. If you gave it with '<', give its name without '<' instead",
        ) from None


def _discard(paths: Iterable[str]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            os.unlink(path)


@contextlib.contextmanager
def _naming(path: StrPath) -> Iterator[None]:
    """Make a system error name the user's file rather than the temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
