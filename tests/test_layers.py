import ast
from pathlib import Path

import pytest

import permsmith

PACKAGE = Path(permsmith.__file__).parent
MAY_IMPORT = {
    "_kernels": set(),
    "_core": {"_kernels"},
    "families": {"_core", "_kernels"},
    "stats": {"families", "_core", "_kernels"},
    "pictures": set(),
    "problems": {"families", "_core", "_kernels"},
    "assignment": {"families", "_core", "_kernels"},
    "roster": {"assignment", "families", "_core", "_kernels"},
    "judge": {"problems", "families", "_core", "_kernels"},
    "cli": {"judge", "roster", "problems", "pictures", "families", "_core"},
}


def imported_parts(source):
    """The second part of each permsmith name that a module imports, late imports included."""
    for node in ast.walk(ast.parse(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "relative imports would slip past this check"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        for package, _, rest in (name.partition(".") for name in names):
            if package == "permsmith" and rest != "__version__":
                yield rest.partition(".")[0] or "the whole package"


def test_every_layer_has_a_place():
    packages = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert packages | {path.stem for path in PACKAGE.glob("[a-z]*.py")} == set(MAY_IMPORT)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_down(layer):
    for path in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        used = set(imported_parts(path.read_text(encoding="utf-8")))
        assert used <= MAY_IMPORT[layer] | {layer}, path
