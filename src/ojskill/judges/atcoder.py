"""AtCoder, through AtCoder Problems: https://github.com/kenkoooo/AtCoderProblems/blob/master/doc/api.md."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from ojskill.common.constants import DAY
from ojskill.common.wording import counted, message, some
from ojskill.errors import ServiceError
from ojskill.judges.features import Features, log_ages, log_counts, log_ranks, only, solver_features
from ojskill.judges.judge import (
    Judge,
    SavedReply,
    Service,
    UnknownUserError,
    Verdicts,
    optional_count,
    required,
    rows_of,
    segment,
)
from ojskill.judges.paging import settled_before
from ojskill.judges.records import Billing, Cursor, FetchState, Page, Problem, ProblemList, Submission

if TYPE_CHECKING:
    from ojskill.data import Catalogue

_VERDICTS = Verdicts(accepted="AC", failed="WA TLE MLE RE OLE QLE NG", unjudged="CE IE", pending="WJ WR")
_API = "/atcoder-api/v3"
_PAGE_SIZE = 500
_RANKING_SPAN = 1000
_PLAUSIBLE_DIFFICULTY = (-3000, 6000)  # a fit that ran away is published as -10000
_IN_PROGRESS = re.compile(r"Judging|\d+ */ *\d+.*")  # such as "3/20 WA"
_SERIES = re.compile(r"(abc|arc|agc|awc)\d+")
_RATED_ROUND = re.compile(r"a[brg]c\d+")
_ENTRANTS_PER_SOLVER = 1.05  # of a round's most solved problem. Set by hand, so that this problem's odds are finite
_CONTEST_ID = re.compile(r"[A-Za-z][\w-]*", re.ASCII)
_PRACTICE_SET = re.compile(r"adt_.*|abs|practice2?|t?dpc?")
# The set "dp" is missing, since a user's table may well have that topic. `Fitted.topics` tells the two apart.
_OWN_TAG = re.compile(
    r"a[brgw]c|abs|practice2?|tdpc|typical90|tessoku-book|math-and-algorithm|apg4b\w*|(joi|ijpc)[a-z]*\d{4}\w*",
    re.IGNORECASE,
)
_DAILY_TRAINING = "adt_"  # these contests hold old problems again every few days
_EDITION = re.compile(r"\d{2,}|(?<=\d)[a-c]$")  # removing it turns both joi2022yo1a and joi2023yo1b into joiyo1
_STARS = re.compile(r"★([1-7])")  # in the titles of Typical 90, from its author
_TASK = re.compile(r"(.+)_([a-z])")
_NUMBERED_TASK = re.compile(r"(a[br]c\d{3})_([1-8])")
_LETTERED_FROM_C = frozenset(["caddi2018", *(f"arc{number:03}" for number in range(58, 104))])
_ENDING_IN_EX = frozenset(f"abc{number}" for number in range(233, 319))
_JOKE = re.compile(r"xmascon")  # opens the id of each problem of the Xmas Contests, which are puzzles and pranks

# No field marks a heuristic contest, so they are known by name: those that AtCoder Problems classes as marathons, and
# the other scored contests of its catalogue of August 2026.
_HEURISTIC_ID = re.compile(
    r"""(ahc|asprocon|chokudai)\d+ | atcoder\d+live | .*heuristic.*
    | (future-|masters|hokudai-hitachi|rc[ol]-contest-|toyota-hc-|toyota2023summer-final|c-league).*
    | caddi2019 | ddcc2019-machine | genocon2021 | kuronekoyamato-contest2019 | stage0-2021 | wn2017_1""",
    re.VERBOSE,
)
_HEURISTIC_TITLE = re.compile("heuristic|marathon|マラソン|hack to the future|hokkaido univ", re.IGNORECASE)
_HEURISTIC = "in heuristic contests"


class Contest(NamedTuple):
    id: str
    start: int | None = None
    duration: int | None = None
    title: str = ""
    rated: bool = False

    @property
    def end(self) -> int | None:
        return self.start + self.duration if self.start and self.duration else None

    @property
    def series(self) -> str:
        numbered = _SERIES.fullmatch(self.id)
        return numbered[1] if numbered else ""

    @property
    def heuristic(self) -> bool:
        long_and_rated = self.rated and (self.duration or 0) > DAY
        return long_and_rated or bool(_HEURISTIC_ID.fullmatch(self.id) or _HEURISTIC_TITLE.search(self.title))

    @property
    def practice_set(self) -> bool:
        """Whether it is a standing collection or a rerun, and not the first opening of its problems."""
        timeless = self.start == 0 or (self.duration is not None and not 0 < self.duration <= 3 * DAY)
        return timeless or bool(_PRACTICE_SET.fullmatch(self.id))

    def ran_beside(self, other: "Contest") -> bool:
        if self.id == other.id or self.practice_set or other.practice_set:
            return False
        return (self.start or 0) < (other.end or 0) and (other.start or 0) < (self.end or 0)


def problem_url(problem: str, contest: str = "") -> str:
    """A link needs a contest that held the problem. Only in the numbered series does an id name one."""
    contest = contest.partition("|")[0]  # outside any contest, a problem's first tag is its practice set
    return _link(_numbered_round(problem) or (contest if _CONTEST_ID.fullmatch(contest) else ""), problem)


def _numbered_round(problem: str) -> str:
    contest, _, task = problem.partition("_")
    return contest if task and _SERIES.fullmatch(contest) else ""


def recognises(catalogue: "Catalogue") -> bool:
    """Tell whether most ids look like abc107_b."""
    return 2 * sum(bool(_numbered_round(problem)) for problem in catalogue.ids) > len(catalogue)


def _link(contest: str, problem: str) -> str:
    return f"https://atcoder.jp/contests/{segment(contest)}/tasks/{segment(problem)}" if contest else ""


def parse_submissions(body: Any) -> Page:
    submissions, problems = [], {}
    for row in rows_of(body):
        problem, contest = required(row, "problem_id"), row.get("contest_id") or ""
        result = row.get("result") or "WJ"
        verdict = "WJ" if _IN_PROGRESS.fullmatch(result) else result
        user, second = required(row, "user_id"), int(row["epoch_second"])
        submissions.append(Submission(int(row["id"]), user, problem, verdict, second, contest=contest))
        left_out = _HEURISTIC if Contest(contest).heuristic else ""
        problems[problem] = Problem(problem, url=_link(contest, problem), left_out=left_out)
    return Page(submissions, submissions[-1].user if submissions else "", list(problems.values()))


def parse_count(body: Any) -> int:
    return int(body["count"])


def parse_ranking(body: Any) -> list[str]:
    return [required(row, "user_id") for row in rows_of(body)]


def parse_contests(body: Any) -> dict[str, Contest]:
    return {
        row["id"]: Contest(
            required(row, "id"),
            row.get("start_epoch_second"),
            row.get("duration_second"),
            row.get("title") or "",
            row.get("rate_change") not in (None, "-"),
        )
        for row in rows_of(body)
    }


def parse_appearances(body: Any) -> dict[str, list[str]]:
    """List the contests that each problem appears in."""
    contests = defaultdict(list)
    for row in rows_of(body):
        contests[required(row, "problem_id")].append(required(row, "contest_id"))
    return dict(contests)


def parse_difficulties(body: Any) -> dict[str, float]:
    return {
        problem: float(model["difficulty"])
        for problem, model in body.items()
        if model and model.get("difficulty") is not None
    }


def _title(row: Mapping[str, Any]) -> str:
    """A title is a place and a name, as in "C. Traveling". APG4b's "EX3. 1.03" means nothing without its place."""
    name, whole = row.get("name") or "", row.get("title") or ""
    is_numbered = len(row.get("problem_index") or "") > 1 and not any(map(str.isalpha, name))
    return (whole or name) if is_numbered else (name or whole)


