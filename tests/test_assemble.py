import io
from collections import defaultdict
from dataclasses import asdict, replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ojskill.assemble import assemble, catalogue_of, describe, log, on_main_entries
from ojskill.assemble.records import team_solves_of
from ojskill.common.constants import ACCEPTED, FAILED, UNJUDGED
from ojskill.data import ROUND_SEPARATOR
from ojskill.errors import InputError
from ojskill.tables import parse_day_end, read_problems, read_solves

START = 1_600_000_000  # a time of one digit stands for that many seconds after this


def table(text):
    """A data frame from CSV whose rows are separated by spaces."""
    return pd.read_csv(io.StringIO(text.replace(" ", "\n")), dtype=str)


def solves(rows):
    header = ["user", "problem", "verdict", "time"][: rows.split()[0].count(",") + 1]
    frame = table(f"{','.join(header)} {rows}")
    if "time" in frame:
        frame["time"] = frame.time.replace({str(second): str(START + second) for second in range(10)})
    return read_solves(frame)


def problems(*texts):
    return [read_problems(table(text)) for text in texts]


def solved(data):
    history = data.history
    entries = {user: history.entries(at) for at, user in enumerate(history.users)}
    return {user: list(data.catalogue.ids[history.problem[own][history.solved[own]]]) for user, own in entries.items()}


def noted(data, phrase):
    return any(phrase in note for note in data.notes)


def test_handles_ignore_case_and_take_the_spelling_with_most_solves():
    data = assemble([solves("Alice,p1 Alice,p1 Alice,p1 alice,p2 alice,p3 Bob,p1")])
    assert solved(data) == {"alice": ["p1", "p2", "p3"], "Bob": ["p1"]}
    assert data.history.index["ALICE".casefold()] == 0
    assert noted(data, "Joined 1 handle")


@pytest.mark.parametrize(
    ("aliases", "name"),
    [
        ([("old", "new")], "new"),
        ([("OLD", "mid"), ("mid", "new"), ("new", "Newest")], "Newest"),
        ([("old", "new"), ("new", "old")], "old"),
        ([("old", "new"), ("new", "NEW")], "new"),
    ],
    ids=["rename", "chain", "cycle", "case"],
)
def test_a_renamed_user_is_one_user(aliases, name):
    data = assemble([solves("old,p1 old,p3 new,p2")], aliases=(*aliases, ("absent", "gone")))
    assert solved(data) == {name: ["p1", "p2", "p3"]}
    assert data.history.index["old"] == data.history.index["new"] == 0


def test_relays_and_excluded_users_are_left_out_and_counted():
    tables = [solves("VJudge1,p1 luogu_bot2,p9 ann,p1 bob,p2")]
    data = assemble(tables, exclude=["BOB"])
    assert (list(data.history.users), list(data.catalogue.ids)) == (["ann"], ["p1"])
    assert noted(data, "2 relay accounts")
    assert noted(data, "1 user named by --exclude")
    assert len(assemble(tables, keep_relays=True).history) == 4
    with pytest.raises(InputError, match=r"'anne' matches no user.*Did you mean 'ann'"):
        assemble(tables, exclude=["anne"])
    with pytest.raises(InputError, match="No user is left"):
        assemble(tables, exclude=["ann", "bob"])


@pytest.mark.parametrize("links", ["1A,,2C 2C,Game,", "1A,,3B 3B,,2C 2C,Game,", "1A,,2C 2C,Game,1A"])
def test_twins_are_one_problem_under_the_id_with_a_title(links):
    data = assemble([solves("u,1A v,2C")], problems=problems(f"problem,title,same_as {links}"))
    assert solved(data) == {"u": ["2C"], "v": ["2C"]}
    assert (len(data.catalogue), data.catalogue.index["1A"]) == (1, 0)


def test_namesakes_stay_two_and_an_unsolved_problem_stays_listed():
    data = assemble([solves("u,a")], problems=problems("problem,title a,Game b,Game"))
    assert data.history.solver_counts(len(data.catalogue)).tolist() == [1, 0]


@given(st.permutations(["p,late,300", "p,b,100", "p,a,100", "p,0,"]))
def test_a_problem_in_several_contests_belongs_to_the_earliest(rows):
    catalogue = catalogue_of(problems("problem,contest,released " + " ".join(rows)))
    assert (list(catalogue.contest), list(catalogue.released)) == (["a"], [100])


