"""Codeforces. Its API is described at https://codeforces.com/apiHelp."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ojskill.common.constants import DAY
from ojskill.common.wording import message
from ojskill.judges.features import Features, log_ages, solver_features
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
from ojskill.judges.paging import newest_first
from ojskill.judges.records import BY_A_TEAM, Billing, Cursor, FetchState, Page, Problem, ProblemList, Submission

if TYPE_CHECKING:
    from ojskill.data import Catalogue

_VERDICTS = Verdicts(
    accepted="OK",
    failed="""WRONG_ANSWER PRESENTATION_ERROR RUNTIME_ERROR TIME_LIMIT_EXCEEDED MEMORY_LIMIT_EXCEEDED
        IDLENESS_LIMIT_EXCEEDED SECURITY_VIOLATED REJECTED PARTIAL CHALLENGED FAILED""",
    unjudged="COMPILATION_ERROR SKIPPED CRASHED INPUT_PREPARATION_CRASHED",
    pending="TESTING SUBMITTED PRETESTS_OK",
)
_COLOURS = {"grey": 0, "green": 1200, "cyan": 1400, "blue": 1600, "violet": 1900, "orange": 2100, "red": 2400}
_FIRST_GYM = 100_000
_LONGEST_CONTEST = 3 * DAY  # anything longer is a standing collection or a marathon
_PROBLEM_ID = re.compile(r"(\d+)([A-Z][A-Z\d]*|\d\d)")  # 1234A, 1234F2, and 92101 for index 01
_PARTICIPANTS = ("CONTESTANT", "PRACTICE", "VIRTUAL", "MANAGER", "OUT_OF_COMPETITION", None)
# Only a round's name tells its division. The last pattern that matches wins, since an educational round's name says
# "Rated for Div. 2".
_SERIES = {
    "Div. 2": r"div\.? ?2",
    "Div. 1": r"div\.? ?1",
    "Div. 3": r"div\.? ?3",
    "Div. 4": r"div\.? ?4",
    "Div. 1 + Div. 2": r"div\.? ?1.*div\.? ?2|global round|^(good ?bye|hello) \d",
    "Educational": r"educational",
}
_SPECIAL = "in joke, Q# and one-language rounds"

# Special rounds are those for jokes, Q# or one language, whose problems are not ordinary practice. The tag `*special`
# does not tell them: it also marks qualification rounds and mirrors of olympiads, and some jokes lack it. The round's
# name does tell. A bank or a problems table has no names, so the rounds so far are listed too.
_SPECIAL_TAG = "*special"
_SPECIAL_NAME = re.compile(
    r"april fools|friday the 13th|q#|language round|kotlin heroes|wild.card round", re.IGNORECASE
)

_LAST_LISTED = 2257  # the newest round in August 2026, up to which every round with such a name is listed
_JOKES = (171, 290, 345, 409, 656, 784, 952, 1145, 1331, 1505, 1663, 1812, 1952, 2095, 2214)
_Q_SHARP = (1001, 1002, 1115, 1116, 1356, 1357)
_SURPRISE_LANGUAGE = (64, 72, 100, 130, 153, 188, 470, 683)
_WILD_CARD = (162, 170, 530, 531, 537, 640, 642, 661, 774, 775, 795, 926, 927, 953)
_KOTLIN_HEROES = (1170, 1211, 1297, 1346, 1431, 1488, 1533, 1571, 1910, 1958, 2011, 2087, 2141, 2199)
_KOTLIN_PRACTICE = (1171, 1212, 1298, 1347, 1432, 1489, 1532, 1570, 1911, 1959, 2012, 2088, 2142, 2198)
_KNOWN_SPECIAL = frozenset(_JOKES + _Q_SHARP + _SURPRISE_LANGUAGE + _WILD_CARD + _KOTLIN_HEROES + _KOTLIN_PRACTICE)


def is_special(contest: int, tags: str = "", name: str = "") -> bool:
    """Tell whether a round is special. The tags of one of its problems, separated by "|", are the last resort."""
    if contest in _KNOWN_SPECIAL:
        return True
    if name:
        return bool(_SPECIAL_NAME.search(name))
    return contest > _LAST_LISTED and _SPECIAL_TAG in tags.split("|")


class Contest(NamedTuple):
    start: int | None = None
    duration: int = 0
    name: str = ""

    @property
    def end(self) -> int | None:
        return self.start + self.duration if self.start is not None and self.duration else None


def problem_url(problem: str, contest: str = "") -> str:
    parts = _PROBLEM_ID.fullmatch(problem)
    return _link(int(parts[1]), parts[2]) if parts else ""


def _round_in_id(problem: str) -> str:
    parts = _PROBLEM_ID.fullmatch(problem)
    return parts[1] if parts else ""


def _round_of(problem: Problem) -> str:
    """A stored problem of a long round has no contest, but its id still tells."""
    return problem.contest or _round_in_id(problem.id)


def withheld(catalogue: "Catalogue", is_bank: bool) -> list[bool]:
    """Flag the problems of special rounds, and the second ids of problems that parallel rounds shared.

    Codeforces lists a shared problem under one id, so the other has no title or label. This test is skipped where most
    problems have no title. A bank has no titles of its own, and already knows which ids to offer.
    """
    titles_tell = not is_bank and 2 * (catalogue.title == "").sum() < len(catalogue)
    flags = []
    for problem, title, label, tags in zip(
        catalogue.ids, catalogue.title, catalogue.label, catalogue.tags, strict=True
    ):
        number, is_second_id = _round_in_id(problem), titles_tell and not title and math.isnan(label)
        flags.append(bool(is_second_id or (number and is_special(int(number), tags))))
    return flags


def recognises(catalogue: "Catalogue") -> bool:
    """Tell whether most ids look like 100A, and some problem has a tag or a link that only Codeforces gives."""
    ids = catalogue.ids
    lettered = sum(bool(_PROBLEM_ID.fullmatch(problem)) and not problem.isdigit() for problem in ids)
    self_linked = any(url and url == problem_url(problem) for problem, url in zip(ids, catalogue.url, strict=True))
    return 2 * lettered > len(ids) and (self_linked or any(_SPECIAL_TAG in tags for tags in catalogue.tags))


def _link(contest: int, index: str) -> str:
    section = "gym" if contest >= _FIRST_GYM else "contest"
    return f"https://codeforces.com/{section}/{contest}/problem/{segment(index)}"


def _result(body: Any) -> Any:
    if body["status"] != "OK":
        raise RefusalError(f"Codeforces refused a request ({body.get('comment')}).", 200, body)
    return body["result"]


def _problem(row: dict[str, Any]) -> Problem:
    contest, index, tags = int(row["contestId"]), required(row, "index"), "|".join(row.get("tags") or ())
    return Problem(
        id=f"{contest}{index}",
        title=row.get("name") or "",
        label=None if row.get("rating") is None else float(row["rating"]),
        contest=str(contest),
        url=_link(contest, index),
        tags=tags,
        left_out=_SPECIAL if is_special(contest, tags) else "",
    )


def _left_out(contest: int | None, author: dict[str, Any]) -> str:
    if contest is None:
        return "outside any contest (such as acmsguru)"
    if contest >= _FIRST_GYM:
        return "in the gym"
    if author.get("ghost"):
        return "imported from off-site contests"
    if "teamId" in author or len(author.get("members") or ()) > 1:
        return BY_A_TEAM
    return "made as a contest's manager" if author.get("participantType") == "MANAGER" else ""


def _verdict(row: dict[str, Any]) -> str:
    verdict = str(row.get("verdict") or "TESTING")
    return "PRETESTS_OK" if verdict == "OK" and row.get("testset") == "PRETESTS" else verdict


def _virtual_start(row: dict[str, Any], author: dict[str, Any]) -> int | None:
    if author.get("participantType") != "VIRTUAL":
        return None
    if author.get("startTimeSeconds") is not None:
        return int(author["startTimeSeconds"])
    elapsed = row.get("relativeTimeSeconds")
    return None if elapsed is None else int(row["creationTimeSeconds"]) - int(elapsed)


def parse_submissions(body: Any, handle: str) -> Page:
    rows = rows_of(_result(body))
    authors = [row.get("author") or {} for row in rows]
    alone = (author["members"][0] for author in authors if len(author.get("members") or ()) == 1)
    spelling = next((required(member, "handle") for member in alone), "")
    submissions, problems = [], {}
    for row, author in zip(rows, authors, strict=True):
        described = {**row["problem"], "contestId": row["problem"].get("contestId") or row.get("contestId")}
        left_out = _left_out(described["contestId"], author)
        problem = _problem(described) if left_out in ("", BY_A_TEAM) else Problem("")
        if problem.id:
            problems[problem.id] = problem
        time = int(row["creationTimeSeconds"])
        submission = Submission(int(row["id"]), spelling or handle, problem.id, _verdict(row), time, left_out)
        submissions.append(submission._replace(virtual_start=_virtual_start(row, author)))
    kinds = sorted({author.get("participantType") for author in authors}.difference(_PARTICIPANTS), key=str)
    notes = [f"Kept submissions with a participant type that is new to ojskill: {kind}." for kind in kinds]
    return Page(submissions, spelling, list(problems.values()), notes)


def _unwrap(document: Any) -> Any:
    """Take the records out of a saved reply. Any other JSON is returned as it is."""
    is_reply = isinstance(document, dict) and document.get("status") in ("OK", "FAILED")
    if is_reply and document["status"] == "FAILED":
        raise RefusalError(str(document.get("comment")), 200, document)
    return document.get("result") if is_reply else document


def _parse_saved(records: list[Any]) -> Iterator[Page]:
    """Split the records by person, since a contest's reply holds everyone's and the parser takes one history."""
    histories = defaultdict(list)
    for record in records:
        for member in record["author"].get("members") or [{}]:
            histories[member.get("handle", "")].append(record)
    for handle, rows in histories.items():
        yield parse_submissions({"status": "OK", "result": rows}, handle)


def parse_problems(body: Any) -> list[Problem]:
    problems = [_problem(row) for row in rows_of(_result(body)["problems"]) if row.get("contestId")]
    counts = rows_of(_result(body).get("problemStatistics") or [])
    solvers = {f"{row.get('contestId')}{row.get('index')}": optional_count(row, "solvedCount") for row in counts}
    return [problem._replace(solvers=solvers.get(problem.id)) for problem in problems]


def parse_contests(body: Any) -> dict[str, Contest]:
    return {
        required(row, "id"): Contest(
            row.get("startTimeSeconds"), int(row.get("durationSeconds") or 0), row.get("name") or ""
        )
        for row in rows_of(_result(body))
    }


def parse_users(body: Any) -> list[str]:
    return [required(user, "handle") for user in rows_of(_result(body))]


def join_catalogue(
    listed: Sequence[Problem], stored: Sequence[Problem], contests: Mapping[str, Contest]
) -> ProblemList:
    """Join the listed problems with those known only from submissions, and find their times and twins.

    Parallel rounds give one problem two ids, and the problem set lists one. They share a name and a
    start; a name alone is not enough, since hundreds repeat. Two that are both listed are an easy and a
    hard version, like 505B and 506D, and a rating tells which of them a third id is.
    """
    ids = {problem.id for problem in listed}
    candidates = [*listed, *(problem for problem in stored if problem.id not in ids)]
    candidates = [_with_round_details(problem, contests.get(_round_of(problem))) for problem in candidates]
    candidates.sort(key=lambda problem: (bool(problem.left_out), problem.id not in ids, len(problem.id), problem.id))
    namesakes: dict[tuple[str, int | None], list[Problem]] = defaultdict(list)
    joined = []
    for problem in candidates:
        twin, earlier = problem, namesakes[problem.title, problem.released]
        if problem.id not in ids and problem.title and problem.released is not None:
            elsewhere = [other for other in earlier if _round_of(other) != _round_of(problem)]
            twin = min(elsewhere, key=lambda other: other.label != problem.label, default=problem)
        if twin is problem:
            earlier.append(problem)
        joined.append(problem._replace(same_as="" if twin is problem else twin.id, left_out=twin.left_out))
    return ProblemList(joined)


def _with_round_details(problem: Problem, contest: Contest | None) -> Problem:
    """Add to the problem what the list of contests says of its round."""
    if contest is None:
        return problem
    number = _round_of(problem)
    special = is_special(int(number), problem.tags, contest.name)
    opened_together = contest.duration <= _LONGEST_CONTEST
    # Whoever reads the catalogue later has no names, and would take the tag at its word.
    tags = [tag for tag in problem.tags.split("|") if special or tag != _SPECIAL_TAG]
    return problem._replace(
        contest=number if opened_together else "",
        released=contest.start,
        ends=contest.end if opened_together else None,
        tags="|".join(tags),
        left_out=_SPECIAL if special else "",
        contest_title=contest.name,
    )


def catalogue(service: Service, stored: Sequence[Problem]) -> ProblemList:
    listed = service.get("/problemset.problems", parse_problems, lang="en")
    return join_catalogue(listed, stored, service.get("/contest.list", parse_contests, gym="false", lang="en"))


def features(problems: Sequence[Problem]) -> Features:
    rounds = [_round_of(problem) for problem in problems]
    letters = [problem.id.removeprefix(number)[:1] for problem, number in zip(problems, rounds, strict=True)]
    hours = [(problem.ends - (problem.released or 0)) / 3600 if problem.ends else 0 for problem in problems]
    values = {
        **solver_features(problems, rounds),
        "age": log_ages(problems),
        "place": [math.log1p(max(ord(letter or "A") - ord("A"), 0)) for letter in letters],
        "hours": [math.log1p(max(length, 0)) for length in hours],
    }
    return Features(values, rounds)


def history(service: Service, handle: str, stored: FetchState | None) -> Iterator[Page]:
    try:
        yield from _history(service, handle, stored.name if stored else handle, stored)
    except UnknownUserError:
        if not (current := _current_handles(service, handle)):
            raise
        yield from (page._replace(user=current[0]) for page in _history(service, current[0], current[0], stored))


def _current_handles(service: Service, handle: str) -> list[str] | None:
    """Ask the one route that is documented to follow a rename. It reads ";" as a separator."""
    return None if ";" in handle else service.get_if_served("/user.info", parse_users, handles=handle)


def _check_other_routes(service: Service, handle: str) -> Iterator[str]:
    if (found := _current_handles(service, handle)) is not None and len(found) != 1:
        yield f"user.info gives {len(found)} users for one handle."


def _history(service: Service, handle: str, name: str, stored: FetchState | None) -> Iterator[Page]:
    """Yield a handle's pages. A page of team submissions alone does not show its user, so it takes `name`."""

    def get(at: Cursor, size: int) -> Page:
        query: dict[str, str | int] = {"handle": handle, "from": at.rows + 1, "count": size, "lang": "en"}
        return service.get("/user.status", lambda body: parse_submissions(body, name), **query)

    try:
        yield from newest_first(get, stored.cursor if stored else Cursor(), _VERDICTS.pending)
    except RefusalError as refusal:
        # Both a handle that nobody has and one that nobody could have are blamed on the parameter.
        if isinstance(refusal.body, dict) and str(refusal.body.get("comment")).startswith("handle:"):
            raise UnknownUserError(handle) from None
        raise


