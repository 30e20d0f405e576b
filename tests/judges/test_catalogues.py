"""The clients on the judges' whole catalogues of 2026, which are read in place and served from loopback."""

import gzip
import json
import re

import pandas as pd
import pytest

import ojskill
from ojskill.judges import atcoder, codeforces
from ojskill.store.solves import stored_problems
from tests.judges.fake import Reply

ROUTES = {
    "atcoder": {
        "/resources/merged-problems.json": "atcoder-merged-problems",
        "/resources/contests.json": "atcoder-contests",
        "/resources/contest-problem.json": "atcoder-contest-problem",
        "/resources/problem-models.json": "atcoder-problem-models",
    },
    "codeforces": {
        "/problemset.problems": "codeforces-problemset.problems",
        "/contest.list": "codeforces-contest.list",
    },
}
ORDINARY_BUT_TAGGED = {"158A", "158B", "522A", "637B", "770A", "1057A", "1386A", "2079A"}
SPECIAL = {"64A", "171A", "345A", "774A", "952A", "1001A", "1145A", "1170A", "1331A", "2199A", "2214A"}


@pytest.fixture
def folder(real_data, require):
    folder = real_data / "catalogues-2026"
    require(folder.is_dir(), "the catalogues of 2026 are not in ../shared/data")
    return folder


@pytest.fixture
def saved(folder):
    return lambda name: gzip.decompress((folder / f"{name}.json.gz").read_bytes())


@pytest.fixture
def table(folder):
    return lambda name: pd.read_csv(folder / f"{name}.csv", dtype={"problem": str, "contest": str}, index_col="problem")


@pytest.fixture
def serve_whole(serve, saved):
    """A judge with its real catalogue, and whatever submissions a test invents."""

    def start(judge):
        fake, routes = serve(judge), ROUTES[judge]
        fake.fault = lambda request: Reply(saved(routes[request.path])) if request.path in routes else None
        return fake

    return start


def fetched(judge):
    ojskill.fetch(judge)
    return stored_problems(judge).rows.set_index("problem")


def test_aoj_is_read_page_by_page_with_its_ids_as_text(serve, table):
    fake, expected = serve("aoj"), table("aoj-problems").sort_index()
    fake.cap = 500
    for problem, title in expected.title.items():
        fake.add_problem(problem, title)
    problems = fetched("aoj")
    assert list(problems.index) == list(expected.index)
    assert list(problems.title.str.split()) == list(expected.title.str.split())


def test_codeforces_agrees_with_the_table_made_from_the_same_replies(serve_whole, table):
    serve_whole("codeforces")
    problems, expected = fetched("codeforces"), table("codeforces-problems")
    left_out = set(expected.index) - set(problems.index)
    assert left_out >= SPECIAL
    assert not left_out & ORDINARY_BUT_TAGGED
    assert len(left_out) < 0.05 * len(expected)
    assert problems.same_as.isna().all()  # 505B and 506D share a name and a start, and are two problems
    assert not problems.tags.str.contains("*special", regex=False).any()

    expected = expected.loc[problems.index]
    lasts_days = expected.ends - expected.released > 3 * 86400
    expected.loc[lasts_days, ["contest", "ends"]] = None
    columns = ["label", "contest", "released", "ends"]
    pd.testing.assert_frame_equal(problems[columns], expected[columns], check_dtype=False, check_index_type=False)


def test_the_listed_special_rounds_are_those_that_their_names_give(saved):
    contests = codeforces.parse_contests(json.loads(saved("codeforces-contest.list")))
    unlisted = 10_000
    by_name = {number for number, each in contests.items() if codeforces.is_special(unlisted, name=each.name)}
    assert {number for number in contests if codeforces.is_special(int(number))} == by_name


def test_no_problem_of_a_rated_division_is_taken_for_special(saved):
    contests = codeforces.parse_contests(json.loads(saved("codeforces-contest.list")))
    listed = codeforces.parse_problems(json.loads(saved("codeforces-problemset.problems")))
    names = {contests[problem.contest].name for problem in listed if problem.left_out}
    assert names
    assert [name for name in names if re.search(r"Div\. ?\d|Educational|Global", name)] == []


def test_codeforces_joins_the_known_twins_of_parallel_rounds(saved, table):
    contests = codeforces.parse_contests(json.loads(saved("codeforces-contest.list")))
    listed = {each.id: each for each in codeforces.parse_problems(json.loads(saved("codeforces-problemset.problems")))}
    twins = {}
    for problem, main in table("codeforces-twins").same_as.items():
        contest = re.match(r"\d+", problem)[0]
        if contests[contest].start == contests[listed[main].contest].start:
            twins[problem] = listed[main]._replace(id=problem, contest=contest, same_as=main)
    assert len(twins) > 1000
    submitted_to = [twin._replace(same_as="") for twin in twins.values()]
    joined = {each.id: each for each in codeforces.join_catalogue([*listed.values()], submitted_to, contests).problems}
    main_of = {name: problem.same_as or name for name, problem in joined.items()}
    assert [name for name, twin in twins.items() if main_of[name] != main_of[twin.same_as]] == []


@pytest.mark.parametrize("catalogue", ["fetched", "given", "both", "neither"])
def test_the_bank_offers_ordinary_tagged_problems_and_no_special_one(serve_whole, folder, catalogue):
    if catalogue in ("fetched", "both"):
        serve_whole("codeforces")
        ojskill.fetch("codeforces")
    given = folder / "codeforces-problems.csv" if catalogue in ("given", "both") else None
    solved = pd.DataFrame({"problem": ["4A"]})
    offered = set(ojskill.load("codeforces").recommend(solved=solved, problems=given, level="any", n=20_000).problem)
    assert offered >= {"158A", "158B", "522A"}
    assert not offered & SPECIAL


def test_atcoder_keeps_every_algorithm_problem_in_its_first_contest(serve_whole, saved):
    serve_whole("atcoder")
    problems = fetched("atcoder")
    listed = {row["id"] for row in json.loads(saved("atcoder-merged-problems"))}
    series = problems[problems.index.str.fullmatch(r"(abc|arc|agc|awc)\d+_\w+")]
    assert set(series.index) == {name for name in listed if re.fullmatch(r"(abc|arc|agc|awc)\d+_\w+", name)}
    assert {tags.partition("|")[0] for tags in series.tags} == {"abc", "arc", "agc", "awc"}
    assert (series.ends - series.released).between(1800, 5 * 3600).all()
    assert (problems.ends.notna() == problems.contest.notna()).all()
    assert not problems.contest.str.startswith("adt_").any()
    assert problems.label.dropna().between(-3000, 6000).all()
    assert not problems.index.str.match("ahc|caddi2019|genocon|hokudai|kuroneko|stage0|wn2017|toyota_hc").any()


def test_atcoder_marathons_are_known_by_id_alone_and_no_rated_round_is_one(saved):
    contests = atcoder.parse_contests(json.loads(saved("atcoder-contests")))
    marathons = ["caddi2019", "genocon2021", "hokudai-hitachi2018", "kuronekoyamato-contest2019", "stage0-2021"]
    for name in [*marathons, "wn2017_1", "toyota-hc-2023spring", "atcoder13live", "awtf2026heuristic"]:
        assert contests[name].heuristic
        assert atcoder.Contest(name).heuristic  # a submission has no more than the id
    short_and_rated = [each for each in contests.values() if each.rated and each.duration <= 3 * 3600]
    assert len(short_and_rated) > 600
    assert [each.id for each in short_and_rated if each.heuristic] == []
    assert not contests["awtf2026algo"].heuristic
