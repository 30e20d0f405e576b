"""A bank's credit in the page's language. A bank stores it as English text, which is matched to its messages here."""

import re
from gettext import NullTranslations

from ojskill.common.wording import message, worded

_SENTENCES = (
    message(
        "The aoj bank is fitted to submissions up to 2020-02-08 (crawled by YutaNakamuraDotCom/aoj_data), "
        "on the scale of the labels voted by the volunteers of AOJ-ICPC."
    ),
    message(
        "The atcoder bank is fitted to 87 contests up to June 2021 (saved by iilj/atcoder-standings-difficulty-"
        "analyzer) and 66 beginner contests up to August 2018 (saved by tndd/AtCoder_analyzer), on the scale of "
        "AtCoder Problems' difficulties"
    ),
    message(", which also place every other problem."),
    message(", which also place the newer problems."),
    message(
        "The codeforces bank is fitted to 3,300 users rated above 1500, up to October 2019 (crawled by "
        "gilneyjr/climbforces), and to the practice of 562 more, most of them beginners, up to April 2024 (from "
        "brij-desaii/Codeforces-Problem-Recommender), on the scale of Codeforces' problem ratings."
    ),
)
_UPDATED = re.compile(r"Your copy was updated on (\S+) with the histories of ([\d,]+) users?\.")


def credit_in(credit: str, language: NullTranslations) -> str:
    def updated(found: re.Match[str]) -> str:
        note = message("Updated on {day} from the histories of {count} users.", day=found[1], count=found[2])
        return worded(note, language)

    for sentence in _SENTENCES:
        credit = credit.replace(sentence, worded(sentence, language))
    return _UPDATED.sub(updated, credit)
