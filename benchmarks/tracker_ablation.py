"""What each part of the tracker earns: the rise in held-out log loss without it, in thousandths (standard error).

A tracker learns from three fifths of a judge's users, up to a cut. Each part is then taken out, and the coefficients
that could make up for it are learned again. The tracker forecasts the other users' contest results and spells. The
difficulties are the bank's, except that a problem from after the cut is known by its label alone.

contests, spells  before the cut, each forecast from the user's earlier weeks
practice alone    the contest results, forecast without any contest. AtCoder's logs have no practice
new problems      both kinds in the three months after the cut, forecast as of the cut

AOJ has no tests to forecast. Its figure is the Spearman correlation of skills with ratings from contests elsewhere.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from ojskill.api import inputs
from ojskill.api.sources import JudgeBank
from ojskill.assemble import assemble
from ojskill.common.constants import DAY
from ojskill.data import pair_keys
from ojskill.model.normal import Normal
from ojskill.model.tracker import Tracker, fitting, forecasts
from ojskill.model.tracker.events import unaided_results
from ojskill.model.tracker.learning import contest_objective, learn
from ojskill.model.tracker.spells import spells_of_regulars

# The folders of each judge's logs, its tables of problems, and its cut.
JUDGES = {
    "codeforces": (["codeforces-2019"], ["catalogues-2026/codeforces-problems.csv"], "2019-07-01"),
    "atcoder": (
        ["atcoder-2021", "atcoder-2018"],
        ["atcoder-2021/problems.csv", "atcoder-2018/problems.csv"],
        "2021-03-01",
    ),
}
PARTS = (*JUDGES, "aoj")

# Each part is taken out by holding some coefficients at these values.
OF_TESTS = {
    "the walk": {"drift": 0.0},
    "a new account's faster walk": {"early_walk": 0.0},
    "pace in contests": {"contest_pace_floor": 1e9},
    "slips in contests": {"contest_slip": 0.0},
    "form on the day": {"form": 0.01},
    "harder problems taking longer": {"length_slope": 0.0},
    "untouched problems": {"count_weight": 0.0},
}
OF_PRACTICE = {
    "practice's error": {"overstatement": 0.05, "understatement": 0.05},
    "practice's usual lead": {"practice_bias": 0.0},
    "a solve being within reach": {"reach": 100.0},
    "pace in practice": {"pace_floor": 1e9},
    "first tries": {"first_try_weight": 0.0},
    "problems left unsolved": {"give_up_weight": 0.0},
}
RELEARNED = ("drift", "contest_slope", "contest_handicap", "thinking_minutes", "practice_bias")
RELEARNING_ENTRIES = 50_000


class Backtest:
    def __init__(self, data: Path, judge: str) -> None:
        folders, tables, cut = JUDGES[judge]
        logs = [pd.read_csv(data / folder / "submissions.csv.gz", dtype=str) for folder in folders]
        log = pd.concat(each.assign(user=f"{number} " + each.user) for number, each in enumerate(logs))
        problems = inputs.read_problems(pd.concat(pd.read_csv(data / table, dtype=str) for table in tables))
        bank = JudgeBank(judge, None).described(problems)
        self.catalogue, calibration = bank.catalogue, bank.posterior.calibration
        self.cut, self.label = pd.Timestamp(cut).timestamp(), calibration.label_logits(self.catalogue.label)
        self.is_new = (self.catalogue.released > self.cut) & ~np.isnan(self.label.mean)
        difficulty, contests = (
            Normal(*np.where(self.is_new, self.label, calibration.difficulty)),
            calibration.layout.contests,
        )
        self.start = Tracker.with_defaults(difficulty, contests, calibration.mean_skill, calibration.sds["skill"])
        # These two come from the joint model's users, whom a bank does not keep.
        self.counting = {
            name: getattr(bank.posterior.tracker.coefficients, name) for name in ("try_share", "count_weight")
        }

        history = assemble(inputs.NewcomerFiles(solved=log).solves([]), known=self.catalogue).history
        held = np.isin(np.arange(len(history)) % 5, (1, 2))  # the defaults were learned from the first fifth
        self.taught = history.select(np.flatnonzero(~held)).until(self.cut)
        held_out = history.select(np.flatnonzero(held))
        self.results = unaided_results(held_out, contests)
        self.spells = spells_of_regulars(self.results, self.label.mean, difficulty.mean)
        self.events, self.users = self.start.events(held_out.until(self.cut)), len(held_out)
        faced = np.isin(pair_keys(self.events.user, self.events.problem), pair_keys(*self.results[:2]))
        self.practice = self.events[~faced] if judge == "codeforces" else None

    def fit(self) -> Tracker:
        start = self.start.using(replace(self.start.coefficients, **self.counting))
        nobody = np.zeros(0, dtype=int), Normal(np.zeros(0), np.zeros(0))
        return fitting.fit(start, self.taught, *nobody, self.label, self.catalogue.tags)[0]

    def relearned(self, tracker: Tracker, **held: float) -> Tracker:
        some = self.taught.select(np.arange(0, len(self.taught), len(self.taught.problem) // RELEARNING_ENTRIES))
        objective = contest_objective(tracker, some, self.label.mean, tests=True, practice=True)
        names = [name for name in RELEARNED if name not in held]
        return tracker.using(learn(objective, replace(tracker.coefficients, **held), names, iterations=2))

    def variants(self, whole: Tracker):
        """Yield the name of each part, the tracker without it, and whether it bears on practice alone."""
        for name, held in (OF_TESTS | (OF_PRACTICE if self.practice else {})).items():
            yield name, self.relearned(whole, **held), name in OF_PRACTICE or "count_weight" in held
        events = self.start.events(self.taught)
        from_paces = forecasts.lengths(events[events.paced], whole.difficulty.mean)
        yield "lengths", self.relearned(replace(whole, length=0 * from_paces)), False
        yield "lengths from spells", self.relearned(replace(whole, length=from_paces)), False
        yield "the correction to labels", self.relearned(replace(whole, label_line=forecasts.LabelLine())), False

    def _losses(self, tracker: Tracker, events) -> pd.DataFrame:
        """A row for each contest result and each spell that these events can forecast."""
        weeks = tracker.trajectories(tracker.filter(events, np.full(self.users, np.nan))).weeks()

        def forecast(rows, time):
            in_season = (time < self.cut) | (self.is_new[rows.problem] & (time < self.cut + 91 * DAY))
            known, week = weeks.before(rows.user[in_season], time[in_season])
            rows = rows.only(in_season).only(known)
            return rows, tracker.gap(weeks.skill.at(week), weeks.time[week], rows.problem)

        results, gap = forecast(self.results, self.results.opens)
        chance = tracker.contest_chance(gap)
        spells, gap = forecast(self.spells, self.spells.time)
        found = {
            "contests": (results, np.log(np.where(np.isnan(results.solve_time), 1 - chance, chance))),
            "spells": (spells, forecasts.spell_log_likelihood(tracker.coefficients, spells, gap, tracker.log_duration)),
        }
        return pd.concat(
            pd.DataFrame(
                {"test": np.where(self.is_new[rows.problem], "new problems", test), "user": rows.user, "loss": -gain}
            )
            for test, (rows, gain) in found.items()
        )

    def losses(self, tracker: Tracker, of_practice: bool) -> pd.DataFrame:
        """The sum and the count of the log losses, for each test and user."""
        rows = self._losses(tracker, self.events)
        if of_practice and self.practice:
            alone = self._losses(tracker, self.practice).query("test == 'contests'")
            rows = pd.concat([rows, alone.assign(test="practice alone")])
        return rows.groupby(["test", "user"]).loss.agg(["sum", "count"])


def against_ratings(data: Path):
    ratings = pd.read_csv(data / "aoj-2020/contest-ratings.csv", dtype={"user": str}).set_index("user").rating
    log = pd.concat(pd.read_csv(data / f"aoj-2020/{name}.csv.gz", dtype=str) for name in ("volumes", "courses"))
    bank, solves = JudgeBank("aoj", None).described(), inputs.NewcomerFiles(solved=log[log.user.isin(ratings.index)])
    history, whole = assemble(solves.solves([]), known=bank.catalogue).history, bank.posterior.tracker
    history = history.select(np.flatnonzero(history.solved_counts() >= 20))
    for name, held in ({"nothing": {}, "untouched problems": OF_TESTS["untouched problems"]} | OF_PRACTICE).items():
        skill = whole.using(replace(whole.coefficients, **held)).ratings(history).mean
        yield f"aoj without {name}", f"{spearmanr(skill, ratings[history.users]).statistic:.3f} on {len(history)}"


def run(data: Path, *judges: str):
    for judge in judges or PARTS:
        if judge == "aoj":
            yield from against_ratings(data)
            continue
        backtest = Backtest(data, judge)
        whole = backtest.fit()
        yield (
            f"{judge}, coefficients",
            ", ".join(f"{name} {value:.3g}" for name, value in vars(whole.coefficients).items()),
        )
        base = backtest.losses(backtest.relearned(whole), of_practice=True)
        sums, cases = (base[column].groupby("test").sum() for column in base)
        yield judge, "; ".join(f"{test} {sums[test] / count:.4f} on {count:,}" for test, count in cases.items())
        for name, tracker, of_practice in backtest.variants(whole):
            by_user = (backtest.losses(tracker, of_practice) - base)["sum"].dropna().groupby("test")
            rise, error = 1000 * by_user.sum() / cases, 1000 * by_user.std() * by_user.size() ** 0.5 / cases
            figures = (f"{test} {rise[test]:+.1f} ({error[test]:.1f})" for test in by_user.groups)
            yield f"{judge} without {name}", "; ".join(figures)
