import itertools

import pytest

from permsmith.cli.parsing import Parser, add_command


def parser():
    root = Parser("program", "")
    root.set_defaults(group="kept")
    command = add_command(root.add_commands(), "run", "run")
    command.add_argument("first")
    command.add_argument("second", nargs="?", default="-")
    command.add_argument("others", nargs="*")
    command.add_argument("--flag", action="store_true")
    command.add_argument("--pair", nargs=2, action="append", default=[])
    return root


@pytest.mark.parametrize("count", range(1, 5))
def test_options_may_stand_anywhere(count):
    values = ["run", "-", "c", "d"][:count]
    for flag, pair in itertools.product(range(count + 1), repeat=2):
        words = [[value] for value in values] + [[]]
        words[flag][:0], words[pair][:0] = ["--flag"], ["--pair", "x", "y"]
        assert vars(parser().parse(["run", *itertools.chain(*words)])) == {
            "command": "run",
            "group": "kept",
            "first": "run",
            "second": "-",
            "others": values[2:],
            "flag": True,
            "pair": [["x", "y"]],
        }


@pytest.mark.parametrize("before", [["a", "--flag"], ["--flag", "a"]])
def test_words_after_two_hyphens_are_no_options(before):
    arguments = parser().parse(["run", *before, "--", "-b", "--pair"])
    assert (arguments.second, arguments.others, arguments.pair) == ("-b", ["--pair"], [])


@pytest.mark.parametrize("words", ["run a --flag b --odd", "--odd run a"])
def test_an_unknown_option_points_to_its_command(words, capsys):
    with pytest.raises(SystemExit):
        parser().parse(words.split())
    assert capsys.readouterr().err.startswith("program run: unrecognized arguments: --odd\n")
