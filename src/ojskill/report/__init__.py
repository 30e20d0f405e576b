"""One HTML page that shows a whole fit. Python works out its numbers; the scripts in `assets` draw them."""

from ojskill.report.page import SIGNATURE, render

__all__ = ["SIGNATURE", "render"]
