"""The SQLite file of stored marks. They cannot be fetched again, so they are kept apart from all that can."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ojskill.errors import InputError
from ojskill.store import sqlite

VERSION = 1

_APPLICATION_ID = int.from_bytes(b"ojmk")
_LOCK_SECONDS = 20  # a writer holds the lock for some milliseconds
_SCHEMA = (
    """CREATE TABLE marks (
        source BLOB NOT NULL,  -- a judge's name, or a fit's resolved path, which need not be valid text
        user TEXT NOT NULL, problem TEXT NOT NULL, time INTEGER NOT NULL, verdict TEXT NOT NULL,
        PRIMARY KEY (source, user, problem, time, verdict)
    ) WITHOUT ROWID""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)

Owner = str | Path
"""What marks belong to: a judge's name, or the resolved path of a fit."""


class Mark(NamedTuple):
    user: str
    problem: str
    time: int  # Unix seconds
    verdict: str  # a name in `constants.MARKS`


def location() -> Path:
    return platformdirs.user_data_path("ojskill", appauthor=False) / "marks.sqlite"


def read(owner: Owner) -> list[Mark]:
    """Read the owner's marks, oldest first. This creates no file."""
    if not os.path.lexists(location()):
        return []
    with _transaction(write=False) as sql:
        if not _has_schema(sql):
            return []
        query = "SELECT user, problem, time, verdict FROM marks WHERE source = ?"
        marks = {Mark(*row) for source in _sources(sql, owner) for row in sql.execute(query, [source])}
    return sorted(marks, key=lambda mark: (mark.time, mark))


def change(owner: Owner, *, add: Iterable[Mark] = (), remove: Iterable[Mark] = ()) -> None:
    """Add and remove marks in one transaction. A mark that is already there is not added again."""
    with _transaction(write=True) as sql:
        if not _has_schema(sql):
            for statement in _SCHEMA:
                sql.execute(statement)
        # A write could succeed beside a damaged page, and leave the new mark where it cannot be read.
        if sql.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it fails SQLite's check")
        sources = _sources(sql, owner)
        sql.executemany(
            "DELETE FROM marks WHERE (source, user, problem, time, verdict) = (?, ?, ?, ?, ?)",
            [(source, *mark) for mark in remove for source in sources],
        )
        sql.executemany(
            "INSERT OR IGNORE INTO marks VALUES (?, ?, ?, ?, ?)", [(os.fsencode(owner), *mark) for mark in add]
        )


def _sources(sql: sqlite3.Connection, owner: Owner) -> list[bytes]:
    """List the keys under which an owner's marks are stored.

    A fit may have been moved, so it also gets the marks of any fit of the same name that is gone from its folder. Those
    rows stay under the old path, in case that fit comes back.
    """
    if isinstance(owner, str):
        return [os.fsencode(owner)]
    paths = [Path(os.fsdecode(source)) for (source,) in sql.execute("SELECT DISTINCT source FROM marks")]
    namesakes = [path for path in paths if path.is_absolute() and path.name == owner.name and path != owner]
    moved = [path for path in namesakes if _is_gone_or_leads_to(path, owner)]
    return [os.fsencode(path) for path in (owner, *moved)]


def _is_gone_or_leads_to(path: Path, owner: Path) -> bool:
    try:
        return path.resolve(strict=True) == owner
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)


def _has_schema(sql: sqlite3.Connection) -> bool:
    foreign = "is not a file of marks, so it was left alone. Move it away."
    return sqlite.schema_version(sql, location(), application=_APPLICATION_ID, newest=VERSION, if_foreign=foreign) > 0


@contextmanager
def _transaction(*, write: bool) -> Iterator[sqlite3.Connection]:
    try:
        with sqlite.opened(location(), create=write, timeout=_LOCK_SECONDS) as sql, sql:
            sql.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield sql
    except sqlite3.DatabaseError as error:
        remedy = sqlite.remedy(error, if_damaged="Put back a copy, or move it away to go on without its marks.")
        raise InputError(f"Cannot use the marks in {location()}: {error}. No mark was changed. {remedy}") from error
