"""Solves saved as JSON: the replies of the judges that ojskill fetches from, and CLICS event feeds."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ojskill.assemble.records import Problems, Solves
from ojskill.common.constants import ACCEPTED, UNJUDGED
from ojskill.common.wording import counted, quoted
from ojskill.errors import InputError
from ojskill.judges import JUDGES
from ojskill.judges.judge import RefusalError
from ojskill.judges.records import BY_A_TEAM, Page, Submission, unjudged_note
from ojskill.tables import clics, limits
from ojskill.tables.grids import Json
from ojskill.tables.outcomes import Grading
from ojskill.tables.times import EARLIEST, in_seconds
from ojskill.tables.verdicts import VERDICTS, verdict_key

_NEXT_VALUE = re.compile(r"\S")
# Each kind of file, with the outcomes of its judge's own verdicts.
_KINDS = [
    *((judge.saved_reply, judge.verdicts.outcomes) for judge in JUDGES.values() if judge.saved_reply),
    (clics.FEED, {}),
]


def read_json(name: str, content: Json, grading: Grading) -> Solves:
    """The file may hold one reply, several pages end to end, or a record to a line."""
    records = [record for document in _documents(name, content.text) for record in _records(name, document)]
    if not records:
        raise InputError(f"{name} is JSON that lists no submissions. Check the handle, and save it again.")
    fields = records[0].keys() if isinstance(records[0], dict) else set()
    kind, outcomes = next(((kind, outcomes) for kind, outcomes in _KINDS if kind.fields <= fields), (None, {}))
    if kind is None:
        *titles, last = (kind.title for kind, _ in _KINDS)
        raise InputError(
            f"{name} is JSON, but not {', '.join(titles)} or {last}. "
            "Save its rows as CSV, with the columns user, problem and verdict."
        )
    try:
        return replace(_solves(name, list(kind.parse(records)), outcomes, grading), is_one_contest=kind is clics.FEED)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        fault = f"a record lacks {error}" if isinstance(error, KeyError) else quoted(str(error))
        raise InputError(
            f"{name} is JSON that starts as {kind.title}, but is damaged: {fault}. Save it again."
        ) from error


def _documents(name: str, text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(), 0
    while start := _NEXT_VALUE.search(text, end):
        try:
            document, end = decoder.raw_decode(text, start.start())
            depth = _depth(document)
        except RecursionError:
            depth = limits.JSON_DEPTH + 1
        except ValueError as error:
            raise InputError(f"{name} is JSON that is damaged or cut off ({error}). Save it again.") from error
        limits.check(name, depth, limits.JSON_DEPTH, "levels of JSON")
        yield document


def _depth(document: Any) -> int:
    depth, level = 0, [document]
    while level := [value for value in level if isinstance(value, dict | list)]:
        depth += 1
        level = [inner for value in level for inner in (value.values() if isinstance(value, dict) else value)]
    return depth


def _records(name: str, document: Any) -> list[Any]:
    try:
        for kind, _ in _KINDS:
            document = kind.unwrap(document)
    except RefusalError as refusal:
        comment = quoted(str(refusal))
        raise InputError(f"{name} is JSON in which the judge refuses the request ({comment}). Save it again.") from None
    return document if isinstance(document, list) else [document]


def _solves(name: str, pages: list[Page], outcomes: dict[str, int], grading: Grading) -> Solves:
    problems = {problem.id: problem for page in pages for problem in page.problems}
    # Pages overlap.
    submissions = {(row.id, row.user): row for page in pages for row in page.submissions}.values()
    rows = pd.DataFrame(list(submissions), columns=Submission._fields)
    reasons = [problems[row.problem].left_out if row.problem in problems else "" for row in submissions]
    rows["left_out"] = [reason or own for reason, own in zip(reasons, rows.left_out, strict=True)]
    seconds = in_seconds(rows.time.to_numpy(float))
    rows["time"] = np.where(seconds >= EARLIEST, seconds, 0).astype(np.int64)
    known = VERDICTS | {verdict_key(verdict): outcome for verdict, outcome in outcomes.items()} | dict(grading.stated)
    meanings = {verdict: known.get(verdict_key(verdict)) for verdict in set(rows.verdict)}
    rows["outcome"] = [UNJUDGED if meanings[verdict] is None else meanings[verdict] for verdict in rows.verdict]
    kept, by_team = rows[rows.left_out == ""], rows[(rows.left_out == BY_A_TEAM) & (rows.outcome == ACCEPTED)]

    notes = list(dict.fromkeys(note for page in pages for note in page.notes))
    for reason, count in sorted(Counter(rows.drop_duplicates("id").left_out).items()):
        notes += [f"Left out {counted(count, 'submission')} {reason}."] if reason else []
    if strange := Counter(verdict for verdict in kept.verdict if meanings[verdict] is None):
        notes.append(unjudged_note(strange))
    if early := int(np.count_nonzero((seconds > 0) & (seconds < EARLIEST))):
        notes.append(f"Ignored {counted(early, 'time')} before 1971, which may be in another unit than the judge's.")
    # A team mate's own history is not in the file, unless nobody's is.
    users = sorted(set(kept.user) or set(by_team.user))
    if "" in users or "" in set(kept.problem):
        raise ValueError("a submission has no user or no problem")
    return Solves(
        name,
        pd.Categorical(kept.user, categories=users),
        pd.Categorical(kept.problem),
        kept.outcome.to_numpy(np.int8),
        np.where(kept.time > 0, kept.time.to_numpy(float), np.nan),
        has_verdicts=True,
        listed=Problems.listed(problems.values()),
        notes=tuple(notes),
        contest=pd.Categorical(kept.contest),
        virtual_start=kept.virtual_start.to_numpy(float, na_value=np.nan),
        team_solves=by_team[["user", "problem", "time"]],
    )
