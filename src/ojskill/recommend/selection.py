"""One list of picks, for a user or a group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ojskill.common.wording import message, plural, some
from ojskill.data import Bools, Floats, Ints
from ojskill.recommend import appeal, filters, reasons
from ojskill.recommend.band import Bands, Option
from ojskill.recommend.candidates import Candidates, remembered
from ojskill.recommend.reasons import Reason
from ojskill.recommend.request import Request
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


def choose(
    candidates: Candidates,
    users: Ints,
    request: Request,
    weak: Mapping[int, Sequence[str]] | None = None,
    likened: set[int] | None = None,
) -> Selection:
    """Choose problems that none of `users` has solved, by their chance as a group.

    `weak` has each user's weak tags. `likened` is shared by lists that are shown together: see `reasons.connections`.
    """
    rules = filters.exclusions(candidates, users, request)
    allowed, losses = filters.apply(rules, candidates.offered)
    together = team_chance if request.team else partial(np.mean, axis=0)
    outside: Ints = np.zeros(0, dtype=int)
    notes: list[str] = []
    better_option = None
    if (target := request.chance) is None:
        problems, notes = _likeliest(candidates, request, appeal.uptake(candidates, users), allowed, losses)
    else:
        chance = np.full(len(allowed), np.nan)
        chance[candidates.offered] = together(_offered_chances(candidates, users, request.minutes))
        bands = Bands(candidates, request, chance, appeal.merit(candidates, users, request.seed), rules, allowed)
        problems = bands.draw(target)
        if missing := request.count - len(problems):
            better_option, advice = bands.better_option(target, len(problems))
            shortfall = bands.shortfall(target, problems)
            notes = [shortfall.in_terminal(f"{shortfall} {advice}")]
            if request.fill and len(outside := bands.nearest_outside(target, missing)):
                added = plural("{count:,} problem", "{count:,} problems", len(outside))
                notes.append(message("Added the nearest {problems} from outside the band.", problems=added))
                problems = np.append(problems, outside)

    chances = candidates.chances(users, problems, request.minutes)
    if request.ladder:
        order = np.argsort(-together(chances), kind="stable")
        problems, chances = problems[order], chances[:, order]

    def reason(problem: int, of_members: Floats, connection: str) -> Reason:
        clauses = (
            connection or reasons.popularity(candidates.solvers[problem]),
            reasons.weak_topic(candidates.data, users, problem, weak or {}),
            reasons.ROUGH if candidates.rough[problem] else "",
        )
        return Reason(
            reasons.odds(of_members, team=request.team, outside=problem in outside), tuple(filter(None, clauses))
        )

    connections = reasons.connections(candidates, users, problems, set() if likened is None else likened)
    return Selection(
        problems=problems,
        chances=chances,
        reasons=tuple(map(reason, problems, chances.T, connections)),
        blind_reasons=tuple(Reason("", (connection,) if connection else ()) for connection in connections),
        shortfall=tuple(notes),
        caveats=(*_history_notes(candidates, users, request), *filters.caveats(candidates, users, request, problems)),
        better_option=better_option,
    )


@remembered
def _offered_chances(candidates: Candidates, users: Ints, minutes: float) -> Floats:
    return candidates.chances(users, np.flatnonzero(candidates.offered), minutes)


def _likeliest(
    candidates: Candidates, request: Request, uptake: Floats, allowed: Bools, losses: list[str]
) -> tuple[Ints, list[str]]:
    left = np.flatnonzero(allowed)
    problems = left[np.argsort(-uptake[left], kind="stable")[: request.count]]
    if len(left) < request.count:
        return problems, [filters.shortfall(request, len(left), candidates.offered, message("on offer"), losses)]
    if request.retry and len(left) > request.count:
        return problems, [f"There are {len(left):,} problems to retry; -n {len(left)} lists them all."]
    return problems, []


def _history_notes(candidates: Candidates, users: Ints, request: Request) -> list[str]:
    history, notes = candidates.data.history, list[str]()
    times = [history.solve_time[entries][history.solved[entries]] for entries in map(history.entries, users)]
    if request.solved_before is not None and (undated := sum(np.isnan(solve_times).sum() for solve_times in times)):
        notes.append(message("Solves without a time are not offered again; there are {count:,}.", count=undated))
    novices = list(history.users[users[candidates.solved_anywhere[users] < FEW_SOLVES]])
    if novices and request.chance is not None:
        notes.append(
            message("Chances are rough for {names}, with fewer than {few} solves.", names=some(novices), few=FEW_SOLVES)
        )
    return notes
