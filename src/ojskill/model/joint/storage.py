"""A bank as groups of arrays, and back."""

from dataclasses import asdict

import numpy as np

from ojskill.model.groups import Groups, Stored, group
from ojskill.model.joint.bank import Bank, untied
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.model import PROBLEM_TERMS, SHARED_TERMS, USER_TERMS
from ojskill.model.joint.scale import Scale
from ojskill.model.normal import Normal

_OF_JUDGE = ("mean_skill", "label_used", "shows_failures", "shared_doubt", "widening", "seen_until")


def bank_groups(bank: Bank) -> Groups:
    layout = asdict(bank.layout)
    neighbours = {"neighbours": (("problem", "neighbour"), layout.pop("neighbours"))}
    return {
        "problem_means": group({name: normal.mean for name, normal in bank.problems.items()}, "problem"),
        "problem_variances": group({name: normal.variance for name, normal in bank.problems.items()}, "problem"),
        "problem_ties": {"root": (("problem", "term", "axis"), bank.ties.astype(np.float32))},
        "layout": group(layout, "problem") | neighbours,
        "coefficients": group(bank.coefficients),
        "population_sds": group(bank.sds),
        "scale": group(asdict(bank.scale), "knot"),
        "judge": group({name: getattr(bank, name) for name in _OF_JUDGE}, "problem"),
    }


def bank_from(stored: Stored) -> Bank:
    """A term that the file lacks is taken to be zero, so that adding one to the model keeps old fits readable."""
    means, variances, judge = stored["problem_means"], stored["problem_variances"], dict(stored["judge"])
    zeros = np.zeros(len(judge["label_used"]))
    judge |= {"label_used": judge["label_used"].astype(bool), "shows_failures": bool(judge["shows_failures"])}
    ties = stored.get("problem_ties", {}).get("root", zeros)
    ties = ties if ties.shape[1:] == (len(PROBLEM_TERMS),) * 2 else untied(len(zeros))
    return Bank(
        Layout(**stored["layout"]),
        {
            name: Normal(means.get(name, zeros), variances.get(name, zeros + guess**2))
            for name, guess, *_ in PROBLEM_TERMS
        },
        ties,
        {name: stored["coefficients"].get(name, 0.0) for name in SHARED_TERMS},
        {name: stored["population_sds"].get(name, guess) for name, guess, *_ in (*USER_TERMS, *PROBLEM_TERMS)},
        scale=Scale(**stored["scale"]),
        **judge,
    )
