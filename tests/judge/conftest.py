import json

import pytest

from permsmith.cli import main


@pytest.fixture
def stress(capfd):
    def run(problem, options, *command):
        status = main(
            ["judge", "stress", problem, "--json", *options.split(), "--", *map(str, command)]
        )
        printed = capfd.readouterr()
        assert printed.out, printed.err
        found = json.loads(printed.out)
        assert status == {"passed": 0, "undecided": 3}.get(found["verdict"], 1)
        return found

    return run


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write files into an empty folder, which becomes the current one."""
    monkeypatch.chdir(tmp_path)

    def run(name, text):
        (tmp_path / name).write_text(text)
        return name

    return run


@pytest.fixture
def refused(capfd):
    """Return the message of a stress test that ends with status 2 and no verdict."""

    def run(problem, options, *command):
        assert main(["judge", "stress", problem, *options.split(), "--", *command]) == 2
        printed = capfd.readouterr()
        assert not printed.out
        return printed.err

    return run
