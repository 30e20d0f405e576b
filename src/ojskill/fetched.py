"""The records that the judges produce and the database keeps. Times are Unix seconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ojskill.constants import ACCEPTED, FAILED, UNJUDGED
from ojskill.wording import counted, some

PENDING = ("WJ", "WR", "TESTING", "SUBMITTED", "PRETESTS_OK")
"""The verdicts that the judge has yet to replace with a final one."""


def _outcomes(accepted: str, failed: str, unjudged: str) -> dict[str, int]:
    return {accepted: ACCEPTED} | dict.fromkeys(failed.split(), FAILED) | dict.fromkeys(unjudged.split(), UNJUDGED)


OUTCOMES: Mapping[str, Mapping[str, int]] = {
    "aoj": _outcomes("AC", "WA TLE MLE RE OLE PE", "CE WJ"),
    "atcoder": _outcomes("AC", "WA TLE MLE RE OLE QLE NG", "CE IE WJ WR"),
    "codeforces": _outcomes(
        "OK",
        """WRONG_ANSWER PRESENTATION_ERROR RUNTIME_ERROR TIME_LIMIT_EXCEEDED MEMORY_LIMIT_EXCEEDED
        IDLENESS_LIMIT_EXCEEDED SECURITY_VIOLATED REJECTED PARTIAL CHALLENGED FAILED CRASHED""",
        "COMPILATION_ERROR PRETESTS_OK TESTING SUBMITTED SKIPPED INPUT_PREPARATION_CRASHED",
    ),
}
"""Of each judge's verdicts. Any other verdict is stored as it came, and counts as unjudged."""

BY_A_TEAM = "by a team"
"""The one reason for leaving a submission out under which it keeps its problem: a member has still solved that."""


def unjudged_note(counts: Mapping[str, int]) -> str:
    """What is said of the verdicts outside `OUTCOMES`, given how many submissions have each."""
    submissions, verdicts = counted(sum(counts.values()), "submission"), some(sorted(counts), 20)
    return f"Counted {submissions} as unjudged, since ojskill knows no outcome for {verdicts}."


class Submission(NamedTuple):
    id: int
    user: str
    problem: str
    verdict: str
    time: int
    left_out: str = ""  # why it says nothing of this user's skill, as in "3 submissions by a team"
    contest: str = ""  # in which it was made, where the problem's id does not tell
    virtual_start: int | None = None  # when the user's virtual contest began, if it was made in one


class Problem(NamedTuple):
    id: str
    title: str = ""
    label: float | None = None
    contest: str = ""  # only where its problems were opened together, so never a practice set
    released: int | None = None
    url: str = ""
    tags: str = ""  # separated by "|"
    same_as: str = ""
    left_out: str = ""  # why it has no difficulty, as in "3 problems in heuristic contests"
    ends: int | None = None  # when `contest` closed
    also_in: str = ""  # the contests that held it under this id while `contest` ran, separated by "|"


class Cursor(NamedTuple):
    """How much of one list of submissions, a user's or a problem's, is stored."""

    settled: int = 0  # every earlier submission is stored, with its final verdict
    rows: int = 0  # oldest first: the rows before `settled`; newest first: those read by an unfinished walk
    pages: int = 0  # read by an unfinished walk
    goal: int = 0  # what `settled` becomes when that walk ends
    listed: int | None = None  # the judge's own count of a problem's submissions when its walk ended


@dataclass(frozen=True)
class Page:
    """One reply, and the cursor that is true once it is stored."""

    submissions: Sequence[Submission]
    cursor: Cursor
    last: bool
    user: str = ""  # the judge's spelling of the handle that was asked for, if this page shows it
    problems: Sequence[Problem] = ()  # what the rows tell of their problems, which the catalogue may lack
    notes: Sequence[str] = ()


class Feed(NamedTuple):
    """What is stored of one user's or one problem's list."""

    name: str
    cursor: Cursor
    fetched: int | None  # when it was last read to the end


@dataclass(frozen=True)
class Listing:
    """A judge's catalogue."""

    problems: Sequence[Problem]
    notes: Sequence[str] = ()
    submission_counts: Mapping[str, int] = field(default_factory=dict)
