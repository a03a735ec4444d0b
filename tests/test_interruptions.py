"""A full disk, a closed pipe and Ctrl-C, during each kind of write."""

import os
import signal
import subprocess
import sys

import pytest

from permsmith import InvalidInput
from permsmith._core import files
from tests.sizes import slow

PROGRAM = [sys.executable, "-m", "permsmith"]
PRINTING = [
    "solve classroom chairs.in",
    "permutations list 9",
    "permutations count 30000",
    "judge generate hossa 50000",
    "roster show draw.json",
    *slow("roster draw people.txt"),
]
SAVING = [
    "permutations list 8 -o out/old",
    "permutations sample 9999 -o out/old.npy",
    "roster amend draw.json --join Ada -o out/old",
    "roster slips draw.json out",
    *slow(
        "hossas plot 2 1 3 -o out/old.png",
        "judge tests gifts out",
        "roster draw people.txt -o out/old",
    ),
]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "chairs.in").write_text("50000\n" + "1 " * 50_000)
    names = (f"Lo{'o' * 70}ng Name {number}\n" for number in range(600))
    (folder / "people.txt").write_text("".join(names))
    subprocess.run(
        [*PROGRAM, "roster", "draw", "people.txt", "-o", "draw.json"], cwd=folder, check=True
    )
    return folder


@pytest.fixture
def folder(inputs, tmp_path):
    for path in inputs.iterdir():
        (tmp_path / path.name).symlink_to(path)
    (tmp_path / "out").mkdir()
    for name in "old", "old.npy", "old.png":
        (tmp_path / "out" / name).write_text("kept")
    return tmp_path


def assert_untouched(folder):
    found = {path.name: path.read_bytes() for path in (folder / "out").iterdir()}
    assert found == dict.fromkeys(["old", "old.npy", "old.png"], b"kept")


def start(command, folder, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([*PROGRAM, *command.split()], cwd=folder, **options)


def limit_file_size():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", PRINTING)
@pytest.mark.posix("a limit on file size stands for a full disk")
def test_a_disk_that_fills_under_standard_output(command, folder, unbuffered):
    environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with open(folder / "printed", "wb") as sink:
        process = start(command, folder, stdout=sink, env=environment, preexec_fn=limit_file_size)
        message = process.communicate()[1]
    assert process.returncode == 2
    assert message.endswith(b"File too large\n")


@pytest.mark.parametrize("command", PRINTING)
@pytest.mark.parametrize(("event", "status"), [("closed pipe", 141), ("Ctrl-C", 130)])
@pytest.mark.posix("it sends signals")
def test_printing_stops_quietly(command, folder, event, status):
    with start(command, folder, bufsize=0) as process:
        process.stdout.read(1)  # The rest is more than a pipe holds.
        if event == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
        assert process.wait(60) in (status, 128 - status)  # A shell shows both alike.
        message = process.stderr.read()
    assert b"Error" not in message
    assert b"permsmith" not in message


@pytest.mark.parametrize("command", SAVING)
@pytest.mark.posix("a limit on file size stands for a full disk")
def test_a_full_disk_loses_nothing(cli, command, folder):
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    done = cli(*command.split(), "--force", cwd=folder, env=environment, preexec_fn=limit_file_size)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("permsmith: out/")
    assert_untouched(folder)


@pytest.mark.parametrize("command", SAVING)
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.posix("it sends signals")
def test_a_signal_before_the_rename_loses_nothing(command, folder, stop):
    program = (
        "import signal; from permsmith._core import files; from permsmith.cli import run; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); "
        f"files._publish = lambda *_: signal.raise_signal({stop.value}); run()"
    )
    words = [sys.executable, "-c", program, *command.split(), "--force"]
    done = subprocess.run(words, cwd=folder, capture_output=True)
    assert done.returncode == -stop
    assert b"Traceback" not in done.stderr
    assert_untouched(folder)


def test_a_name_taken_during_the_write_is_kept(tmp_path):
    path = tmp_path / "file"
    with pytest.raises(InvalidInput, match="already exists"), files.write_whole(path, force=False):
        path.write_text("theirs")
    assert [(found.name, found.read_text()) for found in tmp_path.iterdir()] == [("file", "theirs")]


@pytest.mark.posix("links and file modes")
def test_replacing_follows_a_link_and_never_widens_access(tmp_path):
    path, link = tmp_path / "file", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with files.write_whole(link, force=True) as file:
        file.write(b"new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )
