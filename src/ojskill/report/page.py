"""Putting the page together."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

import numpy as np
from jinja2 import Environment, StrictUndefined

from ojskill.data import Ints
from ojskill.fitted import Fitted
from ojskill.progress import Progress, silent
from ojskill.report import checks, estimates, opening, profiles
from ojskill.results import level_places

SIGNATURE = b"<!doctype html><!-- ojskill report -->"
"""How every report begins, so that no other page is ever overwritten."""

_SCRIPTS = ("vendor/vega.js", "assets/charts.js", "assets/figures.js", "assets/page.js")


def render(fitted: Fitted, chosen: Ints | None = None, notes: Sequence[str] = (), progress: Progress = silent) -> bytes:
    """The page, with a profile of each `chosen` user, or else of the top ones."""
    progress("Summarising the fit", None)
    difficulty = fitted.posterior.difficulty(np.array([0.5]))[:, 0]
    places = level_places(difficulty)
    users = estimates.users(fitted)
    profiled = users.index[: profiles.DEFAULT_COUNT].to_numpy() if chosen is None else chosen
    data = {
        "places": places,
        "users": estimates.ranking(users, difficulty, places),
        "distributions": estimates.distributions(fitted, users),
        "problems": estimates.problems(fitted, places),
        "calibration": checks.calibration(fitted),
        "parameters": checks.parameters(fitted),
        "convergence": checks.convergence(fitted),
        "profiles": profiles.profiles(fitted, profiled, places, progress),
    }
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    scripts = [_read(name) for name in _SCRIPTS]
    page = environment.from_string(_read("assets/page.html.j2")).render(
        data=data,
        opening=opening.opening(fitted, notes, places),
        named=chosen is not None,
        style=_read("assets/page.css"),
        licences=_read("vendor/LICENSES.txt"),
        scripts=scripts,
        hashes=[b64encode(sha256(script.encode()).digest()).decode() for script in scripts],
    )
    return SIGNATURE + b"\n" + page.encode(errors="replace")


def _read(name: str) -> str:
    return files("ojskill.report").joinpath(name).read_text("utf-8")
