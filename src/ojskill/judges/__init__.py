"""The online judges that ojskill can fetch from. Each is one module of this package, which defines a `JUDGE`.

These modules only describe a judge and parse its replies. The package `fetching` makes the requests.
"""

import pkgutil
from collections.abc import Mapping
from importlib import import_module

from ojskill.common.wording import quoted
from ojskill.errors import InputError
from ojskill.judges.judge import Judge

_MODULES = [import_module(module.name) for module in pkgutil.iter_modules(__path__, f"{__name__}.")]
JUDGES: Mapping[str, Judge] = {module.JUDGE.name: module.JUDGE for module in _MODULES if hasattr(module, "JUDGE")}


def judge_named(name: str) -> Judge:
    if name.lower() not in JUDGES:
        raise InputError(f"There is no judge {quoted(name)}. Choose from {', '.join(JUDGES)}.")
    return JUDGES[name.lower()]