def top_users(service: Service, wanted: int) -> list[str]:
    """List all the users who took part in a rated contest in the last month, highest rated first."""
    return service.get("/user.ratedList", parse_users, activeOnly="true", includeRetired="false")


def _refusal_passes(status: int, path: str) -> bool:
    """Codeforces answers 403 to too many requests and during a bot check, and at times 404 for its ranking."""
    return status == 403 or (status == 404 and path.endswith("/user.ratedList"))


def first_parts(catalogue: "Catalogue") -> dict[str, str]:
    """The versions of a problem are numbered from the easiest, as E1, E2 and E3 are."""
    versions = (problem for problem in catalogue.ids if problem[-1] in "23456789" and problem[-2:-1].isupper())
    return {problem: f"{problem[:-1]}{int(problem[-1]) - 1}" for problem in versions}


def billing(contest: str, title: str) -> Billing:
    series = next((name for name in reversed(_SERIES) if re.search(_SERIES[name], title.casefold())), "")
    return Billing(title or f"Codeforces {contest}", f"https://codeforces.com/contest/{segment(contest)}", series)


JUDGE = Judge(
    name="codeforces",
    site_title="Codeforces",
    title="Codeforces",
    verdicts=_VERDICTS,
    base_url="https://codeforces.com/api",
    domain="codeforces.com",
    gap=2.0,
    first_parts=first_parts,
    name_on_vjudge="CodeForces",
    problem_url=problem_url,
    features=features,
    recognises=recognises,
    withheld=withheld,
    round_in_id=lambda problem: "" if problem.isdigit() else _round_in_id(problem),  # any judge may have a 1001
    billing=billing,
    series=sorted(_SERIES, key=lambda name: ("+" in name or name == "Educational", name)),
    label_name=message("Rating"),
    rating_colours=list(_COLOURS.items()),
    catalogue=catalogue,
    history=history,
    top_users=top_users,
    refusal_passes=_refusal_passes,
    handles_change=True,
    check_other_routes=_check_other_routes,
    saved_reply=SavedReply(
        "Codeforces' submissions", {"creationTimeSeconds", "problem", "author"}, _parse_saved, _unwrap
    ),
    throttle_text="Call limit exceeded",
)
