"""Codeforces. Its API is described at https://codeforces.com/apiHelp."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ojskill.fetched import Cursor, Feed, Listing, Page, Problem, Submission
from ojskill.judges.judge import Judge, RefusalError, Service, UnknownUserError, required, rows_of, segment
from ojskill.judges.paging import Rows, newest_first

_FIRST_GYM = 100_000
_LONGEST_CONTEST = 3 * 24 * 3600  # anything longer is a standing collection or a marathon
_PROBLEM_ID = re.compile(r"(\d+)([A-Z][A-Z\d]*|\d\d)")  # 1234A, 1234F2, and 92101 for index 01
_PARTICIPANTS = ("CONTESTANT", "PRACTICE", "VIRTUAL", "MANAGER", "OUT_OF_COMPETITION", None)
_VERDICTS = {
    *("OK", "PRETESTS_OK", "TESTING", "SUBMITTED", "SKIPPED", "REJECTED", "PARTIAL", "CHALLENGED"),
    *("WRONG_ANSWER", "PRESENTATION_ERROR", "RUNTIME_ERROR", "COMPILATION_ERROR", "SECURITY_VIOLATED"),
    *("TIME_LIMIT_EXCEEDED", "MEMORY_LIMIT_EXCEEDED", "IDLENESS_LIMIT_EXCEEDED"),
    *("FAILED", "CRASHED", "INPUT_PREPARATION_CRASHED"),
}


class Contest(NamedTuple):
    start: int | None = None
    duration: int = 0


def problem_url(problem: str) -> str:
    parts = _PROBLEM_ID.fullmatch(problem)
    return _link(int(parts[1]), parts[2]) if parts else ""


def _link(contest: int, index: str) -> str:
    section = "gym" if contest >= _FIRST_GYM else "contest"
    return f"https://codeforces.com/{section}/{contest}/problem/{segment(index)}"


def _result(body: Any) -> Any:
    if body["status"] != "OK":
        raise RefusalError(f"Codeforces refused a request ({body.get('comment')}).", 200, body)
    return body["result"]


def _problem(row: dict[str, Any]) -> Problem:
    contest, index, tags = int(row["contestId"]), required(row, "index"), row.get("tags") or ()
    return Problem(
        id=f"{contest}{index}",
        title=row.get("name") or "",
        label=None if row.get("rating") is None else float(row["rating"]),
        contest=str(contest),
        url=_link(contest, index),
        tags="|".join(tags),
        left_out="in special rounds (tagged *special)" if "*special" in tags else "",
    )


def _left_out(contest: int | None, author: dict[str, Any]) -> str:
    if contest is None:
        return "outside any contest (such as acmsguru)"
    if contest >= _FIRST_GYM:
        return "in the gym"
    if author.get("ghost"):
        return "imported from off-site contests"
    if "teamId" in author or len(author.get("members") or ()) > 1:
        return "by a team"
    return "made as a contest's manager" if author.get("participantType") == "MANAGER" else ""


def _verdict(row: dict[str, Any]) -> str:
    verdict = str(row.get("verdict") or "TESTING")
    return "PRETESTS_OK" if verdict == "OK" and row.get("testset") == "PRETESTS" else verdict


def parse_submissions(body: Any, handle: str) -> Rows:
    rows = rows_of(_result(body))
    authors = [row.get("author") or {} for row in rows]
    alone = (author["members"][0] for author in authors if len(author.get("members") or ()) == 1)
    spelling = next((required(member, "handle") for member in alone), "")
    submissions, problems = [], {}
    for row, author in zip(rows, authors, strict=True):
        described = {**row["problem"], "contestId": row["problem"].get("contestId") or row.get("contestId")}
        left_out = _left_out(described["contestId"], author)
        problem = Problem("") if left_out else _problem(described)
        if not left_out:
            problems[problem.id] = problem
        time = int(row["creationTimeSeconds"])
        submissions.append(Submission(int(row["id"]), spelling or handle, problem.id, _verdict(row), time, left_out))
    kinds = sorted({author.get("participantType") for author in authors}.difference(_PARTICIPANTS), key=str)
    notes = [f"Kept submissions with a participant type that is new to ojskill: {kind}." for kind in kinds]
    return Rows(submissions, spelling, list(problems.values()), notes)


def parse_problems(body: Any) -> list[Problem]:
    return [_problem(row) for row in rows_of(_result(body)["problems"]) if row.get("contestId")]


def parse_contests(body: Any) -> dict[str, Contest]:
    return {
        required(row, "id"): Contest(row.get("startTimeSeconds"), int(row.get("durationSeconds") or 0))
        for row in rows_of(_result(body))
    }


def parse_users(body: Any) -> list[str]:
    return [required(user, "handle") for user in rows_of(_result(body))]


def join_catalogue(listed: Sequence[Problem], stored: Sequence[Problem], contests: Mapping[str, Contest]) -> Listing:
    """The listed problems and those known only from submissions, with start times and twins.

    Parallel rounds give one problem two ids, and the problem set lists one. They share a name and a
    start; a name alone is not enough, since hundreds repeat.
    """
    ids = {problem.id for problem in listed}
    candidates = [*listed, *(problem for problem in stored if problem.id not in ids)]
    candidates.sort(key=lambda problem: (bool(problem.left_out), problem.id not in ids, len(problem.id), problem.id))
    first: dict[tuple[str, int | None], Problem] = {}
    joined = []
    for problem in candidates:
        contest = contests.get(problem.contest, Contest(problem.released))
        twin = first.setdefault((problem.title, contest.start), problem)
        if not problem.title or contest.start is None or twin.contest == problem.contest:
            twin = problem
        joined.append(
            problem._replace(
                contest=problem.contest if contest.duration <= _LONGEST_CONTEST else "",
                released=contest.start,
                same_as="" if twin is problem else twin.id,
                left_out=twin.left_out,
            )
        )
    return Listing(joined)


def catalogue(service: Service, stored: Sequence[Problem]) -> Listing:
    listed = service.get("/problemset.problems", parse_problems, lang="en")
    return join_catalogue(listed, stored, service.get("/contest.list", parse_contests, gym="false", lang="en"))


def history(service: Service, handle: str, stored: Feed | None) -> Iterator[Page]:
    def get(at: Cursor, size: int) -> Rows:
        query: dict[str, str | int] = {"handle": handle, "from": at.rows + 1, "count": size, "lang": "en"}
        return service.get("/user.status", lambda body: parse_submissions(body, handle), **query)

    try:
        yield from newest_first(get, stored.cursor if stored else Cursor())
    except RefusalError as refusal:
        # Both a handle that nobody has and one that nobody could have are blamed on the parameter.
        if isinstance(refusal.body, dict) and str(refusal.body.get("comment")).startswith("handle:"):
            raise UnknownUserError(handle) from None
        raise


def top_users(service: Service, wanted: int) -> list[str]:
    """The highest rated of those who took part in a rated contest in the last month."""
    return service.get("/user.ratedList", parse_users, activeOnly="true", includeRetired="false")[:wanted]


JUDGE = Judge(
    name="codeforces",
    title="Codeforces",
    base_url="https://codeforces.com/api",
    domain="codeforces.com",
    gap=2.0,
    verdicts=_VERDICTS,
    problem_url=problem_url,
    catalogue=catalogue,
    history=history,
    top_users=top_users,
    throttle_text="Call limit exceeded",
)
