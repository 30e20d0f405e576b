"""Compiling kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from ojskill.common import progress

Function = TypeVar("Function", bound=Callable[..., Any])

# These speed up arithmetic, but keep infinities and NaN meaningful. Sums may not be reordered, since freshly compiled
# code and cached code then round differently, and one seed gives two chains.
_FAST_MATH = {"contract", "arcp", "nsz"}
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": _FAST_MATH, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code for later runs."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # numba found no folder that it may write its cache to
        return cast(Function, numba.njit(**_OPTIONS)(function))


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        progress.compiling()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompileListener())
