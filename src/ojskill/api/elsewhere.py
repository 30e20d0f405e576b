"""One person on several judges: rating them on one judge from their histories on all."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ojskill.api import preparing
from ojskill.api.marks import with_marks
from ojskill.assemble.records import Solves
from ojskill.banks.lines import line_between
from ojskill.common.wording import joined, message, plural, utc_day
from ojskill.data import History, Ints, Readings, holds_at
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.judges import JUDGES
from ojskill.model.tracker.elsewhere import readings_from
from ojskill.store.marks import Mark


class OnJudge(NamedTuple):
    """What some people did on one judge. The logs and marks call each by the same name on every judge."""

    bank: Fitted
    logs: Sequence[Solves]
    marks: Sequence[Mark] = ()
    notes: Sequence[str] = ()  # on how the logs were fetched


def rated(own: OnJudge, others: Sequence[OnJudge], until: float | None) -> Fitted:
    """Rate everyone in any of the logs against the bank of `own`. Those who began after `until` are left out."""
    everyone = _users_as_of([log for each in (own, *others) for log in each.logs], until)
    if not everyone:
        raise InputError(f"No user is left: nobody had a submission by {utc_day(until or 0)}. Change --until.")
    fitted = _scored(own, everyone, until)
    for other in others:
        # Only the skill is taken from another judge, so the notes on its tables and its bank are dropped.
        bank, logs = replace(other.bank, remarks=()), [replace(log, unrated_solves={}) for log in other.logs]
        fitted = _with_readings(fitted, _scored(other._replace(bank=bank, logs=logs), everyone, until))
    posterior = fitted.joint_for("other judges")
    return replace(fitted, posterior=posterior.score(posterior.history))


def _in_time(log: Solves, until: float | None) -> Solves:
    return log if until is None else log.select(holds_at(until, log.outcome, log.time))


def _users_as_of(logs: Sequence[Solves], until: float | None) -> list[str]:
    def with_rows(some: Sequence[Solves]) -> set[str]:
        return {name.casefold() for log in some for name in log.user.unique()}

    late = with_rows(logs) - with_rows([_in_time(log, until) for log in logs])
    return list(dict.fromkeys(name for log in logs for name in log.user.categories if name.casefold() not in late))


def _scored(judge: OnJudge, everyone: Collection[str], until: float | None) -> Fitted:
    """Every judge gets the same users, so that a position means one person on all of them."""
    logs = [_in_time(log, until) for log in judge.logs]
    logs = [replace(log, user=log.user.set_categories(pd.Index(list(everyone), dtype=object))) for log in logs]
    fitted = preparing.with_newcomers(replace(judge.bank, remarks=(*judge.notes, *judge.bank.remarks)), logs, until)
    return with_marks(fitted, judge.marks, until)


def _with_readings(fitted: Fitted, other: Fitted) -> Fitted:
    """Add the other judge's readings to the histories. The ratings are left for the caller to work out again."""
    here, there = fitted.joint_for("other judges"), other.joint_for("other judges")
    line, history, catalogue = line_between(fitted.bank_of, other.bank_of), there.history, other.data.catalogue
    active: Ints = np.union1d(history.user, history.marks.user)
    solves, site = other.data.history.keep(other.data.history.solved), JUDGES[other.bank_of].site_title
    readings = Readings()
    if len(active):
        readings = readings_from(there.tracker, history.select(active), line, here.tracker.skills)
        readings = readings._replace(user=active[readings.user].astype(np.int32))

    def informed(own: History) -> History:
        last_time = np.fmax(own.last_time, other.data.history.last_time)
        return replace(own, readings=own.readings.joined(readings), last_time=last_time)

    table = {
        "user": fitted.data.history.users[solves.user],
        "problem": catalogue.ids[solves.problem],
        "title": catalogue.title[solves.problem],
        "difficulty": here.scale.to_points(line.skill_at(there.calibration.difficulty.mean[solves.problem])),
        "time": solves.solve_time,
    }
    count = plural("{count:,} solve", "{count:,} solves", len(solves.problem))
    counted = message("Counted {solves} on {site} towards skill.", solves=count, site=site)
    notes = (counted, *(_prefixed_note(site, note) for note in other.remarks))
    return replace(
        fitted,
        data=replace(fitted.data, history=informed(fitted.data.history)),
        posterior=replace(here, history=informed(here.history)),
        solves_elsewhere={**fitted.solves_elsewhere, other.bank_of: pd.DataFrame(table)},
        remarks=(*fitted.remarks, *notes),
        skill_remarks=(*fitted.skill_remarks, *notes),
    )


def _prefixed_note(site: str, note: str) -> str:
    """A plain note stays plain, since only a message may reach a page."""
    return f"{site}: {note}" if type(note) is str else joined(": ", [site, note])


def renamed(log: Solves, names: Mapping[str, str]) -> Solves:
    """A fetched log in which each handle has become the name that `names` gives it."""
    name_of = {handle.casefold(): name for handle, name in names.items()}

    def name(handle: str) -> str:
        return handle if (given := name_of[handle.casefold()]).casefold() == handle.casefold() else given

    teams = log.team_solves.assign(user=log.team_solves.user.map(name))
    return replace(log, user=log.user.rename_categories(name), team_solves=teams)
