"""How numba compiles this project's kernels, and where it keeps them.

Kernels release the GIL and never allocate. Without numba's reference counts, which threads would
fight over, a named tuple of arrays costs nothing to pass around; callers supply scratch space.
"""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

OPTIONS: Any = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CONFIG: Any = numba.config
_KERNEL_WORDS = (b"numba", b"compute.kernels", b"@scoring_kernel")


def cache_folder(package: Path) -> Path:
    """A folder named for all kernels' source: numba alone misses a change in a called kernel."""
    digest = hashlib.sha256(b"checked" if _CONFIG.BOUNDSCHECK else b"")
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if any(word in source for word in _KERNEL_WORDS) or path.stem == "limits":
            digest.update(source)
    root = _CONFIG.CACHE_DIR or user_cache_path("k2ga", appauthor=False)
    return Path(root, "kernels-" + digest.hexdigest()[:16])


_CACHE_FOLDER = cache_folder(Path(__file__).parents[1])


def kernel(function: Any, keep: bool = True) -> Any:
    """A kernel that Python calls. If kept, it compiles once and then loads from disk."""
    usual, _CONFIG.CACHE_DIR = _CONFIG.CACHE_DIR, str(_CACHE_FOLDER)
    try:
        compiled = numba.njit(cache=keep, **OPTIONS)(function)
    except RuntimeError:  # no folder can be written, so it compiles at each start
        return kernel(function, keep=False)
    finally:
        _CONFIG.CACHE_DIR = usual
    if keep:
        name = f"{Path(function.__code__.co_filename).stem}.{function.__qualname__}"
        compiled.compile = _sealed(compiled.compile, Path(compiled.stats.cache_path), name)
    return compiled


def _sealed(load_or_compile: Callable[[Any], Any], folder: Path, name: str) -> Callable[[Any], Any]:
    """Keep a checksum of a kernel's files, and delete them if they stop matching it.

    Numba trusts its files: damage ends in a traceback at best, and in wrong machine code at worst.
    """
    seal = folder / f"{name}.crc"

    def files() -> list[Path]:
        return sorted(folder.glob(f"{name}-*.nb[ic]"))

    def checksums() -> bytes:
        return repr([zlib.crc32(path.read_bytes()) for path in files()]).encode()

    def checked(signature: Any) -> Any:
        with global_compiler_lock:
            sealed = None
            with suppress(OSError):
                sealed = seal.read_bytes()
            with suppress(OSError):
                for path in files() if sealed != checksums() else ():
                    path.unlink(missing_ok=True)
            result = load_or_compile(signature)
            with suppress(OSError):
                if (now := checksums()) != sealed:
                    seal.write_bytes(now)
            return result

    return checked


def inner(function: Callable[..., Any]) -> Any:
    """A kernel that only other kernels call."""
    return numba.njit(**OPTIONS | {"no_cpython_wrapper": True})(function)


def inline(function: Callable[..., Any]) -> Any:
    """A small inner kernel, compiled into each of its callers."""
    options = OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return numba.njit(**options)(function)


def pasted(function: Callable[..., Any]) -> Any:
    """An inner kernel that is compiled only as part of its callers.

    Numba compiles all that a kernel calls once more for each layer, so a thin layer over a large
    kernel is best not to be one.
    """
    return numba.njit(inline="always", **OPTIONS)(function)
