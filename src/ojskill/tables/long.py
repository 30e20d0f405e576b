"""Long tables: logs, with a row per submission, and checklists, with a row per problem."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from ojskill.assemble.records import Problems, Solves
from ojskill.common.constants import ACCEPTED, FAILED, UNJUDGED
from ojskill.common.wording import counted, quoted, some
from ojskill.data import Bools, Floats, Ints, pair_keys
from ojskill.errors import InputError
from ojskill.tables.cells import NO_VALUE, key_of
from ojskill.tables.columns import Column
from ojskill.tables.contests import naming_positions, problem_ids
from ojskill.tables.helped import is_about_help, says_help, with_help
from ojskill.tables.judges import judge_position, judges_of
from ojskill.tables.leftovers import account_for_columns, account_for_dates
from ojskill.tables.marks import LINK_TEXTS, SOLVED_WITH_HELP, is_mark, mark_of
from ojskill.tables.names import OUTCOME_ROLES, is_detail, keys_of, name_key, own_keys_of
from ojskill.tables.numbers import is_number, numbers_of
from ojskill.tables.outcomes import Grading, share_of
from ojskill.tables.table import Body, Table, option_for
from ojskill.tables.times import are_times_of_day, could_be_times, has_times_of_day, seconds_of_day
from ojskill.tables.verdicts import (
    ANSWERS,
    IS_YES,
    STATUSES,
    UNSOLVED,
    VERDICTS,
    is_known_cell,
    meaning_of_cell,
    verdict_key,
)

_SUBMITTING_EVENTS = ("submit", "run.program")  # of ProgSnap2; a system without the first grades each run
_FEW_VERDICTS = 12  # a column with more different words than a judge has verdicts holds something else
_PERCENT = 100  # scores and status codes reach down to this, where ratings and ids do not
_ROUND_POINTS = 50  # beyond 100, the full marks of AtCoder and Codeforces go in such steps
_STATUS_OF_BOX = {SOLVED_WITH_HELP: "solved with help", ACCEPTED: "solved", FAILED: "tried"}
_PLAIN_ANSWERS = IS_YES.keys() - {"x"}  # which may be a tick
_NAMES_OF_A_STATUS = ("status", "状態", "状況", "ステータス", "進捗")
_DATE_OR_LINK = re.compile(r"\d+[-./]\d+[-./]\d+|https?:")


def has_outcomes(table: Table) -> bool:
    """Tell whether a long table says how each row went, so that it is more than a list."""
    unnamed = (at for role, at in _positions(table).items() if role.startswith(("?", "box")))
    return bool(table.positions(*OUTCOME_ROLES, "solve_time")) or any(map(table.holds_outcomes, unnamed))


def read_long(table: Table, grading: Grading, default_user: str | None) -> Solves:
    table = _with_unnamed_last_columns(table)
    positions = _positions(table)
    events = _with_times_of_day(table.read_at(positions))
    body, notes = _without_other_events(events)
    has_other_events = body is not events
    ids, contests = problem_ids(body.columns, grading.listed)
    if respelled := set(ids.texts) - set(body.columns["problem"].texts):
        notes.append(f"Named problems with the help of another column, as in {quoted(max(respelled))}.")
    body = replace(body, columns=body.columns | {"problem": ids} | ({"contest 0": contests} if contests else {}))
    verdicts = _ticked_statuses(body) or _outcome_column(table, body.columns, grading)
    if has_other_events and not (verdicts and _keys(verdicts)):
        _refuse_results_of_other_events(events, body, grading)
    if "" in ids.texts and (verdicts or "user" not in positions):
        # A sheet's unticked boxes may run on below its last problem, and a contest may have a row to itself.
        kept = ids.flag(bool)
        if verdicts:
            kept |= verdicts.flag(lambda text: meaning_of_cell(verdict_key(text)) != UNSOLVED)
        body, verdicts = body.select(kept), verdicts and verdicts.select(kept)
    solves = replace(_every_row_solved(table.name, body, default_user), judge=judges_of(body.columns.get("judge")))
    solves = replace(solves, contests=_contests_of_problems(body, solves))
    used = {role: table.header[at] for role, at in positions.items() if role in ("user", "problem", "time")}
    if verdicts is not None:
        solves = _with_outcomes(solves, verdicts, table, body, grading)
        used["verdict"] = verdicts.name
    elif name_key(used.get("time", "")) in keys_of("solve_time", "done") and "verdict" not in table.stated:
        # This is a checklist with a date in place of each tick.
        solves = replace(solves, outcome=np.where(np.isnan(solves.time), np.int8(UNSOLVED), solves.outcome))
    for role, column in body.columns.items():
        if role.startswith("help") and column.name != used.get("verdict"):
            solves = with_help(solves, column)
    renamed = {role: name for role, name in used.items() if name_key(name) not in own_keys_of(role)}
    if sources := ", ".join(f"the {role} from {quoted(name)}" for role, name in renamed.items()):
        notes.append(f"Took {sources}.")
    read = [at for role, at in positions.items() if role[0] != "?" or body.columns[role].name == used.get("verdict")]
    notes += [*solves.notes, *account_for_columns(table, read)]
    if "time" not in positions and "time" not in table.stated:
        notes += account_for_dates(table, read)
    return replace(_only_tried(solves), notes=tuple(notes))


def _with_unnamed_last_columns(table: Table) -> Table:
    """Let every row run on past the header, as ejudge's do, if the verdicts show that no earlier column has shifted."""
    verdict = table.position("verdict") if table.surplus else None
    if verdict is None or verdict < max(table.position(role) or 0 for role in ("user", "problem", "time")):
        return table
    in_place = [verdict_key(cell) in VERDICTS for cell in table.sample(verdict)]
    return replace(table, header=table.header + [""] * table.surplus) if 2 * sum(in_place) > len(in_place) else table


