import shlex

import pytest

from permsmith.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Run a command in this process, and return its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "matrix.txt").write_text("1 1 1 0\n1 1 1 1\n1 1 1 1\n0 1 1 1\n")
    return lambda command: (main(shlex.split(command)), *capfd.readouterr())
