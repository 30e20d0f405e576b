"""The manual's examples give the outputs that it shows, its reference is current, and its links lead somewhere."""

import re
import runpy

import pytest

from ojskill.common.columns import COLUMNS
from tests.cli.running import run
from tests.manual import EXAMPLE, PAGES, ROOT, desk

_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")


def read(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return str(page.relative_to(ROOT))


def words_and_numbers(text):
    return re.sub("─+", "", _NUMBER.sub("#", text)).split(), _NUMBER.findall(text)


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLE.search(read(page))], ids=name_of)
def test_the_outputs_shown_are_those_of_the_examples(page, real_data):
    """If this fails, run `python -m tests.manual`, and then check the prose against the new outputs."""
    with desk(real_data) as reader:
        (words, numbers), (shown_words, shown) = map(words_and_numbers, (reader.rewritten(read(page)), read(page)))
    assert words == shown_words
    for found, expected in zip(numbers, shown, strict=True):  # another processor may round the last digit otherwise
        assert float(found) == pytest.approx(float(expected), abs=1.01 * 0.1 ** len(expected.partition(".")[2]))


def test_the_reference_is_current():
    """If this fails, run `python scripts/write_reference.py`."""
    for page, text in runpy.run_path(ROOT / "scripts/write_reference.py")["pages"]().items():
        assert read(page) == text


def test_each_command_writes_the_columns_that_the_reference_lists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("simulate", "-o", ".", "--users", 20, "--problems", 30)
    run("fit", "solves.csv", "--problems", "problems.csv", "-o", "fit.nc")
    (tmp_path / "pairs.csv").write_text("user,problem\nuser01,p01\n")
    arguments = {"predict": ["pairs.csv"], "standings": ["pairs.csv"], "problems": [], "summary": []}
    for command in COLUMNS.keys() - {"evaluate"}:  # which is slow, and has a test of its own
        header = run(command, "fit.nc", *arguments.get(command, ["user01"]), "--format", "csv").stdout.splitlines()[0]
        assert header.split(",") == COLUMNS[command].split()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