def parse_problems(body: Any) -> list[Problem]:
    return [
        Problem(
            required(row, "id"),
            _title(row),
            contest=row.get("contest_id") or "",
            solvers=optional_count(row, "solver_count") or 0,
            shortest=optional_count(row, "source_code_length"),
        )
        for row in rows_of(body)
    ]


def join_catalogue(
    problems: Sequence[Problem],
    contests: Mapping[str, Contest],
    appearances: Mapping[str, Sequence[str]],
    difficulties: Mapping[str, float],
) -> ProblemList:
    """Put each problem in the first real contest that held it. A numbered round comes before an on-site one."""
    low, high = _PLAUSIBLE_DIFFICULTY
    joined, implausible = [], []
    for problem in problems:
        names = [problem.contest, *sorted(appearances.get(problem.id, ()))]
        held = [contests.get(name, Contest(name)) for name in names if name] or [Contest("")]
        home = min(held, key=lambda contest: (contest.practice_set, not contest.series, contest.start or math.inf))
        label = None if home.heuristic else difficulties.get(problem.id)
        if label is not None and not low <= label <= high:
            implausible.append(f"{problem.id} ({label:g})")
            label = None
        sets = [contest.id for contest in held if contest.practice_set and not contest.id.startswith(_DAILY_TRAINING)]
        first_tag = home.series or (home.id if home.practice_set else "")
        joined.append(
            problem._replace(
                label=label,
                contest="" if home.practice_set else home.id,
                released=home.start or None,
                ends=None if home.practice_set else home.end,
                url=_link(home.id, problem.id),
                tags="|".join(dict.fromkeys(filter(None, [first_tag, *sets]))),
                left_out=_HEURISTIC if home.heuristic else "",
                also_in="|".join(sorted({contest.id for contest in held if contest.ran_beside(home)})),
                contest_title="" if home.practice_set else home.title,
            )
        )
    note = f"Ignored {counted(len(implausible), 'label')} outside {low} to {high}: {some(implausible)}."
    return ProblemList(joined, [note] if implausible else [])


