"""Putting the page together."""

from base64 import b64encode
from hashlib import sha256

import numpy as np

from ojskill import results
from ojskill.common.progress import Progress, silent
from ojskill.data import Ints
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.judges import JUDGES
from ojskill.report import checks, estimates, opening, persons, profiles, templates

SIGNATURE = b"<!doctype html><!-- ojskill report -->"
"""How every report begins, so that no other page is ever overwritten."""

_SCRIPTS = (templates.STATIC / "vendor/vega.js", templates.FOLDER / "assets/bundle.js")
_ANONYMOUS = "This page is anonymous: it holds no handle, ranking or profile."


def render(
    people: People,
    chosen: Ints | None = None,
    progress: Progress = silent,
    *,
    anonymous: bool = False,
    framed: bool = False,
) -> bytes:
    """Make the page, with a profile of each `chosen` user or else of the top ones. An `anonymous` page has none.

    A `framed` page is for a notebook. It goes straight to the charts, and makes few profiles, since its reader waits.
    """
    if anonymous and chosen is not None:
        raise InputError("An anonymous report has no profiles. Drop --anonymous, or else --users and --roster.")
    progress("Summarising the fit", None)
    difficulty = people.fitted.difficulty
    levels = results.LevelFormat.of(people.fitted)
    users = estimates.users(people)
    named = users[:0] if anonymous else users
    most = profiles.FRAMED_COUNT if framed else profiles.DEFAULT_COUNT
    profiled = named.index[:most].to_numpy() if chosen is None else chosen
    compared = chosen is not None and 1 < len(np.unique(chosen)) <= persons.MOST_MEMBERS
    data = {
        "site": judge.site_title if (judge := JUDGES.get(people.fitted.bank_of)) else "",
        "ratingColours": judge.rating_colours if judge else (),
        "places": levels.places,
        "users": estimates.ranking(named, difficulty, levels),
        "group": persons.group(people, results.users(people, chosen), levels) if compared else None,
        "distributions": estimates.distributions(people, users, levels),
        "problems": estimates.problems(people.fitted, levels),
        "calibration": checks.calibration(people),
        "parameters": checks.parameters(people),
        "convergence": checks.convergence(people),
        "profiles": profiles.profiles(people, profiled, levels, progress),
    }
    # The notes on reading name handles, such as those left out, and files, which may be named after people.
    read = (
        [*people.fitted.origin.provenance, _ANONYMOUS]
        if anonymous
        else list(
            dict.fromkeys([*people.fitted.bank_notes, *people.notes, *people.skill_notes, *people.fitted.origin.notes])
        )
    )
    scripts = [path.read_text("utf-8") for path in _SCRIPTS]
    template = templates.environment().get_template("assets/page.html.j2")
    page = template.render(
        data=data,
        opening=opening.opening(people, read, levels),
        user_count=len(users),
        named=chosen is not None,
        framed=framed,
        untitled=_untitled(people.fitted),
        style=_read("shared/style.css") + _read("report/page.css"),
        licences=_read("vendor/LICENSES.txt"),
        scripts=scripts,
        hashes=[b64encode(sha256(script.encode()).digest()).decode() for script in scripts],
    )
    return SIGNATURE + b"\n" + page.encode(errors="replace")


def notes_on(people: People) -> tuple[str, ...]:
    """What whoever makes the page should know before sharing it, such as who or what is missing from it."""
    return (*people.notes, *people.skill_notes, *_untitled(people.fitted))


def _untitled(fitted: Fitted) -> list[str]:
    if not fitted.bank_of or any(fitted.catalogue.title):
        return []
    return [
        "The problems have no titles, since those come from the judge's catalogue. "
        f"Run `ojskill fetch {fitted.bank_of}` once, and then make the report again."
    ]


def _read(name: str) -> str:
    return (templates.STATIC / name).read_text("utf-8")
