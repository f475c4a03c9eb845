"""Compiles hot loops. They release the GIL, and are kept on disk wherever that is possible."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from symbrowser.core.files import cache_folder


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function whose floating-point sums may be reordered."""
    return _cached(numba.njit(function, nogil=True, fastmath=True, error_model="numpy"))


def exact_kernel(function: Callable[..., Any]) -> Any:
    return _cached(numba.njit(function, nogil=True))


def _cached(compiled: Any) -> Any:
    # Numba tries the package's folder and the user's home, and raises if it can write to neither.
    usual = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    for folder in (usual, str(cache_folder() / "symbrowser-kernels")):
        numba.config.CACHE_DIR = folder  # type: ignore[attr-defined]
        with suppress(RuntimeError):
            compiled.enable_caching()
            break
    numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]
    return compiled