def catalogue(service: Service, stored: Sequence[Problem]) -> ProblemList:
    return join_catalogue(
        service.get("/resources/merged-problems.json", parse_problems),
        service.get("/resources/contests.json", parse_contests),
        service.get("/resources/contest-problem.json", parse_appearances),
        service.get("/resources/problem-models.json", parse_difficulties),
    )


def features(problems: Sequence[Problem]) -> Features:
    """A rated round's counts are its standings at first, so the odds of a solve there tell more than the count does.

    A problem's place counts in those rounds alone, since a practice set is in order of topic.
    """
    stars = [_STARS.search(problem.title) for problem in problems]
    homes = [problem.contest or problem.tags.partition("|")[0] for problem in problems]
    rated, beginners = [bool(_RATED_ROUND.fullmatch(home)) for home in homes], [home[:3] == "abc" for home in homes]
    counts, places = solver_features(problems, homes), log_ranks([problem.id for problem in problems], homes)
    shares = [math.exp(own - most) for own, most in zip(counts["solvers"], counts["most_in_group"], strict=True)]
    values = {
        **counts,
        "shortest": log_counts([problem.shortest for problem in problems]),
        "age": log_ages(problems),
        "beginner_round": list(map(float, beginners)),
        "numbered_round": list(map(float, rated)),
        "practice_set": [float(not problem.contest) for problem in problems],
        "stars": [float(found[1]) - 4 if found else 0.0 for found in stars],
        "odds": only(rated, [math.log(share / (_ENTRANTS_PER_SOLVER - share)) for share in shares]),
        "place": only(rated, places),
        "beginner_place": only(beginners, places),
    }
    # Outside the rated rounds, people choose what to solve in another way.
    for name in ("solvers", "most_in_group", "shortest"):
        values[f"{name}_elsewhere"] = only([not inside for inside in rated], values[name])
    return Features(values, [_EDITION.sub("", home) for home in homes])


def withheld(catalogue: "Catalogue", is_bank: bool) -> list[bool]:
    return [bool(_JOKE.match(problem)) for problem in catalogue.ids]


