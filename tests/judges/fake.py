"""Synthetic judges on loopback. Their replies follow the shape of recorded ones; every value is invented.

The same few calls fill any of the three:

    fake = serve("codeforces")  # the fixture in conftest.py
    fake.add_problem("1900A", title="Bridges", label=1200, contest="1900", start=1_700_000_000)
    fake.submit("alice", "1900A")  # accepted; or verdict="WA", "WJ", or the judge's own spelling
    fake.add_user("newcomer")
    fake.fault = lambda request: OUTAGE_PAGE  # None lets a request through
"""

import gzip
import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import MappingProxyType, SimpleNamespace
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

EPOCH = 1_600_000_000


class Request(NamedTuple):
    path: str  # still percent-encoded
    query: dict
    headers: dict
    time: float


class Reply(NamedTuple):
    body: object  # bytes are sent as they are, anything else as JSON
    status: int = 200
    headers: tuple = ()


def redirect(location):
    return Reply(b"", 301, [("Location", location)])


OUTAGE_PAGE = Reply(b"<html><body>Back soon</body></html>", 502)
CUT_OFF = "half of the right reply, and then the connection closes"
STALL = "no reply until the server stops"


class FakeJudge:
    prefix = ""
    verdicts = MappingProxyType({})

    def __init__(self):
        self.problems, self.users, self.submissions, self.requests = {}, {}, [], []
        self.contest_names, self.renamed = {}, {}
        self.detailed = False  # whether the catalogue counts solvers, and AOJ's dates its contests
        self.closed = set()  # the problems that AOJ takes no submissions to
        self.cap = 10_000  # rows a page, whatever is asked for
        self.fault = lambda request: None
        self.stalling, self._stopping = threading.Event(), threading.Event()

    def add_problem(self, problem, title="", label=None, contest=None, start=EPOCH, tags=(), listed=True):
        """`listed=False` keeps it out of the catalogue, like a Div. 2 twin."""
        self.problems[problem] = SimpleNamespace(
            id=problem,
            title=title or f"Task {problem}",
            label=label,
            contest=contest or self.contest_of(problem),
            start=start,
            tags=list(tags),
            listed=listed,
        )

    def add_user(self, user):
        self.users.setdefault(user.casefold(), user)

    def submit(self, user, problem, verdict="AC", time=None, **fields):
        """Add a submission, by default a minute after the last. `fields` replace those of its JSON row."""
        self.add_user(user)
        if problem not in self.problems:
            self.add_problem(problem)
        number = self.submissions[-1].id + 1 if self.submissions else 1
        time = EPOCH + 60 * number if time is None else int(time)
        row = SimpleNamespace(id=number, user=user, problem=problem, verdict=verdict, time=time, fields=fields)
        self.submissions.append(row)
        return row

    def rename(self, old, new):
        del self.users[old.casefold()]
        self.add_user(new)
        self.renamed[old.casefold()] = new
        for row in self.by(old):
            row.user = new

    def contest_of(self, problem):
        return None

    def listed(self):
        return [problem for problem in self.problems.values() if problem.listed]

    def contest_starts(self):
        return {problem.contest: problem.start for problem in self.problems.values() if problem.contest}

    def by(self, user):
        return [row for row in self.submissions if row.user.casefold() == user.casefold()]

    def to(self, problem):
        return [row for row in self.submissions if row.problem == problem]

    def solvers(self, problem, key):
        return {key: len({row.user for row in self.to(problem.id) if row.verdict == "AC"})} if self.detailed else {}

    def ranking(self):
        return sorted(self.users.values(), key=lambda user: -len(self.by(user)))

    def verdict(self, row):
        return self.verdicts.get(row.verdict, row.verdict)

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.judge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{self.prefix}"
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def stall(self):
        self.stalling.set()
        self._stopping.wait()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        judge, url = self.server.judge, urlsplit(self.path)
        path = url.path.removeprefix(judge.prefix)
        request = Request(path, dict(parse_qsl(url.query)), dict(self.headers), time.monotonic())
        judge.requests.append(request)
        fault = judge.fault(request)
        if fault is STALL:
            judge.stall()
            return
        is_link = not url.path.startswith(judge.prefix) and re.search("/(problems?|tasks)/", path)
        answer = (lambda *_: Reply(b"<html>A problem</html>")) if is_link else judge.answer
        reply = fault if isinstance(fault, Reply) else answer(path, request.query)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if "gzip" not in self.headers.get("Accept-Encoding", ""):
            reply = Reply(b"", 403)
        content = gzip.compress(reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode())
        with suppress(ConnectionError):  # the client may have been killed
            self.send_response(reply.status)
            for header in (("Content-Encoding", "gzip"), ("Content-Length", len(content)), *reply.headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if fault is CUT_OFF else content)

    def log_message(self, *args):
        pass


