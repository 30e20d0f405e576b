"""The picks on a person's page: the day's list, the problems to upsolve, and the three levels. No problem is in two."""

import re
from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b

import numpy as np
import pandas as pd

from ojskill.api.picking import FilterKeywords, aimed, filtered
from ojskill.assemble import locate
from ojskill.common.wording import Message, message, page_notes, quoted, worded
from ojskill.data import Catalogue
from ojskill.errors import InputError
from ojskill.fits.people import People
from ojskill.recommend import Request
from ojskill.recommend.filters import tags_in
from ojskill.recommend.request import BAND
from ojskill.report import persons
from ojskill.report.numbers import Part, shown
from ojskill.report.profiles import AIMS, PICKS
from ojskill.results import Pick, Picker, PickList
from ojskill.results.month import month
from ojskill.web.language import Language
from ojskill.web.schemas import Filters

_SEPARATORS = re.compile(r"""[\t,;|、，；"'`()<>\[\]]""")  # noqa: RUF001


class _Lists:
    """Draws the lists of one page in turn, each without the problems of those before it."""

    def __init__(self, picker: Picker, request: Request, skipped: list[int], hide: bool) -> None:
        self._picker, self._request, self._skipped, self._hide = picker, request, skipped, hide
        self.day, self.kinds = picker.today(replace(request, skip=skipped), hide_difficulty=hide)
        self._above: dict[int, float] = {}  # the chance of each problem that an earlier list has
        self._note_shown(self.day)
        self.leftovers, self.from_contests = self._leftovers()
        self._note_shown(self.leftovers)
        # The levels are drawn around these two lists as they were before any skip, so that a skip moves no other pick.
        self._reserved: list[int] = _Lists(picker, request, [], hide)._reserved if skipped else list(self._above)

    def _note_shown(self, own: PickList) -> None:
        self._above.update(zip(own.selection.problems, own.selection.chances[0], strict=True))

    def _drawn(self, request: Request) -> PickList:
        (own,) = self._picker.lists(request, hide_difficulty=self._hide)
        return own

    def _leftovers(self) -> tuple[PickList, bool]:
        """Give what is left from contests, or else from failed tries, and say whether it is the former."""
        rest, upsolve = replace(self._request, skip=[*self._skipped, *self._above]), None
        with suppress(InputError):  # the problems are in no contest
            upsolve = self._drawn(aimed(replace(rest, upsolve=True), {"n": PICKS}))
        own = upsolve if upsolve and upsolve.picks else self._drawn(aimed(replace(rest, retry=True), {"n": PICKS}))
        return own, own is upsolve

    def level(self, name: str) -> PickList:
        """Drop what is skipped or shown above, and let the draws that would come next fill the gaps.

        Only the easy list is filled from outside its band. A champion is not to be offered easy problems as hard ones.
        """
        request = aimed(self._request, {"level": name, "n": PICKS, "fill": name == "easy"})
        drawn, kept, notes = list(self._reserved), list[Pick](), tuple[str, ...]()
        has_lent = any(request.fill or abs(chance - AIMS[name]) <= BAND for chance in self._above.values())
        while len(kept) < PICKS:
            own = self._drawn(replace(request, skip=tuple(drawn)))
            for at, pick, chance in zip(own.selection.problems, own.picks, own.selection.chances[0], strict=True):
                drawn.append(at)
                if len(kept) < PICKS and at not in self._skipped and at not in self._above:
                    kept.append(pick)
                    self._above[at] = chance
            if len(own.picks) < PICKS:
                break
        if len(kept) < PICKS and has_lent:
            notes = (message("Some problems at this level are in the other lists."),)
        elif len(kept) < PICKS:  # the notes are to speak of the list as it is shown
            notes = (self._drawn(replace(request, skip=self._skipped)) if self._skipped else own).selection.shortfall
        return own._replace(picks=tuple(kept), selection=replace(own.selection, shortfall=notes))


