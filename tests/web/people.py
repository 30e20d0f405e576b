"""Invented histories for the judges on loopback."""

import threading
import time
from contextlib import contextmanager

from tests.judges.fake import EPOCH

WEEK = 7 * 86_400
CONTESTS = {
    "aoj": [[f"{5 * number + place:04}" for place in range(5)] for number in range(20)],
    "atcoder": [[f"abc{200 + number}_{letter}" for letter in "abcde"] for number in range(20)],
    "codeforces": [[f"{2900 + number}{letter}" for letter in "ABCDE"] for number in range(20)],
}


def fill(fake, contests):
    """A contest every week. Alice enters the first 16 and gets better; bob enters 4."""
    for week, problems in enumerate(contests):
        start = EPOCH + week * WEEK
        for place, problem in enumerate(problems):
            label = (-400 if fake.prefix == "/atcoder" else 800) + 400 * place + 20 * week
            fake.add_problem(problem, label=label, start=start, tags=[["math", "dp", "trees"][(week + place) % 3]])
        for user, weeks, solves in (("Alice", 16, 2 + week // 8), ("bob", 4, 1)):
            for place in range((solves + 1) * (week < weeks)):
                fake.submit(user, problems[place], "AC" if place < solves else "WA", start + 900 * (place + 1))
    return fake


@contextmanager
def held(fake, request_to_hold=lambda request: True):
    """The judge keeps back its reply to these requests until the block ends."""
    release = threading.Event()

    def fault(request):
        if request_to_hold(request):
            release.wait()

    fake.fault = fault
    try:
        yield
    finally:
        release.set()


def settled_status(client, source, *handles):
    """The status once nothing is left to fetch."""
    for _ in range(3000):
        status = client.get(f"/data/{source}/status", params={"user": list(handles)}).json()
        if not status["pending"]:
            return status
        time.sleep(0.01)
    raise AssertionError("the fetch never ended")