def test_a_later_table_overrides_only_what_it_fills():
    wide = read_solves(table("problem,label,u a,1,1 b,2,0 c,3,0"))
    later = problems("problem,title,label,same_as a,A,10, b,B,20, twin,,,b", "problem,title,label a,New, twin,,200")
    catalogue = assemble([wide], problems=later).catalogue
    assert (list(catalogue.title), list(catalogue.label)) == (["New", "B", ""], [10, 200, 3])


def test_an_id_that_lost_its_zeros_is_kept_apart_and_reported():
    data = assemble([solves("u,1")], problems=problems("problem 0001"))
    assert list(data.catalogue.ids) == ["0001", "1"]
    assert noted(data, "such as '0001' and '1'")


@pytest.mark.parametrize(
    ("logs", "first_try"),
    [
        (["u,p,WA,1 u,p,AC,2 u,p,WA,3"], FAILED),
        (["u,p,WA,2 u,p,AC,1"], ACCEPTED),
        (["u,p,AC,1 u,p,WA,1"], FAILED),
        (["u,p,CE,1 u,p,AC,2"], UNJUDGED),
        (["u,p,WA u,p,AC"], UNJUDGED),
        (["u,p,WA, u,p,AC,1"], UNJUDGED),
        (["u,p,AC,1"], ACCEPTED),
        (["u,p,AC,1", "u,p,WA,2"], ACCEPTED),
        (["u,p", "u,p,AC,1", "u,p,AC,1 u,p,WA,2"], ACCEPTED),
    ],
)
def test_repeated_attempts_are_one_solve_with_a_first_try_where_the_log_tells(logs, first_try):
    history = assemble([solves(rows) for rows in logs]).history
    assert (history.solved.tolist(), history.first_try.tolist()) == ([True], [first_try])


def test_until_keeps_the_whole_day_and_nothing_later():
    tables = [solves("ann,a,AC,2020-01-31T23:59:59 ann,b,AC,2020-02-01 bob,x,AC,2020-02-01")]
    listed = problems("problem,released,same_as a,2020-01-01, b,, c,2020-02-01, d,,c")
    data = assemble(tables, problems=listed, until=parse_day_end("2020-01-31"))
    assert solved(data) == {"ann": ["a"]}
    assert (data.catalogue.index, data.history.last_time.tolist()) == ({"a": 0, "b": 1}, [1580515199])
    assert noted(data, "2 submissions after 2020-01-31, and 1 user")


@pytest.mark.parametrize(("rows", "cause"), [("u,p", "has no times"), ("u,p,AC,1 v,q,AC,", "1 row.*'v' on 'q'")])
def test_until_needs_times(rows, cause):
    with pytest.raises(InputError, match=cause):
        assemble([solves(rows)], until=5)


def test_wide_and_long_give_the_same_data():
    wide = assemble([read_solves(table("problem,Bob,ann,ANN p2,1,,1 p1,0,1,1"))])
    long = assemble([solves("ann,p1 ANN,p1 ANN,p2 Bob,p2")])
    np.testing.assert_equal(asdict(wide) | {"notes": ()}, asdict(long) | {"notes": ()})


def test_newcomers_are_laid_on_the_known_catalogue():
    known = catalogue_of(problems("problem,same_as 0001, 1A, 2C,1A ab, AB,"))
    data = assemble([solves("u,1,AC,1 u,2c,AC,2 u,Ab,AC,3 v,new,AC,4 v,new,WA,5")], known=known)
    assert data.catalogue is known
    assert solved(data) == {"u": ["0001", "1A"], "v": []}
    assert data.history.last_time.tolist() == [START + 3, START + 5]
    assert noted(data, "Left out 3 rows on 2 problems")
    assert solved(assemble([solves("v,new")], known=known)) == {"v": []}


def test_describe_adds_and_drops_no_entry():
    bank = catalogue_of(problems("problem,label,contest 0001,5,x 1A,,y 2C,,z 9Z,,z"))
    told = problems("problem,title,label,same_as 1,QQ,7, 1A,Game,8, 2C,,,1A 3D,,,9Z other,Other,1,")
    described = describe(bank, told)
    assert (list(described.ids), list(described.contest)) == (list(bank.ids), list(bank.contest))
    assert list(described.title) == ["QQ", "Game", "Game", ""]
    np.testing.assert_equal(described.label, [5, 8, 8, np.nan])
    assert described.twins == {"1": "0001", "2C": "1A", "3D": "9Z"}


