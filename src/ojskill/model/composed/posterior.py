"""The default model's answers, in label points: difficulties from the joint model, and skills from the tracker."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from statistics import NormalDist
from typing import Self

import numpy as np

from ojskill.common.constants import ATTEMPT_MINUTES, DAY, YEAR
from ojskill.data import Bools, Catalogue, Dataset, Floats, History, Ints
from ojskill.model.composed.following import rated, topic_offsets
from ojskill.model.composed.population import Population
from ojskill.model.diagnostics import summarise
from ojskill.model.groups import Groups, Stored, group, plain
from ojskill.model.joint import try_rates
from ojskill.model.joint.calibration import Calibration
from ojskill.model.joint.convergence import Convergence
from ojskill.model.joint.layout import counted_cells
from ojskill.model.joint.scale import Scale
from ojskill.model.joint.storage import calibration_from, calibration_groups
from ojskill.model.normal import NODES, WEIGHTS, Normal
from ojskill.model.posterior import SUMMARY_COLUMNS, Summary
from ojskill.model.tracker import Ratings, Tags, Tracker
from ojskill.model.tracker.forecasts import mean_chance
from ojskill.model.tracker.storage import ratings_from, tracker_from, tracker_groups
from ojskill.model.tracker.topics import Offsets, shifts

_SUMMARY_QUANTILES = np.array([0.025, 0.25, 0.5, 0.75, 0.975])
_PAIRS_AT_ONCE = 20_000


@dataclass(frozen=True)
class JointPosterior:
    calibration: Calibration
    tracker: Tracker
    members: Population  # of the log that was fitted, whoever is rated now
    history: History = field(default_factory=History.empty)  # that its users were rated on
    ratings: Ratings = Ratings(*np.zeros((len(Ratings._fields), 0)))  # noqa: RUF009
    shared: dict[str, Floats] = field(default_factory=dict)  # the joint model's approximate draws, as (1, draw)
    convergence: Convergence = Convergence()  # noqa: RUF009
    notes: tuple[str, ...] = ()  # for whoever made the fit
    topics: Tags | None = None  # they come with a question, since a table may add some to a fit

    @classmethod
    def of_members(cls, calibration: Calibration, tracker: Tracker, history: History, ratings: Ratings) -> Self:
        """Make the posterior of a fitted log, whose users are the population."""
        return cls(calibration, tracker, Population.of(Normal(ratings.mean, ratings.variance)), history, ratings)

    @property
    def scale(self) -> Scale:
        return self.calibration.scale

    def score(self, newcomers: History) -> Self:
        history = newcomers.alone()
        return replace(self, history=history, ratings=rated(self.tracker, history))

    def rated_again(self, history: History, users: Ints) -> Self:
        """Take a history in which only these users' rows have changed."""
        ratings = np.array(self.ratings)
        ratings[:, users] = rated(self.tracker, history.select(users))
        return replace(self, history=history, ratings=Ratings(*ratings))

    def as_of(self, day: float) -> Self:
        """Let each skill walk on, unobserved, for the whole days from its user's last activity to this moment."""
        days_away = np.nan_to_num(np.maximum(day // DAY - self.history.last_time // DAY, 0))
        variance = self.ratings.variance + self.tracker.coefficients.drift**2 * days_away * DAY / YEAR
        return replace(self, ratings=self.ratings._replace(variance=variance))

    def select(self, users: Ints) -> Self:
        ratings = Ratings(*(column[users] for column in self.ratings))
        return replace(self, history=self.history.select(users), ratings=ratings)

    def convergence_in_words(self) -> str:
        return self.convergence.in_words()

    def counted(self, history: History) -> Bools:
        return counted_cells(history, self.calibration.layout)

    def chance_above(self, skill: float, steps: Floats) -> Floats:
        logits = self.scale.to_logits(np.append(skill, skill + steps))
        return self._usual_chance(Normal(logits[0] - logits[1:], np.zeros(len(steps))))

    def shifted(self, points: float) -> Self:
        """Raise every skill and difficulty by `points`."""
        scale = replace(self.scale, points=self.scale.points + points)
        return replace(self, calibration=replace(self.calibration, scale=scale))

    def with_calibration(self, calibration: Calibration, positions: Ints) -> Self:
        """Move to a calibration that holds this one's problems at `positions`. The result has no users."""
        tracker = self.tracker.extended(positions, calibration.difficulty, calibration.layout.contests)
        return type(self)(calibration, tracker, self.members, shared=self.shared)

    def extended(self, positions: Ints, catalogue: Catalogue) -> Self:
        larger = self.calibration.extended(positions, Dataset(catalogue, History.empty()))
        return self.with_calibration(larger, positions)

    def against_problems(self, skill: Normal) -> Normal:
        """Add the variance of a shift common to all difficulties, which the tracker takes as known."""
        return Normal(skill.mean, skill.variance + self.calibration.shift_variance)

    @cached_property
    def _skill(self) -> Normal:
        return self.against_problems(Normal(self.ratings.mean, self.ratings.variance))

    def skill(self, probabilities: Floats) -> Floats:
        return self.calibration.quantiles(self._skill, probabilities)

    def difficulty(self, probabilities: Floats) -> Floats:
        return self.calibration.quantiles(self.calibration.difficulty, probabilities)

    def lower_bound_only(self) -> Bools:
        """Mark the users who may be above the hardest problem, where nothing is left to fail at."""
        skill, (difficulty, variance) = self._skill, self.calibration.difficulty
        # A problem that nobody has met sits at the prior's mean, and says nothing of where the judge ends.
        return np.asarray(skill.mean + np.sqrt(skill.variance) > (difficulty - np.sqrt(variance)).max())

    @cached_property
    def _try_rate(self) -> Floats:
        return try_rates.estimated(self.calibration, self.history.unaided(), self.ratings.mean)

    def try_rate(self) -> Floats:
        return self._try_rate

    @cached_property
    def _known_offsets(self) -> dict[int, tuple[Floats, ...]]:
        return {}

    def offsets(self, users: Ints) -> Offsets:
        """The users' offsets on the `topics`. A fit keeps none, so each user's are found when they are first needed."""
        assert self.topics
        known = self._known_offsets
        if new := sorted(set(users.tolist()) - known.keys()):
            found = topic_offsets(self.tracker, self.history.select(np.array(new)), self.topics)
            known.update(zip(new, zip(*found, strict=True), strict=True))
        return Offsets._make(map(np.array, zip(*(known[user] for user in users), strict=True)))

    def gap(self, users: Ints, problems: Ints) -> Normal:
        """The skill on each pair's topics, less the difficulty, in logits."""
        mean, variance = self._skill.at(users)
        if self.topics and len(users):
            distinct, row = np.unique(users, return_inverse=True)
            offsets = self.offsets(distinct)
            mean = mean + shifts(self.topics, offsets.mean, offsets.share, row, problems)
        return self.tracker.gap(Normal(mean, variance), self.history.last_time[users], problems)

    def _for_pairs(self, forecast: Callable[[Normal, Ints], Floats], users: Ints, problems: Ints) -> Floats:
        """Forecast the pairs in batches, since each needs a row of quadrature nodes."""
        batches = np.array_split(np.arange(len(users)), len(users) // _PAIRS_AT_ONCE + 1)
        return np.concatenate([forecast(self.gap(users[at], problems[at]), problems[at]) for at in batches])

    def chance(self, users: Ints, problems: Ints, minutes: float = ATTEMPT_MINUTES) -> Floats:
        return self._for_pairs(partial(self.tracker.chance, minutes=minutes), users, problems)

    def contest_chance(self, users: Ints, problems: Ints) -> Floats:
        """The chance of a solve during a contest that the user enters; NaN if the fitted log had no contest."""
        return self.tracker.contest_chance(self.gap(users, problems))

    def contest_level(self) -> Floats:
        """The difficulty at which each user's contest chance is one half."""
        return self.scale.to_points(self.tracker.contest_level(self._skill))

    def minutes(self, users: Ints, problems: Ints, within: float = ATTEMPT_MINUTES) -> Floats:
        """The median time of the unaided solves that take at most `within` minutes."""
        return self._for_pairs(partial(self.tracker.median_minutes, within=within), users, problems)

    def chance_curve(self, users: Ints, levels: Floats) -> Floats:
        mean, variance = self._skill
        return self._usual_chance(Normal(mean[users, None] - self.scale.to_logits(levels), variance[users, None]))

    def _usual_chance(self, gap: Normal) -> Floats:
        """The chance of a solve within two hours, on a problem of the usual length."""
        return mean_chance(self.tracker.coefficients, gap, np.log(np.array(ATTEMPT_MINUTES)))

    def population(self, count: int) -> tuple[Floats, Floats]:
        """Try rates have no population here, so the users' own are reused."""
        skills, rates = self.scale.to_points(self.members.skills(count)), self.try_rate()
        return skills, rates[np.arange(count if len(rates) else 0) * len(rates) // count]

    def shared_draws(self) -> dict[str, Floats]:
        """The population is the tracker's, whatever draws of it a file held."""
        members = self.members.draws(self.scale)
        return members | {name: draws for name, draws in self.shared.items() if name not in members}

    def summaries(self, *, everything: bool) -> list[Summary]:
        rows = [Summary(name, None, summarise(draws, chains_ran=False)) for name, draws in self.shared_draws().items()]
        if not everything:
            return rows
        try_rate = np.full((len(self.history), len(SUMMARY_COLUMNS)), np.nan)
        try_rate[:, SUMMARY_COLUMNS.index("mean")] = self.try_rate()
        return [
            *rows,
            Summary("skill", "user", _normal_summary(*self._skill, self.scale)),
            Summary("difficulty", "problem", _normal_summary(*self.calibration.difficulty, self.scale)),
            Summary("fame", "problem", _normal_summary(*self.calibration.problems["fame"], Scale.linear(0, 0, 1))),
            Summary("try_rate", "user", try_rate),
        ]

    def groups(self) -> Groups:
        return {
            "posterior": {name: (("chain", "draw"), draws) for name, draws in self.shared_draws().items()},
            "members": group(self.members._asdict()),
            "ratings": group(self.ratings._asdict(), "user"),
            **calibration_groups(self.calibration),
            **tracker_groups(self.tracker),
            "convergence": group(self.convergence._asdict(), "round"),
        }

    @classmethod
    def from_groups(cls, groups: Groups, history: History) -> Self:
        stored = plain(groups)
        calibration, ratings = calibration_from(stored), ratings_from(stored)
        shared, convergence = dict(stored["posterior"]), Convergence(**stored["convergence"])
        tracker = tracker_from(stored, calibration.difficulty, calibration.layout.contests)
        members = _members_from(stored, tracker, ratings)
        return cls(calibration, tracker, members, history.alone(), ratings, shared, convergence)


def _members_from(stored: Stored, tracker: Tracker, ratings: Ratings) -> Population:
    """Up to format 3 no population was stored. A bank has no users either, so its tracker's prior stands in."""
    if "members" in stored:
        return Population(**stored["members"])
    if len(ratings.mean):
        return Population.of(Normal(ratings.mean, ratings.variance))
    known_users = 1 / (2 * np.log(stored["posterior"]["skill_scale"]).var())
    return Population(tracker.coefficients.member_mean, tracker.coefficients.member_sd, known_users)


def _normal_summary(mean: Floats, variance: Floats, scale: Scale) -> Floats:
    """Rows of `SUMMARY_COLUMNS` for g(x), with x normal. The density of g(x) is that of x over g'(x)."""
    sd = np.sqrt(variance + scale.variance_at(mean))[:, None]
    values = scale.to_points(mean[:, None] + sd * NODES)
    average = values @ WEIGHTS
    spread = np.sqrt((values - average[:, None]) ** 2 @ WEIGHTS)
    quantiles = scale.to_points(mean[:, None] + sd * [NormalDist().inv_cdf(p) for p in _SUMMARY_QUANTILES])
    z = np.linspace(-1.96, 1.96, 99)
    grid = scale.to_points(mean[:, None] + sd * z)
    peak = np.argmax(np.exp(-(z**2) / 2) / np.gradient(grid, axis=1), axis=1)
    no_chain = np.full((len(mean), 2), np.nan)
    return np.column_stack([average, spread, quantiles, grid[np.arange(len(mean)), peak], no_chain])
