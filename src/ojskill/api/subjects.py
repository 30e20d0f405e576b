"""Whom a question is about: members of a fit, newcomers from a file, or handles on a judge."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ojskill import tables
from ojskill.api import hosts, inputs
from ojskill.api.teams import with_team_solves
from ojskill.assemble import assemble, catalogue_of, describe, locate
from ojskill.data import Dataset, Floats
from ojskill.errors import InputError
from ojskill.fitted import Fitted
from ojskill.judges import JUDGES
from ojskill.progress import Progress
from ojskill.records import Problems, Solves
from ojskill.store import fitfile
from ojskill.store.files import FilePath
from ojskill.wording import counted


@dataclass(frozen=True)
class Subjects:
    """A fit whose users include those asked about, and sentences on how it came about."""

    fitted: Fitted
    notes: tuple[str, ...] = ()
    soft_floor: float | None = None  # see `results.shown_levels`
    logs: tuple[Solves, ...] = ()  # that newcomers were read from

    def last_tries(self) -> Floats | None:
        """The latest submission of each entry of the history. A fit does not keep those of its members."""
        return _last_tries(self.fitted.data, self.logs) if self.logs else None


@dataclass(frozen=True)
class StoredFit:
    fitted: Fitted

    def plain(self, problems: list[Problems]) -> Subjects:
        if not problems:
            return _as_its_judge_offers(self.fitted, ())
        # The labels stay as they were fitted.
        catalogue = self.fitted.data.catalogue
        described = replace(describe(catalogue, problems), label=catalogue.label)
        told = catalogue_of(problems)
        known = locate(described, told.ids)
        unused = ~np.isnan(told.label) & ((known < 0) | (told.label != catalogue.label[known]))
        note = f"Ignored {counted(int(unused.sum()), 'new or changed label')}: those take effect in `ojskill fit`."
        data = replace(self.fitted.data, catalogue=described)
        return _as_its_judge_offers(replace(self.fitted, data=data), (note,) if unused.any() else ())

    def with_users(
        self,
        handles: list[str],
        problems: list[Problems],
        until: float | None,
        progress: Progress,
        *,
        accepted: Collection[str] = (),
        failed: Collection[str] = (),
    ) -> Subjects:
        if until is not None:
            raise InputError("--until needs --solved FILE. To rate every member as of a day, fit with --until.")
        return self.plain(problems)


@dataclass(frozen=True)
class JudgeBank:
    judge: str
    db: FilePath | None

    def plain(self, problems: list[Problems]) -> Subjects:
        """Offline, with the catalogue of an earlier fetch if there is one."""
        from ojskill.api.fetching import stored_problems

        return self.bank(stored_problems(self.judge, self.db), problems)

    def with_users(
        self,
        handles: list[str],
        problems: list[Problems],
        until: float | None,
        progress: Progress,
        *,
        accepted: Collection[str] = (),
        failed: Collection[str] = (),
    ) -> Subjects:
        from ojskill.api.fetching import histories

        if not handles:
            raise InputError(f"Name a handle on {self.judge}, or give solves with --solved FILE.")
        fetched = histories(self.judge, handles, db=self.db, explained=[*accepted, *failed], progress=progress)
        bank = self.bank(fetched.problems, problems)
        scored = self.scored(bank, fetched.submissions, fetched.team_solves, until, accepted=accepted, failed=failed)
        return replace(scored, notes=(*fetched.notes, *scored.notes))

    def scored(
        self,
        bank: Subjects,
        submissions: pd.DataFrame,
        team_solves: pd.DataFrame,
        until: float | None,
        *,
        accepted: Collection[str] = (),
        failed: Collection[str] = (),
    ) -> Subjects:
        """The users of some fetched histories, as newcomers to the bank."""
        first = submissions.user.cat.categories[0]
        solves = tables.read_solves(submissions, accepted=accepted, failed=failed, default_user=first)
        # Someone who has never submitted still gets first picks.
        solves = replace(solves, user=pd.Categorical(submissions.user), name=self.judge)
        scored = newcomers(bank, [solves], until)
        fitted = with_team_solves(scored.fitted, team_solves, until)
        return replace(
            scored, fitted=fitted, notes=(*scored.notes, *fitted.data.notes[len(scored.fitted.data.notes) :])
        )

    def bank(self, catalogue: pd.DataFrame | None, problems: list[Problems]) -> Subjects:
        """The bank, with what a fetched catalogue and these tables add to it."""
        from ojskill import banks

        judge, path = JUDGES[self.judge], banks.path_of(self.judge)
        fetched = inputs.read_problems(catalogue if catalogue is not None and len(catalogue) else None)
        told = [*fetched, *problems]
        bank = banks.extended(fitfile.load(path), told) if told else fitfile.load(path)

        known = bank.data.catalogue
        listed = {name for table in told for name in table.rows.problem}
        # A fetch leaves out some problems and the solves of them, so such a problem would never show as solved.
        offered = bank.offered & np.array([not fetched or name in listed for name in known.ids], dtype=bool)
        notes = [bank.credit]
        if outside := len(listed - known.index.keys()):
            notes.append(
                f"Left out {counted(outside, 'problem')} with neither a label nor a place in the bank. To rate them, "
                f"run `ojskill update {self.judge}`."
            )
        bank = hosts.as_offered_by(replace(bank, offered=offered), judge)
        return Subjects(bank, tuple(notes), hosts.soft_floor_of(bank, judge))


def _as_its_judge_offers(fitted: Fitted, notes: tuple[str, ...]) -> Subjects:
    judge, fitted = hosts.host_of(fitted.data.catalogue), _solves_under_main_ids(fitted)
    return Subjects(hosts.as_offered_by(fitted, judge) if judge else fitted, notes, hosts.soft_floor_of(fitted, judge))


def newcomers(base: Subjects, solves: list[Solves], until: float | None) -> Subjects:
    data = assemble(solves, until=until, keep_relays=True, known=base.fitted.data.catalogue)
    scored = base.fitted.for_newcomers(data)
    return replace(base, fitted=_solves_under_main_ids(scored), notes=(*base.notes, *data.notes[:-1]), logs=(*solves,))


def _last_tries(data: Dataset, logs: tuple[Solves, ...]) -> Floats:
    history, times = data.history, data.history.first_time.copy()
    entries = pd.MultiIndex.from_arrays([history.user, history.problem])
    for log in logs:
        user = np.array([history.index.get(name.casefold(), -1) for name in log.user.categories], dtype=int)
        problem = locate(data.catalogue, log.problem.categories)
        entry = entries.get_indexer(pd.MultiIndex.from_arrays([user[log.user.codes], problem[log.problem.codes]]))
        np.fmax.at(times, entry[entry >= 0], log.time[entry >= 0])
    return times


def _solves_under_main_ids(fitted: Fitted) -> Fitted:
    """Move each entry of the history from a twin to the problem that it is the same as."""
    catalogue, history = fitted.data.catalogue, fitted.data.history
    main = np.array([catalogue.index[name] for name in catalogue.ids], dtype=np.int32)
    if (main[history.problem] == history.problem).all():
        return fitted
    return replace(fitted, data=replace(fitted.data, history=history.renumbered(main)))
