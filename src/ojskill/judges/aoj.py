"""Aizu Online Judge. Its API is described at http://developers.u-aizu.ac.jp."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from ojskill.judges.features import Features, log_counts, solver_features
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
from ojskill.judges.records import Cursor, FetchState, Page, Problem, ProblemList, Submission

if TYPE_CHECKING:
    from ojskill.data import Catalogue

_VERDICTS = Verdicts(accepted="AC", failed="WA TLE MLE RE OLE PE", unjudged="CE", pending="WJ")
_STATUSES = dict(enumerate(("CE", "WA", "TLE", "MLE", "AC", "WJ", "OLE", "RE", "PE", "WJ")))
_CONTEST_SERIES = ("ICPC/PRELIM", "ICPC/REGIONAL", "JAG/PRELIM", "JAG/REGIONAL")


def problem_url(problem: str, contest: str = "") -> str:
    return f"https://onlinejudge.u-aizu.ac.jp/problems/{segment(problem)}"


def _problem(problem: str, title: str = "") -> Problem:
    # A course is worked through over months, so it is a tag and not a contest.
    course = problem.partition("_")[0] if "_" in problem else ""
    return Problem(problem, title, url=problem_url(problem), tags=course)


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
    # -1, "judge not available", is final and has no outcome, so it is treated as an unknown status.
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
            solvers=optional_count(row, "solvedUser"), submissions=optional_count(row, "submissions")
        )
        for row in rows_of(body)
    ]


def parse_contests(body: Any) -> dict[str, str]:
    """Map each problem to its contest. Each day of a longer event is a contest of its own."""
    return {
        required(problem, "id"): contest["abbr"] + (f"-{number}" if len(contest["days"]) > 1 else "")
        for contest in rows_of(body["contests"])
        for number, day in enumerate(contest.get("days") or (), 1)
        for problem in day.get("problems") or ()
    }


def catalogue(service: Service, stored: Sequence[Problem]) -> ProblemList:
    problems: dict[str, Problem] = {}
    for number in count():
        page = service.get("/problems", parse_problems, page=number, size=PAGE_SIZE)
        if all(problem.id in problems for problem in page):
            break
        problems |= {problem.id: problem for problem in page}
    notes = []
    for series in _CONTEST_SERIES:
        contests = service.get_if_served(f"/challenges/cl/{series}", parse_contests)
        if contests is None:
            notes.append(f"AOJ did not list the {series} contests, so their problems have no contest.")
            continue
        for problem in contests.keys() & problems.keys():
            tag = series.replace("/", " ").lower()
            problems[problem] = problems[problem]._replace(contest=contests[problem], tags=tag)
    return ProblemList(list(problems.values()), notes)


def features(problems: Sequence[Problem]) -> Features:
    """AOJ gives no dates. Ten ids in a row, or one lesson of a course, came out together and share an audience."""
    counts = solver_features(problems, [problem.id[:-1] for problem in problems])
    submissions = log_counts([problem.submissions for problem in problems])
    tries = [made - solved for made, solved in zip(submissions, counts["solvers"], strict=True)]
    series = [problem.tags if "_" in problem.id else problem.id[:-2] for problem in problems]  # a course or a volume
    return Features({**counts, "submissions_per_solver": tries}, series)


def first_parts(catalogue: "Catalogue") -> dict[str, str]:
    """A lesson of a course, such as DSL_2, begins with its problem A."""
    return {problem: f"{problem[:-1]}A" for problem in catalogue.ids if problem[-2:-1] == "_"}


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
    first_parts=first_parts,
    is_exercise=lambda problem: "_" in problem,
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
