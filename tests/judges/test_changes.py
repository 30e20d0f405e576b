"""Handles change hands, judges refuse for a while, and one member fails."""

import sqlite3
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from click.testing import CliRunner

import ojskill
from ojskill.banks.active_users import _choose_users
from ojskill.cli import main
from ojskill.common.constants import UNJUDGED
from ojskill.judges import JUDGES
from ojskill.store.database import connect
from ojskill.store.sqlite import sqlite_uri
from tests.judges.fake import EPOCH, OUTAGE_PAGE, Reply
from tests.judges.refreshed import histories

IDS = {"aoj": "{:04}", "atcoder": "abc{:03}_a", "codeforces": "200A{}"}


def filled(serve, judge, **solves):
    fake = serve(judge)
    for user, count in solves.items():
        for number in range(count):
            fake.submit(user, IDS[judge].format(200 + number))
    return fake


def counts(judge, *handles):
    return histories(judge, handles)[0].user.value_counts().to_dict()


@pytest.mark.parametrize("follows", [False, True])
def test_a_whole_history_follows_a_rename(serve, default_db, follows):
    fake = filled(serve, "codeforces", old=277)
    ojskill.fetch("codeforces", "old")
    fake.rename("old", "new")
    fake.submit("new", "900A")
    if follows:  # whether user.status does is unknown
        fake.fault = lambda request: Reply(fake.answer(request.path, request.query | {"handle": "new"}))
    assert counts("codeforces", "old") == {"old": 278}
    assert counts("codeforces", "new") == {"new": 278}
    with connect(default_db) as database:
        assert set(database.submissions("codeforces").user) == {"new"}


@pytest.mark.parametrize("judge", ["atcoder", "codeforces"])
@pytest.mark.parametrize("seen_under", [(), ("new",)])
def test_a_handle_that_passes_on_has_the_new_owners_history_alone(serve, default_db, judge, seen_under):
    fake = filled(serve, judge, ann=5)
    ojskill.fetch(judge, "ann")
    fake.rename("ann", "new")
    ojskill.fetch(judge, seen_under)
    for second in (EPOCH - 60, EPOCH + 9000):
        fake.submit("ann", IDS[judge].format(300), time=second)
    assert counts(judge, "ann") == {"ann": 2}
    with connect(default_db) as database:
        assert len(database.submissions(judge)) == 7
    assert counts(judge, "new", "ann") == {"new": 5, "ann": 2}


@pytest.mark.parametrize("fetched", [["bob"], ["ann", "bob"]])
def test_a_rename_to_a_handle_that_another_has_left_mixes_no_histories(serve, fetched):
    fake = filled(serve, "codeforces", ann=5, bob=3)
    ojskill.fetch("codeforces", fetched)
    fake.rename("bob", "cy")
    fake.rename("ann", "bob")
    assert [counts("codeforces", handle)[handle] for handle in ("ann", "bob", "cy")] == [5, 5, 3]


def test_a_stranger_gets_no_history_that_was_fetched_under_another_handle(serve):
    fake = filled(serve, "codeforces", ann=5)
    fake.rename("ann", "bob")
    ojskill.fetch("codeforces", "ann")
    fake.rename("bob", "cy")
    fake.submit("bob", "900A")
    assert counts("codeforces", "bob") == {"bob": 1}


def test_a_former_teammate_who_takes_the_handle_is_a_stranger(serve):
    fake = filled(serve, "codeforces", ann=5, bob=2)
    together = fake.submit_as_team(["ann", "bob"], "900A")
    ojskill.fetch("codeforces", "ann")
    fake.rename("ann", "cy")
    together.fields["author"]["members"] = [{"handle": "cy"}, {"handle": "ann"}]
    fake.rename("bob", "ann")
    assert counts("codeforces", "ann") == {"ann": 2}


@pytest.mark.parametrize("judge", ["atcoder", "codeforces"])
def test_a_hidden_submission_does_not_make_its_author_a_stranger(serve, judge):
    fake = filled(serve, judge, ann=5)
    ojskill.fetch(judge, "ann")
    fake.submissions.pop()
    log, notes = histories(judge, "ann")
    assert (len(log), notes) == (5, ())


@pytest.mark.parametrize(("status", "cause"), [(403, "too many requests"), (404, "may pass")])
def test_a_refusal_that_may_pass_gets_one_pause_and_retry(serve, status, cause):
    fake, told = filled(serve, "codeforces", ann=1), []
    fake.fault = lambda request: Reply(b"No", status)
    with pytest.raises(ojskill.ServiceError, match=cause) as error:
        ojskill.fetch("codeforces", top=1, notify=told.append)
    assert (len(fake.requests), "_URL" in str(error.value), "again in 30 s" in told[0]) == (2, False, True)
    fake.fault = lambda request: Reply(b"No", status) if len(fake.requests) == 3 else None
    assert ojskill.fetch("codeforces", top=1).handles == ("ann",)


def test_an_update_asks_for_the_ranking_once(serve, client):
    fake = filled(serve, "codeforces", ann=3, bob=2, cy=1)
    assert len(_choose_users(JUDGES["codeforces"], client("codeforces"), 2)) == 2
    assert len(fake.requests) == 1


def test_a_crash_of_the_judge_is_no_failure(serve):
    serve("codeforces").submit("ann", "4A", "CRASHED")
    assert histories("codeforces", "ann")[0].outcome.tolist() == [UNJUDGED]


def test_atcoder_tells_a_typo_from_a_newcomer(serve):
    fake = filled(serve, "atcoder", ann=1)
    fake.add_user("newcomer")
    log, notes = histories("atcoder", ["ann", "newcomer", "annn"])
    assert (list(log.user.categories), "has no user 'annn'" in notes[0]) == (["ann", "newcomer"], True)


def test_a_group_is_shown_without_those_who_cannot_be_fetched(serve):
    fake = filled(serve, "codeforces", ann=3, bob=2, cy=1)
    fake.fault = lambda request: OUTAGE_PAGE if request.query.get("handle") == "bob" else None
    group = ["bob", "ann", "typo", "cy"]
    users = ojskill.load("codeforces").users(group)
    assert sorted(users.user) == ["ann", "cy"]
    assert "Left out 'bob'" in " ".join(users.attrs["notes"])
    picks = CliRunner().invoke(main, ["recommend", "codeforces", *group])
    assert (picks.exit_code, "'bob'" in picks.stderr, "no user 'typo'" in picks.stderr) == (0, True, True)


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b.db"), "file:////server/share/a%20b.db"),
        (PureWindowsPath(r"C:\data\a.db"), "file:///C:/data/a.db"),
        (PurePosixPath("/data/a?.db"), "file:///data/a%3F.db"),
    ],
)
def test_a_network_drive_is_no_host_to_sqlite(path, uri):
    assert sqlite_uri(path, create=False) == f"{uri}?mode=rw"


def test_sqlite_opens_a_path_that_starts_like_a_network_drive(tmp_path):
    with closing(sqlite3.connect(sqlite_uri(PureWindowsPath(f"/{tmp_path}/a.db"), create=True), uri=True)):
        assert (tmp_path / "a.db").exists()
