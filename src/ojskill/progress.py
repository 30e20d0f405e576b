"""How long-running work tells its caller where it is, without printing."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""Called with what is being done, and the share of it that is finished (None if unknown)."""


def silent(stage: str, share: float | None) -> None:
    """The `Progress` that shows nothing."""
