"""Whom a question is about: their names, their accounts on the judges, and the files that come with it."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from ojskill.api.inputs import Day, NewcomerFiles, end_of, handles_meant
from ojskill.assemble.records import Problems, Solves
from ojskill.common.wording import message, quoted
from ojskill.errors import InputError
from ojskill.judges import JUDGES
from ojskill.judges.handles import handles_in
from ojskill.judges.judge import checked_handles

_NEEDS_A_JUDGE = (
    "Histories on several judges count only with a judge's name as FIT, such as `aoj`, since a saved fit has a scale "
    "of its own. Name the judge, or leave the other judges out."
)


Roster = Mapping[str, Mapping[str, str]]
"""Each person's handle by judge."""


class Account(NamedTuple):
    judge: str
    handle: str  # "" says that the person has no account there

    def __str__(self) -> str:
        return f"{self.judge}:{self.handle}"


class Person(NamedTuple):
    name: str
    accounts: tuple[Account, ...] = ()  # those that were stated


@dataclass(frozen=True)
class Asked:
    """One without files can be hashed, so that a server can keep its answer."""

    judge: str  # whose bank is asked; "" for a fit of a log
    people: tuple[Person, ...] = ()  # with nobody named, it is everyone in the logs, or else the fit's members
    logs: tuple[Solves, ...] = ()  # they replace a fit's members, or the histories on `judge`
    tables: tuple[Problems, ...] = ()
    until: float | None = None
    lost: frozenset[Account] = frozenset()  # whatever is stored of these, the judge no longer has them

    @classmethod
    def of(
        cls, judge: str, members: Container[str] | None, typed: list[str], files: NewcomerFiles, until: Day | None
    ) -> Self:
        """Read names as they were typed or pasted. `members` are a fit's case-folded users, or None on a judge."""
        logs = tuple(files.solves(typed))
        if not judge and (files.also or len({name for log in logs for name in log.judges}) > 1):
            raise InputError(_NEEDS_A_JUDGE)
        in_logs = [name for log in logs for name in log.user.categories]
        known = set(map(str.casefold, in_logs)) if logs else members
        # A roster's name that has handles beside it is no handle itself, and is kept as it is.
        names = [
            name for text in typed for name in ([text] if files.handles.get(text) else handles_meant([text], known))
        ]
        people = people_named(judge, names or in_logs * bool(files.also), files.also, files.handles)
        return cls(judge, people, logs, tuple(files.problems), end_of(until))

    @property
    def names(self) -> list[str]:
        return [person.name for person in self.people]

    @property
    def other_judges(self) -> list[str]:
        stated = {account.judge for person in self.people for account in person.accounts if account.handle}
        return sorted(stated.union(*(log.judges for log in self.logs)) - {self.judge}) if self.judge else []

    def handles_on(self, judge: str) -> dict[str, str]:
        """Map each handle whose history is wanted to its person. On the judge asked about, a name is a handle too."""
        if judge == self.judge and self.logs:
            return {}
        owners: dict[str, tuple[str, str]] = {}
        for name, accounts in self.people:
            if handle := dict(accounts).get(judge, name if judge == self.judge else ""):
                first = owners.setdefault(handle.casefold(), (handle, name))[1]
                if first.casefold() != name.casefold():
                    raise InputError(
                        f"{quoted(first)} and {quoted(name)} both have {quoted(handle)} on {judge}. Keep one."
                    )
        return dict(owners.values())

    def markers_on(self, judge: str) -> dict[str, str]:
        """Map each name under which marks may be kept to its person.

        Someone who had no account on a judge has marked its problems under another account, as JUDGE:HANDLE.
        """
        if judge == self.judge and self.logs:
            return {}
        others = ((account, name) for name, accounts in self.people for account in accounts)
        return self.handles_on(judge) | {
            str(each): name for each, name in others if each.handle and each.judge != judge
        }


def people_named(
    judge: str, names: Sequence[str], also: Sequence[str] = (), roster: Roster | None = None
) -> tuple[Person, ...]:
    """Give each name its accounts: those of `also`, each as JUDGE:HANDLE, and those of its row in the roster."""
    if not judge:
        return tuple(map(Person, names))
    rows = {name.casefold(): tuple(map(Account._make, row.items())) for name, row in (roster or {}).items()}
    people = tuple(Person(name, rows.get(name.casefold(), ())) for name in checked_handles(names))
    return (_one_person(judge, people, _accounts_in(also)),) if also else people


def _accounts_in(also: Iterable[str]) -> tuple[Account, ...]:
    """Read one person's accounts from texts of the form JUDGE:HANDLE."""
    accounts = []
    for text in also:
        judge, _, typed = text.partition(":")
        if (judge := judge.strip().lower()) not in JUDGES or len(pasted := handles_in(typed)) != 1:
            raise InputError(
                message(
                    "{text} is not JUDGE:HANDLE. The judges are {judges}.", text=quoted(text), judges=", ".join(JUDGES)
                )
            )
        accounts.append(Account(judge, checked_handles(pasted)[0]))
    return _one_on_each_judge(accounts)


def _one_on_each_judge(accounts: Iterable[Account]) -> tuple[Account, ...]:
    handles: dict[str, str] = {}
    for judge, handle in accounts:
        if (first := handles.setdefault(judge, handle)).casefold() != handle.casefold():
            raise InputError(
                message(
                    "Both {one} and {other} are given for {judge}. Keep one.",
                    one=quoted(first),
                    other=quoted(handle),
                    judge=judge,
                )
            )
    return tuple(map(Account._make, handles.items()))


def _one_person(judge: str, named: Sequence[Person], also: tuple[Account, ...]) -> Person:
    """The person whom `also` is about. Without an account on this judge, they go by another one."""
    if len(named) > 1:
        fault = message("`also` is for one user.")
        raise InputError(fault.in_terminal(f"{fault} For several, give a roster with a column for each judge."))
    here = dict(also).get(judge, "")
    name, listed = named[0] if named else Person(here or str(also[0]))
    accounts = [account for account in listed if account.handle or account.judge not in dict(also)]
    if name.casefold() in (str(account).casefold() for account in also):
        accounts.append(Account(judge, here))
    elif here and judge not in dict(listed):
        accounts.append(Account(judge, name))  # the name is a handle here, so another handle is another person's
    return Person(name, _one_on_each_judge([*accounts, *also]))
