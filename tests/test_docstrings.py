"""Each public operation has a docstring. The examples in them run as doctests."""

import importlib
import inspect

from tests.test_public_interface import MODULES


def operations():
    """Yield each public function, class and method, with its name."""
    for home in ("permsmith", *(f"permsmith.{name}" for name in MODULES)):
        module = importlib.import_module(home)
        for name in module.__all__:
            value = getattr(module, name)
            if callable(value):
                yield name, value
            if inspect.isclass(value):
                for member, method in inspect.getmembers(value, inspect.isfunction):
                    if member[0] != "_":
                        yield f"{name}.{member}", method


def test_every_public_operation_has_a_docstring():
    assert [name for name, operation in operations() if not inspect.getdoc(operation)] == []
