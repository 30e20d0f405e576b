"""Score and Fisher information of the joint model. reference.py states the same likelihood in plain NumPy.

A user's cells are copied into the rows of one scratch array, so that every long loop runs over
consecutive float32 values and vectorises. An information matrix is packed: its lower triangle, row by row.
These functions share one file because numba does not notice when a callee in another file changes.
"""

import math

import numpy as np

from ojskill.data import Floats, Ints
from ojskill.model.compiled import inlined, kernel, subroutine
from ojskill.model.joint.terms import (
    ACTIVITY,
    APPETITE,
    CARE,
    DIFFICULTY,
    FAME,
    FIRST_TRY,
    IN_CONTEST,
    INTERCEPT,
    PER_DIFFICULTY,
    PER_LAG,
    PER_SKILL,
    PROBLEM_TERMS,
    SHOWN,
    SKILL,
    SOLVED,
    STYLE,
    TASTE,
    TASTES,
    TRAP,
    UNTOUCHED,
    USER_TERMS,
    VISIT_FLOOR,
    Evidence,
)

single = np.float32
ZERO, HALF, ONE = single(0), single(0.5), single(1)

# Rows of the scratch array. The three predictors of a cell are the logits of trying (TRY), of
# solving (GAP), and of a failed try leaving a submission (SHOW).
(
    _OUTCOME,
    _FAME,
    _GAP,
    _TOUCHED,  # probability of any submission
    _APPETITE_SLOPE,  # d TRY / d GAP
    _SPARE,
    _SCORE_TRY,  # derivatives of the log-probability of the outcome
    _SCORE_GAP,
    _SCORE_SHOW,
    _BLANK_TRY,  # the same, had the cell been untouched
    _BLANK_GAP,
    _BLANK_SHOW,
    _INFO_TRY,
    _INFO_BOTH,
    _INFO_GAP,
    _INFO_SHOW,
    _ONES,  # this row and those after it: d TRY / d (activity, appetite, taste...)
    _HARDNESS,
    _STYLE,
) = range(19)
_ROWS = _STYLE + TASTES


@inlined
def packed(row: int, column: int) -> int:
    return row * (row + 1) // 2 + column


@inlined
def _exp(x: single) -> single:
    """exp(x) = exp(x / 32) ** 32, by Taylor series and squaring, which vectorise as libm's exp does not.

    It saturates at |x| = 16, where float32 can no longer tell a probability from 1.
    """
    x = x if x > single(-16) else single(-16)
    z = (x if x < single(16) else single(16)) * single(1 / 32)
    y = single(1 / 24) + z * (single(1 / 120) + z * single(1 / 720))
    y = ONE + z * (ONE + z * (HALF + z * (single(1 / 6) + z * y)))
    y *= y
    y *= y
    y *= y
    y *= y
    return y * y


@inlined
def _logistic(x: single) -> single:
    return ONE / (ONE + _exp(-x))


@inlined
def _ease(gap: single) -> tuple[single, single]:
    """A smooth max(gap, 0), and its derivative: (gap + sqrt(gap^2 + 4)) / 2."""
    root = np.sqrt(gap * gap + single(4))
    return HALF * (gap + root), HALF * (ONE + gap / root)


@subroutine
def _dot(count: int, a: Floats, b: Floats) -> single:
    total = ZERO
    for j in range(count):
        total += a[j] * b[j]
    return total


@subroutine
def _add_scaled(count: int, total: Floats, factor: single, a: Floats) -> None:
    for j in range(count):
        total[j] += factor * a[j]


@subroutine
def _multiply(count: int, product: Floats, a: Floats, b: Floats) -> None:
    for j in range(count):
        product[j] = a[j] * b[j]


@subroutine
def _load_outcomes(evidence: Evidence, user: int, work: Floats) -> int:
    """Write the outcome of each of the user's cells, and return their number."""
    cells = 0
    for span in range(evidence.span_start[user], evidence.span_start[user + 1]):
        cells += evidence.spans[span, 1] - evidence.spans[span, 0]
    for j in range(cells):
        work[_OUTCOME, j] = UNTOUCHED
    for touch in range(evidence.touch_start[user], evidence.touch_start[user + 1]):
        work[_OUTCOME, evidence.touch_cell[touch]] = evidence.touch_outcome[touch]
    return cells


@subroutine
def _load_term(spans: Ints, source: Floats, row: Floats) -> None:
    # Unsigned indices spare the test for negative ones, which would stop the loop from vectorising.
    cell = np.uint64(0)
    for span in range(len(spans)):
        first, count = np.uint64(spans[span, 0]), np.uint64(spans[span, 1] - spans[span, 0])
        for j in range(count):
            row[cell + j] = source[first + j]
        cell += count


