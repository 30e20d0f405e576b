"""Handles as people paste them, and those that AtCoder does not confirm."""

import json

import pandas as pd
import pytest

import ojskill
from tests.cli.running import rows, run
from tests.judges.fake import OUTAGE_PAGE
from tests.web.people import CONTESTS, fill

PASTED = ["@ann", "https://codeforces.com/profile/ann", "\uff41nn", "ann,", "“ann”", "an\u200bn"]
ODD_NAMES = ["@bob", "Lee, Cy", "Dee Ito", "\uff45ve"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("handles"), ["ann", "bob", *ODD_NAMES]
    log = [(name, f"{number:04}") for count, name in enumerate(names, 2) for number in range(count)]
    pd.DataFrame(log, columns=["user", "problem"]).to_csv(folder / "log.csv", index=False)
    ojskill.fit(folder / "log.csv").save(folder / "fit.nc")
    return folder


@pytest.fixture(params=["a saved fit", "--solved"])
def source(request, files):
    return [files / "fit.nc"] if request.param == "a saved fit" else ["aoj", "--solved", files / "log.csv"]


def test_a_pasted_handle_finds_its_user(source):
    for text in PASTED:
        assert list(rows("users", *source, text).user) == ["ann"]
    assert set(rows("recommend", *source, "@ann、\uff42ob", "--level", "any").user) == {"ann", "bob"}


def test_a_name_that_is_really_held_is_found_as_typed_and_a_mistyped_one_stays_whole(source):
    for name in ODD_NAMES:
        assert json.loads(run("users", *source, name, "--format", "json").stdout)[0]["user"] == name
    assert "no user 'Dee Itoo' here. Did you mean 'Dee Ito'" in run("users", *source, "Dee Itoo", status=1).stderr


def test_marks_python_and_a_table_without_users_read_handles_alike(files):
    run("mark", files / "fit.nc", "@ann", "0005", "skip")
    assert list(rows("marks", files / "fit.nc", "“ann”").user) == ["ann"]
    bank, mine = ojskill.load("aoj"), pd.DataFrame({"problem": ["0001"]})
    assert [bank.users(text, solved=mine).user[0] for text in ("@ann", "Ann Lee")] == ["ann", "Ann Lee"]


@pytest.fixture
def atcoder(serve):
    """AtCoder Problems answers, and atcoder.jp does not."""
    fake = fill(serve("atcoder"), CONTESTS["atcoder"])
    fake.fault = lambda request: OUTAGE_PAGE if request.path.startswith(("/users/", "/home")) else None
    return fake


def test_an_unconfirmed_handle_gets_first_picks_and_no_skill(atcoder):
    picks = run("recommend", "atcoder", "alcie")
    assert picks.stdout.startswith("alcie: no skill yet")
    assert "  1. " in picks.stdout
    assert picks.stderr.count("did not confirm") == 1
    for command in ("users", "progress"):
        assert "did not confirm" in run(command, "atcoder", "alcie", status=1).stderr
    assert "did not confirm" in run("fetch", "atcoder", "alcie").stderr


def test_an_unconfirmed_handle_is_left_out_of_a_club_until_it_submits(atcoder):
    bank = ojskill.load("atcoder")
    with_typo = bank.recommend("alice", "bob", "alcie", ladder=True)
    pd.testing.assert_frame_equal(with_typo, bank.recommend("alice", "bob", ladder=True))
    assert any("'alcie'" in note and "did not confirm" in note for note in with_typo.attrs["notes"])
    atcoder.submit("alcie", "abc200_a")
    assert set(bank.users("alice", "alcie").user.str.lower()) == {"alice", "alcie"}


def test_a_confirmed_newcomer_is_a_member_and_is_not_doubted(atcoder):
    atcoder.fault = lambda request: None
    atcoder.add_user("newcomer")
    users = run("users", "atcoder", "alice", "newcomer")
    assert ("newcomer" in users.stdout, "spelling" in users.stderr) == (True, False)
