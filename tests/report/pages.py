"""Reading a written report, with a browser and without."""

import json
import re

from tests.report.browser import Tab

HOSTILE = "</script><img src=x onerror=alert(1)>"
JAPANESE = "最短経路と迷路の探索"


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text("utf-8"))[1])


def words_of(path):
    return " ".join(re.search(r"<main.*<footer>", path.read_text("utf-8"), re.DOTALL)[0].split())


class Visit(Tab):
    def __init__(self, page, path):
        super().__init__(page, path.as_uri())
        page.goto(path.as_uri())

    def marks(self):
        """How many marks of data, with some extent, each chart has drawn."""
        self.settle()
        return self.page.evaluate(
            """() => Object.fromEntries([...document.querySelectorAll(".chart")].map((chart) => [
                chart.closest("figure").id,
                [...chart.querySelectorAll(".role-mark > *")].filter((mark) => mark.getBBox().width > 0).length,
            ]))"""
        )

    def ranking(self):
        """The (name, estimate) of each row."""
        return [(row["User"].split(". ", 1)[1], row["Skill"]) for row in self.rows("#ranking")]
