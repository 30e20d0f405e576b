"""What verdicts and statuses mean. One that is not listed here or by the user is refused, never guessed."""

import re
from collections.abc import Callable, Collection, Mapping
from itertools import product

from ojskill.common.constants import ACCEPTED, FAILED, HELPED, UNJUDGED
from ojskill.common.wording import some
from ojskill.errors import InputError
from ojskill.tables.cells import NO_VALUE, key_of, text_of
from ojskill.tables.marks import SOLVED_WITH_HELP, mark_of
from ojskill.tables.notation import Notation

UNSOLVED = -2
"""A plain no. In a log it is a failed submission, but on a sheet it does not even show a try."""

VERDICT_WORDS = {
    ACCEPTED: "AC, OK, accepted, correct, passed, pass, success, 答案正确, 正确, 通过, 正解",
    FAILED: """
        WA, TLE, MLE, RE, RTE, PE, OLE, QLE, ILE, NG, TL, ML, IR, SC, PAC, wrong answer, runtime error, run error,
        presentation error, WA: presentation error, time limit exceeded, memory limit exceeded, output limit exceeded,
        query limit exceeded, idleness limit exceeded, time limit, memory limit, output limit, no output, partial,
        partially accepted, partial accepted, partially correct, invalid return, short circuited, segmentation fault,
        challenged, hacked, rejected, failed, security violated, wrong, incorrect, fail, failure,
        答案错误, 时间超限, 内存超限, 输出超限, 运行错误, 格式错误, 不正解""",
    UNJUDGED: """
        CE, compile error, compiler error, compilation error, skipped, unknown, IE, JE, internal error, system error,
        judge error, judge system error, judge not available, crashed, input preparation crashed, AB, aborted,
        cancelled, canceled, too late, WJ, WR, waiting, waiting judge, waiting for judging, waiting for rejudging,
        judging, compiling, running, pending, queued, in queue, testing, submitted, pretests ok, pretests passed,
        编译错误""",
}
ANSWER_WORDS = {ACCEPTED: "yes, y, true, 1, 是, はい", UNSOLVED: "no, n, false, 0, 否, いいえ"}
STATUS_WORDS = {
    ACCEPTED: """
        ✔, ✓, ✅, ☑, 🗸, √, ○, ◯, \u3007, ⭕, ◎, o, solved, upsolved, done, completed, complete, finished, cleared,
        済, 済み, 完了, AC済, AC済み, 解けた, 解いた, クリア, 完成, 已完成, 已通过, 已解决,
        unaided, solved unaided, solved alone, 自力, 自力AC, 独立完成, 獨立完成, 独立AC, 獨立AC""",
    FAILED: """
        △, tried, attempted, trying, attempting, in progress, WIP, working, working on it, solving, doing, ongoing,
        practicing, practising, CS, can't solve, could not solve,
        挑戦中, 挑戦済, 挑戦済み, 着手中, 進行中, 作業中, 実装中, 考察中, 考え中, 取り組み中,
        取組中, 解答中, 途中, 解けず, 解けなかった, 尝试中, 尝试过, 进行中, 嘗試中""",
    UNSOLVED: """
        ❌, ✗, ✘, ✖, ✕, ❎, ☐, □, ⬜, to do, to solve, to try, planned, backlog, not yet, incomplete, no attempt,
        no submission, NoSub, 未, まだ, これから, 予定""",
}
"""What people write on a sheet to say how things stand, however many submissions it took."""

NEGATIONS = {
    "not, not yet, un": "solved, done, completed, finished, started, attempted, tried, submitted, touched, seen",
    "未": "着手, 挑戦, 提出, 解答, 回答, 解決, 完了, 実施, AC, 开始, 開始, 尝试, 嘗試, 完成, 做, 提交",
}
"""Each of these prefixes makes a plain no of each of its words."""

CROSSES = frozenset("x\u00d7")
"""These cross a problem off as done on some sheets, and mean not done on those that have another sign for that."""

