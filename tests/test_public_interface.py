"""Holds the public names, signatures and flags against public_interface.txt.

Programs depend on every line there, so a line may only gain an optional argument or a choice.
To record additions, run
`python -m tests.test_public_interface > tests/public_interface.txt`.
"""

import argparse
import inspect
from pathlib import Path

import permsmith
from permsmith import problems, roster, stats
from permsmith.cli import families, judge, overview, solve
from permsmith.cli import roster as roster_cli
from permsmith.families.registry import BY_COMMAND

PROTOCOLS = ("__bool__", "__contains__", "__iter__")


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([item.replace(annotation=item.empty) for item in parameters])


def python_lines(module):
    for name in module.__all__:
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        if inspect.isfunction(value):
            yield f"{path}{signature(value)}"
        elif issubclass(value, Exception):
            yield f"{path}: {', '.join(base.__name__ for base in value.__bases__)}"
        else:
            is_only_returned = name in ("Draw", "People", "Violation")
            yield path if is_only_returned else f"{path}{signature(value)}"
            for member in sorted({*dir(value), *getattr(value, "__dataclass_fields__", ())}):
                if member[0] != "_" or member in PROTOCOLS:
                    found = getattr(value, member, None)
                    yield f"{path}.{member}{signature(found) if inspect.isfunction(found) else ''}"


def command_lines(parser):
    place = 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield command.prog
                yield from command_lines(command)
        elif not isinstance(action, argparse._HelpAction):
            place += not action.option_strings
            name = " ".join(action.option_strings) or f"argument {place}"
            facts = {"nargs": action.nargs, "default": action.default, "choices": action.choices}
            if name == "--jobs" or action.default == argparse.SUPPRESS:  # The machine's, or none.
                del facts["default"]
            shown = [f"{key}={fact}" for key, fact in facts.items() if fact is not None]
            needed = ["required"] if action.required and action.option_strings else []
            yield " ".join([f"{parser.prog}: {name}", *shown, *needed])


def lines():
    parsers = [module.build_parser() for module in (overview, solve, judge, roster_cli)]
    parsers += [families.build_parser(entry) for entry in BY_COMMAND.values()]
    yield from python_lines(permsmith)
    yield from python_lines(stats)
    yield from python_lines(roster)
    for parser in parsers:
        yield from command_lines(parser)
    for name in problems.NAMES:
        for shape in problems.load(name).cases().shapes:
            yield f"permsmith judge generate {name}: --shape {shape}"


def test_the_interface_is_as_recorded():
    recorded = set(Path(__file__).with_name("public_interface.txt").read_text().splitlines())
    current = set(lines())
    assert not recorded - current, "this change may break programs"
    assert not current - recorded, "record the additions"


if __name__ == "__main__":
    print(*lines(), sep="\n")
