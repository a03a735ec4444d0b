import importlib.util
import os
import signal
import sys

import pytest
from hypothesis import settings

from permsmith._core.errors import HAS_ORTOOLS_WHEEL
from tests import commands

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Else every process that a test starts would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# A shell starts a background job with Ctrl-C ignored, and each test's process would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    for mark in item.iter_markers("posix"):
        if os.name != "posix":
            pytest.skip(f"needs POSIX: {mark.args[0]}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Skip a test that turns out to need OR-Tools, where it has no wheel."""
    try:
        return (yield)
    except Exception as error:
        is_lacking = not HAS_ORTOOLS_WHEEL and not importlib.util.find_spec("ortools")
        if is_lacking and "ortools" in str(error):
            pytest.skip("needs OR-Tools")
        raise


@pytest.fixture(params=[1, pytest.param(5, marks=pytest.mark.slow)])
def effort(request):
    """How many times as many random cases to try. `make test-slow` tries more."""
    return request.param


@pytest.fixture
def cli():
    """Run the command line in a new process. Input may be text or bytes; output is text.

    With `fresh`, or an option of `subprocess.run` other than `cwd`, Python itself starts anew.
    That is slower, but shows what is imported, and strings get other hashes.
    """

    def run(*words, stdin="", fresh=False, **options):
        forks = commands.CAN_FORK and not fresh and set(options) <= {"cwd"}
        done = (commands.run_forked if forks else commands.run_fresh)(
            list(map(str, words)), stdin.encode() if isinstance(stdin, str) else stdin, **options
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr or words[:2] == ("judge", "stress"), done.stderr
        return done

    return run
