"""Fitting, and the questions that a fit answers."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from ojskill import results, tables
from ojskill.api import describing, inputs, marking, sets
from ojskill.api.asked import Asked, people_named
from ojskill.api.inputs import Day, FitFiles, LogKeywords, Names, NewcomerFiles, NewcomerKeywords, Sources
from ojskill.api.markbook import MarkBook, is_markable
from ojskill.api.picking import FilterKeywords, PickKeywords, picks, today
from ojskill.api.rating import MarksOf, rate, stored_marks
from ojskill.api.sources import FittedLog, JudgeBank, stored_book
from ojskill.assemble.records import Problems
from ojskill.common.keywords import keywords_of, with_named_keywords
from ojskill.common.options import Model, Priors
from ojskill.common.progress import Progress, silent
from ojskill.common.wording import counted, some
from ojskill.data import Ints
from ojskill.errors import InputError
from ojskill.fits.fitting import check_choice, fit_dataset
from ojskill.fits.identity import first_identity, identity_after
from ojskill.fits.people import People
from ojskill.fits.refit import check_earlier, refit
from ojskill.judges import JUDGES
from ojskill.judges.judge import checked_handles
from ojskill.store import fitfile
from ojskill.store.files import FilePath, check_output, write_whole
from ojskill.tables import Source

if TYPE_CHECKING:
    from ojskill.report import Charts

_NAME_A_USER = "Name a user, or give a newcomer's solves with --solved FILE."


class RecommendKeywords(PickKeywords, NewcomerKeywords, total=False):
    """What to pick, and the files that come with the question."""


class TodayKeywords(FilterKeywords, NewcomerKeywords, total=False):
    """The filters, and the files that come with the question."""


@with_named_keywords
def fit(
    solves: Sources,
    *,
    model: Model = "joint",
    priors: Priors = "default",
    seed: int = 0,
    from_: "FilePath | Fit | None" = None,
    course: bool | None = None,
    progress: Progress = silent,
    **reading: Unpack[LogKeywords],
) -> "Fit":
    """Estimate difficulties and skills.

    Args:
        solves: One or more tables of solves, as paths or data frames, or a fetched SQLite file.
        model: "joint", or one of the fixed-label models "irt" and "normal".
        priors: "published" gives a fixed-label model its author's priors.
        seed: The same data and seed give the same fit.
        from_: An earlier fit, or a judge's name for its bank. Its scale and what it knows of the problems are kept.
        course: Whether everyone was set every problem. None follows `from_`, or else the log if that leaves no doubt.
        progress: Called with each stage's name, and the share of it that is done or None.
        reading: How to read the tables. `LogKeywords` describes each keyword.
    """
    check_choice(model, priors, course)
    files = FitFiles(**reading)
    if from_ is None:
        data = files.dataset(solves, progress)
        members = fit_dataset(data, model=model, priors=priors, course=course, seed=seed, progress=progress)
    else:
        earlier = (from_ if isinstance(from_, Fit) else load(from_)).members
        check_earlier(earlier, model)
        data = files.dataset(solves, progress, earlier.data)
        members = refit(
            data, earlier, load_bank=lambda judge: load(judge).members, course=course, seed=seed, progress=progress
        )
    if files.judge:  # the links are stored, and tell every later command which judge this is
        members = replace(
            members, fitted=replace(members.fitted, catalogue=describing.linked(members.catalogue, files.judge))
        )
    members = describing.without_superseded(members)
    if from_ is None:
        identity = first_identity(members.data)
    else:
        identity = identity_after(earlier.fitted.origin.identity, earlier.data, members.data)
    origin = replace(members.fitted.origin, identity=identity)
    return Fit(FittedLog(replace(members, fitted=replace(members.fitted, origin=origin))))


def load(source: FilePath, *, db: FilePath | None = None) -> "Fit":
    """Open a fit.

    Args:
        source: The file of a saved fit, or a judge's name such as "aoj" for its bank.
        db: The SQLite file that a judge's handles are fetched into. The default is in your data folder.
    """
    if str(source).lower() in JUDGES and not Path(source).is_file():
        return Fit(JudgeBank(str(source).lower(), db))
    return Fit(FittedLog(fitfile.load(source), Path(source).resolve()))


class Fit:
    """The questions that a fit answers. Each answer is a data frame, with sentences in `frame.attrs["notes"]`.

    Several methods share these arguments:
        users: Handles on the judge, or members of the fit, as typed or pasted. Their stored marks apply.
        until: A day. The users are rated as of its end.
        progress: Called with each stage's name, and the share of it that is done or None.
        files: `solved=` rates the people in a table of solves without refitting, and without stored marks.
            `also=` adds a user's histories on other judges. `NewcomerKeywords` describes each keyword.
    """

    def __init__(self, source: FittedLog | JudgeBank, marks_of: MarksOf = stored_marks, fetches: bool = True) -> None:
        self._source, self._marks_of, self._fetches = source, marks_of, fetches

    def __repr__(self) -> str:
        members = self.members
        fitted, history, problems = members.fitted, members.history, counted(len(members.catalogue), "problem")
        if fitted.bank_of:
            return f"<ojskill.Fit: the {fitted.bank_of} bank, {problems}>"
        solves = counted(int(history.solved.sum()), "solve")
        return f"<ojskill.Fit: {fitted.model} model, {counted(len(history), 'user')}, {problems}, {solves}>"

    @property
    def members(self) -> People:
        """The fit with its log's users and without their stored marks, for the package's own use."""
        return self._source.described()

    @property
    def notes(self) -> tuple[str, ...]:
        """What was read, joined and left out, and what the scale rests on."""
        fitted = self.members.fitted
        return (*fitted.bank_notes, *fitted.origin.notes, *fitted.scale_notes)

    def save(self, path: FilePath) -> None:
        """Write one netCDF file at `path`, whole or not at all. It holds no stored marks."""
        self._source.save(path)

    def users_result(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> results.Table:
        """Skills, best first: of the named users, or of all."""
        return results.users(*self._rated_and_named(users, NewcomerFiles(**files), until, progress))

    def progress_result(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> results.Table:
        """The named users' skills after each week in which they were active."""
        return results.progress(*self._rated_and_chosen(users, NewcomerFiles(**files), until, progress))

    def topics_result(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> results.Table:
        """How many points above or below their skill the named users are on each tag."""
        return results.topics(*self._rated_and_chosen(users, NewcomerFiles(**files), until, progress))

    def problems_result(self, *, audit: bool = False, problems: Sources | None = None) -> results.Table:
        """Difficulties, easiest first; with `audit`, the labels that the solves contradict.

        `problems` is one or more tables that add titles, tags, links and twins, and on a judge new problems too.
        """
        members = self._source.described(inputs.read_problems(problems))
        table = (results.audit if audit else results.problems)(members.fitted)
        return replace(table, notes=(*members.notes, *table.notes))

    def summary_result(self, *, all: bool = False) -> results.Table:
        """The shared parameters; with `all`, each user's and each problem's too."""
        return results.summary(self._everyone() if all else self.members, everything=all)

    def predict_result(
        self,
        pairs: Source,
        *,
        minutes: float | None = None,
        progress: Progress = silent,
        **files: Unpack[NewcomerKeywords],
    ) -> results.Table:
        """Chance, try rate, contest chance and minutes for each row of `pairs`, a table of `user` and `problem`.

        The chance is that of solving the problem unaided within two hours, or within `minutes`.
        """
        rows, given = tables.read_pairs(pairs, files.get("encoding")), NewcomerFiles(**files)
        names = list(rows.user.unique())
        people = _require_confirmed(self._rated(self._asked(names, given), progress))
        rows = rows[~rows.user.str.casefold().isin(people.absent)].reset_index(drop=True)
        return results.predictions(people, rows, people.fitted.time_allowed(minutes))

    def recommend_result(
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

    def today_result(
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

    def contests_result(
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

    def standings_result(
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
        listed = sets.named(problem_set, lambda: self.members.fitted, files.get("encoding"))
        people, named = self._rated_and_named(users, given, None, progress)
        members, from_files = _or_everyone(people, named), bool(given.solved)
        found = {
            name: sets.standings(people, members, ids, hours, penalty, from_files=from_files)
            for name, ids in listed.items()
        }
        return found[""] if list(found) == [""] else results.term(found)

    def week_result(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> results.Week:
        """Sum up the week to `until`. By default it ends today on a judge, and at the last activity in a log."""
        people, chosen = self._rated_and_chosen(users, NewcomerFiles(**files), until, progress)
        fetched = people.fitted.bank_of and not inputs.several(files.get("solved"))
        return results.week(people, chosen, inputs.end_of(until) or (time.time() if fetched else None))

    # The command and the web app take the typed results. A caller in Python gets each as a data frame.
    users = results.as_frame(users_result)
    progress = results.as_frame(progress_result)
    topics = results.as_frame(topics_result)
    problems = results.as_frame(problems_result)
    summary = results.as_frame(summary_result)
    predict = results.as_frame(predict_result)
    recommend = results.as_frame(recommend_result)
    today = results.as_frame(today_result)
    contests = results.as_frame(contests_result)
    standings = results.as_frame(standings_result)

    def mark(
        self, user: str, problem: str, mark: str, *, also: Names = (), progress: Progress = silent
    ) -> pd.DataFrame:
        """Store a `mark` of `user` on `problem` as of now: "started", "gave-up", "helped" or "skip".

        "started" on a contest's id begins a virtual contest.
        "clear" takes back the marks there instead. The result is the user's marks on that problem. A judge is asked
        only about a problem that is not known yet. With `also`, as for `users`, the marks that were made under
        another of the person's accounts are theirs too.
        """
        marking.check_mark(mark)
        user = " ".join(inputs.handles_meant([user], self._source.members))
        book, problem, catalogue = self._book([user]), problem.strip(), self.members.catalogue
        if isinstance(self._source, JudgeBank) and mark != marking.CLEAR and not is_markable(catalogue, problem):
            catalogue = marking.judges_catalogue(self._source.judge, self._source.db, problem, progress)
        asked = Asked(judge := self._source.judge, people_named(judge, [user], inputs.names(also)))
        return marking.record(book, catalogue, user, problem, mark, list(asked.markers_on(judge)))

    def marks(self, *users: Names, load: Source | None = None, **notation: Unpack[tables.Notation]) -> pd.DataFrame:
        """The stored marks of the named users or of all, oldest first. `load` first adds one user's from a table."""
        named = inputs.handles_meant(inputs.names(*users), self._source.members)
        book, notes = self._book(named), []
        if load is not None:
            if len(named) != 1:
                raise InputError("`load` takes the marks of one user. Name that user.")
            table = tables.read_solves(load, default_user=named[0], **notation)
            notes = [*table.notes, *marking.load(book, self.members.catalogue, named, table)]
        return marking.listed(book, named, *notes)

    def report(
        self,
        path: FilePath,
        *,
        users: Names = (),
        anonymous: bool = False,
        progress: Progress = silent,
        **files: Unpack[NewcomerKeywords],
    ) -> tuple[str, ...]:
        """Write one offline HTML page at `path`. `users` get a profile with picks; by default, the top 500 do.

        An `anonymous` page holds no handle, ranking or profile. The result is the notes, such as who was left out.
        """
        from ojskill import report

        check_output(path, kind="report", signature=report.SIGNATURE)
        people, named = self._reported(inputs.names(users), NewcomerFiles(**files), progress)
        write_whole(path, report.render(people, named, progress, anonymous=anonymous))
        return tuple(map(str, report.notes_on(people)))

    def plot(self, *users: Names, progress: Progress = silent, **files: Unpack[NewcomerKeywords]) -> "Charts":
        """The report's charts, for a notebook to show. `users` get a profile; by default, the top 20 do."""
        from ojskill.report import Charts

        return Charts(*self._reported(inputs.names(*users), NewcomerFiles(**files), progress), progress)

    def _repr_html_(self) -> str:
        """A notebook stores what it shows, so these charts name no user."""
        from ojskill.report import Charts

        return Charts(self.members, anonymous=True)._repr_html_()

    def _reported(self, users: list[str], files: NewcomerFiles, progress: Progress) -> tuple[People, Ints | None]:
        """Everyone whom a report ranks, and the positions of those who were named."""
        asked = self._asked(users, files)
        if asked.logs or (asked.people and asked.judge):
            people = _require_confirmed(self._rated(asked, progress))
        else:
            people = self._everyone(asked.tables)
        return people, people.positions(asked.names) if asked.people else None

    def _asked(self, typed: list[str], files: NewcomerFiles, until: Day | None = None) -> Asked:
        return Asked.of(self._source.judge, self._source.members, typed, files, until)

    def _rated(self, asked: Asked, progress: Progress) -> People:
        notes: list[str] = []
        if isinstance(self._source, JudgeBank):
            if not (asked.people or asked.logs):
                raise InputError(f"Name a handle on {asked.judge}, or give solves with --solved FILE.")
            if self._fetches and (not asked.logs or any(map(asked.handles_on, asked.other_judges))):
                from ojskill.api.refreshing import refresh  # only a handle needs the HTTP client

                asked, notes = refresh(asked, self._source.db, progress)
        people = rate(self._source, asked, self._marks_of)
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
        asked = self._asked(inputs.names(*users), files, until)
        people = self._rated(asked, progress)
        if needs_skill:
            people = _require_confirmed(people)
        return people, people.positions(asked.names) if asked.people else None

    def _rated_and_chosen(
        self, users: Sequence[Names], files: NewcomerFiles, until: Day | None, progress: Progress
    ) -> tuple[People, Ints]:
        """Like `_rated_and_named`, but sort the positions, and choose everyone in `solved` if nobody is named."""
        if not (inputs.names(*users) or files.also or files.solved):
            raise InputError(_NAME_A_USER)
        people, named = self._rated_and_named(users, files, until, progress)
        return people, np.unique(_or_everyone(people, named))

    def _everyone(self, tables: tuple[Problems, ...] = ()) -> People:
        """All the members, with their stored marks. A bank has none."""
        if self._source.judge:
            return self._source.described(tables)
        return rate(self._source, Asked("", tables=tables), self._marks_of)

    def _book(self, users: list[str]) -> MarkBook:
        """Return the stored marks, after checking the users. A judge is not asked, since marking works offline."""
        book = stored_book(self._source)
        if self._source.judge:
            checked_handles(users)
        else:
            self.members.positions(users)
        return book


def _or_everyone(people: People, named: Ints | None) -> Ints:
    return np.arange(len(people.history)) if named is None else named


def _require_confirmed(people: People) -> People:
    if people.unconfirmed:
        raise InputError(people.unconfirmed)
    return people
