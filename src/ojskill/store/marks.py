"""The SQLite file of stored marks. They cannot be fetched again, so they are kept apart from all that can."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from ojskill.errors import InputError
from ojskill.store import sqlite

_APPLICATION_ID = int.from_bytes(b"ojmk")
_LOCK_SECONDS = 20  # a writer holds the lock for some milliseconds

# Sources and paths are bytes, since a path need not be valid text.
_SCHEMA_1 = f"""
    CREATE TABLE marks (
        source BLOB NOT NULL,
        user TEXT NOT NULL, problem TEXT NOT NULL, time INTEGER NOT NULL, verdict TEXT NOT NULL,
        PRIMARY KEY (source, user, problem, time, verdict)
    ) WITHOUT ROWID;
    PRAGMA application_id = {_APPLICATION_ID}
"""
_SCHEMA_2 = """
    ALTER TABLE marks ADD COLUMN anchors TEXT NOT NULL DEFAULT '';
    ALTER TABLE marks ADD COLUMN forecast REAL;
    CREATE TABLE places (
        source BLOB NOT NULL, path BLOB NOT NULL, sample TEXT NOT NULL,
        PRIMARY KEY (source, path)
    ) WITHOUT ROWID
"""
_MIGRATIONS = (_SCHEMA_1, _SCHEMA_2)
_DELETE = "DELETE FROM marks WHERE (source, user, problem, time, verdict) = (?, ?, ?, ?, ?)"
_INSERT = "INSERT OR IGNORE INTO marks VALUES (?, ?, ?, ?, ?, ?, ?)"


class Mark(NamedTuple):
    user: str
    problem: str
    time: int  # Unix seconds
    verdict: str  # a name in `constants.MARKS`


class Kept(NamedTuple):
    """A mark, with what tells whose it is."""

    source: str  # a judge's name or a fit's identity; version 1 had the fit's resolved path
    mark: Mark
    anchors: tuple[int, ...] = ()  # the ids of some submissions of the account
    forecast: float | None = None  # of a start: the chance that a page first showed for its attempt


class Place(NamedTuple):
    """Where a fit with marks has been seen."""

    source: str
    path: Path
    sample: list[Any]  # of the solves that it then held


def location() -> Path:
    return platformdirs.user_data_path("ojskill", appauthor=False) / "marks.sqlite"


def read(*sources: str, users: Collection[str] | None = None) -> list[Kept]:
    """Read the marks of these sources, oldest first: all of them, or those that are kept under exactly these names."""
    chosen = "" if users is None else "AND user IN (SELECT value FROM json_each(:users))"
    query = f"SELECT user, problem, time, verdict, {{anchors}}, {{forecast}} FROM marks WHERE source = :source {chosen}"
    rows = [
        Kept(source, Mark(user, problem, time, verdict), _ids(anchors), forecast)
        for source in sources
        for user, problem, time, verdict, anchors, forecast in _select(query, source=os.fsencode(source), users=users)
    ]
    return sorted(rows, key=lambda row: (row.mark.time, row))


def owners(source: str) -> list[tuple[str, tuple[int, ...], int]]:
    """List each name and anchors under which the source has marks, with the time of the last."""
    query = "SELECT user, {anchors}, max(time) FROM marks WHERE source = :source GROUP BY 1, 2"
    return [(user, _ids(anchors), time) for user, anchors, time in _select(query, source=os.fsencode(source))]


@lru_cache
def _ids(anchors: str) -> tuple[int, ...]:
    return tuple(map(int, anchors.split()))


def places() -> list[Place]:
    rows = _select("SELECT source, path, sample FROM places", since_version=2)
    return [Place(os.fsdecode(source), Path(os.fsdecode(path)), json.loads(sample)) for source, path, sample in rows]


def paths() -> list[Path]:
    """List the paths under which version 1 kept marks that no fit has taken over."""
    rows = _select("SELECT DISTINCT source FROM marks")
    return [path for (source,) in rows if (path := Path(os.fsdecode(source))).is_absolute()]


def change(
    *,
    add: Iterable[Kept] = (),
    remove: Iterable[Kept] = (),
    replace: Mapping[Kept, Kept] = {},
    seen: Iterable[Place] = (),
    left: Iterable[Place] = (),
) -> None:
    """Change marks and places in one transaction. A mark that was removed in the meantime is not replaced."""
    with _transaction(write=True) as sql:
        sqlite.migrate(sql, _MIGRATIONS, _version(sql))
        # A write could succeed beside a damaged page, and leave the new mark where it cannot be read.
        if sql.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it fails SQLite's check")
        sql.executemany(_DELETE, map(_key, remove))
        successors = [new for old, new in replace.items() if sql.execute(_DELETE, _key(old)).rowcount]
        new = (*successors, *add)
        sql.executemany(_INSERT, [(*_key(row), " ".join(map(str, row.anchors)), row.forecast) for row in new])
        sql.executemany(
            "DELETE FROM places WHERE (source, path) = (?, ?)",
            [(os.fsencode(source), os.fsencode(path)) for source, path, _ in left],
        )
        sql.executemany(
            "INSERT OR REPLACE INTO places VALUES (?, ?, ?)",
            [(os.fsencode(source), os.fsencode(path), json.dumps(sample)) for source, path, sample in seen],
        )


def _key(row: Kept) -> tuple[object, ...]:
    return os.fsencode(row.source), *row.mark


def _select(
    query: str, *, since_version: int = 1, source: bytes = b"", users: Collection[str] | None = None
) -> list[Any]:
    """Read the file as it is, since it may be read-only. This creates no file."""
    if not os.path.lexists(location()):
        return []
    with _transaction(write=False) as sql:
        if (version := _version(sql)) < since_version:
            return []
        values = {"source": source, "users": json.dumps([*(users or ())])}
        anchors, forecast = ("anchors", "forecast") if version > 1 else ("''", "NULL")
        return sql.execute(query.format(anchors=anchors, forecast=forecast), values).fetchall()


def _version(sql: sqlite3.Connection) -> int:
    foreign = "is not a file of marks, so it was left alone. Move it away."
    newest = len(_MIGRATIONS)
    return sqlite.schema_version(sql, location(), application=_APPLICATION_ID, newest=newest, if_foreign=foreign)


@contextmanager
def _transaction(*, write: bool) -> Iterator[sqlite3.Connection]:
    try:
        with sqlite.opened(location(), create=write, timeout=_LOCK_SECONDS) as sql, sql:
            sql.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield sql
    except sqlite3.DatabaseError as error:
        remedy = sqlite.remedy(error, if_damaged="Put back a copy, or move it away to go on without its marks.")
        raise InputError(f"Cannot use the marks in {location()}: {error}. No mark was changed. {remedy}") from error
