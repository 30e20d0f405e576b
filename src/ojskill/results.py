"""The tables of a fit, as the commands print them. Sentences for the reader are in `frame.attrs["notes"]`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ojskill.assemble import locate
from ojskill.data import Floats, Ints, Texts
from ojskill.errors import InputError
from ojskill.fitted import PERCENTILES, UNKNOWN_SOLVERS, Fitted
from ojskill.model.posterior import SUMMARY_COLUMNS
from ojskill.recommend import Request, choose
from ojskill.wording import counted, some

if TYPE_CHECKING:
    from ojskill.model.joint.posterior import JointPosterior
    from ojskill.model.tracker.tracker import Course

INTERVAL = np.array([0.025, 0.5, 0.975])
_VOTES_LISTED = 20
_TELLING = ("difficulty", "chance", "label", "minutes")  # what gives a pick's difficulty away


def _table(columns: dict[str, Any] | pd.DataFrame, notes: Iterable[str] = ()) -> pd.DataFrame:
    frame = pd.DataFrame(columns).reset_index(drop=True)
    frame.attrs["notes"] = tuple(notes)
    return frame


def _interval(name: str, quantiles: Floats) -> dict[str, Floats]:
    return {name: quantiles[:, 1], f"{name}_low": quantiles[:, 0], f"{name}_high": quantiles[:, 2]}


def _days(times: Floats) -> Texts:
    """The day in UTC of each time, or None."""
    return np.asarray((times // 86_400).astype("datetime64[D]").astype(object))


def users(fitted: Fitted, chosen: Ints | None = None) -> pd.DataFrame:
    """`attrs["lower_bound_only"]` holds the users whose skill has no upper bound in the data."""
    posterior, history = fitted.posterior, fitted.data.history
    columns = {"user": history.users, **_interval("skill", posterior.skill(INTERVAL))}
    columns |= {"try_rate": posterior.try_rate(), "solved": history.solved_counts()}
    frame = pd.DataFrame(
        columns | {"contest_level": posterior.contest_level(), "last_active": _days(history.last_time)}
    )
    if chosen is not None:
        frame = frame.iloc[np.unique(chosen)]
    frame = _table(frame.sort_values("skill", ascending=False, kind="stable"), fitted.scale_notes)
    frame.attrs["lower_bound_only"] = frozenset(history.users[posterior.lower_bound_only()])
    return frame


def _tracked(fitted: Fitted, chosen: Ints, what: str) -> tuple["JointPosterior", "Course"]:
    from ojskill.model.joint.posterior import JointPosterior

    if not isinstance(posterior := fitted.posterior, JointPosterior):
        raise InputError(f"The {fitted.model} model has one skill for each user. For {what}, fit with --model joint.")
    return posterior, posterior.tracker.follow(posterior.history.select(chosen))


def progress(fitted: Fitted, chosen: Ints) -> pd.DataFrame:
    """A row for each active week, dated by its last submission that counted. `chosen` must be increasing."""
    posterior, course = _tracked(fitted, chosen, "progress")
    weeks = course.weeks()
    columns = {"user": fitted.data.history.users[chosen][weeks.user], "date": _days(weeks.time)}
    skill = _interval("skill", posterior.bank.quantiles(posterior.against_problems(weeks.skill), INTERVAL))
    undated = np.unique(columns["user"][np.isnan(weeks.time)])
    notes = [f"Progress needs submissions with times, so there is one row for {some(undated)}."] * (len(undated) > 0)
    return _table(columns | skill | {"solved": weeks.solved}, [*fitted.scale_notes, *notes])


def topics(fitted: Fitted, chosen: Ints) -> pd.DataFrame:
    """Each user's tags, strongest first. `chosen` must be increasing.

    `attrs["findings"]` maps each user to a sentence that names the tags whose interval is clear of zero.
    """
    from ojskill.model.tracker import Tags

    posterior, course = _tracked(fitted, chosen, "topics")
    tags, history = Tags.of(fitted.data.catalogue.tags), fitted.data.history.select(chosen)
    if not len(tags.names):
        raise InputError("No problem here has tags. Give a table with `problem` and `tags` columns as --problems FILE.")
    offset, skill = course.topics(tags), course.ratings().mean[:, None, None]
    logits = offset.mean[..., None] + np.sqrt(offset.variance)[..., None] * ndtri(INTERVAL)
    points = posterior.bank.scale.to_points(skill + logits) - posterior.bank.scale.to_points(skill)
    solved = tags.totals(history.user, history.problem, history.solved.astype(float), len(history))
    columns = {"user": np.repeat(history.users, len(tags.names)), "tag": np.tile(tags.names, len(history))}
    frame = pd.DataFrame(columns | _interval("offset", points.reshape(-1, 3)) | {"solved": solved.ravel().astype(int)})
    frame = frame.iloc[np.lexsort((-frame.solved, -frame.offset, frame.index // len(tags.names)))]
    findings = {user: _finding(own) for user, own in frame.groupby("user", sort=False)}
    frame = _table(frame, fitted.scale_notes)
    frame.attrs["findings"] = findings
    frame.attrs["places"] = level_places(posterior.difficulty(np.array([0.5])))
    return frame


def _finding(own: pd.DataFrame) -> str:
    if own.offset.isna().all():
        return "no offsets, since those need contest results, or solves with times in one sitting"
    sides = {"strong": own.tag[own.offset_low > 0], "weak": own.tag[own.offset_high < 0][::-1]}
    named = [f"{side} in {', '.join(tags)}" for side, tags in sides.items() if len(tags)]
    return "; ".join(named) or "no topic clearly differs from their skill"


def _problem_columns(fitted: Fitted, difficulty: Floats) -> pd.DataFrame:
    catalogue, solvers = fitted.data.catalogue, pd.array(fitted.solvers, dtype="Int64")
    solvers[fitted.solvers == UNKNOWN_SOLVERS] = pd.NA
    columns = {"problem": catalogue.ids, "title": catalogue.title, **_interval("difficulty", difficulty)}
    return pd.DataFrame(columns | {"solvers": solvers, "label": catalogue.label})


def problems(fitted: Fitted) -> pd.DataFrame:
    """Easiest first. A twin id has a row of its own, with its twin's estimate."""
    catalogue = fitted.data.catalogue
    frame = _problem_columns(fitted, fitted.posterior.difficulty(INTERVAL))
    names = list(catalogue.index)
    frame = frame.iloc[[catalogue.index[name] for name in names]].assign(problem=names)
    return _table(frame.sort_values(["difficulty", "problem"]), fitted.scale_notes)


