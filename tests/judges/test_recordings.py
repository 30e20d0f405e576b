"""The parsers on recorded replies, which are read in place."""

import json

import pytest

from ojskill.judges import aoj, atcoder, codeforces
from ojskill.judges.judge import UnknownUserError
from ojskill.judges.records import Submission
from tests.judges.fake import Reply


@pytest.fixture
def recorded(real_data):
    return lambda name: json.loads((real_data / "api-samples" / f"{name}.json").read_bytes())


def test_aoj_records(recorded):
    body = recorded("aoj/submission_records_users_daleksprinter")
    rows = aoj.parse_records(body).submissions
    assert [row.problem for row in rows] == [row["problemId"] for row in body]
    assert any(row.problem.startswith("0") for row in rows)
    assert [row.verdict == "AC" for row in rows] == [row["status"] == 4 for row in body]
    assert all(1.5e9 < row.time < 1.6e9 for row in rows)


def test_aoj_user_and_catalogue(recorded):
    assert aoj.parse_user(recorded("aoj/users_ichyo")) == "ichyo"
    problems = aoj.parse_problems(recorded("aoj/problems"))
    assert len(problems) == 100
    assert all(problem.title and problem.submissions and not problem.contest for problem in problems)
    assert all(problem.id.startswith(f"{problem.tags}_") or problem.id.isdigit() for problem in problems)


def test_aoj_contests(recorded):
    icpc = aoj.parse_contests(recorded("aoj/challenges_icpc_prelim"))
    jag = aoj.parse_contests(recorded("aoj/challenges_jag_prelim"))
    assert icpc["1100"].contest == icpc["1101"].contest != icpc["1104"].contest
    assert jag["2738"].contest == jag["2739"].contest != jag["2745"].contest  # two days of one event


@pytest.mark.parametrize(("name", "distinct"), [("empty", 0), ("with_ce", 4), ("page_boundary", 14)])
def test_atcoder_submissions(recorded, name, distinct):
    body = recorded(f"atcoder/user_submissions_{name}")
    rows = atcoder.parse_submissions(body).submissions
    assert len(set(rows)) == distinct
    keys = ("id", "user_id", "problem_id", "result", "epoch_second")
    assert rows == [Submission(*(row[key] for key in keys), contest=row["contest_id"]) for row in body]


def test_atcoder_catalogue(recorded):
    models = recorded("atcoder/problem-models")
    listing = atcoder.join_catalogue(
        atcoder.parse_problems(recorded("atcoder/problems")),
        atcoder.parse_contests(recorded("atcoder/contests")),
        atcoder.parse_appearances(recorded("atcoder/contest-problem")),
        atcoder.parse_difficulties(models),
    )
    problems = {problem.id: problem for problem in listing.problems}
    assert len(problems) == len(listing.problems) == 132
    assert problems["arc101_b"].contest in ("abc107", "arc101")
    assert problems["abc086_a"].contest == "abc086"  # and not the beginners' selection
    assert problems["abc138_a"].label == models["abc138_a"]["difficulty"] < 0
    assert (problems["ahc009_a"].label, problems["ahc009_a"].left_out) == (None, "in heuristic contests")
    assert (problems["dp_a"].contest, problems["dp_a"].url) == (
        "",
        "https://atcoder.jp/contests/dp/tasks/dp_a",
    )
    assert not any(problem.contest.startswith(("adt_", "abs", "practice")) for problem in listing.problems)


def test_atcoder_contest_kinds(recorded):
    contests = atcoder.parse_contests(recorded("atcoder/contests"))
    assert contests["typical90"].practice_set
    assert all(contests[name].heuristic for name in ("ahc006", "rco-contest-2018-qual", "masters-qual"))
    regular = [contest for name, contest in contests.items() if name.startswith(("abc", "arc", "agc", "jag"))]
    assert regular
    assert not any(contest.heuristic or contest.practice_set for contest in regular)


@pytest.mark.parametrize(
    ("name", "kept", "team", "gym"), [("2024", 150, 0, 0), ("skipped", 50, 0, 0), ("teams_gym", 21, 19, 10)]
)
def test_codeforces_submissions(recorded, name, kept, team, gym):
    body = recorded(f"codeforces/user.status_{name}")
    rows = codeforces.parse_submissions(body, "as typed")
    reasons = [row.left_out for row in rows.submissions]
    assert [reasons.count(reason) for reason in ("", "by a team", "in the gym")] == [kept, team, gym]
    assert [row.verdict for row in rows.submissions] == [row["verdict"] for row in body["result"]]
    assert {row.user for row in rows.submissions} == {rows.user} != {"as typed"}
    assert {row.problem for row in rows.submissions if row.left_out in ("", "by a team")} == {
        p.id for p in rows.problems
    }
    assert not rows.notes


def test_codeforces_problems(recorded):
    problems = {p.id: p for p in codeforces.parse_problems(recorded("codeforces/problemset.problems"))}
    assert len(problems) == 281
    assert problems["92101"].url.endswith("/contest/921/problem/01")
    assert all(problem.url == codeforces.problem_url(problem.id) for problem in problems.values())
    assert (problems["1A"].label, problems["1644F"].label) == (1000, None)


@pytest.mark.parametrize("name", ["rated", "unrated"])
def test_codeforces_users_as_in_the_ranking(recorded, name):
    body = recorded(f"codeforces/user.info_{name}")
    assert codeforces.parse_users(body) == [body["result"][0]["handle"]]


@pytest.mark.parametrize("name", ["unknown_handle", "handle_length"])
def test_codeforces_refusals_of_a_handle(recorded, serve, client, name):
    serve("codeforces").fault = lambda request: Reply(recorded(f"codeforces/error_400_{name}"), 400)
    with pytest.raises(UnknownUserError):
        list(codeforces.history(client("codeforces"), "zz", None))
