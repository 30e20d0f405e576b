"""Which problems a request rules out, and what to say when too few are left."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from ojskill.data import Bools, Catalogue, Dataset, Ints
from ojskill.errors import InputError
from ojskill.recommend.request import Request
from ojskill.wording import quoted, some

SOLVED = "already solved"


@lru_cache(maxsize=65_536)  # a list for each of many users reads the same cells again and again
def tags_in(cell: str) -> tuple[str, ...]:
    return tuple(sorted({tag.strip().casefold() for tag in cell.split("|")} - {""}))


def exclusions(data: Dataset, users: Ints, request: Request) -> dict[str, Bools]:
    """The problems that each rule takes away, under words that can follow a count of them."""
    history, count = data.history, len(data.catalogue)
    solved, tried, skipped = (np.zeros(count, dtype=bool) for _ in range(3))
    for entries in map(history.entries, users):
        problem, done = history.problem[entries], history.solved[entries]
        tried[problem[~done]] = True
        if request.solved_before is not None:
            done = done & ~(history.solve_time[entries] < request.solved_before)  # undated ones stay solved
        solved[problem[done]] = True
    skipped[list(request.skip)] = True

    rules = {SOLVED: solved, "skipped": skipped}
    if request.retry:
        rules["never tried"] = ~tried
    for tag in request.tags:
        rules[f"not tagged {quoted(tag)}"] = ~_tagged(data.catalogue, tag)
    for tag in request.without_tags:
        rules[f"tagged {quoted(tag)}"] = _tagged(data.catalogue, tag)
    return rules


def apply(rules: dict[str, Bools], pool: Bools) -> tuple[Bools, list[str]]:
    """What is left of the pool, and how many problems each rule took from it in turn."""
    losses = []
    for words, excluded in rules.items():
        if lost := np.count_nonzero(pool & excluded):
            losses.append(f"{lost:,} {words}")
        pool = pool & ~excluded
    return pool, losses


def _tagged(catalogue: Catalogue, tag: str) -> Bools:
    wanted = tag.strip().casefold()
    tagged = np.array([wanted in tags_in(cell) for cell in catalogue.tags], dtype=bool)
    if not tagged.any():
        raise InputError(f"No problem is tagged {quoted(tag)}. {_hint(wanted, catalogue.tags)}")
    return tagged


def _hint(wanted: str, cells: Iterable[str]) -> str:
    known = sorted({tag for cell in cells for tag in tags_in(cell)})
    if not known:
        return "These problems have no tags; give a table with a tags column to --problems."
    if close := get_close_matches(wanted, known) or [tag for tag in known if wanted in tag][:3]:
        return f"Did you mean {' or '.join(map(quoted, close))}?"
    return f"The tags are {some(known, 40)}."