class FakeAoj(FakeJudge):
    prefix = "/api"
    verdicts = MappingProxyType({"CE": 0, "WA": 1, "TLE": 2, "AC": 4, "WJ": 5})

    def answer(self, path, query):
        size = min(int(query.get("size", 10)), self.cap)
        page = slice(int(query.get("page", 0)) * size, (int(query.get("page", 0)) + 1) * size)
        match [unquote(part) for part in path.split("/")[1:]]:
            case ["users", "ranking", "solved"]:
                return {
                    "outOf": len(self.users) + 1,
                    "users": [{"id": user} for user in self.ranking()[page]],
                }
            case ["users", user] if user.casefold() in self.users:
                return {"id": self.users[user.casefold()]}
            case ["submission_records", "users", user]:
                return [self.record(row) for row in self.by(user)[::-1][page]]
            case ["submission_records", "problems", problem]:
                return [self.record(row) for row in self.to(problem)[::-1][page]]
            case ["solutions"]:
                return [
                    self.record(row) for row in [row for row in self.submissions if row.verdict == "AC"][::-1][page]
                ]
            case ["problems"]:
                return [self.describe(problem) for problem in self.listed()[page]]
            case ["challenges", "cl", *series]:
                names = self.contest_starts() if series == ["ICPC", "PRELIM"] else ()
                held = {name: [{"id": p.id} for p in self.listed() if p.contest == name] for name in names}
                year = {"year": 2020} if self.detailed else {}
                return {"contests": [{"abbr": name, **year, "days": [{"problems": held[name]}]} for name in names]}
        return Reply([{"id": 4041, "code": "NOT_FOUND"}], 404)

    def describe(self, problem):
        known = {"id": problem.id, "name": problem.title, "available": int(problem.id not in self.closed)}
        return {**known, "submissions": len(self.to(problem.id)), **self.solvers(problem, "solvedUser")}

    def record(self, row):
        known = {"judgeId": row.id, "userId": row.user, "problemId": row.problem, "status": self.verdict(row)}
        return {**known, "submissionDate": row.time * 1000 + 999, **row.fields}


class FakeAtCoder(FakeJudge):
    prefix = "/atcoder"

    def contest_of(self, problem):
        return problem.rpartition("_")[0]

    def answer(self, path, query):
        since = int(query.get("from_second", 0))
        # The order within a second is unspecified, so here it is the least helpful one.
        rows = sorted(self.by(query.get("user", "")), key=lambda row: (row.time, -row.id))
        rows = [row for row in rows if since <= row.time < int(query.get("to_second", 2**62))]
        match path.removeprefix("/atcoder-api/v3"):
            case "/user/submissions":
                return [self.record(row) for row in rows[: min(self.cap, 500)]]
            case "/user/submission_count":
                return {"count": len(rows)}
            case route if route.startswith("/from/"):
                later = (row for row in self.submissions if row.time >= int(route.removeprefix("/from/")))
                return [self.record(row) for row in sorted(later, key=lambda row: row.time)[:1000]]
            case "/home":
                return Reply(b"<html>AtCoder</html>")
            case route if route.startswith("/users/") and unquote(route[7:]).casefold() in self.users:
                return Reply(b"<html>A profile</html>")
            case "/ac_ranking":
                return [{"user_id": user} for user in self.ranking()[int(query["from"]) : int(query["to"])]]
            case "/resources/merged-problems.json" | "/resources/problems.json":
                return [
                    {"id": p.id, "contest_id": p.contest, "name": p.title, **self.solvers(p, "solver_count")}
                    for p in self.listed()
                ]
            case "/resources/contest-problem.json":
                return [{"contest_id": p.contest, "problem_id": p.id} for p in self.listed()]
            case "/resources/contests.json":
                return [
                    {"id": name, "start_epoch_second": start, "duration_second": 6000, "rate_change": "All"}
                    for name, start in self.contest_starts().items()
                ]
            case "/resources/problem-models.json":
                return {p.id: {"difficulty": p.label, "slope": None} for p in self.listed()}
        return Reply({"error": "no such route"}, 404)

    def record(self, row):
        known = {"id": row.id, "user_id": row.user, "problem_id": row.problem, "result": self.verdict(row)}
        return {
            **known,
            "epoch_second": row.time,
            "contest_id": self.problems[row.problem].contest,
            **row.fields,
        }


