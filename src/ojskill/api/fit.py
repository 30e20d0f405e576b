"""Fitting, and the questions that a fit answers."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from ojskill import results, tables
from ojskill.api import hosts, inputs, marking, preparing
from ojskill.api.inputs import Day, FitFiles, Names, NewcomerFiles, NewcomerKeywords, Sources
from ojskill.api.marks import MarkBook, marks_in, marks_table, with_marks
from ojskill.api.teams import with_team_solves
from ojskill.assemble import locate
from ojskill.data import Ints
from ojskill.errors import InputError
from ojskill.fitted import Fitted, check_choice, fit_dataset
from ojskill.judges import JUDGES
from ojskill.options import LEVELS, Model, Priors
from ojskill.progress import Progress, silent
from ojskill.recommend import Request
from ojskill.records import Problems, Solves
from ojskill.refit import check_earlier, refit
from ojskill.store import fitfile
from ojskill.store.files import FilePath, check_output, write_whole
from ojskill.tables import Source
from ojskill.wording import counted, quoted, some


def fit(
    solves: Sources,
    *,
    model: Model = "joint",
    priors: Priors = "default",
    seed: int = 0,
    from_: "FilePath | Fit | None" = None,
    progress: Progress = silent,
    **reading: Any,
) -> "Fit":
    """Estimate difficulties and skills from one or more tables of solves, or a fetched SQLite file.

    The other keywords mirror the command's options: `problems`, `aliases`, `until`, `exclude`,
    `keep_relays`, `judge`, `column` (a dict, such as `{"user": "name"}`), `accepted`, `failed`, `unjudged`,
    `full_marks` and `encoding`. `judge` says whose problems these are, so that picks get links.

    `from_` is an earlier fit, or a judge's name for its bank. Its scale and its knowledge of the problems are kept.
    """
    check_choice(model, priors)
    files = FitFiles(**reading)
    judge = None if files.judge is None else hosts.judge_named(files.judge)
    if from_ is None:
        data, by_teams = files.dataset_and_team_solves(solves, progress)
        fitted = fit_dataset(data, model=model, priors=priors, seed=seed, progress=progress)
    else:
        earlier = (from_ if isinstance(from_, Fit) else load(from_))._described()
        check_earlier(earlier, model)
        data, by_teams = files.dataset_and_team_solves(solves, progress, earlier.data.catalogue)
        fitted = refit(data, earlier, seed=seed, progress=progress)
    # The links are stored, and tell every later command which judge this is.
    fitted = hosts.linked(fitted, judge) if judge else fitted
    return Fit(with_team_solves(fitted, by_teams, inputs.end_of(files.until)))


def load(source: FilePath, *, db: FilePath | None = None) -> "Fit":
    """A saved fit, or the bank of a judge such as "aoj". A judge's handles are fetched into `db`."""
    if str(source).lower() in JUDGES and not Path(source).is_file():
        return Fit(_Judge(str(source).lower(), db))
    return Fit(fitfile.load(source), Path(source).resolve())


class _Judge(NamedTuple):
    """Stands for a bank, which is put together for each question since a fetch may have added to it."""

    name: str
    db: FilePath | None


