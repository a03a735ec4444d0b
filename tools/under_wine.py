"""Builds permsmith for Windows with MinGW, and runs Python on it under Wine.

Usage: python tools/under_wine.py FOLDER ARGUMENTS_OF_PYTHON...

FOLDER keeps a Windows Python and a copy of this checkout, about 3 GB, so that a second run redoes
only what changed. It needs micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
"""

import filecmp
import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KERNELS = Path("src/permsmith/_kernels")
VERSION = "3.12"
TAG = VERSION.replace(".", "")
COMPILER = "x86_64-w64-mingw32-gcc"
WINE = shutil.which("wine64") or "/usr/lib/wine/wine64"

# Rust's standard library imports this function, and Wine 8 lacks it.
PROCESS_PRNG = b"""
unsigned char SystemFunction036(void *bytes, unsigned count);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) {
    return SystemFunction036(bytes, count);
}
"""


def run(*words: object, cwd: Path = ROOT, stdin: bytes = b"") -> None:
    subprocess.run([str(word) for word in words], cwd=cwd, input=stdin, check=True)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def install_python(python: Path, tree: Path) -> None:
    """Install Windows's Python and the libraries that pyproject.toml names."""
    if not (python / "python.exe").exists():
        options = "--quiet --yes --platform win-64 --channel conda-forge"
        run("micromamba", "create", *options.split(), "--prefix", python, f"python={VERSION}")
    site = python / "Lib/site-packages"
    # Unlike pip, uv reads a requirement's conditions for the system that it installs for.
    options = f"--quiet --python-platform windows --python-version {VERSION} --group dev"
    options += " --requirements pyproject.toml --all-extras --constraints constraints.txt"
    run(sys.executable, "-m", "uv", "pip", "install", *options.split(), "--target", site)
    (site / "permsmith.pth").write_text(windows_path(tree / "src"))

    library = python / "bcryptprimitives.dll"
    if not library.exists():
        run(COMPILER, "-shared", "-xc", "-", "-o", library, "-ladvapi32", stdin=PROCESS_PRNG)
    # Wine 8 aborts in these two, and Python has other ways to do without them.
    (python / "DLLs/_wmi.pyd").unlink(missing_ok=True)
    (site / "wine.pth").write_text("import _winapi; del _winapi.CopyFile2")


def copy_checkout(tree: Path) -> None:
    """Make `tree` equal to the checkout. An unchanged file keeps its time, and so its bytecode."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    names = {Path(name) for name in listed if (ROOT / name).is_file()}
    for copy in list(tree.rglob("*")):
        if copy.is_file() and copy.suffix != ".pyc" and copy.relative_to(tree) not in names:
            copy.unlink()
    for name in names:
        if not ((tree / name).exists() and filecmp.cmp(ROOT / name, tree / name, shallow=False)):
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, tree / name)


def build_kernels(python: Path, tree: Path, cache: Path) -> None:
    """Compile the C that the usual build generates, unless the same C was compiled before."""
    run(sys.executable, "setup.py", "--quiet", "--version")  # Whatever it is asked, it runs Cython.
    headers = b"".join(path.read_bytes() for path in sorted((ROOT / KERNELS).rglob("*.h")))
    options = ["-O2", "-shared", "-static-libgcc", "-s", "-DMS_WIN64=", "-DNDEBUG"]
    options += [f"-I{python / 'include'}", f"-I{KERNELS}"]
    cache.mkdir(exist_ok=True)

    def build(name: str) -> None:
        source = ROOT / "build/fast" / KERNELS / f"{name}.c"
        built = cache / f"{hashlib.sha256(source.read_bytes() + headers).hexdigest()}.pyd"
        if not built.exists():
            run(COMPILER, *options, source, python / f"python{TAG}.dll", "-o", built)
        shutil.copyfile(built, tree / KERNELS / f"{name}.cp{TAG}-win_amd64.pyd")

    names = ["_cython", *(path.stem for path in (ROOT / KERNELS).glob("[a-z]*.py"))]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(build, names))


def run_python(python: Path, tree: Path, prefix: Path, arguments: list[str]) -> int:
    environment = {name: text for name, text in os.environ.items() if not name.startswith("PYTHON")}
    environment |= {
        "LC_ALL": "C.UTF-8",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b",
        "WINEPATH": windows_path(python / "Library/bin"),
        "WINEPREFIX": str(prefix),
    }
    if not prefix.exists():
        subprocess.run([WINE, "winecfg", "-v", "win10"], env=environment, check=True)
    # Python cannot start under Wine on streams that are Linux's files, so it gets pipes.
    command = ["bash", "-o", "pipefail", "-c", ': | "$@" 2>&1 | cat', "bash", WINE]
    command += [str(python / "python.exe"), *arguments]
    return subprocess.run(command, cwd=tree, env=environment).returncode


def main() -> int:
    if len(sys.argv) < 3 or not all(map(shutil.which, [WINE, COMPILER, "micromamba"])):
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    python, tree = folder / "python", folder / "tree"
    install_python(python, tree)
    copy_checkout(tree)
    build_kernels(python, tree, folder / "kernels")
    return run_python(python, tree, folder / "prefix", sys.argv[2:])


if __name__ == "__main__":
    sys.exit(main())