def _with_times_of_day(body: Body) -> Body:
    if "time_of_day" not in body.columns:
        return body
    return replace(body, times={"time": body.times["time"] + seconds_of_day(body.columns["time_of_day"])})


def _contests_of_problems(body: Body, solves: Solves) -> Problems | None:
    """List each problem with each contest that its rows name. A column such as `assignment` names none."""
    contests = body.columns.get("contest 0")
    if contests is None or name_key(contests.name) not in keys_of("open_contest"):
        return None
    pairs = pd.DataFrame({"problem": solves.problem, "code": contests.codes}).drop_duplicates()
    # Some judges write 0 for a submission outside any contest. There, ids are not named after their contests.
    named = [
        (problem, name)
        for problem, name in zip(pairs.problem, contests.texts[pairs.code], strict=True)
        if name.casefold() not in NO_VALUE and (name != "0" or problem.startswith("0/"))
    ]
    return Problems.of(problem=[problem for problem, _ in named], contest=[name for _, name in named])


def _every_row_solved(name: str, body: Body, default_user: str | None) -> Solves:
    columns = body.columns
    problem = columns["problem"].as_ids().categorical()
    rows = len(problem)
    if "user" in columns and (rows or default_user is None):
        user = columns["user"].as_ids().categorical()
    else:
        user = pd.Categorical.from_codes(np.zeros(rows, np.int8), categories=pd.Index([default_user]))
        if "name" in columns and _vary_within(columns["name"].codes, problem.codes):
            raise InputError(
                f"{name} has no user column, but its column {quoted(columns['name'].name)} seems to name several "
                f"people. Give {option_for('user', columns['name'].name)} if it does, or else delete it."
            )
    time = body.times.get("time", np.broadcast_to(np.nan, rows))
    return Solves(name, user, problem, np.full(rows, ACCEPTED, np.int8), time, has_verdicts=False)


def _vary_within(values: Ints, groups: Ints) -> bool:
    return bool((pd.Series(values).groupby(groups).nunique() > 1).any())


def _positions(table: Table) -> dict[str, int]:
    """Choose the columns to read, by role. Each column that may hold the outcome gets a role such as "?3"."""
    found = {role: table.position(role) for role in ("user", "problem", "event")} | _time_positions(table)
    found |= naming_positions(table)
    found["judge"] = judge_position(table)
    if found["user"] is None:
        found["name"] = table.position("name")
    named = table.positions("verdict") if "verdict" in table.stated else table.positions(*OUTCOME_ROLES)
    boxes = [
        at for at, key in enumerate(table.keys) if _status_named(key) and table.words(at) - NO_VALUE <= _PLAIN_ANSWERS
    ]
    if len(boxes) > 1 and found["user"] is None and not table.positions("verdict") and "verdict" not in table.stated:
        found |= {f"box {at}": at for at in boxes}
        named = []
    elif named:
        is_abridged = set(table.keys) & set(keys_of("score")) and not table.positions("full_marks")
        found["full_marks"] = table.position("max" if is_abridged else "full_marks")
    elif "verdict" not in table.stated:
        named = [at for at in range(len(table.keys)) if at not in found.values() and not _holds_other_data(table, at)]
        # Nameless columns in front are a margin, or the row numbers of a saved data frame.
        named = [at for at in named if any(table.header[: at + 1])]
    taken = {*found.values(), *table.positions(*OUTCOME_ROLES)[:1]}
    helps = [at for at in range(len(table.keys)) if at not in taken and is_about_help(table, at)]
    found |= {f"help {at}": at for at in helps}
    return {role: at for role, at in found.items() if at is not None} | {f"?{at}": at for at in named}


