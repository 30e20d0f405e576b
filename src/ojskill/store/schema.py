"""The tables of the SQLite file, as the steps that lead from an empty file to each version."""

import sqlite3

from ojskill.judges.records import BY_A_TEAM

APPLICATION_ID = int.from_bytes(b"ojsk")

_SCHEMA_1 = f"""
    CREATE TABLE judges (
        judge TEXT PRIMARY KEY,
        catalogue_fetched INTEGER,
        last_request REAL NOT NULL DEFAULT 0
    );
    CREATE TABLE submissions (
        judge TEXT NOT NULL, id INTEGER NOT NULL,
        user TEXT NOT NULL COLLATE NOCASE, problem TEXT NOT NULL,
        verdict TEXT NOT NULL, time INTEGER NOT NULL,
        PRIMARY KEY (judge, id)
    ) WITHOUT ROWID;
    CREATE INDEX submissions_by_user ON submissions (judge, user);
    CREATE TABLE left_out (
        judge TEXT NOT NULL, user TEXT NOT NULL COLLATE NOCASE, id INTEGER NOT NULL, reason TEXT NOT NULL,
        PRIMARY KEY (judge, user, id)
    ) WITHOUT ROWID;
    CREATE TABLE problems (
        judge TEXT NOT NULL, problem TEXT NOT NULL,
        title TEXT NOT NULL, label REAL, contest TEXT NOT NULL, released INTEGER, url TEXT NOT NULL,
        tags TEXT NOT NULL, same_as TEXT NOT NULL, left_out TEXT NOT NULL,
        looked_up INTEGER NOT NULL,  -- 0 until a catalogue is fetched after the first submission to it
        PRIMARY KEY (judge, problem)
    ) WITHOUT ROWID;
    CREATE TABLE feeds (
        judge TEXT NOT NULL, kind TEXT NOT NULL, asked TEXT NOT NULL COLLATE NOCASE,
        name TEXT NOT NULL, cursor TEXT NOT NULL, fetched INTEGER,
        PRIMARY KEY (judge, kind, asked)
    ) WITHOUT ROWID;
    PRAGMA application_id = {APPLICATION_ID}
"""
# Version 1 did not keep when a contest ends or what a team solved, and left out the wrong problems as special. Only
# the judge can mend those, so the catalogues fall due and the histories with a team's submissions start again.
_SCHEMA_2 = f"""
    ALTER TABLE problems ADD COLUMN ends INTEGER;
    ALTER TABLE left_out ADD COLUMN solved_problem TEXT;  -- by an accepted submission of a team
    ALTER TABLE left_out ADD COLUMN time INTEGER;
    UPDATE problems SET looked_up = 0 WHERE judge IN ('atcoder', 'codeforces');
    UPDATE feeds SET cursor = '{{}}' WHERE kind = 'user' AND EXISTS (
        SELECT 1 FROM left_out WHERE judge = feeds.judge AND user IN (name, asked) AND reason = '{BY_A_TEAM}'
    )
"""
# Version 2 did not keep virtual contests, nor which of AtCoder's parallel rounds held a problem or got a submission.
# Nor did it keep solver counts. So Codeforces' histories start again, and the catalogues fall due. A history that had
# no gap still has none.
_SCHEMA_3 = """
    ALTER TABLE submissions ADD COLUMN contest TEXT NOT NULL DEFAULT '';
    ALTER TABLE submissions ADD COLUMN virtual_start INTEGER;
    ALTER TABLE problems ADD COLUMN also_in TEXT NOT NULL DEFAULT '';
    ALTER TABLE problems ADD COLUMN solvers INTEGER;
    ALTER TABLE problems ADD COLUMN submissions INTEGER;
    ALTER TABLE problems ADD COLUMN shortest INTEGER;
    UPDATE problems SET looked_up = 0;
    UPDATE feeds SET cursor = CASE json_extract(cursor, '$.pages') WHEN 0 THEN '{"pages": 0}' ELSE '{}' END
    WHERE judge = 'codeforces' AND kind = 'user'
"""
# Version 3 did not keep the titles of contests, so the catalogues fall due.
_SCHEMA_4 = """
    ALTER TABLE problems ADD COLUMN contest_title TEXT NOT NULL DEFAULT '';
    UPDATE problems SET looked_up = 0 WHERE judge IN ('atcoder', 'codeforces')
"""
MIGRATIONS = (_SCHEMA_1, _SCHEMA_2, _SCHEMA_3, _SCHEMA_4)
VERSION = len(MIGRATIONS)

# A reader changes nothing in a file, which may be read-only, so it sees an older one through views in its own memory.
# These are the columns that each version lacks. `submissions` gets no view, since its queries must name an index.
_SINCE_3 = "'' AS contest_title"
_SINCE_2 = f"'' AS also_in, NULL AS solvers, NULL AS submissions, NULL AS shortest, {_SINCE_3}"
_MISSING_COLUMNS = {
    1: {"problems": f"NULL AS ends, {_SINCE_2}", "left_out": "NULL AS solved_problem, NULL AS time"},
    2: {"problems": _SINCE_2},
    3: {"problems": _SINCE_3},
}


def show_as_current(connection: sqlite3.Connection, version: int) -> None:
    """Let this connection read a file of this version as if it had been migrated."""
    for table, columns in _MISSING_COLUMNS.get(version, {}).items():
        connection.execute(f"CREATE TEMP VIEW {table} AS SELECT *, {columns} FROM main.{table}")


def submission_columns(version: int) -> str:
    """What to select from `submissions` in a file of this version, so as to get the current columns."""
    return "*" if version >= 3 else "*, '' AS contest, NULL AS virtual_start"
