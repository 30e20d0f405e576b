"""Saved replies of the judges, and CLICS event feeds."""

import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ojskill.assemble import assemble
from ojskill.errors import InputError
from ojskill.tables import limits, read_solves
from tests.tables.reading import summary

T = 1_600_000_000


def codeforces(number, index, verdict, *members, contest=900):
    return {
        "id": number,
        "creationTimeSeconds": T + number,
        "problem": {"contestId": contest, "index": index, "name": f"Task {index}", "rating": 1400, "tags": ["dp"]},
        "author": {"members": [{"handle": member} for member in members]},
        "verdict": verdict,
    }


def reply(*rows):
    return {"status": "OK", "result": list(rows)}


def atcoder(number, result):
    return {"id": number, "epoch_second": T + number, "problem_id": "abc1_a", "user_id": "ann", "result": result}


def event(kind, **data):
    return {"type": kind, "id": data.get("id"), "data": data}


def feed(*events):
    return "\n".join(map(json.dumps, events)) + "\n\n"


HISTORY = reply(codeforces(2, "A", "OK", "ann"), codeforces(1, "A", "WRONG_ANSWER", "ann"))
CONTEST = [
    event("contest", id="c", name="Autumn cup", start_time="2020-09-13T13:26:40+01", duration="5:00:00"),
    event("judgement-types", id="YES", solved=True),
    event("judgement-types", id="NO", solved=False),
    event("judgement-types", id="CE", solved=False),
    event("problems", id="hills", label="A", name="Hills"),
    event("teams", id="1", name="Owls"),
    event("submissions", id="s", team_id="1", problem_id="hills", time="2020-09-13T12:27:40.250Z"),
    event("judgements", id="j", submission_id="s", judgement_type_id="YES"),
]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(HISTORY),
        json.dumps(HISTORY, indent=2).encode("utf-16"),
        json.dumps(HISTORY["result"]).encode("utf-8-sig"),
        gzip.compress(json.dumps(HISTORY).encode()),
        json.dumps(HISTORY) + json.dumps(HISTORY) + json.dumps(reply()),
        feed(*HISTORY["result"]),
    ],
    ids=["one line", "utf-16", "bare list", "gzip", "pages", "lines"],
)
def test_a_reply_of_codeforces_gives_submissions_and_problems(write, content):
    solves = read_solves(write(content), default_user="you")
    assert (summary(solves), solves.time.tolist()) == ("ann+900A ann-900A", [T + 2, T + 1])
    catalogue = assemble([solves]).catalogue
    assert [*catalogue.title, *catalogue.label, *catalogue.contest, *catalogue.tags] == ["Task A", 1400, "900", "dp"]


def test_a_reply_on_one_line_may_be_longer_than_a_row(write, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100)
    assert len(read_solves(write(json.dumps([atcoder(number, "AC") for number in range(20_000)])))) == 20_000


def test_a_contests_reply_keeps_people_apart_and_teams_out_of_their_skill(write):
    rows = [codeforces(1, "A", "OK", "ann"), codeforces(2, "A", "MOON", "bob"), codeforces(3, "B", "OK", "ann", "cy")]
    solves = read_solves(write(json.dumps(reply(*rows, codeforces(4, "A", "OK", "bob", contest=100_001)))))
    assert (summary(solves), list(solves.user.categories)) == ("ann+900A bob?900A", ["ann", "bob"])
    assert solves.team_solves.to_numpy().tolist() == [["ann", "900B", T + 3], ["cy", "900B", T + 3]]
    assert all(phrase in " ".join(solves.notes) for phrase in ("1 submission in the gym", "'MOON'"))


def test_replies_of_atcoder_problems_and_aoj(write):
    assert summary(read_solves(write(json.dumps([atcoder(1, "3/20 WA"), atcoder(2, "AC")])))) == "ann?abc1_a ann+abc1_a"
    record = {"judgeId": 1, "userId": "ann", "problemId": "0001", "status": 4, "submissionDate": 1000 * T}
    solves = read_solves(write(json.dumps([record])))
    assert (summary(solves), solves.time.tolist()) == ("ann+0001", [T])


