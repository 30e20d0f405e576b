"""Opening a SQLite file, checking whose it is, and advising on a failure: for submissions and for marks alike."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path, PurePath
from urllib.parse import quote

from ojskill.errors import InputError


def sqlite_uri(path: PurePath, *, create: bool) -> str:
    """SQLite takes no host in a URI, so the server of a Windows network path stays in the path."""
    rooted = "/" + path.as_posix().removeprefix("/")
    return f"file://{quote(os.fsencode(rooted), safe='/:')}?mode={'rwc' if create else 'rw'}"


def opened(path: Path, *, create: bool, timeout: float) -> closing[sqlite3.Connection]:
    """Open the file. Even a reader opens it for writing where it may, to roll back what a killed writer left."""
    try:
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        uri = sqlite_uri(path.resolve(), create=create)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Nothing was changed.") from None
    return closing(sqlite3.connect(uri, uri=True, isolation_level=None, timeout=timeout))


def schema_version(sql: sqlite3.Connection, path: Path, *, application: int, newest: int, if_foreign: str) -> int:
    """Return 0 for a blank file, as a killed writer may leave. Refuse another program's file, or a newer one."""
    (owner,) = sql.execute("PRAGMA application_id").fetchone()
    (version,) = sql.execute("PRAGMA user_version").fetchone()
    (tables,) = sql.execute("SELECT count(*) FROM sqlite_master").fetchone()
    if (owner or version or tables) and owner != application:
        raise InputError(f"{path} {if_foreign}")
    if version > newest:
        raise InputError(
            f"{path} has schema version {version}, and this ojskill reads up to {newest}. Upgrade ojskill."
        )
    return int(version)


def migrate(sql: sqlite3.Connection, scripts: Sequence[str], version: int) -> None:
    """Run the scripts that a file of this version lacks. One of version n has had the first n."""
    if version < len(scripts):
        # `executescript` would commit the open transaction.
        for statement in ";".join([*scripts[version:], f"PRAGMA user_version = {len(scripts)}"]).split(";"):
            sql.execute(statement)


def error_code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF  # without the extended part


def remedy(error: sqlite3.DatabaseError, *, if_damaged: str) -> str:
    match error_code(error):
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return "Free some disk space and try again; nothing stored is lost."
        case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            return "Check the permissions of the file and its folder."
        case sqlite3.SQLITE_BUSY:
            return "Another program has kept it locked. Close that and try again."
        case _:
            return f"It is damaged or is not a database. {if_damaged}"
