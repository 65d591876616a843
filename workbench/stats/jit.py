"""The one decorator for compiled loops."""

import functools
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from workbench.core.log import logger
from workbench.core.version import compute_source_digest

# All compiled code is in this package. It is hashed on import, so that the key describes the code that is running.
SOURCE_KEY = compute_source_digest(Path(__file__).parent)[:12]

_lock = threading.Lock()


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with numba on first call: cached on disk, and free of the GIL."""
    return cast(Function, _Lazy(function))


def compiled_sums[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compiled`, but free to add in any order, which lets a loop of running sums vectorise."""
    return cast(Function, _Lazy(function, "reassoc"))


def compiled_in_place[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compiled`, for code that makes no array. Its calls and slices then skip reference counting."""
    return cast(Function, _Lazy(function, _nrt=False))


def compiled_part[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compiled_in_place`, for a function that only compiled code calls. It compiles much sooner."""
    return cast(Function, _Lazy(function, _nrt=False, no_cpython_wrapper=True))


def instruction(build: Callable[..., Any]) -> Any:
    """A machine instruction for compiled code. `build` takes numba's types, and returns an intrinsic's definition."""
    return _Instruction(build)


class _Instruction:
    def __init__(self, build: Callable[..., Any]) -> None:
        self._build = build

    @functools.cached_property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target
        from numba.extending import intrinsic

        self._intrinsic = intrinsic(self._build(_numba().types))
        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(self._intrinsic)


class _Lazy:
    """Stands in for numba's dispatcher, so that importing this package never imports numba."""

    def __init__(self, function: Callable[..., Any], *liberties: str, **options: bool) -> None:
        self._function, self._liberties, self._options, self._dispatcher = function, liberties, options, None

    def _load(self) -> Any:
        with _lock:
            self._dispatcher = self._dispatcher or _dispatcher(self._function, self._liberties, self._options)
        return self._dispatcher

    def __call__(self, *arguments: Any) -> Any:
        return (self._dispatcher or self._load())(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """Lets one compiled function call another."""
        return self._load()._numba_type_


def _dispatcher(function: Callable[..., Any], liberties: tuple[str, ...], given: dict[str, bool]) -> Any:
    numba = _numba()
    # Only the order of operations may change, so NaN and infinity keep their meaning.
    options = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"contract", *liberties},
        "no_cfunc_wrapper": True,
        **given,
    }
    dispatcher = numba.njit(function, **options)
    if "no_cpython_wrapper" not in given:
        with suppress(RuntimeError):  # No cache directory is writable.
            dispatcher._cache = _create_cache_class()(function)  # As `cache=True` does with numba's own class.
    return dispatcher


@functools.cache
def _create_cache_class() -> Any:
    """Key numba's cache by `SOURCE_KEY`. Its own key covers a function's file, but not the files of its callees."""
    from numba.core.caching import CompileResultCacheImpl, FunctionCache

    class SourceKeyedCacheImpl(CompileResultCacheImpl):
        def get_filename_base(self, fullname: str, abiflags: str) -> str:
            return f"{super().get_filename_base(fullname, abiflags)}.{SOURCE_KEY}"

    class SourceKeyedCache(FunctionCache):
        _impl_class = SourceKeyedCacheImpl

        def load_overload(self, signature: Any, target_context: Any) -> Any:
            try:
                return super().load_overload(signature, target_context)
            except Exception:  # Unpickling a damaged file can raise anything. The function is compiled again.
                with suppress(OSError):
                    self.flush()
                return None

        def save_overload(self, signature: Any, result: Any) -> None:
            with suppress(OSError):  # A full disk costs only the cache.
                super().save_overload(signature, result)
                function_name = self._impl.filename_base.partition("-")[0]
                for path in Path(self.cache_path).glob(f"{function_name}-*.nb[ic]"):
                    if SOURCE_KEY not in path.name:
                        path.unlink()

    return SourceKeyedCache


@functools.cache
def _numba() -> Any:
    import numba
    import numba.core.event

    class Announcer(numba.core.event.Listener):
        announced = False

        def on_start(self, event: Any) -> None:
            if not self.announced and event.data["dispatcher"].py_func.__module__.startswith("workbench."):
                self.announced = True
                logger.warning("Compiling code on its first use here; later runs skip this.")

        def on_end(self, event: Any) -> None:
            pass

    numba.core.event.register("numba:compile", Announcer())
    return numba
