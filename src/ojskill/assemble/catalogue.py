"""One entry per problem, from any number of problems tables."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ojskill.assemble.groups import linked_groups
from ojskill.assemble.records import Problems
from ojskill.assemble.rounds import with_rounds
from ojskill.assemble.spellings import id_meant, loose_key
from ojskill.data import Bools, Catalogue, History, Ints
from ojskill.judges import JUDGES
from ojskill.judges.records import UNAVAILABLE

_TEXTS = ["contest", "title", "url", "tags"]
_TIMES = ["released", "ends", "logged_from"]
_FIELDS = [*_TIMES, *_TEXTS, "label"]


def catalogue_of(problems: Sequence[Problems]) -> Catalogue:
    """Join the tables. A later one overrides the fields that it fills, and twins become one entry."""
    return with_rounds(_joined(problems))


def _joined(problems: Sequence[Problems]) -> Catalogue:
    rows = _stacked(problems)
    described = set(rows.problem[rows.title.notna() | rows.label.notna()])
    linked = rows[rows.same_as.notna()]
    links = list(zip(linked.problem, linked.same_as, strict=True))
    pointing = {problem for problem, twin in links if problem != twin}
    twins: dict[str, str] = {}
    for group in linked_groups(links):
        main = min(group, key=lambda problem: (problem not in described, problem in pointing, problem))
        twins |= dict.fromkeys(group - {main}, main)
    entries = _merged(rows, twins)
    columns: dict[str, Any] = {field: entries[field].to_numpy(float, copy=True) for field in ("label", *_TIMES)}
    columns |= {field: entries[field].to_numpy(object, na_value="") for field in _TEXTS}
    held_by = _held_by(rows, entries, twins)
    return Catalogue(entries.index.to_numpy(object), **columns, twins=dict(sorted(twins.items())), held_by=held_by)


def _stacked(problems: Sequence[Problems]) -> pd.DataFrame:
    tables = problems or [Problems.of(problem=[])]
    return pd.concat([table.rows.assign(age=-at) for at, table in enumerate(tables)], ignore_index=True)


def _merged(rows: pd.DataFrame, twins: Mapping[str, str]) -> pd.DataFrame:
    """Merge the rows of each problem. The latest table wins a field, then the main id, then the earliest release."""
    entry = np.array([twins.get(problem, problem) for problem in rows.problem], dtype=object)
    rows = rows.assign(entry=entry, is_twin=rows.problem != entry)
    entries = rows.sort_values(["age", "is_twin", *_FIELDS]).groupby("entry")[_FIELDS].first()
    if twins:
        # A problem came out with the first of its twins.
        debut = ["released", "ends", "contest"]
        entries[debut] = rows.sort_values(["age", "released", "is_twin", "contest"]).groupby("entry")[debut].first()
    if closed := sorted(set(entry[_is_closed(rows.tags.to_numpy(object, na_value=""))])):
        entries.loc[closed, "tags"] = _closed(entries.tags[closed])
    return entries


def _is_closed(tags: Iterable[str]) -> Bools:
    return np.array([UNAVAILABLE in own and UNAVAILABLE in own.split("|") for own in tags], dtype=bool)


def _closed(tags: Iterable[str]) -> list[str]:
    return ["|".join(dict.fromkeys([*own.split("|"), UNAVAILABLE])) for own in tags]


def _held_by(rows: pd.DataFrame, entries: pd.DataFrame, twins: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """Work out `Catalogue.held_by` from the problems tables' rows and the entries that they were merged into.

    Each id takes its contests from the latest table that gives it any.
    """
    rows = rows[rows.contest.notna()]
    rows = rows[rows.age == rows.groupby("problem").age.transform("min")]
    entry = entries.reindex([twins.get(problem, problem) for problem in rows.problem])
    # A later contest that only reused problems would be given their times, and pass for a parallel round.
    datable = ~(rows.released > entry.released.to_numpy()) | rows.contest.isin(entries.contest)
    special = (rows.contest != entry.contest.to_numpy()) | rows.also_in.notna() | rows.problem.isin(twins)
    rows = rows[datable & rows.problem.isin(rows.problem[special])]
    rounds: dict[str, set[str]] = {}
    for problem, contest, others in zip(rows.problem, rows.contest, rows.also_in.fillna(""), strict=True):
        rounds.setdefault(problem, set()).update([contest], filter(None, others.split("|")))
    return {problem: tuple(sorted(names)) for problem, names in sorted(rounds.items())}


def describe(catalogue: Catalogue, problems: Sequence[Problems], given: Catalogue | None = None) -> Catalogue:
    """Add the tables' titles, tags, urls, twins and rounds to a catalogue, and fill in the labels that it lacks.

    No entry is added or removed. If two entries turn out to be twins, `index` leads from both ids to the main one,
    and a history on the old catalogue needs `on_main_entries`.
    `given` is `catalogue_of(problems)`, if the caller has it already.
    """
    if not problems or not len(catalogue):
        return catalogue
    return with_rounds(_described(catalogue, problems, _joined(problems) if given is None else given))


def _described(catalogue: Catalogue, problems: Sequence[Problems], given: Catalogue) -> Catalogue:
    entry_ids, mains = set(catalogue.ids), set(given.ids)
    strangers = [name for name in given.index if name not in catalogue.index]
    matches = zip(strangers, locate(catalogue, strangers), strict=True)
    # A table that lists both 1 and 0001 means two problems.
    same = [(name, catalogue.ids[at]) for name, at in matches if at >= 0 and catalogue.ids[at] not in given.index]
    twins: dict[str, str] = {}
    for group in linked_groups([*catalogue.twins.items(), *given.twins.items(), *same]):
        if entries := group & entry_ids:
            main = min(entries, key=lambda problem: (problem in catalogue.twins, problem not in mains, problem))
            twins |= dict.fromkeys(group - {main}, main)
    stacked = _stacked(problems)
    merged = _merged(stacked, twins)
    rows = merged.reindex([twins.get(problem, problem) for problem in catalogue.ids])
    held = {
        name: rounds for name, rounds in _held_by(stacked, merged, twins).items() if name in entry_ids or name in twins
    }
    texts: dict[str, Any] = {
        field: np.where(rows[field].isna(), getattr(catalogue, field), rows[field].to_numpy(object))
        for field in ("title", "url", "tags")
    }
    if (closed := _is_closed(catalogue.tags)).any():
        listed = {problem.id for table in problems for problem in table.listing}  # only its judge can reopen one
        closed[closed] = [problem not in listed for problem in catalogue.ids[closed]]
        texts["tags"][closed] = _closed(texts["tags"][closed])
    label = np.where(np.isnan(catalogue.label), rows.label.to_numpy(float), catalogue.label)
    return replace(
        catalogue, label=label, twins=dict(sorted(twins.items())), held_by={**catalogue.held_by, **held}, **texts
    )


def enlarged(
    catalogue: Catalogue, problems: Sequence[Problems], *, unlabelled: Container[str]
) -> tuple[Catalogue, Ints]:
    """Update a catalogue from the tables and add their new problems. Also return the old entries' new positions.

    A problem without a label is added only if it is in `unlabelled`.
    """
    given = _joined(problems)
    old = _described(catalogue, problems, given)
    is_new = np.array([name not in old.index for name in given.ids], dtype=bool)
    is_wanted = np.array([name in unlabelled for name in given.ids], dtype=bool)
    new = narrowed(given, is_new & (is_wanted | ~np.isnan(given.label)))
    source = np.array([given.index.get(name, -1) for name in old.ids], dtype=int)
    # A twin's own contest is not the one that the tables give for the pair.
    contest = np.where(np.append(given.ids, "")[source] == old.ids, np.append(given.contest, "")[source], "")
    filled = {field: np.append(getattr(given, field), np.nan)[source] for field in _TIMES}
    times: dict[str, Any] = {field: np.where(np.isnan(at), getattr(old, field), at) for field, at in filled.items()}
    old = replace(old, contest=np.where(contest == "", old.contest, contest), **times)

    order = np.argsort(np.concatenate([old.ids, new.ids]))
    names = ("ids", *_FIELDS)
    columns: dict[str, Any] = {name: np.append(getattr(old, name), getattr(new, name))[order] for name in names}
    joined = Catalogue(**columns, twins={**old.twins, **new.twins}, held_by={**old.held_by, **new.held_by})
    return with_rounds(joined), np.argsort(order)[: len(old)]


def on_main_entries(history: History, catalogue: Catalogue) -> History:
    """Move the submissions and marks of each superseded entry to the entry that its id now leads to."""
    if not catalogue.superseded.any():
        return history
    main, rows = locate(catalogue, catalogue.ids), history.submissions
    # Once two entries are one, the problem no longer shows which round a submission was in.
    untold = (np.bincount(main)[main] > 1)[rows.problem] & (rows.round == "")
    rows = replace(rows, round=np.where(untold, catalogue.contest[rows.problem], rows.round))
    return replace(history, submissions=rows).renumbered(main)


def locate(catalogue: Catalogue, ids: Iterable[str]) -> Ints:
    """Return each id's position, or -1. An unknown id may be another spelling of a known one."""
    ids, index = list(ids), catalogue.index
    unknown = [problem for problem in ids if problem not in index]
    matched = _match_spellings(catalogue, unknown) if unknown else {}
    return np.array([index.get(problem, matched.get(problem, -1)) for problem in ids], dtype=np.int32)


