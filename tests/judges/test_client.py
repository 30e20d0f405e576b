import time
from dataclasses import replace
from email.utils import formatdate
from pathlib import Path

import httpx
import pytest

from ojskill.errors import InputError, ServiceError
from ojskill.fetching import client as module
from ojskill.judges import JUDGES
from tests.judges.fake import OUTAGE_PAGE, Reply, redirect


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


@pytest.fixture
def in_memory(monkeypatch):
    """`in_memory(answer)` has a function answer each request, so that no socket is opened, and lists the URLs."""
    real, asked = httpx.Client, []

    def install(answer):
        transport = httpx.MockTransport(lambda request: asked.append(str(request.url)) or answer(request))
        monkeypatch.setattr(httpx, "Client", lambda **options: real(**options | {"transport": transport}))
        return asked

    return install


@pytest.fixture
def moved(client, in_memory, pauses, monkeypatch):
    """`moved(location)` gives a client of an invented judge that redirects there, and the URLs that it asks for."""
    invented = replace(JUDGES["aoj"], base_url="https://old.judge.invalid/v1", domain="judge.invalid")

    def start(location):
        replies = iter([httpx.Response(301, headers={"Location": location}), httpx.Response(200, json=[1])])
        asked = in_memory(lambda request: next(replies))
        monkeypatch.setitem(JUDGES, "aoj", invented)
        monkeypatch.delenv("OJSKILL_AOJ_URL")
        return client("aoj"), asked

    return start


@pytest.mark.parametrize("location", ["/v2/problems", "https://judge.invalid/x", "https://new.judge.invalid/x"])
def test_a_redirect_within_the_judges_site_is_followed_at_its_pace(moved, pauses, location):
    service, asked = moved(location)
    assert service.get("/problems", list) == [1]
    assert asked[1].endswith(location)
    assert pauses == [1]


@pytest.mark.parametrize(
    "location",
    [
        "https://other.invalid/v1",
        "https://notjudge.invalid/v1",
        "https://judge.invalid.other.invalid/v1",
        "http://old.judge.invalid/v1",
        "https://old.judge.invalid:8443/v1",
    ],
)
def test_any_other_redirect_is_named_and_not_followed(moved, location):
    service, asked = moved(location)
    with pytest.raises(ServiceError, match=f"to '{location}' .* upgrade ojskill or set OJSKILL_AOJ_URL"):
        service.get("/problems", list)
    assert len(asked) == 1


def test_a_redirect_to_another_server_on_the_same_machine_is_not_followed(serve, client):
    other = serve("atcoder")
    serve("aoj").fault = lambda request: redirect(other.url)
    with pytest.raises(ServiceError, match="does not follow"):
        client("aoj").get("/problems", list)
    assert not other.requests


@pytest.mark.parametrize(
    ("location", "message", "requests"),
    [
        ("/api/problems", "more than 5 times", 6),
        ("/login", "/login, which is a web page", 2),
        ("mailto:nobody", "to no web address", 1),
    ],
)
def test_a_redirect_that_leads_to_no_data_is_not_tried_again(serve, client, location, message, requests):
    fake = serve("aoj")
    fake.fault = lambda request: OUTAGE_PAGE._replace(status=200) if request.path == "/login" else redirect(location)
    with pytest.raises(ServiceError, match=f"{message}.*OJSKILL_AOJ_URL"):
        client("aoj").get("/problems", list)
    assert len(fake.requests) == requests


@pytest.mark.parametrize("judge", JUDGES.values(), ids=JUDGES)
def test_the_manual_gives_each_default_address(judge):
    manual = (Path(__file__).parents[2] / "docs/reference/fetching.md").read_text(encoding="utf-8")
    assert f"| `{judge.url_variable}` | Replaces `{judge.base_url}`" in manual
    assert httpx.URL(judge.base_url).host.endswith(judge.domain)


def test_a_judge_that_is_not_on_loopback_cannot_be_hurried(client, in_memory, pauses, monkeypatch):
    in_memory(lambda request: httpx.Response(200, json=[]))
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
