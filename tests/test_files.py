"""What no write may lose, and what no signal may leave behind."""

import errno
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from permsmith import InvalidInput, roster
from permsmith._core import files

PRELUDE = (
    "import os, signal; from permsmith._core import files, signals\n"
    "for number in signal.SIGHUP, signal.SIGQUIT: signal.signal(number, signal.SIG_DFL)\n"
    "signal.signal(signal.SIGINT, signal.default_int_handler); signals.end_promptly()\n"
    "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
)
STOPS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1"]


def start(program, folder, **options):
    return subprocess.Popen(
        [sys.executable, "-c", PRELUDE + program],
        cwd=folder,
        env={**os.environ, "TMPDIR": str(folder)},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("alias", ["people", "./people", "soft", "hard", "here/people"])
@pytest.mark.posix("it makes symbolic links")
def test_an_input_is_never_replaced(tmp_path, monkeypatch, alias):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "people").write_text("kept")
    os.symlink("people", "soft")
    os.link("people", "hard")
    os.symlink(".", "here")
    for output, source in (alias, "people"), ("people", alias):
        with pytest.raises(InvalidInput, match="also an input"):
            files.write_all(".", {output: b""}, force=True, inputs=[None, "absent", source])
    assert (tmp_path / "people").read_text() == "kept"


@pytest.mark.parametrize(
    ("command", "content"),
    [
        ("roster draw", "Ada\nBen\n"),
        pytest.param("roster draw /dev/stdin", "Ada\nBen\n", marks=pytest.mark.posix("/dev/stdin")),
    ],
)
def test_redirected_standard_input_is_an_input(tmp_path, command, content):
    (path := tmp_path / "input").write_text(content)
    words = [sys.executable, "-m", "permsmith", *command.split(), "-o", path, "--force"]
    with open(path) as stdin:
        done = subprocess.run(words, stdin=stdin, capture_output=True)
    assert (done.returncode, path.read_text()) == (2, content)
    assert b"also an input" in done.stderr


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "log", "link", "/dev/fd/3"])
@pytest.mark.posix("sh and /dev/fd")
def test_the_file_behind_a_stream_is_never_replaced(tmp_path, name):
    (tmp_path / "log").write_text("kept")
    (tmp_path / "link").symlink_to("/dev/stdout")
    redirection = "3>>log" if name.endswith("3") else ">>log"
    command = f'"$0" -m permsmith permutations first 3 -o {name} --force {redirection}'
    done = subprocess.run(["sh", "-c", command, sys.executable], cwd=tmp_path, capture_output=True)
    assert (done.returncode, (tmp_path / "log").read_text()) == (2, "kept")
    assert b"open stream" in done.stderr


@pytest.mark.parametrize("stop", [*STOPS, "SIGKILL"])
@pytest.mark.posix("it sends signals")
def test_a_signal_between_two_renames_mixes_nothing(tmp_path, stop):
    for name in "a", "b", "stale":
        (tmp_path / name).write_text("old")
    program = f"""
publish = files._publish
files._publish = lambda *words: (publish(*words), signal.raise_signal(signal.{stop}))
files.write_all(".", dict.fromkeys("abc", b"new"), force=True, remove=["stale"])
"""
    with start(program, tmp_path) as process:
        assert process.wait() == -signal.Signals[stop]
    found = contents(tmp_path)
    if stop == "SIGKILL":
        assert {name: text for name, text in found.items() if name[0] != "."} == {"a": "new"}
    else:
        assert found == dict.fromkeys("abc", "new")


def test_an_error_between_two_renames_puts_everything_back(tmp_path, monkeypatch):
    def publish(temporary, path, force, real=files._publish):
        if path.endswith("c"):
            raise OSError(errno.ENOSPC, "No space left on device")
        real(temporary, path, force)

    before = dict.fromkeys(["a", "c", "stale"], "old")
    for name in before:
        (tmp_path / name).write_text("old")
    monkeypatch.setattr(files, "_publish", publish)
    with pytest.raises(OSError, match="No space"):
        files.write_all(tmp_path, dict.fromkeys("abc", b"new"), force=True, remove=["stale"])
    assert contents(tmp_path) == before


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.posix("it sends signals")
def test_no_signal_leaves_a_temporary_file_or_directory(tmp_path, stop):
    program = f"""
with files.scratch_directory() as scratch, files.write_whole("out", force=False):
    open(os.path.join(scratch, "program"), "w").close()
    signal.raise_signal(signal.{stop})
"""
    with start(program, tmp_path) as process:
        assert process.wait() == -signal.Signals[stop]
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    "work",
    [
        "print(flush=True) or sum(range(10**15))",
        "with files.write_whole('out', force=False): "
        "print(flush=True) or threads.interruptibly(threads.LONG, time.sleep, 600)",
    ],
)
@pytest.mark.posix("it sends signals")
def test_ctrl_c_does_not_wait_for_a_compiled_call(tmp_path, work):
    program = f"""
def command(words):
    with files.write_whole("first", force=False): pass
    {work}
import time
from permsmith import cli
from permsmith._core import threads
signal.signal(signal.SIGINT, signal.default_int_handler)
cli._dispatch = command
cli.run()
"""
    with start(program, tmp_path) as process:
        try:
            process.stdout.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
    assert contents(tmp_path) == {"first": ""}


@pytest.mark.posix("it sends signals")
def test_a_block_may_ask_for_keyboard_interrupt(tmp_path):
    program = """
try:
    with signals.unwinding(): signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt: print("cleaned", flush=True)
signal.raise_signal(signal.SIGINT)
"""
    with start(program, tmp_path) as process:
        assert process.communicate() == (b"cleaned\n", b"")
    assert process.returncode == -signal.SIGINT


def test_changes_in_place_take_turns(tmp_path):
    def count():
        for _ in range(10):
            with files.locked(path):
                number = int(path.read_text())
                time.sleep(0.001)
                with files.write_whole(path, force=True) as file:
                    file.write(b"%d" % (number + 1))

    path = tmp_path / "count"
    path.write_text("0")
    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert contents(tmp_path) == {"count": "40"}


def test_two_amendments_in_place_both_hold(tmp_path):
    path = tmp_path / "draw.json"
    roster.draw(["Ada", "Ben", "Cy"]).save(path)
    command = [sys.executable, "-m", "permsmith", "roster", "amend", path, "-o", path, "--force"]
    with files.locked(path):
        rivals = [
            subprocess.Popen([*command, "--join", name], stderr=subprocess.PIPE)
            for name in ("Di", "Eli")
        ]
        assert all(b"Waiting" in rival.stderr.readline() for rival in rivals)
    assert [(rival.communicate(), rival.returncode)[1] for rival in rivals] == [0, 0]
    assert sorted(roster.load(path).people) == ["Ada", "Ben", "Cy", "Di", "Eli"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_standard_input_that_another_has_replaced_is_refused(tmp_path):
    (tmp_path / "draw").write_text("old")
    with open(tmp_path / "draw") as stale:
        with files.write_whole(tmp_path / "draw", force=True) as file:
            file.write(b"theirs")
        with start("with files.locked('draw'): pass", tmp_path, stdin=stale) as process:
            assert b"changed meanwhile" in process.communicate()[1]
