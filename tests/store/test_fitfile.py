from pathlib import Path

import h5py
import matplotlib
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import ojskill
from ojskill import InputError
from ojskill.common.options import MODELS
from ojskill.store import fitfile

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module", params=MODELS)
def saved(request, tmp_path_factory):
    judge = ojskill.simulate(model=request.param, users=12, problems=40)
    problems = judge.problems.assign(title="題名", tags="dp|math", same_as=["twin"] + [""] * 39)
    aliases = pd.DataFrame({"user": ["old"], "same_as": ["user01"]})
    fit = ojskill.fit(judge.solves, problems=problems, aliases=aliases, model=request.param)
    path = tmp_path_factory.mktemp("fits") / "fit.nc"
    fit.save(path)
    return fit, path, judge.solves


def test_a_saved_fit_answers_as_before(saved):
    fit, path, solves = saved
    loaded = ojskill.load(path)
    assert loaded.notes == fit.notes
    for ask in (
        lambda fit: fit.users(),
        lambda fit: fit.users(solved=solves),
        lambda fit: fit.problems(),
        lambda fit: fit.summary(all=True),
        lambda fit: fit.predict(solves[["user", "problem"]]),
        lambda fit: fit.recommend("old", tags="dp"),
    ):
        assert_frame_equal(ask(loaded), ask(fit), check_exact=True)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_opens_and_plots_it(saved):
    matplotlib.use("Agg")
    import arviz

    fit, path, _ = saved
    opened = arviz.from_netcdf(path)
    mean = fit.summary().set_index("parameter")["mean"]["skill_location"]
    assert float(opened.posterior["skill_location"].mean()) == pytest.approx(mean, rel=0.02)
    assert arviz.plot_trace(opened, var_names=["skill_location"]) is not None


@pytest.mark.parametrize("model", ["joint", "irt"])
def test_format_1_opens_whole_and_can_be_saved_again(model, tmp_path):
    """The fixtures were fitted to `ojskill.simulate(model=model, users=6, problems=24)`. Never rebuild them."""
    fit = ojskill.load(FIXTURES / f"fit-v1-{model}.nc")
    assert len(fit.problems()) == 24
    assert len(fit.recommend("user1", level="any", n=2)) == 2
    assert np.isfinite(fit.users(solved=pd.DataFrame({"problem": ["p01"]})).skill[0])
    pairs = pd.DataFrame({"user": "user1", "problem": fit.problems().problem})
    assert fit.predict(pairs).eval("chance * try_rate").between(0, 1).all()
    fit.save(tmp_path / "again.nc")
    again = ojskill.load(tmp_path / "again.nc")
    for ask in (ojskill.Fit.users, ojskill.Fit.problems, ojskill.Fit.summary, lambda fit: fit.predict(pairs)):
        assert_frame_equal(ask(again), ask(fit), check_exact=True)


def test_an_irt_fit_of_format_1_gives_its_stored_users():
    users, expected = ojskill.load(FIXTURES / "fit-v1-irt.nc").users(), pd.read_csv(FIXTURES / "fit-v1-irt-users.csv")
    assert list(users) == [*expected, "contest_level", "last_active"]
    assert_frame_equal(users[list(expected)], expected, rtol=5e-6, check_dtype=False)  # the file has six digits
    assert users[["contest_level", "last_active"]].isna().all(axis=None)


def test_a_joint_fit_of_format_1_keeps_its_problems_users_and_solves():
    """The expected difficulties are those that the version which wrote format 1 gave for this fixture."""
    fit = ojskill.load(FIXTURES / "fit-v1-joint.nc")
    expected = pd.read_csv(Path(__file__).with_name("format-1-joint-problems.csv"))
    problems = fit.problems().sort_values("problem", ignore_index=True)
    assert_frame_equal(problems[list(expected)], expected, rtol=0, atol=1e-3, check_dtype=False)
    before = pd.read_csv(FIXTURES / "fit-v1-joint-users.csv")
    assert dict(fit.users()[["user", "solved"]].to_numpy()) == dict(before[["user", "solved"]].to_numpy())


