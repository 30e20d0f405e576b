"""Which modules a page's script needs, so that a browser can ask for them all at once."""

import posixpath
import re
from functools import cache

from ojskill.report.templates import STATIC

_IMPORT = re.compile(r'^import [^;]*"([^"]+)";$', re.MULTILINE)


@cache
def imported_by(script: str) -> tuple[str, ...]:
    """Every module that this one imports, directly or not. Paths start from the static folder."""
    named = _IMPORT.findall((STATIC / script).read_text("utf-8"))
    direct = [posixpath.normpath(f"{script}/../{name}") for name in named]
    return tuple(dict.fromkeys(module for each in direct for module in (each, *imported_by(each))))
