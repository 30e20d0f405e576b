"""One list of picks, for a user or a group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ojskill.common.wording import message, plural, some
from ojskill.data import Floats, Ints
from ojskill.recommend import appeal, filters, reasons, review
from ojskill.recommend.band import Bands, Option
from ojskill.recommend.candidates import Candidates, once_per_group
from ojskill.recommend.reasons import Reason
from ojskill.recommend.request import Request
from ojskill.recommend.sequels import Sequels
from ojskill.recommend.team import team_chance

FEW_SOLVES = 5


@dataclass(frozen=True)
class Selection:
    """The problems that were chosen for one user or group, and what to say about them."""

    problems: Ints  # positions in the catalogue: best first, or easiest first on a ladder
    chances: Floats  # (member, pick); NaN for a problem that the model cannot rate
    reasons: tuple[Reason, ...]
    blind_reasons: tuple[Reason, ...]  # without chance, difficulty, solver count or topic
    shortfall: tuple[str, ...]  # notes on why the list is as long as it is
    caveats: tuple[str, ...]  # notes on how far its chances and filters can be trusted
    better_option: Option | None  # one that gives more picks, if these fell short

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.shortfall, *self.caveats)


class Found(NamedTuple):
    """Some problems in order, and what to say of their number."""

    problems: Ints
    outside: Sequence[int] = ()  # those of them that miss the band
    shortfall: Sequence[str] = ()
    better_option: Option | None = None


def find(candidates: Candidates, users: Ints, request: Request) -> Found:
    """Choose problems that none of `users` has solved, by their chance as a group."""
    if request.chance is None:
        found = _first_of(candidates, users, request, ranked(candidates, users, request))
    else:
        bands = bands_of(candidates, users, request)
        in_order = (
            _by_contest(candidates, users, request, np.flatnonzero(bands.allowed & bands.within(request.chance)))
            if request.upsolve
            else None
        )
        found = _near(bands, request.chance, in_order)
    if not request.ladder:
        return found
    graded = found.problems[np.argsort(-_chance(candidates, users, request, found.problems), kind="stable")]
    sequels = Sequels.of(candidates, users, request, filters.exclusions(candidates, users, request))
    return found._replace(problems=sequels.among(graded).ordered(graded))


def bands_of(candidates: Candidates, users: Ints, request: Request) -> Bands:
    rules, chance = filters.exclusions(candidates, users, request), np.full(len(candidates.offered), np.nan)
    chance[candidates.offered] = _together(request, _offered_chances(candidates, users, request.minutes))
    allowed, sequels = filters.apply(rules, candidates.offered)[0], Sequels.of(candidates, users, request, rules)
    return Bands(candidates, request, chance, appeal.merit(candidates, users), rules, allowed, sequels)


def ranked(candidates: Candidates, users: Ints, request: Request) -> Ints:
    """Order all that the filters leave: reviews by their wait, upsolving by contest, and the rest by uptake."""
    rules = filters.exclusions(candidates, users, request)
    allowed = filters.apply(rules, candidates.offered)[0]
    if request.review:
        due = review.setbacks(candidates, users).due
        return pd.unique(due[allowed[due]])
    if request.upsolve:
        return _by_contest(candidates, users, request, np.flatnonzero(allowed))
    sequels = Sequels.of(candidates, users, request, rules)
    left = np.flatnonzero(sequels.reachable(allowed))
    likeliest = left[np.argsort(-appeal.uptake(candidates, users)[left], kind="stable")]
    return np.append(sequels.ordered(likeliest[: request.count]), likeliest[request.count :])


def _by_contest(candidates: Candidates, users: Ints, request: Request, problems: Ints) -> Ints:
    """Put the latest contest first, and within it the likeliest problem."""
    chance = _chance(candidates, users, request, problems)
    order = np.lexsort((-chance, -filters.last_entered(candidates, users)[problems]))
    return problems[order[~(chance[order] < request.least_chance)]]


def _first_of(candidates: Candidates, users: Ints, request: Request, problems: Ints) -> Found:
    problems = pd.unique(problems)
    if len(problems) > request.count and (request.retry or request.review):
        verb = "review" if request.review else "retry"
        note = f"There are {len(problems):,} problems to {verb}; -n {len(problems)} lists them all."
        return Found(problems[: request.count], shortfall=[note])
    if len(problems) >= request.count or (request.review and len(problems)):
        return Found(problems[: request.count])
    if request.review:
        return Found(
            problems,
            shortfall=[message("Nothing is due for review. A problem comes back two weeks after help or giving up.")],
        )
    left, losses = filters.apply(filters.exclusions(candidates, users, request), candidates.offered)
    unlikely = message("at a chance under {chance:.0%}", chance=request.least_chance)
    rest = unlikely if request.upsolve else message("waiting for an earlier part")
    losses += filters.apply({rest: ~candidates.flagged(problems)}, left)[1]
    return Found(
        problems, shortfall=[filters.shortfall(request, len(problems), candidates.offered, message("on offer"), losses)]
    )


def _near(bands: Bands, target: float, in_order: Ints | None) -> Found:
    """Draw a varied list from the band, unless its problems have an order of their own."""
    request = bands.request
    problems = bands.draw(target) if in_order is None else in_order[: request.count]
    if not (missing := request.count - len(problems)):
        return Found(problems)
    better_option, advice = bands.better_option(target, len(problems))
    shortfall = bands.shortfall(target, problems)
    notes: list[str] = [shortfall.in_terminal(f"{shortfall} {advice}")]
    if request.fill and len(more := bands.nearest(target, problems, missing)):
        added = plural("{count:,} problem", "{count:,} problems", len(more))
        notes.append(message("Added the nearest {problems} from outside the band.", problems=added))
        return Found(np.append(problems, more), more[~bands.within(target)[more]].tolist(), notes, better_option)
    return Found(problems, (), notes, better_option)


def _together(request: Request, chances: Floats) -> Floats:
    return team_chance(chances) if request.team else np.asarray(chances.mean(axis=0))


def _chance(candidates: Candidates, users: Ints, request: Request, problems: Ints) -> Floats:
    return _together(request, candidates.chances(users, problems, request.minutes))


def choose(
    candidates: Candidates,
    users: Ints,
    request: Request,
    weak: Mapping[int, Sequence[str]] | None = None,
    found: Found | None = None,
) -> Selection:
    """Find the picks, unless they are `found` already, and give each its reason.

    `weak` has each user's weak tags.
    """
    problems, outside, notes, better_option = found or find(candidates, users, request)
    chances, reminders = candidates.chances(users, problems, request.minutes), review.reminders(candidates, users)

    def reason(problem: int, of_members: Floats, connection: str) -> Reason:
        clauses = (
            connection or reasons.popularity(candidates.solvers[problem]),
            reasons.weak_topic(candidates.data, users, problem, weak or {}),
            reasons.ROUGH if candidates.rough[problem] else "",
        )
        return Reason(
            reasons.odds(of_members, team=request.team, outside=problem in outside), tuple(filter(None, clauses))
        )

    connections = reasons.connections(candidates, users, problems)
    connections = [reminders.get(problem, each) for problem, each in zip(problems, connections, strict=True)]
    return Selection(
        problems=problems,
        chances=chances,
        reasons=tuple(map(reason, problems, chances.T, connections)),
        blind_reasons=tuple(Reason("", (connection,) if connection else ()) for connection in connections),
        shortfall=tuple(notes),
        caveats=(*_history_notes(candidates, users, request), *filters.caveats(candidates, users, request, problems)),
        better_option=better_option,
    )


@once_per_group
def _offered_chances(candidates: Candidates, users: Ints, minutes: float) -> Floats:
    return candidates.chances(users, np.flatnonzero(candidates.offered), minutes)


def _history_notes(candidates: Candidates, users: Ints, request: Request) -> list[str]:
    history, notes = candidates.data.history, list[str]()
    times = [history.solve_time[entries][history.solved[entries]] for entries in map(history.entries, users)]
    if request.solved_before is not None and (undated := sum(np.isnan(solve_times).sum() for solve_times in times)):
        notes.append(message("Solves without a time are not offered again; there are {count:,}.", count=undated))
    if request.only is not None:
        members = history.select(np.unique(users))
        counts = {
            "done": int(np.isin(request.only, members.problem[members.solved]).sum()),
            "listed": len(request.only),
        }
        notes.append(message("Done: {done:,} of the {listed:,} on the list.", **counts))
    novices = list(history.users[users[candidates.solved_anywhere[users] < FEW_SOLVES]])
    if novices and request.chance is not None:
        notes.append(
            message("Chances are rough for {names}, with fewer than {few} solves.", names=some(novices), few=FEW_SOLVES)
        )
    return notes
