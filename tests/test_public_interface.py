"""Holds the public names, signatures and flags against public_interface.txt.

Programs depend on every line there, so a line may only gain an optional argument or a choice.
What every family has is stated once, for FAMILY, and what each of its commands has, for OPERATION.
`python -m tests.test_public_interface` records additions, and refuses to record a loss. To take
back a name that was never released, delete its line first.
"""

import argparse
import ast
import importlib
import inspect
import pkgutil
import re
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import permsmith
from permsmith import cli, problems
from permsmith.cli import families
from permsmith.families.registry import BY_COMMAND

RECORD = Path(__file__).with_name("public_interface.txt")
MODULES = ("stats", "roster", "rules")
PROTOCOLS = ("__bool__", "__contains__", "__iter__")
ONLY_RETURNED = ("Draw", "People", "Violation")


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    plain = inspect.Signature([item.replace(annotation=item.empty) for item in parameters])
    return re.sub(r"<class '([\w.]+)'>", r"\1", str(plain))


def python_lines(module):
    for name in module.__all__:
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        if inspect.isfunction(value) or module.__name__ == "permsmith.rules":
            yield f"{path}{signature(value)}"
        elif inspect.ismodule(value):
            yield path
        elif issubclass(value, Exception):
            yield f"{path}: {', '.join(base.__name__ for base in value.__bases__)}"
        else:
            yield path if name in ONLY_RETURNED else f"{path}{signature(value)}"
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


def submodules(package):
    return [found.name for found in pkgutil.iter_modules(package.__path__)]


def all_lines():
    yield from python_lines(permsmith)
    for name in MODULES:
        if name in submodules(permsmith):
            yield from python_lines(importlib.import_module(f"permsmith.{name}"))
    for name in submodules(cli):
        group = importlib.import_module(f"permsmith.cli.{name}" + ".parser" * (name == "judge"))
        if group is families:
            for entry in BY_COMMAND.values():
                yield from command_lines(families.build_parser(entry))
        elif hasattr(group, "build_parser"):
            yield from command_lines(group.build_parser())
    for name in problems.NAMES:
        for shape in problems.load(name).inputs().shapes:
            yield f"permsmith judge generate {name}: --shape {shape}"


def fold(lines, before, words, placeholder):
    """State once each line that occurs with every one of `words` after `before`."""
    pattern = re.compile(rf"^({before})({'|'.join(words)})(?=[.: ])")
    alike = defaultdict(list)
    for line in dict.fromkeys(lines):
        alike[pattern.sub(rf"\1{placeholder}", line)].append(line)
    for folded, group in alike.items():
        yield from [folded] if len(group) == len(words) else group


def current_lines():
    lines = fold(all_lines(), r"permsmith\.", [item.name for item in BY_COMMAND.values()], "FAMILY")
    lines = list(fold(lines, "permsmith ", BY_COMMAND, "FAMILY"))
    operations = re.findall(r"^permsmith FAMILY ([a-z-]+)$", "\n".join(lines), re.M)
    return list(fold(lines, "permsmith [a-z-]+ ", operations, "OPERATION"))


def arguments(text):
    """Return a signature's positional arguments and its keyword ones, as (name, default)."""
    parsed = ast.parse(f"def f{text}: pass").body[0].args
    names = [*(f"/{item.arg}" for item in parsed.posonlyargs), *(item.arg for item in parsed.args)]
    defaults = [None] * (len(names) - len(parsed.defaults)) + parsed.defaults
    keywords = zip([item.arg for item in parsed.kwonlyargs], parsed.kw_defaults, strict=True)
    positional = [(a, b and ast.unparse(b)) for a, b in zip(names, defaults, strict=True)]
    named = {(name, default and ast.unparse(default)) for name, default in keywords}
    named |= {(stars, "") for stars, has in (("*", parsed.vararg), ("**", parsed.kwarg)) if has}
    return positional, named


def keeps(new, old):
    """Tell whether the line `new` is `old`, perhaps with more optional arguments or choices."""
    parts = [re.fullmatch(r"([\w.]+|.* choices=)([(\[].*[)\]])(.*)", line) for line in (new, old)]
    if not all(parts) or parts[0].group(1, 3) != parts[1].group(1, 3):
        return new == old
    if parts[0][1].endswith("choices="):
        return set(ast.literal_eval(parts[0][2])) >= set(ast.literal_eval(parts[1][2]))
    (positional, named), (old_positional, old_named) = (arguments(part[2]) for part in parts)
    added = {*positional[len(old_positional) :], *named}
    return (
        positional[: len(old_positional)] == old_positional
        and old_named <= added
        and all(default is not None for _, default in added - old_named)
    )


def lost(recorded, current):
    changed = [line for line in recorded if line not in current]
    return [old for old in changed if not any(keeps(new, old) for new in current)]


def test_the_interface_is_as_recorded():
    recorded, current = RECORD.read_text().splitlines(), current_lines()
    assert not lost(recorded, current), "this change may break programs"
    assert not set(current) - set(recorded), "run python -m tests.test_public_interface"


@pytest.mark.parametrize(
    ("new", "old", "is_kept"),
    [
        ("f(a, b=1, *, c=2)", "f(a)", True),
        ("f(a, *, d=0, c=2)", "f(a, *, c=2)", True),
        ("f(a, b)", "f(a)", False),
        ("f(a, *, b)", "f(a)", False),
        ("f(a, c=0, b=1)", "f(a, b=1)", False),
        ("f(a, *, b=1)", "f(a, b=1)", False),
        ("f(a=2)", "f(a=1)", False),
        ("f(a)", "f(a, *rest)", False),
        ("g(a)", "f(a)", False),
        ("p: --x choices=('a', 'b')", "p: --x choices=('a',)", True),
        ("p: --x choices=('b',)", "p: --x choices=('a',)", False),
        ("p: --x required", "p: --x", False),
    ],
)
def test_only_optional_additions_keep_a_line(new, old, is_kept):
    assert keeps(new, old) == is_kept


def test_a_line_that_one_family_lacks_is_not_folded():
    lines = ["p a: x", "p b: x", "p a: y"]
    assert list(fold(lines, "p ", "ab", "FAMILY")) == ["p FAMILY: x", "p a: y"]


if __name__ == "__main__":
    if not (recorded := RECORD.read_text().splitlines()):
        sys.exit(f"{RECORD.name} is empty; restore it, and do not redirect this command's output")
    if missing := lost(recorded, current := current_lines()):
        sys.exit("\n".join(["These recorded lines no longer hold:", *missing]))
    RECORD.write_text("".join(f"{line}\n" for line in current))
