"""The report's charts in a notebook."""

from html import escape

from ojskill.common.progress import Progress, silent
from ojskill.data import Ints
from ojskill.fits.people import People
from ojskill.report.page import render

# The page may save a chart and open a problem. It has no origin, so it cannot reach the notebook or its kernel.
_SANDBOX = "allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox"
_STYLE = "width: 100%; height: 48rem; border: 0; resize: vertical"


class Charts:
    """What a notebook shows: the report's own page in a frame, which needs no network and no extension."""

    def __init__(
        self, people: People, chosen: Ints | None = None, progress: Progress = silent, *, anonymous: bool = False
    ) -> None:
        self._page = render(people, chosen, progress, anonymous=anonymous, framed=True).decode()

    def __repr__(self) -> str:
        return "<ojskill charts: a trusted notebook shows them; elsewhere, write them to a file with `report`>"

    def _repr_html_(self) -> str:
        return f'<iframe title="Charts" sandbox="{_SANDBOX}" style="{_STYLE}" srcdoc="{escape(self._page)}"></iframe>'
