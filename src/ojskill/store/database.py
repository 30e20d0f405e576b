"""The SQLite file of fetched submissions and catalogues. It holds any number of judges, and keeps them apart."""

import json
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import platformdirs

from ojskill.common.constants import ACCEPTED, DAY
from ojskill.common.wording import utc_day
from ojskill.errors import InputError
from ojskill.judges import JUDGES
from ojskill.judges.records import BY_A_TEAM, Cursor, FetchState, Page, Problem, Submission
from ojskill.store import schema, sqlite
from ojskill.store.files import FilePath

if TYPE_CHECKING:  # `fetch` needs no data frame, and starts sooner without pandas
    import pandas as pd

Kind = Literal["user", "problem"]

_CATALOGUE_SECONDS = 3 * DAY  # how long a catalogue is used before it is fetched again
_LOCK_SECONDS = 120
_LONGEST_QUEUE = 60  # seconds; a turn booked further ahead means that the clock was set back
_SUBMISSIONS_AT_ONCE = 200_000

_PROBLEM_COLUMNS = ("problem", *Problem._fields[1:])
_PUT_PROBLEM = (
    f"INTO problems (judge, looked_up, {', '.join(_PROBLEM_COLUMNS)}) VALUES (?, ?{', ?' * len(_PROBLEM_COLUMNS)})"
)
_IS_CHOSEN = "IN (SELECT value FROM json_each(:users))"
_UNTIL = " (until "  # no handle holds a space


def default_database() -> Path:
    chosen = os.environ.get("OJSKILL_DB")
    return Path(chosen) if chosen else platformdirs.user_data_path("ojskill", appauthor=False) / "judges.sqlite"


def former_name(handle: str, until: float) -> str:
    """What to call someone who has left a handle, until their new one is known."""
    return f"{handle}{_UNTIL}{utc_day(until)})"


def is_database(path: FilePath) -> bool:
    """Whether a file begins like SQLite's, or is named like one and so should get `connect`'s message."""
    path = Path(path)
    if path.suffix.lower() in (".sqlite", ".sqlite3"):
        return True
    try:
        if not path.is_file():  # looking into a pipe would use it up
            return False
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


def chosen_judge(database: "Database", judge: str | None) -> str:
    """Return the judge to read from the file. The user need not name one if the file holds no other."""
    path, held = database.path, database.judges()
    if not held:
        raise InputError(f"{path} holds no submissions. Fill it with `ojskill fetch JUDGE HANDLE... --db`.")
    if judge is None and len(held) > 1:
        raise InputError(f"{path} holds several judges: {', '.join(held)}. Choose one with --judge.")
    if judge is not None and judge not in held:
        raise InputError(f"{path} holds no submissions from {judge!r}, only from {', '.join(held)}.")
    return judge or held[0]


@contextmanager
def connect(path: FilePath | None, *, create: bool = False, patience: float | None = None) -> Iterator["Database"]:
    """Open the database, or the default one. Whatever goes wrong with it inside the block becomes an `InputError`.

    `patience` is how many seconds to wait for another program's lock, if not the usual two minutes.
    """
    path = Path(path or default_database())
    if not (create or os.path.lexists(path)):
        raise InputError(f"{path} does not exist. `ojskill fetch` makes it.")
    try:
        with sqlite.opened(path, create=create, timeout=0.25) as connection:
            yield Database(connection, path, create, patience or _LOCK_SECONDS)
    except sqlite3.DatabaseError as error:
        remedy = sqlite.remedy(error, if_damaged="Fetch again into a new file.")
        raise InputError(f"Cannot open or write {path}: {error}. {remedy}") from error


