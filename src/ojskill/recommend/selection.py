"""One list of picks, for a user or a group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ojskill.data import Bools, Floats, Ints
from ojskill.model.uptake import Signal
from ojskill.recommend import filters, reasons
from ojskill.recommend.band import Bands, Option
from ojskill.recommend.request import Request
from ojskill.recommend.stock import Stock
from ojskill.wording import counted, some

_LUCK = 0.5  # scale of the Gumbel noise that the seed adds to log uptake
_FEW_SOLVES = 5

# The extra weight of uptake and popularity for a new account: enough to outweigh variety, so that a course is
# followed through, and little enough that a seed still changes the list.
# The extra fades over the first solves, and is gone by about the length of a first course (AOJ's has 44 problems).
_NOVICE_FOCUS, _NOVICE_SOLVES = 2.0, 40


@dataclass(frozen=True)
class Picks:
    problems: Ints  # positions in the catalogue: best first, or easiest first on a ladder
    chances: Floats  # (member, pick); NaN for a problem that the model cannot rate
    reasons: tuple[str, ...]
    blind_reasons: tuple[str, ...]  # without chance, difficulty, solver count or topic
    notes: tuple[str, ...]
    way_out: Option | None  # that gives more picks, if these fell short


def choose(stock: Stock, users: Ints, request: Request, weak: Mapping[int, Sequence[str]] | None = None) -> Picks:
    """Problems that none of `users` has solved, aimed at their mean chance. `weak` has each user's weak tags."""
    rules = filters.exclusions(stock, users, request)
    allowed, losses = filters.apply(rules, stock.offered)
    # A group's appeal is the mean log uptake, so a problem that suits everyone beats one member's favourite.
    appeal = stock.uptake.scores(stock.data.history, users).mean(axis=0, dtype=float)
    outside: Ints = np.zeros(0, dtype=int)
    notes: list[str] = []
    way_out = None
    if (target := request.chance) is None:
        problems, notes = _likeliest(stock, request, appeal, allowed, losses)
    else:
        chance = np.full(len(allowed), np.nan)
        chance[stock.offered] = stock.chances(users, np.flatnonzero(stock.offered), request.minutes).mean(axis=0)
        bands = Bands(stock, request, chance, _merit(stock, users, appeal, request.seed), rules, allowed)
        problems = bands.draw(target)
        if missing := request.count - len(problems):
            way_out, advice = bands.way_out(target, len(problems))
            notes = [f"{bands.shortfall(target, problems)} {advice}"]
            if request.fill and len(outside := bands.nearest_outside(target, missing)):
                notes.append(f"Added the nearest {counted(len(outside), 'problem')} from outside the band.")
                problems = np.append(problems, outside)

    chances = stock.chances(users, problems, request.minutes)
    if request.ladder:
        order = np.argsort(-chances.mean(axis=0), kind="stable")
        problems, chances = problems[order], chances[:, order]

    ties = reasons.ties(stock, users, problems)
    clauses = (
        (
            reasons.odds(of_members) + ", outside the band" * (problem in outside),
            tie or reasons.standing(stock.solvers[problem]),
            reasons.weak_topic(stock.data, users, problem, weak or {}),
            "rough estimate" * int(stock.rough[problem]),
        )
        for problem, of_members, tie in zip(problems, chances.T, ties, strict=True)
    )
    return Picks(
        problems=problems,
        chances=chances,
        reasons=tuple("; ".join(filter(None, parts)) for parts in clauses),
        blind_reasons=tuple(tie or reasons.UNTRIED for tie in ties),
        notes=(*notes, *_history_notes(stock, users, request), *filters.caveats(stock, users, request, problems)),
        way_out=way_out,
    )


def _likeliest(
    stock: Stock, request: Request, appeal: Floats, allowed: Bools, losses: list[str]
) -> tuple[Ints, list[str]]:
    left = np.flatnonzero(allowed)
    problems = left[np.argsort(-appeal[left], kind="stable")[: request.count]]
    if len(left) < request.count:
        return problems, [filters.shortfall(request, len(left), stock.offered, "on offer", losses)]
    if request.retry and len(left) > request.count:
        return problems, [f"There are {len(left):,} problems to retry; -n {len(left)} lists them all."]
    return problems, []


def _merit(stock: Stock, users: Ints, appeal: Floats, seed: int) -> Floats:
    """Uptake with some luck. A novice is drawn to what most people have solved, which is where a judge begins."""
    history = stock.data.history
    solves = np.mean([history.solved[entries].sum() for entries in map(history.entries, users)])
    novelty = max(1 - solves / _NOVICE_SOLVES, 0)
    popularity = stock.uptake.traits.popularity[:, Signal.POPULAR]
    luck = np.random.default_rng(seed).gumbel(scale=_LUCK, size=len(appeal))
    return np.asarray(appeal + novelty * _NOVICE_FOCUS * (appeal + popularity) + luck)


def _history_notes(stock: Stock, users: Ints, request: Request) -> list[str]:
    history, notes = stock.data.history, []
    times = [history.solve_time[entries][history.solved[entries]] for entries in map(history.entries, users)]
    if request.solved_before is not None and (undated := sum(np.isnan(solve_times).sum() for solve_times in times)):
        notes.append(f"Solves without a time are not offered again; there are {undated:,}.")
    novices = [
        history.users[user] for user, solve_times in zip(users, times, strict=True) if len(solve_times) < _FEW_SOLVES
    ]
    if novices and request.chance is not None:
        notes.append(f"Chances are rough for {some(novices)}, with fewer than {_FEW_SOLVES} solves.")
    return notes
