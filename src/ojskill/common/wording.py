"""Messages that can be worded in any language, and phrases that notes and errors share.

A reason, or a note that bears on an answer, is made with `message` or `plural`. Its template is a gettext message id,
and `web/ja.po` has the Japanese. Errors and notes on reading files are plain English strings.
"""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from gettext import NullTranslations

LONGEST_QUOTE = 60
ENGLISH = NullTranslations()


class Message(str):
    """English text that keeps the template and the values that it was made from, so that `worded` can translate it."""

    templates: tuple[str, ...]  # one, or a singular and a plural
    values: Mapping[str, object]

    def in_terminal(self, text: str) -> "Message":
        """Return the message with other English, which may name an option. Pages still word it from the template."""
        return _message(text, self.templates, self.values)


def _message(text: str, templates: tuple[str, ...], values: Mapping[str, object]) -> Message:
    made = Message(text)
    made.templates, made.values = templates, values
    return made


def message(template: str, /, **values: object) -> Message:
    """Make a message from a `str.format` template. A value may be another message."""
    return _message(template.format(**values), (template,), values)


def plural(one: str, many: str, /, count: int, **values: object) -> Message:
    """A message whose template depends on `count`, which is also one of its values."""
    values["count"] = int(count)
    return _message((one if count == 1 else many).format(**values), (one, many), values)


def joined(separator: str, parts: Iterable[str]) -> Message:
    """Several messages as one. Empty parts are left out."""
    values = {f"part{place}": part for place, part in enumerate(parts) if part}
    return message(separator.join(f"{{{name}}}" for name in values), **values)


def worded(text: object, language: NullTranslations = ENGLISH) -> str:
    """A message as a page shows it in that language. Any other text, such as a handle, is never translated."""
    if not isinstance(text, Message) or not text:
        return str(text)
    match text.templates:
        case (one, many):
            template = language.ngettext(one, many, int(str(text.values["count"])))
        case _:
            template = language.gettext(text.templates[0])
    values = {name: worded(each, language) if isinstance(each, Message) else each for name, each in text.values.items()}
    return template.format(**values)


def page_notes(notes: Iterable[str], language: NullTranslations = ENGLISH) -> list[str]:
    """Word each note that is a message, once. The others may name the server's files, so no visitor sees them."""
    return list(dict.fromkeys(worded(note, language) for note in notes if isinstance(note, Message)))


def counted(count: int, noun: str) -> str:
    """Such as "1 user" or "1,200 users", for text that stays in English."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def utc_day(seconds: float) -> str:
    """Write the UTC day of a Unix time, such as "2020-01-31"."""
    return str(date(1970, 1, 1) + timedelta(seconds=seconds // 1))


def quoted(text: str) -> str:
    """A user's text, cut short and with control characters escaped, so that it is safe to print."""
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…")


def some(texts: Iterable[str], most: int = 3) -> str:
    """The first few texts, quoted, and how many more there are."""
    every = list(texts)
    shown = ", ".join(map(quoted, every[:most]))
    return shown if len(every) <= most else message("{names} and {count:,} more", names=shown, count=len(every) - most)
