"""What judges, courses and clubs call their columns.

The names come from the exports of CMS, DMOJ, DOMjudge, HUSTOJ, QDUOJ, VJudge, Project CodeNet and ProgSnap2, and
from what people head their own sheets with.
"""

import re
from collections.abc import Iterator
from functools import cache

from ojskill.tables.cells import key_of

_CONTESTS = (
    "contest cid round competition tournament コンテスト コンテスト名 大会 比赛 대회"  # which people choose to enter
)
_SETS = "assignment homework hw problem_set lab quiz exam sheet lesson chapter unit module set week 週"
_CONTEST_ENDINGS = ("", "_id", "_name", "_code", "_slug", "_no", "_number", "_title")
# Where a table has several names of one role, the first here wins. So a person comes before their team, and `date`
# before `time`, which beside it is a time of day or a running time.
_NAMES = {
    "user": """
        user handle user_id username user_screen_name login account uid subject_id student_id anon_student_id student
        participant contestant competitor member who 用户名 用户 学号 ユーザ ユーザー ユーザ名 ユーザー名 ユーザーID
        ハンドル 아이디 участник team_id team team_name""",
    "problem": """
        problem problem_id task task_id prob_id prob pid problem_code exercise_id exercise question_id question
        challenge_id challenge item_id problem_name task_name problem_index problem_letter
        problem_no problem_number problem_title problem_link problem_url
        题号 题目 問題ID 問題番号 問題 問題名 問題URL 문제 задача""",
    "open_contest": " ".join(f"{word}{end}" for word in _CONTESTS.split() for end in _CONTEST_ENDINGS),
    "any_contest": " ".join(f"{word}{end}" for word in f"{_CONTESTS} {_SETS}".split() for end in _CONTEST_ENDINGS),
    "course": "course course_id course_name course_code season",
    "verdict": """
        verdict result status outcome judge_result judge_status judgement judgment correct is_correct is_accepted
        accepted passed pass success final_verdict final_result test_result
        结果 状态 結果 状態 状況 ステータス 進捗 결과 вердикт""",
    "done": "done is_done solved is_solved completed complete finished ac ok 完成 完了 済 解いた",
    "score": """
        score points pts marks mark grade total_score final_score score(%) percent percentage tests_passed passed_tests
        得分 分数 得点 점수 баллы""",
    "full_marks": """
        full_marks max_score max_points max_marks max_grade maximum_score points_possible out_of total_tests""",
    "time": """
        epoch_second timestamp date time submit_time submission_time submitted_at submitted_on submission_date
        submit_date date_submitted server_timestamp client_timestamp creation_time_seconds in_date created_at
        create_time datetime unix_time epoch timestamp_ms epoch_ms judged_at handed_in turned_in when
        提交时间 提出日時 日付""",
    "solve_time": "solved_at solved_on date_solved completed_at completed_on date_completed solved_date 解いた日 AC日",
    "letter": "letter index 記号",
    "site": "judge platform site oj online_judge source サイト",
    "link": "link url リンク",
    "event": "event_type",
    "label": "label difficulty point rating",
    "rank": "rank place pos position standing penalty 排名 罚时 順位 순위 место",
    # These may hold a person's name or a problem's.
    "name": "name nick nickname full_name real_name display_name author email 姓名 昵称 名前 氏名 이름 имя",
}
COLUMN_NAMES = {role: names.split() for role, names in _NAMES.items()}
"""The names of each role's column, the likeliest first."""
OUTCOME_ROLES = ("verdict", "done", "score")
# How many names of a role, from the first, are ojskill's own. The rest are other systems'.
_OWN_NAMES = {"user": 4, "problem": 3, "verdict": 3, "time": 4}

_TOTALS = "total totals grandtotal overall global average mean solvers solves 合計 合计 总分 总计 итого"
_TALLIES = """
    score points pts marks mark grade percent % solved accepted ac problems tasks submissions submission attempts
    tries hacks penalty lateness time rank number num of count last final current dirt = * \u03c3 解决 通过数 总用时"""
