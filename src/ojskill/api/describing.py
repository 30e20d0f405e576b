"""Bringing a fit's problems up to date with what tables and the judge's catalogue say of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ojskill import banks
from ojskill.assemble import catalogue_of, describe, locate
from ojskill.assemble.records import Problems
from ojskill.banks.growing import extended
from ojskill.common.wording import counted
from ojskill.data import Catalogue, RoundSubmissions
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.judges.judge import Judge
from ojskill.judges.records import Problem


def described(members: People, tables: Sequence[Problems]) -> People:
    """Add the tables' titles, tags, links and twins to a fit. The labels stay as they were fitted."""
    fitted = members.fitted
    if tables:
        old, given = fitted.catalogue, catalogue_of(tables)
        fitted = replace(fitted, catalogue=replace(describe(old, tables, given), label=old.label))
        known = locate(fitted.catalogue, given.ids)
        if unused := np.count_nonzero(~np.isnan(given.label) & ((known < 0) | (given.label != old.label[known]))):
            labels = counted(int(unused), "new or changed label")
            members = members.noted(f"Ignored {labels}: those take effect in `ojskill fit`.")
    return solves_under_main_ids(replace(members, fitted=_as_its_judge_offers(fitted)))


def bank_of(judge: str, fetched: Problems | None, tables: Sequence[Problems] = ()) -> Fitted:
    """The judge's bank, with what its fetched catalogue and these tables add."""
    bank, tables = banks.load(judge), [*filter(None, [fetched]), *tables]
    bank = extended(bank, tables) if tables else bank
    known, listed = bank.catalogue, {name for table in tables for name in table.rows.problem}
    # A fetch leaves out some problems and the solves of them, so such a problem would never show as solved.
    offered = bank.offered & np.array([not fetched or name in listed for name in known.ids], dtype=bool)
    unrated = {name: Problem(name) for name in sorted(listed - known.index.keys())}
    unrated |= {
        problem.id: problem for problem in (fetched.listing if fetched else ()) if problem.id not in known.index
    }
    return _as_its_judge_offers(replace(bank, offered=offered, unrated=tuple(unrated.values())))


def linked(catalogue: Catalogue, judge: Judge) -> Catalogue:
    """Give a link to each problem that has none."""
    rows = zip(
        catalogue.url, catalogue.ids, np.where(catalogue.contest == "", catalogue.tags, catalogue.contest), strict=True
    )
    url = np.array([url or judge.problem_url(name, contest) for url, name, contest in rows], dtype=object)
    return replace(catalogue, url=url)


def _as_its_judge_offers(fitted: Fitted) -> Fitted:
    """On a public judge, add its links, and stop offering the problems that are no practice there."""
    if not (judge := fitted.judge):
        return fitted
    withheld = np.array(judge.withheld(fitted.catalogue, bool(fitted.bank_of)), dtype=bool)
    return replace(fitted, catalogue=linked(fitted.catalogue, judge), offered=fitted.offered & ~withheld)


def solves_under_main_ids(people: People) -> People:
    """Move each entry of the history from a twin to the problem that it is the same as."""
    catalogue, history = people.catalogue, people.history
    main = np.array([catalogue.index[name] for name in catalogue.ids], dtype=np.int32)
    if (main[history.problem] == history.problem).all():
        return people
    # Once moved, an entry no longer shows by its problem which round it was in.
    twinned = history.keep(np.bincount(main)[main[history.problem]] > 1)
    not_virtual = np.full(len(twinned.problem), np.nan)
    rounds = catalogue.contest[twinned.problem]
    in_rounds = RoundSubmissions(twinned.user, twinned.problem, rounds, not_virtual, twinned.first_time)
    history = replace(history, round_submissions=history.round_submissions.joined(in_rounds))
    return replace(people, history=history.renumbered(main))
