"""Aizu Online Judge. Its API is described at http://developers.u-aizu.ac.jp."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import count
from operator import sub
from typing import TYPE_CHECKING, Any

from ojskill.judges.features import Features, log_counts, log_ranks, only, solver_features
from ojskill.judges.judge import (
    Judge,
    RefusalError,
    SavedReply,
    Service,
    UnknownUserError,
    Verdicts,
    optional_count,
    required,
    rows_of,
    segment,
)
from ojskill.judges.paging import PAGE_SIZE, newest_first
from ojskill.judges.records import UNAVAILABLE, Billing, Cursor, FetchState, Page, Problem, ProblemList, Submission

if TYPE_CHECKING:
    from ojskill.data import Catalogue

# Status -1 is "judge not available", which is final.
_VERDICTS = Verdicts(accepted="AC", failed="WA TLE MLE RE OLE PE", unjudged="CE STATUS_-1", pending="WJ")
_STATUSES = dict(enumerate(("CE", "WA", "TLE", "MLE", "AC", "WJ", "OLE", "RE", "PE", "WJ")))
# Each series of contests, by its path under /challenges/cl, and its tag.
_SERIES = {
    path: path.replace("/", " ").lower()
    for path in ("ICPC/PRELIM", "ICPC/REGIONAL", "JAG/PRELIM", "JAG/REGIONAL", "PCK/PRELIM", "PCK/FINAL")
}
# AOJ gives no contest's hours, so these are the lengths that each series' rules usually set.
_HOURS = {"ICPC Prelim": 3, "ICPC Regional": 5, "JAG Prelim": 3, "JAG Regional": 5, "PCK Prelim": 3, "PCK Final": 4}
_CONTEST_ID = re.compile(r"([A-Z]+)(Prelim|Regional|Final)(\d{4})\d*(?:-(\d+))?")  # the last number is the day
_LIBRARY_TOPICS = {"DPL": "dp", "GRL": "graphs", "DSL": "data structures", "CGL": "geometry", "NTL": "number theory"}
_EXTRA_SOLVERS = 2  # damps a ratio of small counts, which is mostly luck. Held-out likelihood chose it over 0 and 7
_OWN_TAG = re.compile(
    "|".join([r"(itp|alds|info)\d|itpc|trc", *_LIBRARY_TOPICS, *_SERIES.values(), UNAVAILABLE]), re.IGNORECASE
)


def problem_url(problem: str, contest: str = "") -> str:
    return f"https://onlinejudge.u-aizu.ac.jp/problems/{segment(problem)}"


def _course(problem: str) -> str:
    return problem.partition("_")[0] if "_" in problem else ""


def _problem(problem: str, title: str = "") -> Problem:
    # A course is worked through over months, so it is a tag and not a contest.
    return Problem(problem, title, url=problem_url(problem), tags=_course(problem))


def _tagged(*cells: str) -> str:
    return "|".join(dict.fromkeys(tag for cell in cells for tag in cell.split("|") if tag))


def _availability(row: dict[str, Any]) -> str:
    return UNAVAILABLE if row.get("available") == 0 else ""


def parse_records(body: Any) -> Page:
    submissions = [
        Submission(
            id=int(row["judgeId"]),
            user=required(row, "userId"),
            problem=required(row, "problemId"),
            verdict=_verdict(row.get("status")),
            time=int(row["submissionDate"]) // 1000,
        )
        for row in rows_of(body)
    ]
    return Page(submissions, problems=[_problem(problem) for problem in {row.problem for row in submissions}])


def _verdict(status: int | None) -> str:
    return "WJ" if status is None else _STATUSES.get(status, f"STATUS_{status}")


def parse_user(body: Any) -> str:
    return required(body, "id")


def parse_ranking(body: Any) -> list[str]:
    return [parse_user(user) for user in rows_of(body["users"])]


def parse_solvers(body: Any) -> list[str]:
    return [required(row, "userId") for row in rows_of(body)]


def parse_problems(body: Any) -> list[Problem]:
    return [
        _problem(required(row, "id"), row.get("name") or "")._replace(
            tags=_tagged(_course(required(row, "id")), _availability(row)),
            solvers=optional_count(row, "solvedUser"),
            submissions=optional_count(row, "submissions"),
        )
        for row in rows_of(body)
    ]


def parse_contests(body: Any) -> dict[str, Problem]:
    """Say, by id, what a series tells of each of its problems. Each day of a longer event is a contest of its own."""
    return {
        required(row, "id"): Problem(
            required(row, "id"),
            contest=contest["abbr"] + (f"-{number}" if len(contest["days"]) > 1 else ""),
            tags=_availability(row),
            **_whole_year(contest.get("year")),
        )
        for contest in rows_of(body["contests"])
        for number, day in enumerate(contest.get("days") or (), 1)
        for row in day.get("problems") or ()
    }


def _whole_year(year: int | None) -> dict[str, Any]:
    """AOJ gives only a contest's year. A span so long dates its problems, and is never taken for hours on a clock."""
    if not year:
        return {}
    start, end = (int(datetime(int(year) + later, 1, 1, tzinfo=UTC).timestamp()) for later in (0, 1))
    return {"released": start, "ends": end - 1}


