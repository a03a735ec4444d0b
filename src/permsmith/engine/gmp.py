"""gmpy2, loaded when one of its names is first used, as in `gmp.mpz(1)`.

Loading it takes a fifth of a short command's time, and only long counts and ranks need it.
"""

from typing import Any, TypeAlias

Big: TypeAlias = Any  # An mpz.


def __getattr__(name: str) -> Any:
    import gmpy2

    globals()[name] = getattr(gmpy2, name)
    return globals()[name]