@subroutine
def _score_cells(spans: Ints, cells: int, user: Floats, problems: Floats, shown: Floats, work: Floats) -> None:
    """Fill in each cell's score and information with respect to its predictors.

        t = logistic(activity + fame - appetite * ease(gap) + taste . style)     tried
        c = logistic(gap),  gap = skill - difficulty                             solved, if tried
        r = logistic(intercept + slope * gap)                                    submitted, if failed

        P(solved) = t c        P(unsolved) = t (1 - c) r        P(untouched) = the rest

    The information is the sum over these outcomes of P * score * score'.
    """
    _load_term(spans, problems[DIFFICULTY], work[_GAP])
    _load_term(spans, problems[FAME], work[_FAME])
    skill, activity, appetite = user[SKILL], user[ACTIVITY], user[APPETITE]
    intercept, slope = shown[INTERCEPT], shown[PER_SKILL]
    for k in range(TASTES):
        _load_term(spans, problems[STYLE + k], work[_STYLE + k])
        _add_scaled(cells, work[_FAME], user[TASTE + k], work[_STYLE + k])

    # Two loops, since one would run out of vector registers. The first leaves odds against in the score rows.
    for j in range(cells):
        gap = skill - work[_GAP, j]
        ease, ease_slope = _ease(gap)
        work[_GAP, j], work[_HARDNESS, j], work[_APPETITE_SLOPE, j] = gap, -ease, -appetite * ease_slope
        work[_SCORE_TRY, j] = _exp(appetite * ease - activity - work[_FAME, j])
        work[_SCORE_GAP, j] = _exp(-gap)
        work[_SCORE_SHOW, j] = _exp(-intercept - slope * gap)

    for j in range(cells):
        t = ONE / (ONE + work[_SCORE_TRY, j])
        c = ONE / (ONE + work[_SCORE_GAP, j])
        r = ONE / (ONE + work[_SCORE_SHOW, j])
        not_t, not_c, not_r = t * work[_SCORE_TRY, j], c * work[_SCORE_GAP, j], r * work[_SCORE_SHOW, j]
        fails = not_c * r
        fails_slope = slope * not_r - c  # d log(fails) / d gap
        submits, submits_slope = c + fails, c * not_c + fails * fails_slope
        blank = -t / (not_t + t * not_c * not_r)
        blank_try, blank_gap, blank_show = (
            blank * submits * not_t,
            blank * submits_slope,
            blank * fails * not_r,
        )

        untouched, solved = work[_OUTCOME, j] == single(UNTOUCHED), work[_OUTCOME, j] == single(SOLVED)
        score_try = blank_try if untouched else not_t
        score_gap = blank_gap if untouched else (not_c if solved else fails_slope)
        info_try, info_both = -blank_try * not_t, -blank_gap * not_t
        info_gap = t * (c * not_c * not_c + fails * fails_slope * fails_slope - blank_gap * submits_slope)

        # The gap also acts on trying, through the appetite.
        chain = work[_APPETITE_SLOPE, j]
        work[_SCORE_TRY, j], work[_SCORE_GAP, j] = score_try, score_gap + chain * score_try
        work[_BLANK_TRY, j], work[_BLANK_GAP, j] = blank_try, blank_gap + chain * blank_try
        work[_INFO_TRY, j], work[_INFO_BOTH, j] = info_try, info_both + chain * info_try
        work[_INFO_GAP, j] = info_gap + chain * (info_both + info_both + chain * info_try)
        work[_SCORE_SHOW, j] = blank_show if untouched else (ZERO if solved else not_r)
        work[_BLANK_SHOW, j], work[_INFO_SHOW, j] = blank_show, t * fails * not_r * (not_r - blank_show)
        work[_TOUCHED, j] = t * submits


