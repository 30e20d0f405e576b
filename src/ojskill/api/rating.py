"""The one way from a source and some people to their ratings. The command, Python and the server all take it.

1. Gather the people's submissions on each of their judges: from files, from what was fetched, or from the fit.
2. Rate those against that judge's problems.
3. Add their marks there.
4. Carry what the other judges say to the one that was asked.
5. Add their topics, and carry the ratings on to the day asked about.

Fetching comes before all this: `api.refreshing` waits for it, and a server does it in the background.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ojskill.api.asked import Account, Asked
from ojskill.api.elsewhere import with_readings
from ojskill.api.markbook import contests_begun
from ojskill.api.sources import FittedLog, JudgeBank, Source
from ojskill.assemble import assemble, locate, round_named
from ojskill.assemble.records import Solves
from ojskill.common.constants import ACCEPTED, MARKS
from ojskill.common.wording import message, plural, quoted, some, utc_day
from ojskill.data import Marks, holds_at
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.judges import JUDGES
from ojskill.judges.records import unconfirmed_note
from ojskill.store.marks import Mark

MarksOf = Callable[[Source, list[str]], Sequence[Mark]]
"""Gives the marks that are kept under some names, or under any name if none is given."""

_MOST_NAMED = 10


def stored_marks(source: Source, names: list[str]) -> Sequence[Mark]:
    return source.book.of(names) if source.book else []


def rate(source: Source, asked: Asked, marks_of: MarksOf = stored_marks) -> People:
    """Rate the people who were asked about, and anyone else in the logs."""
    people = (
        _on_a_fit(source, asked, marks_of) if isinstance(source, FittedLog) else _on_judges(source, asked, marks_of)
    )
    people = people.with_topics()
    if asked.until is not None:
        return people.as_of(asked.until, is_past=True)
    # A judge's histories run up to now. A file or a fit says nothing of the time after its last row.
    return people.as_of(time.time(), is_past=False) if asked.judge and not asked.logs else people


def _on_judges(source: JudgeBank, asked: Asked, marks_of: MarksOf) -> People:
    banks = [source, *map(source.beside, asked.other_judges)]
    unmarked = source.remembered(asked, lambda: _on_each_judge(banks, asked))
    marked = []
    for bank, people in zip(banks, unmarked, strict=True):
        person = asked.markers_on(bank.judge)
        marks = [mark._replace(user=person[mark.user]) for mark in marks_of(bank, list(person))] if person else []
        fetched = bank.fetched_at(asked.handles_on(bank.judge)) if marks else np.inf
        marked.append(_with_marks(people, marks, asked.until, fetched))
    return with_readings(*marked)


def _on_a_fit(source: FittedLog, asked: Asked, marks_of: MarksOf) -> People:
    members = source.described(asked.tables)
    if asked.logs:
        _check_same_judge(members.fitted, asked.logs)
        return _newcomers(members, asked.logs, asked.until)
    named = members.select(np.unique(members.positions(asked.names))) if asked.people else members
    if asked.until is not None:
        past = named.history.until(asked.until)
        past = past if asked.people else past.select(np.flatnonzero(~(named.history.began > asked.until)))
        named = People.rated(named.fitted, past).noted(*named.notes)
    log_ends = float(np.fmax.reduce(members.history.last_time, initial=-np.inf))
    return _with_marks(named, marks_of(source, asked.names), asked.until, log_ends)


def _on_each_judge(banks: Sequence[JudgeBank], asked: Asked) -> list[People]:
    """Rate people from their submissions alone. Every judge gets the same users, so a position means one person."""
    home, *others = banks
    files = [[_rows_on(bank.judge, log, bank is home) for log in asked.logs] for bank in banks]
    fetched = [_fetched(bank, asked) for bank in banks]
    nobody = home.described(asked.tables, files[0])
    if not others:
        _check_same_judge(nobody.fitted, files[0])

    # `assemble` would put a log's notes behind one on reading its file, and a fetched log has no file.
    notes = [[note for log in own for note in log.notes] for own in fetched]
    logs = [[*(replace(log, notes=()) for log in own), *more] for own, more in zip(fetched, files, strict=True)]
    found = [name for each in logs for log in each for name in log.user.categories]
    # A handle that the judge could not confirm may be a typo. If nobody else is there, it may be a newcomer too.
    unconfirmed = [] if found else [name for log in fetched[0] for name in log.unconfirmed]
    if not (found or unconfirmed):
        raise InputError(_no_account(asked.names))
    if others or unconfirmed:
        logs = _with_the_same_users(logs, [*found, *unconfirmed], asked.until)

    here = _newcomers(nobody.noted(*notes[0]), logs[0], asked.until)
    if unconfirmed:
        here = replace(here, unconfirmed=unconfirmed_note(JUDGES[home.judge].site_title, unconfirmed))
    present = set(map(str.casefold, [*found, *unconfirmed]))
    absent = [] if asked.logs else [name for name in asked.names if name.casefold() not in present]
    here = replace(here, absent=frozenset(map(str.casefold, absent)))
    if absent and others:
        here = here.noted(_no_account(absent))
    elif len(asked.people) == 1 and not any(len(log.user.categories) or log.unconfirmed for log in fetched[0]):
        here = here.noted(
            *(
                message(
                    "{site} has no user {name}, so only the other judges count.",
                    site=JUDGES[home.judge].site_title,
                    name=name,
                )
                for name in asked.handles_on(home.judge)
            )
        )
    rest = zip(others, logs[1:], notes[1:], strict=True)
    return [here, *(_newcomers(other.described((), own).noted(*told), own, asked.until) for other, own, told in rest)]


def _no_account(names: Sequence[str]) -> str:
    return f"No judge has an account of {some(names, 20)}. Check their handles."


def _fetched(bank: JudgeBank, asked: Asked) -> list[Solves]:
    """The stored histories on one judge, as one log. There is none if files stand in for it."""
    people = asked.handles_on(bank.judge)
    if asked.logs and not people:
        return []
    return [
        bank.histories({each: name for each, name in people.items() if Account(bank.judge, each) not in asked.lost})
    ]


def _rows_on(judge: str, log: Solves, is_asked_about: bool) -> Solves:
    """Keep the log's rows from this judge. A row that names no judge belongs to the one asked about."""
    if log.judge is None and is_asked_about:
        return log
    named = np.full(len(log), "") if log.judge is None else np.asarray(log.judge)
    part = log.select(np.isin(named, [judge, ""] if is_asked_about else [judge]))
    part = replace(part, problem=part.problem.remove_unused_categories())
    return part if is_asked_about else replace(part, notes=(), listed=None, team_solves=log.team_solves[:0])