@lru_cache(maxsize=8)  # a server asks about a few catalogues again and again
def _by_loose_key(catalogue: Catalogue) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The ids with each `loose_key`, and the problem that each of a judge's informal ids means."""
    alike = defaultdict(list)
    for problem in catalogue.index:
        alike[loose_key(problem)].append(problem)
    informal = {
        loose_key(name): problem for judge in JUDGES.values() for name, problem in judge.informal_ids(catalogue).items()
    }
    return dict(alike), informal


def _match_spellings(catalogue: Catalogue, unknown: list[str]) -> dict[str, int]:
    """Match each id to the entry with its `loose_key`, if there is only one, or to a judge's informal id."""
    alike, informal = _by_loose_key(catalogue)
    matched = {}
    for problem in unknown:
        # What follows an id is taken for its title, but not if it is another id, as in "4A 71A".
        is_list = sum(loose_key(word) in alike for word in problem.split()[:2]) == 2
        if (key := loose_key(problem)) not in alike and key not in informal and not is_list:
            key = loose_key(id_meant(problem))
        meant = alike.get(key, [])
        # ARC089C is the problem with that letter, but a link to arc089_c spells out another's id.
        if key in informal and not any(name.casefold() in problem.casefold() for name in meant):
            meant = [informal[key]]
        if len(positions := {catalogue.index[name] for name in meant}) == 1:
            matched[problem] = positions.pop()
    return matched


def narrowed(catalogue: Catalogue, kept: Bools) -> Catalogue:
    """Keep only these entries, with their twins and rounds."""
    ids = set(catalogue.ids[kept])
    return Catalogue(
        ids=catalogue.ids[kept],
        twins={twin: main for twin, main in catalogue.twins.items() if main in ids},
        held_by={name: held for name, held in catalogue.held_by.items() if catalogue.twins.get(name, name) in ids},
        other_rounds={name: rounds for name, rounds in catalogue.other_rounds.items() if name in ids},
        **{field: getattr(catalogue, field)[kept] for field in _FIELDS},
    )
