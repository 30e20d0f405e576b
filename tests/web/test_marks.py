"""Whose marks a request gets, and who may write one."""

import time

import pytest

import ojskill
from ojskill.api.markbook import MarkBook
from ojskill.fetching import background
from ojskill.web.visits import MOST_MARKS
from tests.web.people import settled_status

PERSON, MARKS = "/data/school/person?user=ann", "/data/school/marks?user=ann"
SHARED = {
    "exposed": ({"exposed": True}, {}),
    "host": ({"hosts": ["judge.invalid"]}, {}),
    "origin": ({"origins": ["https://judge.invalid"]}, {}),
    "forwarded": ({}, {"X-Forwarded-Proto": "https"}),
}


def own_origin(client):
    return {"Origin": str(client.base_url).rstrip("/")}


@pytest.fixture(scope="module")
def failures(school):
    now = int(time.time())
    return [
        {"problem": problem, "time": now + late, "verdict": verdict}
        for problem in school.recommend("ann", level="easy", n=3, fill=True).problem
        for late, verdict in ((-900, "started"), (0, "gave-up"))
    ]


def test_on_ones_own_machine_page_routes_and_python_share_the_marks(client, school, failures):
    before = client.get("/api/school/users/ann").json()["skill"]
    assert client.post(MARKS, json={"add": failures}, headers=own_origin(client)).json() == {"added": 6}
    assert len(school.marks("ann")) == 6
    assert client.get("/api/school/users/ANN").json()["skill"] == pytest.approx(school.users("ann").skill[0], abs=0.01)
    assert school.users("ann").skill[0] < before
    for users in (["ann"], ["ann", "Bo Li"]):
        picks = client.get("/api/school/picks", params={"user": users}).json()
        assert [row["problem"] for row in picks] == list(school.recommend(users).problem)
    school.mark("ann", failures[0]["problem"], "clear")
    assert len(client.get(PERSON).json()["marks"]) == 4


def test_no_other_site_can_write_a_mark(client, failures, marks_file):
    for headers in ({}, {"Origin": "null"}, {"Origin": "https://other.invalid"}, {"Origin": "http://127.0.0.1"}):
        assert client.post(MARKS, json={"add": failures}, headers=headers).status_code == 403
    assert not marks_file.exists()


def test_no_other_site_is_answered_with_the_stored_marks(client, start, fit_file):
    shared = start(fit_file, origins=["https://other.invalid"])
    for method, path in (
        ("POST", "/data/school/marks/saved?user=ann"),
        ("POST", PERSON),
        ("GET", PERSON),
        ("GET", "/data/school/club?user=ann&seed=1&n=3&level=easy"),
        ("GET", "/api/school/users/ann/picks"),
    ):
        for origin, status in {"https://other.invalid": 403, "null": 403, "http://[": 400}.items():
            assert client.request(method, path, headers={"Origin": origin}).status_code == status
        assert client.request(method, path, headers=own_origin(client)).status_code == 200
        assert shared.request(method, path, headers={"Origin": "https://other.invalid"}).status_code == 200
    assert client.post(MARKS, json={}, headers={"Origin": "http://["}).status_code == 400


@pytest.mark.parametrize(("options", "headers"), SHARED.values(), ids=SHARED)
def test_a_shared_server_neither_reads_nor_writes_stored_marks(start, fit_file, marks_file, failures, options, headers):
    marks_file.parent.mkdir(exist_ok=True)
    marks_file.write_bytes(b"Any use of this file would fail.")
    client = start(fit_file, **options)
    client.headers.update(headers | own_origin(client))
    assert client.get("/data/school/status?user=ann").json()["shared"]
    assert client.post(MARKS, json={"add": failures}).status_code == 403
    assert client.post("/data/school/marks/saved?user=ann", json={}).json() == {"text": "user,problem,time,verdict\n"}
    club = "/data/school/club?user=ann&seed=1&n=3&level=easy"
    for path in (PERSON, club, "/api/school/users/ann", "/api/school/users/ann/picks"):
        assert client.get(path).status_code == 200


def test_a_visitors_marks_change_nothing_for_anyone_else(start, fit_file, failures):
    client = start(fit_file, exposed=True)
    plain = client.get(path := f"{PERSON}&seed=1").json()
    helped = [{"problem": id, "time": 1, "verdict": "helped"} for id in plain["solves"]["id"]]
    for marks in (failures, helped):
        own = client.post(path, json={"marks": marks}).json()
        assert own["members"]["median"] < plain["members"]["median"]
        assert own["curves"][0]["weeks"]["median"][-1] == own["members"]["median"][0]
        assert own["picks"] != plain["picks"]
        assert client.get(path).json() == plain


