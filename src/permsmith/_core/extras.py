"""Optional dependencies."""

import importlib.util
import sys

from permsmith._core.errors import Error

HAS_ORTOOLS_WHEEL = sys.version_info < (3, 15) and "ARM64" not in sys.version  # See pyproject.toml.


class MissingExtra(Error, ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Say in one line how to install those of an extra's `modules` that are missing.

    Imports none of them.
    """
    if missing := [module for module in modules if not importlib.util.find_spec(module)]:
        advice = f"pip install 'permsmith[{extra}]'"
        if "ortools" in missing and not HAS_ORTOOLS_WHEEL:
            advice = f"with Python 3.14 or older (on Windows, its x64 build), {advice}"
        raise MissingExtra(
            f"{purpose} needs {' and '.join(missing)}, from the {extra} extra: {advice}"
        )
