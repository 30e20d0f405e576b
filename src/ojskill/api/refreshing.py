"""Fetching what a question needs, and waiting for it. The command and Python do this; a server has a queue instead."""

from dataclasses import replace

from ojskill import fetching
from ojskill.api.asked import Account, Asked
from ojskill.api.elsewhere import note_from
from ojskill.banks.lines import line_between
from ojskill.common.progress import Progress
from ojskill.store.files import FilePath


def refresh(asked: Asked, db: FilePath | None, progress: Progress) -> tuple[Asked, list[str]]:
    """Bring the people's histories up to date. Return the question less the accounts that are gone, and some notes."""
    for other in asked.other_judges:
        line_between(asked.judge, other)  # so that a judge without a line is refused before any fetch
    stated = [dict(person.accounts) for person in asked.people]
    lost, notes = set[Account](), list[str]()
    for judge in (asked.judge, *asked.other_judges):
        if not (handles := asked.handles_on(judge)) and (asked.logs or judge != asked.judge):
            continue
        # Someone with accounts on several judges may be found on any, but one person's stated handle must exist.
        needed = not any(stated) or (len(stated) == 1 and bool(stated[0].get(judge)))
        found, own = fetching.refresh_histories(judge, handles, db=db, progress=progress, needed=needed)
        lost |= {Account(judge, handle) for handle in handles if handle not in found}
        notes += own if judge == asked.judge else [note_from(judge, note) for note in own]
    return replace(asked, lost=frozenset(lost)), notes
