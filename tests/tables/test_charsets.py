"""Text that is not Unicode is read rightly or refused, and never garbled."""

from itertools import combinations

import pytest

from ojskill.errors import InputError
from ojskill.tables import read_solves

NAMES = {
    "cp932": "田中 髙橋 佐藤花子 さくら チームA 競プロ部",
    "cp1252": "Müller Jürgen Hélène Muñoz Søren O\N{RIGHT SINGLE QUOTATION MARK}Brien",
    "gbk": "张三 王喆 熊猫队 长江队 麒麟队 最短路径",
    "big5": "陳怡君 林志豪 黃雅婷 張家豪 吳宗翰 王淑芬",
    "cp949": "김민준 이서연 박지훈 최수빈 정우진 강하늘",
    "euc_jp": "田中 佐藤 鈴木 たなか さくら 最短経路",
    "cp1250": "Łukasz Michał Wiśniewski Dąbrowski Jiří Győző",
    "cp1251": "Иван Пётр Мария Алексей Ольга Дмитрий",
    "cp1254": "Çağla Şahin Gökhan Ayşe Doğan Özgür",
    "cp874": "สมชาย มานี ปิติ วิชัย ชูใจ วีระ",
    "cp850": "Müller Jürgen Renée José Schäfer Zoé",
    "mac_roman": "Müller Björn Renée José Schäfer Zoé",
    "iso8859_2": "Łukasz Šimon Wiśniewski Dąbrowski Jiří Žofie",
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
    assert list(read_solves(write(log(handles).encode(encoding))).user) == handles


def test_ticks_in_shift_jis_need_no_option(write):
    sheet = "user,A,B\n田中太郎,○,\N{MULTIPLICATION SIGN}\n佐藤花子,○,○\n"
    assert list(read_solves(write(sheet.encode("cp932"))).user.categories) == ["田中太郎", "佐藤花子"]


@pytest.mark.parametrize("encoding", NAMES)
def test_no_short_list_of_names_is_garbled(write, encoding):
    for size in (1, 2, 3, 4, 6):
        for handles in combinations(NAMES[encoding].split(), size):
            path = write(log(handles).encode(encoding))
            try:
                read = read_solves(path)
            except InputError as error:
                read = read_solves(path, encoding=encoding if "--encoding" in str(error) else None)
            assert tuple(read.user) == handles


def test_a_name_far_down_a_file_has_its_say(write):
    handles = ["Müller", "Jürgen", "Schäfer", "Weiß", *["someone"] * 120_000, "Jiří"]
    with pytest.raises(InputError, match="--encoding"):
        read_solves(write(log(handles).encode("cp1250")))


def test_rows_in_two_encodings_are_refused(write):
    with pytest.raises(InputError, match="not UTF-8 text throughout"):
        read_solves(write(log(["田中"]).encode() + "佐藤花子,1001\r\n".encode("cp932")))
