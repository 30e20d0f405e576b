"""The data of the ranking, the histograms and the table of problems."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from ojskill import results
from ojskill.assemble.spellings import ID_IN_LINK, JUDGE_IN_FRONT
from ojskill.data import Floats
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.model.joint.audit import CONTRADICTED, audit
from ojskill.model.posterior import SUMMARY_COLUMNS
from ojskill.recommend.filters import tags_in
from ojskill.report.numbers import Part, evenly, rounded, shown, significant
from ojskill.report.persons import links
from ojskill.results import LevelFormat

MOST_POINTS = 4000  # of a scatter plot; more would only be drawn on top of each other

_QUANTILES = {"low": 0.025, "q25": 0.25, "median": 0.5, "q75": 0.75, "high": 0.975}
_FEWEST_FOR_BARS = 10
_POPULATION_DRAWS = 4000
_STEPS_PER_BAR = 4
_RARE_TRYING = 0.1  # a median try rate below this crowds a linear axis


def users(people: People) -> pd.DataFrame:
    """List every user's raw skill, best first. The index is the user's position in the fit."""
    posterior, history = people.posterior, people.history
    frame = pd.DataFrame(posterior.skill(np.array(list(_QUANTILES.values()))), columns=list(_QUANTILES))
    skill = next(summary for summary in posterior.summaries(everything=True) if summary.parameter == "skill")
    return frame.assign(
        name=history.users,
        mode=skill.values[:, SUMMARY_COLUMNS.index("mode")],
        unbounded=posterior.lower_bound_only(),
        solved=history.solved_counts(),
        try_rate=posterior.try_rate(),
    ).sort_values("median", ascending=False, kind="stable")


def ranking(users: pd.DataFrame, difficulty: Floats, levels: LevelFormat) -> Part | None:
    if users.empty:
        return None
    # An axis may reach a little past every problem and every drawn estimate, and never follows a long tail further.
    drawn = np.append(difficulty, users["median"].mask(users.unbounded, users.low))
    least, most = np.nanmin(drawn), np.nanmax(drawn)
    margin = (most - least) / 4 or float((users.q75 - users.q25).median())
    return {
        "columns": {
            "name": users["name"].tolist(),
            **{name: shown(users[name], levels) for name in (*_QUANTILES, "mode")},
            "unbounded": rounded(users.unbounded, 0),
            "solved": users.solved.tolist(),
            "tryRate": significant(users.try_rate, 2),
        },
        "limits": levels.shown([least - margin, most + margin]).tolist(),
        "plotted": evenly(len(users), MOST_POINTS).tolist(),
        "unbounded": int(users.unbounded.sum()),
    }


def distributions(people: People, users: pd.DataFrame, levels: LevelFormat) -> Part | None:
    if not people.posterior.shared_draws():
        return None  # published labels alone: there is a prior, but no fitted population
    skill, try_rate = people.posterior.population(_POPULATION_DRAWS)
    barred = users if len(users) >= _FEWEST_FOR_BARS else users[:0]
    # NaN falls outside every bar, as a skill that may be anywhere above its bound should.
    medians = levels.shown(barred["median"].mask(barred.unbounded))
    rates = None
    if len(try_rate):
        rates = _histogram(barred.try_rate.to_numpy(), try_rate, log=bool(np.median(try_rate) < _RARE_TRYING))
    if rates and people.joint:
        # The joint model fits no population of try rates, and the users' own curve would look like a passed check.
        rates = rates | {"curve": None} if rates["bars"] else None
    skills = _histogram(medians, levels.shown(skill), log=False)
    return {"unbounded": bool(users.unbounded.any()), "skill": skills, "tryRate": rates}


def _histogram(values: Floats, population: Floats, *, log: bool) -> Part:
    """The share of users in each bar, and the share that the population puts in a bar at each point."""
    if log:
        values, population = (np.log10(np.maximum(part, 1e-6)) for part in (values, population))
    known = values[np.isfinite(values)]
    # The population's tails may be heavy, so they get less room where there are bars to see.
    ends = np.quantile(population, [0.04, 0.96] if len(known) else [0.01, 0.99])
    if len(known):
        ends = np.append(ends, np.quantile(known, [0.002, 0.998], method="inverted_cdf"))
    bars = int(np.clip(2 * len(values) ** 0.5, 12, 36)) if len(values) else 36
    counts, edges = np.histogram(known, bars, (ends.min(), ends.max()))
    fine, steps = np.histogram(population, bars * _STEPS_PER_BAR, (ends.min(), ends.max()))
    curve = gaussian_filter1d(fine * _STEPS_PER_BAR / len(population), len(fine) / 22)
    middles = (steps[1:] + steps[:-1]) / 2
    edges, middles = (10**edges, 10**middles) if log else (edges, middles)
    return {
        "log": log,
        "bars": [
            {"from": start, "to": end, "users": int(count), "share": count / len(values)}
            for (start, end), count in zip(pairwise(significant(edges, 6)), counts, strict=True)
            if count
        ],
        "curve": {"x": significant(middles, 6), "share": significant(curve)},
        "outside": int(len(values) - counts.sum()),
    }


def problems(fitted: Fitted, levels: LevelFormat) -> Part:
    catalogue, frame = fitted.catalogue, results.problems(fitted).frame
    position = np.array([catalogue.index[name] for name in frame.problem], dtype=int)
    columns: dict[str, list[Any]] = {
        "id": frame.problem.tolist(),
        "title": frame.title.tolist(),
        "url": links(catalogue.url[position]),
        "tags": ["|".join(tags_in(cell)) for cell in catalogue.tags[position]],
        "difficulty": shown(frame.difficulty, levels),
        "low": shown(frame.difficulty_low, levels),
        "high": shown(frame.difficulty_high, levels),
        "solvers": rounded(frame.solvers.astype(float), 0),
        "label": significant(levels.shown(frame.label), 6),
    }
    for problem in fitted.unrated:  # only a bank has any, so the audit's columns below never need them
        known = {"id": problem.id, "title": problem.title, "url": links([problem.url])[0], "tags": ""}
        for name, column in columns.items():
            column.append(known.get(name))
    main_rows = np.flatnonzero(frame.difficulty.notna() & (catalogue.ids[position] == frame.problem))
    part: Part = {
        "columns": columns,
        "estimated": bool(fitted.joint),
        "rated": len(main_rows),
        "plotted": main_rows[evenly(len(main_rows), MOST_POINTS)].tolist() if frame.solvers.notna().any() else [],
        "audit": None,
        "twins": dict(catalogue.twins),
        "informal": fitted.judge.informal_ids(catalogue) if fitted.judge else {},
        "idPatterns": {"inLink": ID_IN_LINK.pattern, "judgeInFront": JUDGE_IN_FRONT.pattern},
    }
    if fitted.joint and fitted.labels == "varied" and not fitted.bank_of:
        found = audit(fitted.calibration, catalogue.label, fitted.joint.tracker.met)
        surprise = found.surprise[position]
        contradicted = np.abs(surprise) > CONTRADICTED
        columns["unaided"] = shown(np.where(np.isnan(surprise), np.nan, found.estimate[position, 1]), levels)
        columns["finding"] = rounded(np.where(contradicted, np.sign(surprise), 0), 0)
        labelled = main_rows[~np.isnan(surprise[main_rows])]
        marked = labelled[contradicted[labelled]]
        low, middle, high = shown(found.estimate[position[marked]].T, levels)
        if not len(labelled):  # a fit that was built on a bank may have no label of its own
            return part
        part["audit"] = {
            # The rows of `problems --audit`, each in place of a row of `columns`.
            "columns": {
                "row": marked.tolist(),
                "difficulty": middle,
                "low": low,
                "high": high,
                "surprise": rounded(surprise[marked], 3),
            },
            "labels": len(labelled),
            "contradicted": len(marked),
            "threshold": CONTRADICTED,
            "plotted": np.union1d(labelled[evenly(len(labelled), MOST_POINTS)], marked).tolist(),
        }
    return part
