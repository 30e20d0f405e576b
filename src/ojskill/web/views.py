"""What each page draws, in the columns that the scripts take. Levels are as the judge's own site shows them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ojskill import results
from ojskill.api.fit import Fit
from ojskill.api.served import Readiness
from ojskill.assemble import locate
from ojskill.data import Floats
from ojskill.errors import InputError
from ojskill.report import estimates, people
from ojskill.report.numbers import Part, rounded
from ojskill.report.profiles import AIMS, PICKS
from ojskill.store.marks import Mark
from ojskill.web.language import Language


def status(found: Readiness, language: Language) -> Part:
    pending = found.pending and {"ahead": found.pending.ahead, "stage": language.reword(found.pending.stage)}
    return {**vars(found), "pending": pending}


def person(fit: Fit, handle: str) -> Part:
    fitted, difficulty = fit.fitted, _difficulty(fit)
    users, places = fit.users(handle), results.level_places(difficulty)
    history = fitted.data.history.select(fitted.user_positions([handle]))
    solved, catalogue = history.problem[history.solved], fitted.data.catalogue
    solved_ids = set(catalogue.ids[solved])
    return {
        **_about(fit),
        **people.group(results.as_shown(users), _progress(fit, [handle]), places),
        "above": results.share_below(fitted, users.skill.iloc[0]),
        "solves": {
            "id": catalogue.ids[solved].tolist(),
            "title": catalogue.title[solved].tolist(),
            "difficulty": rounded(difficulty[solved], places),
            "time": rounded(history.solve_time[history.solved] * 1000, 0),
        },
        "twins": [twin for twin, main in catalogue.twins.items() if main in solved_ids],
        "topics": _topics(fit, handle, places),
    }


def attempts(fit: Fit, handle: str, marks: Sequence[Mark]) -> Part:
    """A person's attempts and record, and the marks that they can take back. `id` is a mark's problem as shown."""
    fitted, catalogue = fit.fitted, fit.fitted.data.catalogue
    user = fitted.user_positions([handle])
    frame = results.attempts(fitted, int(user[0]))
    places = locate(catalogue, [mark.problem for mark in marks])
    record = results.record(frame)
    return {
        "attempts": {
            "id": frame.problem.tolist(),
            "title": frame.title.tolist(),
            "url": people.links(frame.url),
            "started": rounded(frame.started, 0),
            "ended": rounded(frame.ended, 0),
            "ending": frame.ending.tolist(),
            "chance": rounded(frame.chance, 2),
        },
        "record": {**record._asdict(), "expected": round(record.expected, 1)},
        "footing": results.footings(fitted, user)[0],
        "marks": [
            {"id": catalogue.ids[at] if at >= 0 else mark.problem, "title": catalogue.title[at] if at >= 0 else ""}
            | {"problem": mark.problem, "time": mark.time, "verdict": mark.verdict}
            for mark, at in zip(marks, places, strict=True)
        ],
    }


def picks(fit: Fit, handle: str, language: Language, minutes: float | None, **options: Any) -> Part:
    """A list for each level, and one to upsolve: from contests if any is left there, or else from failed tries."""
    # The browser remembers one choice of minutes for every source, and only one model can use it.
    options["minutes"] = minutes if fit.fitted.model == "joint" else None
    lists = {level: fit.recommend(handle, n=PICKS, level=level, fill=True, **options) for level in AIMS}
    listed = {level: _listed(frame, language) for level, frame in lists.items()}
    shown = {pick["id"] for own in listed.values() for pick in own}

    def others(**aim: Any) -> list[Part]:
        return _listed(fit.recommend(handle, n=PICKS, skip=shown, **aim, **options), language)

    upsolve = []
    with suppress(InputError):  # the problems are in no contest
        upsolve = others(upsolve=True, level="any")
    return {**_about(fit), "lists": listed | {"upsolve": upsolve or others(retry=True)}, "contests": bool(upsolve)}


def club(fit: Fit, handles: Sequence[str], language: Language, **options: Any) -> Part:
    about, users = _about(fit), results.as_shown(fit.users(handles))
    graded = fit.recommend(handles, ladder=True, untouched=True, **options)
    group = people.group(users, _progress(fit, handles), about["places"])
    return {**about, **group, "set": _listed(graded, language)}


@lru_cache(maxsize=8)  # the three judges and a few fits
def problems(fit: Fit) -> Part:
    about = _about(fit)
    return {**about, "problems": estimates.problems(fit.fitted, about["places"], fit.fitted.soft_floor)}


def _difficulty(fit: Fit) -> Floats:
    raw = fit.fitted.posterior.difficulty(np.array([0.5]))[:, 0]
    return results.shown_levels(raw, fit.fitted.soft_floor)


def _about(fit: Fit) -> Part:
    fitted = fit.fitted
    credit = " ".join([fitted.credit, *fitted.scale_notes]).strip()
    return {"places": results.level_places(_difficulty(fit)), "credit": credit, "timed": fitted.model == "joint"}


def _progress(fit: Fit, handles: Sequence[str]) -> pd.DataFrame | None:
    return results.as_shown(fit.progress(handles)) if fit.fitted.model == "joint" else None


def _topics(fit: Fit, handle: str, places: int) -> Part | None:
    fitted = fit.fitted
    if fitted.model != "joint" or not any(fitted.data.catalogue.tags):
        return None
    frame = fit.topics(handle)
    offsets = {"offset": frame.offset, "low": frame.offset_low, "high": frame.offset_high}
    columns = {name: rounded(column, places) for name, column in offsets.items()}
    side = np.select([frame.offset_low > 0, frame.offset_high < 0], [1, -1])
    return {"tag": frame.tag.tolist(), "solved": frame.solved.tolist(), "side": side.tolist(), **columns}


def _listed(frame: pd.DataFrame, language: Language) -> list[Part]:
    """An entry for each problem, with its members' median minutes."""
    frame, members = results.as_shown(frame), len(frame.attrs["groups"][0])
    ids, titles, urls, reasons = (frame[name].tolist()[::members] for name in ("problem", "title", "url", "reason"))
    columns = {
        "id": ids,
        "title": titles,
        "url": people.links(urls),
        "reason": map(language.reword, reasons),
        "difficulty": rounded(frame.difficulty.to_numpy()[::members], frame.attrs["places"]),
        "minutes": rounded(np.median(frame.minutes.to_numpy().reshape(-1, members), axis=1), 0),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