class FakeCodeforces(FakeJudge):
    prefix = "/api"
    verdicts = MappingProxyType({"AC": "OK", "WA": "WRONG_ANSWER", "WJ": "TESTING"})

    def contest_of(self, problem):
        return re.match(r"\d+", problem)[0]

    def answer(self, path, query):
        match path:
            case "/user.status" if query["handle"].casefold() not in self.users:
                return self.refusal(f"handle: User with handle {query['handle']} not found")
            case "/user.status":
                rows = self.by(query["handle"])[::-1][int(query["from"]) - 1 :]
                result = [self.record(row) for row in rows[: min(int(query["count"]), self.cap)]]
            case "/user.info" if user := (self.renamed | self.users).get(query["handles"].casefold()):
                result = [{"handle": user}]
            case "/problemset.problems":
                result = {"problems": [self.describe(problem) for problem in self.listed()]}
                if self.detailed:
                    result["problemStatistics"] = [
                        self.describe(p) | self.solvers(p, "solvedCount") for p in self.listed()
                    ]
            case "/contest.list":
                starts = self.contest_starts().items()
                result = [self.contest(number, start) for number, start in starts]
            case "/user.ratedList":
                result = [{"handle": user} for user in self.ranking()]
            case _:
                return self.refusal("Method is not supported")
        return {"status": "OK", "result": result}

    @staticmethod
    def refusal(comment, status=400):
        return Reply({"status": "FAILED", "comment": comment}, status)

    def contest(self, number, start):
        name = self.contest_names.get(number, f"Codeforces Round {number}")
        return {"id": int(number), "name": name, "startTimeSeconds": start, "durationSeconds": 7200}

    def submit_as_team(self, members, problem, verdict="AC", time=None):
        """Add a submission that is in each member's history."""
        for member in members:
            self.add_user(member)
        author = {"members": [{"handle": member} for member in members], "teamId": 5, "participantType": "VIRTUAL"}
        return self.submit(members[0], problem, verdict, time, author=author)

    def by(self, user):
        def authors(row):
            return [row.user, *(member["handle"] for member in row.fields.get("author", {}).get("members", ()))]

        return [row for row in self.submissions if user.casefold() in map(str.casefold, authors(row))]

    def describe(self, problem):
        known = {"contestId": int(problem.contest), "index": problem.id.removeprefix(str(problem.contest))}
        rating = {} if problem.label is None else {"rating": problem.label}
        return {**known, "name": problem.title, "tags": problem.tags, **rating}

    def record(self, row):
        return {
            "id": row.id,
            "creationTimeSeconds": row.time,
            "problem": self.describe(self.problems[row.problem]),
            "author": {"members": [{"handle": row.user}], "participantType": "PRACTICE", "ghost": False},
            "verdict": self.verdict(row),
            "testset": "TESTS",
            **row.fields,
        }


FAKES = {"aoj": FakeAoj, "atcoder": FakeAtCoder, "codeforces": FakeCodeforces}