class Fit:
    """Each table is a data frame, with sentences for the reader in `frame.attrs["notes"]`.

    `problems=` adds titles, tags, links and twins from a problems table. `solved=` scores the people in a
    table of solves as newcomers, without refitting. It is read as `fit` reads one, with the keywords `column`,
    `accepted`, `failed`, `unjudged`, `full_marks` and `encoding`.

    Stored marks apply to a judge's handles and to the members of a saved fit, but not to the people in `solved=`.
    """

    def __init__(self, source: Fitted | _Judge, path: Path | None = None) -> None:
        self._source, self._path = source, path

    @property
    def notes(self) -> tuple[str, ...]:
        """What was read, joined and left out, and what the scale rests on."""
        fitted = self._described()
        return (*fitted.remarks, *fitted.data.notes, *fitted.scale_notes)

    def save(self, path: FilePath) -> None:
        """Write one netCDF file, whole or not at all. It holds no stored marks."""
        # A fit is saved as it was made, since what its judge withholds depends on each question's problems tables.
        fitfile.save(self._source if isinstance(self._source, Fitted) else self._described(), path)
        self._path = self._path or Path(path).resolve()

    def users(
        self,
        *users: Names,
        until: Day | None = None,
        progress: Progress = silent,
        **files: Unpack[NewcomerKeywords],
    ) -> pd.DataFrame:
        """Skills, best first: of the named users, or of all."""
        named = [name for given in users for name in inputs.names(given)]
        fitted = self._about(named, NewcomerFiles(**files), until, progress)
        chosen = fitted.user_positions(named) if named else None
        return _noted(results.users(fitted, chosen), fitted)

    def progress(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> pd.DataFrame:
        """The named users' skills after each week in which they were active."""
        fitted, chosen = self._people(users, NewcomerFiles(**files), until, progress)
        return _noted(results.progress(fitted, chosen), fitted)

    def topics(
        self, *users: Names, until: Day | None = None, progress: Progress = silent, **files: Unpack[NewcomerKeywords]
    ) -> pd.DataFrame:
        """How many points above or below their skill the named users are on each tag."""
        fitted, chosen = self._people(users, NewcomerFiles(**files), until, progress)
        return _noted(results.topics(fitted, chosen), fitted)

    def problems(self, *, audit: bool = False, problems: Sources | None = None) -> pd.DataFrame:
        """Difficulties, easiest first; with `audit`, the labels that the solves contradict."""
        fitted = self._described(inputs.read_problems(problems))
        return _noted((results.audit if audit else results.problems)(fitted), fitted)

    def summary(self, *, all: bool = False) -> pd.DataFrame:
        """The shared parameters; with `all`, each user's and each problem's too."""
        fitted = self._marked(self._described()) if all else self._described()
        return _noted(results.summary(fitted, everything=all), fitted)

    def predict(
        self,
        pairs: Source,
        *,
        minutes: float | None = None,
        progress: Progress = silent,
        **files: Unpack[NewcomerKeywords],
    ) -> pd.DataFrame:
        """Chance, try rate, contest chance and minutes for each row of a table with `user` and `problem` columns.

        The chance is that of solving the problem unaided within two hours, or within `minutes`.
        """
        rows = tables.read_pairs(pairs, files.get("encoding"))
        named = list(rows.user.unique())
        fitted = self._about(named, NewcomerFiles(**files), None, progress)
        return _noted(results.predictions(fitted, rows, fitted.time_allowed(minutes)), fitted)

    def recommend(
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
        skip: Source | Collection[str] | None = None,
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
    ) -> pd.DataFrame:
        """Problems to practise: one set that none of the users has solved or, with `each`, a list apiece.

        `level` is "easy", "moderate" (the default), "hard" or "any"; `chance` aims at any other chance.
        The chance is that of solving a problem unaided within two hours, or within `minutes`.
        With `retry`, the default level is "any". `skip` is a table of problems, or a list of ids.
        `fill` completes a short list with the nearest problems outside the band, as the terminal does.
        """
        aim, skipped = _aim(level, chance, "any" if retry else "moderate"), _skipped(skip, files.get("encoding"))
        named = [name for given in users for name in inputs.names(given)]
        fitted = self._about(named, NewcomerFiles(**files), None, progress)
        if named:
            chosen = pd.unique(fitted.user_positions(named))
        elif inputs.several(files.get("solved")) or each or len(fitted.data.history) == 1:
            chosen = np.arange(len(fitted.data.history))
        else:
            raise InputError("Name a user, or give a newcomer's solves with --solved FILE.")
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
            upsolve=upsolve,
            untouched=untouched,
            since=None if since is None else tables.parse_day_start(since),
            fill=fill,
        )
        frame = results.picks(
            fitted, list(chosen[:, None]) if each else [chosen], request, hide_difficulty=hide_difficulty
        )
        if unknown := [name for name, place in zip(skipped, places, strict=True) if place < 0]:
            frame.attrs["notes"] += (f"There was no need to skip {some(unknown)}: the fit has no such problem.",)
        return _noted(frame, fitted)

    def mark(self, user: str, problem: str, mark: str, *, progress: Progress = silent) -> pd.DataFrame:
        """Store "started", "gave-up", "helped" or "skip" as of now; "clear" takes back the marks on that problem.

        Returns the user's marks on it. A judge is asked only about a problem that is not known yet.
        """
        marking.check_mark(mark)
        book, catalogue, problem = self._book_for([user]), self._described().data.catalogue, problem.strip()
        if isinstance(self._source, _Judge) and mark != marking.CLEAR and locate(catalogue, [problem])[0] < 0:
            catalogue = marking.judges_catalogue(*self._source, problem, progress)
        return marking.record(book, catalogue, user, problem, mark)

    def marks(self, *users: Names, load: Source | None = None) -> pd.DataFrame:
        """The stored marks of the named users or of all, oldest first. `load` first adds one user's from a table."""
        named = [name for given in users for name in inputs.names(given)]
        book, notes = self._book_for(named), []
        if load is not None:
            if len(named) != 1:
                raise InputError("`load` takes the marks of one user. Name that user.")
            table = tables.read_solves(load, default_user=named[0])
            new = book.change(named[0], add=marks_in(table, named[0], book, self._described().data.catalogue))
            notes.append(f"Stored {counted(new, 'new mark')}.")
        return marks_table(book.of(list(book.current_names(named).values())), *notes)

    def report(
        self,
        path: FilePath,
        *,
        users: Names = (),
        problems: Sources | None = None,
        anonymous: bool = False,
        progress: Progress = silent,
    ) -> None:
        """Write one HTML page that needs no network. `users` get a profile with picks; by default, the top 500.

        An `anonymous` page holds no handle, ranking or profile.
        """
        from ojskill import report

        check_output(path, kind="report", signature=report.SIGNATURE)
        named = inputs.names(users)
        if named:
            fitted = self._about(named, NewcomerFiles(problems=problems), None, progress)
        else:
            fitted = self._marked(self._described(inputs.read_problems(problems)))
        chosen = fitted.user_positions(named) if named else None
        write_whole(path, report.render(fitted, chosen, progress, anonymous=anonymous))

    def _people(
        self, users: tuple[Names, ...], files: NewcomerFiles, until: Day | None, progress: Progress
    ) -> tuple[Fitted, Ints]:
        """The positions, in order, of the named users; or of everyone in the table of solves."""
        named = [name for given in users for name in inputs.names(given)]
        if not named and not inputs.several(files.solved):
            raise InputError("Name a user, or give a newcomer's solves with --solved FILE.")
        fitted = self._about(named, files, until, progress)
        everyone = np.arange(len(fitted.data.history))
        return fitted, np.unique(fitted.user_positions(named)) if named else everyone

    def _described(self, problems: Sequence[Problems] = ()) -> Fitted:
        """Offline, so a bank gets the catalogue of an earlier fetch if there is one."""
        if isinstance(self._source, Fitted):
            return preparing.described(self._source, problems)
        from ojskill.api.fetching import stored_problems

        return preparing.bank_of(self._source.name, stored_problems(*self._source), problems)

    def _about(self, users: list[str], files: NewcomerFiles, until: Day | None, progress: Progress) -> Fitted:
        """A fit whose users include these: as newcomers from a file, as handles on a judge, or as its members."""
        problems, logs, last = files.problem_tables, files.solves(users), inputs.end_of(until)
        if logs:
            # A saved reply describes its problems, which may be newer than a bank.
            replied = [log.listed for log in logs if log.listed and log.has_verdicts]
            fitted = self._described([*replied, *problems] if isinstance(self._source, _Judge) else problems)
            _check_same_judge(fitted, logs)
            return preparing.with_newcomers(fitted, logs, last)
        if isinstance(self._source, _Judge):
            return self._marked(_fetched(self._source, users, problems, last, progress), users, last)
        if until is not None:
            raise InputError("--until needs --solved FILE. To rate every member as of a day, fit with --until.")
        return self._marked(self._described(problems), users)

    def _book(self) -> MarkBook | None:
        if isinstance(self._source, _Judge):
            return MarkBook.of_judge(*self._source)
        return MarkBook.of_fit(self._path, self._source.data.history) if self._path else None

    def _book_for(self, users: list[str]) -> MarkBook:
        """Once it is clear that these users can have marks here."""
        if not (book := self._book()):
            raise InputError("Marks belong to a fit's file, and this fit has none yet. Call `save` first.")
        if isinstance(self._source, Fitted):
            self._source.user_positions(users)
        else:
            from ojskill.api.fetching import checked_handles

            checked_handles(users)  # whether the judge has them is not asked, since marking works offline
        return book

    def _marked(self, fitted: Fitted, users: Sequence[str] = (), until: float | None = None) -> Fitted:
        """With the stored marks of these users, or of all."""
        return with_marks(fitted, book.of(users), until) if (book := self._book()) else fitted


