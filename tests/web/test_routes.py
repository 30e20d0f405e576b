"""The JSON routes give what the commands give, and refuse the rest."""

import json
import shlex
from urllib.parse import quote

import pytest
from click.testing import CliRunner

from ojskill.cli import main
from ojskill.web import asking, routes
from tests.report.pages import HOSTILE
from tests.web.people import settled_status


def command(words, source, form="json"):
    name, *rest = shlex.split(words)
    result = CliRunner().invoke(main, [name, str(source), *rest, "--format", form])
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout) if form == "json" else result.stdout


def test_a_fit_answers_as_the_commands_do(client, fit_file):
    assert [client.get("/api/school/users/ANN").json()] == command("users ann", fit_file)
    for route, words in {
        "users/ann/progress": "progress ann",
        "users/ann/topics": "topics ann",
        "users/ann/picks": "recommend ann",
        "users/ann/picks?level=easy&n=3&seed=7&tag=dp": "recommend ann --level easy -n 3 --seed 7 --tag dp",
        "users/ann/picks?chance=0.7&without_tag=dp&hide_difficulty=1": (
            "recommend ann --chance 0.7 --without-tag dp --hide-difficulty"
        ),
        "users/ann/today": "today ann",
        "users/ann/today?seed=7&tag=dp&hide_difficulty=1": "today ann --seed 7 --tag dp --hide-difficulty",
        "users?user=ann&until=2025-10-01": "users ann --until 2025-10-01",
        "users/ann/picks?until=2025-10-01": "recommend ann --until 2025-10-01",
        "users/ann/picks?minutes=30": "recommend ann --minutes 30",
        "users/ann/picks?retry=true&since=2001-01-01": "recommend ann --retry --since 2001-01-01",
        f"users/{quote(HOSTILE, safe='')}/picks": f"recommend '{HOSTILE}'",
        "users?user=ann&user=Bo Li&user=Ann": "users ann 'Bo Li'",
        "picks?user=ann&user=Bo Li&ladder=true&untouched=true": "recommend ann 'Bo Li' --ladder --untouched",
        "problems?limit=500": "problems",
        "problems?audit=true": "problems --audit",
    }.items():
        expected = command(words, fit_file)
        assert expected, words
        assert client.get(f"/api/school/{route}").json() == expected, route


@pytest.mark.parametrize("judge", ["aoj", "atcoder", "codeforces"])
def test_a_judge_answers_as_the_commands_do(judges, client, judge):
    first = client.get(f"/api/{judge}/users/alice")
    assert [first.json()] == command("users alice", judge)
    assert int(first.headers["X-History-Age"]) >= 0
    for route, words in {
        "users/alice/progress?until=2020-10-20": "progress alice --until 2020-10-20",
        "users/alice/picks?level=any": "recommend alice --level any",
        "users/alice/today": "today alice",
        "users/alice/today?until=2020-10-20": "today alice --until 2020-10-20",
        "users/alice/picks?until=2020-10-20": "recommend alice --until 2020-10-20",
        "picks?user=alice&user=bob": "recommend alice bob",
        "problems?limit=20000": "problems",
    }.items():
        assert client.get(f"/api/{judge}/{route}").json() == command(words, judge), route


def test_reviews_and_a_list_of_ones_own_are_the_commands(client, school, fit_file, tmp_path):
    helped, *listed = school.recommend("ann", level="any", n=9).problem
    (tmp_path / "marks.csv").write_text(f"problem,time,verdict\n{helped},2025-01-01,helped")
    school.marks("ann", load=tmp_path / "marks.csv")
    (ladder := tmp_path / "ladder.csv").write_text("\n".join(["problem", *listed]))
    for route, query, words, allowed in [
        ("picks", {"review": True}, "recommend ann --review", [helped]),
        ("picks", {"only": listed, "level": "any"}, f"recommend ann --level any --only {ladder}", listed),
        ("today", {"only": listed}, f"today ann --only {ladder}", listed),
    ]:
        rows = client.get(f"/api/school/users/ann/{route}", params=query).json()
        assert rows == command(words, fit_file) != []
        assert {row["problem"] for row in rows} <= set(allowed)


