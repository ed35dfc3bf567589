"""The decorators that compile kernels, and a disk cache for them that cannot go stale.

Reference counting makes the search four times slower, so kernels are compiled without it. They
cannot allocate (slicing is fine): Python owns every array. `SLT_BOUNDSCHECK=1` checks indices.
"""

import hashlib
import os
import pickle
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, compiler, runtime, serialize

from slt.core.files import cache_folder, replacing
from slt.core.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

_BOUNDSCHECK = os.environ.get("SLT_BOUNDSCHECK") == "1"
_OPTIONS = {"nogil": True, "error_model": "numpy", "boundscheck": _BOUNDSCHECK}
_KEPT_SECONDS = 7 * 24 * 3600  # Another installation may be using the kernel of other sources.
_IMPORT = re.compile(rb"^from (slt[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """An entry point, callable from Python. It releases the GIL and is cached on disk."""
    dispatcher = numba.njit(_nrt=False, no_cfunc_wrapper=True, **_OPTIONS)(function)
    dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def subroutine(function: Function) -> Function:
    """A function that only other compiled code may call: it has no Python wrapper."""
    return cast(Function, _internal(function, forceinline=False))


def inline(function: Function) -> Function:
    """A subroutine of an innermost loop, always inlined."""
    return cast(Function, _internal(function, forceinline=True))


def _internal(function: Function, forceinline: bool) -> Any:
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    dispatcher = numba.njit(_nrt=False, forceinline=forceinline, **wrappers, **_OPTIONS)(function)
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: resolve(tuple(map(_widened, given)), named)
    return dispatcher


def _widened(argument: Any) -> Any:
    """Numba would compile a function anew for each width of integer, and for each constant."""
    plain = numba.types.unliteral(argument)
    is_narrow = isinstance(plain, numba.types.Integer) and plain.bitwidth < 64
    return numba.int64 if is_narrow else plain


class _KernelCache(caching.NullCache):
    """One file per kernel and signature, named by all that the machine code depends on.

    Numba's own cache looks only at the kernel's file, so it misses a change in a callee, and its
    index can be corrupted by two processes that compile at once.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        # Read now: by the first call, an upgrade may have replaced the files that were imported.
        self._sources = _source_digest(function.__module__)
        self._name = f"{function.__module__}.{function.__qualname__}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        path, content = self._path(signature, context.codegen()), b""
        with suppress(OSError):
            content = path.read_bytes()
        checksum, _, payload = content.partition(b"\n")
        if checksum != _checksum(path, payload):  # Damaged machine code would crash, or worse.
            _announce_compiling()
            return None
        # Numba would also load its whole typing library here, which only compiling needs.
        runtime.rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            return  # It holds addresses of this process.
        path = self._path(signature, compiled.codegen)
        with suppress(OSError):  # Without a cache the kernel still runs.
            path.parent.mkdir(parents=True, exist_ok=True)
            payload = serialize.dumps(compiled._reduce())
            with replacing(path) as draft:
                draft.write_bytes(_checksum(path, payload) + b"\n" + payload)
            for old in path.parent.iterdir():
                is_aged = old.stat().st_mtime < time.time() - _KEPT_SECONDS
                if is_aged and not old.name.startswith(self._sources):
                    old.unlink()

    def _path(self, signature: Any, codegen: Any) -> Path:
        versions = (numba.__version__, np.__version__, sys.version)
        variant = _digest(repr((signature, codegen.magic_tuple(), versions, _OPTIONS)).encode())
        return cache_folder() / "kernels" / self._name / f"{self._sources}-{variant}"


def _checksum(path: Path, payload: bytes) -> bytes:
    """It covers the name too, so that no kernel is taken for another."""
    return _digest(f"{path.parent.name}/{path.name}".encode() + payload).encode()


@cache
def _announce_compiling() -> None:
    log.info("Compiling kernels for this machine. This happens once, and takes some seconds.")


@cache
def _source_digest(module: str) -> str:
    """A digest of a module's source, and that of every module of ours that it imports, in turn."""
    sources: dict[str, bytes] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in sources:
            sources[name], imported = _read_module(name)
            pending += imported
    return _digest(b"\0".join(sources[name] for name in sorted(sources)))


@cache
def _read_module(name: str) -> tuple[bytes, list[str]]:
    """A loaded module's source, and the names of the modules that it may be importing."""
    file = getattr(sys.modules.get(name), "__file__", None)
    source = Path(file).read_bytes() if file else b""
    imported = []
    for package, members in _IMPORT.findall(source):
        imported.append(package.decode())
        imported += [f"{package.decode()}.{m.decode()}" for m in re.findall(rb"\w+", members)]
    return source, [name for name in imported if name in sys.modules]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
