"""The records that the judges produce and the database keeps. Times are Unix seconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ojskill.wording import counted, some

PENDING = ("WJ", "WR", "TESTING", "SUBMITTED", "PRETESTS_OK")
"""The verdicts that the judge has yet to replace with a final one."""

VERDICTS: Mapping[str, frozenset[str]] = {
    "aoj": frozenset({"AC", "WA", "TLE", "MLE", "RE", "CE", "OLE", "PE", "WJ"}),
    "atcoder": frozenset({"AC", "WA", "TLE", "MLE", "RE", "CE", "OLE", "QLE", "IE", "NG", "WJ", "WR"}),
    "codeforces": frozenset(
        {"OK", "PRETESTS_OK", "TESTING", "SUBMITTED", "SKIPPED", "REJECTED", "PARTIAL", "CHALLENGED"}
        | {"WRONG_ANSWER", "PRESENTATION_ERROR", "RUNTIME_ERROR", "COMPILATION_ERROR", "SECURITY_VIOLATED"}
        | {"TIME_LIMIT_EXCEEDED", "MEMORY_LIMIT_EXCEEDED", "IDLENESS_LIMIT_EXCEEDED"}
        | {"FAILED", "CRASHED", "INPUT_PREPARATION_CRASHED"}
    ),
}
"""The verdicts of each judge whose outcome is known. Any other is stored as it came, and read back as `UNKNOWN`."""

UNKNOWN = "UNKNOWN"  # which the table reader counts as unjudged

BY_A_TEAM = "by a team"
"""The one reason for leaving a submission out under which it keeps its problem: a member has still solved that."""


def unjudged_note(counts: Mapping[str, int]) -> str:
    """What is said of the verdicts outside `VERDICTS`, given how many submissions have each."""
    submissions, verdicts = counted(sum(counts.values()), "submission"), some(sorted(counts), 20)
    return f"Counted {submissions} as unjudged, since ojskill knows no outcome for {verdicts}."


class Submission(NamedTuple):
    id: int
    user: str
    problem: str
    verdict: str
    time: int
    left_out: str = ""  # why it says nothing of this user's skill, as in "3 submissions by a team"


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
