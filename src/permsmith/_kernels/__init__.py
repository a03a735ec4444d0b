"""The hot loops: Python source that Cython compiles. They trust their input."""

import os


def refuse_stale_build(folder: str) -> None:
    """Raise if a kernel is not compiled, or was edited since."""
    changed = {entry.name: entry.stat().st_mtime for entry in os.scandir(folder)}
    if "fast" in changed:
        changed["fast"] = os.stat(f"{folder}/fast/pointers.pxd").st_mtime
    for kernel in (name[:-3] for name in changed if name.endswith(".py") and name[0] != "_"):
        built = (
            time
            for name, time in changed.items()
            if name.startswith(f"{kernel}.") and name.endswith((".so", ".pyd"))
        )
        edited = max(
            changed.get(name, 0) for name in (f"{kernel}.py", f"{kernel}.pxd", "_views.pxd", "fast")
        )
        if max(built, default=0) < edited:
            raise ImportError(f"the {kernel} kernel's build is missing or stale: run `make build`")


# Only in a checkout: an installer writes files in any order, and leaves the declarations out.
if all(os.path.exists(f"{__path__[0]}/{name}") for name in ("../../../setup.py", "_views.pxd")):
    refuse_stale_build(__path__[0])