def audit(fitted: Fitted) -> pd.DataFrame:
    """Contradicted labels, worst first, and then the unlabelled problems where a vote would help most."""
    from ojskill.model.joint.audit import CONTRADICTED, audit
    from ojskill.model.joint.posterior import JointPosterior

    if not isinstance(fitted.posterior, JointPosterior):
        raise InputError(f"The {fitted.model} model takes labels as true. To audit them, fit with --model joint.")
    if fitted.credit:
        raise InputError("A bundled bank holds no labels to audit. Fit the judge's solves with `ojskill fit`.")
    if fitted.labels != "varied":
        raise InputError("An audit needs at least two different labels. Give them to `ojskill fit` with --problems.")
    found = audit(fitted.posterior, fitted.data.catalogue.label)
    frame = _problem_columns(fitted, found.estimate).assign(surprise=found.surprise)

    contradicted = frame[frame.surprise.abs() > CONTRADICTED].sort_values("surprise", key=abs, ascending=False)
    contradicted["finding"] = np.where(contradicted.surprise > 0, "harder than labelled", "easier than labelled")
    # A vote is worth more on a problem that people actually meet.
    met = np.log1p(np.bincount(fitted.data.history.problem, minlength=len(frame)))
    worth = pd.Series(found.vote_value * (met + 0.1)).dropna()
    votes = frame.loc[worth.nlargest(_VOTES_LISTED).index].assign(finding="a vote would help")
    labelled = int(frame.label.notna().sum())
    note = (
        f"The solves contradict {len(contradicted):,} of {counted(labelled, 'label')}; chance alone would give about "
        f"{labelled / 80:.0f}. Each difficulty here is estimated without its own label."
    )
    return _table(pd.concat([contradicted, votes]), [note])


def summary(fitted: Fitted, *, everything: bool) -> pd.DataFrame:
    axes = {"user": fitted.data.history.users, "problem": fitted.data.catalogue.ids}
    rows = fitted.posterior.summaries(everything=everything)
    names = [
        name
        for row in rows
        for name in ([f"{row.parameter}[{item}]" for item in axes[row.axis]] if row.axis else [row.parameter])
    ]
    values = np.vstack([np.empty((0, len(SUMMARY_COLUMNS))), *(row.values for row in rows)])
    return _table({"parameter": names, **dict(zip(SUMMARY_COLUMNS, values.T, strict=True))}, fitted.scale_notes)