_CLOCK = r"(?![0:]+(?![\d:.]))(\d+days?,)?\d+(:\d\d){1,2}(\.\d+)?"  # any but 0:00, which may stand for none
_TRIES = r"\([-+]?\d+\)"
# A scoreboard's cell, without its spaces: "+2" and "0:40:00 (-2)" are solves after two failures, and "-2" is none.
_SCOREBOARD_CELLS = {
    ACCEPTED: re.compile(rf"\+\d*(\(?{_CLOCK}\)?)?|(ac|{_CLOCK})({_TRIES})?"),
    FAILED: re.compile(rf"-[1-9]\d*|\(-[1-9]\d*\)|wa{_TRIES}"),
    UNJUDGED: re.compile(r"\?\d*"),  # frozen
}
_ON_TEST = re.compile(r" on (pre)?test \d+$", re.IGNORECASE)  # Codeforces' "Wrong answer on test 3"
_EMOJI = "[\u2300-\u2bff\U0001f300-\U0001faff]?"
_DECORATED = re.compile(rf"{_EMOJI}([^\W\d]{{2,}}){_EMOJI}")  # as in a menu's "✅ Solved"
_EMOJI_STYLE = dict.fromkeys(map(ord, "\ufe0e\ufe0f"))


def verdict_key(verdict: str) -> str:
    verdict = verdict.translate(_EMOJI_STYLE).replace("\u2212", "-")
    if re.fullmatch(r"-?\d+([.,]0+)?", verdict):  # a score or status code keeps its sign
        return re.sub(r"[.,]0+", "", verdict)
    if re.match(r"[(\s]*-\d|\d+:", verdict):
        return "".join(verdict.split())
    key = key_of(_ON_TEST.sub("", verdict)) or verdict
    return word[1] if not key.isascii() and (word := _DECORATED.fullmatch(key)) else key


def _by_key(spellings: Mapping[int, str]) -> dict[str, int]:
    return {key_of(text): outcome for outcome, texts in spellings.items() for text in texts.split(",")}


VERDICTS, ANSWERS, STATUSES = map(_by_key, (VERDICT_WORDS, ANSWER_WORDS, STATUS_WORDS))
STATUSES |= {
    key_of(prefix + word + end): UNSOLVED
    for prefixes, words in NEGATIONS.items()
    for prefix, word, end in product(prefixes.split(","), words.split(","), ("", "yet"))
}

_NOT_VERDICTS = {True: "あり 有 有り 見た 読んだ used read seen", False: "なし 無 無し 見てない none"}
IS_YES = (
    {key: meaning == ACCEPTED for key, meaning in (ANSWERS | STATUSES).items() if meaning != FAILED}
    | dict.fromkeys(CROSSES, False)
    | {word: is_yes for is_yes, words in _NOT_VERDICTS.items() for word in words.split()}
)
"""The answers to a column whose name is a question, such as "Used a hint?"."""


def meaning_of_cell(key: str) -> int | None:
    """What a cell of a sheet or scoreboard means, if it is neither a score nor one of the `CROSSES`."""
    if key in NO_VALUE:
        return UNSOLVED
    if (mark := mark_of(key)) is not None:
        # The cell holds the whole status, so help is how the problem was solved.
        return SOLVED_WITH_HELP if mark == HELPED else mark
    listed = (table[key] for table in (ANSWERS, STATUSES, VERDICTS) if key in table)
    matched = (outcome for outcome, pattern in _SCOREBOARD_CELLS.items() if pattern.fullmatch(key))
    return next(listed, next(matched, None))


def is_known_cell(key: str) -> bool:
    return key in CROSSES or meaning_of_cell(key) is not None


def stated_outcome(notation: Notation) -> Callable[[str], int | None]:
    """Return a function that gives the outcome that the user stated for a verdict, or else None."""
    stated = stated_meanings(notation)
    return lambda verdict: stated.get(verdict_key(verdict))


def stated_meanings(notation: Notation) -> dict[str, int]:
    """What the user says that verdicts mean."""
    options: dict[int, Collection[str]] = {
        ACCEPTED: notation.get("accepted", ()),
        FAILED: notation.get("failed", ()),
        UNJUDGED: notation.get("unjudged", ()),
    }
    stated: dict[str, int] = {}
    for outcome, given in options.items():
        keys = {verdict_key(text_of(verdict)) for verdict in ([given] if isinstance(given, str | int) else given)}
        if both := keys & stated.keys():
            raise InputError(f"{some(sorted(both))} is given to both of two options that say what it means. Keep one.")
        stated |= dict.fromkeys(keys, outcome)
    return stated
