"""The data of each page, in the form that its script takes."""

import time
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from ojskill import results
from ojskill.assemble import locate
from ojskill.common.constants import ATTEMPT_MINUTES
from ojskill.common.wording import page_notes, worded
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.recommend.filters import tags_in
from ojskill.report import estimates, persons
from ojskill.report.numbers import Part, rounded, shown
from ojskill.results import LevelFormat
from ojskill.store.marks import Mark
from ojskill.web.language import Language

ALONE = np.zeros(1, dtype=np.int64)  # the position of the one person whom a page is about


def about(people: People, language: Language, *notes: str) -> Part:
    """What every page needs to know of its source, and the notes that bear on all of its answers."""
    fitted = people.fitted
    # A bank stores its credit in English, and that text is the id of its translation.
    credit = language.phrases.get(fitted.origin.credit, fitted.origin.credit)
    return {
        "places": LevelFormat.of(fitted).places,
        "credit": f"{credit} {worded(fitted.origin.update_note, language.translations)}".strip(),
        "notes": page_notes([*notes, *people.notes, *people.skill_notes, *fitted.scale_notes], language.translations),
        "timed": bool(fitted.joint),
    }


def person(people: People, language: Language) -> Part:
    fitted, levels = people.fitted, LevelFormat.of(people.fitted)
    users, history = results.users(people, ALONE), people.history
    solved, catalogue = history.problem[history.solved], fitted.catalogue
    solved_ids = set(catalogue.ids[solved])
    return {
        **persons.group(people, users, levels),
        "above": results.share_below(fitted, users.frame.skill.iloc[0]),
        "solves": {
            "id": catalogue.ids[solved].tolist(),
            "title": catalogue.title[solved].tolist(),
            "difficulty": shown(fitted.difficulty[solved], levels),
            "time": rounded(history.solve_time[history.solved] * 1000, 0),
        },
        "unrated": list(people.unrated_solves),
        "elsewhere": {
            judge: {
                "id": solves.problem.tolist(),
                "title": solves.title.tolist(),
                "difficulty": shown(solves.difficulty, levels),
                "time": rounded(solves.time * 1000, 0),
            }
            for judge, solves in people.solves_elsewhere.items()
        },
        "twins": [twin for twin, main in catalogue.twins.items() if main in solved_ids],
        "topics": _topics(people, language),
        "footing": page_notes(results.footing_notes(people, ALONE), language.translations),
    }


def attempts(people: People, marks: Sequence[Mark], forecasts: Mapping[tuple[str, int], float]) -> Part:
    """A person's attempts and record, and the marks that they can take back. `id` is a mark's problem as shown."""
    catalogue = people.catalogue
    if not (marks or len(people.history.marks.user)):  # as for most visitors
        return {"attempts": {"id": []}, "record": results.Record(0, 0, 0)._asdict(), "marks": []}
    frame = results.attempts(people, 0, forecasts)
    places = locate(catalogue, [mark.problem for mark in marks])
    record, out_of_time = results.record(frame), frame.started + 60 * ATTEMPT_MINUTES
    return {
        "attempts": {
            "id": frame.problem.tolist(),
            "title": frame.title.tolist(),
            "url": persons.links(frame.url),
            "started": rounded(frame.started, 0),
            "ended": rounded(frame.ended, 0),
            "closes": rounded(out_of_time - 1, 0),
            "ending": frame.ending.tolist(),
            "running": ((frame.ending == "open") & (time.time() < out_of_time)).tolist(),
            "chance": rounded(frame.chance, 2),
        },
        "record": {**record._asdict(), "expected": round(record.expected, 1)},
        "marks": [
            {"id": catalogue.ids[at] if at >= 0 else mark.problem, "title": catalogue.title[at] if at >= 0 else ""}
            | {"problem": mark.problem, "time": mark.time, "verdict": mark.verdict}
            | {"forecast": forecasts.get((mark.problem, mark.time))}
            for mark, at in zip(marks, places, strict=True)
        ],
    }


@lru_cache(maxsize=8)  # the three judges and a few fits
def problems(fitted: Fitted) -> Part:
    return {"problems": estimates.problems(fitted, LevelFormat.of(fitted))}


def _topics(people: People, language: Language) -> Part | None:
    if not people.fitted.tracks_topics:
        return None
    topics = results.topics(people, ALONE)
    frame = topics.frame
    offsets = {"offset": frame.offset, "low": frame.offset_low, "high": frame.offset_high}
    columns = {name: rounded(column, topics.levels.places) for name, column in offsets.items()}
    columns["key"] = ["|".join(tags_in(tag)) for tag in frame.tag]
    return {
        "finding": worded(results.topic_finding(frame), language.translations),
        "columns": {"tag": frame.tag.tolist(), "solved": frame.solved.tolist(), **columns},
    }
