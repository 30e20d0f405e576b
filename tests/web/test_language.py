import re
from pathlib import Path

import pytest

import ojskill
from ojskill.recommend import reasons
from ojskill.web.language import LANGUAGES

PACKAGE, JAPANESE = Path(ojskill.__file__).parent, LANGUAGES["ja"]


def blanks(phrase):
    return set(re.findall(r"\{(\w+)\}", phrase))


def test_the_japanese_has_each_phrase_of_the_pages_and_no_other():
    files = [path for folder in ("web", "report/shared") for path in (PACKAGE / folder).rglob("*.j[s2]")]
    used = {phrase for path in files for phrase in re.findall(r'\bt\(\s*"(.+?)"[,)]', path.read_text("utf-8"))}
    assert used == JAPANESE.phrases.keys()
    for english, japanese in {**JAPANESE.phrases, **JAPANESE.sentences}.items():
        assert blanks(english) == blanks(japanese), english


def test_every_reason_has_its_japanese(school):
    users = list(school.users().user[lambda names: names.str.startswith("user")][:12])
    frames = [school.recommend(users, each=True, level=level, n=30, fill=True) for level in ("easy", "hard", "any")]
    given = {reason for frame in [*frames, school.recommend(users, ladder=True)] for reason in frame.reason}
    given |= {f"{words.format(solve='p1 (also p2)')}, which you solved" for words in reasons._WORDS.values()}
    given |= {reasons.UNTRIED, reasons.standing(1), "practises dp, a weak topic for you"}
    assert {reason for reason in given if re.search(r"[a-z]{3}", JAPANESE.reword(reason).replace("user", ""))} == set()


def test_a_handle_is_never_translated_or_taken_for_a_blank():
    assert JAPANESE.reword("rough estimate tried it before") == "rough estimate が以前に挑戦した問題"
    assert JAPANESE.reword("{0} tried it before; something new") == "{0} が以前に挑戦した問題; something new"


@pytest.mark.parametrize(
    ("asked", "code"),
    [("ja-JP,en;q=0.9", "ja"), ("en;q=0.5, fr, JA;q=0.8", "ja"), ("en-GB,ja;q=0.9", "en"), ("*", "en")],
)
def test_the_browsers_ranking_chooses(start, asked, code):
    assert f'<html lang="{code}">' in start().get("/", headers={"Accept-Language": asked}).text
