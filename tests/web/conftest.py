import sqlite3
import threading
from contextlib import ExitStack, closing, contextmanager

import httpx
import pytest

import ojskill
from ojskill import web
from ojskill.judges import JUDGES
from ojskill.web.server import server_of
from tests.report.browser import Tab, browser  # noqa: F401
from tests.report.pages import HOSTILE
from tests.web.people import CONTESTS, fill

NO_CHARTS = {"body": "var vegaEmbed = async () => null;", "content_type": "text/javascript"}


@contextmanager
def running(*fits, **options):
    """A client of the app, which uvicorn serves on loopback."""
    with web.listen("127.0.0.1", 0) as listener:
        server = server_of(web.create_app(fits, **options))
        server.force_exit = True
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def fit_file(tmp_path_factory):
    """A simulated judge, served as `school`, with markup in a handle, a title and a tag."""
    made = ojskill.simulate(users=40, problems=120, seed=1, settings={"label_share": 0.6, "activity_mean": -0.5})
    solves = made.solves.astype({"user": str})
    busiest = solves.user.value_counts().index[:4]
    solves["user"] = solves.user.replace(dict(zip(busiest, ["ann", HOSTILE, "=競プロ", "Bo Li"], strict=True)))
    problems = made.problems.assign(title=HOSTILE, url="javascript:alert(1)", tags=["dp|greedy", HOSTILE, "trees"] * 40)
    path = tmp_path_factory.mktemp("served") / "school.nc"
    ojskill.fit(solves, problems=problems).save(path)
    return path


@pytest.fixture(scope="session")
def school(fit_file):
    return ojskill.load(fit_file)


@pytest.fixture
def start():
    with ExitStack() as servers:
        yield lambda *fits, **options: servers.enter_context(running(*fits, **options))


@pytest.fixture
def client(start, fit_file):
    return start(fit_file)


@pytest.fixture
def judges(serve):
    """The three judges on loopback, where Alice and bob have entered some contests."""
    return {name: fill(serve(name), CONTESTS[name]) for name in JUDGES}


@pytest.fixture
def stored_an_hour_ago(judges, default_db):
    def store(judge, handle):
        ojskill.fetch(judge, handle)
        with closing(sqlite3.connect(default_db)) as database, database:
            database.execute("UPDATE feeds SET fetched = fetched - 3600")

    return store


@pytest.fixture
def visit(browser, client):  # noqa: F811
    """Open a page of the app. By the end of the test, it must have made no complaint, dialog or outside request.

    Loading the chart library and drawing take much of a page's time, so a test that needs them asks for `charts`.
    """
    tabs = []

    def open_tab(path, *, settled=True, charts=False, server=client, **settings):
        home = str(server.base_url)
        tabs.append(Tab(browser.new_page(base_url=home, **settings), home))
        if not charts:
            tabs[-1].page.route("**/vega.js", lambda route: route.fulfill(**NO_CHARTS))
        tabs[-1].page.goto(path)
        if settled:
            tabs[-1].settle()
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.close()
    assert [tab.surprises for tab in tabs] == [[]] * len(tabs)
