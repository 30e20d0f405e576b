"""The queries that the JSON routes take, and the rows that they give."""

import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from ojskill.common.options import MOST_MINUTES
from ojskill.report.persons import MOST_MEMBERS
from ojskill.web.asking import MOST_PICKS, MOST_SKIPS, Handle

MOST_ROWS = 20_000  # of `problems` at once: more than any of the three judges has
LONGEST_LIST = 100_000  # characters that are pasted into a page: some 2,000 links
_MOST_TAGS = 20

Members = Annotated[list[Handle], Field(min_length=1, max_length=MOST_MEMBERS, description="Repeat it for each user.")]
Level = Literal["easy", "moderate", "hard", "any"]
Count = Annotated[int, Field(ge=1, le=MOST_PICKS)]
Minutes = Annotated[float, Field(ge=1, le=MOST_MINUTES, description="That the chance allows for a solve.")]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Skips = Annotated[list[str], Field(max_length=MOST_SKIPS, description="Ids never to offer.")]
SetIds = Annotated[list[str], Field(max_length=MOST_PICKS, description="Repeat it for each problem of the set.")]
Tags = Annotated[list[Annotated[str, Field(max_length=100)]], Field(max_length=_MOST_TAGS)]


class TableQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt option must not pass for its default

    format: Literal["json", "csv"] = "json"
    shown: bool = Field(False, description="Levels and reasons as a page shows them, with any raw levels beside them.")


class SkillQuery(TableQuery):
    also: list[str] = Field([], description="One user's account on another judge, as JUDGE:HANDLE. Repeat it for each.")
    until: datetime.date | None = Field(None, description="Answer as of this day, without what came later.")


class GroupQuery(SkillQuery):
    user: Members


class TodayQuery(SkillQuery):
    """The options of `ojskill today`."""

    minutes: Minutes | None = None
    seed: Seed | None = Field(None, description="By default the day, for a handle or with `until`, and otherwise 0.")
    tag: Tags = []
    without_tag: Tags = []
    skip: Skips = []
    only: Annotated[list[str], Field(max_length=MOST_SKIPS, description="Pick from these ids alone.")] = []
    retry: bool = False
    upsolve: bool = False
    review: bool = False
    untouched: bool = False
    since: datetime.date | None = None
    solved_before: datetime.date | None = None
    hide_difficulty: bool = False


class PicksQuery(TodayQuery):
    """The options of `ojskill recommend`."""

    level: Level | None = None
    chance: float | None = Field(None, gt=0, lt=1)
    n: Count = 10
    ladder: bool = False


class GroupPicksQuery(PicksQuery):
    user: Members
    team: bool = False


class ContestsQuery(SkillQuery):
    """The options of `ojskill contests`."""

    untouched: bool = False
    tag: Tags = []


class GroupContestsQuery(ContestsQuery):
    user: Members
    team: bool = False


class StandingsQuery(TableQuery):
    user: Members
    problem: SetIds
    since: str | None = Field(None, max_length=40, description="The start, as a day or a time.")
    until: str | None = Field(None, max_length=40, description="The end. A solve from then on is upsolved.")
    penalty: int | None = Field(None, description="Minutes for each wrong try. Ties go to the least penalty time.")


class ClubQuery(BaseModel):
    """The club's page names its set, or else says how to pick one."""

    user: Members
    problem: SetIds = []
    since: datetime.datetime | None = None
    until: datetime.datetime | None = None
    penalty: int | None = None
    contest: str = Field("", max_length=200)  # whose problems are the set, unless `problem` names them
    offers: bool = False  # whether to list some contests that could be
    utc_offset: int = Field(0, ge=-86_400, le=86_400)  # the reader's, in seconds
    draw: bool = True  # false while the histories are still being fetched
    seed: Seed
    n: Count
    level: Level
    team: bool = False
    skip: Skips = []  # the lines of `web.earlier`


class Filters(BaseModel):
    """The controls of a person's page, as they were filled in. A bad value gets a note there, and is not refused."""

    tag: str = Field(default="", max_length=LONGEST_LIST)
    since: str = Field(default="", max_length=40)
    only: str = Field(default="", max_length=LONGEST_LIST)


class ProblemsQuery(TableQuery):
    limit: int = Field(100, ge=0, le=MOST_ROWS)
    offset: int = Field(0, ge=0, lt=2**31)
    audit: bool = False


class Skill(BaseModel):
    user: str
    skill: float
    skill_low: float
    skill_high: float
    solved: int


class User(Skill):
    try_rate: float
    contest_level: float | None
    last_active: datetime.date | None


class Week(Skill):
    date: datetime.date | None


class Topic(BaseModel):
    user: str
    tag: str
    offset: float | None
    offset_low: float | None
    offset_high: float | None
    solved: int


class Listed(BaseModel):
    problem: str
    title: str
    difficulty: float | None
    label: float | None


class Problem(Listed):
    difficulty_low: float | None
    difficulty_high: float | None
    solvers: int | None
    url: str = Field("", description="This and the next three are absent with `audit`.")
    contest: str = ""
    tags: str = Field("", description="Separated by `|`.")
    basis: Literal["log", "label", "catalogue", ""] = Field("", description="What the difficulty rests on.")


class Pick(Listed):
    user: str
    url: str
    chance: float | None
    reason: str
    minutes: float | None


class TodaysPick(Pick):
    kind: Literal["upsolve", "review", "new"]


class GroupPick(Pick):
    team_chance: float | None = Field(None, description="Only with `team`.")


class Contest(BaseModel):
    user: str
    contest: str
    title: str
    url: str
    date: datetime.date | None
    problems: int
    solved: int | None
    expected: float | None
    performance: float | None


class Standing(BaseModel):
    user: str
    problem: str
    status: Literal["solved", "upsolved", "helped", "tried", "untouched"]
    tries: int | None
    time: datetime.datetime | None
    penalty: int | None = Field(None, description="Only with `penalty`: the minutes that this solve costs.")


class Refusal(BaseModel):
    detail: str
