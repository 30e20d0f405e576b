"""The joint model's terms. The fit's arrays, a saved fit's names and the simulator's draws follow from these tables.

They stand apart from `model`, so that reading a saved fit does not load autograd.
"""

from typing import Any, NamedTuple

Values = Any
"""Each term and covariate as an attribute, with an entry for each observation. All terms are in logits."""


class Term(NamedTuple):
    """A number that each user, or each problem, has. It is normal around zero, with an sd that is learned."""

    name: str
    guess: float  # of that sd: a round figure from the fits of Codeforces and AOJ
    family: str = ""  # terms of one family share their sd
    learned: bool = True


USER_TERMS = (
    Term("skill", 2.0),  # the one term whose mean is learned too
    Term("activity", 1.0),  # how much they try
    Term("appetite", 0.3),  # how much they skip what is easy for them
    Term("roaming", 1.0),  # how readily they try what is far from all else that they did
    Term("care", 0.4),  # first-try success beyond their skill
    Term("taste_1", 0.5, "taste"),  # with style, these take up era, series and language
    Term("taste_2", 0.5, "taste"),
)
PROBLEM_TERMS = (
    Term("difficulty", 2.5),
    Term("fame", 1.0),  # how readily it is tried
    Term("lure", 0.5),  # how readily it is tried by users who are far from it
    Term("trap", 0.5),  # first-try failure beyond its difficulty
    Term("style_1", 1.0, learned=False),  # only taste times style counts, so one of the two sds is fixed
    Term("style_2", 1.0, learned=False),
)

# The mean and sd of each coefficient that the whole judge shares. They are weak priors around Codeforces' values.
SHARED_TERMS = {
    "activity_mean": (0.0, 1.5),
    "appetite_mean": (0.0, 0.2),
    "distance": (3.0, 2.0),
    "shown_intercept": (-1.5, 2.0),
    "shown_slope": (0.5, 0.5),
    "first_try_intercept": (0.0, 2.0),
    "first_try_slope": (0.3, 0.5),
    "first_try_per_difficulty": (0.3, 0.5),
    "first_try_growth": (0.3, 0.5),
    "in_contest_intercept": (-1.0, 2.0),
    "in_contest_slope": (1.0, 0.5),
    "in_contest_growth": (0.5, 0.5),
}
