"""Codeforces' special rounds: those for jokes, Q# or one language, whose problems are not ordinary practice.

The tag `*special` does not tell them, since it also marks qualification rounds and mirrors of olympiads, 158A among
them, and is missing from some jokes. The round's name does. A bank or a problems table has no names, so the rounds so
far are listed too.
"""

import re

TAG = "*special"
_NAME = re.compile(r"april fools|friday the 13th|q#|language round|kotlin heroes|wild.card round", re.IGNORECASE)

_LAST_LISTED = 2257  # the newest round in August 2026, up to which every round with such a name is listed
_JOKES = (171, 290, 345, 409, 656, 784, 952, 1145, 1331, 1505, 1663, 1812, 1952, 2095, 2214)
_Q_SHARP = (1001, 1002, 1115, 1116, 1356, 1357)
_SURPRISE_LANGUAGE = (64, 72, 100, 130, 153, 188, 470, 683)
_WILD_CARD = (162, 170, 530, 531, 537, 640, 642, 661, 774, 775, 795, 926, 927, 953)
_KOTLIN_HEROES = (1170, 1211, 1297, 1346, 1431, 1488, 1533, 1571, 1910, 1958, 2011, 2087, 2141, 2199)
_KOTLIN_PRACTICE = (1171, 1212, 1298, 1347, 1432, 1489, 1532, 1570, 1911, 1959, 2012, 2088, 2142, 2198)
_LISTED = frozenset(_JOKES + _Q_SHARP + _SURPRISE_LANGUAGE + _WILD_CARD + _KOTLIN_HEROES + _KOTLIN_PRACTICE)


def is_special(contest: int, tags: str = "", name: str = "") -> bool:
    """Whether a round is special. The tags of one of its problems, separated by "|", are the last resort."""
    if contest in _LISTED:
        return True
    if name:
        return bool(_NAME.search(name))
    return contest > _LAST_LISTED and TAG in tags.split("|")
