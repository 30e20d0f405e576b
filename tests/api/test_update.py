"""`update`, against loopback judges. One replays the real log of AOJ past the end of a bank."""

import errno
import os
import re
import shutil
import time
from dataclasses import replace
from functools import cache

import h5py
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import ojskill
from ojskill import banks
from ojskill.api.inputs import FitFiles
from ojskill.banks import copies
from ojskill.cli import main
from ojskill.common.progress import silent
from ojskill.data import Dataset, History
from ojskill.fits.fitting import fit_dataset
from ojskill.model.uptake import Uptake
from ojskill.store import fitfile
from tests.judges.fake import OUTAGE_PAGE, Reply

pytestmark = pytest.mark.usefixtures("quick_fits")

CUT = pd.Timestamp("2018-01-01", tz="UTC").timestamp()
ESTIMATES = ["problem", "difficulty", "difficulty_low", "difficulty_high"]
IDS = {
    "aoj": [f"{number:04}" for number in range(12)],
    "atcoder": [f"abc{300 + number}_a" for number in range(12)],
    "codeforces": [f"{1900 + number}A" for number in range(12)],
}


@pytest.fixture(autouse=True)
def _own_banks(tmp_path, monkeypatch):
    """An empty data folder, and a folder that stands for that of the bundled banks."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(copies, "bundled_path", lambda judge: tmp_path / f"bundled-{judge}.nc")


def bank_of(log, problems):
    fitted = fit_dataset(FitFiles(problems=problems).dataset(log, silent))
    return banks.distil(fitted, offered=np.ones(len(fitted.catalogue), dtype=bool), judge="aoj", credit="The old bank.")


def difficulties(judge="aoj"):
    return ojskill.load(judge).problems()[ESTIMATES].set_index("problem").sort_index()


def on_offer(judge, user):
    return set(ojskill.load(judge).recommend(user, level="any", n=10_000).problem)


def test_the_real_log_past_a_cut_brings_in_the_newer_problems(real_data, serve):
    folder = real_data / "aoj-2020"
    log = pd.read_csv(folder / "volumes.csv.gz", dtype={"problem": str})
    # The volumes of JAG's and the universities' contests that grew after the cut, and a fifth of their keen solvers.
    log = log[log.problem.between("2700", "2999")]
    counts = log[log.verdict == "AC"].groupby("user").problem.nunique()
    log = log[log.user.isin(counts.index[counts >= 15][::5])].sort_values("time")
    log["user"] = "user" + log.user.astype(str)
    problems = pd.read_csv(folder / "problems.csv", dtype={"problem": str})
    problems = problems[problems.problem.isin(log.problem)]
    past = log[log.time < CUT]
    old = problems.problem.isin(past.problem)
    banks.save(bank := bank_of(past, problems[old]), copies.bundled_path("aoj"))

    fake = serve("aoj")
    for row in problems.itertuples():
        fake.add_problem(row.problem, row.title)
    for row in log.itertuples():
        fake.submit(row.user, row.problem, row.verdict if row.verdict in fake.verdicts else "WA", row.time)
    fake.add_user("newcomer")
    before, newer = difficulties(), set(log.problem[log.verdict == "AC"]) - set(past.problem)
    assert len(newer) > 100
    assert not newer & on_offer("aoj", "newcomer")

    result = CliRunner().invoke(main, ["update", "aoj"], catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "takes about" in result.stderr.splitlines()[0]
    assert on_offer("aoj", "newcomer") == set(before.index) | newer
    regular = log.user.value_counts().index[20]
    assert newer & set(ojskill.load("aoj").recommend(regular, n=30).problem)

    # The reference is a fit of the whole log that knows nothing of the bank.
    after, whole = difficulties(), ojskill.fit(log, problems=problems[old]).problems().set_index("problem")
    for part in (sorted(newer), before.index):
        assert after.difficulty[part].corr(whole.difficulty[part], method="spearman") > 0.9
    width = [(table.difficulty_high - table.difficulty_low)[before.index].median() for table in (before, after)]
    assert width[1] < width[0]

    copy = fitfile.load(copies.copy_path("aoj"))
    assert len(copy.history) == len(copy.posterior.ratings.mean) == 0
    assert not any(user.encode() in copies.copy_path("aoj").read_bytes() for user in log.user.unique()[:20])
    assert np.array_equal(copy.fitted.skill_percentiles, bank.skill_percentiles)
    assert np.array_equal(copy.fitted.uptake.weights, bank.uptake.weights)

    ojskill.update("aoj", reset=True)
    assert difficulties().equals(before)


def ladder(problems, start):
    """Each of eight users fails the problem after their last solve."""
    rows = [
        (f"user{user}", problem, "AC" if step <= user else "WA", start + 600 * (20 * user + step))
        for user in range(8)
        for step, problem in enumerate(problems[: user + 2])
    ]
    return pd.DataFrame(rows, columns=["user", "problem", "verdict", "time"])


@pytest.fixture(scope="module")
def small_bank():
    return bank_of(ladder(IDS["aoj"][:6], 1_500_000_000), None)


@pytest.fixture(scope="module")
def bank_file(small_bank, tmp_path_factory):
    @cache
    def of(judge):
        catalogue = replace(small_bank.catalogue, ids=np.array(IDS[judge][:6], dtype=object))
        bank = replace(small_bank, origin=replace(small_bank.origin, bank_of=judge), catalogue=catalogue)
        banks.save(bank, path := tmp_path_factory.mktemp("bank") / "bank.nc")
        return path

    return of


@pytest.fixture
def site(serve, bank_file):
    """`site("aoj")` has a bank of six problems, and of six more: two solved, one only failed and three untouched."""

    def start(judge):
        shutil.copy(bank_file(judge), copies.bundled_path(judge))
        fake = serve(judge)
        for problem in IDS[judge]:
            fake.add_problem(problem)
        for row in ladder(IDS[judge], int(time.time()) - 5 * 86_400).itertuples(index=False):
            fake.submit(*row)
        fake.add_user("newcomer")
        return fake

    return start


def histories_asked_for(fake):
    return {request.path.rpartition("/")[2] for request in fake.requests if "/submission_records/" in request.path}


@pytest.mark.parametrize("judge", IDS)
def test_solved_problems_get_in_and_the_others_wait_for_a_label(site, judge):
    site(judge)
    ojskill.update(judge)
    assert on_offer(judge, "newcomer") == set(IDS[judge][:8])
    labelled = ojskill.load(judge).problems(problems=pd.DataFrame({"problem": IDS[judge][8:9], "label": 1000}))
    assert IDS[judge][8] in set(labelled.problem)


def test_updates_in_steps_give_what_one_gives_and_a_fit_builds_on_the_copy(site):
    fake = site("aoj")
    ojskill.update("aoj", users=3)
    fake.submit("user7", "0008", time=time.time())
    ojskill.update("aoj")
    in_steps = difficulties()
    assert re.search(
        r"The old bank. This copy was updated on 2\S+ with the histories of 8 users.", ojskill.load("aoj").notes[0]
    )
    for file in copies.copy_path("aoj").parent.iterdir():
        file.unlink()
    ojskill.update("aoj")
    assert difficulties().equals(in_steps)

    built_on = ojskill.fit(ladder(IDS["aoj"], 1_600_000_000).query("user < 'user4'"), from_="aoj")
    pd.testing.assert_frame_equal(built_on.problems()[ESTIMATES].set_index("problem").sort_index(), in_steps)


def test_an_update_in_the_same_second_as_the_last_still_fetches(site, monkeypatch):
    fake, now = site("aoj"), time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    ojskill.update("aoj")
    fake.submit("user7", "0008", time=now)
    ojskill.update("aoj")
    assert "0008" in difficulties().index


def test_an_older_catalogue_hides_no_new_problem_and_the_default_database_gains_no_stranger(site, default_db):
    fake = site("aoj")
    fake.problems["0007"].listed = False
    ojskill.fetch("aoj")
    fake.problems["0007"].listed, fake.problems["0006"].listed = True, False
    ojskill.update("aoj")
    picks = ojskill.load("aoj").recommend(solved=pd.DataFrame({"problem": IDS["aoj"][:6]}), level="any")
    assert list(picks.title) == ["Task 0007"]
    with pytest.raises(ojskill.InputError, match="holds no submissions"):
        ojskill.fit(default_db)


def test_a_bank_that_saw_no_practice_learns_what_is_taken_up(site):
    site("atcoder")
    bank = fitfile.load(path := copies.bundled_path("atcoder")).fitted
    banks.save(replace(bank, uptake=Uptake.fit(Dataset(bank.catalogue, History.empty()))), path)
    copy = fitfile.load(ojskill.update("atcoder").bank).fitted
    assert (np.diff(copy.uptake.traits.popularity[:, 0]) < 0).all()  # each step of the ladder has one solver fewer


def test_half_are_from_the_ranking_and_half_were_seen_lately_and_none_is_a_relay(site):
    fake = site("aoj")
    for problem in IDS["aoj"]:
        fake.submit("vjudge1", problem)
    for user in ("late1", "late2", "late3"):
        fake.submit(user, "0000")
    fake.fault = lambda request: (
        Reply([{"userId": user} for user in ("late1", "vjudge1", "late2")]) if request.path == "/solutions" else None
    )
    ojskill.update("aoj", users=4)
    assert histories_asked_for(fake) == {"user7", "user6", "late1", "late2"}


def test_a_missing_feed_and_a_deleted_user_stop_nothing(site):
    gone = Reply([{"id": 4041, "code": "NOT_FOUND"}], 404)
    site("aoj").fault = lambda request: gone if request.path in ("/solutions", "/users/user3") else None
    assert "AOJ lists users that it no longer has: 'user3'." in ojskill.update("aoj").notes


def test_a_stopped_update_changes_nothing_and_goes_on_with_the_same_users(site):
    fake, said = site("aoj"), []
    fake.fault = lambda request: OUTAGE_PAGE if request.path.endswith("records/users/user4") else None
    with pytest.raises(ojskill.ServiceError, match="goes on where it stopped"):
        ojskill.update("aoj")
    assert banks.path_of("aoj") == copies.bundled_path("aoj")

    fake.fault, fake.requests = lambda request: None, []
    fake.submit("latecomer", "0000")
    ojskill.update("aoj", notify=said.append)
    assert histories_asked_for(fake) == {"user4", "user3", "user2", "user1", "user0", "newcomer"}
    assert "the remaining 6 of 9 active users" in said[0]


def test_half_a_history_is_not_fitted(site):
    fake = site("aoj")
    fake.cap = 5
    fake.fault = lambda request: (
        OUTAGE_PAGE if request.path.endswith("/user6") and request.query.get("page") == "1" else None
    )
    with pytest.raises(ojskill.ServiceError):
        ojskill.update("aoj")
    assert "Fitted 9 submissions by 1 user." in ojskill.update("aoj", users=1).notes


def test_a_full_disk_leaves_the_earlier_copy(site, monkeypatch):
    site("aoj")
    path = ojskill.update("aoj").bank
    earlier, sync = path.read_bytes(), os.fsync

    def full(descriptor):
        if os.fstat(descriptor).st_size > 1000 and list(path.parent.glob(".*.tmp")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ojskill.InputError, match=r"banks.aoj\.nc: No space left"):
        ojskill.update("aoj")
    assert banks.path_of("aoj").read_bytes() == earlier
    assert not list(path.parent.glob(".*.tmp"))


def test_a_damaged_copy_is_refused_and_an_older_one_stays_in_use(site, small_bank):
    site("aoj")
    path = ojskill.update("aoj").bank
    whole, middle = path.read_bytes(), path.stat().st_size // 2
    with h5py.File(path) as file:
        number = file["problem_means/difficulty"].id.get_chunk_info(0).byte_offset
    for damaged in (b"", whole[:middle], whole[:number] + bytes([whole[number] ^ 1]) + whole[number + 1 :]):
        path.write_bytes(damaged)
        with pytest.raises(ojskill.InputError, match=r"is damaged.*`ojskill update aoj`.*--reset"):
            difficulties()
    ojskill.update("aoj")
    assert len(difficulties()) == 8

    banks.save(
        replace(small_bank, origin=replace(small_bank.origin, credit="A newer bank.")), copies.bundled_path("aoj")
    )
    assert len(difficulties()) == 8
    assert CliRunner().invoke(main, ["update", "aoj", "--reset"]).exit_code == 0
    assert len(difficulties()) == 6


def test_a_judge_with_nothing_to_tell_leaves_the_bank(site):
    site("aoj").submissions.clear()
    with pytest.raises(ojskill.ServiceError, match="no active user's submissions"):
        ojskill.update("aoj")
    assert not copies.copy_path("aoj").exists()


@pytest.mark.parametrize(
    ("judge", "options", "cause"),
    [
        ("topcoder", {}, "no judge 'topcoder'"),
        ("aoj", {"users": 0}, "at least one user"),
        ("aoj", {"users": 5, "reset": True}, "takes no --users"),
        ("aoj", {}, "no bank for aoj"),
    ],
)
def test_what_cannot_be_done_is_named(judge, options, cause):
    with pytest.raises(ojskill.InputError, match=cause):
        ojskill.update(judge, **options)
