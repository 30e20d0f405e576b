"""The joint likelihood, cell by cell, straight from a history. It shares nothing with `evidence` or `kernels`."""

import numpy as np

from ojskill.data import ACCEPTED, UNJUDGED
from ojskill.model.joint import reference
from ojskill.model.joint.terms import FIRST_TRY, IN_CONTEST, SOLVED, UNSOLVED, UNTOUCHED, VISIT_FLOOR


def bernoulli(success, probability):
    return np.log(np.where(success, probability, 1 - probability)).sum()


def log_likelihood(data, index, user, problems, coefficients):
    catalogue, history = data.catalogue, data.history
    entries = history.entries(index)
    touched, solved, first_try = history.problem[entries], history.solved[entries], history.first_try[entries]
    first_time, solve_time = history.first_time[entries], history.solve_time[entries]
    outcome = np.full(len(catalogue), UNTOUCHED)
    outcome[touched] = np.where(solved, SOLVED, UNSOLVED)
    probabilities = reference.outcome_probabilities(user, problems, coefficients)
    cells = np.log(probabilities[outcome, np.arange(len(catalogue))])
    lag = np.log((100 + len(touched)) / (100 + (first_time <= first_time[:, None]).sum(axis=1)))

    total = cells[(catalogue.contest == "") & (catalogue.released <= history.last_time[index])].sum()
    for contest in set(catalogue.contest[touched]) - {""}:
        members = np.flatnonzero(catalogue.contest == contest)
        total += cells[members].sum() - np.log(1 - (1 - VISIT_FLOOR) * probabilities[UNTOUCHED, members].prod())
        here, end = np.isin(touched, members), catalogue.released[members[0]] + 3 * 3600
        if (first_time[here] <= end).any():
            chance = reference.trial_probability(user, problems[members], coefficients, IN_CONTEST, lag[here].max())
            total += bernoulli(np.isin(members, touched[solve_time <= end]), chance)
    judged = solved & (first_try != UNJUDGED)
    chance = reference.trial_probability(user, problems[touched[judged]], coefficients, FIRST_TRY, lag[judged])
    return total + bernoulli(first_try[judged] == ACCEPTED, chance)


def gradient(function, point, step=1e-5):
    slopes = np.zeros(point.shape)
    for where in np.ndindex(point.shape):
        nudge = np.zeros(point.shape)
        nudge[where] = step
        slopes[where] = (function(point + nudge) - function(point - nudge)) / (2 * step)
    return slopes
