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
        WA, TLE, MLE, RE, RTE, PE, OLE, QLE, ILE, NG, wrong answer, runtime error, presentation error,
        time limit exceeded, memory limit exceeded, output limit exceeded, query limit exceeded,
        idleness limit exceeded, time limit, memory limit, output limit, partial, challenged, hacked,
        rejected, failed, crashed, security violated, wrong, incorrect, unsolved, fail, no, false, 0""",
    UNJUDGED: """
        CE, compile error, compilation error, skipped, unknown, IE, internal error,
        input preparation crashed, WJ, WR, waiting, waiting judge, judging, running, pending, queued,
        in queue, testing, submitted, pretests ok, pretests passed""",
}
_IN_PROGRESS = re.compile(r"\d+/\d+[a-z]{0,3}")  # AtCoder's "3/20" and "3/20 WA"
_ON_TEST = re.compile(r" on (pre)?test \d+$", re.IGNORECASE)  # Codeforces' "Wrong answer on test 3"


def _key(verdict: str) -> str:
    if re.fullmatch(r"-?\d+([.,]0+)?", verdict):  # a score or status code keeps its sign
        return re.sub(r"[.,]0+", "", verdict)
    return key_of(_ON_TEST.sub("", verdict)) or verdict


KNOWN = {"": UNJUDGED} | {
    key_of(verdict): outcome for outcome, spellings in _SPELLINGS.items() for verdict in spellings.split(",")
}


def meanings(accepted: Collection[str], failed: Collection[str]) -> dict[str, int]:
    """What the user says that verdicts mean."""
    successes, failures = (
        {_key(text_of(verdict)) for verdict in ([given] if isinstance(given, str) else given)}
        for given in (accepted, failed)
    )
    if both := successes & failures:
        raise InputError(f"{some(sorted(both))} is given to both --accepted and --failed. Keep one.")
    return dict.fromkeys(successes, ACCEPTED) | dict.fromkeys(failures, FAILED)


def outcomes_of(column: Column, stated: dict[str, int]) -> Ints:
    keys = [_key(text) for text in column.texts]
    meaning = dict(KNOWN)
    if any(key.isdecimal() and key not in KNOWN for key in keys):
        del meaning["1"]  # among scores or status codes it is no success; on AOJ it is a wrong answer
    meaning |= stated
    outcomes = [meaning.get(key, UNJUDGED if _IN_PROGRESS.fullmatch(key) else None) for key in keys]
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
