"""Shorthand for the readers' tests."""

import re
import shlex

from ojskill.common.constants import ACCEPTED, FAILED, MARKS, UNJUDGED

_SIGNS = {ACCEPTED: "+", FAILED: "-", UNJUDGED: "?"} | {mark: f"[{word}]" for word, mark in MARKS.items()}


def summary(solves):
    """Each row as a user, a sign for the outcome and a problem, as in "ann+A bob-A bob[gave-up]A"."""
    rows = zip(solves.user, solves.outcome, solves.problem, strict=True)
    return " ".join(f"{user}{_SIGNS[outcome]}{problem}" for user, outcome, problem in rows)


def advice(error):
    """Each `--column` option that a message offers, as a keyword's value."""
    options = re.findall(r"--column (\w+=(?:'[^']*'|[^\s.,]+))", str(error.value))
    return [dict([shlex.split(option)[0].split("=")]) for option in options]