def picks(
    people: People,
    language: Language,
    filters: Filters,
    skipped: Set[str],
    *,
    minutes: float | None,
    seed: int,
    hide: bool,
    midnight: int | None,
) -> Part:
    """`people` lack the marks of the problems that were `skipped` since the reader's `midnight`."""
    catalogue, picker = people.catalogue, Picker(people, [np.zeros(1, dtype=np.int64)])
    places, translations = locate(catalogue, skipped), language.translations

    def start(chosen: Filters) -> tuple[_Lists, Sequence[str]]:
        # The browser remembers one choice of minutes for every source, and only one model can use it.
        options = FilterKeywords(
            minutes=minutes if people.joint else None,
            seed=seed,
            tags=[chosen.tag] if chosen.tag else [],
            since=chosen.since or None,
            only=_pasted_ids(catalogue, chosen.only) if chosen.only.strip() else None,
        )
        noted, request = filtered(people, None, options)
        return _Lists(picker, request, places[places >= 0].tolist(), hide), noted.notes[len(people.notes) :]

    faults: dict[str, str] = {}
    try:
        lists, unknown = start(filters)
    except InputError:  # each filter is tried alone, and the page goes on without those that fail
        for name, value in filters:
            try:
                start(Filters(**{name: value}))
            except InputError as error:
                faults[name] = worded(_fault(name, value, error), translations)
        lists, unknown = start(filters.model_copy(update=dict.fromkeys(faults, "")))

    def listed(picks: Sequence[Pick], notes: Sequence[str] = ()) -> Part:
        """Unlike the report, a page has no table in which to look up a pick's problem, so this describes it too."""
        part = persons.pick_list(picks, notes, translations)
        part["picks"] |= {
            "title": [pick.title for pick in picks],
            "url": persons.links(pick.url for pick in picks),
            "difficulty": shown([pick.difficulty for pick in picks], picker.levels),
        }
        return part

    day, leftovers = lists.day, lists.leftovers
    graded = {level: lists.level(level) for level in AIMS}
    if hide:  # a pick's column, or its place in one list, would give it away
        chosen = [pick for own in graded.values() for pick in own.picks]
        parts = {"mixed": listed(sorted(chosen, key=lambda pick: blake2b(f"{seed} {pick.problem}".encode()).digest()))}
    else:
        parts = {level: listed(own.picks, own.selection.shortfall) for level, own in graded.items()}
    caveats = [note for own in graded.values() for note in own.selection.caveats if note not in day.selection.notes]
    if any(
        picker.levels.shown(pick.difficulty) < 0 for own in (day, leftovers, *graded.values()) for pick in own.picks
    ):
        caveats.append(message("A difficulty below zero is no error: the scale has no floor."))
    # The list to upsolve is meant to run out, so that needs no note.
    told = {*day.selection.notes, *caveats}
    parts["upsolve"] = listed(leftovers.picks, [note for note in leftovers.selection.caveats if note not in told])
    today = listed(day.picks, day.selection.notes)
    today["picks"]["kind"] = lists.kinds
    return {
        "today": today,
        "done": _solved_since(people, np.inf if midnight is None else midnight),
        "month": worded(month(people, 0), translations),
        "lists": parts,
        "contests": lists.from_contests,
        "caveats": page_notes(caveats, translations),
        "tags": _tags(catalogue),
        "faults": faults,
        "unknown": page_notes(unknown, translations),
    }


def _fault(name: str, value: str, error: InputError) -> str:
    """Word a filter's error for a page. One in plain English gives advice for the terminal."""
    if isinstance(error.args[0], Message):
        return error.args[0]
    if name == "tag":
        return message("No problem is tagged {tag}.", tag=quoted(value))
    return message("The problems here cannot be chosen by the date {day}.", day=quoted(value))


@lru_cache(maxsize=64)  # a browser sends the same list with each request, and other spellings are slow to match
def _pasted_ids(catalogue: Catalogue, text: str) -> list[str]:
    """Split a list at line ends, then at punctuation, then at spaces. An id that holds any of these stays whole."""
    lines = map(str.strip, text.splitlines())
    rows = ([line] if line in catalogue.index else _SEPARATORS.split(line) for line in lines)
    cells = [cell.strip() for row in rows for cell in row]
    spaced = [cell for cell in cells if len(cell.split()) > 1 and "/" not in cell]  # a link would match with any rest
    whole = {cell for cell, at in zip(spaced, locate(catalogue, spaced), strict=True) if at >= 0}
    names = list(dict.fromkeys(name for cell in cells for name in ([cell] if cell in whole else cell.split())))
    return [catalogue.ids[at] if at >= 0 else name for name, at in zip(names, locate(catalogue, names), strict=True)]


@lru_cache(maxsize=8)  # the three judges and a few fits
def _tags(catalogue: Catalogue) -> list[str]:
    return sorted({tag for cell in catalogue.tags for tag in tags_in(cell)})


def _solved_since(people: People, start: float) -> Part:
    """In the order of solving. A second solve counts too, since that is how a review is done."""
    rows, catalogue = people.history.submissions, people.catalogue
    recent = np.flatnonzero(rows.is_solve & (rows.time >= start))
    at = pd.unique(rows.problem[recent[np.argsort(rows.time[recent])]])
    ids, titles = catalogue.ids[at].tolist(), catalogue.title[at].tolist()
    return {"id": ids, "title": titles, "url": persons.links(catalogue.url[at])}
