"""Fitting, and the questions that a fit answers."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from ojskill import results, tables
from ojskill.api import inputs, marking, offering, preparing, sets
from ojskill.api.inputs import Day, FitFiles, LogKeywords, Names, NewcomerFiles, NewcomerKeywords, Sources
from ojskill.api.marks import marks_in, marks_table
from ojskill.api.sources import NEEDS_A_JUDGE, FittedLog, JudgeBank
from ojskill.api.teams import with_team_solves
from ojskill.assemble import locate
from ojskill.assemble.records import Problems, Solves
from ojskill.common.keywords import with_named_keywords
from ojskill.common.options import LEVELS, Model, Priors
from ojskill.common.progress import Progress, silent
from ojskill.common.wording import counted, quoted, some
from ojskill.data import Ints
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted, check_choice, fit_dataset
from ojskill.fits.refit import check_earlier, refit
from ojskill.judges import JUDGES
from ojskill.recommend import Request
from ojskill.store import fitfile
from ojskill.store.files import FilePath, check_output, write_whole
from ojskill.tables import Source

_NAME_A_USER = "Name a user, or give a newcomer's solves with --solved FILE."


@with_named_keywords
def fit(
    solves: Sources,
    *,
    model: Model = "joint",
    priors: Priors = "default",
    seed: int = 0,
    from_: "FilePath | Fit | None" = None,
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
        progress: Called with each stage's name, and the share of it that is done or None.
        reading: How to read the tables. `LogKeywords` describes each keyword.
    """
    check_choice(model, priors)
    files = FitFiles(**reading)
    if from_ is None:
        data, by_teams = files.dataset_and_team_solves(solves, progress)
        fitted = fit_dataset(data, model=model, priors=priors, seed=seed, progress=progress)
    else:
        earlier = (from_ if isinstance(from_, Fit) else load(from_)).fitted
        check_earlier(earlier, model)
        data, by_teams = files.dataset_and_team_solves(solves, progress, earlier.data)
        fitted = refit(data, earlier, load_bank=lambda judge: load(judge).fitted, seed=seed, progress=progress)
    # The links are stored, and tell every later command which judge this is.
    fitted = offering.linked(fitted, files.judge) if files.judge else fitted
    return Fit(FittedLog(with_team_solves(preparing.with_population_as_shown(fitted), by_teams, files.until)))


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

    def __init__(self, source: FittedLog | JudgeBank) -> None:
        self._source = source

    def __repr__(self) -> str:
        fitted = self.fitted
        history, problems = fitted.data.history, counted(len(fitted.data.catalogue), "problem")
        if fitted.bank_of:
            return f"<ojskill.Fit: the {fitted.bank_of} bank, {problems}>"
        solves = counted(int(history.solved.sum()), "solve")
        return f"<ojskill.Fit: {fitted.model} model, {counted(len(history), 'user')}, {problems}, {solves}>"

    @property
    def fitted(self) -> Fitted:
        """The model and its data, for the package's own use."""
        return self._source.described()

    @property
    def notes(self) -> tuple[str, ...]:
        """What was read, joined and left out, and what the scale rests on."""
        fitted = self.fitted
        return (*fitted.bank_notes, *fitted.remarks, *fitted.data.notes, *fitted.scale_notes)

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
        fitted = self._source.described(inputs.read_problems(problems))
        return (results.audit if audit else results.problems)(fitted)

    def summary_result(self, *, all: bool = False) -> results.Table:
        """The shared parameters; with `all`, each user's and each problem's too."""
        return results.summary(self._with_all_users() if all else self.fitted, everything=all)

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
        named = list(rows.user.unique())
        fitted = _require_confirmed(self._rated(named, given, given.solves(named), None, progress))
        rows = rows[~rows.user.str.casefold().isin(fitted.absent)].reset_index(drop=True)
        return results.predictions(fitted, rows, fitted.time_allowed(minutes))

    def recommend_result(
        self,
        *users: Names,
        level: str | None = None,
        chance: float | None = None,
        minutes: float | None = None,
        n: int = 10,
        each: bool = False,
        ladder: bool = False,
        tags: Names = (),
        without_tags: Names = (),
        team: bool = False,
        skip: sets.ProblemSet | None = None,
        retry: bool = False,
        upsolve: bool = False,
        untouched: bool = False,
        since: Day | None = None,
        solved_before: Day | None = None,
        fill: bool = False,
        hide_difficulty: bool = False,
        seed: int = 0,
        progress: Progress = silent,
        **files: Unpack[NewcomerKeywords],
    ) -> results.Picks:
        """Problems to practise: one set that none of the users has solved or, with `each`, a list apiece.

        Args:
            level: "easy", "moderate", "hard" or "any". The default is "moderate", or "any" with `retry`.
            chance: Any other chance to aim at, in place of a level.
            minutes: The time that the chance allows for an unaided solve. The default is two hours.
            n: How many problems to pick.
            each: Give every user a list of their own.
            ladder: Grade the set from easy to hard.
            tags: Keep the problems that have all of these tags.
            without_tags: Keep the problems that have none of these.
            team: Aim at `team_chance`, the chance that anyone of them solves a problem.
            skip: What to leave out: a table of problems, or a list of ids, `Path`s and data frames.
            retry: Keep the problems that were tried and not solved.
            upsolve: Keep the problems of the rounds that were entered.
            untouched: Keep the problems that nobody has submitted to.
            since: Keep the problems released on this day or later.
            solved_before: Also offer the problems that were first solved before this day.
            fill: Complete a short list with the nearest problems outside the band, as the terminal does.
            hide_difficulty: Leave out all that would tell how hard a pick is.
            seed: Another seed gives another list.
        """
        if team and each:
            raise InputError("--team gives one set for all, and --each a list apiece. Drop one.")
        aim, skipped = _aim(level, chance, "any" if retry else "moderate"), sets.ids_in(skip, files.get("encoding"))
        given = NewcomerFiles(**files)
        fitted, named = self._rated_and_named(users, given, None, progress, needs_skill=False)
        if named is None and not (given.solved or each or len(fitted.data.history) == 1):
            raise InputError(_NAME_A_USER)
        chosen = pd.unique(_or_everyone(fitted, named))
        places = locate(fitted.data.catalogue, skipped) if skipped else np.zeros(0, dtype=int)
        request = Request(
            chance=aim,
            minutes=fitted.time_allowed(minutes),
            count=n,
            seed=seed,
            tags=inputs.names(tags),
            without_tags=inputs.names(without_tags),
            skip=places[places >= 0].tolist(),
            retry=retry,
            solved_before=None if solved_before is None else tables.parse_day_start(solved_before),
            ladder=ladder,
            team=team,
            upsolve=upsolve,
            untouched=untouched,
            since=None if since is None else tables.parse_day_start(since),
            fill=fill,
        )
        if team and not (tags or retry):
            fitted = offering.without_exercises(fitted)
        picks = results.picks(
            fitted, list(chosen[:, None]) if each else [chosen], request, hide_difficulty=hide_difficulty
        )
        if unknown := [name for name, place in zip(skipped, places, strict=True) if place < 0]:
            note = f"There was no need to skip {some(unknown)}: the fit has no such problem."
            return replace(picks, notes=(*picks.notes, note))
        return picks

    def standings_result(
        self,
        problem_set: sets.ProblemSet,
        *users: Names,
        since: Day | None = None,
        until: Day | None = None,
        progress: Progress = silent,
        **files: Unpack[NewcomerKeywords],
    ) -> results.Standings:
        """What each of the named users, or of all, has done on each problem of a set. The leader comes first.

        Args:
            problem_set: A table with a `problem` column, such as `recommend` gives, or a list of ids.
            since: The start, as a day or a time. Earlier work does not count.
            until: The end, as a day or a time. A later solve is "upsolved".
        """
        ids, given = sets.ids_in(problem_set, files.get("encoding")), NewcomerFiles(**files)
        start = None if since is None else tables.parse_moment(since, end=False)
        end = None if until is None else tables.parse_moment(until, end=True)
        fitted, named = self._rated_and_named(users, given, None, progress)
        sheet = sets.sheet_to_follow(fitted, ids, newcomers=bool(fitted.bank_of or given.solved))
        return results.standings(fitted, _or_everyone(fitted, named), sheet, start, end)

    def week_result(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> results.Week:
        """Sum up the week to `until`. By default it ends today on a judge, and at the last activity in a log."""
        fitted, chosen = self._rated_and_chosen(users, NewcomerFiles(**files), until, progress)
        fetched = fitted.bank_of and not inputs.several(files.get("solved"))
        return results.week(fitted, chosen, inputs.end_of(until) or (time.time() if fetched else None))

    # The command and the web app take the typed results. A caller in Python gets each as a data frame.
    users = results.as_frame(users_result)
    progress = results.as_frame(progress_result)
    topics = results.as_frame(topics_result)
    problems = results.as_frame(problems_result)
    summary = results.as_frame(summary_result)
    predict = results.as_frame(predict_result)
    recommend = results.as_frame(recommend_result)
    standings = results.as_frame(standings_result)

    def mark(self, user: str, problem: str, mark: str, *, progress: Progress = silent) -> pd.DataFrame:
        """Store a `mark` of `user` on `problem` as of now: "started", "gave-up", "helped" or "skip".

        "clear" takes back the marks there instead. The result is the user's marks on that problem. A judge is asked
        only about a problem that is not known yet.
        """
        marking.check_mark(mark)
        user = " ".join(inputs.handles_meant([user], self._source.members))
        book, problem = self._source.book([user]), problem.strip()
        catalogue = (
            self.fitted.data.catalogue if mark == marking.CLEAR else self._source.catalogue_with(problem, progress)
        )
        return marking.record(book, catalogue, user, problem, mark)

    def marks(self, *users: Names, load: Source | None = None) -> pd.DataFrame:
        """The stored marks of the named users or of all, oldest first. `load` first adds one user's from a table."""
        named = inputs.handles_meant(inputs.names(*users), self._source.members)
        book, notes = self._source.book(named), []
        if load is not None:
            if len(named) != 1:
                raise InputError("`load` takes the marks of one user. Name that user.")
            table = tables.read_solves(load, default_user=named[0])
            new = book.change(named[0], add=marks_in(table, named[0], book, self.fitted.data.catalogue))
            notes.append(f"Stored {counted(new, 'new mark')}.")
        return marks_table(book.of(list(book.current_names(named).values())), *notes)

    def report(
        self,
        path: FilePath,
        *,
        users: Names = (),
        anonymous: bool = False,
        progress: Progress = silent,
        **files: Unpack[NewcomerKeywords],
    ) -> None:
        """Write one offline HTML page at `path`. `users` get a profile with picks; by default, the top 500 do.

        An `anonymous` page holds no handle, ranking or profile.
        """
        from ojskill import report

        check_output(path, kind="report", signature=report.SIGNATURE)
        given = NewcomerFiles(**files)
        if inputs.names(users) or given.also or given.solved:
            fitted, named = self._rated_and_named([users], given, None, progress)
        else:
            fitted, named = self._with_all_users(given.problems), None
        write_whole(path, report.render(fitted, named, progress, anonymous=anonymous))

    def _rated_and_chosen(
        self, users: Sequence[Names], files: NewcomerFiles, until: Day | None, progress: Progress
    ) -> tuple[Fitted, Ints]:
        """Like `_rated_and_named`, but sort the positions, and choose everyone in `solved` if nobody is named."""
        if not (inputs.names(*users) or files.also or files.solved):
            raise InputError(_NAME_A_USER)
        fitted, named = self._rated_and_named(users, files, until, progress)
        return fitted, np.unique(_or_everyone(fitted, named))

    def _rated_and_named(
        self,
        users: Sequence[Names],
        files: NewcomerFiles,
        until: Day | None,
        progress: Progress,
        needs_skill: bool = True,
    ) -> tuple[Fitted, Ints | None]:
        """Return a fit whose users include these, and their positions in it, which are None if nobody is named."""
        typed = inputs.names(*users)
        logs = files.solves(typed)
        in_logs = {name.casefold() for log in logs for name in log.user.categories}
        named = files.people(typed, in_logs if logs else self._source.members)
        fitted = self._rated(named, files, logs, inputs.end_of(until), progress)
        return _require_confirmed(fitted) if needs_skill else fitted, fitted.user_positions(named) if named else None

    def _rated(
        self, users: list[str], files: NewcomerFiles, logs: list[Solves], until: float | None, progress: Progress
    ) -> Fitted:
        """Rate the people in the logs, if there are any, or else these members or handles."""
        judges = {judge for log in logs for judge in log.judges}
        if isinstance(self._source, JudgeBank):
            if files.also or any(files.handles.values()) or judges - {self._source.judge}:
                from ojskill.api import accounts  # so that a question about one judge loads none of this

                return accounts.rated(self._source, users, files, logs, until, progress)
        elif files.also or len(judges) > 1:
            raise InputError(NEEDS_A_JUDGE)
        if not logs:
            return self._source.with_users(users, files.problems, until, progress)
        fitted = self._source.described(files.problems, logs)
        _check_same_judge(fitted, logs)
        return preparing.with_newcomers(fitted, logs, until)

    def _with_all_users(self, problems: Sequence[Problems] = ()) -> Fitted:
        """Return the fit with the stored marks of all its users. A bank has no users."""
        if isinstance(self._source, JudgeBank):
            return self._source.described(problems)
        return self._source.with_users([], problems, None, silent)


def _or_everyone(fitted: Fitted, named: Ints | None) -> Ints:
    return np.arange(len(fitted.data.history)) if named is None else named


def _require_confirmed(fitted: Fitted) -> Fitted:
    if fitted.unconfirmed:
        raise InputError(fitted.unconfirmed)
    return fitted


def _check_same_judge(fitted: Fitted, logs: list[Solves]) -> None:
    ids, catalogue = [problem for log in logs for problem in log.problem.categories], fitted.data.catalogue
    if ids and catalogue.index.keys().isdisjoint(ids) and (locate(catalogue, ids) < 0).all():
        raise InputError(
            f"None of the problems in {logs[0].name}, such as {some(ids)}, is in the fit, whose ids look like "
            f"{quoted(catalogue.ids[0])}. {fitted.remedy_for_unknown_problems}"
        )


def _aim(level: str | None, chance: float | None, default: str) -> float | None:
    if chance is not None and level is not None:
        raise InputError("Give a level or a chance, not both.")
    if level is not None and level not in LEVELS:
        raise InputError(f"There is no level {quoted(level)}. Choose from {', '.join(LEVELS)}.")
    return LEVELS[level or default] if chance is None else chance
