import re
from dataclasses import replace
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import ojskill
from ojskill import banks
from ojskill.common.wording import joined, message, page_notes, plural, worded
from ojskill.fits.people import People
from ojskill.judges import JUDGES
from ojskill.web import asking, views
from ojskill.web.language import LANGUAGES
from tests.web.people import settled_status

PACKAGE, JAPANESE = Path(ojskill.__file__).parent, LANGUAGES["ja"].translations
IN_JAPANESE = {"Accept-Language": "ja"}


@pytest.fixture(scope="module")
def catalogue():
    with (PACKAGE / "web/ja.po").open("rb") as file:
        return [entry for entry in read_po(file) if entry.id]


def placeholders(template):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name is not None}


def test_the_japanese_has_each_message_of_the_source_and_no_other(catalogue):
    methods = [("static/vendor/**", "ignore"), ("**.py", "python"), ("static/**.js", "javascript")]
    methods.append(("**.j2", "jinja2.ext:babel_extract"))
    options = {"static/**.js": {"parse_template_string": True}, "**.j2": {"silent": "false"}}
    found = extract_from_dir(PACKAGE, methods, options, keywords={"t": (1,), "message": (1,), "plural": (1, 2)})
    credits = {banks.load(judge).origin.credit for judge in JUDGES}
    assert {entry.id for entry in catalogue} == {english for _, _, english, *_ in found} | credits


def test_each_japanese_message_is_filled_in_and_has_the_placeholders_of_its_english(catalogue):
    for entry in catalogue:
        english, japanese = (entry.id[1], entry.string[0]) if entry.pluralizable else (entry.id, entry.string)
        assert japanese, english
        assert not entry.fuzzy, english
        assert placeholders(japanese) == placeholders(english), english


def test_reasons_and_notes_have_no_english_left_in_them(school):
    users = list(school.users().user[lambda names: names.str.startswith("user")][:12])
    asked = [{"each": True, "level": level, "fill": True} for level in ("easy", "hard", "any")] + [{"ladder": True}]
    lists = [own for options in asked for own in school._questions.recommend(users, n=30, **options).lists]
    reasons = {part for own in lists for pick in own.picks for part in (pick.reason.odds, *pick.reason.clauses)}
    notes = {note for own in lists for note in own.selection.notes}
    assert notes
    worded_texts = {worded(text, JAPANESE) for text in reasons | notes}
    assert {text for text in worded_texts if re.search(r"[a-z]{3}", text.replace("user", ""))} == set()


@pytest.mark.parametrize("name", ["rough estimate", "you", "{0}", "a; b"])
def test_a_handle_is_never_translated_or_taken_for_a_placeholder(name):
    assert worded(message("{name} tried it before", name=name), JAPANESE) == f"{name}が以前に挑戦した問題"


def test_a_page_gets_no_advice_for_the_terminal_and_no_plain_note():
    note = plural("{count:,} problem", "{count:,} problems", 1200)
    advised = joined("; ", [note.in_terminal(f"{note}, see --retry"), "", note])
    assert advised == "1,200 problems, see --retry; 1,200 problems"
    assert page_notes([advised, "Read /srv/private.sqlite.", advised]) == ["1,200 problems; 1,200 problems"]


def test_a_short_set_is_explained_in_both_languages(client):
    path = "/data/school/club?user=ann&user=Bo Li&seed=1&n=100&level=hard"
    (english,), (japanese,) = (client.get(path, headers=asked).json()["setNotes"] for asked in ({}, IN_JAPANESE))
    assert "the judge has" in english
    assert "--" not in english
    assert sorted(re.findall(r"\d+", japanese)) == sorted(re.findall(r"\d+", english))
    assert not re.search("[a-z]", japanese)


