"""`@kernel`: how every simulator function is compiled.

Numba's own cache keeps a stale caller when a callee or a constant in another module changes. So
kernels are cached in a folder named after all the simulators' sources.
"""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])
_config: Any = numba.config  # its settings are made at run time


def kernel(function: Function) -> Function:
    """Compile `function` on first use, without the GIL, and keep the result on disk."""
    usual_folder = _config.CACHE_DIR
    # Numba reads the setting as it decorates; other people's functions keep their own folder.
    _config.CACHE_DIR = str(cache_folder())
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    finally:
        _config.CACHE_DIR = usual_folder


@cache
def cache_folder() -> Path:
    # Numba would also serve unchecked code to a run that asks for bounds checks.
    digest = hashlib.sha256(f"boundscheck={bool(_config.BOUNDSCHECK)}".encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("evarium")
    return Path(root, "kernels", digest.hexdigest()[:16])
