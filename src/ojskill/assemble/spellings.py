"""Handles and ids that a spreadsheet or keyboard has spelled in two ways."""

import re
from collections.abc import Iterable

from ojskill.judges import JUDGES

_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x3000: ord(" ")}  # full-width forms of ASCII
_FORMATTED_NUMBER = re.compile(r"(\d+|[1-9]\d{0,2}(?:[,' \u00a0\u202f]\d{3})+)(?:[.,]0{1,2})?")
_PADDED_NUMBER = re.compile(r"0*([1-9][0-9]*|0)(\.0)?")
_DOTTED_NUMBER = re.compile(r"\d{1,3}(\.\d{3})+")  # 1.124 may be a German 1124, or an exercise of chapter 1
_JUDGE_NAMES = {name.casefold() for judge in JUDGES.values() for name in (judge.name, judge.name_on_vjudge) if name}
# The pages' search takes this pattern and `ID_IN_LINK`, so both must read the same in JavaScript.
JUDGE_IN_FRONT = re.compile(rf"^({'|'.join(sorted(_JUDGE_NAMES))}|cf)[\s:_-]*")
_GAP_BESIDE_LETTER = re.compile(r"(?<=[a-z])[\s:/_.-]+|[\s:/_.-]+(?=[a-z])")
_NUMBERED_TASK = re.compile(r"([a-z]+\d{3})_([1-8])")  # abc003_4 is the problem that people call ABC003D
# The end of a problem's link: an id in the query, a contest's number and an index, or else the last step of the path.
ID_IN_LINK = re.compile(r"[?&]id=(\w+)|/(\d+)/(?:problem/)?([a-z]\d?)/?(?:[?#]|$)|/([\w-]+)/?(?:#|$|\?(?!.*\bid=))")


def retyped_handles(handles: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs of a handle in full-width letters and the ordinary one, where both occur."""
    plain = {handle: handle if handle.isascii() else handle.translate(_NARROW) for handle in handles}
    present = {handle.casefold() for handle in plain}
    return sorted((typed, meant) for typed, meant in plain.items() if typed != meant and meant.casefold() in present)


def retyped_ids(ids: set[str]) -> list[tuple[str, str]]:
    """Pairs of an id such as 1,124 or 1124.0 and the plain 1124, where both occur."""
    return sorted((typed, meant) for typed in ids if (meant := _plain_id(typed)) != typed and meant in ids)


def _plain_id(problem: str) -> str:
    if problem.isascii() and (problem.isalnum() or "_" in problem):  # nearly every id is, and a bank has thousands
        return problem
    problem = problem.translate(_NARROW)
    number = _FORMATTED_NUMBER.fullmatch(problem)
    return re.sub(r"\D", "", number[1]) if number else problem


def loose_key(problem: str) -> str:
    """Reduce an id to what its spellings share, so that 0001 matches 1, and 4A matches "4:a", "CF 4A" and its link."""
    key = problem.translate(_NARROW).casefold()
    if "/" in key and any(judge.is_own_link(key) for judge in JUDGES.values()) and (link := ID_IN_LINK.search(key)):
        key = "".join(filter(None, link.groups()))
    key = JUDGE_IN_FRONT.sub("", key)
    if task := _NUMBERED_TASK.fullmatch(key):
        return task[1] + "abcdefgh"[int(task[2]) - 1]
    number = _PADDED_NUMBER.fullmatch(key)
    return number[1] if number else _GAP_BESIDE_LETTER.sub("", key)


def lookalike_ids(ids: Iterable[str]) -> list[tuple[str, str]]:
    """Find the pairs of ids that may be one problem but are too uncertain to join, such as 0001 and 1."""
    first: dict[str, str] = {}
    pairs = []
    for problem in ids:
        key = loose_key(problem.replace(".", "") if _DOTTED_NUMBER.fullmatch(problem) else problem)
        if first.setdefault(key, problem) != problem:
            pairs.append((first[key], problem))
    return pairs
