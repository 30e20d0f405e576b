"""How often the 95% intervals hold the truth on simulated judges, and the mean error of the skills."""

from pathlib import Path

import numpy as np

import ojskill

# Every label is exact, so that irt's assumption about labels holds.
STRICT = {"strict_share": 1, "contest_share": 0, "label_share": 1, "label_noise": 0}

# name: users, problems, judges, settings, whether the fit sees the solves alone
CASES = {
    "default": (300, 200, 5, {}, False),
    "no labels": (300, 200, 5, {"label_share": 0}, False),
    "solves alone": (300, 200, 5, {}, True),
    "contests alone": (300, 200, 5, {"contest_share": 1}, False),
    "1,000 users": (1000, 400, 3, {}, False),
    "activity twice its ceiling": (300, 200, 5, {"activity_scale": 2}, False),
    "club of ten": (10, 60, 40, {}, False),
    "one user": (1, 100, 40, {"label_share": 1}, True),
    "easiest first": (300, 200, 3, STRICT, False),
    "easiest first, solves alone": (300, 200, 3, STRICT, True),
}


def errors(estimates, truth, name):
    rows = estimates.merge(truth, on=truth.columns[0], suffixes=("", "_true"))
    true = rows[f"{name}_true"]
    return np.column_stack([true.between(rows[f"{name}_low"], rows[f"{name}_high"]), rows[name] - true])


def measure(model, users, problems, judges, settings, solves_alone):
    skills, difficulties = [], []
    for seed in range(judges):
        judge = ojskill.simulate(users=users, problems=problems, seed=seed, settings=settings)
        log = judge.solves.query("verdict == 'AC'")[["user", "problem"]] if solves_alone else judge.solves
        if len(log):
            fit = ojskill.fit(log, problems=judge.problems, model=model)
            skills.append(errors(fit.users(), judge.true_users, "skill"))
            difficulties.append(errors(fit.problems(), judge.true_problems, "difficulty"))
    (held, error), (difficulty_held, _) = np.vstack(skills).T, np.vstack(difficulties).T
    text = f"skills {held.mean():.1%}, bias {error.mean():+.0f}, mean error {np.abs(error).mean():.0f}"
    return f"{text}; difficulties {difficulty_held.mean():.1%}" if model == "joint" else text


def run(data: Path):
    for name, case in CASES.items():
        yield f"joint, {name}", measure("joint", *case)
    yield "irt, easiest first", measure("irt", *CASES["easiest first"])
