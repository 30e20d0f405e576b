"""Handles as people paste them. Every box on the pages and the command line read them here."""

import re
import unicodedata
from collections.abc import Container
from urllib.parse import unquote

_BREAKS = re.compile(r"[,;、，；､\n\t]")  # noqa: RUF001
_QUOTES = "\"'`“”‘’„«»「」『』<>"  # noqa: RUF001
# The judges' own profile pages, and those of AtCoder Problems.
_IN_LINK = re.compile(r"(?:/(?:users?|profile|table|submissions)/|[?&](?:id|user|handle)=)([^/?#&]+)")
# A list's number or bullet. Without a space after it, "1.5" and "-x" may be handles.
_NUMBERING = re.compile(
    r"(?<!\S)(\(?\d{1,3}[.):]\s+|[-*]\s+|[•・\u2460-\u2473]\s*|[\uff08(]?\d{1,3}[)\uff09\uff0e]\s*)(?=\S)"
)


def without_numbering(text: str) -> str:
    """Take the number or bullet off an item of a list, such as "1. alice"."""
    return text[found.end() :] if (found := _NUMBERING.match(text)) else text


def handles_in(text: str, members: Container[str] | None = None) -> list[str]:
    """List each handle once, in order. A judge's handles never hold a space, but a fit's may hold anything.

    So whatever is among a fit's case-folded `members` is kept as it was typed.
    """

    def split(part: str, breaks: list[re.Pattern[str]]) -> list[str]:
        known = [
            name
            for name in (part.strip(), _bare(without_numbering(part.strip())))
            if members is not None and name.casefold() in members
        ]
        if known:
            return known[:1]
        if not breaks:
            return [_bare(without_numbering(part.strip()))]
        part = part if breaks[0] is _BREAKS else _NUMBERING.sub("", part)
        return [name for each in breaks[0].split(part) for name in split(each, breaks[1:])]

    lines = list(filter(None, map(str.strip, text.splitlines())))
    counted = [re.fullmatch(r"(\d{1,3})[.\s]\s*([^\d\s].*)", line) for line in lines]
    if len(lines) > 1 and all(item and int(item[1]) == number for number, item in enumerate(counted, start=1)):
        text = "\n".join(item[2] for item in counted if item)  # numbers that count the lines need no sign after them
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