def test_every_error_of_the_pages_names_its_cause_in_japanese(judges, client, monkeypatch):
    def assert_refused(reply, status, cause):
        words = reply.json()["detail"] if "json" in reply.headers["Content-Type"] else reply.text.split("</h1>")[1]
        assert (reply.status_code, cause in words) == (status, True), words
        assert re.search("[ぁ-ん]", words.partition("</p>")[0]), words

    client.headers.update(IN_JAPANESE)
    settled_status(client, "aoj", "bob")
    club = "/data/aoj/club?user=bob&seed=1&level=easy"
    for path, (status, cause) in {
        "/no/such/page/here": (404, "URL"),
        "/aoj/users/" + "a" * 101: (422, "「handle」が上限の 100"),
        "/aoj/club?users=" + "a" * 8000: (414, "8,000"),
        "/find?source=aoj": (422, "「handle」が指定されていません"),
        f"{club}&n=101": (422, "「n」が上限の 100"),
        f"{club}&n=3&since=soon": (422, "「since」に 'soon'"),
        f"{club}&n=3&since=2025-02-01&until=2025-01-01": (400, "終了が開始より前"),
        f"{club}&n=3&problem=nothing": (400, "'nothing'"),
        "/data/aoj/status?user=bob&also=bob": (400, "'bob'"),
        "/data/aoj/status?user=bob&also=aoj:cy": (400, "2 つ指定"),
        "/data/aoj/status?user=bob&also=atcoder:a&also=atcoder:b": (400, "'a' と 'b'"),
        "/data/aoj/status?user=bob&also=atcoder:" + "a" * 101: (400, "長すぎる"),
        "/data/school/status?user=ann&also=aoj:bob": (400, "school"),
    }.items():
        assert_refused(client.get(path), status, cause)
    for text, cause in {
        "bob,0001,2024-01-01,maybe": "gave-up",
        "cy,0001,2024-01-01,skip": "'cy'",
        "bob,0001,,skip": "日時がありません",
        "bob,1198D,2024-01-01,skip": "'1198D'",
        "\n" * 20_002: "20,000",
    }.items():
        upload = {"text": f"user,problem,time,verdict\n{text}"}
        assert_refused(client.post("/data/aoj/marks/loaded?user=bob", json=upload), 400, cause)
    assert_refused(client.get("/", headers={"Host": "other.invalid"}), 400, "--allow-host")
    assert_refused(client.post("/data/aoj/marks?user=bob", json={}), 403, "自身のページ")
    monkeypatch.setattr(asking, "MOST_WAITING", 0)
    assert_refused(client.get("/data/aoj/problems"), 503, "混み合って")


def test_an_updated_banks_credit_is_japanese_too():
    bank = banks.load("aoj")
    copy = replace(bank, origin=replace(bank.origin, updated_on="2026-01-31", updated_users=1200))
    words = views.about(People.nobody(copy), LANGUAGES["ja"])["credit"]
    assert words == f"{LANGUAGES['ja'].phrases[bank.origin.credit]} 2026-01-31 に 1,200 人の履歴で更新しました。"


def test_a_fit_without_labels_says_so_on_its_pages(start, tmp_path):
    ojskill.fit(ojskill.simulate(users=20, problems=30).solves).save(tmp_path / "bare.nc")
    (note,) = start(tmp_path / "bare.nc").get("/data/bare/problems", headers=IN_JAPANESE).json()["notes"]
    assert note.startswith("公称難易度がないため")


def test_a_public_frame_has_plain_english_and_only_the_documented_attrs(school):
    picks = school.recommend("ann", n=100)
    assert (picks.attrs.keys(), school.users("ann").attrs.keys()) == ({"notes", "standing"}, {"notes"})
    assert {type(text) for text in (*picks.attrs["notes"], *picks.reason)} == {str}


@pytest.mark.parametrize(
    ("asked", "code"),
    [("ja-JP,en;q=0.9", "ja"), ("en;q=0.5, fr, JA;q=0.8", "ja"), ("en-GB,ja;q=0.9", "en"), ("*", "en")],
)
def test_the_browsers_ranking_chooses(start, asked, code):
    assert f'<html lang="{code}">' in start().get("/", headers={"Accept-Language": asked}).text
