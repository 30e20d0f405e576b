"""Print the tracker's default coefficients: `python scripts/learn_defaults.py FIT`.

FIT is a fit of the Codeforces log of 2019. The coefficients that a fit learns are its own. The others are learned here,
from a fifth of the users, under a weak prior around today's defaults. Each contest is forecast twice, once from
practice alone, or contests would drown what practice teaches. It ends with the log losses on another fifth.
"""

import sys
from dataclasses import fields, replace

import numpy as np
from threadpoolctl import threadpool_limits

from ojskill.model.tracker import learning
from ojskill.model.tracker.model import Coefficients
from ojskill.store import fitfile

# Recorded histories overstate less than we allow for. Learned under our allowance, the factors of practice would grow
# sharper so as to undo it.
RECORDED_OVERSTATEMENT = 0.5


def main(path: str) -> None:
    fitted = fitfile.load(path)
    posterior, label = fitted.posterior, fitted.posterior.calibration.label_logits(fitted.catalogue.label).mean
    tracker, own, history = posterior.tracker, posterior.tracker.coefficients, posterior.history
    taught, held_out = (
        [
            learning.contest_objective(tracker, history.select(np.arange(fifth, len(history), 5)), label, tests, True)
            for tests in (True, False)
        ]
        for fifth in (0, 1)
    )
    evidence = {field.name: field.metadata["evidence"] for field in fields(Coefficients) if field.metadata}
    names, start = [name for name in evidence if not evidence[name]], replace(own, overstatement=RECORDED_OVERSTATEMENT)
    found = learning.learn(lambda c: np.concatenate([each(c) for each in taught]), start, names, 2.5, iterations=8)
    for name in evidence:
        print(f"{name} = {getattr(found, name):.3g}")
    print("Held out, from everything and from practice alone:", *(f"{-each(found).mean():.4f}" for each in held_out))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1])
