"""How long-running work tells its caller where it is, without printing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[str, float | None], None]
"""Called with what is being done, and the share of it that is finished (None if unknown)."""


def silent(stage: str, share: float | None) -> None:
    """The `Progress` that shows nothing."""


_waiting_for_compilation: list[Callable[[], None]] = []


@contextmanager
def on_compiling(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` the first time in this block that a kernel is not found in the cache."""
    _waiting_for_compilation.append(announce)
    try:
        yield
    finally:
        _waiting_for_compilation.clear()


def compiling() -> None:
    """Report that a kernel is being compiled. It is defined here, so that `on_compiling` need not import numba."""
    if _waiting_for_compilation:
        _waiting_for_compilation.pop()()
