"""The web app with all of AOJ served: how long a person's page takes, and what 50 clients at once get."""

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

import ojskill
from benchmarks import command
from ojskill.judges import JUDGES
from tests.judges.fake import FAKES

CLIENTS, SECONDS, ROUNDS = 50, 20, 4
PEOPLE = 30
ACTIVE = 100  # solves, from which a user counts as one who would come for picks
ROUTES = ("", "/picks", "/progress", "/topics")


def run(data: Path):
    source = data / "aoj-2020"
    with tempfile.TemporaryDirectory() as folder:
        fit = Path(folder) / "aoj-2020.nc"
        command.ojskill("fit", *sorted(source.glob("*.csv.gz")), "--problems", source / "problems.csv", "-o", fit)
        yield from measure(fit, source)


def measure(fit: Path, source: Path):
    rng, users = np.random.default_rng(0), ojskill.load(fit).users()
    active = users.user[users.solved >= ACTIVE].to_numpy()
    people = rng.choice(active, PEOPLE, replace=False)
    with serving(fit, source, people) as (url, pid), httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        for name, what in ((fit.stem, "a served fit"), ("aoj", "stored histories")):
            for handle in people:
                while client.get(f"/data/{name}/status", params={"user": handle}).json()["pending"]:
                    time.sleep(0.05)
            page(client, name, people[0])
            yield f"a person's page, first view, from {what}", spread([page(client, name, who) for who in people[1:]])
        for turn in range(ROUNDS):
            yield (
                f"{CLIENTS} clients, each asking once a second, round {turn + 1}",
                crowd(url, fit, active, 1, rng, pid),
            )
        yield f"{CLIENTS} clients, without pause", crowd(url, fit, active, 0, rng, pid)


@contextmanager
def serving(fit: Path, source: Path, people):
    """The real command, with judges on loopback of which AOJ holds these people's real histories."""
    with ExitStack() as stack:
        fakes = {name: stack.enter_context(fake()) for name, fake in FAKES.items()}
        for problem in pd.read_csv(source / "problems.csv", dtype=str).itertuples():
            fakes["aoj"].add_problem(problem.problem, str(problem.title))
        log = pd.concat(pd.read_csv(path, dtype={"user": str, "problem": str}) for path in source.glob("*.csv.gz"))
        for row in log[log.user.isin(people)].sort_values("time").itertuples():
            fakes["aoj"].submit(row.user, row.problem, row.verdict if row.verdict in ("AC", "CE") else "WA", row.time)
        settings = {JUDGES[name].url_variable: fake.url for name, fake in fakes.items()}
        settings |= {"OJSKILL_DB": f"{stack.enter_context(tempfile.TemporaryDirectory())}/judges.sqlite"}
        settings |= {"OJSKILL_PAUSE_SCALE": "0.001", "no_proxy": "127.0.0.1"}
        arguments = [sys.executable, "-m", "ojskill", "serve", fit, "--port", "0"]
        server = stack.enter_context(
            subprocess.Popen(arguments, env=os.environ | settings, stderr=subprocess.PIPE, text=True)
        )
        stack.callback(server.terminate)
        yield re.search(r"http://\S+", server.stderr.readline())[0], server.pid


def page(client: httpx.Client, source: str, handle: str) -> float:
    """The seconds for the page and its three requests for data, one after another."""
    began = time.perf_counter()
    client.get(f"/{source}/users/{handle}").raise_for_status()
    for part in ("status", "person", "picks"):
        client.get(f"/data/{source}/{part}", params={"user": handle, "seed": 1}).raise_for_status()
    return time.perf_counter() - began


def crowd(url: str, fit: Path, users, interval: float, rng, pid: int) -> str:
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
