import time
from email.utils import formatdate

import httpx
import pytest

from ojskill.errors import InputError, ServiceError
from ojskill.judges import client as module
from tests.judges.fake import OUTAGE_PAGE, Reply


@pytest.fixture
def pauses(monkeypatch):
    """The pauses, at their real length, that the client takes on a clock that does not wait."""
    taken = []
    monkeypatch.delenv("OJSKILL_PAUSE_SCALE")
    monkeypatch.setattr(time, "time", lambda: 1e9 + sum(taken))
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and taken.append(seconds))
    return taken


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (OUTAGE_PAGE, [2, 4, 8, 16]),
        (Reply(b"", 429, [("Retry-After", "7")]), [7, 7, 8, 16]),
        (Reply(b"", 503, [("Retry-After", formatdate(1e9 + 50, usegmt=True))]), [50, 4, 8, 16]),
        (Reply(b"", 429, [("Retry-After", "soon")]), [2, 4, 8, 16]),
        (Reply(b"", 429, [("Retry-After", "3600")]), []),
        (Reply({"error": "no"}, 400), []),
    ],
)
def test_back_off(serve, client, pauses, reply, expected):
    fake = serve("aoj")
    fake.fault = lambda request: reply
    with pytest.raises(ServiceError):
        client("aoj").get("/problems", list)
    assert pauses == expected
    assert len(fake.requests) == len(expected) + 1


def test_a_judge_that_is_not_on_loopback_cannot_be_hurried(client, pauses, monkeypatch):
    answer = httpx.MockTransport(lambda request: httpx.Response(200, json=[]))  # opens no socket
    real = httpx.Client
    monkeypatch.setattr(httpx, "Client", lambda **options: real(transport=answer, trust_env=False, **options))
    monkeypatch.setenv("OJSKILL_CODEFORCES_URL", "https://judge.invalid/api")
    monkeypatch.setenv("OJSKILL_PAUSE_SCALE", "0.001")
    service = client("codeforces")
    for _ in range(3):
        service.get("/contest.list", list)
    assert pauses == [2, 2]


def test_a_small_reply_that_unpacks_past_the_limit_is_refused(serve, client, monkeypatch):
    monkeypatch.setattr(module, "LARGEST_REPLY", 2**20)
    serve("aoj").fault = lambda request: Reply(b" " * 2**21)
    with pytest.raises(ServiceError, match="over 1 MB"):
        client("aoj").get("/problems", list)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("OJSKILL_AOJ_URL", ""),
        ("OJSKILL_AOJ_URL", "ftp:x"),
        ("OJSKILL_TIMEOUT", "nan"),
        ("OJSKILL_TIMEOUT", "x"),
    ],
)
def test_a_bad_setting_is_named(client, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=variable):
        client("aoj")
