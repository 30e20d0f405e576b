"""How a user's latest tries have gone, which tilts their picks inside the band.

Skill moves slowly in practice, since a log of freely chosen problems hides the ones that were given up. But someone
who sails through the problems at their level should not have to wait for it, and nor should someone who is stuck.
"""

import numpy as np

from ojskill.constants import ACCEPTED, DAY, UNJUDGED
from ojskill.recommend.stock import Stock

_TRIES, _DAYS = 20, 28  # two lists of picks, if they are this recent
_AT_LEVEL = 0.25  # from an even chance; there about half of all first tries are accepted, on AOJ and on Codeforces
_DOUBT = 5  # imagined tries that went evenly, so that one or two real ones tilt little


def form_of(stock: Stock, user: int) -> float:
    """From -1 to 1, and 0 without times: (first tries accepted - first tries failed) / (both + doubt)."""
    history = stock.data.history
    entries = history.entries(user)
    time, first_try = history.first_time[entries], history.first_try[entries]
    recent = np.flatnonzero((time > history.last_time[user] - _DAYS * DAY) & (first_try != UNJUDGED))
    chance = stock.chances(np.array([user]), history.problem[entries][recent])[0]
    at_level = recent[np.abs(chance - 0.5) <= _AT_LEVEL]
    accepted = first_try[at_level[np.argsort(time[at_level], kind="stable")[-_TRIES:]]] == ACCEPTED
    return float((2 * accepted.sum() - len(accepted)) / (len(accepted) + _DOUBT))
