"""The web app: how long its pages take, how the grid scrolls, and what 50 clients at once get with all of AOJ served.

With a git revision in BASELINE, the part `stored` runs that revision's server too, and the two take turns.
"""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import ojskill
from benchmarks import command
from benchmarks.startup import atcoder_catalogue
from ojskill.judges import JUDGES
from tests.judges.fake import EPOCH, FAKES
from tests.report.browser import CHROMIUM, Tab

PARTS = ("stored", "fit")
LOGS = {
    "aoj": "aoj-2020/*.csv.gz",
    "atcoder": "atcoder-2021/submissions.csv.gz",
    "codeforces": "codeforces-2019/submissions.csv.gz",
}
CLIENTS, SECONDS, ROUNDS = 50, 20, 4
PEOPLE = 30
ACTIVE = 100  # solves, from which a user counts as one who would come for picks
ROUTES = ("", "/picks", "/progress", "/topics")
PROJECT = Path(__file__).parents[1]
# A hard flick, of 100 pixels a frame, to the end of the page. It gives the time of each frame.
SCROLL = """async () => {
  const times = [];
  do {
    scrollBy(0, 100);
    times.push(await new Promise(requestAnimationFrame));
  } while (scrollY + innerHeight < document.documentElement.scrollHeight - 1);
  return times;
}"""


def run(data: Path, *parts: str):
    if "stored" in (parts or PARTS):
        yield from stored_histories(data)
    if "fit" in (parts or PARTS):
        yield from served_fit(data / "aoj-2020")


def stored_histories(data: Path):
    with ExitStack() as stack:
        fakes, sources = stack.enter_context(judges()), {"this version": PROJECT / "src"}
        folder, saved = Path(stack.enter_context(tempfile.TemporaryDirectory())), data / "catalogues-2026"
        today = {judge: saved / f"{judge}-problems.csv" for judge in LOGS} | {
            "atcoder": atcoder_catalogue(saved, folder)
        }
        if revision := os.environ.get("BASELINE"):
            sources[revision] = command.source_at(revision, folder)
        chosen = {
            judge: fill(fakes[judge], today[judge], sorted(data.glob(pattern))) for judge, pattern in LOGS.items()
        }
        servers = {name: stack.enter_context(serving(fakes, source)) for name, source in sources.items()}
        for judge, people in chosen.items():
            for client, _ in servers.values():
                for handle in people:
                    while client.get(f"/data/{judge}/status", params={"user": handle}).json()["pending"]:
                        time.sleep(0.05)
                page(client, judge, people[0])
            waits, work = {name: [] for name in servers}, dict.fromkeys(servers, 0.0)
            for handle in people[1:]:
                for name, (client, pid) in servers.items():
                    before = cpu_seconds(pid)
                    waits[name].append(page(client, judge, handle))
                    work[name] += cpu_seconds(pid) - before
            for name in servers:
                cost = f"{spread(waits[name])}, mean CPU {1000 * work[name] / len(waits[name]):.0f} ms"
                yield f"a person's page, first view, from a history on {judge}, {name}", cost
            client, _ = servers["this version"]
            turns = [(page(client, judge, handle), grid(client, judge, handle)) for handle in people]
            for name, seconds in zip(("a person's page", "the grid"), zip(*turns[1:], strict=True), strict=True):
                yield f"{name}, later view, on {judge}", spread(seconds)
            yield f"scrolling the whole grid of {judge}", scrolling(client, judge, people[0])
            if revision:
                yield f"the CPU time of {revision} over this version's", f"{work[revision] / work['this version']:.2f}"


def served_fit(source: Path):
    with tempfile.TemporaryDirectory() as folder, judges() as fakes:
        fit = Path(folder) / "aoj-2020.nc"
        command.ojskill("fit", *sorted(source.glob("*.csv.gz")), "--problems", source / "problems.csv", "-o", fit)
        rng, users = np.random.default_rng(0), ojskill.load(fit).users()
        active = users.user[users.solved >= ACTIVE].to_numpy()
        with serving(fakes, PROJECT / "src", fit) as (client, pid):
            waits = [page(client, fit.stem, handle) for handle in rng.choice(active, PEOPLE, replace=False)]
            yield "a person's page, first view, from a served fit", spread(waits[1:])
            for turn in range(ROUNDS):
                figures = crowd(client.base_url, fit, active, 1, rng, pid)
                yield f"{CLIENTS} clients, each asking once a second, round {turn + 1}", figures
            yield f"{CLIENTS} clients, without pause", crowd(client.base_url, fit, active, 0, rng, pid)


@contextmanager
def judges():
    with ExitStack() as stack:
        yield {name: stack.enter_context(fake()) for name, fake in FAKES.items()}


