"""What each part of the joint model is worth: the model without it, beside the whole model, on the same samples.

Each log gives three disjoint samples of users. A fit sees one label in five, or none in a bare log. It does not see one
contest visit in five, nor one in five of the cells outside contests. Two figures are taken from it:

- the log loss of whether each hidden cell was solved, averaged over the posterior;
- the Spearman of difficulty with the hidden labels.

A row is the mean change from the whole model, in thousandths, with its standard error over the samples.
Only the joint stage runs. `ablation:aoj-2017` runs one log.
"""

from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.stats import sem, spearmanr
from threadpoolctl import threadpool_limits

from ojskill.api.inputs import FitFiles
from ojskill.common.progress import silent
from ojskill.data import Dataset
from ojskill.errors import ConvergenceError
from ojskill.model.joint import fitting, inference, likelihood, model, neighbours, observations, start
from ojskill.model.joint.layout import Layout, touch_matrix
from ojskill.model.joint.likelihood import NAMES

# The users in a sample, and the fewest problems that each has touched. A fit then takes a few seconds.
SIZES = {
    "aoj-2017": (200, 1),
    "aoj-2020": (60, 150),
    "codeforces-2019": (250, 10),
    "atcoder-2021": (1000, 10),
    "codeforces-2019-bare": (150, 10),
    "atcoder-2021-bare": (300, 10),
}
PARTS = tuple(SIZES)
SAMPLES, HIDDEN_SHARE, SHOWN_LABELS, FEWEST_SOLVERS, DRAWS = 3, 0.2, 0.2, 5, 24
CODEFORCES_STRIDE = 5  # one contest in so many is kept, so that a few hundred users give each problem solvers
MOST_ROUNDS = 40  # a fit that has not converged by then is scored as it stands, and is counted


def without_terms(*names):
    """Patches that hold these terms at zero."""

    def starting_facets(history, rough, prior_difficulty, without, start=fitting.starting_facets):
        return start(history, rough, prior_difficulty, {*without, *names})

    return [patch.object(fitting, "starting_facets", starting_facets)]


def without_kind(outcomes):
    trials = observations._trials

    def others(history, kind, *columns):
        found = trials(history, kind, *columns)
        return observations.only(found, np.full(len(found.user), kind != outcomes))

    return [patch.object(observations, "_trials", others)]


def without_folds(layout, history, find=neighbours.find):
    layout = find(layout, history)[0]
    return layout, layout.near(touch_matrix(history, len(layout.contest)))


def random_styles(history, difficulty):
    return np.random.default_rng(0).standard_normal((len(difficulty), 2))


NO_SECLUSION = patch.object(model, "SECLUSION_WEIGHT", 0.0)
# Each part: what a log must have for it to matter, and the patches that take it out.
REMOVALS = {
    "activity": ("", without_terms("activity")),
    "fame": ("", without_terms("fame")),
    "appetite": ("", without_terms("appetite", "appetite_mean")),
    "taste and style": ("", without_terms("taste_1", "taste_2")),
    "the start of style": ("", [patch.object(start, "_styles", random_styles)]),
    "neighbours, and all that uses them": ("standalone", [*without_terms("distance", "roaming", "lure"), NO_SECLUSION]),
    "roaming": ("standalone", without_terms("roaming")),
    "lure": ("standalone", without_terms("lure")),
    "folds": ("standalone", [patch.object(neighbours, "find", without_folds)]),
    "seclusion": ("standalone", [NO_SECLUSION]),
    "failed submissions": ("failures", [patch.object(observations, "shows_failures", lambda history: False)]),
    "first tries": ("failures", without_kind(model.FIRST_TRY)),
    "care and trap": ("failures", without_terms("care", "trap")),
    "lag": ("failures", without_terms("first_try_growth", "in_contest_growth")),
    "contest results": ("contests", without_kind(model.IN_CONTEST)),
    "the split of a result's weight": ("contests", [patch.object(observations, "_split_weight", lambda *both: both)]),
}


def read(data: Path, name: str) -> tuple[Dataset, np.ndarray]:
    """The log, and the label of each of its problems."""
    source = data / name.removesuffix("-bare")
    if name == "aoj-2017":
        whole = FitFiles().dataset(source / "named.csv", silent)
        return whole, whole.catalogue.label
    problems = pd.read_csv(source / "problems.csv", dtype={"problem": str, "contest": str})
    paths = [path for path in sorted(source.glob("*.csv.gz")) if not path.name.startswith("rating")]
    log = pd.concat([pd.read_csv(path, dtype={"problem": str}) for path in paths], ignore_index=True)
    if name.startswith("codeforces"):
        problems = problems[problems.contest.astype(int) % CODEFORCES_STRIDE == 0]
        log = log[log.problem.isin(problems.problem)]
    log = log[log.groupby("user").problem.transform("nunique") >= SIZES[name][1]]
    if name.endswith("-bare"):
        whole = FitFiles().dataset(log.loc[log.verdict == "AC", ["user", "problem"]], silent)
    else:
        whole = FitFiles(problems=problems).dataset(log, silent)
    return whole, problems.set_index("problem").label.reindex(whole.catalogue.ids).to_numpy()


