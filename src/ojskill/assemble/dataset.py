"""From tables to a data set, with a note on everything that was read, joined or left out."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from ojskill.assemble.accounts import Accounts, accounts_of
from ojskill.assemble.catalogue import catalogue_of, describe, enlarged, locate, narrowed
from ojskill.assemble.contests import prefix_shared_ids
from ojskill.assemble.log import Log, join, submissions_of
from ojskill.assemble.records import Aliases, Problems, Solves
from ojskill.assemble.rounds import rounds_told_by
from ojskill.assemble.spellings import lookalike_ids, retyped_handles, retyped_ids
from ojskill.assemble.virtual import round_named, virtual_contests, with_virtual_contests
from ojskill.common.constants import ACCEPTED, DAY, STARTED, UNJUDGED
from ojskill.common.wording import counted, message, plural, quoted, some, utc_day
from ojskill.data import TEAM_SOLVE, Bools, Catalogue, Dataset, History, Ints, Marks, Submissions, Texts, holds_at
from ojskill.errors import InputError

_CLOCK_ERROR = 30 * DAY  # far more than time zones and stray clocks explain, and too little to age other evidence


def assemble(
    solves: Sequence[Solves],
    *,
    problems: Sequence[Problems] = (),
    aliases: Aliases | None = None,
    until: float | None = None,
    exclude: Collection[str] = (),
    keep_relays: bool = False,
    known: Catalogue | None = None,
    earlier: Dataset | None = None,
) -> Dataset:
    """Join the tables into a data set, whatever the order of their rows.

    `until` is the last instant that counts, in Unix seconds. `known` is the catalogue of an existing fit: the result
    then has exactly that catalogue, and `problems` only adds twin ids. `earlier` is instead the data of a fit to build
    on, whose catalogue gains the new problems and whatever the tables say of its own.
    """
    if not any(len(table.user.categories) for table in solves):
        where = ", ".join(table.name for table in solves) or "the input"
        raise InputError(f"There are no solves in {where}. Add a row for each submission.")
    solves = [_without_future_times(table, until) for table in prefix_shared_ids(solves, earlier)]
    # A question to an existing fit gets a note on a table only if its reader made one.
    is_for_fit = known is None
    notes = [" ".join([_what_was_read(table), *table.notes]) for table in solves if is_for_fit or table.notes]
    log = join(solves)
    rows = _rows_in_time(solves, log, until)

    widened = retyped_handles(log.handles)
    accounts = accounts_of(log, (*widened, *(aliases or ())), rows)
    notes += _what_was_joined(log, accounts, widened)
    users = _choose_users(log, accounts, rows, until, exclude, keep_relays, notes)
    user_of = np.where(users, np.cumsum(users, dtype=np.int32) - 1, -1)[accounts.of_spelling]
    rows &= (user_of >= 0)[log.handle]
    last_time, submissions = np.full(len(log.handles), np.nan), rows & ~log.is_mark
    np.fmax.at(last_time, log.handle, log.time if submissions.all() else np.where(submissions, log.time, np.nan))
    last_of_account = np.full(len(users), np.nan)
    np.fmax.at(last_of_account, accounts.of_spelling, last_time)

    tables = [*(table.listed for table in solves if table.listed), *problems]
    with_contests = [*tables, *(table.contests for table in solves if table.contests)]
    names_contest = _contests_started(log, rows, with_contests, earlier.catalogue if earlier else known)
    starts = np.flatnonzero(rows & names_contest[log.problem])
    rows[starts] = False
    submitted = _mask(log.problem[rows], len(log.ids))
    named = _contests_named(solves, log.ids[submitted], earlier) if is_for_fit else []
    if earlier is not None:
        known, problems = _enlarged_catalogue(earlier.catalogue, [*named, *tables], log.ids[submitted], until), ()
    if known is None:
        catalogue = _build_catalogue(named, tables, log, submitted, until, notes)
        problem_of: Ints = np.array([catalogue.index.get(problem, -1) for problem in log.ids], np.int32)
    else:
        catalogue = known
        matching = describe(known, [*problems, *_id_twins({*log.ids, *known.index}, notes)])
        problem_of = locate(matching, log.ids)
        notes += _what_was_matched(log, matching, problem_of, submitted, rows)
        rows &= (problem_of >= 0)[log.problem]

    marks = np.flatnonzero(rows & log.is_mark)
    round_of = rounds_told_by(log.ids, problem_of, catalogue)
    history = History(
        accounts.names[users],
        submissions_of(log, rows & submissions, user_of, problem_of, round_of),
        last_of_account[users],
        accounts.aliases(users),
    ).with_marks(
        Marks.of(user_of[log.handle[marks]], problem_of[log.problem[marks]], log.outcome[marks], log.time[marks])
    )
    rounds = [round_named(catalogue, name) for name in log.ids[log.problem[starts]]]
    begun = zip(user_of[log.handle[starts]], rounds, log.time[starts], strict=True)
    history = with_virtual_contests(history, catalogue, virtual_contests(catalogue, begun))
    if is_for_fit:
        notes.append(
            f"Kept {counted(len(history), 'user')} with {counted(int(history.solved.sum()), 'solve')}, and "
            f"{counted(len(catalogue), 'problem')}, {np.isfinite(catalogue.label).sum():,} with a label."
        )
    history = _with_team_solves(history, catalogue, solves, until, notes)
    return Dataset(catalogue, history, tuple(notes))


def _contests_started(log: Log, rows: Bools, tables: Sequence[Problems], known: Catalogue | None) -> Bools:
    """Flag the ids that name a contest and no problem. Such an id has `started` marks, and no other row."""
    if not (started := _mask(log.problem[rows & (log.outcome == STARTED)], len(log.ids))).any():
        return started
    started &= ~_mask(log.problem[rows & (log.outcome != STARTED)], len(log.ids))
    catalogues = [*([known] if known else []), *([catalogue_of(tables)] if tables else [])]
    for at in np.flatnonzero(started):
        name = log.ids[at]
        is_problem = any(locate(catalogue, [name])[0] >= 0 for catalogue in catalogues)
        started[at] = not is_problem and any(round_named(catalogue, name) for catalogue in catalogues)
    return started


def _with_team_solves(
    history: History, catalogue: Catalogue, solves: Sequence[Solves], until: float | None, notes: list[str]
) -> History:
    """Add the teams' solves. They bring in no user and no problem, since a team mate's own history may be missing."""
    if not (tables := [table.team_solves for table in solves if len(table.team_solves)]):
        return history
    teams = pd.concat(tables)
    users = [history.index.get(user.casefold(), -1) for user in teams.user]
    teams = teams.assign(user=users, problem=locate(catalogue, teams.problem)).drop_duplicates()
    teams = teams[(teams.user >= 0) & (teams.problem >= 0) & (until is None or teams.time <= until)]
    rows = Submissions.of(teams.user, teams.problem, TEAM_SOLVE, teams.time.where(teams.time > 0), has_verdict=False)
    joined = replace(history, submissions=history.submissions.joined(rows))
    if added := int(joined.solved.sum() - history.solved.sum()):
        count = plural("{count:,} solve", "{count:,} solves", added)
        notes.append(message("Counted {solves} made in a team as solved, but not towards skill.", solves=count))
    return joined


def _without_future_times(table: Solves, until: float | None) -> Solves:
    """Blank the times that lie in the future, and keep their rows. Rows after `until` are dropped later instead."""
    future = (table.time > time.time() + _CLOCK_ERROR) & (until is None or table.time <= until)
    if not future.any():
        return table
    first = int(future.argmax())
    note = (
        f"Ignored {counted(int(future.sum()), 'time')} in the future, such as that of "
        f"{quoted(str(table.user[first]))} on {quoted(str(table.problem[first]))}."
    )
    return replace(table, time=np.where(future, np.nan, table.time), notes=(*table.notes, note))


def _mask(positions: Ints, size: int) -> Bools:
    mask = np.zeros(size, dtype=bool)
    mask[positions] = True
    return mask


def _what_was_read(table: Solves) -> str:
    solved = int(np.count_nonzero(table.outcome == ACCEPTED))
    marks = int(np.count_nonzero(table.outcome >= STARTED))
    submissions = len(table) - marks
    rows = counted(submissions, "submission") if table.has_verdicts else counted(solved, "solve")
    if not table.has_verdicts and solved < submissions:
        rows += f" and {counted(submissions - solved, 'other attempt')}"
    if marks:
        rows += f" and {counted(marks, 'mark')}"
    handles = counted(len(table.user.categories), "handle")
    problems = counted(len(table.problem.categories), "problem")
    # The note is kept in the fit and shown in reports, which others read, so it leaves out the folders.
    note = f"Read {rows} by {handles} on {problems} from {PurePath(table.name).name}"
    if unjudged := int(np.count_nonzero(table.outcome == UNJUDGED)):
        note += f", {unjudged:,} of them unjudged (such as compile errors)"
    return note + "."


def _rows_in_time(solves: Sequence[Solves], log: Log, until: float | None) -> Bools:
    if until is None:
        return np.ones(len(log.time), dtype=bool)
    for table in solves:
        if (untimed := np.isnan(table.time)).any():
            first = int(untimed.argmax())
            fault = (
                "has no times. Give a long table with a 'time' column"
                if untimed.all()
                else f"has {counted(int(untimed.sum()), 'row')} without one, such as that of "
                f"{quoted(str(table.user[first]))} on {quoted(str(table.problem[first]))}. Fill them in"
            )
            raise InputError(f"--until needs a time for every submission, but {table.name} {fault}, or drop --until.")
    return holds_at(until, log.outcome, log.time)


def _what_was_joined(log: Log, accounts: Accounts, widened: list[tuple[str, str]]) -> Iterator[str]:
    handles = len({spelling.casefold() for spelling in log.handles})
    if by_case := len(log.handles) - handles:
        yield f"Joined {counted(by_case, 'handle')} to another spelled the same but for letter case."
    if by_width := len({typed.casefold() for typed, _ in widened}):
        yield f"Joined {counted(by_width, 'handle')} in full-width letters ({quoted(widened[0][0])}) to a plain one."
    if by_alias := handles - by_width - len(accounts.names):
        yield f"Joined {counted(by_alias, 'handle')} to another by alias."


def _id_twins(ids: set[str], notes: list[str]) -> list[Problems]:
    """Return a problems table that makes each retyped id, such as 1124.0, a twin of the plain one; or no table."""
    if not (pairs := retyped_ids(ids)):
        return []
    typed, meant = zip(*pairs, strict=True)
    notes.append(f"Took {counted(len(pairs), 'id')} as retyped, such as {quoted(typed[0])} for {quoted(meant[0])}.")
    return [Problems.of(problem=typed, same_as=meant)]


def _choose_users(
    log: Log,
    accounts: Accounts,
    in_time: Bools,
    until: float | None,
    exclude: Collection[str],
    keep_relays: bool,
    notes: list[str],
) -> Bools:
    excluded = accounts.named(exclude)
    relays = accounts.relays() & ~excluded & (not keep_relays)
    users = ~excluded & ~relays
    reasons = []
    if excluded.any():
        reasons.append(f"Left out {counted(int(excluded.sum()), 'user')} named by --exclude.")
    if relays.any():
        count = counted(int(relays.sum()), "relay account")
        reasons.append(f"Left out {count} ({some(accounts.names[relays])}); --keep-relays keeps them.")
    if until is not None and not in_time.all():
        early, late = (
            _mask(accounts.of_spelling[_mask(log.handle[rows], len(log.handles))], len(users))
            for rows in (in_time, ~in_time)
        )
        newer = users & late & ~early
        users &= ~newer
        reasons.append(
            f"Left out {counted(int(np.count_nonzero(~in_time)), 'submission')} after {utc_day(until)}"
            + (f", and {counted(int(newer.sum()), 'user')} with none before." if newer.any() else ".")
        )
    if not users.any():
        raise InputError(f"No user is left. {' '.join(reasons)} Change those options, or add solves.")
    notes += reasons
    return users


def _contests_named(solves: Sequence[Solves], submitted: Texts, earlier: Dataset | None) -> list[Problems]:
    """Give the contests that the tables of solves name, for the submitted problems that no earlier fit knows."""
    if not (tables := [table.contests.rows for table in solves if table.contests]):
        return []
    new = submitted[locate(earlier.catalogue, submitted) < 0] if earlier else submitted
    return [Problems(rows[rows.problem.isin(new)]) for rows in tables]


def _build_catalogue(
    named: list[Problems], tables: list[Problems], log: Log, submitted: Bools, until: float | None, notes: list[str]
) -> Catalogue:
    listed = {name for table in tables for field in ("problem", "same_as") for name in table.rows[field]}
    unlisted = sorted(set(log.ids[submitted]) - listed)
    retyped = _id_twins({*unlisted, *(name for name in listed if isinstance(name, str))}, notes)
    catalogue = catalogue_of([Problems.of(problem=unlisted), *retyped, *named, *tables])
    if tables and unlisted:
        notes.append(f"Added {counted(len(unlisted), 'problem')} that no table lists ({some(unlisted)}).")
    if catalogue.twins:
        notes.append(f"Joined {counted(len(catalogue.twins), 'problem id')} to a twin.")
    if pairs := lookalike_ids(catalogue.ids):
        notes.append(
            f"Kept apart {counted(len(pairs), 'pair')} of ids that differ only by leading zeros, a thousands "
            f"mark, punctuation or letter case, such as {quoted(pairs[0][0])} and {quoted(pairs[0][1])}. "
            "If a spreadsheet dropped the zeros, save the ids as text, or join them with same_as."
        )
    if until is not None:
        # A submission proves that a problem was out, whatever its table says.
        seen = np.array([catalogue.index[problem] for problem in log.ids[submitted]], dtype=np.int32)
        later = (catalogue.released > until) & ~_mask(seen, len(catalogue))
        if later.any():
            notes.append(f"Left out {counted(int(later.sum()), 'problem')} released after {utc_day(until)}.")
            catalogue = narrowed(catalogue, ~later)
    return catalogue


def _enlarged_catalogue(known: Catalogue, tables: list[Problems], submitted: Texts, until: float | None) -> Catalogue:
    """Add the submitted and listed problems to a fit's catalogue. A table's label replaces a known one."""
    unlabelled = replace(known, label=np.full(len(known), np.nan))
    tables = [Problems.of(problem=submitted), *tables]
    named = {name for table in tables for field in ("problem", "same_as") for name in table.rows[field]}
    catalogue, positions = enlarged(unlabelled, tables, unlabelled=named)
    catalogue.label[positions] = np.where(np.isnan(catalogue.label[positions]), known.label, catalogue.label[positions])
    was_out = _mask(np.append(positions, locate(catalogue, submitted)), len(catalogue))
    return catalogue if until is None else narrowed(catalogue, was_out | ~(catalogue.released > until))


def _what_was_matched(log: Log, known: Catalogue, problem_of: Ints, submitted: Bools, rows: Bools) -> Iterator[str]:
    found = problem_of >= 0
    if respelled := sorted(problem for problem in log.ids[submitted & found] if problem not in known.index):
        example = f"{quoted(respelled[0])} as {quoted(known.ids[locate(known, respelled[:1])[0]])}"
        count = counted(len(respelled), "id")
        yield f"Matched {count} despite another spelling, such as {example}."
    if unknown := sorted(log.ids[submitted & ~found]):
        yield message(
            "Left out {rows} on {problems} that ojskill does not know ({ids}).",
            rows=plural("{count:,} row", "{count:,} rows", int(np.count_nonzero(rows & ~found[log.problem]))),
            problems=plural("{count:,} problem", "{count:,} problems", len(unknown)),
            ids=some(unknown),
        )