def _time_positions(table: Table) -> dict[str, int]:
    """Choose the column of times. One of whole days gives way to a finer one, or is joined by the time of day."""
    timed = table.positions("time") if "time" in table.stated else table.positions("time", "solve_time")
    if not timed:
        return {}
    first = next((at for at in timed if could_be_times(table.sample(at))), timed[0])
    if not has_times_of_day(days := table.sample(first)):
        for at in table.positions("time"):
            if at != first and 2 * len(cells := table.sample(at)) > len(days) > 0:
                if has_times_of_day(cells):
                    return {"time": at}
                if are_times_of_day(cells):
                    return {"time": first, "time_of_day": at}
    return {"time": first}


def _holds_other_data(table: Table, at: int) -> bool:
    """Tell whether a column is named as a detail, such as a language, and does not start with verdicts alone."""
    words = table.words(at)
    if others := {word for word in words if not is_mark(word)}:
        all_verdicts = all(word.isalpha() and (word in VERDICTS or word in STATUSES) for word in others)
    else:  # a note may read like a mark, but few tables have one in every row
        rows = sum(map(any, table.grid.head[table.start :]))
        all_verdicts = bool(words - LINK_TEXTS) and len(table.sample(at)) == rows
    return is_detail(table.keys[at]) and not all_verdicts


def _without_other_events(body: Body) -> tuple[Body, list[str]]:
    """Keep only the submissions. A tutoring system logs hints, edits and single tests among them."""
    if events := body.columns.get("event"):
        keys = np.array([key_of(text) for text in events.texts], dtype=object)
        for submitting in _SUBMITTING_EVENTS:
            if (kept := (keys == submitting)[events.codes]).any():
                others = counted(int(np.count_nonzero(~kept)), "event")
                notes = [f"Left out {others} other than {quoted(events.texts[keys == submitting][0])}."]
                return body.select(kept), [] if kept.all() else notes
    return body, []


def _refuse_results_of_other_events(events: Body, submissions: Body, grading: Grading) -> None:
    """Refuse a log whose submissions have no outcome while its other events, such as single tests, have one."""
    for column, own in zip(_outcome_candidates(events.columns), _outcome_candidates(submissions.columns), strict=True):
        if not _keys(own) and _could_be_outcome(column, grading):
            raise InputError(
                f"{column.file} has no outcome for its submissions: {quoted(column.name)} is filled only for other "
                "events. Add a Score to each submission or, if every one is a solve, give --column verdict=none."
            )


def _outcome_candidates(columns: dict[str, Column]) -> list[Column]:
    return [column for role, column in columns.items() if role.startswith("?")]


def _keys(column: Column) -> set[str]:
    return {verdict_key(text) for text in column.texts} - NO_VALUE


def _keys_but_marks(column: Column, grading: Grading) -> set[str]:
    """Return the column's distinct keys without the marks, which must not change how the other rows are read."""
    return {key for key in _keys(column) if not grading.is_mark(key)}


def _status_named(key: str) -> str | None:
    """Return the status that a column of this name gives to the rows that it ticks."""
    meaning = ACCEPTED if key in keys_of("done") else STATUSES.get(key, mark_of(key))
    return None if meaning is None else _STATUS_OF_BOX.get(meaning)


def _ticked_statuses(body: Body) -> Column | None:
    """Make one column of a checklist's boxes, such as "Tried", "Solved" and "Upsolved". The one that says most wins."""
    boxes = [column for role, column in body.columns.items() if role.startswith("box")]
    said = []
    for status in _STATUS_OF_BOX.values():
        for box in (box for box in boxes if _status_named(name_key(box.name)) == status):
            answers = [IS_YES.get(key, False if key in NO_VALUE else None) for key in map(verdict_key, box.texts)]
            texts = [
                text if is_yes is None else status * is_yes for text, is_yes in zip(box.texts, answers, strict=True)
            ]
            said.append(replace(box, texts=np.array(texts, dtype=object)))
    return reduce(Column.or_else, said) if said else None


