from itertools import islice

from hypothesis import given, settings
from hypothesis import strategies as st

from ojskill.judges.paging import newest_first
from ojskill.judges.records import Cursor, Page, Submission

# Before each fetch: new rows (seconds since the last, still pending?), whether the judge has caught up,
# and after how many pages the fetch is killed.
ROUNDS = st.tuples(st.lists(st.tuples(st.integers(0, 2), st.booleans())), st.booleans(), st.integers(0, 6))


@settings(max_examples=300)
@given(st.lists(ROUNDS, max_size=6), st.integers(1, 5), st.booleans())
def test_any_run_of_killed_fetches_and_a_whole_one_store_the_list(rounds, cap, by_offset):
    judge, stored, cursor = [], {}, Cursor()

    def get(at, size):
        first = at.rows if by_offset else at.pages * cap
        return Page(judge[::-1][first : first + cap])

    for arrivals, caught_up, pages in [*rounds, ([], True, None)]:
        if caught_up:
            judge[:] = [row._replace(verdict="AC") for row in judge]
        for gap, pending in arrivals:
            time = (judge[-1].time if judge else 1000) + gap
            judge.append(Submission(len(judge), "u", "p", "WJ" if pending else "AC", time))
        for page in islice(newest_first(get, cursor, "WJ"), pages):
            stored |= {row.id: row for row in page.submissions}
            cursor = page.cursor
    assert sorted(stored.values()) == judge


def test_a_list_that_comes_oldest_first_is_read_to_its_end():
    judge = [Submission(number, "u", "p", "AC", 1000 + number) for number in range(10)]
    pages = newest_first(lambda at, size: Page(judge[at.rows : at.rows + 3]), Cursor(settled=1007), "WJ")
    assert [row for page in pages for row in page.submissions] == judge


def test_a_server_that_ignores_paging_ends_the_walk_with_a_note():
    rows = Page([Submission(1, "u", "p", "AC", 1000)])
    *_, last = islice(newest_first(lambda at, size: rows, Cursor(), "WJ"), 5)
    assert last.last
    assert "same page twice" in last.notes[0]