class Split:
    """A sample of users, divided into what a fit sees and what it is scored on."""

    def __init__(self, data: Dataset, label: np.ndarray, rng: np.random.Generator):
        history, layout, size = data.history, Layout.of(data), len(data.catalogue)
        visit = np.where(layout.standalone, np.arange(size), size + layout.contest)
        self.hidden = (rng.random((len(history), visit.max() + 1)) < HIDDEN_SHARE)[:, visit]
        shown = np.where(rng.random(size) < SHOWN_LABELS, data.catalogue.label, np.nan)
        self.seen = Dataset(
            replace(data.catalogue, label=shown), history.keep(~self.hidden[history.user, history.problem])
        )
        self.label = np.where(np.isnan(shown) & (history.solver_counts(size) >= FEWEST_SOLVERS), label, np.nan)
        near = layout.near(touch_matrix(history, size))
        with patch.object(observations, "_FEW_CELLS", self.hidden.size):
            cells = observations.observe(history, layout, near, data.catalogue.logged_from)[0]
        self.cells = observations.only(cells, self.hidden[cells.user, cells.problem])
        self.has = {
            "": True,
            "standalone": layout.standalone.mean() > 0.5,
            "contests": layout.standalone.mean() < 0.5,
            "failures": observations.shows_failures(history),
        }

    def score(self, patches) -> tuple[float, float, bool]:
        """Return the log loss, the Spearman, and whether the fit converged."""
        kept = SimpleNamespace(converged=False)

        def observe(history, layout, near, logged_from):
            kept.far = (layout.standalone & (near.toarray() == 0))[self.cells.user, self.cells.problem]
            observed = observations.observe(history, layout, near, logged_from)
            return [observations.only(kind, ~self.hidden[kind.user, kind.problem]) for kind in observed]

        def run(fitted, report, run=inference.Approximation.run):
            kept.fitted = fitted
            return run(fitted, report)

        with ExitStack() as stack:
            stack.enter_context(patch.multiple(fitting, observe=observe, linear_response=lambda fitted: (1.0, 0.0)))
            stack.enter_context(patch.object(inference.Approximation, "run", run))
            stack.enter_context(patch.object(inference, "MOST_ROUNDS", MOST_ROUNDS))
            stack.enter_context(suppress(ConvergenceError))
            stack.enter_context(patch.object(likelihood, "_FEW_EVALUATIONS", 0))
            for each in patches:
                stack.enter_context(each)
            fitting.fit(self.seen)
            kept.converged = True
        solved = np.mean([self.solve_probability(kept.fitted, kept.far, seed) for seed in range(DRAWS)], axis=0)
        loss = -np.log(np.where(self.cells.outcome == 1, solved, 1 - solved)).mean()
        return loss, spearmanr(kept.fitted.difficulty.mean, self.label, nan_policy="omit").statistic, kept.converged

    def solve_probability(self, fitted, far, seed):
        """Of each hidden cell, at one draw from the posterior."""
        rng, terms = np.random.default_rng(seed), {}
        for names, facet, rows in zip(NAMES, fitted.facets, (self.cells.user, self.cells.problem, [0]), strict=True):
            draw = facet.moved_by(rng.standard_normal(facet.mean.shape))
            terms |= {name: values[rows] for name, values in zip(names, draw.T, strict=True)}
        return model.solved(SimpleNamespace(**terms, far=far))


def run(data: Path, *parts: str):
    for name in parts or PARTS:
        (whole, label), rng, scores = read(data, name), np.random.default_rng(0), defaultdict(list)
        for users in rng.permutation(len(whole.history))[: SAMPLES * SIZES[name][0]].reshape(SAMPLES, -1):
            split = Split(replace(whole, history=whole.history.select(np.sort(users))), label, rng)
            for part, (needs, patches) in {"": ("", []), **REMOVALS}.items():
                if split.has[needs]:
                    with threadpool_limits(1):
                        scores[part].append(split.score(patches))
        full = np.array(scores.pop(""))
        yield (
            f"{name}, the whole model",
            "log loss {:.4f}, Spearman {:.3f}, {:.0%} converged".format(*full.mean(axis=0)),
        )
        for part, found in scores.items():
            loss, ranks = (f"{change.mean():+.1f} ± {sem(change):.1f}" for change in 1000 * (found - full).T[:2])
            yield (
                f"{name}, without {part}",
                f"log loss {loss}, Spearman {ranks}, {sum(row[2] for row in found)} converged",
            )
