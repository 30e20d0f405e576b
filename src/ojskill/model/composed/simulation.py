"""A made-up judge. The joint model decides who solves what, at the skill that each user has on the day."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ojskill.common.constants import ACCEPTED, ATTEMPT_MINUTES, DAY, FAILED, GAVE_UP, HELPED, STARTED
from ojskill.data import Bools, Catalogue, Dataset, Floats, History, Ints, Marks, Texts
from ojskill.errors import InputError
from ojskill.model.joint import model
from ojskill.model.joint.layout import NO_CONTEST
from ojskill.model.joint.scale import ELO_ORIGIN, ELO_SLOPE
from ojskill.model.joint.terms import PROBLEM_TERMS, SHARED_TERMS, USER_TERMS, Term
from ojskill.model.posterior import Simulation, numbered
from ojskill.model.tracker.model import Coefficients, minutes_to_solve

DEFAULTS = {
    "skill_location": 1450.0,
    "skill_scale": 330.0,
    "growth_mean": 100.0,  # points that a user gains over the two years, at a steady rate
    "growth_scale": 80.0,
    "topic_scale": 40.0,
    "difficulty_scale": 430.0,
    "slope": ELO_SLOPE,
    "label_noise": 90.0,
    "activity_mean": -0.5,
    "activity_scale": 0.8,
    "appetite_scale": 0.3,  # below zero a user works easiest-first; above it, skips easy problems
    "taste_scale": 0.4,
    "fame_scale": 0.8,
    "label_share": 0.3,
    "contest_share": 0.5,  # of the problems
    "open_share": 0.4,  # of the contests that a user opens
    "live_share": 0.25,  # of the visits, made while the contest ran
    "strict_share": 0.0,  # of the users, who ignore the model: they try problems easiest-first, and stop at random
    "editorial_share": 0.0,  # of the users, who read the editorial when they are stuck in practice, and never say so
    "marking_share": 0.0,  # of the users, who mark every try in practice as started, and how it ended
}

# These terms are not drawn. The zeros make every problem equally near to all, and leave improvement to `growth`.
_FIXED = {name: mean for name, (mean, _) in SHARED_TERMS.items()}
_FIXED |= dict.fromkeys(("far", "roaming", "lure", "lag"), 0.0)
_TAGS = ("dp", "geometry", "graphs", "greedy", "math", "strings")
_CONTEST_SIZE = 6
_CELLS_AT_ONCE = 250_000

_OPENING, _DAYS = 1_704_067_200, 730  # the judge runs through 2024 and 2025
_CONTEST_HOUR, _CONTEST_SECONDS = 18, 2 * 3600  # in the evening, since practice begins at midnight
_TRIES_A_SITTING = 4
_RETRY_SECONDS = 60
_STUCK_MINUTES = 40  # that an entrant spends on a problem which they will never solve, before trying the next
_COPYING_MINUTES = 20  # from opening the editorial to the solve
_PATIENCE = (30, 90)  # the range of minutes after which a reader opens it
_BEYOND_FOLLOWING = 3.0  # logits above their skill, where a reader can follow half of the editorials

# Log minutes of a solve: at zero gap, its fall for each logit of gap, and its sd. About what Codeforces shows.
_PACE_LEVEL, _PACE_SLOPE, _PACE_SPREAD = 4.2, 0.5, 0.7


def simulate(*, users: int, problems: int, seed: int, settings: Mapping[str, float]) -> Simulation:
    values = _checked(settings)
    rng, slope = np.random.default_rng(seed), values["slope"]

    def drawn(terms: tuple[Term, ...], count: int) -> dict[str, Floats]:
        free = [term for term in terms if term.name not in _FIXED]
        sds = {term.name: values.get(f"{term.family or term.name}_scale", term.guess) for term in free}
        sds |= {name: slope * sds[name] for name in sds.keys() & {"skill", "difficulty"}}  # those are set in points
        return {name: sd * rng.standard_normal(count) for name, sd in sds.items()}

    user_terms, problem_terms = drawn(USER_TERMS, users), drawn(PROBLEM_TERMS, problems)
    user_terms["skill"] += slope * (values["skill_location"] - ELO_ORIGIN)
    growth = slope * rng.normal(values["growth_mean"], values["growth_scale"], users)
    offset = values["topic_scale"] * rng.standard_normal((users, len(_TAGS)))
    offset -= offset.mean(axis=1, keepdims=True)

    problem_terms["difficulty"] -= problem_terms["difficulty"].mean()
    contests = int(values["contest_share"] * problems) // _CONTEST_SIZE
    # As in a real round, each contest has one problem from each grade of difficulty, easiest first.
    in_contests = problem_terms["difficulty"][: contests * _CONTEST_SIZE]
    in_contests[:] = rng.permuted(np.sort(in_contests).reshape(_CONTEST_SIZE, contests), axis=1).T.ravel()
    difficulty = ELO_ORIGIN + problem_terms["difficulty"] / slope
    contest = np.arange(problems) // _CONTEST_SIZE
    contest[contest >= contests] = NO_CONTEST
    day, tag = (contest + 1) * _DAYS // (contests + 2), rng.integers(len(_TAGS), size=problems)
    released = _OPENING + day * DAY + np.where(contest == NO_CONTEST, 0.0, _CONTEST_HOUR * 3600)
    label = np.round(difficulty + values["label_noise"] * rng.standard_normal(problems), -1)
    catalogue = Catalogue.of(
        numbered("p", problems),
        label=np.where(rng.permutation(problems) < values["label_share"] * problems, label, np.nan),
        contest=np.append(numbered("round", contests), "")[contest],
        released=released,
        ends=np.where(contest == NO_CONTEST, np.nan, released + _CONTEST_SECONDS),
        tags=np.array(_TAGS, dtype=object)[tag],
    )

    shares = np.cumsum([values["editorial_share"], values["marking_share"]])
    habit = np.array(["editorials", "marks", "plain"], dtype=object)[
        np.searchsorted(shares, rng.random(users), "right")
    ]
    judge = _Judge(problem_terms, contest, day, values, rng)
    batches = np.array_split(np.arange(users), min(-(-users * problems // _CELLS_AT_ONCE), users))
    parts = [
        judge.behave(
            {name: term[some, None] for name, term in user_terms.items()},
            growth[some],
            slope * offset[some][:, tag],
            habit[some, None],
        )
        for some in batches
    ]
    touched, try_rate, problem, solved, first_try, first_time, solve_time, started, stopped = map(
        np.concatenate, zip(*parts, strict=True)
    )
    user = np.repeat(np.arange(users), touched)
    history = _history(numbered("user", users), user, problem, solved, first_try, first_time, solve_time)
    history = _with_marks(history, started, stopped)
    last_day = np.nan_to_num((history.last_time - _OPENING) / DAY, nan=_DAYS)
    skill = ELO_ORIGIN + (user_terms["skill"] + _grown(growth, last_day)) / slope
    offsets = dict(zip(_TAGS, offset.T, strict=True))
    return Simulation(Dataset(catalogue, history), skill, try_rate, difficulty, values, offsets, habit)


def _history(
    names: Texts, user: Ints, problem: Ints, solved: Bools, first_try: Ints, first_time: Floats, solve_time: Floats
) -> History:
    """Each entry is its first try and, if that was not the solve, the solve."""
    again = solved & (first_try != ACCEPTED)
    both = (user, user), (problem, problem), (first_try, np.full(len(user), ACCEPTED)), (first_time, solve_time)
    return History.of(names, *(np.append(first, second[again]) for first, second in both))


def _with_marks(history: History, started: Floats, stopped: Floats) -> History:
    """Add the marks, given when each attempt began and when it was stopped unsolved. A later solve had help."""
    user, problem = np.tile(history.user, 2), np.tile(history.problem, 2)
    kind = np.append(np.full(len(started), STARTED), np.where(history.solved, HELPED, GAVE_UP))
    marks = Marks.of(user, problem, kind, np.append(started, stopped))
    submitted = history.keep(history.solved | np.isnan(stopped))
    return submitted.with_marks(marks.only(~np.isnan(marks.time))).redated()


def _grown(growth: Floats, day: Floats) -> Floats:
    """Give the skill on a day, less the skill halfway through."""
    return np.asarray(growth * (day / _DAYS - 0.5))


class _Entries(NamedTuple):
    user: Ints
    problem: Ints
    gap: Floats
    day: Floats  # of practice
    live: Bools  # whether the user entered the problem's contest
    elapsed: Floats  # minutes from the start of that contest to the solve; infinite if there was none in time
    solved: Bools
    minutes: Floats  # spent on it in practice
    marked: Bools
    helped: Bools


@dataclass(frozen=True)
class _Judge:
    problems: Mapping[str, Floats]  # their terms
    contest: Ints
    day: Ints  # of each problem's release
    values: Mapping[str, float]
    rng: np.random.Generator

    def behave(
        self, users: Mapping[str, Floats], growth: Floats, offset: Floats, habit: Texts
    ) -> tuple[NDArray[Any], ...]:
        """Simulate some users. Return their counts of entries, their try rates, and the entries' columns."""
        rng, shape, difficulty = self.rng, offset.shape, self.problems["difficulty"]
        strict = rng.random((len(growth), 1)) < self.values["strict_share"]
        way = np.argsort(np.argsort(difficulty)) / rng.uniform(1, len(difficulty), strict.shape)
        visit = rng.random((len(growth), self.contest.max() + 2))[:, self.contest]
        standalone = self.contest == NO_CONTEST
        opened = (visit < self.values["open_share"]) | standalone
        live = (visit < self.values["open_share"] * self.values["live_share"]) & ~standalone & ~strict
        # The first practice is a day after the release, and at least a day remains.
        day = self.day + 1 + np.where(strict, way.clip(max=1), rng.random(shape)) * (_DAYS - 2 - self.day)

        x = SimpleNamespace(**_FIXED | {"activity_mean": self.values["activity_mean"]}, **users, **self.problems)
        x.skill = x.skill + _grown(growth[:, None], np.where(live, self.day, day)) + offset
        tries, gap = model.cell_logits(x)
        tried = model.logistic(tries)
        taken_up = np.where(strict, way < 1, tried * opened)
        solves, fails = (outcome(x) * taken_up / tried for outcome in model.CELL[1:])
        # One draw of luck decides all, since a solve in time is also a solve, and a solve is also a try.
        luck = rng.random(shape)
        elapsed = np.where(live, self._in_contests(minutes_to_solve(Coefficients(), gap, luck), gap), np.inf)
        in_practice = (luck < taken_up) & ~live
        marked = in_practice & (habit == "marks")
        needed = minutes_to_solve(Coefficients(), gap, luck / np.maximum(taken_up, luck))
        unaided = np.where(marked, needed <= ATTEMPT_MINUTES, np.isfinite(elapsed) | (luck < solves))
        follows = rng.random(shape) < model.logistic(gap + _BEYOND_FOLLOWING)
        helped = in_practice & ~unaided & follows & (habit != "plain")
        solved = unaided | helped

        usual = np.exp(rng.normal(_PACE_LEVEL - _PACE_SLOPE * gap, _PACE_SPREAD)).clip(2, 300)
        patience = np.where(marked, ATTEMPT_MINUTES, rng.uniform(*_PATIENCE, shape))
        minutes = np.where(unaided, np.where(marked, needed, usual), patience * (helped | marked))
        # Every entrant has a go at the contest's easiest problem.
        easiest = difficulty == pd.Series(difficulty).groupby(self.contest).transform("min").to_numpy()
        touched = solved | marked | (luck < solves + fails) | (live & easiest)

        user, problem = cells = np.nonzero(touched)
        first = model.logistic(model.first_try_logit(x)[cells])
        columns = gap, day, live, elapsed, solved, minutes + _COPYING_MINUTES * helped, marked, helped
        entries = _Entries._make([user, problem, *(column[cells] for column in columns)])
        counts = np.zeros((len(growth), self.contest.max() + 2), dtype=bool)
        counts[user, self.contest[problem]] = counts[:, NO_CONTEST] = True
        weight = counts[:, self.contest] * model.logistic(gap)
        try_rate = (np.where(strict, way < 1, tried) * weight).sum(axis=1) / np.maximum(weight.sum(axis=1), 1e-300)
        timed = self._timed(entries, rng.random(len(user)) < first)
        return touched.sum(axis=1), try_rate, problem.astype(np.int32), solved[cells], *timed

    def _in_contests(self, needed: Floats, gap: Floats) -> Floats:
        """Give the minute of each solve, or infinity. An entrant takes the problems in turn, from their easiest up."""
        held, elapsed = self.contest != NO_CONTEST, np.full(needed.shape, np.inf)
        needed, gap = (cells[:, held].reshape(len(cells), -1, _CONTEST_SIZE) for cells in (needed, gap))
        turn = np.argsort(-gap)
        spent = np.take_along_axis(np.where(np.isinf(needed), _STUCK_MINUTES, np.maximum(needed, 2)), turn, -1)
        done = np.take_along_axis(spent.cumsum(axis=-1), np.argsort(turn), -1)
        in_time = np.isfinite(needed) & (60 * done < _CONTEST_SECONDS)
        elapsed[:, held] = np.where(in_time, done, np.inf).reshape(len(done), -1)
        return elapsed

    def _timed(self, entries: _Entries, at_first_try: Bools) -> tuple[Ints, Floats, Floats, Floats, Floats]:
        """Return the first tries, first times and solve times, and when attempts began and were stopped unsolved.

        In a sitting, each solve follows the one before.
        """
        user, problem, gap, day, live, elapsed, solved, minutes, marked, helped = entries
        in_time = np.isfinite(elapsed)
        apart = np.maximum(_DAYS * _TRIES_A_SITTING // np.bincount(user)[user], 1)
        sitting = np.minimum(np.ceil(day / apart) * apart, _DAYS - 1)
        practice = _OPENING + sitting * DAY + _running(60 * minutes * ~in_time, -gap, user, sitting)
        opens = _OPENING + self.day[problem] * DAY + _CONTEST_HOUR * 3600
        contest = opens + np.where(in_time, 60 * elapsed, _CONTEST_SECONDS / 2)

        first_try = np.where(solved & at_first_try & (in_time | ~live), ACCEPTED, FAILED).astype(np.int8)
        solve_time = np.where(solved, np.where(in_time, contest, practice), np.nan).round()
        first_time = np.where(live, contest, practice).round() - _RETRY_SECONDS * (first_try == FAILED)
        started = np.where(marked, np.minimum(np.ceil(practice - 60 * minutes), first_time), np.nan)
        stopped = np.where(helped | ~solved, started + 60 * ATTEMPT_MINUTES, np.nan)
        return first_try, first_time, solve_time, started, stopped


def _running(seconds: Floats, order: Floats, *groups: NDArray[Any]) -> Floats:
    """Give the running total within each group, taken in increasing `order`."""
    ranked = np.argsort(order, kind="stable")
    totals = pd.Series(seconds[ranked]).groupby([group[ranked] for group in groups]).cumsum()
    return totals.to_numpy()[np.argsort(ranked)]


def _checked(settings: Mapping[str, float]) -> dict[str, float]:
    for name, value in settings.items():
        if name not in DEFAULTS:
            raise InputError(f"The joint model has no parameter {name!r} to set. It has {', '.join(DEFAULTS)}.")
        if not np.isfinite(value):
            raise InputError(f"{name} is {value}. Give a finite number.")
        if name.endswith("_share") and not 0 <= value <= 1:
            raise InputError(f"{name} is {value:g}. Give a share from 0 to 1.")
        if (name.endswith(("_scale", "_noise")) and value < 0) or (name == "slope" and value <= 0):
            raise InputError(f"{name} is {value:g}. Give a positive number.")
    values = DEFAULTS | dict(settings)
    if values["editorial_share"] + values["marking_share"] > 1:
        raise InputError("editorial_share and marking_share add up to over 1. Lower one of them.")
    return values