@subroutine
def _condition_on_visits(spans: Ints, cells: int, work: Floats, information: Floats, blank: Floats) -> None:
    """A visit is seen only if it holds a submission, so divide its likelihood by Z = 1 - (1 - floor) P(none):

        score       += (1 - Z) / Z * b                       b = score of a visit with no submission
        information  = information / Z - (1 - Z) / Z^2 * b b'

    The user's b b' is taken off here. Its weight is left in the spare row, for the problems.
    """
    first = loose = spans[0, 1]
    for span in range(1, len(spans)):
        last = first + spans[span, 1] - spans[span, 0]
        seen = single(VISIT_FLOOR)
        for j in range(first, last):
            seen += work[_TOUCHED, j] * (ONE - seen)
        for j in range(first, last):
            work[_TOUCHED, j] = seen
            work[_SPARE, j] = (ONE - seen) / seen / seen
        blank[SKILL] = _dot(last - first, work[_BLANK_GAP, first:], work[_ONES])
        for k in range(ACTIVITY, USER_TERMS):
            blank[k] = _dot(last - first, work[_BLANK_TRY, first:], work[_ONES + k - ACTIVITY, first:])
        weight = work[_SPARE, first]
        for k in range(USER_TERMS):
            for m in range(k + 1):
                information[packed(k, m)] -= weight * blank[k] * blank[m]
        first = last

    seen_row = work[_TOUCHED, loose:]
    for k in range(3):
        score, blank_score = work[_SCORE_TRY + k, loose:], work[_BLANK_TRY + k, loose:]
        for j in range(cells - loose):
            score[j] += (ONE - seen_row[j]) / seen_row[j] * blank_score[j]
    for k in range(4):
        row = work[_INFO_TRY + k, loose:]
        for j in range(cells - loose):
            row[j] /= seen_row[j]


@subroutine
def _add_cells_to_user(cells: int, work: Floats, score: Floats, information: Floats) -> None:
    score[SKILL] += _dot(cells, work[_SCORE_GAP], work[_ONES])
    information[packed(SKILL, SKILL)] += _dot(cells, work[_INFO_GAP], work[_ONES])
    for k in range(ACTIVITY, USER_TERMS):
        slope = work[_ONES + k - ACTIVITY]
        score[k] += _dot(cells, work[_SCORE_TRY], slope)
        information[packed(k, SKILL)] += _dot(cells, work[_INFO_BOTH], slope)
        _multiply(cells, work[_FAME], work[_INFO_TRY], slope)
        for m in range(ACTIVITY, k + 1):
            information[packed(k, m)] += _dot(cells, work[_FAME], work[_ONES + m - ACTIVITY])


@subroutine
def _spread(spans: Ints, total: Floats, factor: single, row: Floats) -> None:
    """Add `factor` times each cell's value to its problem's total."""
    cell = np.uint64(0)
    for span in range(len(spans)):
        first, count = np.uint64(spans[span, 0]), np.uint64(spans[span, 1] - spans[span, 0])
        for j in range(count):
            total[first + j] += factor * row[cell + j]
        cell += count


@subroutine
def _add_cells_to_problems(
    spans: Ints, cells: int, user: Floats, work: Floats, score: Floats, information: Floats
) -> None:
    for j in range(np.uint64(spans[0, 1]), np.uint64(cells)):
        weight, blank_try, blank_gap = work[_SPARE, j], work[_BLANK_TRY, j], work[_BLANK_GAP, j]
        work[_INFO_TRY, j] -= weight * blank_try * blank_try
        work[_INFO_BOTH, j] -= weight * blank_try * blank_gap
        work[_INFO_GAP, j] -= weight * blank_gap * blank_gap

    _spread(spans, score[DIFFICULTY], -ONE, work[_SCORE_GAP])
    _spread(spans, information[packed(DIFFICULTY, DIFFICULTY)], ONE, work[_INFO_GAP])
    for k in range(FAME, PROBLEM_TERMS):
        slope = ONE if k == FAME else user[TASTE + k - STYLE]
        _spread(spans, score[k], slope, work[_SCORE_TRY])
        _spread(spans, information[packed(k, DIFFICULTY)], -slope, work[_INFO_BOTH])
        for m in range(FAME, k + 1):
            other = ONE if m == FAME else user[TASTE + m - STYLE]
            _spread(spans, information[packed(k, m)], slope * other, work[_INFO_TRY])


@subroutine
def _add_regression(count: int, regressors: int, work: Floats, score: Floats, information: Floats) -> None:
    """Add X' s and X' W X, with X in the rows from _ONES on, and s and W in the SHOW rows."""
    for k in range(regressors):
        score[k] += _dot(count, work[_SCORE_SHOW], work[_ONES + k])
        _multiply(count, work[_FAME], work[_INFO_SHOW], work[_ONES + k])
        for m in range(k + 1):
            information[packed(k, m)] += _dot(count, work[_FAME], work[_ONES + m])