def _names_its_outcome(table: Table) -> bool:
    return "verdict" in table.stated or bool(table.positions(*OUTCOME_ROLES))


def _outcome_column(table: Table, columns: dict[str, Column], grading: Grading) -> Column | None:
    """Choose the column of outcomes. There is none if no column could be one, or if the user says so."""
    candidates = _outcome_candidates(columns)
    if _names_its_outcome(table):
        if others := list(_competing_columns(candidates, grading)):
            chosen = candidates[0].name
            raise InputError(
                f"{table.name} has the columns {quoted(chosen)} and {quoted(others[0])}, and either could be the "
                f"outcome. Choose with {option_for('verdict', chosen)} or {option_for('verdict', others[0])}."
            )
        return candidates[0] if candidates else None
    candidates = [column for column in candidates if _could_be_outcome(column, grading)]
    helps = {column.name for role, column in columns.items() if role.startswith("help")}
    candidates = [column for column in candidates if column.name not in helps] or candidates
    if not candidates:
        return None
    first, keys = candidates[0], _keys_but_marks(candidates[0], grading)
    # Verdicts and ticks can only be outcomes, but a yes or a number could mean anything.
    is_plain = keys <= VERDICTS.keys() | STATUSES.keys() or keys & grading.stated.keys()
    # Where all else is marks, an empty cell could be a solve or no try at all.
    is_sparse = not keys and any(verdict_key(text) in NO_VALUE for text in first.texts)
    if len(candidates) == 1 and is_plain and not is_sparse and says_help(first.name) is None:
        return first
    raise InputError(
        f"{table.name} has no verdict column, but {' or '.join(quoted(column.name) for column in candidates)} could "
        f"hold the outcome: it has {some(filter(None, first.texts))}. If so, give "
        f"{option_for('verdict', first.name)}. If every row is a solve, give --column verdict=none."
    )


def _competing_columns(candidates: list[Column], grading: Grading) -> Iterator[str]:
    """Yield the columns that could hold the outcome as well as the first candidate.

    A status such as "Completed" or "Submitted" may only say that judging has ended, while a score gives the result.
    """
    if len(candidates) < 2:
        return
    if (submissions := grading.rows_without_marks(candidates[0])).any() and not submissions.all():
        candidates = [column.select(submissions) for column in candidates]
    keys = _keys_but_marks(candidates[0], grading)
    meanings = {grading.stated.get(key, meaning_of_cell(key)) for key in keys}
    is_status = name_key(candidates[0].name) in keys_of("verdict")
    for other in candidates[1:]:
        denies = any(meaning_of_cell(key) in (FAILED, UNSOLVED) for key in _keys(other))
        scored = name_key(other.name) in keys_of("score") and _keys(other)
        if (
            (meanings <= {ACCEPTED, UNJUDGED} and denies and not keys & {"ac", "accepted"})
            or (meanings <= {UNJUDGED} and _keys(other) and not keys & {"ce", "compileerror"})
            or (is_status and scored and keys & {"done", "completed", "complete", "finished", "完了", "完成", "已完成"})
        ):
            yield other.name


def _could_be_outcome(column: Column, grading: Grading) -> bool:
    if not (every_key := _keys(column)):
        return False
    if len(column.texts) == 1 and (meaning_of_cell(min(every_key)) in (ACCEPTED, None) or every_key <= LINK_TEXTS):
        return False  # every row says the same, and not that it failed
    keys = _keys_but_marks(column, grading)
    if 2 * sum(map(is_known_cell, keys)) >= len(keys) or any(key.endswith("%") for key in keys):
        return True
    if all(map(is_number, keys)):
        return any(int(re.split(r"\D", key)[0] or 0) <= _PERCENT for key in keys)
    if all(re.fullmatch(r"\d+/\d+", key) for key in keys):
        return True
    some_verdict = any(key in VERDICTS for key in keys)
    return some_verdict or (len(keys) <= _FEW_VERDICTS and not any(map(_DATE_OR_LINK.match, column.texts)))


