"""Drawing a varied list, one pick for each target chance."""

from collections import Counter
from math import log1p

import numpy as np

from ojskill.data import Bools, Catalogue, Floats, Ints
from ojskill.recommend.filters import tags_in
from ojskill.recommend.request import BAND

_RUNG = 0.05  # a ladder's pick comes from this close to its target, if any problem does
_SHORTLIST = 50


def draw(
    catalogue: Catalogue,
    merit: Floats,
    chance: Floats,
    targets: Floats,
    *,
    allowed: Bools,
    rough: Bools,
    most_rough: int,
) -> Ints:
    """For each target in turn, pick the allowed problem within the band that has the highest

        merit - (distance / BAND)^2 / 2 - log(1 + picks from its contest) - log(1 + picks per tag of it) / 2

    Without a ladder, the distance is from the chance that would bring the list's mean back to the target.
    Rough problems are taken only when no other is in the band, and `most_rough` times at most.
    """
    left, graded = np.flatnonzero(allowed), targets[0] != targets[-1]
    contests: Counter[str] = Counter()
    tags: Counter[str] = Counter()

    def sameness(problem: int) -> float:
        contest, its_tags = catalogue.contest[problem], tags_in(catalogue.tags[problem])
        repeats = sum(tags[tag] for tag in its_tags) / len(its_tags) if its_tags else 0
        return log1p(contests[contest] if contest else 0) + log1p(repeats) / 2

    picks: list[int] = []
    for target in targets:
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
        value = merit[options] - (distance / BAND) ** 2 / 2
        best = np.argsort(-value, kind="stable")[:_SHORTLIST]
        pick = options[best[np.argmax(value[best] - [sameness(problem) for problem in options[best]])]]

        picks.append(pick)
        left = left[left != pick]
        most_rough -= int(rough[pick])
        contests[catalogue.contest[pick]] += 1
        tags.update(tags_in(catalogue.tags[pick]))
    return np.array(picks, dtype=int)
