"""English and Japanese. The code is written in English, and `ja.toml` gives the Japanese of each phrase."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

COOKIE = "ojskill-language"

_BLANK = re.compile(r"\\\{(\w+)\\\}")  # such as {name}, after `re.escape`
_USERS_TEXT = ("name", "tag")  # blanks that are never translated
_PREFERENCE = re.compile(r"([a-z]+)[\w-]*\s*(?:;\s*q=(\d(?:\.\d*)?))?")


@dataclass(frozen=True)
class Language:
    code: str
    phrases: Mapping[str, str]  # of the pages
    sentences: Mapping[str, str]  # of the library, which arrive with their blanks filled in

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], str]]:
        return [
            (re.compile(_BLANK.sub(r"(?P<\1>.+?)", re.escape(one))), other) for one, other in self.sentences.items()
        ]

    def reword(self, english: str) -> str:
        """Each clause of a reason, or a stage of a fetch. One that no pattern fits stays in English."""
        return "; ".join(map(self._clause, english.split("; ")))

    def _clause(self, english: str) -> str:
        for pattern, other in self._patterns:
            if found := pattern.fullmatch(english):
                blanks = found.groupdict().items()
                return other.format(**{key: text if key in _USERS_TEXT else self._clause(text) for key, text in blanks})
        return english


LANGUAGES = {
    "en": Language("en", {}, {}),
    "ja": Language("ja", **tomllib.loads(Path(__file__).with_name("ja.toml").read_text("utf-8"))),
}


async def language_of(request: Request) -> Language:
    """The one that the switch chose, or else the one that the browser ranks highest."""
    listed = _PREFERENCE.findall(request.headers.get("accept-language", "").lower())
    ranked = [code for code, weight in sorted(listed, key=lambda pair: -float(pair[1] or 1))]
    return next(LANGUAGES[code] for code in (request.cookies.get(COOKIE), *ranked, "en") if code in LANGUAGES)


Spoken = Annotated[Language, Depends(language_of)]