class Database:
    """Each method is one transaction, so a kill or a second process never meets half a page."""

    def __init__(self, connection: sqlite3.Connection, path: Path, create: bool, patience: float) -> None:
        self._sql, self._patience = connection, patience
        self.path = path
        with self._transaction(write=create):
            foreign = "is a database of another program. Choose another file."
            version = sqlite.schema_version(
                connection, path, application=schema.APPLICATION_ID, newest=schema.VERSION, if_foreign=foreign
            )
            self._is_blank = not (version or create)
            if create:
                sqlite.migrate(connection, schema.MIGRATIONS, version)
            else:
                schema.show_as_current(connection, version)
            self._submission_columns = schema.submission_columns(schema.VERSION if create else version)

    @contextmanager
    def _transaction(self, *, write: bool = False) -> Iterator[None]:
        import tenacity  # a command that opens no database starts sooner without it

        # SQLite's own wait for a lock is deaf to Ctrl-C, so it is kept short and repeated.
        while_busy = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: sqlite.error_code(error) == sqlite3.SQLITE_BUSY),
            stop=tenacity.stop_after_delay(self._patience),
            reraise=True,
        )
        with self._sql:
            while_busy(self._lock, write)
            yield

    def _lock(self, write: bool) -> None:
        if not self._sql.in_transaction:
            self._sql.execute("BEGIN EXCLUSIVE" if write else "BEGIN")
        self._sql.execute("PRAGMA schema_version").fetchone()  # a reader takes its lock at the first read

    def book_turn(self, judge: str, earliest: float, gap: float) -> float:
        """Book the time of the next request, which is `gap` after the last one that any process booked in this file."""
        with self._transaction(write=True):
            self._sql.execute("INSERT OR IGNORE INTO judges (judge) VALUES (?)", [judge])
            (last,) = self._sql.execute("SELECT last_request FROM judges WHERE judge = ?", [judge]).fetchone()
            now = time.time()
            turn: float = max(earliest, now, (last if last < now + _LONGEST_QUEUE else now) + gap)
            self._sql.execute("UPDATE judges SET last_request = ? WHERE judge = ?", [turn, judge])
        return turn

    def fetch_state(self, judge: str, kind: Kind, asked: str) -> FetchState | None:
        query = "SELECT name, cursor, fetched FROM feeds WHERE judge = :judge AND kind = :kind AND asked = :asked"
        rows = self._select(query, judge, kind=kind, asked=asked)
        return next((FetchState(name, Cursor(**json.loads(cursor)), fetched) for name, cursor, fetched in rows), None)

    def is_unconfirmed(self, judge: str, handle: str) -> bool:
        state = self.fetch_state(judge, "user", handle)
        return bool(state and state.cursor.unconfirmed)

    def save_page(self, judge: str, kind: Kind, asked: str, page: Page) -> int:
        """Store a page together with its cursor, and return how many of its submissions are new."""
        kept = [{"judge": judge, **row._asdict()} for row in page.submissions if not row.left_out]
        with self._transaction(write=True):
            new = self._sql.executemany(
                """INSERT OR IGNORE INTO submissions
                VALUES (:judge, :id, :user, :problem, :verdict, :time, :contest, :virtual_start)""",
                kept,
            ).rowcount
            if new < len(kept):
                # A fetch that runs beside this one may already have stored the final verdict.
                self._sql.executemany(
                    f"""UPDATE submissions SET user = :user, verdict = :verdict
                    WHERE judge = :judge AND id = :id
                    AND (user != :user COLLATE BINARY OR verdict != :verdict)
                    AND (verdict {_in_pending(judge)} OR :verdict NOT {_in_pending(judge)})""",
                    kept,
                )
                # Rows that were stored under schema 1 or 2 lack these.
                self._sql.executemany(
                    """UPDATE submissions SET contest = :contest, virtual_start = :virtual_start
                    WHERE judge = :judge AND id = :id""",
                    (row for row in kept if row["contest"] or row["virtual_start"] is not None),
                )
            self._sql.executemany(
                "INSERT OR REPLACE INTO left_out VALUES (?, ?, ?, ?, ?, ?)",
                (
                    (judge, row.user, row.id, row.left_out, _solved_by_team(judge, row), row.time)
                    for row in page.submissions
                    if row.left_out
                ),
            )
            self._sql.executemany(
                f"""INSERT {_PUT_PROBLEM}
                ON CONFLICT (judge, problem) DO UPDATE SET label = coalesce(excluded.label, label)""",
                ((judge, False, *problem) for problem in page.problems),
            )
            self._sql.execute(
                """INSERT INTO feeds
                VALUES (:judge, :kind, :asked, coalesce(:name, :asked), :cursor, :fetched)
                ON CONFLICT (judge, kind, asked) DO UPDATE
                SET name = coalesce(:name, name), cursor = :cursor, fetched = coalesce(:fetched, fetched)""",
                {
                    "judge": judge,
                    "kind": kind,
                    "asked": asked,
                    "name": page.user or None,
                    "cursor": json.dumps(page.cursor._asdict()),
                    "fetched": int(time.time()) if page.last else None,
                },
            )
        return new

    def rename(self, judge: str, old: str, new: str) -> None:
        """Move all that is stored of a user to another name."""
        with self._transaction(write=True):
            names = {"judge": judge, "old": old, "new": new}
            for table in ("submissions", "left_out"):
                self._sql.execute(
                    f"UPDATE OR REPLACE {table} SET user = :new WHERE judge = :judge AND user = :old", names
                )
            self._sql.execute(
                "UPDATE feeds SET name = :new WHERE judge = :judge AND kind = 'user' AND name = :old COLLATE NOCASE",
                names,
            )

    def forget_handle(self, judge: str, asked: str) -> None:
        """Forget whom a handle leads to, and how much of that history is stored. The submissions stay."""
        with self._transaction(write=True):
            self._sql.execute("DELETE FROM feeds WHERE judge = ? AND kind = 'user' AND asked = ?", [judge, asked])

    def save_catalogue(self, judge: str, problems: Sequence[Problem]) -> None:
        """Store these problems in place of their earlier entries. Of two with one id, the later stands."""
        with self._transaction(write=True):
            self._sql.executemany(
                f"INSERT OR REPLACE {_PUT_PROBLEM}", ((judge, True, *problem) for problem in problems)
            )
            self._sql.execute(
                """INSERT INTO judges (judge, catalogue_fetched) VALUES (?, ?)
                ON CONFLICT (judge) DO UPDATE SET catalogue_fetched = excluded.catalogue_fetched""",
                [judge, int(time.time())],
            )

    def _select(self, query: str, judge: str = "", users: Sequence[str] | None = None, **values: str) -> list[Any]:
        if self._is_blank:
            return []
        with self._transaction():
            return self._sql.execute(query, {"judge": judge, "users": json.dumps(users), **values}).fetchall()

    def judges(self) -> list[str]:
        """List the judges that have a submission in the file."""
        query = """SELECT judge FROM (SELECT DISTINCT judge FROM feeds) AS fed
            WHERE EXISTS (SELECT 1 FROM submissions WHERE judge = fed.judge)"""
        return sorted(judge for (judge,) in self._select(query))

    def users_read_whole(self, judge: str) -> list[str]:
        """List the users whose history was read to its end, and has no gap from a later fetch that was stopped."""
        query = """SELECT DISTINCT name FROM feeds WHERE judge = :judge AND kind = 'user' AND fetched IS NOT NULL
            AND json_extract(cursor, '$.pages') = 0"""
        return sorted(name for (name,) in self._select(query, judge))

    def catalogue_fetched(self, judge: str) -> int | None:
        rows = self._select("SELECT catalogue_fetched FROM judges WHERE judge = :judge", judge)
        return rows[0][0] if rows else None

    def catalogue_is_due(self, judge: str) -> bool:
        return time.time() - (self.catalogue_fetched(judge) or 0) > _CATALOGUE_SECONDS or self.has_new_problems(judge)

    def has_new_problems(self, judge: str) -> bool:
        """Tell whether a submission has named a new problem since the catalogue was last fetched."""
        return bool(self._select("SELECT 1 FROM problems WHERE judge = :judge AND NOT looked_up LIMIT 1", judge))

    def catalogue(self, judge: str) -> list[Problem]:
        query = f"SELECT {', '.join(_PROBLEM_COLUMNS)} FROM problems WHERE judge = :judge ORDER BY 1"
        return [Problem(*row) for row in self._select(query, judge)]

    def problems_being_judged(self, judge: str) -> set[str]:
        query = f"SELECT DISTINCT problem FROM submissions WHERE judge = :judge AND verdict {_in_pending(judge)}"
        return {problem for (problem,) in self._select(query, judge)}

    def submission_count(self, judge: str, user: str) -> int:
        query = f"SELECT count(*) FROM submissions WHERE judge = :judge AND user {_IS_CHOSEN}"
        return int(self._select(query, judge, [user])[0][0])

    def submission_ids(self, judge: str, user: str) -> set[int]:
        """The ids by which a user can be recognised. A team's are shared, so they serve only if there is no other."""
        query = """
            SELECT id, 0 FROM submissions INDEXED BY submissions_by_user WHERE judge = :judge AND user = :user
            UNION ALL SELECT id, reason = :team FROM left_out WHERE judge = :judge AND user = :user"""
        rows = self._select(query, judge, user=user, team=BY_A_TEAM)
        return {number for number, by_team in rows if not by_team} or {number for number, _ in rows}

    def first_ids(self, judge: str, user: str, count: int) -> list[int]:
        query = f"""SELECT id FROM submissions INDEXED BY submissions_by_user WHERE judge = :judge AND user = :user
            ORDER BY id LIMIT {count}"""
        return [number for (number,) in self._select(query, judge, user=user)]

    def authors(self, judge: str, ids: Sequence[int]) -> list[str]:
        """List the handle of each of these submissions, if it is stored and its author is not known to have left it."""
        query = """SELECT user FROM json_each(:ids) CROSS JOIN submissions ON judge = :judge AND submissions.id = value
            WHERE NOT instr(user, :until)"""
        return [user for (user,) in self._select(query, judge, ids=json.dumps(ids), until=_UNTIL)]

    def left_out(self, judge: str, users: Sequence[str]) -> dict[str, int]:
        """Count the submissions of these users that are left out, by reason."""
        query = f"""
            SELECT reason, count(DISTINCT id) FROM left_out
            WHERE judge = :judge AND user {_IS_CHOSEN} GROUP BY 1
            UNION ALL
            SELECT left_out, count(*) FROM submissions INDEXED BY submissions_by_user
            CROSS JOIN problems USING (judge, problem)
            WHERE judge = :judge AND user {_IS_CHOSEN} AND left_out != '' GROUP BY 1"""
        return dict(self._select(query, judge, users))

    def unrated_solves(self, judge: str, users: Sequence[str]) -> dict[str, int]:
        """Tell when any of these users first solved each problem that a fetch leaves out, such as a marathon's."""
        accepted = ", ".join(map(repr, JUDGES[judge].verdicts.accepted.split()))
        query = f"""SELECT problem, min(time) FROM submissions INDEXED BY submissions_by_user
            CROSS JOIN problems USING (judge, problem)
            WHERE judge = :judge AND user {_IS_CHOSEN} AND left_out != '' AND verdict IN ({accepted}) GROUP BY 1"""
        return dict(self._select(query, judge, users))

    def team_solves(self, judge: str, users: Sequence[str] | None = None) -> list[tuple[str, str, int]]:
        """List the user, problem and time of each accepted submission of these users' teams, or of everyone's."""
        query = f"""SELECT user, solved_problem, time FROM left_out WHERE judge = :judge AND solved_problem IS NOT NULL
            {"" if users is None else f"AND user {_IS_CHOSEN}"} ORDER BY id, user"""
        return self._select(query, judge, users)

    def submissions(self, judge: str, users: Sequence[str] | None = None) -> "pd.DataFrame":
        """Return `user, problem, verdict, contest, time, virtual_start` of these users or of all, by id.

        The texts are categorical. A Python tuple per row would cost more than the query, so SQLite packs each column
        of a block into one JSON array.
        """
        import numpy as np
        import pandas as pd

        chosen = "" if users is None else "INDEXED BY submissions_by_user"
        query = f"""
            SELECT max(id), json_group_array(user), json_group_array(problem), json_group_array(verdict),
                json_group_array(contest), json_group_array(time), json_group_array(virtual_start)
            FROM (
                SELECT {self._submission_columns} FROM submissions {chosen} WHERE judge = :judge AND id > :after
                {"" if users is None else f"AND user {_IS_CHOSEN}"}
                AND problem NOT IN (SELECT problem FROM problems WHERE judge = :judge AND left_out != '')
                ORDER BY id LIMIT {_SUBMISSIONS_AT_ONCE}
            )"""
        codes = {name: defaultdict[str, int](count().__next__) for name in ("user", "problem", "verdict", "contest")}
        blocks: dict[str, list[Any]] = {name: [] for name in (*codes, "time", "virtual_start")}
        after = -(2**63)
        with self._transaction():
            while after is not None:
                values = {"judge": judge, "users": json.dumps(users), "after": after}
                after, *texts, times, starts = self._sql.execute(query, values).fetchone()
                for (name, code), column in zip(codes.items(), texts, strict=True):
                    blocks[name].append(np.fromiter(map(code.__getitem__, json.loads(column)), np.int32))
                blocks["time"].append(np.array(json.loads(times), np.int64))
                blocks["virtual_start"].append(np.array(json.loads(starts), float))
        columns = {
            name: pd.Categorical.from_codes(np.concatenate(blocks[name]), pd.Index(list(code), dtype="str"))
            for name, code in codes.items()
        }
        return pd.DataFrame({**columns, **{name: np.concatenate(blocks[name]) for name in ("time", "virtual_start")}})


def _in_pending(judge: str) -> str:
    """Write the SQL that tests a verdict for being one that the judge has yet to replace."""
    return f"IN ({', '.join(map(repr, JUDGES[judge].verdicts.pending.split()))})"


def _solved_by_team(judge: str, row: Submission) -> str | None:
    solved = row.left_out == BY_A_TEAM and JUDGES[judge].verdicts.outcomes.get(row.verdict) == ACCEPTED
    return row.problem if solved else None