def history(service: Service, handle: str, stored: FetchState | None) -> Iterator[Page]:
    """Yield pages oldest first. Each starts at the last one's final second, which may hold more rows."""
    start = stored.cursor if stored and _is_still_complete(service, handle, stored.cursor) else Cursor()
    since, seen = start.settled, dict[int, Submission]()
    while True:
        rows = service.get(f"{_API}/user/submissions", parse_submissions, user=handle, from_second=since)
        exists = bool(since or rows.submissions) or _has_profile(service, handle)
        if exists is False:
            raise UnknownUserError(handle)
        seen |= {row.id: row for row in rows.submissions if row.time >= start.settled}
        newest = max([since, *(row.time for row in rows.submissions)])
        crowded = newest == since and sum(row.time == since for row in rows.submissions) >= _PAGE_SIZE
        if crowded:
            note = f"{handle} has {_PAGE_SIZE} or more submissions in one second, so some may be missing."
            rows = rows._replace(notes=[note])
        settled = settled_before(newest, list(seen.values()), _VERDICTS.pending)
        cursor = Cursor(
            settled, rows=start.rows + sum(row.time < settled for row in seen.values()), unconfirmed=not exists
        )
        last = newest == since and not crowded
        yield rows._replace(cursor=cursor, last=last)
        if last:
            return
        since = newest + crowded


def _has_profile(service: Service, handle: str) -> bool | None:
    """AtCoder Problems answers alike for a mistyped handle and for a newcomer, so AtCoder itself is asked.

    Return None if it does not tell. A missing page is believed only from a site that serves its home page, since a
    proxy or a mirror may serve neither.
    """
    with suppress(ServiceError):  # a newcomer must not be turned away because a second site is down
        status = service.status_of(f"https://atcoder.jp/users/{segment(handle)}")
        if status == 200:
            return True
        if status == 404 and service.status_of("https://atcoder.jp/home") < 400:
            return False
    return None


def _check_other_routes(service: Service, handle: str) -> Iterator[str]:
    first, *later = islice(history(service, handle, None), 2)
    if not _is_still_complete(service, handle, first.cursor):
        yield f"submission_count disagrees with the {first.cursor.rows} submissions before {first.cursor.settled} s."
    if any(row.time < first.cursor.settled for page in later for row in page.submissions):
        yield "It ignores from_second, so a long history would be cut short."
    if _has_profile(service, handle) is False:
        yield f"AtCoder has no profile page for {handle}."


def _is_still_complete(service: Service, handle: str, cursor: Cursor) -> bool:
    """Check that no old submission has turned up since: AtCoder Problems can find a contest months late."""
    if not cursor.settled:
        return True
    span = {"from_second": 0, "to_second": cursor.settled}
    count = service.get_if_served(f"{_API}/user/submission_count", parse_count, user=handle, **span)
    return count in (cursor.rows, None)  # the route is undocumented, and may be retired


def top_users(service: Service, wanted: int) -> list[str]:
    """List the users with the most solved problems."""
    users: list[str] = []
    for first in range(0, wanted, _RANKING_SPAN):
        span = {"from": first, "to": min(first + _RANKING_SPAN, wanted)}
        page = service.get(f"{_API}/ac_ranking", parse_ranking, **span)
        if not page:
            break
        users += page
    return users[:wanted]


def recent_users(service: Service) -> list[str]:
    """List the authors of a page of submissions from seven times in the last week, each at another hour."""
    now = int(time.time())
    starts = (now - day * (DAY - 3 * 3600) for day in range(1, 8))
    # A submission names its user as a row of the ranking does.
    return [user for start in starts for user in service.get_if_served(f"{_API}/from/{start}", parse_ranking) or ()]


_COLOURS = ("grey", "brown", "green", "cyan", "blue", "yellow", "orange", "red")


