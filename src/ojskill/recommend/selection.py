"""One list of picks, for a user or a group."""

from dataclasses import dataclass

import numpy as np

from ojskill.data import Bools, Dataset, Floats, Ints
from ojskill.model.posterior import Posterior
from ojskill.model.uptake import Uptake
from ojskill.recommend import filters, reasons, variety
from ojskill.recommend.request import BAND, Request, targets
from ojskill.wording import counted, some

_LUCK = 0.5  # scale of the Gumbel noise that the seed adds to log take-up
_FEW_SOLVERS = 5
_FEW_SOLVES = 5


@dataclass(frozen=True)
class Picks:
    problems: Ints  # positions in the catalogue: best first, or easiest first on a ladder
    chances: Floats  # (member, pick); NaN for a problem that the model cannot rate
    reasons: tuple[str, ...]
    blind_reasons: tuple[str, ...]  # without chance, difficulty or solver count
    notes: tuple[str, ...]


def choose(
    data: Dataset,
    users: Ints,
    posterior: Posterior,
    uptake: Uptake,
    request: Request,
    *,
    solvers: Ints,
    offered: Bools,
) -> Picks:
    """Problems that none of `users` has solved, aimed at their mean chance.

    `solvers` is each problem's count in the fit, or -1 if unknown. Only `offered` problems are picked.
    """
    rules = filters.exclusions(data, users, request)
    # A group's appeal is the mean log take-up, so a problem that suits everyone beats one member's favourite.
    appeal = uptake.scores(data.history, users).mean(axis=0, dtype=float)
    rough = _roughly_rated(data, posterior, solvers)
    if request.chance is None:
        allowed, losses = filters.apply(rules, offered)
        left = np.flatnonzero(allowed)
        problems: Ints = left[np.argsort(-appeal[left], kind="stable")[: request.count]]
        short = len(problems) < request.count
        notes = [_shortfall(request, len(problems), offered, "on offer", losses)] if short else []
    else:
        chance = np.full(len(offered), np.nan)
        chance[offered] = _chances(posterior, users, np.flatnonzero(offered)).mean(axis=0)
        aims = targets(request.chance, min(request.count, max(len(offered), 1)), ladder=request.ladder)
        problems, notes = _aimed(data, request, aims, chance, appeal, rules, rough)

    chances = _chances(posterior, users, problems)
    if request.ladder:
        order = np.argsort(-chances.mean(axis=0), kind="stable")
        problems, chances = problems[order], chances[:, order]

    ties = reasons.ties(data, users, problems, uptake)
    clauses = (
        (reasons.odds(own), tie or reasons.standing(solvers[problem]), "rough estimate" * int(rough[problem]))
        for problem, own, tie in zip(problems, chances.T, ties, strict=True)
    )
    return Picks(
        problems=problems,
        chances=chances,
        reasons=tuple("; ".join(filter(None, parts)) for parts in clauses),
        blind_reasons=tuple(tie or reasons.UNTRIED for tie in ties),
        notes=(*notes, *_history_notes(data, users, request)),
    )


def _aimed(
    data: Dataset,
    request: Request,
    aims: Floats,
    chance: Floats,
    appeal: Floats,
    rules: dict[str, Bools],
    rough: Bools,
) -> tuple[Ints, list[str]]:
    """Picks near the target chances `aims`, and a note if they are too few."""
    band = (np.abs(chance - np.clip(chance, aims.min(), aims.max()))) <= BAND
    allowed, losses = filters.apply(rules, band)
    # The limit would starve a small club, where most problems are rough, and a user's own list of retries.
    unlimited = request.retry or 2 * np.count_nonzero(rough) > np.count_nonzero(~np.isnan(chance))
    most_rough = len(aims) if unlimited else (request.count + 1) // 2
    merit = appeal + np.random.default_rng(request.seed).gumbel(scale=_LUCK, size=len(appeal))
    problems = variety.draw(data.catalogue, merit, chance, aims, allowed=allowed, rough=rough, most_rough=most_rough)

    if len(problems) == request.count:
        return problems, []

    allowed[problems] = False
    passed_over = {"solved by too few to rate well": rough, "too far from the empty rungs": ~rough}
    losses += filters.apply(passed_over, allowed)[1]
    where = f"at a chance of {max(aims.min() - BAND, 0):.0%} to {min(aims.max() + BAND, 1):.0%}"
    note = _shortfall(request, len(problems), band, where, losses)
    solved = rules[filters.SOLVED][band]
    if solved.any() and np.count_nonzero(~solved) <= len(problems):
        note += " This band is used up."
    return problems, [f"{note} Try another --level or --chance."]


def _chances(posterior: Posterior, users: Ints, problems: Ints) -> Floats:
    """As (user, problem)."""
    if not len(problems):
        return np.empty((len(users), 0))
    chance = posterior.chance(np.repeat(users, len(problems)), np.tile(problems, len(users)))
    return chance.reshape(len(users), len(problems))


def _roughly_rated(data: Dataset, posterior: Posterior, solvers: Ints) -> Bools:
    """No label, few solvers, and a 95% interval wider than the standard deviation of all difficulties."""
    low, median, high = posterior.difficulty(np.array([0.025, 0.5, 0.975])).T
    rated = median[~np.isnan(median)]
    wide = high - low > (rated.std() if len(rated) else 0)
    return np.asarray(np.isnan(data.catalogue.label) & (solvers < _FEW_SOLVERS) & wide)


def _shortfall(request: Request, found: int, pool: Bools, where: str, losses: list[str]) -> str:
    outcome = f"Only {found} of {request.count} picks" if found else "No picks"
    account = f" ({', '.join(losses)})" if losses else ""
    return f"{outcome}: the judge has {counted(int(pool.sum()), 'problem')} {where}{account}."


def _history_notes(data: Dataset, users: Ints, request: Request) -> list[str]:
    history, notes = data.history, []
    times = [history.solve_time[entries][history.solved[entries]] for entries in map(history.entries, users)]
    if request.solved_before is not None and (undated := sum(np.isnan(own).sum() for own in times)):
        notes.append(f"Solves without a time are not offered again; there are {undated:,}.")
    novices = [history.users[user] for user, own in zip(users, times, strict=True) if len(own) < _FEW_SOLVES]
    if novices and request.chance is not None:
        notes.append(f"Chances are rough for {some(novices)}, with fewer than {_FEW_SOLVES} solves.")
    return notes
