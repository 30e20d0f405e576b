"""Whose accounts on which judges a question is about, and gathering their histories from files and fetches."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ojskill.api import elsewhere, preparing
from ojskill.api.elsewhere import OnJudge
from ojskill.api.inputs import NewcomerFiles
from ojskill.api.sources import JudgeBank
from ojskill.assemble.records import Problems, Solves
from ojskill.banks.lines import line_between
from ojskill.common.progress import Progress
from ojskill.common.wording import message, quoted, some
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.judges import JUDGES
from ojskill.judges.handles import handles_in
from ojskill.judges.judge import checked_handles

Accounts = dict[str, dict[str, str]]
"""For each person, their handle on some judges. An empty handle says that they have no account there."""


def handles_by_judge(also: Iterable[str]) -> dict[str, str]:
    """The handle on each judge, from texts of the form JUDGE:HANDLE."""
    handles: dict[str, str] = {}
    for text in also:
        judge, _, typed = text.partition(":")
        if (judge := judge.strip().lower()) not in JUDGES or len(pasted := handles_in(typed)) != 1:
            raise InputError(
                message(
                    "{text} is not JUDGE:HANDLE. The judges are {judges}.", text=quoted(text), judges=", ".join(JUDGES)
                )
            )
        (handle,) = checked_handles(pasted)
        if handles.setdefault(judge, handle).casefold() != handle.casefold():
            raise InputError(
                message(
                    "Both {one} and {other} are given for {judge}. Keep one.",
                    one=quoted(handles[judge]),
                    other=quoted(handle),
                    judge=judge,
                )
            )
    return handles


def rated(
    bank: JudgeBank, users: list[str], files: NewcomerFiles, logs: list[Solves], until: float | None, progress: Progress
) -> Fitted:
    """Rate people from all their judges. Files replace a fetch on the bank's judge; other accounts are fetched."""
    accounts = _accounts(bank.judge, users, files, logs)
    named = {judge for handles in accounts.values() for judge, handle in handles.items() if handle}
    others = sorted(named.union(*(log.judges for log in logs)) - {bank.judge})
    for other in others:
        line_between(bank.judge, other)  # so that a judge without a line is refused before any fetch

    def on(judge: str, fetch: bool, problems: Sequence[Problems] = ()) -> OnJudge:
        source, own = replace(bank, judge=judge), judge == bank.judge
        parts = [_rows_on(judge, log, own) for log in logs if own or judge in log.judges]
        if not fetch:
            return OnJudge(source.described(problems, parts), parts)
        found = _fetched(source, accounts, own, problems, progress)
        return found._replace(logs=[*found.logs, *parts])

    here = on(bank.judge, not logs, files.problems)
    there = [on(judge, judge in named) for judge in others]
    found = {name.casefold() for each in (here, *there) for log in each.logs for name in log.user.categories}
    absent = [name for name in accounts if name.casefold() not in found]
    note = f"No judge has an account of {some(absent, 20)}. Check their handles."
    if not found:
        raise InputError(note)
    fitted = elsewhere.rated(here, there, until)
    remarks = (*fitted.remarks, note) if absent else fitted.remarks
    return replace(fitted, absent=frozenset(map(str.casefold, absent)), remarks=remarks)


def _accounts(judge: str, users: list[str], files: NewcomerFiles, logs: list[Solves]) -> Accounts:
    listed = {name.casefold(): handles for name, handles in files.handles.items()}
    people = users or [name for log in logs for name in log.user.categories]
    accounts = {name: dict(listed.get(name.casefold(), {})) for name in checked_handles(people)}
    also = handles_by_judge(files.also)
    if also and not accounts:
        return {also.get(judge) or ":".join(next(iter(also.items()))): {judge: "", **also}}
    if also and len(accounts) > 1:
        raise InputError("--also is for one user. For several, give a roster with a column for each judge.")
    return {name: handles | also for name, handles in accounts.items()}


def _rows_on(judge: str, log: Solves, is_asked_about: bool) -> Solves:
    """Keep the log's rows from this judge. A row that names no judge belongs to the one asked about."""
    if log.judge is None:
        return log
    part = log.select(np.asarray(log.judge.isin([judge, ""] if is_asked_about else [judge])))
    return replace(part, problem=part.problem.remove_unused_categories(), notes=log.notes * is_asked_about)


def _fetched(
    source: JudgeBank,
    accounts: Accounts,
    is_asked_about: bool,
    problems: Sequence[Problems],
    progress: Progress,
) -> OnJudge:
    """Fetch everyone's history on one judge. A name serves as the handle only on the judge asked about."""
    from ojskill.fetching import histories

    judge = source.judge
    handles = {name: known.get(judge, name if is_asked_about else "") for name, known in accounts.items()}
    names = _owners(judge, handles)
    # One person's stated handle must exist. Anyone else may still be found on another judge.
    needed = len(accounts) == 1 and any(known.get(judge) for known in accounts.values())
    log, notes = histories(judge, names, db=source.db, progress=progress, needed=needed)
    found = {handle.casefold() for handle in log.user.categories}
    names = {handle: name for handle, name in names.items() if handle.casefold() in found}
    marks = [mark._replace(user=names[mark.user]) for mark in source.book([]).of(list(names))] if names else []
    return OnJudge(preparing.bank_of(judge, log.listed, problems), [elsewhere.renamed(log, names)], marks, notes)


def _owners(judge: str, handles: Mapping[str, str]) -> dict[str, str]:
    """Map each handle to its person, and refuse one that two people share."""
    owners: dict[str, str] = {}
    for name, handle in handles.items():
        if handle and (first := owners.setdefault(handle.casefold(), name)) != name:
            raise InputError(f"{quoted(first)} and {quoted(name)} both have {quoted(handle)} on {judge}. Keep one.")
    return {handles[name]: name for name in owners.values()}
