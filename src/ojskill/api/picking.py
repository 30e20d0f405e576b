"""From the options of `recommend` and `today` to picks."""

import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypedDict, Unpack

import numpy as np

from ojskill import results, tables
from ojskill.api import sets
from ojskill.api.inputs import Day, Names, names
from ojskill.assemble import locate, problems_by_round
from ojskill.common.options import LEVELS
from ojskill.common.wording import message, quoted, some
from ojskill.data import Catalogue, Ints
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.recommend import Request

LEAST_TO_UPSOLVE = 0.1  # below this chance, a contest's problem is one for another year


class FilterKeywords(TypedDict, total=False):
    """Which problems may be picked, and how they are shown."""

    minutes: float | None  # that the chance allows for an unaided solve; two hours by default
    tags: Names  # keep the problems that have all of these tags
    without_tags: Names  # keep the problems that have none of these
    skip: sets.ProblemSet | None  # what to leave out: a table of problems, or a list of ids, `Path`s and data frames
    only: sets.ProblemSet | None  # the same, but picks come from these alone
    retry: bool  # keep the problems that were tried and not solved
    upsolve: bool  # keep the problems of the rounds that were entered, the latest first
    review: bool  # keep the problems that needed help, or were given up, over two weeks ago
    untouched: bool  # keep the problems that nobody has submitted to
    since: Day | None  # keep the problems released on this day or later
    solved_before: Day | None  # also offer the problems that were first solved before this day
    hide_difficulty: bool  # leave out all that would tell how hard a pick is
    seed: int | None  # another gives another list; by default the day, for a handle or with `until`, and otherwise 0


class PickKeywords(FilterKeywords, total=False):
    """What `recommend` aims at."""

    level: str | None  # "easy", "moderate", "hard" or "any"; "moderate" unless `retry`, `upsolve` or `review`
    chance: float | None  # any other chance to aim at, in place of a level
    n: int  # how many problems to pick; ten by default
    ladder: bool  # grade the set from easy to hard
    team: bool  # aim at `team_chance`, the chance that anyone of the users solves a problem
    fill: bool  # complete a short list with the nearest problems outside the band, as the terminal does


def picks(
    people: People, chosen: Ints, *, each: bool = False, encoding: str | None = None, **options: Unpack[PickKeywords]
) -> results.Picks:
    """Pick one set for the chosen users or, with `each`, a list apiece."""
    if options.get("team") and each:
        raise InputError("--team gives one set for all, and --each a list apiece. Drop one.")
    people, request = filtered(people, encoding, options)
    request = aimed(request, options)
    if request.team and not (request.tags or request.names_its_problems):
        people = replace(people, fitted=_without_exercises(people.fitted))
    groups = list(chosen[:, None]) if each else [chosen]
    return results.picks(people, groups, request, hide_difficulty=options.get("hide_difficulty", False))


def today(
    people: People, user: int, *, encoding: str | None = None, **options: Unpack[FilterKeywords]
) -> results.Today:
    people, request = filtered(people, encoding, options)
    return results.today(people, user, request, hide_difficulty=options.get("hide_difficulty", False))


def filtered(people: People, encoding: str | None, options: FilterKeywords) -> tuple[People, Request]:
    """Make the request that the filters describe. The people gain a note on any listed problem that is unknown."""
    catalogue, since, solved_before = people.catalogue, options.get("since"), options.get("solved_before")
    skipped, unknown = _located(catalogue, sets.ids_in(options.get("skip"), catalogue, encoding))
    if unknown:
        people = people.noted(f"There was no need to skip {some(unknown)}: the fit has no such problem.")
    only = None
    if (listed := options.get("only")) is not None:
        only, unknown = _located(catalogue, sets.ids_in(listed, catalogue, encoding))
        if not only:
            fault = (
                message("There is no problem {ids} here.", ids=some(unknown))
                if unknown
                else message("The list has no problems.")
            )
            raise InputError(fault)
        if unknown:
            people = people.noted(message("The list has problems that are unknown here: {ids}.", ids=some(unknown)))
    now, seed = time.time() if people.day is None else people.day, options.get("seed")
    if running := [each.round for each in people.begun if each.closes > now]:
        people = people.noted(message("No pick is from {names}, which is being sat.", names=some(running)))
    request = Request(
        minutes=people.fitted.time_allowed(options.get("minutes")),
        seed=_seed_of(people) if seed is None else seed,
        tags=names(options.get("tags", ())),
        without_tags=names(options.get("without_tags", ())),
        skip=skipped,
        held_back=[at for name in running for at in problems_by_round(catalogue)[name]],
        only=only,
        since=None if since is None else tables.parse_day_start(since),
        until=people.day if people.is_past else None,
        solved_before=None if solved_before is None else tables.parse_day_start(solved_before),
        retry=options.get("retry", False),
        upsolve=options.get("upsolve", False),
        review=options.get("review", False),
        untouched=options.get("untouched", False),
    )
    return people, request


def aimed(request: Request, options: PickKeywords) -> Request:
    """Add what `recommend` aims at to the request that the filters made."""
    level, chance = options.get("level"), options.get("chance")
    return replace(
        request,
        chance=_aim(level, chance, "any" if request.retry or request.upsolve or request.review else "moderate"),
        least_chance=LEAST_TO_UPSOLVE if level is None and chance is None else 0,
        count=options.get("n", request.count),
        ladder=options.get("ladder", False),
        team=options.get("team", False),
        fill=options.get("fill", False),
    )


def _located(catalogue: Catalogue, ids: list[str]) -> tuple[list[int], list[str]]:
    """Find each listed problem once, and the ids that are unknown."""
    places = locate(catalogue, ids)
    return np.unique(places[places >= 0]).tolist(), [name for name, at in zip(ids, places, strict=True) if at < 0]


def _seed_of(people: People) -> int:
    """The day asked about as a number, such as 20260131. Today is the local day, as it is on the page."""
    if people.day is None:
        return 0
    return int(f"{datetime.fromtimestamp(people.day // 1, UTC if people.is_past else None):%Y%m%d}")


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
