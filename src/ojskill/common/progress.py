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
    """The kernels' side of `on_compiling`, so that work without kernels never loads their compiler."""
    if _waiting_for_compilation:
        _waiting_for_compilation.pop()()
