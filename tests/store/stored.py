"""What a database holds, row by row."""

from ojskill.assemble.records import Problems
from ojskill.store.database import chosen_judge, connect


def read(path, judge=None):
    """The judge's name, its submissions and its problems."""
    with connect(path) as database:
        judge = chosen_judge(database, judge)
        return judge, database.submissions(judge), Problems.listed(database.catalogue(judge)).rows