def join_catalogue(listed: Sequence[Problem], contests: Mapping[str, Mapping[str, Problem]]) -> list[Problem]:
    """Give the listed problems their contests, which `contests` has for each series."""
    problems = {problem.id: problem for problem in listed}
    for series, held in contests.items():
        for name in held.keys() & problems.keys():
            own, told = problems[name], held[name]
            tags = _tagged(_SERIES[series], own.tags, told.tags)
            problems[name] = own._replace(contest=told.contest, released=told.released, ends=told.ends, tags=tags)
    return list(problems.values())


def catalogue(service: Service, stored: Sequence[Problem]) -> ProblemList:
    problems: dict[str, Problem] = {}
    for number in count():
        page = service.get("/problems", parse_problems, page=number, size=PAGE_SIZE)
        if all(problem.id in problems for problem in page):
            break
        problems |= {problem.id: problem for problem in page}
    contests, notes = {}, []
    for series in _SERIES:
        if (held := service.get_if_served(f"/challenges/cl/{series}", parse_contests)) is None:
            notes.append(f"AOJ did not list the {series} contests, so their problems have no contest.")
        else:
            contests[series] = held
    return ProblemList(join_catalogue(list(problems.values()), contests), notes)


def group_of(problem: Problem) -> str:
    """Outside a known contest, ten ids in a row or one lesson of a course came out together and share an audience."""
    return problem.contest or problem.id[:-1]


def features(problems: Sequence[Problem]) -> Features:
    """Counts enter as ratios within a group, which change little as it ages.

    ICPC's and JAG's rounds are alike from year to year, so they have weights of their own, on the ratios alone. Other
    groups vary, and their counts and size tell how. Setters put easy problems first, which shows before any count does,
    but regionals are now shuffled.
    """
    groups = list(map(group_of, problems))
    solvers, most, _ = solver_features(problems, groups).values()
    padded = [problem._replace(solvers=(problem.solvers or 0) + _EXTRA_SOLVERS) for problem in problems]
    own, of_most, of_mean = solver_features(padded, groups).values()
    submissions, sizes = log_counts([problem.submissions for problem in problems]), Counter(groups)
    alike = [problem.tags.startswith(("icpc", "jag")) for problem in problems]
    ordered = [bool(each.contest or _course(each.id)) and "regional" not in each.tags for each in problems]
    ratios = {
        "share_of_most": list(map(sub, own, of_most)),
        "share_of_mean": list(map(sub, own, of_mean)),
        "submissions_per_solver": list(map(sub, submissions, solvers)),
        "rank": log_ranks([-each for each in solvers], groups),
        "place": only(ordered, log_ranks([problem.id for problem in problems], groups)),
    }
    counts = {
        "sampling_error": [(1 + (problem.solvers or 0)) ** -0.5 for problem in problems],
        "most_in_group": most,
        "size_of_group": log_counts([sizes[group] for group in groups]),
    }
    values = {
        **{f"icpc_{name}": only(alike, each) for name, each in ratios.items()},
        **{name: only([not flag for flag in alike], each) for name, each in (ratios | counts).items()},
        "course": [float(bool(_course(problem.id))) for problem in problems],
        **{tag: [float(tag in problem.tags) for problem in problems] for tag in _SERIES.values()},
    }
    return Features(values, [problem.contest or _course(problem.id) or problem.id[:-2] for problem in problems])


