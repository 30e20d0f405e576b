"""Handles as people paste them. Every box on the pages and the command line read them here."""

import re
import unicodedata
from collections.abc import Container
from urllib.parse import unquote

_BREAKS = re.compile(r"[,;、，；､\n\t]")  # noqa: RUF001
_QUOTES = "\"'`“”‘’„«»「」『』<>"  # noqa: RUF001
# The judges' own profile pages, and those of AtCoder Problems.
_IN_LINK = re.compile(r"(?:/(?:users?|profile|table|submissions)/|[?&](?:id|user|handle)=)([^/?#&]+)")


def handles_in(text: str, members: Container[str] | None = None) -> list[str]:
    """List each handle once, in order. A judge's handles never hold a space, but a fit's may hold anything.

    So whatever is among a fit's case-folded `members` is kept as it was typed.
    """

    def split(part: str, breaks: list[re.Pattern[str]]) -> list[str]:
        known = [name for name in (part.strip(), _bare(part)) if members is not None and name.casefold() in members]
        if known or not breaks:
            return known[:1] or [_bare(part)]
        return [name for each in breaks[0].split(part) for name in split(each, breaks[1:])]

    by_spaces = members is None or not _BREAKS.search(text)
    found: dict[str, str] = {}
    for handle in split(text, [_BREAKS, re.compile(r"\s")] if by_spaces else [_BREAKS]):
        found.setdefault(handle.casefold(), handle)
    return list(filter(None, found.values()))


def _bare(text: str) -> str:
    """Strip invisible characters, quotes, an @ in front and the link around a handle, and narrow full-width forms."""
    visible = "".join(letter for letter in unicodedata.normalize("NFKC", text) if unicodedata.category(letter) != "Cf")
    bare = visible.strip(f"{_QUOTES} ").removeprefix("@")
    return unquote(link[1]) if (link := _IN_LINK.search(bare)) else bare
