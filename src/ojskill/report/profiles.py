"""The profile of a user: what they solved at each difficulty, and what to try next."""

import numpy as np

from ojskill import results
from ojskill.common.options import LEVELS
from ojskill.common.progress import Progress
from ojskill.common.wording import page_notes
from ojskill.data import Floats, Ints
from ojskill.fits.people import People
from ojskill.recommend import Request
from ojskill.report.cells import cells_of
from ojskill.report.numbers import Part, rounded
from ojskill.report.persons import pick_list
from ojskill.results import LevelFormat

DEFAULT_COUNT = 500
FRAMED_COUNT = 20  # the first page of the ranking
PICKS = 5
AIMS = {level: chance for level, chance in LEVELS.items() if chance is not None}

_BANDS = 16
_CURVE_POINTS = 41
_USERS_AT_ONCE = 50


def profiles(people: People, users: Ints, levels: LevelFormat, progress: Progress) -> Part | None:
    if not len(users):
        return None
    difficulty = people.fitted.difficulty
    band, middles = _bands(difficulty)
    # With one difficulty alone, the curve still needs some width.
    margin = np.ptp(middles) / 20 or np.ptp(np.median(people.posterior.skill(results.INTERVAL), axis=0))
    grid = np.linspace(middles[0] - margin, middles[-1] + margin, _CURVE_POINTS)
    distinct = np.unique(users)
    made: dict[int, Part] = {}
    for first in range(0, len(distinct), _USERS_AT_ONCE):
        progress("Picking problems", first / len(distinct))
        batch = distinct[first : first + _USERS_AT_ONCE]
        curves = rounded(people.posterior.chance_curve(batch, grid), 3)
        parts = zip(batch, _shares(people, batch, band), _picks(people, batch), curves, strict=True)
        made |= {user: {**picks, "bands": shares, "chance": curve} for user, shares, picks, curve in parts}
    return {
        "users": [made[user] for user in dict.fromkeys(users)],
        "middles": rounded(levels.shown(middles), levels.places + 1),
        "levels": rounded(levels.shown(grid), levels.places + 1),
        "aims": AIMS,
    }


def _bands(difficulty: Floats) -> tuple[Ints, Floats]:
    """Each problem's band, and each band's mean difficulty. A few distinct difficulties get a band apiece."""
    rated = ~np.isnan(difficulty)
    edges = np.unique(difficulty[rated])
    if len(edges) > 2 * _BANDS:
        low, high = np.quantile(difficulty[rated], [0.01, 0.99])
        edges = np.linspace(low, high, _BANDS + 1)[1:-1]
    band = np.zeros(len(difficulty), dtype=int)
    band[rated] = np.unique(np.digitize(difficulty[rated], edges), return_inverse=True)[1]
    return band, np.bincount(band[rated], difficulty[rated]) / np.bincount(band[rated])


def _shares(people: People, users: Ints, band: Ints) -> list[Part]:
    cells, bands = cells_of(people, users), band.max() + 1

    def total(weights: Floats | None) -> Floats:
        sums = np.bincount(cells.row * bands + band[cells.problem], weights, minlength=len(users) * bands)
        return sums.reshape(len(users), bands).astype(float)

    problems = total(None)
    columns = {
        "problems": rounded(problems, 0),
        "solved": rounded(total(cells.solved.astype(float)), 0),
        "trying": rounded(total(cells.try_rate) / np.maximum(problems, 1), 3),
        "predicted": rounded(total(cells.predicted) / np.maximum(problems, 1), 3),
    }
    return [{name: column[row] for name, column in columns.items()} for row in range(len(users))]


def _picks(people: People, users: Ints) -> list[Part]:
    """Give each user the picks of `ojskill recommend` at each level, with their standing and the caveats."""
    alone, standings = list(users[:, None]), results.skills_in_words(people, users)
    picker = results.Picker(people, alone)
    lists = [picker.lists(Request(chance=chance, count=PICKS)) for chance in AIMS.values()]
    return [
        {
            "name": name,
            "standing": standing,
            "lists": {
                level: pick_list(each.picks, each.selection.shortfall) for level, each in zip(AIMS, own, strict=True)
            },
            "notes": page_notes([*own[0].selection.caveats, *results.footing_notes(people, user)]),
        }
        for user, (name, standing), *own in zip(alone, standings.items(), *lists, strict=True)
    ]