@subroutine
def _score_trials(
    evidence: Evidence, owner: int, user: Floats, problems: Floats, coefficients: Floats, work: Floats
) -> int:
    """Leave a user's trials of one equation in the scratch rows that `_add_regression` reads.

    logit P(success) = intercept + a * skill - b * difficulty - growth * lag  (+ care - trap, for a first try)
    """
    first = evidence.trial_start[owner]
    count = evidence.trial_start[owner + 1] - first
    place, success, lag = (
        evidence.trial_problem[first:],
        evidence.trial_success[first:],
        evidence.trial_lag[first:],
    )
    own = ONE if owner % 2 == FIRST_TRY else ZERO
    skill, per_difficulty, per_lag = user[SKILL], coefficients[PER_DIFFICULTY], coefficients[PER_LAG]
    base = coefficients[INTERCEPT] + coefficients[PER_SKILL] * skill + own * user[CARE]
    for j in range(count):
        work[_ONES + PER_DIFFICULTY, j] = -problems[DIFFICULTY, place[j]]
        work[_GAP, j] = base - own * problems[TRAP, place[j]]
        work[_ONES + PER_SKILL, j], work[_ONES + PER_LAG, j], work[_SCORE_SHOW, j] = (
            skill,
            -lag[j],
            success[j],
        )
    for j in range(count):
        p = _logistic(
            work[_GAP, j] + per_difficulty * work[_ONES + PER_DIFFICULTY, j] + per_lag * work[_ONES + PER_LAG, j]
        )
        work[_SCORE_SHOW, j] -= p
        work[_INFO_SHOW, j] = p * (ONE - p)
    return int(count)


@subroutine
def _add_user(
    evidence: Evidence,
    index: int,
    cells: int,
    user: Floats,
    problems: Floats,
    coefficients: Floats,
    work: Floats,
    own: tuple[Floats, Floats, Floats],
    others: tuple[Floats, Floats, Floats, Floats],
) -> None:
    """Add one user's score and information at one draw to `own`, and to `others` unless those are empty."""
    score, information, blank = own
    problem_score, problem_information, shared_score, shared_information = others
    spans = evidence.spans[evidence.span_start[index] : evidence.span_start[index + 1]]
    _score_cells(spans, cells, user, problems, coefficients[SHOWN], work)
    _condition_on_visits(spans, cells, work, information, blank)
    _add_cells_to_user(cells, work, score, information)
    if problem_score.size:
        _add_cells_to_problems(spans, cells, user, work, problem_score, problem_information)
        _multiply(cells, work[_ONES + PER_SKILL], work[_GAP], work[_ONES])
        _add_regression(cells, PER_SKILL + 1, work, shared_score[SHOWN], shared_information[SHOWN])

    for equation in range(IN_CONTEST + 1):
        owner = 2 * index + equation
        count = _score_trials(evidence, owner, user, problems, coefficients[equation], work)
        per_skill, per_difficulty = coefficients[equation, PER_SKILL], coefficients[equation, PER_DIFFICULTY]
        personal = ONE if equation == FIRST_TRY else ZERO
        residual, weight = (
            _dot(count, work[_SCORE_SHOW], work[_ONES]),
            _dot(count, work[_INFO_SHOW], work[_ONES]),
        )
        score[SKILL] += per_skill * residual
        score[CARE] += personal * residual
        information[packed(SKILL, SKILL)] += per_skill * per_skill * weight
        information[packed(CARE, SKILL)] += personal * per_skill * weight
        information[packed(CARE, CARE)] += personal * weight
        if problem_score.size:
            _add_regression(
                count, len(coefficients[equation]), work, shared_score[equation], shared_information[equation]
            )
            for j in range(count):
                place = evidence.trial_problem[evidence.trial_start[owner] + j]
                residual, weight = work[_SCORE_SHOW, j], work[_INFO_SHOW, j]
                problem_score[DIFFICULTY, place] -= per_difficulty * residual
                problem_score[TRAP, place] -= personal * residual
                problem_information[packed(DIFFICULTY, DIFFICULTY), place] += per_difficulty**2 * weight
                problem_information[packed(TRAP, DIFFICULTY), place] += personal * per_difficulty * weight
                problem_information[packed(TRAP, TRAP), place] += personal * weight


@subroutine
def _draw(mean: Floats, factor: Floats, noise: Floats, draw: Floats) -> None:
    for k in range(len(mean)):
        total = mean[k]
        for m in range(k, len(mean)):
            total += factor[k, m] * noise[m]
        draw[k] = total