def fill(fake, catalogue: Path, logs: list[Path]) -> list[str]:
    """Give a judge on loopback its real problems, and the real histories of some active users, who are returned."""
    texts = dict.fromkeys(("problem", "title", "contest", "tags"), str)
    tables = [pd.read_csv(path, dtype=texts, index_col=0) for path in (catalogue, logs[0].with_name("problems.csv"))]
    for row in pd.DataFrame.combine_first(*tables).reset_index().to_dict("records"):
        known = {name: value for name, value in row.items() if pd.notna(value)}
        tags, label = filter(None, known.get("tags", "").split("|")), int(known.get("label", 0)) or None
        contest, start = known.get("contest"), int(known.get("released", EPOCH))
        fake.add_problem(row["problem"], known.get("title"), label, contest, start, tags)
    log = pd.concat(pd.read_csv(path, dtype={"problem": str}) for path in logs)
    solved = log[log.verdict == "AC"].groupby("user").problem.nunique()
    people = np.random.default_rng(0).choice(solved.index[solved >= ACTIVE], PEOPLE, replace=False)
    for row in log[log.user.isin(people)].sort_values("time").itertuples():
        fake.submit(f"user{row.user}", row.problem, row.verdict if row.verdict in ("AC", "CE") else "WA", row.time)
    return [f"user{number}" for number in people]


@contextmanager
def serving(fakes, source: Path, *fits: Path):
    """Run the real command from the package in `source`, and give a client of it and its process id."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        settings = {JUDGES[name].url_variable: fake.url for name, fake in fakes.items()}
        settings |= {"OJSKILL_DB": f"{folder}/judges.sqlite", "XDG_DATA_HOME": folder, "PYTHONPATH": str(source)}
        settings |= {"OJSKILL_PAUSE_SCALE": "0.001", "no_proxy": "127.0.0.1"}
        arguments = [sys.executable, "-m", "ojskill", "serve", *fits, "--port", "0"]
        server = stack.enter_context(
            subprocess.Popen(arguments, env=os.environ | settings, stderr=subprocess.PIPE, text=True)
        )
        stack.callback(server.terminate)
        url = re.search(r"http://\S+", server.stderr.readline())[0]
        yield stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False)), server.pid


def page(client: httpx.Client, source: str, handle: str) -> float:
    """The seconds for the page and its requests, one after another, until it has the day's list."""
    began = time.perf_counter()
    client.get(f"/{source}/users/{handle}").raise_for_status()
    for part in ("status", "person", "picks"):
        reply = client.get(f"/data/{source}/{part}", params={"user": handle, "seed": 1}).raise_for_status()
        if "picks" in reply.json():  # only version 0.2 asks for them apart
            break
    return time.perf_counter() - began


def grid(client: httpx.Client, source: str, handle: str) -> float:
    began = time.perf_counter()
    for path in (f"/{source}/contests", *(f"/data/{source}/{part}" for part in ("status", "rounds", "grid"))):
        client.get(path, params={"user": handle}).raise_for_status()
    return time.perf_counter() - began


def scrolling(client: httpx.Client, source: str, handle: str) -> str:
    with sync_playwright() as playwright:
        home = str(client.base_url)
        tab = Tab(playwright.chromium.launch(executable_path=CHROMIUM).new_page(base_url=home), home)
        tab.page.goto(f"/{source}/contests?series=all&user={handle}")
        tab.page.wait_for_selector(".round")
        tab.settle()
        frames, rounds = np.diff(tab.page.evaluate(SCROLL)) / 1000, tab.page.locator(".round").count()
    return f"{rounds:,} contests, {len(frames):,} frames: {spread(frames)}, longest {1000 * frames.max():.0f} ms"


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def crowd(url: httpx.URL, fit: Path, users, interval: float, rng, pid: int) -> str:
    """Each request is for a random user and a random JSON route."""
    waits, errors = [], []

    async def visit(client: httpx.AsyncClient, due: float) -> None:
        while max(due, time.perf_counter()) < began + SECONDS:
            await asyncio.sleep(due - time.perf_counter())
            asked = time.perf_counter()
            reply = await client.get(f"/api/{fit.stem}/users/{rng.choice(users)}{rng.choice(ROUTES)}")
            waits.append(time.perf_counter() - asked)
            errors.append(reply.is_error)
            due += interval

    async def everyone() -> None:
        await asyncio.gather(*(visit(client, began + interval * at / CLIENTS) for at, client in enumerate(clients)))
        await asyncio.gather(*(client.aclose() for client in clients))

    clients = [httpx.AsyncClient(base_url=url, timeout=60, trust_env=False) for _ in range(CLIENTS)]
    began = time.perf_counter()
    asyncio.run(everyone())
    rate = len(waits) / (time.perf_counter() - began)
    megabytes = int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6
    return f"{rate:.0f} a second, {sum(errors)} errors, {spread(waits)}, {megabytes:.0f} MB"


def spread(seconds) -> str:
    median, slow = np.quantile(seconds, [0.5, 0.95]) * 1000
    return f"median {median:.0f} ms, 95th percentile {slow:.0f} ms"
