"""The joint model written out again, cell by cell, from its description. It shares no code with the model."""

import math
from collections import defaultdict

import numpy as np

from ojskill.common.constants import ACCEPTED, UNJUDGED

USER_GUESSES = {"skill": 2.0, "activity": 1.0, "appetite": 0.3, "care": 0.4, "taste_1": 0.5, "taste_2": 0.5}
USER_GUESSES |= {"roaming": 1.0}
PROBLEM_GUESSES = {"difficulty": 2.5, "fame": 1.0, "lure": 0.5, "trap": 0.5, "style_1": 1.0, "style_2": 1.0}
UNTOUCHED, SOLVED, FAILED = range(3)


def nearness(history, problem, other):
    """Shared users, times the log of how many times more they are than chance would give; None without any."""
    first, second = (set(history.user[history.problem == one]) for one in (problem, other))
    both = len(first & second)
    return both * math.log(both * len(history) / (len(first) * len(second))) if both else None


def observations(data, near, *, failures=True):
    """Rows of (user, problem, outcome, covariate, weight) by kind. The covariate is a cell's `far`, or else `lag`."""
    found = defaultdict(list)
    for user in range(len(data.history)):
        for kind, *row in _of_user(data, user, near, failures):
            found[kind].append((user, *row))
    return dict(found)


def _of_user(data, user, near, failures):
    catalogue, history = data.catalogue, data.history
    entry_of = {history.problem[entry]: entry for entry in np.flatnonzero(history.user == user)}
    times = [history.first_time[entry] for entry in entry_of.values()]

    def lag(time):
        return math.log((100 + len(times)) / (100 + sum(not other > time for other in times)))

    for problem, contest in enumerate(catalogue.contest):
        if any(time < catalogue.logged_from[problem] for time in times):
            continue
        entry, opens, closes = entry_of.get(problem), catalogue.released[problem], catalogue.ends[problem]
        solved = entry is not None and history.solved[entry]
        outcome = SOLVED if solved else FAILED if entry is not None and failures else UNTOUCHED
        in_contest = [other for other in entry_of if contest and catalogue.contest[other] == contest]
        opened = any(other != problem for other in in_contest)
        entered = any(opens <= history.first_time[entry_of[other]] <= closes for other in in_contest)
        if opened:
            yield "cell", problem, outcome, 0.0, 0.25 if entered else 1.0
        if not contest and (outcome != UNTOUCHED or not opens > history.last_time[user]):
            yield "cell", problem, outcome, float(not near[user, problem]), 1.0
        if failures and solved and history.first_try[entry] != UNJUDGED:
            yield "first_try", problem, int(history.first_try[entry] == ACCEPTED), lag(history.first_time[entry]), 1.0
        if entered:
            scored = int(solved and history.solve_time[entry] <= closes)
            yield "in_contest", problem, scored, lag(closes), 0.75 if opened else 1.0


def _logistic(logit):
    return 1 / (1 + np.exp(-logit))


def try_rate_and_chance(terms, user, problem, far):
    gap = terms["skill"][user] - terms["difficulty"][problem]
    logit = (terms["activity_mean"] + terms["activity"])[user] + terms["fame"][problem] - terms["distance"] * far
    logit = logit + far * (terms["roaming"][user] + terms["lure"][problem])
    for axis in "12":
        logit = logit + terms[f"taste_{axis}"][user] * terms[f"style_{axis}"][problem]
    logit = logit - (terms["appetite_mean"] + terms["appetite"])[user] * (gap / 2 + np.sqrt(1 + gap * gap / 4))
    return _logistic(logit), _logistic(gap)


def probabilities(kind, terms, user, problem, covariate, *, failures=True):
    """Of each outcome, in order."""
    skill, difficulty = terms["skill"][user], terms["difficulty"][problem]
    if kind == "cell":
        try_rate, chance = try_rate_and_chance(terms, user, problem, covariate)
        solved, shown = (
            try_rate * chance,
            _logistic(terms["shown_intercept"] + terms["shown_slope"] * (skill - difficulty)),
        )
        failed = (try_rate - solved) * shown
        return [1 - solved - failed, solved, failed] if failures else [1 - solved, solved]
    logit = terms[f"{kind}_intercept"] + terms[f"{kind}_slope"] * skill - terms[f"{kind}_growth"] * covariate
    logit = logit - (terms["first_try_per_difficulty"] if kind == "first_try" else 1) * difficulty
    success = _logistic(logit + terms["care"][user] - terms["trap"][problem] if kind == "first_try" else logit)
    return [1 - success, success]


