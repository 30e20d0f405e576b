import pytest
from click.testing import CliRunner

from ojskill.cli import main
from ojskill.judges.handles import handles_in

PASTED = [
    "@ann_1",
    "\uff41nn\uff3f\uff11",
    '"ann_1",',
    "「ann_1」",
    "\u200bann_1\ufeff",
    "https://atcoder.jp/users/ann_1?lang=ja",
    "codeforces.com/profile/ann_1/",
    "https://onlinejudge.u-aizu.ac.jp/status/users/ann_1/submissions/1",
    "https://judge.u-aizu.ac.jp/onlinejudge/user.jsp?id=ann_1#1",
    "https://kenkoooo.com/atcoder/#/table/ann_1",
]


@pytest.mark.parametrize("text", PASTED)
def test_a_pasted_handle_is_read(text):
    assert handles_in(text) == ["ann_1"]


def test_a_list_is_split_and_a_fits_members_are_kept_as_typed():
    assert handles_in("a\uff0cb、c; -d.-\u3000A\n\u200b") == ["a", "b", "c", "-d.-"]
    members = {"bo li", "li, bo", "@x"}
    assert handles_in("Bo Li, @x, @y, No One", members) == ["Bo Li", "@x", "y", "No One"]
    assert handles_in("Li, Bo", members) == ["Li, Bo"]


def test_the_terminal_reads_them_too(serve):
    fake = serve("aoj")
    for user in ("ann_1", "bob"):
        fake.submit(user, "0001")
    rows = CliRunner().invoke(main, ["users", "aoj", f"{PASTED[7]}、@bob", "--format", "csv"]).stdout.splitlines()
    assert {row.partition(",")[0] for row in rows[1:]} == {"ann_1", "bob"}


@pytest.mark.parametrize(
    "text",
    [
        "1. ann\n2. b.2",
        "1) ann, 2) b.2",
        "1. ann 2. b.2",
        "1.ann\n2.b.2",
        "1\tann\n2\tb.2",
        "- ann\n- b.2",
        "①ann\n・b.2",
    ],
)
@pytest.mark.parametrize("members", [None, {"ann", "b.2"}])
def test_the_numbers_of_a_list_are_no_handles(text, members):
    assert handles_in(text, members) == ["ann", "b.2"]


def test_a_number_may_be_a_handle_or_part_of_one():
    assert handles_in("1.5 12 3.ann") == ["1.5", "12", "3.ann"]
    assert handles_in("1. FC Ulm", {"1. fc ulm"}) == ["1. FC Ulm"]
