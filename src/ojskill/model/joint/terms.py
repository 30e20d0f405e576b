"""Where each term of the joint model stands in its vector. docs/joint-model.md gives the formulas.

The kernels freeze these numbers into their cached machine code: after changing one, delete `__pycache__`.
"""

from typing import NamedTuple

from ojskill.data import Floats, Ints

TASTES = 4

SKILL, CARE, ACTIVITY, APPETITE, TASTE = range(5)
USER_TERMS = TASTE + TASTES

DIFFICULTY, TRAP, FAME, STYLE = range(4)
PROBLEM_TERMS = STYLE + TASTES

# The shared coefficients have a row for each side equation, and a column for each regressor.
FIRST_TRY, IN_CONTEST, SHOWN = range(3)
EQUATIONS = 3
INTERCEPT, PER_SKILL, PER_DIFFICULTY, PER_LAG = range(4)
REGRESSORS = 4

UNTOUCHED, SOLVED, UNSOLVED = range(3)

# A visit's likelihood is divided by its chance of holding a submission, raised to at least this. With no
# floor, solving one problem of a contest far above one's level would look no less likely than any other visit.
VISIT_FLOOR = 0.05


class Evidence(NamedTuple):
    """What some users did, with problems numbered as in `Layout`.

    The cells that count for user i are the problems in `spans[span_start[i]:span_start[i + 1]]`.
    The first span holds problems outside any contest, and each later one a contest that was visited.
    """

    span_start: Ints
    spans: Ints  # (span, 2): first problem, and one past the last
    touch_start: Ints
    touch_cell: Ints  # position among the user's cells
    touch_outcome: Ints  # SOLVED or UNSOLVED
    trial_start: Ints  # of user i's trials of equation e, at 2 * i + e
    trial_problem: Ints
    trial_success: Floats
    trial_lag: Floats