def _fetched(
    judge: _Judge, handles: list[str], problems: list[Problems], until: float | None, progress: Progress
) -> Fitted:
    from ojskill.api.fetching import histories

    if not handles:
        raise InputError(f"Name a handle on {judge.name}, or give solves with --solved FILE.")
    log, notes = histories(judge.name, handles, db=judge.db, progress=progress)
    bank = preparing.bank_of(judge.name, log.listed, problems)
    return preparing.with_newcomers(replace(bank, remarks=(*notes, *bank.remarks)), [log], until)


def _check_same_judge(fitted: Fitted, logs: list[Solves]) -> None:
    ids, catalogue = [problem for log in logs for problem in log.problem.categories], fitted.data.catalogue
    if ids and catalogue.index.keys().isdisjoint(ids) and (locate(catalogue, ids) < 0).all():
        raise InputError(
            f"None of the problems in {logs[0].name}, such as {some(ids)}, is in the fit, whose ids look like "
            f"{quoted(catalogue.ids[0])}. {fitted.remedy_for_unknown_problems}"
        )


def _noted(frame: pd.DataFrame, fitted: Fitted) -> pd.DataFrame:
    frame.attrs["notes"] = (*fitted.remarks, *frame.attrs["notes"])
    frame.attrs["soft_floor"] = fitted.soft_floor
    return frame


def _aim(level: str | None, chance: float | None, default: str) -> float | None:
    if chance is not None and level is not None:
        raise InputError("Give a level or a chance, not both.")
    if level is not None and level not in LEVELS:
        raise InputError(f"There is no level {quoted(level)}. Choose from {', '.join(LEVELS)}.")
    return LEVELS[level or default] if chance is None else chance


def _skipped(skip: Source | Collection[str] | None, encoding: str | None) -> list[str]:
    if isinstance(skip, str | PathLike | pd.DataFrame):
        return tables.read_names(skip, "problem", encoding)
    return inputs.names(skip or ())
