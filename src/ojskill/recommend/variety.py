"""Drawing a varied list, one pick for each target chance."""

from collections import Counter
from functools import cache, lru_cache
from math import log1p

import numpy as np

from ojskill.data import Bools, Catalogue, Floats, Ints
from ojskill.model.uptake.order import names_series
from ojskill.recommend.filters import tags_in
from ojskill.recommend.request import BAND

_RUNG = 0.05  # a ladder's pick comes from this close to its target, if any problem does
_SHORTLIST = 50

# These give five days' lists of ten about twenty problems. Noise alone would cost more precision for as much variety.
_LUCK = 1 / 3  # the scale of the Gumbel noise in a list of one
_ROTATING, _ON_TURN, _TURN_BONUS = 0.3, 0.2, 2.0  # a share of the picks, a share of the problems, and log odds
_GOLDEN = (5**0.5 - 1) / 2  # as a step around a circle, it leaves the fewest gaps and repeats


def draw(
    catalogue: Catalogue,
    merit: Floats,
    chance: Floats,
    targets: Floats,
    *,
    allowed: Bools,
    rough: Bools,
    most_rough: int,
    seed: int,
) -> Ints:
    """For each target in turn, pick the allowed problem within the band that has the highest

        merit + luck - (distance / BAND)^2 / 16 - log(1 + picks of its contest) / 2 - log(1 + picks per topic) / 4

    The penalties are set by hand, and are small enough that they seldom overrule a clear preference.
    Luck is a little noise and, for the last picks of a list, a bonus for the problems whose turn it is.
    Without a ladder, the distance is from the chance that would bring the list's mean back to the target.
    Rough problems are taken only when no other is in the band, and `most_rough` times at most.
    """
    left, graded = np.flatnonzero(allowed), targets[0] != targets[-1]
    contests: Counter[str] = Counter()
    tags: Counter[str] = Counter()

    @cache
    def topics(problem: int) -> list[str]:
        """A series is no topic: someone who keeps to one should not be led away from it."""
        home = catalogue.contest[problem] or catalogue.ids[problem]
        return [tag for tag in tags_in(catalogue.tags[problem]) if not names_series(tag, home)]

    def sameness(problem: int) -> float:
        contest, its_tags = catalogue.contest[problem], topics(problem)
        repeats = sum(tags[tag] for tag in its_tags) / len(its_tags) if its_tags else 0
        return log1p(contests[contest] if contest else 0) / 2 + log1p(repeats) / 4

    (noise, on_turn), steady = _luck(seed, len(merit)), len(targets) - int(_ROTATING * len(targets))
    picks: list[int] = []
    for place, target in enumerate(targets):
        options = left[np.abs(chance[left] - target) <= BAND]
        if not rough[options].all() or most_rough == 0:
            options = options[~rough[options]]
        if not len(options):
            continue
        drift = 0 if graded else np.clip((chance[picks] - target).sum(), -BAND, BAND)
        distance = np.abs(chance[options] - target + drift)
        if graded:
            near = distance <= max(_RUNG, distance.min())
            options, distance = options[near], distance[near]
        luck = noise[options] / len(targets) ** 0.5 + _TURN_BONUS * on_turn[options] * (place >= steady)
        value = merit[options] + luck - (distance / BAND) ** 2 / 16
        best = np.argsort(-value, kind="stable")[:_SHORTLIST]
        best = best[value[best] >= value[best[0]] - sameness(options[best[0]])]  # no penalty lifts the others so far
        pick = options[best[np.argmax(value[best] - [sameness(problem) for problem in options[best]])]]

        picks.append(pick)
        left = left[left != pick]
        most_rough -= int(rough[pick])
        contests[catalogue.contest[pick]] += 1
        tags.update(topics(pick))
    return np.array(picks, dtype=int)


@lru_cache(maxsize=4)  # every list of one question has the same seed
def _luck(seed: int, problems: int) -> tuple[Floats, Bools]:
    """Give each problem its noise, and say whose turn it is. The turn moves on with each seed, as with each day."""
    phase = np.random.default_rng(0).random(problems) + seed % 2**32 * _GOLDEN
    return np.random.default_rng(seed).gumbel(scale=_LUCK, size=problems), phase % 1 < _ON_TURN
