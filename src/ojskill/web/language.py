"""The languages of the pages. Messages are written in English, and the gettext catalogue `ja.po` has their Japanese."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path
from typing import Annotated

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from fastapi import Depends, Request

from ojskill.common.wording import ENGLISH

COOKIE = "ojskill-language"

_PREFERENCE = re.compile(r"([a-z]+)[\w-]*\s*(?:;\s*q=(\d(?:\.\d*)?))?")


@dataclass(frozen=True)
class Language:
    code: str
    translations: NullTranslations
    phrases: Mapping[str, str]  # the same catalogue, for `t` in the pages' scripts


def _translated(code: str) -> Language:
    """The catalogue is compiled in memory when the server starts, so installing needs no build step."""
    with Path(__file__).with_name(f"{code}.po").open("rb") as file:
        catalogue = read_po(file, abort_invalid=True)
    write_mo(compiled := BytesIO(), catalogue)
    phrases = {str(entry.id): str(entry.string) for entry in catalogue if entry.id and not entry.pluralizable}
    return Language(code, GNUTranslations(BytesIO(compiled.getvalue())), phrases)


LANGUAGES = {"en": Language("en", ENGLISH, {}), "ja": _translated("ja")}


async def language_of(request: Request) -> Language:
    """Take the language that the visitor chose with the switch, or else the one that their browser ranks highest."""
    listed = _PREFERENCE.findall(request.headers.get("accept-language", "").lower())
    ranked = [code for code, weight in sorted(listed, key=lambda pair: -float(pair[1] or 1)) if float(weight or 1)]
    return next(LANGUAGES[code] for code in (request.cookies.get(COOKIE), *ranked, "en") if code in LANGUAGES)


RequestedLanguage = Annotated[Language, Depends(language_of)]
