"""Headless Chromium, for the report and the web app."""

import shutil

import pytest

CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")  # the first takes half the CPU

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

# Whatever reaches past the screen, or holds more than it shows.
_CUT_OFF = """() => [...document.querySelectorAll("nav *, main *")].filter((part) =>
    part.checkVisibility() && !part.closest("svg, .bars, #my-page, option") && (
        part.getBoundingClientRect().right > document.documentElement.clientWidth + 1
        || (part.matches("td, th, div, a, p") && part.scrollWidth > part.clientWidth + 1)
    )).map((part) => part.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser(require):
    from playwright.sync_api import sync_playwright

    require(CHROMIUM, "chromium is not on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=CHROMIUM)
        yield launched
        launched.close()


class Tab:
    """A page that notes every complaint and dialog, and each request outside `home`."""

    def __init__(self, page, home):
        self.page, self.surprises = page, []
        page.on("console", lambda message: self.surprises.append(message.text))
        page.on("pageerror", lambda error: self.surprises.append(str(error)))
        page.on("dialog", lambda dialog: (self.surprises.append("a dialog"), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(home) or self.surprises.append(request.url))

    def settle(self):
        self.page.wait_for_selector("[aria-busy=true]", state="detached")

    def loaded(self):
        """Wait for all but the charts, which take most of the time."""
        self.page.wait_for_selector("[aria-busy=true]:not(.chart)", state="detached")

    def texts(self, selector):
        self.loaded()
        return self.page.locator(selector).all_text_contents()

    def rows(self, card):
        """Each row of a card's table, as its cells' texts by heading."""
        self.loaded()
        cells = "(row) => [...row.querySelectorAll('[data-heading]')].map((td) => [td.dataset.heading, td.textContent])"
        return list(map(dict, self.page.eval_on_selector_all(f"{card} tbody tr", f"(rows) => rows.map({cells})")))

    def problem_ids(self):
        return self.texts("#problem-list tbody .id")

    def cut_off(self):
        self.settle()
        return self.page.evaluate(_CUT_OFF)

    def saved(self, figure, form):
        with self.page.expect_download() as download:
            self.page.click(f"{figure} [data-format={form}]")
        return download.value.suggested_filename, download.value.path().read_bytes()

    def unreached_by_tab(self):
        self.settle()
        left = self.page.evaluate_handle(
            """() => new Set([...document.querySelectorAll("a, button, input, select, textarea, summary")]
                .filter((each) => each.checkVisibility() && !each.matches("[type=radio]:not(:checked), .tag")))"""
        )
        presses = left.evaluate("(left) => (addEventListener('focusin', (e) => left.delete(e.target)), left.size)")
        presses += (
            7 * self.page.locator("[type=datetime-local], [type=date]").count()
        )  # a stop for each part, and its picker
        for _ in range(presses + 2):  # the focus may start anywhere, and passes through the browser's own controls
            self.page.keyboard.press("Tab")
        return left.evaluate("(left) => [...left].map((control) => control.outerHTML)")
