"""Which public judge a fit's problems are on, and what follows from that."""

from dataclasses import replace

import numpy as np

from ojskill.data import Bools, Catalogue
from ojskill.errors import InputError
from ojskill.fitted import Fitted
from ojskill.judges import JUDGES, codeforces
from ojskill.judges.judge import Judge
from ojskill.wording import quoted


def judge_named(name: str) -> Judge:
    if name not in JUDGES:
        raise InputError(f"There is no judge {quoted(name)}. Choose from {', '.join(JUDGES)}.")
    return JUDGES[name]


def host_of(catalogue: Catalogue) -> Judge | None:
    """The judge that most problems link to, or whose marks they bear. A private judge may borrow a few of either."""
    links = catalogue.url[catalogue.url != ""]
    for judge in JUDGES.values():
        own = sum(map(judge.hosts, links))
        if 2 * own > len(catalogue) or (
            2 * own >= len(links) and judge.marks(catalogue.ids, catalogue.tags, catalogue.url)
        ):
            return judge
    return None


def linked(fitted: Fitted, judge: Judge) -> Fitted:
    """With a link for each problem that had none."""
    known = fitted.data.catalogue
    rows = zip(known.url, known.ids, known.contest, strict=True)
    url = np.array([url or judge.problem_url(name, contest) for url, name, contest in rows], dtype=object)
    return replace(fitted, data=replace(fitted.data, catalogue=replace(known, url=url)))


def as_offered_by(fitted: Fitted, judge: Judge) -> Fitted:
    """Linked, and without the problems that are no practice there. Those are still rated."""
    if judge is codeforces.JUDGE:
        catalogue = fitted.data.catalogue
        withheld = np.array(codeforces.in_special_rounds(catalogue.ids, catalogue.tags), dtype=bool)
        # A bank has no titles of its own, and already knows which ids to offer.
        withheld |= _second_ids(catalogue) & (not fitted.credit)
        fitted = replace(fitted, offered=fitted.offered & ~withheld)
    return linked(fitted, judge)


def _second_ids(catalogue: Catalogue) -> Bools:
    """Codeforces lists a problem of parallel rounds under one id, so the other has no title or label.

    Where most problems have no title, the lack of one shows nothing.
    """
    untitled = catalogue.title == ""
    return np.asarray(untitled & np.isnan(catalogue.label) & (2 * untitled.sum() < len(catalogue)))


def soft_floor_of(fitted: Fitted, judge: Judge | None) -> float | None:
    """The judge's, if the fit is on its raw scale. Scores, and levels as its site shows them, are never negative."""
    raw = bool(fitted.credit) or (fitted.data.catalogue.label < 0).any()
    return judge.soft_floor if judge and raw else None
