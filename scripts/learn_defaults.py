"""Print the tracker's default coefficients: `python scripts/learn_defaults.py FIT`.

FIT is a fit of the Codeforces log of 2019. Unlike a fit, this replays every user, and has a weak prior.
"""

import sys

from ojskill.model.tracker import learning
from ojskill.model.tracker.model import Coefficients
from ojskill.store import fitfile


def main(path: str) -> None:
    fitted = fitfile.load(path)
    tracker, own = fitted.posterior.tracker, fitted.posterior.tracker.coefficients
    lesson = learning.Lesson(tracker.replay(fitted.data.history), tracker.difficulty.mean)
    start = Coefficients(member_mean=own.member_mean, member_sd=own.member_sd)
    for name, value in learning.from_contests(lesson, start, prior_sd=1.0, iterations=30)._asdict().items():
        print(f"{name}: float = {value:.3g}")


if __name__ == "__main__":
    main(sys.argv[1])
