"""The page in headless Chromium. The `visit` fixture also fails a test on any console message, dialog or request."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import ojskill
from ojskill.report import estimates
from tests.cli.running import run
from tests.report.browser import PHONE
from tests.report.pages import HOSTILE, JAPANESE

EVERY_FIT = {"skills", "try-rates", "solvers", "shares", "calibration"}


def drawn(report):
    marks = report.marks()
    assert all(marks.values()), marks
    assert any(name.startswith("parameter") for name in marks)
    return {name for name in marks if not name.startswith("parameter")}


def test_every_chart_of_a_joint_fit_draws_its_marks(visit, joint, joint_page):
    report = visit(joint_page)
    assert drawn(report) == EVERY_FIT | {"counts", "labels", "convergence"}
    assert report.marks()["counts"] == len(joint.users())
    assert report.marks()["solvers"] == len(joint.problems())


def test_a_sampled_fit_shows_four_chains_and_a_density_for_each_parameter(visit, irt, irt_page):
    report = visit(irt_page)
    assert drawn(report) == EVERY_FIT | {"counts"}
    for at, row in enumerate(irt.summary().itertuples()):
        figure = report.page.locator(f"#parameter-{at}")
        assert figure.locator(".mark-area path").count() == 1
        assert figure.locator(".mark-line path").count() == 4 + 1  # and the density's outline
        outline = figure.locator(".mark-line path").last.get_attribute("d")
        heights = [float(y) for y in re.findall(r",([-\d.e]+)", outline)]
        assert heights == sorted(heights, reverse=True), "the outline zigzags"
        assert f"R-hat {row.r_hat:.3f}" in figure.inner_text()


def test_one_user_under_the_normal_model(visit, graded, written):
    solves, problems = graded
    report = visit(written(ojskill.fit(solves[solves.user == "u03"], problems=problems, model="normal")))
    assert drawn(report) == EVERY_FIT
    assert [name for name, _ in report.ranking()] == ["u03"]


@pytest.mark.parametrize(("model", "label"), [("joint", np.nan), ("irt", 3)])
def test_labels_that_give_no_scale(visit, graded, written, model, label):
    solves, problems = graded
    report = visit(written(ojskill.fit(solves, problems=problems.assign(label=label), model=model)))
    assert drawn(report) - {"convergence"} == EVERY_FIT | {"counts"}
    assert "400 points are tenfold odds" in report.page.inner_text(".opening")


def test_a_bank_shows_its_problems_and_population(visit, written):
    report = visit(written(ojskill.load("aoj")))
    assert drawn(report) == {"skills"}
    assert len(report.problem_ids()) == 15
    assert report.page.locator("#profile").count() == 0
    assert report.page.inner_text("h1").startswith("Aizu Online Judge")


def test_a_banks_report_on_a_fresh_install_says_why_it_has_no_titles_and_counts_once(visit, tmp_path):
    advice, path = "Run `ojskill fetch codeforces` once", tmp_path / "bank.html"
    assert advice in run("report", "codeforces", "-o", path).stderr
    page = visit(path).page
    assert advice in page.inner_text("#problem-list")
    assert page.get_attribute("#problem-search", "placeholder") == "Find an id or tag"
    in_header, in_table = page.inner_text(".counts b"), page.inner_text("#problem-list .pager span").split()[-1]
    twins = int(page.inner_text("#search-notes").partition(" more ids are twins")[0].replace(",", ""))
    assert in_header == in_table == f"{len(ojskill.load('codeforces').problems()) - twins:,}"


def test_a_handle_is_scored_against_a_judges_bank(visit, written, serve):
    fake = serve("atcoder")
    for number in range(12):
        fake.add_problem(f"abc{100 + number}_a", label=400 + 150 * number)
    for number in range(4):
        fake.submit("alice", f"abc{100 + number}_a")
    report = visit(written(ojskill.load("atcoder"), users=["alice"]))
    assert {name for name, marks in report.marks().items() if marks} >= {"skills", "shares"}
    assert report.page.title().startswith("AtCoder")
    assert "from 4 solves" in report.page.inner_text("#standing")


def as_ranked(fit):
    """The page has the order of `users`, and shows a skill that has only a lower bound as that bound."""
    table = fit._questions.users()
    users, bound = table.frame, table.frame.user.isin(table.lower_bound_only)
    skill = users.skill.mask(bound, users.skill_low)
    shown = skill.map("{:.0f}".format) + np.where(bound, "+", "")
    return users.assign(shown=shown)


def test_the_ranking_is_paged_searched_and_reordered(visit, irt, irt_page, joint, joint_page):
    report, users = visit(joint_page), as_ranked(joint)
    assert [value for _, value in report.ranking()] == list(users.shown[:20])
    report.page.click("#ranking >> text=Next")
    assert [value for _, value in report.ranking()] == list(users.shown[20:40])
    report.page.fill("#user-search", "USER4")
    assert [name for name, _ in report.ranking()] == [name for name in users.user if name.startswith("user4")]
    report.page.fill("#user-search", "nobody")
    assert report.ranking() == []
    assert "Nothing matches" in report.page.inner_text("#ranking .pager")

    report, modes = visit(irt_page), irt.summary(all=True).set_index("parameter")["mode"]
    by_median = report.ranking()
    report.page.select_option("#user-order", "mode")
    bounded = {name: float(value) for name, value in report.ranking() if not value.endswith("+")}
    assert report.ranking() != by_median
    assert bounded == pytest.approx({name: modes[f"skill[{name}]"] for name in bounded}, abs=0.0051)
    assert list(bounded.values()) == sorted(bounded.values(), reverse=True)


def test_a_lower_bound_is_an_arrow_that_does_not_stretch_the_axis(visit, irt, irt_page):
    report, ace = visit(irt_page), irt.users("ace").iloc[0]
    assert report.ranking()[0] == ("ace", f"{ace.skill_low:.2f}+")
    assert report.page.locator("#ranking .arrow").count() == len(irt._questions.users().lower_bound_only)
    ticks = report.texts("#ranking th.bars span")
    assert max(map(float, ticks)) < 1.3 * ace.skill_low < ace.skill_high


def test_problems_are_sorted_and_filtered(visit, joint, joint_page):
    report, problems = visit(joint_page), joint.problems().set_index("problem")
    page = report.page
    assert report.problem_ids() == list(problems.index[:15])
    page.click("th >> text=Solvers")
    assert list(problems.solvers[report.problem_ids()]) == list(problems.solvers.nsmallest(15))
    page.click("th >> text=Solvers")
    assert list(problems.solvers[report.problem_ids()]) == list(problems.solvers.nlargest(15))

    page.fill("#least", "1400")
    page.fill("#most", "1500")
    assert set(report.problem_ids()) == set(problems.index[problems.difficulty.round().between(1400, 1500)])
    page.fill("#least", "")
    page.fill("#most", "")
    for wanted in ("迷路", "DP", "p02"):
        page.fill("#problem-search", wanted)
        assert report.texts("#problem-list td a") == [f"p02 {JAPANESE}"]
    assert page.get_attribute("#problem-list tbody a", "href") == "https://judge.invalid/p02"


def test_contradicted_labels_are_the_audits_rows(visit, joint, joint_page):
    report, audit = visit(joint_page), joint.problems(audit=True).query("finding != 'a vote would help'")
    report.page.check("#contradicted")
    assert len(audit) > 1
    assert report.problem_ids() == list(audit.problem)
    names = ("Difficulty without its label", "95% interval", "Surprise")
    assert [[row[name] for name in names] for row in report.rows("#problem-list")] == [
        [f"{row.difficulty:.0f}", f"{row.difficulty_low:.0f} to {row.difficulty_high:.0f}", f"{row.surprise:+.1f}"]
        for row in audit.itertuples()
    ]
    report.page.click("th >> text=Surprise")
    assert report.problem_ids() == list(audit.problem)[::-1]


@pytest.fixture(scope="module")
def odd_page(graded, written):
    """With ids that are parts of other ids, labels below zero, and a problem that nobody solved."""
    solves, problems = graded
    solves = solves.replace({"user": {"ace": "142", "u00": "420", "u01": "42"}, "problem": {"p59": "p0"}})
    problems = pd.concat([problems.replace("p59", "p0"), pd.DataFrame({"problem": ["new"]})])
    return written(ojskill.fit(solves, problems=problems.assign(label=problems.label - 3)))


def test_an_exact_match_comes_first(visit, odd_page):
    report = visit(odd_page)
    report.page.fill("#user-search", "42")
    assert [name for name, _ in report.ranking()] == ["42", "142", "420"]
    report.page.fill("#problem-search", "P0")
    assert (report.problem_ids()[0], len(report.problem_ids())) == ("p0", 11)


def test_a_tag_lists_its_problems_alone_and_shows_on_them(visit, joint_page):
    report = visit(joint_page)
    report.page.fill("#problem-search", "graphs")  # which is in the title of p03 too
    assert (report.problem_ids(), report.texts("#problem-list .tag")) == (["p02"], ["dp", "graphs"])
    report.page.click(".tag >> text=dp")
    report.page.fill("#problem-search", "")
    assert (report.problem_ids(), report.page.input_value("#tag")) == (["p02"], "dp")


@pytest.mark.parametrize("away", ["to another page", "within the page"])
def test_back_and_forward_keep_the_controls_and_what_they_show_together(visit, joint, joint_page, away):
    report = visit(joint_page)
    page = report.page
    if away == "within the page":
        page.click("nav >> text=One user")
    page.select_option("#profile-user", "user17")
    page.fill("#problem-search", "p1")
    page.fill("#user-search", "user2")

    def shown():
        controls = [page.input_value(name) for name in ("#profile-user", "#problem-search", "#user-search")]
        assert page.inner_text("#standing b") == controls[0]
        assert report.texts("[data-level=easy] .id") == list(joint.recommend(controls[0], level="easy", n=5).problem)
        return controls, report.problem_ids(), report.ranking()

    def chart():
        report.settle()
        return page.locator("#shares .mark-line path").first.get_attribute("d")

    before, drawing = shown(), chart()
    page.go_back()
    if away == "within the page":
        assert (shown()[0][1], len(report.problem_ids())) == ("", 15)
    page.go_forward()
    assert (shown(), chart()) == (before, drawing)
    page.reload()
    assert shown() == before
    assert all(problem.startswith("p1") for problem in before[1])


def test_several_users_are_shown_together(visit, joint, written):
    chosen = ["user10", "user20", "__proto__"]
    report, users = visit(written(joint, users=chosen)), joint.users(chosen)
    assert [(row["User"], row["95% interval"]) for row in report.rows("#members")] == [
        (row.user, f"{row.skill_low:.0f} to {row.skill_high:.0f}") for row in users.itertuples()
    ]
    report.settle()
    assert report.page.locator("#curves .mark-line path").count() == 3
    report.page.fill("#user-search", "user10, USER20,user30")
    assert {name for name, _ in report.ranking()} == {"user10", "user20", "user30"}

    report.page.press("#ranking button >> text=user30", "Enter")
    skill = joint.users("user30").skill[0]
    assert report.page.inner_text("#standing").startswith(f"user30: skill {skill:.0f} (95%: ")
    assert not report.page.is_visible("#shares")
    report.page.fill("#least-label", "9000")
    report.page.fill("#problem-search", "nothing")
    report.page.click("#nearby")
    assert float(report.page.input_value("#least")) <= skill <= float(report.page.input_value("#most"))
    assert re.search(r"of 3\d$", report.page.inner_text("#problem-list .pager span"))


def test_odd_difficulties_are_explained_where_they_occur(visit, odd_page, irt_page):
    for path, occur in ((odd_page, True), (irt_page, False)):
        page = visit(path).page
        assert [page.is_visible(note) for note in ("#negative", "#unsolved")] == [occur, occur]


def test_an_anonymous_page_has_the_problems_and_the_population(visit, joint, written):
    report = visit(written(joint, anonymous=True))
    assert drawn(report) == EVERY_FIT - {"shares"} | {"labels", "convergence"}
    assert report.problem_ids() == list(joint.problems().problem[:15])
    assert report.page.locator("#ranking, #profile").count() == 0


def test_a_chosen_user_gets_the_picks_that_recommend_gives(visit, joint, joint_page):
    report = visit(joint_page)
    report.settle()
    before = report.page.inner_html("#shares .chart")
    report.page.select_option("#profile-user", "__proto__")
    report.settle()
    assert report.page.inner_html("#shares .chart") != before
    for level in ("easy", "moderate", "hard"):
        shown = report.page.locator(f"[data-level={level}] .id").all_text_contents()
        assert shown == list(joint.recommend("__proto__", level=level, n=5).problem)

    report.page.fill("#user-search", "太郎")
    report.settle()
    report.page.click("#ranking button:has-text('太郎')")
    assert report.page.inner_text("#standing").startswith("競プロ太郎: skill")


def test_users_text_stays_text(visit, joint, joint_page):
    report = visit(joint_page)
    page = report.page
    page.fill("#problem-search", "onerror")
    assert page.inner_text("#problem-list td.name").strip() == f"p01 {HOSTILE}"
    assert page.locator("#problem-list tbody a").count() == 0
    page.select_option("#profile-user", HOSTILE)
    assert page.inner_text("#standing b") == HOSTILE
    page.fill("#user-search", "onerror")
    assert report.ranking()[0][0] == HOSTILE
    report.settle()
    place = list(joint.users().user).index(HOSTILE)
    page.locator("#counts .role-mark path").nth(place).dispatch_event("pointermove")
    assert page.inner_text("#vg-tooltip-element h2") == HOSTILE
    assert page.locator("img, [href^=javascript]").count() == 0


def test_hovering_over_a_point_names_the_user(visit, joint, joint_page):
    report = visit(joint_page)
    report.settle()
    page = report.page
    page.hover("#counts .role-mark path >> nth=-1")
    assert page.inner_text("#vg-tooltip-element h2") == joint.users().user.iloc[-1]


def test_the_security_policy_stops_a_request(visit, joint_page, serve):
    report, own_server = visit(joint_page), serve("aoj").url
    attempt = "url => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'stopped')"
    assert report.page.evaluate(attempt, own_server) == "stopped"
    assert any("Content Security Policy" in text for text in report.surprises)
    report.surprises.clear()


def test_a_saved_chart_has_its_title_key_and_handle(visit, joint_page):
    report = visit(joint_page, **PHONE)
    report.page.select_option("#profile-user", "user17")

    def words(figure):
        return " ".join(ElementTree.fromstring(report.saved(figure, "svg")[1]).itertext())

    assert all(part in words("#shares") for part in ("Share solved at each difficulty · user17", "Chance of trying"))
    report.page.fill("#user-search", "onerror")
    assert all(part in words("#ranking") for part in ("Ranking by skill", "A box holds", HOSTILE))
    assert "Curve: the fitted population" in words("#skills")
    name, image = report.saved("#shares", "png")
    assert name == "ojskill-shares-user17.png"
    assert imread(io.BytesIO(image))[..., :3].std() > 0.02


def test_the_keyboard_reaches_every_control_and_works_it(visit, joint_page):
    report = visit(joint_page)
    page = report.page
    assert report.unreached_by_tab() == []
    first, shown = report.problem_ids(), page.inner_text("#standing")
    page.press("th button >> text=Difficulty", "Enter")
    page.press("#profile-user", "ArrowDown")
    assert report.problem_ids() != first
    assert page.inner_text("#standing") != shown


@pytest.mark.parametrize("name", ["joint_page", "irt_page"])
def test_a_phone_shows_every_handle_column_and_interval(visit, request, name):
    report = visit(request.getfixturevalue(name), **PHONE)
    users = as_ranked(request.getfixturevalue(name.removesuffix("_page")))
    assert report.cut_off() == []
    row = users.iloc[10]
    low, high = map(float, report.page.locator("#ranking td.interval").nth(10).inner_text().split(" to "))
    assert (low, high) == pytest.approx((row.skill_low, row.skill_high), rel=0.005)
    report.page.fill("#user-search", "onerror")
    assert report.cut_off() == []


def test_charts_follow_the_colour_scheme(visit, irt_page):
    report = visit(irt_page, color_scheme="light")

    def brightness():
        report.settle()
        return imread(io.BytesIO(report.page.locator("#counts .chart").screenshot()))[..., :3].mean()

    assert brightness() > 0.8
    report.page.emulate_media(color_scheme="dark")
    report.page.wait_for_selector("#counts svg[style*='rgb(25, 31, 41)']")
    assert brightness() < 0.25


def test_a_crowded_scatter_is_sampled_and_says_so(visit, irt, written, monkeypatch):
    monkeypatch.setattr(estimates, "MOST_POINTS", 10)
    report = visit(written(irt))
    assert (report.marks()["counts"], report.marks()["solvers"], len(report.ranking())) == (10, 10, 20)
    assert "sample of 10 of the 21 users" in report.page.inner_text("#counts")
    assert "sample of 10 of the 60 problems" in report.page.inner_text("#solvers")