def columns(found):
    return {kind: [np.array(column) for column in zip(*rows, strict=True)] for kind, rows in found.items()}


def log_likelihood(by_kind, terms, *, failures=True):
    """`by_kind` is from `columns`."""
    total = 0.0
    for kind, (user, problem, outcome, covariate, weight) in by_kind.items():
        each = probabilities(kind, terms, user, problem, covariate, failures=failures)
        total = total + np.sum(weight * np.log(sum(value * (outcome == at) for at, value in enumerate(each))))
    return total


def slopes(by_kind, terms):
    """The gradient of `log_likelihood` by each term, worked out by hand, since MCMC needs it thousands of times."""
    found = {name: np.zeros(np.shape(values)) for name, values in terms.items()}
    for kind, (user, problem, outcome, covariate, weight) in by_kind.items():
        index = dict.fromkeys(USER_GUESSES, user) | dict.fromkeys(PROBLEM_GUESSES, problem)
        x = {name: values[index[name]] if name in index else values for name, values in terms.items()}
        if kind == "cell":
            parts = _cell_slopes(x, *try_rate_and_chance(terms, user, problem, covariate), outcome, covariate)
        else:
            parts = _trial_slopes(kind, x, outcome - probabilities(kind, terms, user, problem, covariate)[1], covariate)
        for name, part in parts.items():
            found[name] += np.bincount(index[name], weight * part, len(found[name])) if name in index else weight @ part
    return found


def _cell_slopes(x, rate, chance, outcome, far):
    gap = x["skill"] - x["difficulty"]
    shown, root = _logistic(x["shown_intercept"] + x["shown_slope"] * gap), np.sqrt(1 + gap * gap / 4)
    solved, failed = rate * chance, rate * (1 - chance) * shown
    # Each outcome's residual, less what the untouched cells take back from it.
    untouched = (outcome == UNTOUCHED) / (1 - solved - failed)
    of_solved, of_failed = (outcome == SOLVED) - untouched * solved, (outcome == FAILED) - untouched * failed
    tries, shows = (of_solved + of_failed) * (1 - rate), of_failed * (1 - shown)
    by_gap = of_solved * (1 - chance) - of_failed * chance + shows * x["shown_slope"]
    by_gap -= tries * (x["appetite_mean"] + x["appetite"]) * (1 / 2 + gap / 4 / root)
    return {
        "skill": by_gap,
        "difficulty": -by_gap,
        "shown_intercept": shows,
        "shown_slope": shows * gap,
        **dict.fromkeys(["activity_mean", "activity", "fame"], tries),
        **dict.fromkeys(["appetite_mean", "appetite"], -tries * (gap / 2 + root)),
        "distance": -tries * far,
        "roaming": tries * far,
        "lure": tries * far,
        **{f"taste_{axis}": tries * x[f"style_{axis}"] for axis in "12"},
        **{f"style_{axis}": tries * x[f"taste_{axis}"] for axis in "12"},
    }


def _trial_slopes(kind, x, residual, lag):
    per = {f"{kind}_intercept": 1, f"{kind}_slope": x["skill"], f"{kind}_growth": -lag}
    per |= {"skill": x[f"{kind}_slope"], "difficulty": -1}
    if kind == "first_try":
        per |= {"difficulty": -x["first_try_per_difficulty"], "first_try_per_difficulty": -x["difficulty"]}
        per |= {"care": 1, "trap": -1}
    return {name: residual * factor for name, factor in per.items()}


def gradient(function, point, step=1e-5):
    slopes = np.zeros(point.shape)
    for where in np.ndindex(point.shape):
        nudge = np.zeros(point.shape)
        nudge[where] = step
        slopes[where] = (function(point + nudge) - function(point - nudge)) / (2 * step)
    return slopes
