from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ojskill.assemble import assemble
from ojskill.common.options import LEVELS
from ojskill.data import Dataset
from ojskill.errors import InputError
from ojskill.model.uptake import Uptake
from ojskill.recommend import Candidates, Request, choose
from ojskill.tables import read_aliases, read_problems, read_solves
from tests.recommend.world import DAY, Rasch, catalogue_of, history_of

SIZE = 240
TAGS = np.array(["dp", "Graphs|dp", "math", ""] * (SIZE // 4), dtype=object)
CATALOGUE = catalogue_of(SIZE, per_contest=8, tags=TAGS)
DIFFICULTY = np.random.default_rng(0).permutation(np.linspace(-4, 4, SIZE))
CHANCE = 1 / (1 + np.exp(DIFFICULTY))  # at skill 0
MODERATE = np.flatnonzero(np.abs(CHANCE - 0.5) <= 0.15)

seeds = st.integers(0, 2**32)
solve_lists = st.lists(st.integers(0, SIZE - 1), unique=True, max_size=60)
groups = st.lists(st.tuples(solve_lists, st.floats(-3, 3)), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def uptake():
    """Fitted to users who each keep to the first or the second half of the catalogue."""
    rng, half = np.random.default_rng(1), SIZE // 2
    solves = [list(rng.permutation(half)[:40] + half * (user % 2)) for user in range(150)]
    return Uptake.fit(Dataset(CATALOGUE, history_of(solves)))


@pytest.fixture(scope="module")
def ask(uptake):
    def ask(*solves, skills=None, levels=DIFFICULTY, width=0.1, solvers=50, offered=True, log=None, **request):
        history = history_of(solves or [[]], **(log or {}))
        posterior = Rasch(np.zeros(len(history)) if skills is None else np.array(skills), levels, width)
        counts, offered = np.broadcast_to(solvers, SIZE), np.broadcast_to(offered, SIZE)
        candidates = Candidates(Dataset(CATALOGUE, history), posterior, uptake, counts, offered)
        return choose(candidates, np.arange(len(history)), Request(**request))

    return ask


@given(groups, st.floats(0.01, 0.99), st.integers(1, 30), seeds)
def test_picks_are_all_that_is_asked_for_or_all_that_fit(ask, group, chance, count, seed):
    solves, skills = zip(*group, strict=True)
    picks = ask(*solves, skills=skills, chance=chance, count=count, seed=seed)
    chances = 1 / (1 + np.exp(DIFFICULTY - np.array(skills)[:, None]))
    fitting = set(np.flatnonzero(np.abs(chances.mean(axis=0) - chance) <= 0.15)).difference(*solves)
    assert set(picks.problems) <= fitting
    assert len(set(picks.problems)) == len(picks.reasons) == min(count, len(fitting))
    np.testing.assert_allclose(picks.chances, chances[:, picks.problems])
    assert any("the judge has" in note for note in picks.notes) == (len(fitting) < count)


@given(solve_lists, st.floats(-1, 1), seeds, st.booleans())
def test_harder_levels_never_give_easier_lists(ask, solves, skill, seed, ladder):
    lists = [
        np.sort(DIFFICULTY[ask(solves, skills=[skill], chance=LEVELS[level], seed=seed, ladder=ladder).problems])
        for level in ("easy", "moderate", "hard")
    ]
    for easier, harder in pairwise(lists):
        assert (easier <= harder).all() if ladder else easier.max() < harder.min()


@given(seeds, st.integers(2, 12))
def test_a_ladder_climbs_evenly(ask, seed, count):
    picks = ask([1, 2], [3], skills=[-0.5, 0.5], ladder=True, seed=seed, count=count)
    mean = picks.chances.mean(axis=0)
    assert (np.diff(mean) < 0).all()
    np.testing.assert_allclose(mean, np.linspace(0.8, 0.2, count), atol=0.05)


def test_any_is_the_plain_take_up_order_even_without_difficulties(ask, uptake):
    solves, unrated = [3, 9, 27], np.full(SIZE, np.nan)
    scores = uptake.scorer(Dataset(CATALOGUE, history_of([solves])), unrated)(0, 3 * DAY)
    expected = [problem for problem in np.argsort(-scores) if problem not in solves][:10]
    for seed in (0, 1):
        picks = ask(solves, levels=unrated, chance=None, seed=seed)
        assert list(picks.problems) == expected
        assert all(reason and "%" not in reason for reason in map(str, picks.reasons))
    assert not len(ask(solves, levels=unrated).problems)


def test_the_band_prefers_what_the_user_takes_up(ask):
    assert (ask(list(range(0, 120, 12)), count=5).problems < 120).all()
    assert (ask(list(range(120, 240, 12)), count=5).problems >= 120).all()


def test_the_seed_alone_changes_the_list(ask):
    first, again, other = (list(ask([5, 6], seed=seed).problems) for seed in (0, 0, 1))
    assert first == again
    assert set(first) != set(other)


@pytest.mark.parametrize("field", ["contest", "tags"])
def test_lists_spread_over_contests_and_tags(field):
    flat = Uptake.fit(Dataset(catalogue_of(40), history_of([[]])))
    kinds = np.array(list("abcd") * 10, dtype=object)

    def kinds_drawn(catalogue, seed):
        data, posterior = Dataset(catalogue, history_of([[]])), Rasch(np.zeros(1), np.zeros(40))
        candidates = Candidates(data, posterior, flat, np.full(40, 9), np.full(40, True))
        picks = choose(candidates, np.array([0]), Request(count=4, seed=seed))
        return len(set(kinds[picks.problems]))

    told, untold = catalogue_of(40, **{field: kinds}), catalogue_of(40)
    assert np.mean([kinds_drawn(told, seed) - kinds_drawn(untold, seed) for seed in range(60)]) > 0.3


def test_little_known_problems_come_last_and_never_fill_the_list(ask):
    def picks(known):
        rough = np.isin(np.arange(SIZE), MODERATE[known:])
        return ask(solvers=np.where(rough, 1, 50), width=np.where(rough, 6, 0.1))

    assert set(picks(10).problems) == set(MODERATE[:10])
    few = picks(2)
    assert ["rough estimate" in reason for reason in map(str, few.reasons)] == [False] * 2 + [True] * 5
    assert f"{len(MODERATE) - 7} solved by too few" in few.notes[0]


def test_a_club_where_every_problem_is_little_known_gets_a_full_list(ask):
    assert len(ask(solvers=2, width=6).problems) == 10


def test_tags_ignore_case_and_combine(ask):
    assert set(TAGS[ask(tags=["DP", "graphs"], chance=None).problems]) == {"Graphs|dp"}
    assert set(TAGS[ask(tags=["dp"], without_tags=["graphs"], chance=None).problems]) == {"dp"}
    emptied = ask(tags=["dp", "math"])
    assert not len(emptied.problems)
    assert "not tagged 'math'" in emptied.notes[0]
    assert "used up" not in emptied.notes[0]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"tags": ["grpahs"]}, "Did you mean 'graphs'"),
        ({"without_tags": ["zzz"]}, "'dp', 'graphs', 'math'"),
        ({"chance": 50}, "between 0 and 1"),
        ({"chance": float("nan")}, "between 0 and 1"),
        ({"count": 0}, "at least 1"),
        ({"seed": -1}, "from 0 up"),
    ],
)
def test_a_bad_request_names_its_remedy(ask, asked, message):
    with pytest.raises(InputError, match=message):
        ask(**asked)


