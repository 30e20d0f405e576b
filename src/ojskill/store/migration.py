"""Reading fits of earlier formats.

A `joint` fit of format 1 holds the problems and the history, but no tracker. One of format 2 holds a tracker whose
coefficients for practice have since been redefined.
"""

import re
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ojskill.data import Catalogue, Dataset, Floats, History
from ojskill.model.composed.fitting import with_tracker
from ojskill.model.composed.population import Population
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.groups import Groups, Stored, group, plain
from ojskill.model.joint import labels, storage
from ojskill.model.joint.calibration import Calibration
from ojskill.model.joint.convergence import Convergence
from ojskill.model.joint.layout import Layout
from ojskill.model.normal import Normal
from ojskill.model.tracker import Ratings

# Format 1 knew its terms by position. It had four tastes, of which the two widest are kept.
_USER_TERMS = ("skill", "care", "activity", "appetite", "taste_1", "taste_2")
_PROBLEM_TERMS = ("difficulty", "trap", "fame", "style_1", "style_2")
_TRIAL_TERMS = ("intercept", "slope", "per_difficulty", "growth")
_REDEFINED = re.compile(r"(reach|pace|first_try|give_up).*")  # the coefficients of practice
_UPDATE = re.compile(r" Your copy was updated on (\S+) with the histories of ([\d,]+) users?\.")
_ITERATIONS_A_ROUND = 10  # format 1 measured movement over this many iterations


def as_format_2(groups: Groups, attributes: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Convert all but a joint posterior. Format 1 kept no last tries, and named a bank's judge only in its credit."""
    history, uptake = dict(groups["history"]), dict(groups["uptake"])
    history["last_try"] = (), np.full(len(history["problem"][1]), np.nan)
    uptake["factors"] = uptake.pop("style")
    judge = re.search(r"\b(aoj|atcoder|codeforces)\b", attributes["credit"])
    return {**groups, "history": history, "uptake": uptake}, attributes | {"bank_of": judge[1] if judge else ""}


def bank_attributes_of_format_2(attributes: dict[str, Any]) -> dict[str, Any]:
    """Format 2 told of an update in the last sentence of the credit."""
    credit, *update = _UPDATE.split(attributes["credit"])
    day, users = (update[0], int(update[1].replace(",", ""))) if update else ("", 0)
    return attributes | {"credit": credit, "updated_on": day, "updated_users": users}


def joint_of_format_1(groups: Groups, data: Dataset) -> JointPosterior:
    """The tracker is learned from the stored history, as it would have been at the end of the fit."""
    stored = plain(groups)
    skill = Normal(*(part[:, 0] for part in _marginals(stored, "user", stored["widening"]["skill"])))
    with threadpool_limits(1):  # BLAS rounds differently on more threads
        posterior = with_tracker(_calibration(stored, data), data, np.arange(len(data.history)), skill)
    movement = stored["convergence"]["movement"][::-_ITERATIONS_A_ROUND][::-1]
    return replace(posterior, shared=dict(stored["posterior"]), convergence=Convergence(movement, movement * np.nan))


def joint_of_format_2(groups: Groups, catalogue: Catalogue, history: History) -> JointPosterior:
    """The tracker keeps those of its coefficients that still mean the same, and rates the stored history again."""
    stored = plain(groups)
    kept = {name: value for name, value in stored["tracker_coefficients"].items() if not _REDEFINED.match(name)}
    # Format 2 numbered a second contest for each problem, where the catalogue now names all of its rounds.
    layout = {name: variable for name, variable in groups["layout"].items() if name != "second_contest"}
    line = stored["tracker_label_line"]
    current = {
        "tracker_label_line": group(line and {**line, "until": np.fmax.reduce(history.last_time, initial=-np.inf)}),
        "layout": layout,
        "tracker": {**groups["tracker"], "untouched": groups["tracker"]["start"]},
        "tracker_coefficients": group(kept),
        "ratings": group(dict.fromkeys(Ratings._fields, np.zeros(0)), "user"),
    }
    posterior = JointPosterior.from_groups({**groups, **current}, History.empty())
    posterior = replace(posterior, tracker=posterior.tracker.using(posterior.tracker.coefficients))
    with threadpool_limits(1):  # BLAS rounds differently on more threads
        rated = posterior.score(history)
    return replace(rated, members=Population.of(Normal(*rated.ratings[:2]))) if len(history) else rated


def _marginals(stored: Stored, side: str, widening: float) -> tuple[Floats, Floats]:
    """Means and variances, as (block, term). The first term's variances were widened, up to the population's."""
    blocks, sds = stored[f"{side}_blocks"], stored[f"{side}_population"]["scale"]
    variance = (blocks["factor"].astype(float) ** 2).sum(axis=2)
    variance[:, 0] = np.minimum(widening * variance[:, 0], sds[0] ** 2)
    return blocks["mean"].astype(float), variance


def _calibration(stored: Stored, data: Dataset) -> Calibration:
    users, (first_try, in_contest, shown) = stored["user_population"], stored["equations"]["coefficients"]
    tastes = np.argsort(-users["scale"][4:])[:2]
    of_user, of_problem = [0, 1, 2, 3, *(4 + tastes)], [0, 1, 2, *(3 + tastes)]
    mean, variance = (part[:, of_problem].T for part in _marginals(stored, "problem", stored["widening"]["difficulty"]))
    sds = np.append(users["scale"][of_user], stored["problem_population"]["scale"][of_problem])
    trials = {"first_try": first_try, "in_contest": in_contest}
    label, layout = data.catalogue.label, stored["layout"]
    return storage.calibration_from(
        {
            "problem_means": dict(zip(_PROBLEM_TERMS, mean, strict=True)),
            "problem_variances": dict(zip(_PROBLEM_TERMS, variance, strict=True)),
            "layout": asdict(Layout.timed(layout["contest"], layout["available"], data.catalogue)),
            "coefficients": {
                **{f"{kind}_{name}": row[at] for kind, row in trials.items() for at, name in enumerate(_TRIAL_TERMS)},
                "activity_mean": users["mean"][2],
                "shown_intercept": shown[0],
                "shown_slope": shown[1],
            },
            "population_sds": dict(zip((*_USER_TERMS, *_PROBLEM_TERMS), sds, strict=True)),
            "scale": stored["scale"],
            "judge": {
                "mean_skill": users["mean"][0],
                "label_used": ~np.isnan(label + stored["scale"]["label_noise"]) & ~labels.typos(label, mean[0]),
                "shared_doubt": stored["widening"]["common_skill"],
                "widening": stored["widening"]["difficulty"],
            },
        }
    )