_DETAILS = """
    id no number num index order # № name title first last full real display given family sur nick user team student
    problem task submission submit solution run event code contest round course class group section division
    div category topic tag tags type kind source platform site oj set week day year level difficulty rating
    old new max url link editorial note notes comment comments feedback remark remarks lang language compiler file ext
    original sid sections weight
    time date at on spent taken limit exec execution cpu wall memory size length ms kb bytes zone school university
    institution organization affiliation country city region email gender age ip revisit review star starred favorite
    favourite 标题 语言 备注 班级 学校 タイトル 言語 備考 メモ memo 感想 難易度"""


def _phrases_of(words: str) -> re.Pattern[str]:
    """Matches a key of a few of these words, such as that of "Total Penalty Time (min)"."""
    return re.compile(rf"({'|'.join(map(re.escape, words.split()))}){{1,4}}(\(.*\))?")


_TOTAL = _phrases_of(_TOTALS)
_TALLY = _phrases_of(f"{_TOTALS} {_TALLIES}")
_DETAIL = _phrases_of(_DETAILS)
_ASPECT = _phrases_of(f"{_TALLIES} {_DETAILS} late status possible maximum out submitted graded solve wrong")


def name_key(name: str) -> str:
    """Reduce a column's name for comparison, so that "Solved?" matches "solved" and "No." matches "no"."""
    return key_of(name).rstrip("?:.") or key_of(name)


@cache
def keys_of(*roles: str) -> tuple[str, ...]:
    return tuple(name_key(name) for role in roles for name in COLUMN_NAMES.get(role, [role]))


def own_keys_of(role: str) -> tuple[str, ...]:
    """Return the keys of the names that ojskill's manual gives for a role, without those of other systems."""
    return keys_of(role)[: _OWN_NAMES.get(role)]


def accepted_names(role: str) -> str:
    first, *others = COLUMN_NAMES.get(role, [role])[: _OWN_NAMES.get(role)]
    return f"{first!r} (or {', '.join(others)})" if others else repr(first)


_DESCRIBING = frozenset(
    keys_of("user", "problem", "time", "solve_time", "event", "rank", "name", "full_marks", "judge", "judge_id")
)
_KNOWN = frozenset(keys_of(*COLUMN_NAMES))


def is_known_name(name: str) -> bool:
    return name_key(name) in _KNOWN


def is_total(key: str) -> bool:
    return bool(_TOTAL.fullmatch(key))


def is_tally(key: str) -> bool:
    """Tell whether a column of this name sums up a row of a scoreboard, as "Penalty" does."""
    return bool(_TALLY.fullmatch(key))


def is_detail(key: str) -> bool:
    """Tell whether a column of this name describes a user, problem or submission, and not its outcome."""
    return key in _DESCRIBING or bool(_DETAIL.fullmatch(key))


def aspects(header: list[str]) -> dict[int, tuple[int, str]]:
    """Find the columns that are about another, as "Lab1 - Max Points" is about "Lab1" or "Lab1 - Score".

    Each position is mapped to that of the other column, and to the key of what it says, such as "maxpoints".
    """
    splits = {at: list(_subjects(name)) for at, name in enumerate(header)}
    outcomes = keys_of("done", "score")
    results = {subject: at for at, found in splits.items() for subject, key in found if key in outcomes}
    main = results | {name_key(name): at for at, name in enumerate(header)}
    return {
        at: (main[subject], key)
        for at, found in splits.items()
        for subject, key in found
        if main.get(subject, at) != at
    }


def _subjects(name: str) -> Iterator[tuple[str, str]]:
    """Yield each way to split a name, at a space or a sign, into a subject and words that tell an aspect of it."""
    for gap in re.finditer(r"[\s_:.(\[-]+", name):
        before, after = name[: gap.start()], name[gap.end() :]
        for subject, aspect in ((before, after if "(" in after else after.rstrip(")]")), (after, before)):
            if subject and _ASPECT.fullmatch(key := name_key(aspect)):
                yield name_key(subject), key
