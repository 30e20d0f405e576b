"""The markup, scripts and styles that the report shares with the web app."""

from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

FOLDER = Path(__file__).parent
SHARED_SCRIPTS = tuple(
    f"shared/{name}.js" for name in ("text", "address", "tables", "problems", "people", "figures", "progress")
)
"""In the order in which a page must load them."""


def environment(*folders: Path, phrases: Mapping[str, str]) -> Environment:
    """For the templates in these folders and the report's. In them, `t` words a phrase as `shared/text.js` does."""
    made = Environment(
        loader=FileSystemLoader([*folders, FOLDER]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    made.globals["t"] = lambda english, **values: phrases.get(english, english).format(**values)
    return made
