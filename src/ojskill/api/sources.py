"""Where a `Fit` gets its estimates, its people and their marks: from a fit of a log, or from a judge."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ojskill.api import marking, preparing
from ojskill.api.marks import MarkBook, with_marks
from ojskill.assemble import locate
from ojskill.assemble.records import Problems, Solves
from ojskill.common.progress import Progress
from ojskill.data import Catalogue
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.judges.judge import checked_handles
from ojskill.store import fitfile
from ojskill.store.files import FilePath
from ojskill.store.solves import stored_problems

NEEDS_A_JUDGE = (
    "Histories on several judges count only with a judge's name as FIT, such as `aoj`, since a saved fit has a scale "
    "of its own. Name the judge, or leave the other judges out."
)


@dataclass
class FittedLog:
    """A fit whose users are the members of its log. Their marks are kept under the path of its file."""

    fitted: Fitted
    path: Path | None = None

    def described(self, problems: Sequence[Problems] = (), logs: Sequence[Solves] = ()) -> Fitted:
        """The fit, with what these tables say of its problems."""
        return preparing.described(self.fitted, problems)

    @property
    def members(self) -> Container[str] | None:
        return self.fitted.data.history.index

    def with_users(
        self, users: list[str], problems: Sequence[Problems], until: float | None, progress: Progress
    ) -> Fitted:
        """The fit, with the stored marks of these users, or of all."""
        if until is not None:
            raise InputError("--until needs --solved FILE. To rate every member as of a day, fit with --until.")
        return with_marks(self.described(problems), self.book([]).of(users) if self.path else [])

    def book(self, users: list[str]) -> MarkBook:
        """Return the fit's stored marks, after checking that it has a file and that these users are in it."""
        if not self.path:
            raise InputError("Marks belong to a fit's file, and this fit has none yet. Call `save` first.")
        self.fitted.user_positions(users)
        return MarkBook.of_fit(self.path, self.fitted.data.history)

    def catalogue_with(self, problem: str, progress: Progress) -> Catalogue:
        return self.described().data.catalogue

    def save(self, path: FilePath) -> None:
        """The fit is saved as it was made, since what its judge withholds depends on each question's tables."""
        fitfile.save(self.fitted, path)
        self.path = self.path or Path(path).resolve()


class Prepared(FittedLog):
    """A fit that is described already, so that a server repeats no work between questions."""

    def described(self, problems: Sequence[Problems] = (), logs: Sequence[Solves] = ()) -> Fitted:
        return super().described(problems) if problems else self.fitted


@dataclass(frozen=True)
class JudgeBank:
    """A judge's bank, whose users are any handles there. It is built for each question, as a fetch may add to it."""

    judge: str
    db: FilePath | None
    members = None  # any handle may be one

    def described(self, problems: Sequence[Problems] = (), logs: Sequence[Solves] = ()) -> Fitted:
        """The bank with the stored catalogue, and the problems that a saved reply lists. This uses no network."""
        replied = [log.listed for log in logs if log.listed and log.has_verdicts]
        return preparing.bank_of(self.judge, stored_problems(self.judge, self.db), [*replied, *problems])

    def with_users(
        self, users: list[str], problems: Sequence[Problems], until: float | None, progress: Progress
    ) -> Fitted:
        from ojskill.fetching import histories  # only a handle needs the HTTP client

        if not users:
            raise InputError(f"Name a handle on {self.judge}, or give solves with --solved FILE.")
        log, notes = histories(self.judge, users, db=self.db, progress=progress)
        bank = preparing.bank_of(self.judge, log.listed, problems)
        rated = preparing.with_handles(replace(bank, remarks=(*notes, *bank.remarks)), users, log, until)
        return with_marks(rated, self.book(users).of(users), until)

    def book(self, users: list[str]) -> MarkBook:
        checked_handles(users)  # whether the judge has them is not asked, since marking works offline
        return MarkBook.of_judge(self.judge, self.db)

    def catalogue_with(self, problem: str, progress: Progress) -> Catalogue:
        """A catalogue that holds the problem, if there is such a problem."""
        catalogue = self.described().data.catalogue
        if locate(catalogue, [problem])[0] >= 0:
            return catalogue
        return marking.judges_catalogue(self.judge, self.db, problem, progress)

    def save(self, path: FilePath) -> None:
        fitfile.save(self.described(), path)
