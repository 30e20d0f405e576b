"""A fit's charts in a notebook, which puts the HTML of an output straight into its own page."""

import html

import pytest

from tests.report.browser import Tab
from tests.report.pages import HOSTILE


@pytest.fixture
def shown(browser):
    """Give the frame that an output makes. It must have made no complaint, dialog or request."""
    with browser.new_page() as page:
        notebook = Tab(page, "about:")

        def show(output):
            page.set_content(f"<!doctype html>{output._repr_html_()}")
            assert page.eval_on_selector_all("body *", "(all) => all.map((each) => each.tagName)") == ["IFRAME"]
            (frame,) = page.main_frame.child_frames
            frame.wait_for_selector("#solvers .role-mark path")
            frame.wait_for_selector("[aria-busy=true]", state="detached")
            return frame

        yield show
    assert notebook.surprises == []


def test_plot_draws_the_reports_charts_offline_and_keeps_text_as_text(shown, joint):
    frame = shown(joint.plot(HOSTILE, "user10"))
    marks = [frame.locator(f"#{chart} .role-mark path").count() for chart in ("counts", "solvers")]
    assert marks == [len(joint.users()), len(joint.problems())]
    assert frame.locator("#curves .mark-line path").count() == 2
    frame.fill("#user-search", "onerror")
    frame.click("#ranking tbody button")
    assert (frame.inner_text("#standing b"), frame.locator("img").count()) == (HOSTILE, 0)
    assert frame.evaluate("() => { try { return parent.document.title } catch (error) { return error.name } }") == (
        "SecurityError"
    )


def test_a_fit_that_is_merely_shown_has_charts_and_names_no_user(shown, joint):
    assert shown(joint).locator("#skills .role-mark path").count() > 1
    stored = html.unescape(joint._repr_html_())
    assert [name for name in joint.users().user if f'"{name}"' in stored and name != "__proto__"] == []