@kernel
def sweep(
    evidence: Evidence,
    users: Ints,
    mean: Floats,
    factor: Floats,
    noise: Floats,
    problem_draws: Floats,
    coefficients: Floats,
    own: tuple[Floats, Floats],
    others: tuple[Floats, Floats, Floats, Floats],
    work: Floats,
) -> None:
    """Sum the score and information of some users, each over their draws.

    `own` receives a row per user: score and information. `others` accumulates the score
    and information of the problems, as (term, place), and of the shared coefficients; pass empty arrays to
    skip those. Draw s of user i meets problem draw `(i * draws + s) % len(problem_draws)`.
    """
    score, information = own
    draws = noise.shape[1]
    user, blank = work[_ROWS, :USER_TERMS], work[_ROWS + 1, :USER_TERMS]
    for i in users:
        cells = _load_outcomes(evidence, i, work)
        for s in range(draws):
            _draw(mean[i], factor[i], noise[i % len(noise), s], user)
            problems = problem_draws[(i * draws + s) % len(problem_draws)]
            _add_user(
                evidence,
                i,
                cells,
                user,
                problems,
                coefficients,
                work,
                (score[i], information[i], blank),
                others,
            )


def scratch(problems: int) -> Floats:
    """The working space of one call to `sweep`."""
    # The odd padding keeps the rows from sharing cache sets.
    work = np.zeros((_ROWS + 2, problems // 32 * 32 + 48), dtype=np.float32)
    work[_ONES] = 1
    return work


@kernel
def draw_problems(mean: Floats, factor: Floats, noise: Floats, draws: Floats) -> None:
    """Fill `draws`, as (draw, term, place), with mean + factor @ noise."""
    for place in range(len(mean)):
        for s in range(len(draws)):
            _draw(mean[place], factor[place], noise[place % len(noise), s], draws[s, :, place])


@kernel
def newton(score: Floats, information: Floats, prior: Floats, step: Floats, factor: Floats) -> None:
    """For each block, with precision P = information + prior = L L':

    factor = inverse(L'), so that factor @ factor' is the covariance;  step = inverse(P) @ score.
    """
    terms = score.shape[1]
    lower = np.empty((terms, terms))
    for i in range(len(score)):
        for k in range(terms):
            for m in range(k + 1):
                rest = information[i, packed(k, m)] + prior[k, m]
                for n in range(m):
                    rest -= lower[k, n] * lower[m, n]
                # Rounding in float32 sums can leave a pivot just short of positive.
                lower[k, m] = math.sqrt(max(rest, 1e-3)) if m == k else rest / lower[m, m]
        for k in range(terms):
            factor[i, k, k] = 1 / lower[k, k]
            whitened = score[i, k] * factor[i, k, k]
            for m in range(k):
                rest = 0.0
                for n in range(m, k):
                    rest -= lower[k, n] * factor[i, m, n]
                factor[i, m, k] = rest / lower[k, k]
                whitened += factor[i, m, k] * score[i, m]
            for m in range(k + 1):
                step[i, m] += factor[i, m, k] * whitened


@kernel
def try_rates(
    users: Ints,
    places: Ints,
    spans: Ints,
    user_draws: Floats,
    problem_draws: Floats,
    shown: Floats,
    rates: Floats,
) -> None:
    """The try rate of each pair, such that times the mean chance it gives the probability of a solve:

        rate = E[t c / Z] / E[c]

    Z is the probability of a submission in the pair's span, the contest that the user is taken to
    open, and 1 if the span is empty. Pairs that share a user and a span should be neighbours.
    """
    seen = np.ones(len(problem_draws), np.float32)
    for pair in range(len(users)):
        first, last = spans[pair, 0], spans[pair, 1]
        fresh = pair == 0 or users[pair] != users[pair - 1] or last != spans[pair - 1, 1]
        solves = chances = ZERO
        for s in range(len(problem_draws)):
            user, problems = user_draws[users[pair], s], problem_draws[s]
            if fresh:
                seen[s] = 1e-20 if last > first else 1
                for place in range(first, last):
                    t, c, r = _cell(user, problems, place, shown)
                    seen[s] += t * (c + (ONE - c) * r) * (ONE - seen[s])
            t, c, _ = _cell(user, problems, places[pair], shown)
            solves += t * c / seen[s]
            chances += c
        rates[pair] = solves / max(chances, solves)


@subroutine
def _cell(user: Floats, problems: Floats, place: int, shown: Floats) -> tuple[single, single, single]:
    """The t, c and r of `_score_cells`, for one cell."""
    gap = user[SKILL] - problems[DIFFICULTY, place]
    logit = user[ACTIVITY] + problems[FAME, place] - user[APPETITE] * _ease(gap)[0]
    for k in range(TASTES):
        logit += user[TASTE + k] * problems[STYLE + k, place]
    return _logistic(logit), _logistic(gap), _logistic(shown[INTERCEPT] + shown[PER_SKILL] * gap)