def predictions(fitted: Fitted, pairs: pd.DataFrame) -> pd.DataFrame:
    handle, handles = pd.factorize(pairs.user)
    problem, ids = pd.factorize(pairs.problem)
    known = locate(fitted.data.catalogue, ids)
    if (known < 0).any():
        raise InputError(f"The fit has no problem {some(ids[known < 0])}. {fitted.remedy_for_unknown_problems}")
    posterior, cells = fitted.posterior, (fitted.user_positions(list(handles))[handle], known[problem])
    chance, try_rate = posterior.predict(*cells)
    unrated = int(np.isnan(chance).sum())
    notes = [f"{counted(unrated, 'row')} without a chance: {fitted.model} rates labelled problems only."] * (
        unrated > 0
    )
    columns = {"user": pairs.user, "problem": pairs.problem, "chance": chance, "try_rate": try_rate}
    forecasts = {"contest_chance": posterior.contest_chance(*cells), "minutes": posterior.minutes(*cells)}
    return _table(columns | forecasts, notes)


def picks(fitted: Fitted, groups: list[Ints], request: Request, *, hide_difficulty: bool = False) -> pd.DataFrame:
    """One set of picks for each group of users, with a row per member and problem.

    `attrs["standing"]` maps each user to a sentence on their skill, and `attrs["groups"]` lists who shares a set.
    """
    catalogue, names = fitted.data.catalogue, fitted.data.history.users
    difficulty = fitted.posterior.difficulty(np.array([0.5]))[:, 0]
    # An entry that turned out to be a twin never shows as solved, since its solves go to the other.
    offered = fitted.offered & np.array([problem not in catalogue.twins for problem in catalogue.ids], dtype=bool)
    parts, notes = [], list(fitted.scale_notes)
    for group in groups:
        chosen = choose(
            fitted.data,
            group,
            fitted.posterior,
            fitted.uptake,
            request,
            solvers=fitted.solvers,
            offered=offered,
        )
        reasons = chosen.blind_reasons if hide_difficulty else chosen.reasons
        notes += [f"{names[group[0]]}: {note}" if len(groups) > 1 else note for note in chosen.notes]
        user, at = np.tile(group, len(chosen.problems)), np.repeat(chosen.problems, len(group))
        columns: dict[str, Any] = {"user": names[user], "problem": catalogue.ids[at], "title": catalogue.title[at]}
        columns |= {"url": catalogue.url[at], "difficulty": difficulty[at], "chance": chosen.chances.T.ravel()}
        columns |= {"reason": np.repeat(np.array(reasons, dtype=object), len(group)), "label": catalogue.label[at]}
        parts.append(columns | {"minutes": fitted.posterior.minutes(user, at)})
    frame = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    frame = _table(frame.assign(**dict.fromkeys(_TELLING, np.nan)) if hide_difficulty else frame, notes)
    frame.attrs["groups"] = tuple(tuple(names[group]) for group in groups)
    frame.attrs["places"] = level_places(difficulty)
    frame.attrs["standing"] = standings(fitted, np.concatenate(groups))
    return frame


def standings(fitted: Fitted, chosen: Ints) -> dict[str, str]:
    """Such as "skill 430 (95%: 390 to 470), above 82% of users, from 120 solves"."""
    history, percentiles = fitted.data.history, fitted.skill_percentiles
    skill, unbounded, solved = (
        fitted.posterior.skill(INTERVAL),
        fitted.posterior.lower_bound_only(),
        history.solved_counts(),
    )
    places = level_places(fitted.posterior.difficulty(np.array([0.5])))

    def sentence(user: int) -> str:
        low, middle, high = (f"{value:.{places}f}" for value in skill[user])
        parts = [f"skill {low}+" if unbounded[user] else f"skill {middle} (95%: {low} to {high})"]
        if len(percentiles) and percentiles[0] < percentiles[-1]:
            parts.append(f"above {min(np.interp(skill[user, 1], percentiles, PERCENTILES), 0.99):.0%} of users")
        return ", ".join([*parts, f"from {counted(int(solved[user]), 'solve')}"])

    return {history.users[user]: sentence(user) for user in chosen}


def level_places(levels: Floats) -> int:
    """Decimal places that suit the scale: none for labels in the hundreds, two for labels from 1 to 5."""
    sizes = np.abs(levels)
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return int(np.clip(2 - np.floor(np.log10(np.quantile(sizes, 0.9))), 0, 6)) if len(sizes) else 0
