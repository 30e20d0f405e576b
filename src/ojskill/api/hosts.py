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
        linking = sum(map(judge.hosts, links))
        if 2 * linking > len(catalogue) or (
            2 * linking >= len(links) and judge.marks(catalogue.ids, catalogue.tags, catalogue.url)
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
    """Linked, shown as the judge would, and without the problems that are no practice there. Those are still rated."""
    catalogue = fitted.data.catalogue
    if judge is codeforces.JUDGE:
        withheld = np.array(codeforces.in_special_rounds(catalogue.ids, catalogue.tags), dtype=bool)
        # A bank has no titles of its own, and already knows which ids to offer.
        withheld |= _second_ids(catalogue) & (not fitted.bank_of)
        fitted = replace(fitted, offered=fitted.offered & ~withheld)
    # Scores, and levels as the judge's site shows them, are never negative, and must not be squeezed again.
    on_raw_scale = fitted.bank_of or (catalogue.label < 0).any()
    return replace(linked(fitted, judge), soft_floor=judge.soft_floor if on_raw_scale else None)


def _second_ids(catalogue: Catalogue) -> Bools:
    """Codeforces lists a problem of parallel rounds under one id, so the other has no title or label.

    Where most problems have no title, the lack of one shows nothing.
    """
    untitled = catalogue.title == ""
    return np.asarray(untitled & np.isnan(catalogue.label) & (2 * untitled.sum() < len(catalogue)))
