"""The markup and the static files that the report shares with the web app."""

from gettext import NullTranslations
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ojskill.common.wording import ENGLISH

FOLDER = Path(__file__).parent
STATIC = FOLDER.with_name("static")
"""Scripts and styles. The web app serves this folder as it is."""


def environment(*folders: Path, language: NullTranslations = ENGLISH) -> Environment:
    """Load templates from these folders and the report's. In a template, `t` translates a phrase and fills it in."""
    made = Environment(
        loader=FileSystemLoader([*folders, FOLDER]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    made.globals["t"] = lambda english, **values: language.gettext(english).format(**values)
    return made
