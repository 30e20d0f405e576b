"""What each judge's verdicts mean. One that is not listed here or by the user is refused, never guessed."""

import re
from collections.abc import Collection

import numpy as np

from ojskill.data import ACCEPTED, FAILED, UNJUDGED, Ints
from ojskill.errors import InputError
from ojskill.tables.cells import key_of, text_of
from ojskill.tables.columns import Column
from ojskill.wording import some

_SPELLINGS = {
    ACCEPTED: "AC, OK, accepted, correct, solved, passed, pass, success, yes, true, 1",
    FAILED: """
        WA, TLE, MLE, RE, RTE, PE, OLE, QLE, ILE, NG, wrong answer, time limit exceeded, memory limit exceeded,
        runtime error, presentation error, output limit exceeded, query limit exceeded, idleness limit exceeded,
        time limit, memory limit, output limit, partial, challenged, hacked, rejected, failed, crashed,
        security violated, wrong, incorrect, unsolved, fail, no, false, 0""",
    UNJUDGED: """
        CE, compile error, compilation error, skipped, unknown, IE, internal error, input preparation crashed,
        WJ, WR, waiting, waiting judge, judging, running, pending, queued, in queue, testing, submitted,
        pretests ok, pretests passed""",
}
_IN_PROGRESS = re.compile(r"\d+ ?/ ?\d+( ?[A-Z]+)?")  # AtCoder's "3/20" and "3/20 WA"
_ON_TEST = re.compile(r" on (pre)?test \d+$", re.IGNORECASE)  # Codeforces' "Wrong answer on test 3"


def _key(verdict: str) -> str:
    if re.fullmatch(r"-?\d+([.,]0+)?", verdict):  # a score or status code keeps its sign
        return re.sub(r"[.,]0+", "", verdict)
    return key_of(_ON_TEST.sub("", verdict)) or verdict


KNOWN = {"": UNJUDGED} | {
    key_of(verdict): outcome for outcome, spellings in _SPELLINGS.items() for verdict in spellings.split(",")
}


def meanings(accepted: Collection[str], failed: Collection[str]) -> dict[str, int]:
    """The known verdicts, overridden by the user's."""
    successes, failures = (
        {_key(text_of(verdict)) for verdict in ([given] if isinstance(given, str) else given)}
        for given in (accepted, failed)
    )
    if both := successes & failures:
        raise InputError(f"{some(sorted(both))} is given to both --accepted and --failed. Keep one.")
    return KNOWN | dict.fromkeys(successes, ACCEPTED) | dict.fromkeys(failures, FAILED)


def outcomes_of(column: Column, meaning: dict[str, int]) -> Ints:
    outcomes = [
        meaning.get(_key(text), UNJUDGED if _IN_PROGRESS.fullmatch(text) else None) for text in column.texts
    ]
    unknown = np.array([outcome is None for outcome in outcomes], dtype=bool)
    if unknown.any():
        others = column.texts[unknown][1:]
        column.refuse(
            unknown,
            "is not a known verdict"
            + (f", nor {'is' if len(others) == 1 else 'are'} {some(others, 10)}" if len(others) else "")
            + ". Say what each means with --accepted VERDICT or --failed VERDICT.",
        )
    return np.array(outcomes, dtype=np.int8)[column.codes]