def test_a_skipped_problem_is_not_offered(client):
    first, *_ = before = [row["problem"] for row in client.get("/api/school/users/ann/picks?n=3&level=any").json()]
    query = {"n": 3, "level": "any", "skip": first}
    after = [row["problem"] for row in client.get("/api/school/users/ann/picks", params=query).json()]
    assert (first in after, len(after)) == (False, len(before))


def test_problems_come_in_pages(client, school):
    reply = client.get("/api/school/problems?limit=5&offset=10")
    assert [row["problem"] for row in reply.json()] == list(school.problems().problem[10:15])
    assert reply.headers["X-Total-Count"] == "120"
    assert client.get("/api/school/problems?offset=120").json() == []


def test_csv_is_the_commands_and_holds_no_formula(client, fit_file):
    text = client.get("/api/school/users", params={"user": ["=競プロ", "ann"], "format": "csv"}).text
    assert text == command("users =競プロ ann", fit_file, "csv")
    assert "\n'=競プロ," in text


def test_openapi_describes_the_columns_of_each_route(client):
    described = client.get("/openapi.json").json()
    assert len(described["paths"]) == len(routes.router.routes)
    for path, route in described["paths"].items():
        schema = route["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        name = schema.get("items", schema)["$ref"].rpartition("/")[2]
        query = {"user": "ann"} if path.endswith(("}/users", "{source}/picks")) else {}
        if path.endswith("{source}/picks"):
            query["team"] = True
        if path.endswith("/standings"):
            query = {"user": "ann", "problem": "p001", "since": "2020-01-01", "penalty": 20}
        if path.endswith("{source}/contests"):
            query = {"user": "ann"}
        answer = client.get(path.format(source="school", handle="ann"), params=query).json()
        row = answer[0] if "items" in schema else answer
        assert row.keys() == described["components"]["schemas"][name]["properties"].keys(), path


def test_a_mistake_is_refused_by_name(judges, client):
    for route, (status, words) in {
        "nowhere/users/ann": (404, "school, aoj, atcoder, codeforces"),
        "school/users/an": (404, "no user 'an'"),
        "aoj/users/nobody/picks": (404, "no user 'nobody'"),
        "codeforces/users?user=alice&user=nobody": (404, "no user 'nobody'"),
        "school/users/ann/picks?tag=dq": (400, "No problem is tagged 'dq'"),
        "school/users/ann/picks?level=easy&chance=0.3": (400, "not both"),
        "school/users/ann/today?only=nowhere": (400, "'nowhere'"),
        "school/users/ann/today?level=easy": (422, "level"),
        "school/users/ann/picks?review=true&untouched=true": (400, "Drop one"),
        "school/users/ann/picks?levle=hard": (422, "levle"),
        "school/users/ann/picks?chance=nan": (422, "chance"),
        "school/users/ann/picks?minutes=0": (422, "minutes"),
        "school/users/ann/picks?n=101": (422, "100"),
        "school/users/ann/picks?" + "&skip=p" * 201: (422, "200"),
        "school/problems?limit=20001": (422, "20000"),
        "aoj/picks?" + "&".join(f"user=u{number}" for number in range(51)): (422, "50"),
        "aoj/users/" + "a" * 101: (422, "100"),
        "aoj/users/a%00b": (422, "control"),
        "aoj/users/%20": (422, "handle"),
    }.items():
        reply = client.get(f"/api/{route}")
        assert (reply.status_code, words in reply.json()["detail"]) == (status, True), (route, reply.text)
    assert not any("/u1" in request.path or "aaa" in request.path for request in judges["aoj"].requests)


def test_a_busy_server_says_when_to_come_back(client, monkeypatch):
    monkeypatch.setattr(asking, "MOST_WAITING", 0)
    reply = client.get("/api/school/users/ann")
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")


def test_no_error_shows_a_traceback_or_a_path(judges, client, default_db, monkeypatch):
    def broken(frame):
        raise RuntimeError(f"in {default_db}")

    settled_status(client, "aoj", "alice")
    default_db.write_bytes(b"no database" * 500)
    monkeypatch.setattr(routes, "to_json", broken)
    replies = [client.get(path) for path in ("/api/aoj/users/alice", "/api/school/users/ann", "/static/app/none.js")]
    assert [reply.status_code for reply in replies] == [503, 500, 404]
    for reply in replies:
        assert "/" not in reply.json()["detail"]
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
