"""Bringing a fit's problems up to date with what tables and the judge's catalogue say of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ojskill import banks
from ojskill.assemble import catalogue_of, describe, locate, on_main_entries
from ojskill.assemble.records import Problems
from ojskill.banks.growing import extended
from ojskill.common.wording import counted
from ojskill.data import Catalogue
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
    return without_superseded(replace(members, fitted=_as_its_judge_offers(fitted)))


def bank_of(judge: str, fetched: Problems | None, tables: Sequence[Problems] = ()) -> Fitted:
    """The judge's bank, with what its fetched catalogue and these tables add."""
    bank = banks.load(judge)
    tables = [*filter(None, [fetched]), *tables]
    bank = extended(bank, tables) if tables else bank
    known, listed = bank.catalogue, {name for table in tables for name in table.rows.problem}
    # A fetch leaves out some problems and the solves of them, so such a problem would never show as solved.
    offered = bank.offered & np.array([not fetched or name in listed for name in known.ids], dtype=bool)
    offered &= ~known.superseded
    unrated = {name: Problem(name) for name in sorted(listed - known.index.keys())}
    listing = fetched.listing if fetched else ()
    unrated |= {problem.id: problem for problem in listing if problem.id not in known.index}
    return _as_its_judge_offers(replace(bank, offered=offered, unrated=tuple(unrated.values()), listing=listing))


def linked(catalogue: Catalogue, judge: Judge) -> Catalogue:
    """Give a link to each problem that has none."""
    rows = zip(
        catalogue.url, catalogue.ids, np.where(catalogue.contest == "", catalogue.tags, catalogue.contest), strict=True
    )
    url = np.array([url or judge.problem_url(name, contest) for url, name, contest in rows], dtype=object)
    return replace(catalogue, url=url)


def with_topics(catalogue: Catalogue, judge: Judge) -> Catalogue:
    """Add the topic that each id implies. No catalogue or table need hold it, so one stored long ago gains it too."""
    if not judge.topic_in_id:
        return catalogue
    tags = catalogue.tags.copy()
    for at, topic in enumerate(map(judge.topic_in_id, catalogue.ids)):
        if topic and topic not in tags[at].casefold().split("|"):
            tags[at] = f"{tags[at]}|{topic}".removeprefix("|")
    return replace(catalogue, tags=tags)


def _as_its_judge_offers(fitted: Fitted) -> Fitted:
    """On a public judge, add its links and topics, and stop offering the problems that are no practice there."""
    if not (judge := fitted.judge):
        return fitted
    withheld = np.array(judge.withheld(fitted.catalogue, bool(fitted.bank_of)), dtype=bool)
    catalogue = with_topics(linked(fitted.catalogue, judge), judge)
    return replace(fitted, catalogue=catalogue, offered=fitted.offered & ~withheld)


def without_superseded(members: People) -> People:
    """Where a table has joined entries that were fitted apart, rate everyone on the main ones and offer only those."""
    fitted, catalogue = members.fitted, members.catalogue
    superseded = np.flatnonzero(catalogue.superseded)
    if not (fitted.offered[superseded].any() or np.isin(members.history.submissions.problem, superseded).any()):
        return members
    history, posterior = on_main_entries(members.history, catalogue), members.posterior
    fitted = replace(fitted, offered=fitted.offered & ~catalogue.superseded)
    if joint := fitted.joint:
        # The rounds have changed too. Otherwise whoever solved a twin in its round would seem to have missed it.
        joint = replace(joint, tracker=joint.extended(np.arange(len(catalogue)), catalogue).tracker)
        fitted, posterior = replace(fitted, posterior=joint), joint.score(history)
    return replace(members, fitted=fitted, history=history, posterior=posterior)
