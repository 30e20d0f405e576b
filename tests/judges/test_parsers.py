"""Quirks of which there is no recording. Every reply here is synthetic."""

import pytest

from ojskill.judges import JUDGES, aoj, atcoder, codeforces
from ojskill.judges.records import Problem


def test_every_aoj_status():
    row = {"judgeId": 1, "userId": "u", "problemId": "0001", "submissionDate": 1999}
    rows = aoj.parse_records([row | {"status": status} for status in [*range(10), -1, 12, None]]).submissions
    assert " ".join(row.verdict for row in rows) == "CE WA TLE MLE AC WJ OLE RE PE WJ STATUS_-1 STATUS_12 WJ"


@pytest.mark.parametrize("result", ["3/20", "3/20 WA", "Judging", None])
def test_atcoder_results_in_progress_are_pending(result):
    row = {"id": 1, "user_id": "u", "problem_id": "p", "epoch_second": 1, "result": result}
    assert atcoder.parse_submissions([row]).submissions[0].verdict == "WJ"


def test_an_atcoder_problem_belongs_to_its_first_real_contest():
    rows = [("adt_all_1", 50, 3600), ("book", 60, 10**9), ("abc900", 100, 6000), ("rerun", 200, 6000)]
    contests = {row[0]: atcoder.Contest(*row) for row in rows}
    labels = atcoder.parse_difficulties({"p": {"difficulty": 2100, "slope": None}, "q": {"difficulty": -10000}})
    listed = [Problem("p", contest="adt_all_1"), Problem("q", contest="book")]
    listing = atcoder.join_catalogue(listed, contests, {"p": list(contests)}, labels)
    assert [(p.contest, p.released, p.label) for p in listing.problems] == [
        ("abc900", 100, 2100),
        ("", 60, None),
    ]
    assert listing.notes == ["Ignored 1 label outside -3000 to 6000: 'q (-10000)'."]


def test_codeforces_rows_with_missing_or_strange_fields():
    row = {"id": 1, "creationTimeSeconds": 5, "problem": {"contestId": 7, "index": "A"}}
    changes = [
        {},
        {"verdict": "OK", "testset": "PRETESTS"},
        {"verdict": "OK", "author": {"members": [{"handle": "U"}], "participantType": "ROBOT"}},
        {"verdict": "OK", "problem": {"problemsetName": "acmsguru", "index": "100"}},
        {"verdict": "OK", "author": {"members": [], "ghost": True}},
    ]
    rows = codeforces.parse_submissions({"status": "OK", "result": [row | each for each in changes]}, "u")
    kept = [(row.user, row.verdict) for row in rows.submissions if not row.left_out]
    assert kept == [("U", "TESTING"), ("U", "PRETESTS_OK"), ("U", "OK")]
    assert len(rows.submissions) == 5
    assert "ROBOT" in rows.notes[0]


def test_codeforces_twins_need_a_name_and_a_known_start_in_common():
    starts = {"1": (100, 7200), "2": (100, 7200), "3": (200, 7200), "4": (300, 10**7)}
    contests = {name: codeforces.Contest(*times) for name, times in starts.items()}
    listed = [Problem(name, "Game", contest=name[0]) for name in ("2A", "2B", "4A", "8A")]
    stored = [Problem(name, "Game", contest=name[0]) for name in ("1C", "3A", "9A")]
    problems = codeforces.join_catalogue(listed, stored, contests).problems
    assert {problem.id: problem.same_as for problem in problems if problem.same_as} == {"1C": "2A"}
    assert [problem.id for problem in problems if not problem.contest] == ["4A"]


@pytest.mark.parametrize(
    ("judge", "problem", "url"),
    [
        ("aoj", "0067", "https://onlinejudge.u-aizu.ac.jp/problems/0067"),
        ("codeforces", "1234F2", "https://codeforces.com/contest/1234/problem/F2"),
        ("codeforces", "100119D", "https://codeforces.com/gym/100119/problem/D"),
        ("codeforces", "what?", ""),
        ("atcoder", "arc101_b", "https://atcoder.jp/contests/arc101/tasks/arc101_b"),
        ("atcoder", "cf17_final_a", ""),
    ],
)
def test_links_from_ids(judge, problem, url):
    assert JUDGES[judge].problem_url(problem) == url


def test_an_atcoder_problem_names_the_rounds_that_ran_beside_its_own():
    starts = {"abc087": 1000, "arc090": 1000, "rerun": 90_000, "adt_easy": 1000}
    contests = {name: atcoder.Contest(name, start, 6000) for name, start in starts.items()}
    listing = atcoder.join_catalogue([Problem("arc090_a")], contests, {"arc090_a": list(starts)}, {})
    assert [(problem.contest, problem.also_in) for problem in listing.problems] == [("abc087", "arc090")]


def test_an_aoj_contest_gives_its_series_and_year_and_what_is_closed():
    days = [{"problems": [{"id": "1600", "available": 1}]}, {"problems": [{"id": "1601", "available": 0}]}]
    held = aoj.parse_contests({"contests": [{"abbr": "Camp", "year": 2024, "days": days}]})
    listed = aoj.parse_problems([{"id": "1600"}, {"id": "1601"}, {"id": "DSL_1_A", "available": 0}])
    joined = aoj.join_catalogue(listed, {"JAG/PRELIM": held})
    assert [(each.contest, each.tags, each.released, each.ends) for each in joined] == [
        ("Camp-1", "jag prelim", 1704067200, 1735689599),
        ("Camp-2", "jag prelim|unavailable", 1704067200, 1735689599),
        ("", "DSL|unavailable", None, None),
    ]


@pytest.mark.parametrize(
    ("judge", "topics", "others"),
    [
        ("aoj", ["geometry", "dp", "my list"], ["ITP1", "itp1", "CGL", "icpc prelim", "pck final", "unavailable"]),
        ("atcoder", ["math", "dp"], ["abc", "awc", "typical90", "tessoku-book", "apg4b", "joisc2010"]),
        ("codeforces", ["dp", "greedy"], []),
    ],
)
def test_a_series_is_no_topic(judge, topics, others):
    assert list(filter(JUDGES[judge].is_topic, topics + others)) == topics