def test_every_submission_is_kept_once_though_files_overlap():
    rows = assemble([solves("u,p,CE,1 u,p,AC,2 u,p,WA,3"), solves("u,p,WA,3 u,p,AC,4")]).history.submissions
    assert rows.outcome.tolist() == [UNJUDGED, ACCEPTED, FAILED, ACCEPTED]


def test_teams_solves_bring_in_no_user_and_no_problem():
    teams = [("ANN", "q", START + 2), ("ann", "p", START + 3), ("ann", "new", START), ("zoe", "p", START)]
    tables = [replace(solves("ann,p,AC,1 bob,q,WA,1"), team_solves=team_solves_of(teams))]
    data = assemble(tables)
    assert (solved(data), len(data.catalogue)) == ({"ann": ["p", "q"], "bob": []}, 2)
    assert noted(data, "Counted 1 solve made in a team")
    assert solved(assemble(tables, until=START + 1)) == {"ann": ["p"], "bob": []}


def test_entries_that_turn_out_to_be_twins_become_one_with_the_rounds_of_both():
    apart = assemble([solves("u,2C,AC,1 v,1A,WA,1 v,2C,gave-up,2")], problems=problems("problem,contest 1A,1 2C,2"))
    catalogue = describe(apart.catalogue, problems("problem,same_as 2C,1A"))
    assert [rounds.split(ROUND_SEPARATOR) for rounds in catalogue.rounds] == [["1", "2"], [""]]
    moved = on_main_entries(apart.history, catalogue)
    assert (moved.problem.tolist(), moved.marks.problem.tolist()) == ([0, 0], [0])
    assert moved.submissions.round.tolist() == ["2", "1"]
    newcomer = assemble([solves("u,2C,AC,1")], known=catalogue).history
    assert (newcomer.problem.tolist(), newcomer.submissions.round.tolist()) == ([0], ["2"])


submissions = st.tuples(
    st.sampled_from(["ann", "Ann", "bob", "Cy"]),
    st.sampled_from(["p", "q", "r"]),
    st.sampled_from(["AC", "WA", "CE"]),
    st.integers(START, START + 4),
)


@given(st.lists(submissions, max_size=30), st.randoms())
def test_any_log_in_any_order_matches_a_plain_loop(rows, random):
    rows = [*rows, ("dee", "p", "WA", START)]
    tries = defaultdict(list)
    for user, problem, verdict, time in rows:
        tries[user.lower(), problem].append((time, {"CE": UNJUDGED, "WA": FAILED, "AC": ACCEPTED}[verdict]))
    expected = [
        (*pair, *min(own), min((time for time, outcome in own if outcome == ACCEPTED), default=np.nan))
        for pair, own in sorted(tries.items())
    ]

    def assembled(rows):
        return assemble([read_solves(pd.DataFrame(rows, columns=["user", "problem", "verdict", "time"]))])

    data = assembled(rows)
    history = data.history
    users, ids = [user.lower() for user in history.users[history.user]], data.catalogue.ids[history.problem]
    found = zip(users, ids, history.first_time, history.first_try, history.solve_time, strict=True)
    np.testing.assert_equal(list(found), expected)
    np.testing.assert_equal(history.solved, np.isfinite(history.solve_time))
    with mock.patch.object(log, "_BLOCK_ROWS", 3):
        np.testing.assert_equal(asdict(assembled(random.sample(rows, len(rows)))), asdict(data))


def test_the_published_table_has_nine_doubled_handles_and_eight_relays(real_data):
    data = assemble([read_solves(real_data / "aoj-2017" / "named.csv")])
    assert (len(data.history), len(data.catalogue)) == (1000 - 9 - 8, 608)


def test_every_verdict_in_a_real_log_is_known(real_data):
    path = real_data / "codeforces-2019" / "submissions.csv.gz"
    accepted = pd.read_csv(path).query("verdict == 'AC'").drop_duplicates(["user", "problem"])
    assert assemble([read_solves(path)]).history.solved.sum() == len(accepted)