def _with_the_same_users(logs: list[list[Solves]], names: list[str], until: float | None) -> list[list[Solves]]:
    """Give each judge's logs all of these users, but for those whose every row on every judge is after `until`."""

    def with_rows(by_judge: list[list[Solves]]) -> set[str]:
        return {name.casefold() for each in by_judge for log in each for name in log.user.unique()}

    cut = np.inf if until is None else until
    in_time = [[log.select(holds_at(cut, log.outcome, log.time)) for log in each] for each in logs]
    late = with_rows(logs) - with_rows(in_time)
    if not (kept := [name for name in dict.fromkeys(names) if name.casefold() not in late]):
        raise InputError(f"No user is left: nobody had a submission by {utc_day(cut)}. Change --until.")
    users = pd.Index(kept, dtype=object)
    return [[replace(log, user=log.user.set_categories(users)) for log in each] for each in in_time]


def _newcomers(members: People, logs: Sequence[Solves], until: float | None) -> People:
    """Rate the logs' users against the fit of these members."""
    fitted, cut = members.fitted, np.inf if until is None else until
    data = assemble(logs, until=until, keep_relays=True, known=fitted.catalogue)
    people = People.rated(fitted, data.history).noted(*members.notes, *data.notes)
    if unconfirmed := [handle for log in logs for handle in log.unconfirmed]:
        people = people.noted(unconfirmed_note(JUDGES[fitted.bank_of].site_title, unconfirmed))
    unrated = {name for log in logs for name, solved_at in log.unrated_solves.items() if solved_at <= cut}
    note = plural(
        "{count:,} solved problem has no difficulty, so it does not count ({ids}).",
        "{count:,} solved problems have no difficulty, so they do not count ({ids}).",
        len(unrated),
        ids=some(sorted(unrated), _MOST_NAMED),
    )
    people = replace(people, skill_notes=(note,) if unrated else ())
    for log in logs if fitted.unrated else ():  # `assemble` has named these already
        solved = set(log.problem[(log.outcome == ACCEPTED) & ~(log.time > cut)])
        unrated |= solved & {problem.id for problem in fitted.unrated}
    return replace(people, unrated_solves=tuple(sorted(unrated)))


def _check_same_judge(fitted: Fitted, logs: Sequence[Solves]) -> None:
    ids, catalogue = [problem for log in logs for problem in log.problem.categories], fitted.catalogue
    if ids and catalogue.index.keys().isdisjoint(ids) and (locate(catalogue, ids) < 0).all():
        raise InputError(
            f"None of the problems in {logs[0].name}, such as {some(ids)}, is in the fit, whose ids look like "
            f"{quoted(catalogue.ids[0])}. {fitted.remedy_for_unknown_problems}"
        )


def _with_marks(people: People, marks: Sequence[Mark], until: float | None, known_until: float) -> People:
    """Add the marks. Those of other users are passed over, and those on unknown problems are counted in a note."""
    if not marks:
        return people
    cut, catalogue = np.inf if until is None else until, people.catalogue
    begun = [each for each in contests_begun(catalogue, marks, people.history.index) if each.opens <= cut]
    names, ids, times, verdicts = zip(*dict.fromkeys(marks), strict=True)
    users = [people.history.index.get(name.strip().casefold(), -1) for name in names]
    places = locate(catalogue, ids)
    on_problem = [at >= 0 or not round_named(catalogue, name) for name, at in zip(ids, places, strict=True)]
    given = Marks.of(*(np.array(column)[on_problem] for column in (users, places, [*map(MARKS.get, verdicts)], times)))
    given = given.only((given.user >= 0) & holds_at(cut, given.kind, given.time))
    if not (len(given.user) or begun):
        return people
    people = people.with_marks(known := given.only(given.problem >= 0), begun, known_until)
    if unknown := len(given.user) - len(known.user):
        left_out = message("Marks on problems that the fit does not know were left out: {count:,}.", count=unknown)
        return people.noted(left_out)
    return people