def withheld(catalogue: "Catalogue", is_bank: bool) -> list[bool]:
    return [UNAVAILABLE in tags.split("|") for tags in catalogue.tags]


def first_parts(catalogue: "Catalogue") -> dict[str, str]:
    """A lesson of a course, such as DSL_2, begins with its problem A."""
    return {problem: f"{problem[:-1]}A" for problem in catalogue.ids if problem[-2:-1] == "_"}


def billing(contest: str, title: str) -> Billing:
    parts = _CONTEST_ID.fullmatch(contest)
    if not parts or (series := f"{parts[1]} {parts[2]}") not in _HOURS:
        return Billing(contest)
    url = f"https://onlinejudge.u-aizu.ac.jp/challenges/sources/{parts[1]}/{parts[2]}?year={parts[3]}"
    return Billing(f"{series} {parts[3]}" + (f" ({parts[4]})" if parts[4] else ""), url, series, 3600 * _HOURS[series])


def lesson(problem: str, tags: str) -> Billing | None:
    return Billing(problem.rpartition("_")[0], series=_course(problem)) if _course(problem) else None


def _records(service: Service, path: str, cursor: Cursor) -> Iterator[Page]:
    return newest_first(
        lambda at, size: service.get(path, parse_records, page=at.pages, size=size), cursor, _VERDICTS.pending
    )


def history(service: Service, handle: str, stored: FetchState | None) -> Iterator[Page]:
    # What the list of records holds for an unknown user is not documented, so the profile decides.
    try:
        user = stored.name if stored else service.get(f"/users/{segment(handle)}", parse_user)
    except RefusalError as refusal:
        # AOJ's own errors are arrays. Any other 404 is a gateway's, and says nothing of the handle.
        if refusal.status == 404 and isinstance(refusal.body, list):
            raise UnknownUserError(handle) from None
        raise
    cursor = stored.cursor if stored else Cursor()
    for page in _records(service, f"/submission_records/users/{segment(user)}", cursor):
        yield page._replace(user=user)


def problem_history(service: Service, problem: str, cursor: Cursor) -> Iterator[Page]:
    return _records(service, f"/submission_records/problems/{segment(problem)}", cursor)


def top_users(service: Service, wanted: int) -> list[str]:
    """List the users with the most solved problems."""
    users: dict[str, None] = {}
    for number in count():
        page = service.get("/users/ranking/solved", parse_ranking, page=number, size=min(wanted, 1000))
        before = len(users)
        users |= dict.fromkeys(page)
        if not before < len(users) < wanted:
            break
    return list(users)[:wanted]


def recent_users(service: Service) -> list[str]:
    """List the authors of the latest accepted submissions. The ranking holds many people who have left."""
    return service.get_if_served("/solutions", parse_solvers, page=0, size=PAGE_SIZE) or []


JUDGE = Judge(
    name="aoj",
    site_title="Aizu Online Judge",
    title="AOJ",
    verdicts=_VERDICTS,
    base_url="https://onlinejudge.u-aizu.ac.jp/api",
    domain="u-aizu.ac.jp",
    gap=1.0,  # AOJ states no limit
    problem_url=problem_url,
    features=features,
    withheld=withheld,
    is_topic=lambda tag: not _OWN_TAG.fullmatch(tag),
    topic_in_id=lambda problem: _LIBRARY_TOPICS.get(_course(problem), ""),
    first_parts=first_parts,
    is_exercise=lambda problem: "_" in problem,
    billing=billing,
    series=list(_HOURS),
    lesson=lesson,
    name_on_vjudge="Aizu",
    catalogue=catalogue,
    history=history,
    top_users=top_users,
    problem_history=problem_history,
    recent_users=recent_users,
    requests_for_new_history=3,  # the profile, a page, and the empty page that ends the list
    saved_reply=SavedReply(
        "AOJ's submission records", {"judgeId", "submissionDate", "status"}, lambda rows: [parse_records(rows)]
    ),
)
