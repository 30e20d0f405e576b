"""Reading a written report, with a browser and without."""

import json
import re

HOSTILE = "</script><img src=x onerror=alert(1)>"
JAPANESE = "最短経路と迷路の探索"


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text("utf-8"))[1])


def words_of(path):
    return " ".join(re.search(r"<main.*<footer>", path.read_text("utf-8"), re.DOTALL)[0].split())


class Visit:
    def __init__(self, page, path):
        self.page, self.surprises = page, []
        page.on("console", lambda message: self.surprises.append(message.text))
        page.on("pageerror", lambda error: self.surprises.append(str(error)))
        page.on("dialog", lambda dialog: (self.surprises.append("a dialog"), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or self.surprises.append(request.url))
        page.goto(path.as_uri())
        self.settle()

    def settle(self):
        self.page.wait_for_selector("[aria-busy=true]", state="detached")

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
        self.settle()
        texts = self.page.locator("#ranking .role-mark text").all_text_contents()
        half = len(texts) // 2
        return [(label.split(". ", 1)[1], value) for label, value in zip(texts[:half], texts[half:], strict=True)]

    def problem_ids(self):
        return self.page.locator("tbody .id").all_text_contents()
