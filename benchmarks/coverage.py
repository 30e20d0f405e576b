"""How often the 95% intervals hold the truth on simulated judges, and the signed and absolute error of the skills.

A user's true skill is as of their last submission. Each case pools its judges, whose seeds count from zero.
A fit that does not converge has no intervals, so it is counted beside the figures.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import ojskill

# Every label is exact, so that irt's assumption about labels holds.
STRICT = {"strict_share": 1, "contest_share": 0, "label_share": 1, "label_noise": 0}

# Three users in ten read editorials without saying so, and three in ten mark every try.
MIXED = {"editorial_share": 0.3, "marking_share": 0.3}

# What the fit sees of a log.
VIEWS = {
    "all": lambda log: log,
    "timed solves": lambda log: log[log.verdict == "AC"],
    "solves": lambda log: log.loc[log.verdict == "AC", ["user", "problem"]],
}


class Case(NamedTuple):
    settings: dict[str, float]
    view: str = "all"
    users: int = 300
    problems: int = 200
    judges: int = 6
    model: str = "joint"
    habit: str | None = None  # of the users whose skills are counted; None for all


CASES = {
    "default": Case({}),
    "improving": Case({"growth_mean": 400, "growth_scale": 200}),
    "gaining_400": Case({"growth_mean": 400}),
    "editorials": Case(MIXED, habit="editorials"),
    "marks": Case(MIXED, habit="marks"),
    "easiest_first": Case(STRICT, judges=2),
    "easiest_first_no_failures": Case(STRICT, "timed solves", judges=1),
    "easiest_first_solves_alone": Case(STRICT, "solves", judges=1),
    "solves_alone": Case({}, "solves"),
    "no_labels": Case({"label_share": 0}),
    "club_of_ten": Case({}, users=10, problems=60, judges=12),
    "irt_easiest_first": Case(STRICT, judges=1, model="irt"),
}
PARTS = tuple(CASES)


def errors(estimates, truth, name):
    rows = estimates.merge(truth, on=truth.columns[0], suffixes=("", "_true"))
    true, low, high = (rows[f"{name}_{end}"] for end in ("true", "low", "high"))
    return np.column_stack([true.between(low, high), rows[name] - true, high - low])


def measure(case: Case) -> str:
    skills, difficulties = [], []
    for seed in range(case.judges):
        judge = ojskill.simulate(users=case.users, problems=case.problems, seed=seed, settings=case.settings)
        try:
            fit = ojskill.fit(VIEWS[case.view](judge.solves), problems=judge.problems, model=case.model)
        except ojskill.ConvergenceError:
            continue
        counted = judge.true_users[judge.true_users.habit == case.habit] if case.habit else judge.true_users
        skills.append(errors(fit.users(), counted, "skill"))
        difficulties.append(errors(fit.problems(), judge.true_problems, "difficulty"))
    if not skills:
        return "NO fit converged"
    (held, error, width), difficulty_held = np.vstack(skills).T, np.vstack(difficulties)[:, 0]
    text = (
        f"skills {held.mean():.1%} of {len(held):,}, bias {error.mean():+.0f}, "
        f"mean error {np.abs(error).mean():.0f}, median width {np.median(width):.0f}"
    )
    if case.model == "joint":
        text += f"; difficulties {difficulty_held.mean():.1%} of {len(difficulty_held):,}"
    if failed := case.judges - len(skills):
        text += f"; {failed} of the fits did NOT converge"
    return text


def run(data: Path, *parts: str):
    for name in parts or PARTS:
        case = CASES[name]
        yield f"{name} ({case.judges} x {case.users} users, {case.problems} problems)", measure(case)
