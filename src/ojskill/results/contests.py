"""Whole contests: how each that was entered went, and which untouched ones suit a person or a team."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from ojskill.common.constants import SKIP, YEAR
from ojskill.common.wording import message, quoted, some
from ojskill.data import Bools, Floats, Ints
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.fits.rounds import Round, rounds_of
from ojskill.model.tracker.forecasts import mean_contest_chance
from ojskill.model.tracker.sittings import outcomes_of
from ojskill.recommend.filters import tags_in
from ojskill.recommend.team import team_chance
from ojskill.results.frames import Table, days, notes_on_levels, rows
from ojskill.results.levels import LevelFormat

# These say what suits, and are set by hand: no data show which contest teaches most.
_BEST_SHARE, _SHARE_SD = 0.55, 0.2  # of a contest's problems, that one expects to solve
_HALF_LIFE = 4 * YEAR  # setters' styles change
_OUTSIDE_A_SERIES = 0.5  # such a contest is likelier to be a mirror, or to have odd rules
_FEW_PROBLEMS = 2  # added to a contest's size, so that one of two or three problems does not come first


@dataclass(frozen=True)
class Entered(Table):
    is_virtual: Bools = field(kw_only=True)  # for each row
    opens: Floats = field(kw_only=True)


class Suited(NamedTuple):
    rounds: list[Round]  # untouched, best suited first
    expected: Floats  # solves, as (user, round). A team has one row


def entered(people: People, chosen: Ints, tags: Sequence[str] = ()) -> Entered:
    """A row for each contest that each of the chosen users entered, newest first. `chosen` must be increasing."""
    posterior, rounds = people.joint_for("contests"), _tagged(people.fitted, tags)
    found = outcomes_of(posterior.tracker, posterior.history.select(chosen))
    names = np.array(list(posterior.tracker.contests.numbers), dtype=object)[found.round]
    order = np.lexsort((found.user, -found.opens))
    order = order[[name in rounds for name in names[order]]] if len(order) else order
    frame = _described(people.history.users[chosen][found.user[order]], [rounds[name] for name in names[order]])
    frame = frame.assign(
        date=days(found.opens[order]),
        solved=found.solved[order],
        expected=found.expected[order],
        performance=posterior.scale.to_points(found.performance[order]),
    )
    notes = forecast_notes(people) if len(frame) else []
    running = [each for each in people.begun if each.user in chosen and each.closes > people.history.known_until]
    if running:
        begun = some(each.round for each in running)
        notes.append(message("The virtual {names} will have a result once its time is over.", names=begun))
    elif frame.empty:
        note = message("No contest was entered, as far as the times of the submissions show.")
        notes.append(note.in_terminal(f"{note} --untouched lists some to try, and `ojskill mark` starts one."))
    shown = notes_on_levels(people, notes), LevelFormat.of(people.fitted)
    return Entered(frame, *shown, is_virtual=found.is_virtual[order], opens=found.opens[order])


def untouched(people: People, chosen: Ints, tags: Sequence[str] = (), *, team: bool = False) -> Table:
    """List the past contests that none of the chosen users has submitted to, with the best suited first."""
    rounds, expected = suited(people, chosen, list(_tagged(people.fitted, tags).values()), team=team)
    users = [""] if team else people.history.users[chosen]
    frame = _described(np.tile(users, len(rounds)), [each for each in rounds for _ in users])
    frame["expected"], notes = expected.T.ravel(), forecast_notes(people)
    if team and len(chosen) > 1:
        notes.append(message("A team's forecast supposes that each member works alone, with a computer each."))
    if not rounds:
        notes.append(message("Every past contest has been touched."))
    return Table(frame, notes_on_levels(people, notes), LevelFormat.of(people.fitted))


def forecast_notes(people: People) -> list[str]:
    note = message("No timed contest of this judge was fitted, so its forecasts borrow the curve of Codeforces.")
    return [] if people.joint_for("contests").tracker.label_line else [note]


def suited(people: People, chosen: Ints, rounds: Sequence[Round], *, team: bool) -> Suited:
    rounds, chances = _open_to(people, chosen, rounds), _contest_chances(people, chosen)
    chances = team_chance(chances)[None] if team and len(chosen) > 1 else chances
    of_round = np.repeat(np.arange(len(rounds)), [len(each.problems) for each in rounds])
    chances = chances[:, np.concatenate([of_round[:0], *(each.problems for each in rounds)])]
    order = np.argsort(-_suitability(rounds, of_round, chances.mean(axis=0)), kind="stable")
    expected = np.array([np.bincount(of_round, own, len(rounds)) for own in chances], dtype=float)
    return Suited([rounds[at] for at in order], expected[:, order])


def _open_to(people: People, chosen: Ints, rounds: Sequence[Round]) -> list[Round]:
    """Keep the contests that are over, that nobody has touched, and most of whose problems may be offered.

    Each keeps only those problems. A mark touches a problem too, unless it is a skip.
    """
    own, offered = people.history.select(np.unique(chosen)), people.fitted.offered
    touched = np.zeros(len(offered), dtype=bool)
    touched[[*own.problem, *own.marks.problem[own.marks.kind != SKIP]]] = True
    now = time.time() if people.day is None else people.day
    return [
        each._replace(problems=kept)
        for each in rounds
        if not (each.opens > now or each.closes > now or touched[each.problems].any())
        and 2 * len(kept := each.problems[offered[each.problems]]) > len(each.problems)
    ]


def _contest_chances(people: People, chosen: Ints) -> Floats:
    """Each user's chance of each problem during a contest, as (user, problem)."""
    posterior, problems = people.joint_for("contests"), np.arange(len(people.catalogue))
    gaps = (posterior.gap(np.full(len(problems), user), problems) for user in chosen)
    return np.array([mean_contest_chance(posterior.tracker.coefficients, gap) for gap in gaps])


