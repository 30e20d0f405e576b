"""The data of the grid of contests, and of the latest contests on a person's page. A problem is its position."""

import time
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ojskill import results
from ojskill.api.markbook import marked_ids
from ojskill.api.picking import LEAST_TO_UPSOLVE
from ojskill.assemble import length_of
from ojskill.common.constants import SKIP
from ojskill.common.wording import page_notes, worded
from ojskill.data import Ints
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.fits.rounds import Round, lessons_of, lettered, rounds_of
from ojskill.report.numbers import Part, rounded, shown
from ojskill.report.persons import links
from ojskill.results import LevelFormat
from ojskill.store.marks import Mark
from ojskill.web.language import Language

MOST_IN_GRID = 10  # handles; each has a mark in every cell
LATEST = 5  # contests, on a person's page


@lru_cache(maxsize=8)  # the three judges and a few fits
def _rows(fitted: Fitted) -> list[Round]:
    """The contests and then the lessons. One with nothing to offer, such as a joke round, has no row."""
    return [each for each in (*rounds_of(fitted).values(), *lessons_of(fitted)) if fitted.offered[each.problems].any()]


def rounds(fitted: Fitted, language: Language) -> Part:
    """What the grid shows of the problems, whoever looks at it."""
    catalogue, rows, contests = fitted.catalogue, _rows(fitted), rounds_of(fitted)
    cells = [lettered(fitted, each) for each in rows]
    present = dict.fromkeys(each.billing.series for each in rows)
    series = [name for name in (*(fitted.judge.series if fitted.judge else ()), *present) if name in present]
    return {
        "series": {name: worded(name, language.translations) for name in series},
        "rounds": {
            "id": [each.name for each in rows],
            "title": [each.billing.title for each in rows],
            "url": links(each.billing.url for each in rows),
            "series": [each.billing.series for each in rows],
            "time": rounded([each.time for each in rows], 0),
            "minutes": [
                length_of(catalogue, each.name) // 60 if contests.get(each.name) is each else 0 for each in rows
            ],
            "problems": [problems.tolist() for problems, _ in cells],
            "letters": [letters for _, letters in cells],
        },
        "problems": {
            "id": catalogue.ids.tolist(),
            "title": catalogue.title.tolist(),
            "url": links(catalogue.url),
            "difficulty": shown(fitted.difficulty, LevelFormat.of(fitted)),
        },
    }


def grid(people: People, members: Ints, marks: Sequence[Mark], language: Language) -> Part:
    """What each member has done and may do, and which untouched contests suit them all as a team.

    Only one person alone has results, and a virtual contest that their `marks` began.
    """
    part: Part = {"size": len(people.catalogue), "members": [_member(people, user) for user in members]}
    suited: Part = {"id": [], "expected": []}
    if people.joint and len(members) and rounds_of(people.fitted):
        untouched = results.suited(people, np.unique(members), list(rounds_of(people.fitted).values()), team=True)
        suited = {"id": [each.name for each in untouched.rounds], "expected": rounded(untouched.expected[0], 1)}
    part |= {"suited": suited} | sittings(people, members if len(members) == 1 else members[:0], language)
    began = part["virtual"] and part["virtual"]["opens"]
    starts = [mark for mark in marks if mark.verdict == "started" and began and mark.time >= began]
    ids = marked_ids(people.catalogue, [mark.problem for mark in starts])
    own = [mark._asdict() for mark, name in zip(starts, ids, strict=True) if name == part["virtual"]["id"]]
    return part | {"starts": own}


def _member(people: People, user: int) -> Part:
    own, problems = people.history.select(np.array([user])), np.arange(len(people.catalogue))
    marked = own.marks.problem[own.marks.kind != SKIP]
    chance = people.posterior.chance(np.full(len(problems), user), problems)
    return {
        "name": own.users[0],
        "solved": own.problem[own.solved & ~own.helped].tolist(),
        "helped": own.problem[own.helped].tolist(),
        "tried": np.setdiff1d(np.append(own.problem, marked), own.problem[own.solved]).tolist(),
        "chance": rounded(np.clip(100 * chance, 1, 99), 0),
    }


def sittings(people: People, alone: Ints, language: Language, most: int | None = None) -> Part:
    """The contests of the person in `alone`, if there is one: newest first, with what the last one left to upsolve."""
    if not (len(alone) and people.joint and rounds_of(people.fitted)):
        return {"sittings": {"id": []}, "upsolve": [], "virtual": None, "caveats": [], "hasContests": False}
    entered = results.entered(people, alone)
    frame = entered.frame.iloc[:most]
    columns = {
        "id": frame.contest.tolist(),
        "title": frame.title.tolist(),
        "url": links(frame.url),
        "time": rounded(entered.opens[:most], 0),
        "virtual": list(map(bool, entered.is_virtual[:most])),
        "size": frame.problems.tolist(),
        "solved": frame.solved.tolist(),
        "expected": rounded(frame.expected, 1),
        "performance": shown(frame.performance, entered.levels),
    }
    virtual = _virtual(people, entered)
    latest = [virtual["id"]] if virtual else frame.contest.tolist()
    return {
        "sittings": columns,
        "upsolve": _to_upsolve(people, alone, rounds_of(people.fitted)[latest[0]]) if latest else [],
        "virtual": virtual,
        "hasContests": True,
        "caveats": page_notes(results.forecast_notes(people) if len(frame) else (), language.translations),
    }


def _virtual(people: People, entered: results.Entered) -> Part | None:
    """The virtual contest that a mark began last, unless it has a result or a later contest has."""
    rounds = rounds_of(people.fitted)
    if not (begun := [each for each in people.begun if each.round in rounds]):
        return None
    last = begun[-1]
    if last.closes <= people.history.known_until and any(opens >= last.opens for opens in entered.opens):
        return None
    phase = (
        "running" if time.time() < last.closes else "awaited" if people.history.known_until < last.closes else "void"
    )
    own, sat = people.history.select(np.array([last.user])), rounds[last.round]
    before = int(np.isin(own.problem[own.solved & ~(own.solve_time >= last.opens)], sat.problems).sum())
    times = {"opens": last.opens, "closes": last.closes}
    return {"id": sat.name, "title": sat.billing.title, "phase": phase, "solvedBefore": before, **times}


def _to_upsolve(people: People, alone: Ints, round: Round) -> list[int]:
    own = people.history.select(alone)
    left = np.setdiff1d(round.problems[people.fitted.offered[round.problems]], own.problem[own.solved])
    chance = people.posterior.chance(np.repeat(alone, len(left)), left)
    return [int(left[at]) for at in np.argsort(-chance) if chance[at] >= LEAST_TO_UPSOLVE]