def test_a_bank_that_was_saved_in_format_1_is_still_a_bank(tmp_path):
    path = tmp_path / "bank.nc"
    path.write_bytes((FIXTURES / "fit-v1-joint.nc").read_bytes())
    assert fitfile.load(path).fitted.bank_of == ""
    with h5py.File(path, "r+") as file:
        file.attrs["credit"] = "The aoj bank is fitted to submissions up to 2020-02-08."
    assert fitfile.load(path).fitted.bank_of == "aoj"


def stored_log(path):
    """The submissions behind a stored history, read without ojskill."""
    with h5py.File(path) as file:
        history = file["history"]
        users, ids = history["users"].asstr()[()], file["problems/ids"].asstr()[()]
        entries = pd.DataFrame(
            {name: history[name][()] for name in ("solved", "first_try", "first_time", "solve_time")}
        ).assign(user=np.repeat(users, np.diff(history["start"])), problem=ids[history["problem"][()]])
    first = entries.assign(verdict=entries.first_try.map({1: "AC", 0: "WA", -1: "CE"}), time=entries.first_time)
    later = entries[(entries.solved == 1) & (entries.first_try != 1)]
    return pd.concat([first, later.assign(verdict="AC", time=later.solve_time)])[["user", "problem", "verdict", "time"]]


def test_a_joint_fit_of_format_1_rates_its_users_as_it_rates_newcomers():
    fit, log = ojskill.load(FIXTURES / "fit-v1-joint.nc"), stored_log(FIXTURES / "fit-v1-joint.nc")
    assert_frame_equal(fit.users(), fit.users(solved=log))
    assert_frame_equal(fit.progress("user4"), fit.progress(solved=log[log.user == "user4"]))
    both = ojskill.fit(log, from_=fit).problems().merge(fit.problems(), on="problem", suffixes=("_again", ""))
    assert len(both) == len(fit.problems())
    assert both.difficulty_again.between(both.difficulty_low, both.difficulty_high).all()


def test_damage_anywhere_gives_a_message_or_the_same_answer(tmp_path):
    whole, path = (FIXTURES / "fit-v1-joint.nc").read_bytes(), tmp_path / "damaged.nc"
    expected, refused = ojskill.load(FIXTURES / "fit-v1-joint.nc").users(), 0
    for place in np.linspace(8, len(whole) - 64, 40).astype(int):
        for content in (whole[:place], whole[:place] + bytes(64) + whole[place + 64 :]):
            path.write_bytes(content)
            try:
                fit = ojskill.load(path)
            except InputError:
                refused += 1
            else:
                assert_frame_equal(fit.users(), expected)
    assert refused > 40


@pytest.mark.parametrize("kind", ["text", "scalar"])
def test_one_changed_byte_in_an_id_or_a_coefficient_is_refused(tmp_path, kind):
    path = tmp_path / "fit.nc"
    ojskill.load(FIXTURES / "fit-v2-joint.nc").save(path)
    content = bytearray(path.read_bytes())
    with h5py.File(path) as file:
        scalar = next(variable for variable in file["coefficients"].values() if variable.shape == ())
        place = content.index(file["problems/ids"][0]) if kind == "text" else scalar.id.get_offset()
    content[place] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        ojskill.load(path)


def test_a_newer_foreign_or_missing_file_is_named(tmp_path):
    path = tmp_path / "fit.nc"
    with pytest.raises(InputError, match="Cannot read"):
        ojskill.load(path)
    path.write_text("user,problem\n")
    with pytest.raises(InputError, match="is not a fit"):
        ojskill.load(path)
    with h5py.File(path, "w") as file:
        file.attrs["ojskill_format"] = fitfile.FORMAT_VERSION + 1
    with pytest.raises(InputError, match="Upgrade ojskill"):
        ojskill.load(path)


def test_another_programs_netcdf_file_is_never_replaced(tmp_path):
    with h5py.File(tmp_path / "other.nc", "w") as file:
        file["rainfall"] = [1, 2, 3]
    with pytest.raises(InputError, match="left alone"):
        ojskill.load(FIXTURES / "fit-v1-joint.nc").save(tmp_path / "other.nc")
