"""A catalogue and a history as the groups of a fit's file, and back."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ojskill.assemble import round_in_id, with_rounds
from ojskill.common.constants import ACCEPTED, FAILED, UNJUDGED
from ojskill.data import TEAM_SOLVE, Catalogue, History, Marks, Submissions, Texts, find_pairs, pair_keys
from ojskill.data.arrays import as_codes
from ojskill.model.groups import Stored

Variables = dict[str, tuple[tuple[str, ...], NDArray[Any]]]

_CATALOGUE = ("ids", "title", "label", "contest", "released", "ends", "logged_from", "url", "tags")
_SUBMISSIONS = ("outcome", "time", "has_verdict")
_VIRTUAL = ("virtual_start", "virtual_end")


def texts(values: Iterable[str]) -> Texts:
    return np.array(list(values), dtype=object)


def catalogue_variables(catalogue: Catalogue) -> Variables:
    columns = {name: getattr(catalogue, name) for name in _CATALOGUE}
    held = [(name, contest) for name, contests in catalogue.held_by.items() for contest in contests]
    return {
        **{name: (("problem",), values) for name, values in columns.items() if np.any(values != "")},
        "twin_id": (("twin",), texts(catalogue.twins)),
        "twin_of": (("twin",), texts(catalogue.twins.values())),
        "held_id": (("held",), texts(name for name, _ in held)),
        "held_by": (("held",), texts(contest for _, contest in held)),
    }


def catalogue_from(stored: Stored) -> Catalogue:
    problems = stored["problems"]
    twins = dict(zip(problems["twin_id"], problems["twin_of"], strict=True))
    catalogue = Catalogue.of(**{name: problems[name] for name in _CATALOGUE if name in problems}, twins=twins)
    held_by: dict[str, tuple[str, ...]] = {}
    for name, contest in zip(problems.get("held_id", ()), problems.get("held_by", ()), strict=True):
        held_by[name] = (*held_by.get(name, ()), contest)
    if "also_in" in problems:  # format 2 kept one contest for all of a problem's twins, so their ids tell more
        second = {twin: problems["also_in"][catalogue.index[twin]] for twin in twins if not round_in_id(twin)}
        held_by = {twin: (contest,) for twin, contest in second.items() if contest}
    return with_rounds(replace(catalogue, held_by=held_by))


def history_variables(history: History) -> Variables:
    """Rounds and virtual contests are written only if the log tells any."""
    rows = history.submissions
    variables: Variables = {
        **{name: (("submission",), getattr(rows, name)) for name in _SUBMISSIONS},
        "problem": (("submission",), rows.problem.astype(np.min_scalar_type(rows.problem.max(initial=0)))),
        "users": (("user",), history.users),
        "submissions": (("user",), np.bincount(rows.user, minlength=len(history))),
        "last_time": (("user",), history.last_time),
        "known_until": ((), np.array(history.known_until)),
        "alias_name": (("alias",), texts(history.aliases)),
        "alias_of": (("alias",), texts(history.aliases.values())),
        **{f"mark_{name}": (("mark",), column) for name, column in history.marks._asdict().items()},
    }
    if rows.round.any():
        names, codes = as_codes(rows.round)
        variables |= {"round": (("submission",), codes), "round_names": (("round_name",), names)}
    virtual = {name: getattr(rows, name) for name in _VIRTUAL}
    return variables | {name: (("submission",), times) for name, times in virtual.items() if np.isfinite(times).any()}


def history_from(stored: Stored) -> History:
    group = stored["history"]
    return History(
        group["users"],
        _submissions(group) if "outcome" in group else _submissions_of_format_3(stored),
        group["last_time"],
        dict(zip(group["alias_name"], group["alias_of"], strict=True)),
        Marks.of(*(group.get(f"mark_{name}", ()) for name in Marks._fields)),  # formats 1 and 2 have none
        known_until=float(group.get("known_until", np.inf)),
    )


def _submissions(group: Mapping[str, Any]) -> Submissions:
    return Submissions.of(
        np.repeat(np.arange(len(group["users"]), dtype=np.int32), group["submissions"]),
        group["problem"],
        **{name: group[name] for name in _SUBMISSIONS},
        round=group["round_names"][group["round"]] if "round" in group else "",
        **{name: group.get(name, np.nan) for name in _VIRTUAL},
    )


def _submissions_of_format_3(stored: Stored) -> Submissions:
    """Formats 1 to 3 hold entries. Where teams solved some, `rated_history` holds the entries without those solves."""
    whole, rated = stored["history"], stored.get("rated_history")
    own = _behind_entries(rated or whole)
    if not rated:
        return own
    user, alone = _users_of_entries(whole), own.entries
    entry = find_pairs(pair_keys(alone.user, alone.problem), user, whole["problem"])
    teams = Submissions.of(user, whole["problem"], TEAM_SOLVE, whole["solve_time"], has_verdict=False)
    return own.joined(teams.only((whole["solved"] != 0) & ~np.append(alone.solved, False)[entry]))


def _users_of_entries(group: Mapping[str, Any]) -> NDArray[np.int32]:
    return np.repeat(np.arange(len(group["users"]), dtype=np.int32), np.diff(group["start"]))


def _behind_entries(group: Mapping[str, Any]) -> Submissions:
    """Make the fewest submissions that give these entries, with their counts of tries and their rounds.

    An entry has a first row and a last row, which may be one. The tries between them become failures at the time of
    the last. If their number is unknown, the last row has no verdict, which says just that.
    """
    user, problem, solved = _users_of_entries(group), group["problem"], group["solved"] != 0
    first_try, first_time = group["first_try"], group["first_time"]
    tries = group.get("tries", np.zeros(len(user), dtype=int))  # formats 1 and 2 have none
    end = np.where(solved, group["solve_time"], np.fmax(group["last_try"], first_time))
    is_first_known = (first_try != UNJUDGED) | (np.isfinite(first_time) & (first_time != end))
    rows_of_entry = np.where(tries > 0, tries, 1 + is_first_known)

    entry = np.repeat(np.arange(len(user), dtype=np.int32), rows_of_entry)
    last = np.cumsum(rows_of_entry) - 1
    first = last + 1 - rows_of_entry
    outcome, time, has_verdict = np.full(len(entry), FAILED, np.int8), end[entry], np.ones(len(entry), dtype=bool)
    opening = (tries > 0) | is_first_known
    outcome[first[opening]], time[first[opening]] = first_try[opening], first_time[opening]
    outcome[last[solved]], has_verdict[last] = ACCEPTED, tries > 0
    rows = Submissions.of(user[entry], problem[entry], outcome, time, has_verdict)
    return _with_told_rounds(rows, group) if len(group.get("told_user", ())) else rows


def _with_told_rounds(rows: Submissions, group: Mapping[str, Any]) -> Submissions:
    """Format 3 lists apart each user's first submission to a problem in a virtual contest or a parallel round.

    Such a submission is the row of its entry at that time, or else a try between the first and the last, or else new.
    """
    time, round, start = rows.time.copy(), rows.round.copy(), rows.virtual_start.copy()
    names = ("user", "problem", "time", "round", "virtual_start")
    told = Submissions.of(**{name: group[f"told_{name}"] for name in names}, outcome=UNJUDGED)
    keys, wanted = pair_keys(rows.user, rows.problem), pair_keys(told.user, told.problem)
    is_new, taken = np.ones(len(told), dtype=bool), set[int]()
    for at, span in enumerate(map(range, np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, "right"))):
        when = told.time[at]
        same = [row for row in span if time[row] == when or np.isnan(time[row])]
        between = [row for row in span[1:-1] if when < time[row]]
        if free := [row for row in (*same, *between) if row not in taken]:
            time[free[0]], round[free[0]], start[free[0]] = when, told.round[at], told.virtual_start[at]
            is_new[at] = False
            taken.add(free[0])
    more = replace(told, has_verdict=np.isfinite(told.time)).only(is_new)
    return replace(rows, time=time, round=round, virtual_start=start).joined(more)