def informal_ids(catalogue: "Catalogue") -> dict[str, str]:
    """Name each problem by the letter that its contests showed, where its id does not.

    ARC058 to ARC103 began at C, and shared their first problems and letters with a beginners' round. So arc089_a is
    both ARC089C and ABC086C, while arc089_c is ARC089E. The earliest rounds numbered their ids: abc003_4 is ABC003D.
    """
    names: dict[str, str] = {}
    for problem, contest in zip(catalogue.ids, catalogue.contest, strict=True):
        if task := _TASK.fullmatch(problem):
            home, letter = task[1], task[2].upper()
            if home in _LETTERED_FROM_C:
                letter = chr(ord(letter) + 2)
                rounds = (home, contest, *catalogue.held_by.get(problem, ()))
                names |= {f"{held.upper()}{letter}": problem for held in rounds if held.startswith((home, "abc"))}
            elif home in _ENDING_IN_EX and letter == "H":
                names[f"{home.upper()}Ex"] = problem
            elif home == "dp":  # the Educational DP Contest
                names[f"EDPC-{letter}"] = problem
        elif task := _NUMBERED_TASK.fullmatch(problem):
            names[task[1].upper() + "ABCDEFGH"[int(task[2]) - 1]] = problem
    return names


def is_topic(tag: str) -> bool:
    """AtCoder's own tags name a series or a practice set. Only a user's table can add others."""
    return not _OWN_TAG.fullmatch(tag)


def first_parts(catalogue: "Catalogue") -> dict[str, str]:
    """A harder version has "Hard" in its title where the first has "Easy", or else a 2 after the first one's id."""
    named = list(zip(catalogue.ids, catalogue.title, strict=True))
    easy = {title.replace("Easy", "Hard").strip(): problem for problem, title in named if "Easy" in title}
    parts = {problem: problem[:-1] for problem in catalogue.ids if problem.endswith("_f2")}
    return parts | {problem: easy[title.strip()] for problem, title in named if title.strip() in easy}


def billing(contest: str, title: str) -> Billing:
    """A numbered round goes by its id, since its title is mostly its sponsor's."""
    series, url = Contest(contest).series.upper(), f"https://atcoder.jp/contests/{segment(contest)}"
    return Billing(contest.upper() if series else title or contest, url, series)


def lesson(problem: str, tags: str) -> Billing | None:
    practice_set = tags.partition("|")[0]
    return billing(practice_set, "")._replace(series=message("Practice sets")) if practice_set else None


JUDGE = Judge(
    name="atcoder",
    site_title="AtCoder",
    title="AtCoder Problems",
    verdicts=_VERDICTS,
    base_url="https://kenkoooo.com/atcoder",
    domain="kenkoooo.com",
    gap=1.1,  # it asks for more than a second
    is_topic=is_topic,
    first_parts=first_parts,
    name_on_vjudge="AtCoder",
    lag_note=message(
        "AtCoder Problems, which lists the submissions, can lag by days on all but the five latest contests. "
        "It keeps up with problems that are in one of its own running virtual contests."
    ),
    problem_url=problem_url,
    problem_domain="atcoder.jp",
    features=features,
    recognises=recognises,
    withheld=withheld,
    soft_floor=400,  # as in the front end of AtCoder Problems, which follows AtCoder's own ratings
    informal_ids=informal_ids,
    round_in_id=_numbered_round,
    is_round=lambda contest: bool(_SERIES.fullmatch(contest)),
    billing=billing,
    series=("ABC", "ARC", "AGC", "AWC"),
    lesson=lesson,
    label_name="AtCoder Problems",
    rating_colours=[(colour, 400 * step) for step, colour in enumerate(_COLOURS)],
    catalogue=catalogue,
    history=history,
    top_users=top_users,
    recent_users=recent_users,
    requests_for_new_history=12,  # a page has 500 rows, and the top of the ranking has some 10,000
    requests_for_stored_history=3,
    saved_reply=SavedReply(
        "AtCoder Problems' submissions", {"epoch_second", "problem_id"}, lambda rows: [parse_submissions(rows)]
    ),
    handles_change=True,
    check_other_routes=_check_other_routes,
)
