"""A club's earlier sets, as its page lists them: `Week 2: 1A, 2B @ START/END`. The name and the hours may be absent."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ojskill.api import sets
from ojskill.assemble import locate
from ojskill.common.wording import message, some
from ojskill.data import Catalogue
from ojskill.errors import InputError
from ojskill.results import Hours
from ojskill.web.asking import MOST_SKIPS

_LINE = re.compile(
    r"((?P<name>[^:\uff1a]+)[:\uff1a](?!//))?(?P<ids>.*?)( @ (?P<since>[^/]*)/(?P<until>[^/]*))?", re.DOTALL
)
_COMMAS = re.compile("[,;、\uff0c]")


class EarlierSet(NamedTuple):
    name: str  # without one, the problems are only left out, and have no column in the term's table
    ids: list[str]
    hours: Hours


def read(lines: Sequence[str], catalogue: Catalogue) -> tuple[list[EarlierSet], list[str]]:
    """Return the sets, and a note that names whatever could not be used."""

    def is_known(text: str) -> bool:
        return bool(locate(catalogue, [text])[0] >= 0)

    found, unread = [], []
    for line in lines:
        parts = _LINE.fullmatch(line)
        if not parts or is_known(line):  # an id may hold a colon, a comma or a space
            found.append(EarlierSet("", [line], Hours()))
            continue
        pieces = map(str.strip, _COMMAS.split(parts["ids"]))
        words = [word for piece in pieces for word in ([piece] if is_known(piece) else piece.split())]
        unread += [word for word in words if not is_known(word)]
        try:
            hours = sets.hours(parts["since"] or None, parts["until"] or None)
        except InputError:
            unread.append(line)
            continue
        if ids := list(filter(is_known, words)):
            found.append(EarlierSet((parts["name"] or "").strip(), ids, hours))
    if sum(len(each.ids) for each in found) > MOST_SKIPS:
        raise InputError(message("At most {most} problems can be left out. Delete the oldest.", most=MOST_SKIPS))
    return found, [message("Not understood, and so not left out: {names}.", names=some(unread, 10))] if unread else []