@pytest.mark.parametrize("chance", [0.5, None])
def test_skipped_and_withheld_problems_are_not_picked(ask, chance):
    picks = ask(offered=np.isin(np.arange(SIZE), MODERATE[:5]), skip=MODERATE[:2], chance=chance)
    assert set(picks.problems) == set(MODERATE[2:5])
    assert "2 skipped" in picks.notes[0]


def test_retry_offers_what_one_failed_and_none_solved(ask):
    picks = ask([1], [2], log={"failures": {0: [2, 3], 1: [4]}}, retry=True, chance=None)
    assert dict(zip(picks.problems, map(str, picks.blind_reasons), strict=True)) == {
        3: "u000 tried it before",
        4: "u001 tried it before",
    }


def test_old_solves_come_back_but_undated_ones_do_not(ask):
    asked = {"solved_before": 2.5 * DAY, "chance": None, "offered": np.arange(SIZE) < 4}
    picks = ask([0, 1, 2, 3], **asked)
    assert set(map(str, picks.blind_reasons)) == {"you solved it on 1970-01-02", "you solved it on 1970-01-03"}
    undated = ask([0, 1, 2, 3], log={"dated": False}, **asked)
    assert not len(undated.problems)
    assert "without a time" in undated.notes[1]


@given(solve_lists, seeds)
def test_reasons_are_true_and_blind_ones_give_nothing_away(ask, solves, seed):
    picks = ask(solves, seed=seed)
    for problem, reason, blind in zip(
        picks.problems, map(str, picks.reasons), map(str, picks.blind_reasons), strict=True
    ):
        assert reason.startswith(f"{CHANCE[problem]:.0%} for you; ")
        assert blind == f"from {CATALOGUE.contest[problem]}"


@pytest.mark.parametrize("solves", [[], [7], [7, 8]])
def test_little_history_gets_a_full_list_and_a_caution(ask, solves):
    picks = ask(solves)
    assert len(picks.problems) == 10
    assert "fewer than 5 solves" in picks.notes[0]


def test_a_band_wears_out_with_a_message(ask):
    solves = []
    for _ in range(5):
        picks = ask(solves)
        assert (np.abs(picks.chances - 0.5) <= 0.15).all()
        assert any("used up" in note for note in picks.notes) == (len(picks.problems) < 10)
        solves += list(picks.problems)
    assert sorted(solves) == list(MODERATE)


def test_each_of_the_last_three_appears_only_at_its_level(ask):
    left = {level: np.abs(CHANCE - LEVELS[level]).argmin() for level in ("easy", "moderate", "hard")}
    solves = [problem for problem in range(SIZE) if problem not in left.values()]
    for level, problem in left.items():
        assert list(ask(solves, chance=LEVELS[level]).problems) == [problem]


@given(
    st.lists(
        st.tuples(st.sampled_from(["new", "NEW", "old"]), st.sampled_from(["1A", "2C", "3A", "4A"])),
        min_size=1,
    )
)
def test_no_pick_is_solved_under_any_spelling_alias_or_twin(rows):
    problems = pd.DataFrame({"problem": ["1A", "2C", "3A", "4A", "5A"], "same_as": ["", "1A", "", "", ""]})
    data = assemble(
        [read_solves(pd.DataFrame(rows, columns=["user", "problem"]))],
        problems=[read_problems(problems)],
        aliases=read_aliases(pd.DataFrame({"user": ["old"], "same_as": ["new"]})),
    )
    size = len(data.catalogue)
    candidates = Candidates(
        data, Rasch(np.zeros(1), np.zeros(size)), Uptake.fit(data), np.full(size, 9), np.full(size, True)
    )
    picks = choose(candidates, np.array([data.history.index["new"]]), Request(count=size))
    solved = {"1A" if problem == "2C" else problem for _, problem in rows}
    assert set(data.catalogue.ids[picks.problems]) == {"1A", "3A", "4A", "5A"} - solved
