"""From the options of `recommend` to picks."""

from dataclasses import replace
from typing import TypedDict, Unpack

import numpy as np

from ojskill import results, tables
from ojskill.api import sets
from ojskill.api.inputs import Day, Names, names
from ojskill.assemble import locate
from ojskill.common.options import LEVELS
from ojskill.common.wording import quoted, some
from ojskill.data import Ints
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.recommend import Request


class PickKeywords(TypedDict, total=False):
    """What to pick, and how."""

    level: str | None  # "easy", "moderate", "hard" or "any"; by default "moderate", or "any" with `retry`
    chance: float | None  # any other chance to aim at, in place of a level
    minutes: float | None  # that the chance allows for an unaided solve; two hours by default
    n: int  # how many problems to pick; ten by default
    ladder: bool  # grade the set from easy to hard
    tags: Names  # keep the problems that have all of these tags
    without_tags: Names  # keep the problems that have none of these
    team: bool  # aim at `team_chance`, the chance that anyone of the users solves a problem
    skip: sets.ProblemSet | None  # what to leave out: a table of problems, or a list of ids, `Path`s and data frames
    retry: bool  # keep the problems that were tried and not solved
    upsolve: bool  # keep the problems of the rounds that were entered
    untouched: bool  # keep the problems that nobody has submitted to
    since: Day | None  # keep the problems released on this day or later
    solved_before: Day | None  # also offer the problems that were first solved before this day
    fill: bool  # complete a short list with the nearest problems outside the band, as the terminal does
    hide_difficulty: bool  # leave out all that would tell how hard a pick is
    seed: int  # another seed gives another list


def picks(
    people: People, chosen: Ints, *, each: bool = False, encoding: str | None = None, **options: Unpack[PickKeywords]
) -> results.Picks:
    """Pick one set for the chosen users or, with `each`, a list apiece."""
    if options.get("team") and each:
        raise InputError("--team gives one set for all, and --each a list apiece. Drop one.")
    skipped = sets.ids_in(options.get("skip"), encoding)
    places, since, solved_before = locate(people.catalogue, skipped), options.get("since"), options.get("solved_before")
    request = Request(
        chance=_aim(options.get("level"), options.get("chance"), "any" if options.get("retry") else "moderate"),
        minutes=people.fitted.time_allowed(options.get("minutes")),
        count=options.get("n", Request.count),
        seed=options.get("seed", 0),
        tags=names(options.get("tags", ())),
        without_tags=names(options.get("without_tags", ())),
        skip=places[places >= 0].tolist(),
        since=None if since is None else tables.parse_day_start(since),
        solved_before=None if solved_before is None else tables.parse_day_start(solved_before),
        retry=options.get("retry", False),
        upsolve=options.get("upsolve", False),
        untouched=options.get("untouched", False),
        ladder=options.get("ladder", False),
        team=options.get("team", False),
        fill=options.get("fill", False),
    )
    if request.team and not (request.tags or request.retry):
        people = replace(people, fitted=_without_exercises(people.fitted))
    groups = list(chosen[:, None]) if each else [chosen]
    found = results.picks(people, groups, request, hide_difficulty=options.get("hide_difficulty", False))
    if unknown := [name for name, place in zip(skipped, places, strict=True) if place < 0]:
        note = f"There was no need to skip {some(unknown)}: the fit has no such problem."
        return replace(found, notes=(*found.notes, note))
    return found


def _aim(level: str | None, chance: float | None, default: str) -> float | None:
    if chance is not None and level is not None:
        raise InputError("Give a level or a chance, not both.")
    if level is not None and level not in LEVELS:
        raise InputError(f"There is no level {quoted(level)}. Choose from {', '.join(LEVELS)}.")
    return LEVELS[level or default] if chance is None else chance


def _without_exercises(fitted: Fitted) -> Fitted:
    """Stop offering the exercises of the judge's courses, unless the fit has nothing else."""
    if not fitted.judge:
        return fitted
    offered = fitted.offered & ~np.array(list(map(fitted.judge.is_exercise, fitted.catalogue.ids)), dtype=bool)
    return replace(fitted, offered=offered) if offered.any() else fitted