def test_a_feed_gives_titles_the_contest_and_its_times(write):
    data = assemble([read_solves(write(feed(*CONTEST)))])
    catalogue = data.catalogue
    assert [*catalogue.title, *catalogue.contest] == ["Hills", "Autumn cup"]
    assert [*catalogue.released, *data.history.solve_time, *catalogue.ends] == [T, T + 60, T + 5 * 3600]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([event("judgements", id="k", submission_id="s", judgement_type_id="NO")], "Owls-hills"),
        ([event("judgements", id="k", submission_id="s", judgement_type_id="NO", valid=False)], "Owls+hills"),
        ([event("judgements", id="k", submission_id="s", judgement_type_id=None)], "Owls+hills"),
        ([event("judgements", id="j", submission_id="s", judgement_type_id="CE")], "Owls?hills"),
        ([{"type": "judgements", "id": "j", "data": None}], "Owls?hills"),
        ([{"type": "submissions", "id": "event9", "op": "delete", "data": {"id": "s"}}], ""),
        ([{"type": "teams", "id": None, "data": [{"id": "1", "name": "x", "display_name": "Larks"}]}], "Larks+hills"),
        ([event("teams", id="2", name="owls")], "Owls (1)+hills"),
        ([event("groups", id="jury", hidden=True), event("teams", id="1", group_ids=["jury"])], ""),
        (
            [
                event("problems", id="hills", max_score=100),
                event("judgements", id="j", submission_id="s", judgement_type_id="YES", score=40),
            ],
            "Owls-hills",
        ),
    ],
)
def test_a_feed_is_read_as_it_stands_after_its_last_event(write, later, expected):
    assert summary(read_solves(write(feed(*CONTEST, *later)))) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"name": "ann", "solved": ["1A"]}', "is JSON, but not AOJ's.*, Codeforces' submissions or"),
        ('[\n"1A",\n"2B"\n]', "is JSON, but not"),
        ("[1001, 1002]", "is JSON, but not"),
        ('{"status": "OK", "result": {"problems": []}}', "is JSON, but not"),
        (f"```json\n{json.dumps(HISTORY, indent=1)}\n```", "JSON that is damaged"),
        ("[]", "lists no submissions"),
        ('{"status": "FAILED", "comment": "handle: not found"}', "refuses the request.*not found"),
        (json.dumps(HISTORY)[:-20], "JSON that is damaged or cut off"),
        (json.dumps([atcoder(1, "AC"), {"id": 2}]), "a record lacks 'problem_id'"),
        ("[" * 51 + "]" * 51, "limit of 50 levels"),
        ("[" * 1_000_000, "limit of 50 levels"),
    ],
    ids=lambda text: text[:25],
)
def test_other_json_is_refused_as_what_it_is(write, text, message):
    with pytest.raises(InputError, match=message):
        read_solves(write(text), default_user="you")


def test_json_past_its_size_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "JSON_BYTES", 100)
    with pytest.raises(InputError, match="limit of 100 bytes of JSON"):
        read_solves(write(json.dumps(HISTORY)))


def test_a_title_in_brackets_is_not_json(write):
    assert summary(read_solves(write("[2024] Results\nuser,problem\nu,p\n"))) == "u+p"


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([HISTORY, CONTEST, [atcoder(1, "AC"), atcoder(2, "WA")]]),
    st.sampled_from([None, "", "x", 0, -1, 1e400, 10**30, True, [], [1], {}, {"id": []}]),
    st.data(),
)
def test_any_value_in_any_place_gives_data_or_a_message(write, sample, value, data):
    document = json.loads(json.dumps(sample))
    holder, key = data.draw(st.sampled_from(list(places(document))))
    holder[key] = value
    with suppress(InputError):
        dataset = assemble([read_solves(write(json.dumps(document)))])
        assert all(isinstance(text, str) for text in [*dataset.history.users, *dataset.catalogue.title])
