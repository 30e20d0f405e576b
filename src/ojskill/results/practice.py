"""The tables that pair users with problems: forecasts and picks."""

from typing import Any

import numpy as np
import pandas as pd

from ojskill.assemble import locate
from ojskill.constants import ATTEMPT_MINUTES
from ojskill.data import Ints
from ojskill.errors import InputError
from ojskill.fitted import Fitted
from ojskill.recommend import Request, Stock, choose
from ojskill.results.attempts import footing_notes
from ojskill.results.frames import table
from ojskill.results.levels import level_places
from ojskill.results.skills import standings, weak_topics
from ojskill.wording import counted, some

_TELLING = ("difficulty", "chance", "label", "minutes")  # what gives a pick's difficulty away


def predictions(fitted: Fitted, pairs: pd.DataFrame, minutes: float) -> pd.DataFrame:
    handle, handles = pd.factorize(pairs.user)
    problem, ids = pd.factorize(pairs.problem)
    known = locate(fitted.data.catalogue, ids)
    if (known < 0).any():
        raise InputError(f"The fit has no problem {some(ids[known < 0])}. {fitted.remedy_for_unknown_problems}")
    posterior, cells = fitted.posterior, (fitted.user_positions(list(handles))[handle], known[problem])
    chance, try_rate = posterior.predict(*cells)
    if minutes != ATTEMPT_MINUTES:
        chance = posterior.chance(*cells, minutes)
    unrated = int(np.isnan(chance).sum())
    notes = [f"{counted(unrated, 'row')} without a chance: {fitted.model} rates labelled problems only."] * (
        unrated > 0
    )
    columns = {"user": pairs.user, "problem": pairs.problem, "chance": chance, "try_rate": try_rate}
    forecasts = {"contest_chance": posterior.contest_chance(*cells), "minutes": posterior.minutes(*cells, minutes)}
    return table(columns | forecasts, notes)


def picks(fitted: Fitted, groups: list[Ints], request: Request, *, hide_difficulty: bool = False) -> pd.DataFrame:
    """One set of picks for each group of users, with a row per member and problem.

    `attrs["standing"]` maps each user to a sentence on their skill, and `attrs["groups"]` lists who shares a set.
    `attrs["ways_out"]` maps a group whose set fell short to the option that gives more, as `("--level", "easy")`.
    """
    catalogue, names, everyone = fitted.data.catalogue, fitted.data.history.users, np.concatenate(groups)
    # An entry that turned out to be a twin never shows as solved, since its solves go to the other.
    offered = fitted.offered & np.array([problem not in catalogue.twins for problem in catalogue.ids], dtype=bool)
    stock = Stock(fitted.data, fitted.posterior, fitted.uptake, fitted.solvers, offered)
    difficulty, weak = stock.difficulty[:, 1], weak_topics(fitted, np.unique(everyone))
    parts, notes, ways_out = [], list(fitted.scale_notes), {}
    for group in groups:
        chosen = choose(stock, group, request, weak)
        reasons = chosen.blind_reasons if hide_difficulty else chosen.reasons
        notes += [f"{names[group[0]]}: {note}" if len(groups) > 1 else note for note in chosen.notes]
        if chosen.way_out:
            ways_out[tuple(names[group])] = chosen.way_out
        user, at = np.tile(group, len(chosen.problems)), np.repeat(chosen.problems, len(group))
        columns: dict[str, Any] = {"user": names[user], "problem": catalogue.ids[at], "title": catalogue.title[at]}
        columns |= {"url": catalogue.url[at], "difficulty": difficulty[at], "chance": chosen.chances.T.ravel()}
        columns |= {"reason": np.repeat(np.array(reasons, dtype=object), len(group)), "label": catalogue.label[at]}
        parts.append(columns | {"minutes": fitted.posterior.minutes(user, at, request.minutes)})
    notes += footing_notes(fitted, everyone)
    frame = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    frame = table(frame.assign(**dict.fromkeys(_TELLING, np.nan)) if hide_difficulty else frame, notes)
    frame.attrs["groups"] = tuple(tuple(names[group]) for group in groups)
    frame.attrs["places"] = level_places(difficulty)
    frame.attrs["standing"] = standings(fitted, everyone)
    frame.attrs["ways_out"] = ways_out
    return frame
