"""Which problems a request rules out, and what to say when too few are left."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from ojskill.common.constants import GAVE_UP, HELPED, SKIP
from ojskill.common.wording import Message, joined, message, plural, quoted, some
from ojskill.data import Bools, Catalogue, Floats, History, Ints
from ojskill.errors import InputError
from ojskill.model.attempts import attempts_of
from ojskill.model.contests import when_entered
from ojskill.recommend.candidates import Candidates, once_per_group
from ojskill.recommend.request import Request
from ojskill.recommend.review import REST_SECONDS, setbacks

SOLVED, SKIPPED = message("already solved"), message("skipped")

Rules = dict[Message, Bools]
"""The problems that each rule takes away. A rule's key is a phrase for a note, as in "12 already solved"."""


@lru_cache(maxsize=65_536)  # a list for each of many users reads the same cells again and again
def tags_in(cell: str) -> tuple[str, ...]:
    return tuple(sorted({tag.strip().casefold() for tag in cell.split("|")} - {""}))


def exclusions(candidates: Candidates, users: Ints, request: Request) -> Rules:
    data, history = candidates.data, candidates.data.history
    solved, tried, touched, skipped = (np.zeros(len(data.catalogue), dtype=bool) for _ in range(4))
    for entries in map(history.entries, users):
        problem, done = history.problem[entries], history.solved[entries]
        touched[problem] = True
        if request.solved_before is not None:
            done = done & ~(history.solve_time[entries] < request.solved_before)  # undated ones stay solved
        solved[problem[done]] = True
    marks = history.marks.only(np.isin(history.marks.user, users))
    skipped[[*request.skip, *marks.problem[marks.kind == SKIP]]] = True

    rules = {SOLVED: solved, SKIPPED: skipped}
    if request.held_back:
        rules[message("in a running contest")] = candidates.flagged(request.held_back)
    if request.review:
        due = candidates.flagged(setbacks(candidates, users).due)
        rules |= {SOLVED: solved & ~due, message("not due for review"): ~due}
    if request.only is not None:
        rules[message("not on the list")] = ~candidates.flagged(request.only)
    if request.until is not None:
        rules[message("released later")] = (candidates.debuts > request.until) & ~touched
    if request.retry:
        for user in users:
            tried[_failures(history, user)[0]] = True
        rules[message("never tried")] = ~tried
    if request.untouched:
        rules[message("already tried")] = touched
    if request.upsolve:
        if not candidates.contests.numbers:
            raise InputError(
                "--upsolve needs contests, and these problems are in none. "
                "Fit again with a `contest` column in --problems."
            )
        rules[message("not in a contest that was entered")] = np.isnan(last_entered(candidates, users))
    if request.since is not None:
        if np.isnan(candidates.debuts).all():
            raise InputError(
                "--since needs dates, and these problems have none. "
                "Fit again with a `released` column in --problems, or with times in the solves."
            )
        rules[message("released earlier")] = candidates.debuts < request.since
        rules[message("without a date")] = np.isnan(candidates.debuts)
    for tag in request.tags:
        rules[message("not tagged {tag}", tag=quoted(tag))] = ~_tagged(data.catalogue, tag)
    for tag in request.without_tags:
        rules[message("tagged {tag}", tag=quoted(tag))] = _tagged(data.catalogue, tag)
    # A request without a chance is a forecast of the next solves, and the others ask for failed problems.
    if request.chance is not None and not (request.retry or request.upsolve or request.review):
        words = message("resting after a failure")
        rules[words.in_terminal(f"{words}, which --retry lists")] = resting(candidates, users)
    return rules


@once_per_group
def resting(candidates: Candidates, users: Ints) -> Bools:
    """The problems that a member failed recently. A failure without a time may have been yesterday's."""
    recent = np.zeros(len(candidates.offered), dtype=bool)
    for user in users:
        problem, time = _failures(candidates.data.history, user)
        recent[problem[~(time <= candidates.now(user) - REST_SECONDS)]] = True
    return recent


def _failures(history: History, user: int) -> tuple[Ints, Floats]:
    """The problem and the time of each failed submission, mark or lapsed attempt, on problems still unsolved."""
    own = history.select(np.array([user]))
    stops = own.marks.only(np.isin(own.marks.kind, [GAVE_UP, HELPED]))
    lapsed = [attempt for attempt in attempts_of(own) if attempt.ending == "lapsed"]
    problem = np.concatenate([own.problem, stops.problem, np.array([each.problem for each in lapsed], dtype=int)])
    time = np.concatenate([np.fmax(own.first_time, own.last_try), stops.time, [each.ended for each in lapsed]])
    unsolved = ~np.isin(problem, own.problem[own.solved])
    return problem[unsolved], time[unsolved]


@once_per_group
def last_entered(candidates: Candidates, users: Ints) -> Floats:
    """When a member last entered a contest that held each problem: NaN for never, and -inf where no time tells."""
    members, contests = candidates.data.history.select(np.unique(users)), candidates.contests
    if not contests.numbers:
        return np.full(len(candidates.offered), np.nan)
    timed, untimed = (
        when_entered(members, contests, candidates.difficulty[:, 1], timed=each) for each in (True, False)
    )
    return np.fmax(timed, untimed)


def caveats(candidates: Candidates, users: Ints, request: Request, picked: Ints) -> list[str]:
    """Warn if a pick passed a filter on weaker evidence than the filter's name promises."""
    notes: list[str] = []
    if request.upsolve and np.isinf(last_entered(candidates, users)[picked]).any():
        notes.append(
            message("Where a contest or a submission has no time, any submission to the contest counts as entering it.")
        )
    if request.since is not None and np.isnan(candidates.data.catalogue.released[picked]).any():
        notes.append(
            message("A problem without a release date is dated by the first submission to it in the fitted log.")
        )
    return notes


def shortfall(request: Request, found: int, pool: Bools, where: str, losses: list[str]) -> Message:
    """Say how many picks there are, how many problems the `pool` had, and which rules took the others."""
    outcome = (
        message("Only {found} of {count} picks", found=found, count=request.count) if found else message("No picks")
    )
    supply = plural("{count:,} problem {where}", "{count:,} problems {where}", int(pool.sum()), where=where)
    if losses:
        supply = message("{problems} ({losses})", problems=supply, losses=joined("; ", losses))
    return message("{outcome}: the judge has {problems}.", outcome=outcome, problems=supply)


def apply(rules: Rules, pool: Bools) -> tuple[Bools, list[str]]:
    """Give what is left of the pool, and a phrase on how many problems each rule took from it in turn."""
    losses: list[str] = []
    for words, excluded in rules.items():
        if lost := np.count_nonzero(pool & excluded):
            losses.append(message("{count:,} {excluded}", count=lost, excluded=words))
        pool = pool & ~excluded
    return pool, losses


def _tagged(catalogue: Catalogue, tag: str) -> Bools:
    wanted = tag.strip().casefold()
    tagged = np.array([wanted in tags_in(cell) for cell in catalogue.tags], dtype=bool)
    if not tagged.any():
        raise InputError(f"No problem is tagged {quoted(tag)}. {_tag_hint(wanted, catalogue.tags)}")
    return tagged


def _tag_hint(wanted: str, cells: Iterable[str]) -> str:
    known = sorted({tag for cell in cells for tag in tags_in(cell)})
    if not known:
        return "These problems have no tags; give a table with a tags column to --problems."
    if close := get_close_matches(wanted, known) or [tag for tag in known if wanted in tag][:3]:
        return f"Did you mean {' or '.join(map(quoted, close))}?"
    return f"The tags are {some(known, 40)}."
