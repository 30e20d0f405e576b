"""An account's marks stay with it, whatever happens to its handle or to the fetched file."""

import pandas as pd
import pytest

import ojskill
from ojskill import tables
from ojskill.api.markbook import MarkBook, marks_in
from ojskill.data import Catalogue
from ojskill.store.marks import Mark

SKIP = Mark("", "1A", 1_700_000_000, "skip")
PROBLEM = {"atcoder": "abc200_a", "codeforces": "200A"}


class Account:
    """Ann's account on a synthetic judge, and the marks that are kept under it, there or on AOJ."""

    def __init__(self, fake, judge, marked_on):
        self.fake, self.judge, self.book = fake, judge, MarkBook.of_judge(marked_on, None)
        self.prefix = "" if marked_on == judge else f"{judge}:"

    def submit(self, handle, count):
        return [self.fake.submit(handle, PROBLEM[self.judge], "WA") for _ in range(count)]

    def fetch(self, *handles):
        ojskill.fetch(self.judge, handles)

    def mark(self, handle, mark=SKIP):
        self.book.change(self.prefix + handle, add=[mark])

    def problems(self, handle):
        return [mark.problem for mark in self.book.of([self.prefix + handle])]


@pytest.fixture(params=[("codeforces", "codeforces"), ("atcoder", "atcoder"), ("codeforces", "aoj")], ids="-".join)
def account(request, serve):
    return Account(serve(request.param[0]), *request.param)


@pytest.mark.parametrize("marked_first", [False, True])
@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("order", [("ann", "new"), ("new", "ann")], ids="-".join)
def test_a_stranger_who_takes_the_handle_gets_none(account, default_db, marked_first, deleted, order):
    account.submit("ann", 5)
    for step in [account.fetch, account.mark][:: -1 if marked_first else 1]:
        step("ann")
    if deleted:
        default_db.unlink()
    account.fake.rename("ann", "new")
    account.submit("ann", 3)
    account.fetch(order[0])
    assert account.problems("ann") == []
    account.book.change(account.prefix + "ann", add=[SKIP._replace(problem="2B")], remove=[SKIP])
    account.fetch(order[1])
    for _ in range(2):
        assert (account.problems("new"), account.problems("ann")) == (["1A"], ["2B"])
        default_db.unlink(missing_ok=True)


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize(("count", "hidden"), [(1, 0), (2, 0), (2, 1), (9, 0), (9, 8)])
def test_a_hidden_submission_takes_no_mark_away(account, default_db, deleted, count, hidden):
    rows = account.submit("ann", count)
    account.submit("bob", 1)
    account.fetch("ann")
    account.mark("ann")
    account.fake.submissions.remove(rows[hidden])
    if deleted:
        default_db.unlink()
    account.fetch("ann")
    assert account.problems("ann") == ["1A"]
    if count > 1:
        account.fake.rename("ann", "new")
        account.fetch("new")
        assert account.problems("new") == ["1A"]


def test_the_marks_of_an_account_with_one_submission_do_not_go_to_an_older_account(account):
    account.submit("bob", 2)
    account.submit("ann", 1)
    account.fetch("ann")
    account.mark("ann")
    account.fake.rename("ann", "new")
    account.fake.rename("bob", "ann")
    account.fetch("ann")
    assert account.problems("ann") == []
    account.fetch("new")
    assert account.problems("new") == ["1A"]


def test_a_fetch_goes_on_beside_a_damaged_file_of_marks(serve, marks_file):
    serve("codeforces").submit("ann", "1A")
    marks_file.parent.mkdir(exist_ok=True)
    marks_file.write_bytes(b"no database" * 500)
    assert ojskill.fetch("codeforces", "ann").handles == ("ann",)


def test_one_persons_marks_are_loaded_and_removed_under_any_of_their_names():
    book, names = MarkBook.of_judge("aoj", None), ["ann", "codeforces:annie"]
    book.change(names[1], add=[SKIP])
    rows = [
        (user, problem, SKIP.time, "skip")
        for user, problem in [("Codeforces:ANNIE", "1A"), ("ann", "2B"), ("bob", "3C")]
    ]
    table = tables.read_solves(pd.DataFrame(rows, columns=list(Mark._fields)))
    marks, notes = marks_in(table, names, book, Catalogue.of(["1A", "2B", "3C"]))
    assert ([mark[:2] for mark in marks], notes) == ([("ann", "1A"), ("ann", "2B")], [])
    assert book.change("ann", add=marks, also=names[1:]) == 1
    book.change("ann", remove=marks, also=names[1:])
    assert book.of() == []
