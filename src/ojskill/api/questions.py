"""The questions that a fit answers, each with a typed result. The command, the web app and `Fit` all ask these."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self, Unpack

import numpy as np
import pandas as pd

from ojskill import results, tables
from ojskill.api import inputs, sets
from ojskill.api.asked import Asked
from ojskill.api.inputs import Day, Names, NewcomerFiles, NewcomerKeywords, Sources
from ojskill.api.picking import FilterKeywords, PickKeywords, picks, today
from ojskill.api.rating import MarksOf, rate, stored_marks
from ojskill.api.sources import FittedLog, JudgeBank
from ojskill.assemble.records import Problems
from ojskill.common.keywords import keywords_of
from ojskill.common.progress import Progress, silent
from ojskill.common.wording import some
from ojskill.data import Ints
from ojskill.errors import InputError
from ojskill.fits.people import People
from ojskill.judges import JUDGES
from ojskill.store import fitfile
from ojskill.store.files import FilePath
from ojskill.tables import Source

_NAME_A_USER = "Name a user, or give a newcomer's solves with --solved FILE."


class RecommendKeywords(PickKeywords, NewcomerKeywords, total=False):
    """What to pick, and the files that come with the question."""


class TodayKeywords(FilterKeywords, NewcomerKeywords, total=False):
    """The filters, and the files that come with the question."""


class Questions:
    """`Fit` describes the arguments that the methods share."""

    def __init__(self, source: FittedLog | JudgeBank, marks_of: MarksOf = stored_marks, fetches: bool = True) -> None:
        self.source, self._marks_of, self._fetches = source, marks_of, fetches

    @classmethod
    def of(cls, source: FilePath, db: FilePath | None = None) -> Self:
        """Open a saved fit, or a judge's bank by its name."""
        if str(source).lower() in JUDGES and not Path(source).is_file():
            return cls(JudgeBank(str(source).lower(), db))
        return cls(FittedLog(fitfile.load(source), Path(source).resolve()))

    @property
    def members(self) -> People:
        """The fit with its log's users and without their stored marks."""
        return self.source.described()

    def users(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> results.Table:
        """Skills, best first: of the named users, or of all."""
        return results.users(*self._rated_and_named(users, NewcomerFiles(**files), until, progress))

    def progress(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> results.Table:
        """The named users' skills after each week in which they were active."""
        return results.progress(*self._rated_and_chosen(users, NewcomerFiles(**files), until, progress))

    def topics(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> results.Table:
        """How many points above or below their skill the named users are on each tag."""
        return results.topics(*self._rated_and_chosen(users, NewcomerFiles(**files), until, progress))

    def problems(self, *, audit: bool = False, problems: Sources | None = None) -> results.Table:
        """Difficulties, easiest first; with `audit`, the labels that the solves contradict.

        `problems` is one or more tables that add titles, tags, links and twins, and on a judge new problems too.
        """
        members = self.source.described(inputs.read_problems(problems))
        table = (results.audit if audit else results.problems)(members.fitted)
        return replace(table, notes=(*members.notes, *table.notes))

    def summary(self, *, all: bool = False) -> results.Table:
        """The shared parameters; with `all`, each user's and each problem's too."""
        return results.summary(self._everyone() if all else self.members, everything=all)

    def predict(
        self,
        pairs: Source | Collection[tuple[str, str]],
        *,
        minutes: float | None = None,
        progress: Progress = silent,
        **files: Unpack[NewcomerKeywords],
    ) -> results.Table:
        """Chance, try rate, contest chance and minutes for each user and problem of `pairs`.

        That is a table of `user` and `problem`, or a list such as `[("ann", "1681")]`.
        The chance is that of solving the problem unaided within two hours, or within `minutes`.
        """
        rows, given = tables.read_pairs(inputs.table_of_pairs(pairs), files.get("encoding")), NewcomerFiles(**files)
        names = list(rows.user.unique())
        people = _require_confirmed(self._rated(self._asked(names, given), progress))
        rows = rows[~rows.user.str.casefold().isin(people.absent)].reset_index(drop=True)
        return results.predictions(people, rows, people.fitted.time_allowed(minutes))

    def recommend(
        self,
        *users: Names,
        each: bool = False,
        until: Day | None = None,
        progress: Progress = silent,
        **options: Unpack[RecommendKeywords],
    ) -> results.Picks:
        """Problems to practise: one set that none of the users has solved or, with `each`, a list apiece.

        `PickKeywords` describes each option.
        """
        files = NewcomerFiles(**keywords_of(NewcomerKeywords, options))
        people, named = self._rated_and_named(users, files, until, progress, needs_skill=False)
        if named is None and not (files.solved or each or len(people.history) == 1):
            raise InputError(_NAME_A_USER)
        chosen = pd.unique(_or_everyone(people, named))
        return picks(people, chosen, each=each, encoding=options.get("encoding"), **keywords_of(PickKeywords, options))

    def today(
        self,
        user: str | None = None,
        *,
        until: Day | None = None,
        progress: Progress = silent,
        **options: Unpack[TodayKeywords],
    ) -> results.Today:
        """One person's list for one sitting: a warm-up, what is due for review or to upsolve, and a stretch.

        `kind` says which each is, and `frame.attrs["month"]` how the last thirty days went. `FilterKeywords` describes
        each option.
        """
        files = NewcomerFiles(**keywords_of(NewcomerKeywords, options))
        people, named = self._rated_and_named([] if user is None else [user], files, until, progress, needs_skill=False)
        if len(chosen := np.unique(_or_everyone(people, named))) != 1:
            raise InputError(f"`today` is for one person. Name one of {some(people.history.users[chosen])}.")
        return today(people, int(chosen[0]), encoding=options.get("encoding"), **keywords_of(FilterKeywords, options))

    def contests(
        self,
        *users: Names,
        untouched: bool = False,
        team: bool = False,
        tags: Names = (),
        until: Day | None = None,
        progress: Progress = silent,
        **files: Unpack[NewcomerKeywords],
    ) -> results.Table:
        """How each contest went that the named users, or all, entered: live or virtual, and newest first.

        Args:
            untouched: List instead the past contests that none of them has submitted to, best suited first.
            team: With `untouched`, give one row for each contest, with what they would solve together.
            tags: Keep the contests of these series, such as "abc", "div2" or "icpc prelim".
        """
        if team and not untouched:
            raise InputError("--team chooses a contest for a team to try, so give --untouched with it.")
        rated = self._rated_and_chosen if untouched else self._rated_and_named
        people, named = rated(users, NewcomerFiles(**files), until, progress)
        chosen, series = np.unique(_or_everyone(people, named)), inputs.names(tags)
        return (
            results.untouched(people, chosen, series, team=team)
            if untouched
            else results.entered(people, chosen, series)
        )

    def standings(
        self,
        problem_set: sets.ProblemSets,
        *users: Names,
        since: Day | None = None,
        until: Day | None = None,
        penalty: int | None = None,
        progress: Progress = silent,
        **files: Unpack[NewcomerKeywords],
    ) -> results.Standings | results.Term:
        """What each of the named users, or of all, has done on each problem of a set. The leader comes first.

        Args:
            problem_set: A table with a `problem` column, such as `recommend` gives, a list of ids, or a contest's id.
                Several sets, as a list of `Path`s and data frames or as a dict by name, add the column `set`.
            since: The start, as a day or a time. Earlier work does not count.
            until: The end, as a day or a time. A solve from then on is "upsolved".
            penalty: The minutes that a wrong try adds to a solve. Ties then go to the least ICPC penalty time.
        """
        hours, given = sets.hours(since, until, penalty), NewcomerFiles(**files)
        listed = sets.named(problem_set, self.members.fitted, files.get("encoding"))
        people, named = self._rated_and_named(users, given, None, progress)
        members, from_files = _or_everyone(people, named), bool(given.solved)
        found = {
            name: sets.standings(people, members, ids, hours, penalty, from_files=from_files)
            for name, ids in listed.items()
        }
        return found[""] if list(found) == [""] else results.term(found)

    def week(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> results.Week:
        """Sum up the week to `until`. By default it ends today on a judge, and at the last activity in a log."""
        people, chosen = self._rated_and_chosen(users, NewcomerFiles(**files), until, progress)
        fetched = people.fitted.bank_of and not inputs.several(files.get("solved"))
        return results.week(people, chosen, inputs.end_of(until) or (time.time() if fetched else None))

    def reported(self, users: list[str], files: NewcomerFiles, progress: Progress) -> tuple[People, Ints | None]:
        """Everyone whom a report ranks, and the positions of those who were named."""
        asked = self._asked([*users, *files.listed], files)
        if asked.logs or (asked.people and asked.judge):
            people = _require_confirmed(self._rated(asked, progress))
        else:
            people = self._everyone(asked.tables)
        return people, people.positions(asked.names) if asked.people else None

    def _asked(self, typed: list[str], files: NewcomerFiles, until: Day | None = None) -> Asked:
        return Asked.of(self.source.judge, self.source.members, typed, files, until)

    def _rated(self, asked: Asked, progress: Progress) -> People:
        notes: list[str] = []
        if isinstance(self.source, JudgeBank):
            if not (asked.people or asked.logs):
                raise InputError(f"Name a handle on {asked.judge}, or give solves with --solved FILE.")
            if self._fetches and (not asked.logs or any(map(asked.handles_on, asked.other_judges))):
                from ojskill.api.refreshing import refresh  # only a handle needs the HTTP client

                asked, notes = refresh(asked, self.source.db, progress)
        people = rate(self.source, asked, self._marks_of)
        return replace(people, notes=(*notes, *people.notes))

    def _rated_and_named(
        self,
        users: Sequence[Names],
        files: NewcomerFiles,
        until: Day | None,
        progress: Progress,
        needs_skill: bool = True,
    ) -> tuple[People, Ints | None]:
        """Rate these users. Also return their positions in the order given, or None if nobody is named."""
        asked = self._asked(inputs.names(*users, files.listed), files, until)
        people = self._rated(asked, progress)
        if needs_skill:
            people = _require_confirmed(people)
        return people, people.positions(asked.names) if asked.people else None

    def _rated_and_chosen(
        self, users: Sequence[Names], files: NewcomerFiles, until: Day | None, progress: Progress
    ) -> tuple[People, Ints]:
        """Like `_rated_and_named`, but sort the positions, and choose everyone in `solved` if nobody is named."""
        if not (inputs.names(*users, files.listed) or files.also or files.solved):
            raise InputError(_NAME_A_USER)
        people, named = self._rated_and_named(users, files, until, progress)
        return people, np.unique(_or_everyone(people, named))

    def _everyone(self, tables: tuple[Problems, ...] = ()) -> People:
        """All the members, with their stored marks. A bank has none."""
        if self.source.judge:
            return self.source.described(tables)
        return rate(self.source, Asked("", tables=tables), self._marks_of)


def _or_everyone(people: People, named: Ints | None) -> Ints:
    return np.arange(len(people.history)) if named is None else named


def _require_confirmed(people: People) -> People:
    if people.unconfirmed:
        raise InputError(people.unconfirmed)
    return people
