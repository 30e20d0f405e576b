"""The data of a club's page: its week, a set with its standings, and its term."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from ojskill import results
from ojskill.api import sets
from ojskill.api.picking import picks
from ojskill.assemble import length_of, locate
from ojskill.common.wording import message, page_notes, quoted, some, worded
from ojskill.fits.people import People
from ojskill.fits.rounds import rounds_of
from ojskill.recommend import reasons
from ojskill.report import persons
from ojskill.report.numbers import Part, rounded, shown
from ojskill.results import LevelFormat
from ojskill.results.frames import notes_on_levels
from ojskill.web import earlier
from ojskill.web.language import Language
from ojskill.web.schemas import ClubQuery

_MOST_OFFERS = 5


def club(people: People, language: Language, query: ClubQuery) -> Part:
    """A set is picked only if none is named. The page then names it in its address, so that it never changes."""
    members, hours = np.arange(len(people.history)), sets.hours(query.since, query.until, query.penalty)
    past, unread = earlier.read(query.skip, people.catalogue)
    skip = [problem for each in past for problem in each.ids]
    ids, notes = sets.ids_in(query.problem, people.catalogue), list[str]()
    contest = sets.contest_named(people.fitted, query.contest) if query.contest else None
    if query.contest and not contest:
        notes.append(message("There is no contest {name} here.", name=quoted(query.contest)))
    elif contest and not ids:
        ids = sets.problems_of(people.fitted, contest)
    elif not ids and query.draw:
        aim = query.model_dump(include={"seed", "n", "level", "team"})
        (picked,) = picks(people, members, ladder=True, untouched=True, skip=skip, **aim).lists
        ids, notes = [pick.problem for pick in picked.picks], list(picked.selection.notes)
    named = [each for each in past if each.name]
    scored = [sets.standings(people, members, each.ids, each.hours, None, from_files=False) for each in named]
    names, part = [each.name for each in named], _members(people, language, query.utc_offset) | {"set": None}
    if ids:
        standings = sets.standings(people, members, ids, hours, query.penalty, from_files=False)
        part["set"] = _set(people, standings, language, team=query.team)
        places = locate(people.catalogue, ids)
        if len(again := np.array(ids)[np.isin(places, locate(people.catalogue, skip))]):
            notes.append(message("An earlier set had {ids} too.", ids=some(again.tolist())))
        scored.append(replace(standings, cells=standings.cells.drop(columns="penalty", errors="ignore")))
        names.append(worded(message("This set"), language.translations))
    return part | {
        "contest": contest and {"title": contest.billing.title, "seconds": length_of(people.catalogue, contest.name)},
        "offers": _offers(people, [*skip, *ids * bool(contest)], language, team=query.team) if query.offers else None,
        "term": _term(names, scored) if named else None,
        "setNotes": page_notes(notes, language.translations),
        "skipNotes": page_notes(unread, language.translations),
        "caveats": page_notes(results.footing_notes(people, members), language.translations),
    }


def _members(people: People, language: Language, utc_offset: int) -> Part:
    members, levels = np.arange(len(people.history)), LevelFormat.of(people.fitted)
    week = results.week(people, members, time.time() if people.fitted.bank_of else None, utc_offset)
    part, rows = persons.group(people, results.users(people, members), levels, utc_offset), week.table.frame
    part["members"] |= {
        "change": rounded(rows.change, levels.places),
        "thisWeek": rounded(rows.this_week.astype(float), 0),
        "daysIdle": rounded(rows.days_idle.astype(float), 0),
        "attention": [worded(reason, language.translations) for reason in rows.attention],
    }
    return part | {"weekEnds": week.ends}


def _offers(people: People, skip: list[str], language: Language, *, team: bool) -> Part | None:
    """The untouched contests that suit the club best, of those that hold none of these problems."""
    rounds, catalogue = rounds_of(people.fitted), people.catalogue
    if not (rounds and people.joint):
        return None
    table, used = results.untouched(people, np.arange(len(people.history)), team=team), set(locate(catalogue, skip))
    expected = table.frame.groupby("contest", sort=False).expected.mean()
    names = list(islice((name for name in expected.index if used.isdisjoint(rounds[name].problems)), _MOST_OFFERS))
    best = table.frame.drop_duplicates("contest").set_index("contest").loc[names]
    whose = message("The solves are the team's.") if team else message("The solves are those of an average member.")
    contests = {
        "id": names,
        "title": best.title.tolist(),
        "date": [day and day.isoformat() for day in best.date],
        "problems": [len(rounds[name].problems) for name in names],
        "expected": rounded(expected[names], 1),
        "minutes": [round(length_of(catalogue, name) / 60) for name in names],
    }
    notes = [whose, *(note for note in table.notes if note not in notes_on_levels(people))]
    return {"contests": contests, "notes": page_notes(notes, language.translations)}


def _term(names: list[str], scored: Sequence[results.Standings]) -> Part:
    term = results.term({str(place): each for place, each in enumerate(scored)})  # two sets may have one name
    return {
        "sets": {"name": names, "size": [len(each.problems) for each in scored]},
        "totals": _totals(term.totals) | {"bySet": term.solved.to_numpy().tolist()},
    }


def _totals(totals: pd.DataFrame) -> Part:
    counts = {str(name): rounded(column.astype(float), 0) for name, column in totals.drop(columns="user").items()}
    return {"user": totals.user.tolist()} | counts


def _set(people: People, standings: results.Standings, language: Language, team: bool) -> Part:
    fitted, sheet, cells = people.fitted, standings.problems, standings.cells
    members, places = np.arange(len(people.history)), locate(fitted.catalogue, sheet.problem)
    difficulty = np.append(fitted.difficulty, np.nan)[places]

    def odds(place: int) -> str:
        chances = people.posterior.chance(members, np.full(len(members), place))
        return worded(reasons.odds(chances, team=team), language.translations)

    return {
        "problems": {
            "letter": sheet.letter.tolist(),
            "id": sheet.problem.tolist(),
            "title": sheet.title.tolist(),
            "url": persons.links(sheet.url),
            "difficulty": shown(difficulty, LevelFormat.of(fitted)),
            "odds": ["" if place < 0 else odds(place) for place in places],
        },
        "vjudge": list(sheet.get("vjudge", ())),
        "totals": _totals(standings.totals),
        "notes": page_notes((note for note in standings.notes if note not in people.notes), language.translations),
        "cells": {
            "status": cells.status.tolist(),
            "tries": rounded(cells.tries.astype(float), 0),
            "time": [None if pd.isna(moment) else moment.isoformat() for moment in cells.time],
        },
    }
