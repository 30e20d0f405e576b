"""A fit's marks stay with its log, wherever the file goes and whatever else takes its name."""

import shutil

import numpy as np
import pandas as pd
import pytest

import ojskill
from ojskill import tables
from ojskill.assemble import assemble
from ojskill.common.constants import DAY
from ojskill.fits.identity import continues, sample_of

START = 1_700_006_400  # a midnight


def class_log(seed, students=20, problems=24):
    """Every class has the same seat numbers, problems and timetable, and solves about three problems in four."""
    rng = np.random.default_rng(seed)
    user, problem = np.divmod(np.arange(students * problems), problems)
    solved = rng.logistic(size=len(user)) < 2.5 + rng.normal(size=students)[user] - problem / 10
    time = START + 2 * problem * DAY + rng.integers(DAY, size=len(user))
    return pd.DataFrame({"user": [f"s{n}" for n in user], "problem": [f"p{n}" for n in problem], "time": time})[solved]


def first_half(log):
    return log[log.problem.str[1:].astype(int) < 12]


def is_same_log(earlier, later):
    earlier, later = (assemble([tables.read_solves(log)]) for log in (earlier, later))
    return continues(later, sample_of(earlier))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("times", ["seconds", "days", "none"])
def test_a_log_is_recognised_when_it_grows_or_is_corrected_and_another_class_is_not(seed, times):
    def recorded(log):
        return {"seconds": log, "days": log.assign(time=log.time // DAY * DAY), "none": log.drop(columns="time")}[times]

    log, other = recorded(class_log(seed)), recorded(class_log(seed + 10))
    corrected = log[~log.user.isin(["s1", "s2", "s3"])].sample(frac=0.97, random_state=seed)
    assert [is_same_log(first_half(log), later) for later in (log, corrected, other)] == [True, True, False]
    assert is_same_log(log, first_half(log)) or times == "none"
    assert not is_same_log(log, first_half(other))
    assert not is_same_log(log, pd.concat([log[log.user == "s0"], other.assign(user="new" + other.user)]))


@pytest.fixture(scope="module")
def logs():
    return {"early": first_half(class_log(0, 8)), "grown": class_log(0, 8), "other": class_log(1, 8)}


@pytest.fixture(scope="module")
def files(logs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fits")
    for name, log in logs.items():
        ojskill.fit(log).save(folder / name)
    return {name: folder / name for name in logs}


@pytest.fixture
def marked(files, tmp_path):
    path = shutil.copy(files["early"], tmp_path / "class.nc")
    ojskill.load(path).mark("s3", "p1", "helped")
    return path


def count(path):
    return len(ojskill.load(path).marks("s3"))


def test_equal_data_give_equal_files(logs, files, tmp_path):
    ojskill.fit(logs["early"][::-1]).save(tmp_path / "again.nc")
    assert (tmp_path / "again.nc").read_bytes() == files["early"].read_bytes()


def test_marks_follow_a_move_and_a_rename_and_a_namesake_cannot_clear_them(marked, files, tmp_path):
    renamed = marked.rename(tmp_path / "spring.nc")
    ojskill.load(files["other"]).save(marked)
    ojskill.load(marked).mark("s3", "p1", "clear")
    assert (count(marked), count(renamed)) == (0, 1)


@pytest.mark.parametrize(("log", "kept"), [("grown", 1), ("other", 0)])
@pytest.mark.parametrize("way", ["moved and written over", "deleted and made again", "built on"])
def test_only_a_refit_of_the_same_log_keeps_them(marked, logs, files, tmp_path, way, log, kept):
    path = marked if way == "deleted and made again" else tmp_path / "new.nc"
    fit = ojskill.fit(logs[log], from_=marked) if way == "built on" else ojskill.load(files[log])
    marked.rename(path if way == "moved and written over" else tmp_path / "backup.nc")
    fit.save(path)
    assert count(path) == kept
    ojskill.load(path).mark("s3", "p1", "clear")
    assert count(path) == 0
