"""Picks near a target chance, and what to do when there are too few."""

from dataclasses import dataclass

import numpy as np

from ojskill.common.options import LEVELS
from ojskill.common.wording import Message, counted, joined, message
from ojskill.data import Bools, Floats, Ints
from ojskill.recommend import filters, variety
from ojskill.recommend.candidates import Candidates
from ojskill.recommend.request import BAND, Request, targets
from ojskill.recommend.sequels import Sequels

_ROUND_CHANCES = np.arange(1, 20) / 20  # the chances that a note may suggest

Option = tuple[str, str]


@dataclass(frozen=True)
class Bands:
    """The problems as one user or group sees them. A band is the problems whose chance is near a target."""

    candidates: Candidates
    request: Request
    chance: Floats  # the members' mean, or the team's; NaN for a problem that is withheld or cannot be rated
    merit: Floats
    rules: filters.Rules
    allowed: Bools  # offered, and left by the rules
    sequels: Sequels

    def _aims(self, target: float) -> Floats:
        return targets(target, min(self.request.count, max(len(self.chance), 1)), ladder=self.request.ladder)

    def _ends(self, target: float) -> tuple[float, float]:
        aims = self._aims(target)
        return float(aims.min()) - BAND, float(aims.max()) + BAND

    def _distance(self, target: float) -> Floats:
        aims = self._aims(target)
        return np.asarray(np.abs(self.chance - np.clip(self.chance, aims.min(), aims.max())))

    def within(self, target: float) -> Bools:
        return self._distance(target) <= BAND

    def _in_band(self, target: float) -> Bools:
        return self.sequels.reachable(self.allowed & self.within(target))

    @property
    def _most_rough(self) -> int:
        # The limit would starve a small club or a practice set, where most problems are rough, and a list of retries.
        pool = self.allowed if self.request.tags or self.request.only is not None else ~np.isnan(self.chance)
        mostly_rough = 2 * np.count_nonzero(self.candidates.obscure & pool) > np.count_nonzero(pool)
        return self.request.count if self.request.retry or mostly_rough else (self.request.count + 1) // 2

    def draw(self, target: float) -> Ints:
        drawn = variety.draw(
            self.candidates.data.catalogue,
            self.merit,
            self.chance,
            self._aims(target),
            allowed=self._in_band(target),
            rough=self.candidates.obscure,
            most_rough=self._most_rough,
            seed=self.request.seed,
        )
        return self.sequels.ordered(drawn)[: self.request.count]

    def nearest(self, target: float, picked: Ints, count: int) -> Ints:
        """Further problems that miss the band by least, with the rough ones last. Each follows its earlier parts."""
        distance, sequels = self._distance(target), self.sequels.after(picked)
        left = np.flatnonzero(sequels.reachable(self.allowed & ~np.isnan(distance) & ~self.candidates.flagged(picked)))
        nearest = left[np.lexsort((-self.merit[left], np.maximum(distance[left], BAND), self.candidates.obscure[left]))]
        return sequels.ordered(nearest[:count])[:count]

    def shortfall(self, target: float, picked: Ints) -> Message:
        """Say why the band gave these picks and no more."""
        band, rough, (low, high) = self.within(target), self.candidates.obscure, self._ends(target)
        left, losses = filters.apply(self.rules, band)
        left[picked] = False
        unused = {
            message("waiting for an earlier part"): ~self._in_band(target),
            message("solved by too few to rate well"): rough,
            message("too far from the empty rungs"): ~rough,
        }
        losses += filters.apply(unused, left)[1]
        where = message("at a chance of {low:.0%} to {high:.0%}", low=max(low, 0), high=min(high, 1))
        sentences = [filters.shortfall(self.request, len(picked), band, where, losses)]

        unsolved = ~self.rules[filters.SOLVED]
        if (band & ~unsolved).any() and np.count_nonzero(band & unsolved) <= len(picked):
            sentences.append(message("This band is used up."))
        chances = self.chance[unsolved & ~rough]
        at_top, at_bottom = (np.count_nonzero(side) < self.request.count for side in (chances <= high, chances >= low))
        if at_top and not at_bottom:
            sentences.append(message("That is the top of the judge: too few unsolved problems are so hard."))
        if at_bottom and not at_top:
            sentences.append(message("That is the bottom of the judge: too few unsolved problems are so easy."))
        return joined(" ", sentences)

    def better_option(self, target: float, found: int) -> tuple[Option | None, str]:
        """Find the nearest --level or --chance that gives more picks than were found, and word it for the terminal."""

        def room(other: float) -> int:
            rough = self.candidates.obscure[self._in_band(other)]
            return min(int((~rough).sum()) + min(int(rough.sum()), self._most_rough), self.request.count)

        best = max(map(float, _ROUND_CHANCES), key=lambda other: (room(other), -abs(other - target)))
        named = {chance: ("--level", level) for level, chance in LEVELS.items()}
        option, count = named.get(best, ("--chance", f"{best:g}")), len(self.draw(best))
        if count <= found:
            option, count = named[None], min(int(self.allowed.sum()), self.request.count)
        if count <= found:
            return None, "No other level has more."
        return option, f"{' '.join(option)} has {counted(count, 'pick')}."
