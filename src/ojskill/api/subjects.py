"""Whom a question is about: members of a fit, newcomers from a file, or handles on a judge."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ojskill import tables
from ojskill.api import inputs
from ojskill.api.teams import with_team_solves
from ojskill.assemble import assemble, catalogue_of, describe, locate
from ojskill.errors import InputError
from ojskill.fitted import Fitted
from ojskill.judges import JUDGES, codeforces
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


@dataclass(frozen=True)
class StoredFit:
    fitted: Fitted

    def plain(self, problems: list[Problems]) -> Subjects:
        if not problems:
            return Subjects(_as_its_judge_offers(self.fitted))
        # The labels stay as they were fitted.
        catalogue = self.fitted.data.catalogue
        described = replace(describe(catalogue, problems), label=catalogue.label)
        told = catalogue_of(problems)
        known = locate(described, told.ids)
        unused = ~np.isnan(told.label) & ((known < 0) | (told.label != catalogue.label[known]))
        note = f"Ignored {counted(int(unused.sum()), 'new or changed label')}: those take effect in `ojskill fit`."
        data = replace(self.fitted.data, catalogue=described)
        return Subjects(_as_its_judge_offers(replace(self.fitted, data=data)), (note,) if unused.any() else ())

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
        base = self.plain(problems)
        return replace(base, fitted=_solves_under_main_ids(base.fitted))


@dataclass(frozen=True)
class JudgeBank:
    judge: str
    db: FilePath | None

    def plain(self, problems: list[Problems]) -> Subjects:
        """Offline, with the catalogue of an earlier fetch if there is one."""
        from ojskill.api.fetching import stored_problems

        return self._bank(stored_problems(self.judge, self.db), problems)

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
        bank = self._bank(fetched.problems, problems)
        solves = tables.read_solves(fetched.submissions, accepted=accepted, failed=failed, default_user=handles[0])
        # Someone who has never submitted still gets first picks.
        solves = replace(solves, user=pd.Categorical(fetched.submissions.user), name=self.judge)
        scored = newcomers(bank, [solves], until)
        fitted = with_team_solves(scored.fitted, fetched.team_solves, until)
        team_notes = fitted.data.notes[len(scored.fitted.data.notes) :]
        return Subjects(fitted, (*fetched.notes, *scored.notes, *team_notes))

    def _bank(self, catalogue: pd.DataFrame | None, problems: list[Problems]) -> Subjects:
        from ojskill import banks

        judge, path = JUDGES[self.judge], banks.path_of(self.judge)
        fetched = inputs.read_problems(catalogue if catalogue is not None and len(catalogue) else None)
        told = [*fetched, *problems]
        if not path.exists():
            bank = banks.from_labels(told, judge=self.judge, slope=judge.label_slope)
        else:
            bank = banks.extended(fitfile.load(path), told) if told else fitfile.load(path)

        known = bank.data.catalogue
        url = np.array([url or judge.problem_url(name) for url, name in zip(known.url, known.ids, strict=True)], object)
        listed = {name for table in told for name in table.rows.problem}
        # A fetch leaves out some problems and the solves of them, so such a problem would never show as solved.
        offered = bank.offered & np.array([not fetched or name in listed for name in known.ids], dtype=bool)
        notes = [bank.credit]
        if outside := len(listed - known.index.keys()):
            notes.append(
                f"Left out {counted(outside, 'problem')} with neither a label nor a place in the bank. To rate them, "
                f"fetch many users with `ojskill fetch {self.judge} --top 1000 --db FILE.sqlite`, and fit that file."
            )
        data = replace(bank.data, catalogue=replace(known, url=url))
        bank = replace(bank, data=data, offered=offered)
        return Subjects(_without_special_rounds(bank) if judge is codeforces.JUDGE else bank, tuple(notes))


def _as_its_judge_offers(fitted: Fitted) -> Fitted:
    catalogue = fitted.data.catalogue
    return _without_special_rounds(fitted) if codeforces.owns_catalogue(catalogue.url, catalogue.tags) else fitted


def _without_special_rounds(fitted: Fitted) -> Fitted:
    """A fit of Codeforces that still rates the problems of joke, Q# and one-language rounds, and offers none."""
    catalogue = fitted.data.catalogue
    special = np.array(codeforces.in_special_rounds(catalogue.ids, catalogue.tags), dtype=bool)
    return replace(fitted, offered=fitted.offered & ~special)


def newcomers(base: Subjects, solves: list[Solves], until: float | None) -> Subjects:
    catalogue = base.fitted.data.catalogue
    # Twins that were fitted apart are scored apart: each stands in the contest where it was met.
    entries = set(catalogue.ids)
    apart = replace(catalogue, twins={twin: main for twin, main in catalogue.twins.items() if twin not in entries})
    data = assemble(solves, until=until, keep_relays=True, known=apart)
    scored = base.fitted.for_newcomers(replace(data, catalogue=catalogue))
    return Subjects(_solves_under_main_ids(scored), (*base.notes, *data.notes[:-1]))


def _solves_under_main_ids(fitted: Fitted) -> Fitted:
    """Move each entry of the history from a twin to the problem that it is the same as."""
    catalogue, history = fitted.data.catalogue, fitted.data.history
    main = np.array([catalogue.index[name] for name in catalogue.ids], dtype=np.int32)
    if (main[history.problem] == history.problem).all():
        return fitted
    return replace(fitted, data=replace(fitted.data, history=history.renumbered(main)))
