"""The words in which people write marks. Ambiguous ones, such as "help" and "stuck", are left out."""

import re

import numpy as np

from ojskill.assemble.records import Solves
from ojskill.common.constants import ACCEPTED, GAVE_UP, HELPED, MARKS, SKIP, STARTED
from ojskill.tables.cells import key_of

SOLVED_WITH_HELP = -3
"""A cell that stands for two rows, a solve and a `helped` mark, until `split_helped_solves` makes them."""

LINK_TEXTS = frozenset({"editorial", "hint", "hints", "解説", "ヒント", "题解", "題解", "提示"})
"""Words for `helped` that are also the usual text of a link, so that a column of nothing else may hold no marks."""

MARK_WORDS = {
    STARTED: "着手, 着手済, 着手済み, 開始, 开始, 已开始, 已開始",
    GAVE_UP: """
        give up, given up, abandoned, 諦め, 諦めた, あきらめ, あきらめた, ギブアップ, ギブ, 断念, 撤退, リタイア,
        放弃, 已放弃, 放棄, 已放棄""",
    HELPED: """
        assisted, AI assisted, 解説見た, 解説を見た, 解説読んだ, 解説を読んだ, 解説参照, ヒント見た, ヒントを見た,
        ヒント使用, 看题解, 看了题解, 参考题解, 看提示, 看了提示, 看題解, 看了題解, 參考題解""",
    SKIP: "スキップ, 飛ばす, 飛ばした, 跳过, 已跳过, 跳過, 已跳過, 略过, 略過",
}
_MARK_OF_KEY = (
    {key_of(word): mark for word, mark in MARKS.items()}
    | {key_of(word): mark for mark, words in MARK_WORDS.items() for word in words.split(",")}
    | dict.fromkeys(LINK_TEXTS, HELPED)
)

# These match keys, which have no spaces.
_HELP = r"(an?|the)?(editorial|tutorial|hints?|help|ai|chatgpt)"
_WITH = r"(with|w/|using|after|afterreading)"
_SOLVED = r"(solved|upsolved|done|completed|accepted|ac)"
_HELP_IN_CJK = r"(解説|ヒント)(を?見て|を?読んで)?|(看了?|参考|參考)?([题題]解|提示)[后後]?"
_HAD_HELP = re.compile(rf"({_WITH}|had|got|used|needed|read|saw|watched|lookedat)({_HELP}|(the)?solution)")
_SOLVED_WITH_HELP = re.compile(
    rf"{_SOLVED}({_WITH}{_HELP}|\(({_WITH}?{_HELP}|helped|{_HELP_IN_CJK})\))|{_HELP}ac"
    rf"|({_HELP_IN_CJK})(ac|正解|解いた|通过|通過|完成)"
)


def mark_of(key: str) -> int | None:
    """Return the mark that a cell stands for, which may be `SOLVED_WITH_HELP`, or None if it is no mark."""
    if _SOLVED_WITH_HELP.fullmatch(key):
        return SOLVED_WITH_HELP
    return HELPED if _HAD_HELP.fullmatch(key) else _MARK_OF_KEY.get(key)


def is_mark(key: str) -> bool:
    return mark_of(key) is not None


def split_helped_solves(solves: Solves) -> Solves:
    """Each row that is `SOLVED_WITH_HELP` becomes a solve, followed by a mark at the same time."""
    helped = solves.outcome == SOLVED_WITH_HELP
    if not helped.any():
        return solves
    rows = np.repeat(np.arange(len(solves)), 1 + helped)
    split = solves.select(rows)
    split.outcome[helped[rows]] = np.tile([ACCEPTED, HELPED], np.count_nonzero(helped))
    return split
