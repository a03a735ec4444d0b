"""What import-linter's contracts in pyproject.toml cannot say."""

import ast
import graphlib
from pathlib import Path

import grimp

import permsmith

NAMED_TUPLES_OWN = ("_asdict", "_fields", "_replace")


def test_no_modules_import_in_a_circle():
    """Imports for types count, and so does a package's own `__init__`."""
    graph = grimp.build_graph("permsmith", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 100


def test_the_command_line_touches_no_private_attribute():
    for path in (Path(permsmith.__file__).parent / "cli").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute) and node.attr[0] == "_" != node.attr[1]:
                is_own = ast.unparse(node.value) in ("self", "os")
                assert is_own or node.attr in NAMED_TUPLES_OWN, (path, node.attr)
