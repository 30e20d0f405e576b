"""One HTML page that shows a whole fit. Python works out its numbers; the scripts in `assets` draw them."""

from ojskill.report.notebook import Charts
from ojskill.report.page import SIGNATURE, notes_on, render

__all__ = ["SIGNATURE", "Charts", "notes_on", "render"]
