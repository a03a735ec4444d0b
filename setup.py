"""Compiles the kernels. Everything else is declared in pyproject.toml.

PERMSMITH_BUILD=checked turns bounds checks on and compiler builtins off. =sanitized has bounds
checks and AddressSanitizer, whose run-time library must then be preloaded.
"""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("src/permsmith/_kernels")
SHARED = "_cython"  # Cython's own code for memory views, compiled once for all the kernels.
MODE = os.environ.get("PERMSMITH_BUILD") or "fast"
COMPILE_FLAGS = {
    "fast": ["-O3", "-g0"],
    "checked": ["-O1", "-g0"],
    "sanitized": ["-O1", "-g", "-fsanitize=address", "-fno-omit-frame-pointer"],
}
if MODE not in COMPILE_FLAGS:
    sys.exit(f"PERMSMITH_BUILD is {MODE!r}; expected one of {', '.join(COMPILE_FLAGS)}")


def extension(name: str, source: Path) -> Extension:
    return Extension(
        f"permsmith._kernels.{name}",
        [source.as_posix()],
        define_macros=[("PERMSMITH_PORTABLE", None)] if MODE == "checked" else [],
        extra_compile_args=[] if sys.platform == "win32" else COMPILE_FLAGS[MODE],
    )


def translate(extensions: list[Extension], shared: str | None) -> list[Extension]:
    return cythonize(
        extensions,
        nthreads=os.cpu_count(),
        build_dir=f"build/{MODE}",
        include_path=["src", str(KERNELS / ("fast" if MODE == "fast" else "checked"))],
        shared_utility_qualified_name=shared,
        compiler_directives={
            "language_level": 3,
            "boundscheck": MODE != "fast",
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "binding": False,
            "auto_pickle": False,
            "infer_types": True,  # So a loop over a range needs no declaration.
            # A kernel's objects keep scratch arrays, and no lock guards them. So a free-threaded
            # Python turns the GIL on when it imports one.
            "freethreading_compatible": False,
        },
    )


if __name__ == "__main__":  # Each of Cython's worker processes may import this file.
    # `solve` must start quickly, so its kernels, which use no memory view, load nothing shared.
    standalone, with_views = [], [extension(SHARED, KERNELS / f"{SHARED}.c")]
    for source in sorted(KERNELS.glob("[a-z]*.py")):
        # Without its declarations a kernel would still build, untyped and many times slower.
        declarations = source.with_suffix(".pxd").read_text(encoding="utf-8")
        group = with_views if "_views cimport" in declarations else standalone
        group.append(extension(source.stem, source))
    setup(
        ext_modules=translate(with_views, with_views[0].name) + translate(standalone, None),
        options={
            "build": {"build_base": f"build/{MODE}"},
            "build_ext": {"parallel": os.cpu_count()},
        },
    )
