"""Problem difficulty, user skill and practice picks from who solved what on an online judge."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ojskill.errors import ConvergenceError, InputError, OjskillError, ServiceError

if TYPE_CHECKING:
    from ojskill.api.evaluation import evaluate
    from ojskill.api.fit import Fit, fit, load
    from ojskill.api.simulation import simulate
    from ojskill.banks.update import update
    from ojskill.fetching import fetch

__all__ = [
    "ConvergenceError",
    "Fit",
    "InputError",
    "OjskillError",
    "ServiceError",
    "evaluate",
    "fetch",
    "fit",
    "load",
    "simulate",
    "update",
]

# Imported on first use, so that `ojskill --help` does not wait for numba and pandas.
_HOMES = {
    "Fit": "api.fit",
    "fit": "api.fit",
    "load": "api.fit",
    "evaluate": "api.evaluation",
    "fetch": "fetching",
    "simulate": "api.simulation",
    "update": "banks.update",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ojskill' has no attribute {name!r}")
    return getattr(import_module(f"ojskill.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
