"""The face of the library: `fit`, `load`, and the `Fit` that they give."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Unpack

import pandas as pd

from ojskill import results, tables
from ojskill.api import describing, inputs, marking
from ojskill.api.asked import Asked, people_named
from ojskill.api.inputs import FitFiles, LogKeywords, Names, NewcomerFiles, NewcomerKeywords, Sources
from ojskill.api.markbook import MarkBook, is_markable
from ojskill.api.questions import Questions
from ojskill.api.sources import FittedLog, JudgeBank, stored_book
from ojskill.common.keywords import with_named_keywords
from ojskill.common.options import Model, Priors
from ojskill.common.progress import Progress, silent
from ojskill.common.wording import counted
from ojskill.errors import InputError
from ojskill.fits.fitting import check_choice, fit_dataset
from ojskill.fits.identity import first_identity, identity_after
from ojskill.fits.refit import check_earlier, refit
from ojskill.judges.judge import checked_handles
from ojskill.store.files import FilePath, check_output, write_whole
from ojskill.tables import Source

if TYPE_CHECKING:
    from ojskill.report import Charts

Parameters = ParamSpec("Parameters")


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
        earlier = (from_._questions if isinstance(from_, Fit) else Questions.of(from_)).members
        check_earlier(earlier, model)
        data = files.dataset(solves, progress, earlier.data)
        members = refit(
            data,
            earlier,
            load_bank=lambda judge: Questions.of(judge).members,
            course=course,
            seed=seed,
            progress=progress,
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
    return Fit(Questions(FittedLog(replace(members, fitted=replace(members.fitted, origin=origin)))))


def load(source: FilePath, *, db: FilePath | None = None) -> "Fit":
    """Open a fit.

    Args:
        source: The file of a saved fit, or a judge's name such as "aoj" for its bank.
        db: The SQLite file that a judge's handles are fetched into. The default is in your data folder.
    """
    return Fit(Questions.of(source, db))


def _as_frame(
    question: Callable[Concatenate[Questions, Parameters], results.Result],
) -> Callable[Concatenate["Fit", Parameters], pd.DataFrame]:
    """Make a method of `Fit` that takes the question's arguments, and gives its result as a data frame."""

    @wraps(question)
    def method(fit: "Fit", /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> pd.DataFrame:
        return question(fit._questions, *args, **kwargs).to_frame()

    method.__qualname__ = f"Fit.{question.__name__}"
    vars(method)["__signature__"] = signature(question).replace(return_annotation=pd.DataFrame)
    return with_named_keywords(method)


class Fit:
    """The questions that a fit answers. Each answer is a data frame, with sentences in `frame.attrs["notes"]`.

    Several methods share these arguments:
        users: Handles on the judge, or members of the fit, as typed or pasted. Their stored marks apply.
        until: A day. The users are rated as of its end.
        progress: Called with each stage's name, and the share of it that is done or None.
        files: `solved=` rates the people in a table of solves without refitting, and without stored marks.
            `also=` adds a user's histories on other judges, and `roster=` more users.
            `NewcomerKeywords` describes each keyword.
    """

    def __init__(self, questions: Questions) -> None:
        self._questions, self._source = questions, questions.source

    def __repr__(self) -> str:
        members = self._questions.members
        fitted, history, problems = members.fitted, members.history, counted(len(members.catalogue), "problem")
        if fitted.bank_of:
            return f"<ojskill.Fit: the {fitted.bank_of} bank, {problems}>"
        solves = counted(int(history.solved.sum()), "solve")
        return f"<ojskill.Fit: {fitted.model} model, {counted(len(history), 'user')}, {problems}, {solves}>"

    @property
    def notes(self) -> tuple[str, ...]:
        """What was read, joined and left out, and what the scale rests on."""
        fitted = self._questions.members.fitted
        return (*fitted.bank_notes, *fitted.origin.notes, *fitted.scale_notes)

    def save(self, path: FilePath) -> None:
        """Write one netCDF file at `path`, whole or not at all. It holds no stored marks."""
        self._source.save(path)

    users = _as_frame(Questions.users)
    progress = _as_frame(Questions.progress)
    topics = _as_frame(Questions.topics)
    problems = _as_frame(Questions.problems)
    summary = _as_frame(Questions.summary)
    predict = _as_frame(Questions.predict)
    recommend = _as_frame(Questions.recommend)
    today = _as_frame(Questions.today)
    contests = _as_frame(Questions.contests)
    standings = _as_frame(Questions.standings)
    week = _as_frame(Questions.week)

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
        book, problem, catalogue = self._book([user]), problem.strip(), self._questions.members.catalogue
        if isinstance(self._source, JudgeBank) and mark != marking.CLEAR and not is_markable(catalogue, problem):
            catalogue = marking.judges_catalogue(self._source.judge, self._source.db, problem, progress)
        asked = Asked(judge := self._source.judge, people_named(judge, [user], inputs.names(also)))
        marked = marking.record(book, catalogue, user, problem, mark, list(asked.markers_on(judge)))
        if isinstance(self._source, JudgeBank) and mark != marking.CLEAR:
            marked.attrs["notes"] += marking.unseen_notes(self._source, asked)
        return marked

    def marks(self, *users: Names, load: Source | None = None, **notation: Unpack[tables.Notation]) -> pd.DataFrame:
        """The stored marks of the named users or of all, oldest first. `load` first adds one user's from a table."""
        named = inputs.handles_meant(inputs.names(*users), self._source.members)
        book, notes = self._book(named), []
        if load is not None:
            if len(named) != 1:
                raise InputError("`load` takes the marks of one user. Name that user.")
            table = tables.read_solves(load, default_user=named[0], **notation)
            notes = [*table.notes, *marking.load(book, self._questions.members.catalogue, named, table)]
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
        people, named = self._questions.reported(inputs.names(users), NewcomerFiles(**files), progress)
        write_whole(path, report.render(people, named, progress, anonymous=anonymous))
        return tuple(map(str, report.notes_on(people)))

    def plot(self, *users: Names, progress: Progress = silent, **files: Unpack[NewcomerKeywords]) -> "Charts":
        """The report's charts, for a notebook to show. `users` get a profile; by default, the top 20 do."""
        from ojskill.report import Charts

        return Charts(*self._questions.reported(inputs.names(*users), NewcomerFiles(**files), progress), progress)

    def _repr_html_(self) -> str:
        """A notebook stores what it shows, so these charts name no user."""
        from ojskill.report import Charts

        return Charts(self._questions.members, anonymous=True)._repr_html_()

    def _book(self, users: list[str]) -> MarkBook:
        """Return the stored marks, after checking the users. A judge is not asked, since marking works offline."""
        book = stored_book(self._source)
        if self._source.judge:
            checked_handles(users)
        else:
            self._questions.members.positions(users)
        return book
