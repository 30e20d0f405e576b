"""The data of a club's page: its week, and a set with its standings."""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from ojskill import results
from ojskill.api.fit import Fit
from ojskill.assemble import locate
from ojskill.common.wording import page_notes, worded
from ojskill.recommend import reasons
from ojskill.report import people
from ojskill.report.numbers import Part, rounded, shown
from ojskill.results import LevelFormat
from ojskill.web.language import Language


def club(
    fit: Fit,
    handles: Sequence[str],
    language: Language,
    *,
    problem: Sequence[str],
    since: datetime | None,
    until: datetime | None,
    **picking: Any,
) -> Part:
    """A set is picked only if none is named. The page then names it in its address, so that it never changes."""
    fitted, levels = fit.fitted, LevelFormat.of(fit.fitted)
    members = np.unique(fitted.user_positions(list(handles)))
    week = results.week(fitted, members, time.time() if fitted.bank_of else None)
    notes = results.footing_notes(fitted, members)
    set_notes: list[str] = []
    if not problem:
        (picked,) = fit.recommend_result(handles, ladder=True, untouched=True, **picking).lists
        problem, set_notes = [pick.problem for pick in picked.picks], list(picked.selection.notes)
    part = people.group(fitted, fit.users_result(handles), levels)
    part["set"], part["weekEnds"], rows = None, week.ends, week.table.frame
    part["members"] |= {
        "change": rounded(rows.change, levels.places),
        "thisWeek": rounded(rows.this_week.astype(float), 0),
        "daysIdle": rounded(rows.days_idle.astype(float), 0),
        "attention": [worded(reason, language.translations) for reason in rows.attention],
    }
    if problem:
        standings = fit.standings_result(problem, handles, since=since, until=until)
        set_notes += [note for note in standings.notes if note not in fitted.remarks]
        part["set"] = _set(fit, handles, standings, levels, language, team=picking["team"])
    return part | {
        "absent": sorted(fitted.absent),
        "setNotes": page_notes(set_notes, language.translations),
        "caveats": page_notes(notes, language.translations),
    }


def _set(
    fit: Fit, handles: Sequence[str], standings: results.Standings, levels: LevelFormat, language: Language, team: bool
) -> Part:
    fitted, sheet, cells = fit.fitted, standings.problems, standings.cells
    members, places = np.unique(fitted.user_positions(list(handles))), locate(fitted.data.catalogue, sheet.problem)
    difficulty = np.append(fitted.difficulty, np.nan)[places]

    def odds(place: int) -> str:
        chances = fitted.posterior.chance(members, np.full(len(members), place))
        return worded(reasons.odds(chances, team=team), language.translations)

    return {
        "problems": {
            "letter": sheet.letter.tolist(),
            "id": sheet.problem.tolist(),
            "title": sheet.title.tolist(),
            "url": people.links(sheet.url),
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
