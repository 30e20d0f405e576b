"""Text that is not Unicode is read in its likeliest encoding, which is named."""

from itertools import combinations

import pytest

from ojskill.errors import InputError
from ojskill.tables import read_aliases, read_names, read_problems, read_roster, read_solves

NAMES = {
    "cp932": "田中 髙橋 佐藤花子 さくら チームA 競プロ部",
    "cp1252": "Müller Jürgen Hélène Muñoz Søren O\N{RIGHT SINGLE QUOTATION MARK}Brien",
    "gb18030": "张三 王喆 熊猫队 长江队 麒麟队 最短路径",
    "big5hkscs": "陳怡君 林志豪 黃雅婷 張家豪 吳宗翰 王淑芬",
    "cp949": "김민준 이서연 박지훈 최수빈 정우진 강하늘",
    "cp1251": "Иван Пётр Мария Алексей Ольга Дмитрий",
}


def log(handles):
    return "user,problem\r\n" + "".join(f"{handle},1001\r\n" for handle in handles)


@pytest.mark.parametrize(
    ("handles", "encoding"),
    [
        (["田中", "佐藤", "alice"], "cp932"),
        (["田中", "alice"], "cp932"),
        (["さくら", "たなか"], "cp932"),
        (["髙橋", "ソ連表"], "cp932"),  # a character of Windows' own, and second bytes that are a backslash
        (["Müller", "Jürgen", "Schäfer", "Weiß"], "cp1252"),
    ],
)
def test_what_excel_saves_in_japan_and_the_west_needs_no_option(write, handles, encoding):
    handles = ["someone"] * 3000 + handles
    assert list(read_solves(write(log(handles).encode(encoding))).user) == handles


def test_ticks_in_shift_jis_need_no_option(write):
    sheet = "user,A,B\n田中太郎,○,\N{MULTIPLICATION SIGN}\n佐藤花子,○,○\n"
    assert list(read_solves(write(sheet.encode("cp932"))).user.categories) == ["田中太郎", "佐藤花子"]


@pytest.mark.parametrize("encoding", NAMES)
def test_five_names_are_enough_and_the_note_names_the_encoding(write, encoding):
    for handles in combinations(NAMES[encoding].split(), 5):
        read = read_solves(write(log(handles).encode(encoding)))
        assert tuple(read.user) == handles
        assert f"as {encoding};" in read.notes[0]
        assert "--encoding" in read.notes[0]


@pytest.mark.parametrize("read", [read_problems, read_roster, read_aliases, lambda path: read_names(path, "problem")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
def test_a_small_table_names_any_encoding_but_utf8(write, caplog, read, encoding):
    read(write("user,problem,same_as\n佐藤花子,最短経路,さくら\n".encode(encoding)))
    assert [f"as {encoding};" in note for note in caplog.messages] == ([] if "utf-8" in encoding else [True])


def test_a_refusal_names_the_encoding_too(write):
    with pytest.raises(InputError, match=r"needs a column.*as cp932;"):
        read_aliases(write(log(NAMES["cp932"].split()).encode("cp932")))