def _suitability(rounds: Sequence[Round], of_round: Ints, p: Floats) -> Floats:
    """A contest suits if about half of it will be solved, many of its problems could go either way, and it is recent:

    normal(mean of p; best share, sd) * sum of p (1 - p) / (problems + few) * 2^(-age / half-life)
    """
    size, share, doubt = (np.bincount(of_round, values, len(rounds)) for values in (None, p, p * (1 - p)))
    opens = np.array([each.opens for each in rounds])
    age = np.nan_to_num(np.fmax.reduce(opens, initial=0) - opens, nan=_HALF_LIFE)
    balance = np.exp(-(((share / size - _BEST_SHARE) / _SHARE_SD) ** 2) / 2)
    usual = np.where([bool(each.billing.series) for each in rounds], 1, _OUTSIDE_A_SERIES)
    return np.asarray(balance * doubt / (size + _FEW_PROBLEMS) * 2 ** (-age / _HALF_LIFE) * usual)


def _described(users: Sequence[str] | np.ndarray, rounds: Sequence[Round]) -> pd.DataFrame:
    """The columns of `contests`, with the last three empty. A contest known by its year alone has no date."""
    return rows(
        {
            "user": pd.array(list(users), dtype="str"),
            "contest": pd.array([each.name for each in rounds], dtype="str"),
            "title": pd.array([each.billing.title for each in rounds], dtype="str"),
            "url": pd.array([each.billing.url for each in rounds], dtype="str"),
            "date": days(np.array([each.time for each in rounds])),
            "problems": np.array([len(each.problems) for each in rounds], dtype=int),
            **{name: np.full(len(rounds), np.nan) for name in ("solved", "expected", "performance")},
        }
    )


def _tagged(fitted: Fitted, tags: Sequence[str]) -> dict[str, Round]:
    """Keep the contests of any of these series. Off the public judges, a tag that all its problems share is one."""
    if not (rounds := rounds_of(fitted)):
        raise InputError("These problems are in no contest. Fit again with a `contest` column in --problems.")
    if not tags:
        return rounds

    def series_of(round: Round) -> set[str]:
        if fitted.judge and fitted.judge.series:
            return {round.billing.series} - {""}
        return set.intersection(*(set(tags_in(cell)) for cell in fitted.catalogue.tags[round.problems]))

    series = {name: series_of(each) for name, each in rounds.items()}
    known = {_plain(each): each for each in sorted(set().union(*series.values()))}
    if unknown := [tag for tag in tags if _plain(tag) not in known]:
        hint = f"The series are {some(known.values(), 20)}." if known else "No contest here has a series."
        if not known and fitted.bank_of:
            hint = f"Only the judge's catalogue tells the series, so run `ojskill fetch {fitted.bank_of}` first."
        raise InputError(f"There is no series {quoted(unknown[0])}. {hint}")
    wanted = {known[_plain(tag)] for tag in tags}
    return {name: each for name, each in rounds.items() if series[name] & wanted}


def _plain(series: str) -> str:
    """What "Div. 2" and "div2" share."""
    return re.sub(r"[\W_]", "", series.casefold())
