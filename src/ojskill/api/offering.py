"""Recognising the public judge that a fit's problems are on, and offering them as that judge would."""

from dataclasses import replace

import numpy as np

from ojskill.data import Catalogue
from ojskill.fits.fitted import Fitted
from ojskill.judges import JUDGES
from ojskill.judges.judge import Judge


def judge_of(catalogue: Catalogue) -> Judge | None:
    """Find the judge that most problems link to, or that recognises them. A private judge may borrow a few."""
    links = catalogue.url[catalogue.url != ""]
    for judge in JUDGES.values():
        linking = sum(map(judge.is_own_link, links))
        if 2 * linking > len(catalogue) or (2 * linking >= len(links) and judge.recognises(catalogue)):
            return judge
    return None


def linked(fitted: Fitted, judge: Judge) -> Fitted:
    """Give a link to each problem that has none."""
    known = fitted.data.catalogue
    rows = zip(known.url, known.ids, np.where(known.contest == "", known.tags, known.contest), strict=True)
    url = np.array([url or judge.problem_url(name, contest) for url, name, contest in rows], dtype=object)
    return replace(fitted, data=replace(fitted.data, catalogue=replace(known, url=url)))


def without_exercises(fitted: Fitted) -> Fitted:
    """Stop offering the exercises of the judge's courses, unless the fit has nothing else."""
    if not (judge := judge_of(fitted.data.catalogue)):
        return fitted
    offered = fitted.offered & ~np.array(list(map(judge.is_exercise, fitted.data.catalogue.ids)), dtype=bool)
    return replace(fitted, offered=offered) if offered.any() else fitted


def as_offered_by(fitted: Fitted, judge: Judge) -> Fitted:
    """Add the judge's links and display floor, and stop offering the problems that are no practice there."""
    catalogue = fitted.data.catalogue
    withheld = np.array(judge.withheld(catalogue, bool(fitted.bank_of)), dtype=bool)
    fitted = replace(linked(fitted, judge), offered=fitted.offered & ~withheld)
    fitted = replace(fitted, has_topics=judge.has_topics(fitted.data.catalogue))
    # Scores, and levels as the judge's site shows them, are never negative, and must not be squeezed again.
    on_raw_scale = fitted.bank_of or (catalogue.label < 0).any()
    return replace(fitted, soft_floor=judge.soft_floor if on_raw_scale else None)
