"""How numba compiles this project's kernels, and where it keeps them.

Kernels release the GIL and never allocate. Without numba's reference counts, which threads would
fight over, a named tuple of arrays costs nothing to pass around; callers supply scratch space.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _cache_folder() -> str:
    """A folder named for all kernels' source: numba alone misses a change in a called kernel."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if b"k2ga_core.compute" in source or b"numba" in source or path.stem == "limits":
            digest.update(source)
    root = numba.config.CACHE_DIR or user_cache_path("k2ga", appauthor=False)  # type: ignore[attr-defined]
    return str(Path(root, "kernels-" + digest.hexdigest()[:16]))


_CACHE_FOLDER = _cache_folder()


def kernel(function: Callable[..., Any]) -> Any:
    """A kernel that Python calls. It compiles once and is then loaded from disk."""
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, _CACHE_FOLDER
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)  # type: ignore[call-overload]
    except RuntimeError:  # no folder can be written, so it compiles at each start
        return numba.njit(**_OPTIONS)(function)  # type: ignore[call-overload]
    finally:
        config.CACHE_DIR = usual


def inner(function: Callable[..., Any]) -> Any:
    """A kernel that only other kernels call."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)  # type: ignore[call-overload]


def inline(function: Callable[..., Any]) -> Any:
    """A small inner kernel, compiled into each of its callers."""
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return numba.njit(**options)(function)  # type: ignore[call-overload]
