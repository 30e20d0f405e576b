"""The records that the judges produce and the database keeps. Times are Unix seconds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ojskill.common.wording import counted, message, some

BY_A_TEAM = "by a team"
"""The `left_out` of a team's submission. It says nothing of skill, but each member has still solved the problem."""

UNAVAILABLE = "unavailable"
"""The tag of a problem that takes no submissions. It stays when a user's table replaces the judge's other tags."""


def unjudged_note(counts: Mapping[str, int]) -> str:
    """Word the note on verdicts that ojskill does not know, given how many submissions have each."""
    submissions, verdicts = counted(sum(counts.values()), "submission"), some(sorted(counts), 20)
    return f"Counted {submissions} as unjudged, since ojskill knows no outcome for {verdicts}."


def unconfirmed_note(site: str, handles: Sequence[str]) -> str:
    """Word the note on handles whose `Cursor.unconfirmed` is set."""
    return message(
        "No submission by {names} was found, and {site} did not confirm the handle. Check the spelling. Such a handle "
        "gets no skill, and is left out of a group.",
        names=some(handles, 20),
        site=site,
    )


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
    # The next three are what the catalogue says that bears on difficulty.
    solvers: int | None = None
    submissions: int | None = None
    shortest: int | None = None  # bytes of the shortest accepted program
    contest_title: str = ""


class Billing(NamedTuple):
    """How a judge presents one of its contests, or one lesson of a course."""

    title: str
    url: str = ""
    series: str = ""  # one of `Judge.series`, or a course; "" for any other contest
    seconds: float | None = None  # how long it lasts, where the catalogue has no times for it


class Cursor(NamedTuple):
    """A cursor says how much of a user's or a problem's list of submissions is stored.

    A walk is one reading of the list, page by page. The names of these fields are stored in the database.
    """

    settled: int = 0  # every earlier submission is stored, with its final verdict
    rows: int = 0  # oldest first: the rows before `settled`; newest first: those read by an unfinished walk
    pages: int = 0  # read by an unfinished walk
    goal: int = 0  # what `settled` becomes when that walk ends
    listed: int | None = None  # the judge's own count of a problem's submissions when its walk ended
    unconfirmed: bool = False  # the handle has no submission, and the judge did not tell whether it exists


class Page(NamedTuple):
    """A page holds what one reply says. A parser makes it, and whoever asked for it sets `cursor` and `last`."""

    submissions: Sequence[Submission]
    user: str = ""  # the judge's spelling of the handle that was asked for, if this page shows it
    problems: Sequence[Problem] = ()  # what the rows tell of their problems, which the catalogue may lack
    notes: Sequence[str] = ()
    cursor: Cursor = Cursor()  # how much is stored once this page is
    last: bool = False


class FetchState(NamedTuple):
    """The database keeps this about each user or problem whose submissions were asked for."""

    name: str  # as the judge spells it
    cursor: Cursor
    fetched: int | None  # when it was last read to the end


class ProblemList(NamedTuple):
    """A judge's catalogue, and notes on how it was read."""

    problems: Sequence[Problem]
    notes: Sequence[str] = ()