def test_years_of_marks_fit_and_more_are_refused(start, fit_file, failures):
    client = start(fit_file, exposed=True)
    marks = [{**failures[at % 6], "time": failures[0]["time"] - 14_400 * at} for at in range(MOST_MARKS + 1)]
    assert client.post(PERSON, json={"marks": marks[1:]}).json()["record"]["attempts"] == 20
    for body in ({"marks": marks}, {"marks": [{**failures[0], "verdict": "solved"}]}, []):
        assert client.post(PERSON, json=body).status_code == 422


def test_a_file_that_cannot_be_loaded_is_explained(client, failures):
    problem = failures[0]["problem"]
    for text, words in {
        "": "not CSV",
        f"user,problem,time,verdict\nbob,{problem},2024-01-01,skip": "It has those of 'bob'",
        f"user;problem;time;verdict\nann;{problem};;skip": "without a time",
        "user,problem,time,verdict\nann,1198D,2024-01-01,skip": "only unknown problems",
        "\n" * (MOST_MARKS + 2): "Load it in parts",
        "problem" + "\rp" * (MOST_MARKS + 1): "Load it in parts",
        "user,problem,time,verdict\n" + "," * 30_000: "Load it in parts",
        "user,problem,time,verdict\n" + '"\n",' * 7000: "Load it in parts",
        "user,problem,time,verdict\nann,p,1,skip,spare": "not CSV",
        f"user,problem,time,verdict\nann,{problem},{'1' * 30_000},skip": "a cell of over",
    }.items():
        reply = client.post("/data/school/marks/loaded?user=ann", json={"text": text})
        assert (reply.status_code, words in reply.json()["detail"]) == (400, True), reply.text


@pytest.mark.parametrize(("delimiter", "line_end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
def test_marks_load_as_spreadsheets_save_them(client, failures, delimiter, line_end):
    mark = {"user": "ann", **failures[0]}
    text = "\ufeff" + line_end.join(delimiter.join(map(str, row)) for row in (mark, [], mark.values(), []))
    reply = client.post("/data/school/marks/loaded?user=ann", json={"text": text}).json()
    assert reply == {"marks": [mark], "notes": []}


def test_a_damaged_file_of_marks_is_not_named_to_a_visitor(client, marks_file):
    marks_file.parent.mkdir(exist_ok=True)
    marks_file.write_bytes(b"no database" * 500)
    reply = client.get("/api/school/users/ann")
    assert (reply.status_code, "/" in reply.json()["detail"]) == (503, False)


def test_a_watched_history_is_fetched_sooner_but_not_at_every_look(judges, client, monkeypatch):
    def is_fetched(watched):
        return bool(client.get("/data/aoj/status", params={"user": "bob", "watched": watched}).json()["pending"])

    settled_status(client, "aoj", "bob")
    assert not is_fetched(True)
    monkeypatch.setattr(background, "WATCHED_SECONDS", 0)
    assert (is_fetched(False), is_fetched(True)) == (False, True)


def test_a_load_names_the_marks_that_it_leaves_out(client, failures):
    problem = failures[0]["problem"]
    text = f"problem,time,verdict\n{problem},2024-01-01,skip\n{problem},2072-01-01,gave-up\nnothing,2024-01-01,skip"
    reply = client.post("/data/school/marks/loaded?user=ann", json={"text": text}).json()
    assert [mark["verdict"] for mark in reply["marks"]] == ["skip"]
    assert reply["notes"] == [
        f"Left out 1 mark that is dated in the future, on {problem!r}.",
        "Left out 1 mark on an unknown problem: 'nothing'.",
    ]


def test_a_mark_is_removed_under_whichever_of_a_persons_names_it_is_kept(judges, client):
    ojskill.load("aoj").mark("atcoder:alice", "0001", "skip")
    (mark,) = MarkBook.of_judge("aoj", None).of()
    client.get("/api/aoj/users/bob?also=atcoder:alice")
    path = "/data/aoj/marks?user=bob&also=atcoder:alice"
    assert client.post(path, json={"remove": [mark._asdict()]}, headers=own_origin(client)).status_code == 200
    assert ojskill.load("aoj").marks().empty
