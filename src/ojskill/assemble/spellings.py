"""Handles and ids that a spreadsheet or keyboard has spelled in two ways."""

import re
from collections.abc import Iterable

from ojskill.judges import JUDGES
from ojskill.judges.handles import without_numbering

_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x3000: ord(" ")}  # full-width forms of ASCII
_FORMATTED_NUMBER = re.compile(r"(\d+|[1-9]\d{0,2}(?:[,' \u00a0\u202f]\d{3})+)(?:[.,]0{1,2})?")
_PADDED_NUMBER = re.compile(r"0*([1-9][0-9]*|0)(\.0)?")
_DOTTED_NUMBER = re.compile(r"\d{1,3}(\.\d{3})+")  # 1.124 may be a German 1124, or an exercise of chapter 1
_JUDGE_NAMES = {name.casefold() for judge in JUDGES.values() for name in (judge.name, judge.name_on_vjudge) if name}
# The pages' search takes this pattern and `ID_IN_LINK`, so both must read the same in JavaScript.
JUDGE_IN_FRONT = re.compile(rf"^({'|'.join(sorted(_JUDGE_NAMES))}|cf)[\s:_-]*")
_GAP_BESIDE_LETTER = re.compile(r"(?<=[a-z])[\s:/_.-]+|(?<![\s:/_.-])[\s:/_.-]++(?=[a-z])")
_NUMBERED_TASK = re.compile(r"([a-z]+\d{3})_([1-8])")  # abc003_4 is the problem that people call ABC003D
# The end of a problem's link: an id in the query, a contest's number and an index, or else the last step of the path.
ID_IN_LINK = re.compile(r"[?&]id=(\w+)|/(\d+)/(?:problem/)?([a-z]\d?)/?(?:[?#]|$)|/([\w-]+)/?(?:#|$|\?(?!.*\bid=))")

CONTEST_NAMES = {
    "abc": "abc|beginner contest",
    "arc": "arc|regular contest",
    "agc": "agc|grand contest",
    "typical90": "(競プロ)?典型(90問?)?|typical ?90",
    "tessoku_book": "(競技プログラミングの)?鉄則本?|tessoku([ _-]?book)?",
    "dp": "edpc|educational dp contest",
    "practice2": "alpc|acl practice contest",
}
"""The start of the ids of each of AtCoder's series and practice sets, and a pattern for what people call it."""

_SERIES = ("abc", "arc", "agc")
_PART_LENGTH = 77  # parts A and B of Tessoku have so many problems each, and its ids count on through them
_SEPARATOR = r"[\s:/_.#-]*+"
_CONTESTS = {
    start: re.compile(rf"(?:{names}){_SEPARATOR}" + (r"(?P<round>\d{1,3})(?!\d)" if start in _SERIES else ""))
    for start, names in CONTEST_NAMES.items()
}
_AOJ_COURSE = re.compile(r"itp[12]|alds1|dsl|dpl|grl|cgl|ntl")
_TITLE = r"(?:問題)?(?:[\s.:].*)?"
_PLACE = re.compile(rf"{_SEPARATOR}(?:problem |問題)?(?:h/(?=ex))?(?P<letter>ex|[a-z])?(?P<number>\d{{1,3}})?{_TITLE}")
# Sheets give a Codeforces problem its division too, as in CF231-D2-A.
_CODEFORCES = re.compile(rf"#?(\d+){_SEPARATOR}(?:\(?d(?:iv)?\.? ?\d\d?\)?[\s/_-]+|problem )?([a-z]\d?){_TITLE}")
_LESSON = re.compile(rf"({_AOJ_COURSE.pattern})[ /_-]{_SEPARATOR}(\d\d?){_SEPARATOR}([a-z]){_TITLE}")
_NUMBER_AND_TITLE = re.compile(r"(\d{4})(?::| -) .*")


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


def is_public_contest(name: str) -> bool:
    """Tell whether this is a judge's contest or practice set, such as "ABC 440", "典型90" or "ITP1"."""
    key = _typed_key(name)
    return any(pattern.fullmatch(key) for pattern in (*_CONTESTS.values(), _AOJ_COURSE))


def id_meant(written: str) -> str:
    """Give the judge's id for a problem as sheets write it: "4A - Watermelon", "ABC 86 C問題" or "典型90/002"."""
    key = _typed_key(without_numbering(written))
    for start, pattern in _CONTESTS.items():
        if (contest := pattern.match(key)) and (place := _PLACE.fullmatch(key, contest.end())):
            letter, number = place["letter"] or "", int(place["number"] or 0)
            if start in _SERIES:
                return f"{start}{int(contest['round']):03}{letter}{number or ''}"
            if number and letter in {"typical90": [""], "tessoku_book": ["a", "b", "c"]}.get(start, []):
                return f"{start}_{_lettered(number + _PART_LENGTH * 'abc'.index(letter))}"
            return written if number else f"{start}_{letter}"
    if found := _CODEFORCES.fullmatch(key) or _LESSON.fullmatch(key) or _NUMBER_AND_TITLE.fullmatch(key):
        return "_".join(found.groups())
    return without_numbering(written)


def _typed_key(text: str) -> str:
    return JUDGE_IN_FRONT.sub("", " ".join(text.translate(_NARROW).casefold().split()))


def _lettered(number: int) -> str:
    """Count as AtCoder's ids do: a to z, and then aa."""
    return _lettered((number - 1) // 26) + chr(ord("a") + (number - 1) % 26) if number else ""


def lookalike_ids(ids: Iterable[str]) -> list[tuple[str, str]]:
    """Find the pairs of ids that may be one problem but are too uncertain to join, such as 0001 and 1."""
    first: dict[str, str] = {}
    pairs = []
    for problem in ids:
        key = loose_key(problem.replace(".", "") if _DOTTED_NUMBER.fullmatch(problem) else problem)
        if first.setdefault(key, problem) != problem:
            pairs.append((first[key], problem))
    return pairs
