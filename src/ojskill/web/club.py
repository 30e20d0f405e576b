"""The data of a club's page: its week, and a set with its standings."""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from ojskill import results
from ojskill.api import sets
from ojskill.api.picking import picks
from ojskill.assemble import locate
from ojskill.common.wording import page_notes, worded
from ojskill.fits.people import People
from ojskill.recommend import reasons
from ojskill.report import persons
from ojskill.report.numbers import Part, rounded, shown
from ojskill.results import LevelFormat
from ojskill.web.language import Language


def club(
    people: People,
    language: Language,
    *,
    problem: Sequence[str],
    since: datetime | None,
    until: datetime | None,
    **picking: Any,
) -> Part:
    """A set is picked only if none is named. The page then names it in its address, so that it never changes."""
    fitted, levels = people.fitted, LevelFormat.of(people.fitted)
    members = np.arange(len(people.history))
    week = results.week(people, members, time.time() if fitted.bank_of else None)
    notes = results.footing_notes(people, members)
    set_notes: list[str] = []
    if not problem:
        (picked,) = picks(people, members, ladder=True, untouched=True, **picking).lists
        problem, set_notes = [pick.problem for pick in picked.picks], list(picked.selection.notes)
    part = persons.group(people, results.users(people, members), levels)
    part["set"], part["weekEnds"], rows = None, week.ends, week.table.frame
    part["members"] |= {
        "change": rounded(rows.change, levels.places),
        "thisWeek": rounded(rows.this_week.astype(float), 0),
        "daysIdle": rounded(rows.days_idle.astype(float), 0),
        "attention": [worded(reason, language.translations) for reason in rows.attention],
    }
    if problem:
        standings = sets.standings(
            people, members, sets.ids_in(problem, None), since, until, newcomers=bool(fitted.bank_of)
        )
        set_notes += [note for note in standings.notes if note not in people.notes]
        part["set"] = _set(people, standings, levels, language, team=picking["team"])
    return part | {
        "setNotes": page_notes(set_notes, language.translations),
        "caveats": page_notes(notes, language.translations),
    }


def _set(people: People, standings: results.Standings, levels: LevelFormat, language: Language, team: bool) -> Part:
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
            "difficulty": shown(difficulty, levels),
            "odds": ["" if place < 0 else odds(place) for place in places],
        },
        "vjudge": list(sheet.get("vjudge", ())),
        "totals": standings.totals.to_dict("list"),
        "cells": {
            "status": cells.status.tolist(),
            "tries": rounded(cells.tries.astype(float), 0),
            "time": [None if pd.isna(moment) else moment.isoformat() for moment in cells.time],
        },
    }