def _with_outcomes(solves: Solves, verdicts: Column, table: Table, body: Body, grading: Grading) -> Solves:
    name, keys = name_key(verdicts.name), _keys(verdicts)
    of_scores = name in keys_of("score")
    is_checklist = bool(keys & STATUSES.keys()) or (name in keys_of("done") and "verdict" not in table.stated)
    is_checklist |= any(role.startswith("box") for role in body.columns)
    others = [column.name for column in _outcome_candidates(body.columns) if column.name != verdicts.name]
    hint = f" If another column holds the outcome, name it: {option_for('verdict', others[0])}." if others else ""
    if name in keys_of("done"):
        hint += f" If it holds the date of each solve, give {option_for('time', verdicts.name)}."
    full_marks = _full_marks(solves, body, grading)
    outcome = grading.outcomes(verdicts, full_marks, on_sheet=is_checklist, of_scores=of_scores, hint=hint)
    for other in _outcome_candidates(body.columns)[1:] if _names_its_outcome(table) else ():
        if (contradicted := (outcome == ACCEPTED) & _denies_a_solve(other, full_marks, body)).any():
            other.refuse_row(
                int(contradicted.argmax()),
                f"is no solve, but {quoted(verdicts.name)} says that the row is one. Choose the outcome with "
                f"{option_for('verdict', verdicts.name)} or {option_for('verdict', other.name)}.",
            )
    # One score for each user and problem may be the best or the last of many submissions.
    only_scores = of_scores or (any(map(is_number, keys - ANSWERS.keys() - grading.stated.keys())))
    submissions = grading.rows_without_marks(verdicts)
    is_log = not is_checklist and (not only_scores or _has_repeats(solves, submissions))
    if not is_checklist:
        outcome[(outcome == UNSOLVED) & (is_log or ~np.isnan(solves.time))] = FAILED
    if "user" not in body.columns:
        # On one's own sheet, neither an empty cell nor a status of "no" is a submission.
        noes = {key for key, is_yes in IS_YES.items() if not is_yes and name in _NAMES_OF_A_STATUS}
        untried = (NO_VALUE | noes) - grading.stated.keys()
        outcome[verdicts.flag(lambda text: verdict_key(text) in untried) & np.isnan(solves.time)] = UNSOLVED
    # If only its marks made this the outcome column, the other rows are a plain list of solves.
    has_verdicts = is_log and (_names_its_outcome(table) or _could_be_outcome(verdicts.select(submissions), grading))
    return replace(solves, outcome=outcome, has_verdicts=has_verdicts)


def _denies_a_solve(column: Column, full_marks: Floats, body: Body) -> Bools:
    """Flag the rows in which a second column of outcomes holds a failure, a no, or a score below full marks."""
    keys = _keys(column)
    if name_key(column.name) in keys_of("score"):
        shares = np.array([share_of(verdict_key(text)) for text in column.texts], dtype=float)[column.codes]
        numerals = np.array([text if is_number(text) else "" for text in column.texts], dtype=object)
        scores = numbers_of(replace(column, texts=numerals))
        full = np.where(np.isnan(full_marks), _likely_full_marks(scores, body), full_marks)
        return (shares < 1) | (scores < full * (1 - 1e-6))
    # Among other numbers, 0 is a status code or a count.
    are_words = not any(map(is_number, keys - ANSWERS.keys()))
    denials = {key for key in keys if are_words and meaning_of_cell(key) in (FAILED, UNSOLVED)}
    return column.flag(lambda text: verdict_key(text) in denials)


def _likely_full_marks(scores: Floats, body: Body) -> Floats:
    """Return the best score on each row's problem in its contest, since another contest may give it other points.

    A large score that is not round measures speed or quality, as in a marathon. A solve may fall short of it, so it
    gives NaN.
    """
    groups = [body.columns[role].codes for role in ("problem", "contest 0", "judge") if role in body.columns]
    best = pd.Series(scores).groupby(groups).transform("max").to_numpy()
    return np.where((best <= _PERCENT) | (best % _ROUND_POINTS == 0), best, np.nan)


def _only_tried(solves: Solves) -> Solves:
    """Keep the tried rows, and list the problems of the others so that the catalogue still has them."""
    if (tried := solves.outcome != UNSOLVED).all():
        return solves
    return replace(solves.select(tried), listed=Problems.of(problem=solves.problem.categories))


def _full_marks(solves: Solves, body: Body, grading: Grading) -> Floats:
    given = grading.full_marks_of(solves.problem)
    if "full_marks" not in body.columns:
        return given
    own = numbers_of(body.columns["full_marks"])
    return np.where(own > 0, own, given)


def _has_repeats(solves: Solves, rows: Bools) -> bool:
    pairs = pair_keys(solves.user.codes[rows], solves.problem.codes[rows])
    return len(pd.unique(pairs)) < len(pairs)
