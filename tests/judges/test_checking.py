"""`check-judges` passes a healthy judge, fails a broken one, and names the cause of what it could not check."""

import json
import re
import time

import httpx
import pytest
from click.testing import CliRunner

from ojskill.cli import main
from ojskill.fetching.network import Transport
from ojskill.judges import JUDGES
from tests.judges.fake import EPOCH, OUTAGE_PAGE, Reply, redirect

IDS = {"aoj": "020{}", "atcoder": "abc20{}_a", "codeforces": "20{}A"}
BOT_CHECK = Reply(b"<html>Just a moment...</html>", 403)
DIFFERS, UNCHECKED = "differs. ", "could not be checked. "


@pytest.fixture
def healthy(serve):
    def start(judge):
        fake = serve(judge)
        fake.detailed = True
        for number, problem in enumerate(map(IDS[judge].format, range(3))):
            fake.add_problem(problem, label=800, contest="Prelim" if judge == "aoj" else None)
            fake.submit("ann", problem, time=time.time() if number == 2 else None)
        return fake

    return start


def checked(judge, handle="ann"):
    """Give the exit status, and each line that is not "as assumed"."""
    result = CliRunner().invoke(main, ["check-judges", handle, "--judge", judge], catch_exceptions=False)
    lines = dict(line.removeprefix(f"{judge}, ").split(": ", 1) for line in result.stdout.splitlines())
    assert len(lines) >= 6
    return result.exit_code, {what: text for what, text in lines.items() if text != "as assumed"}


def answering(fake, pattern, reply):
    fake.fault = lambda request: reply if re.search(pattern, request.path) else None


def test_every_route_of_healthy_judges_is_tried_and_nothing_is_stored(healthy, default_db):
    fakes = {judge: healthy(judge) for judge in JUDGES}
    fakes["aoj"].submit("ann", "0200", -1)
    fakes["aoj"].submit("ann", "0200", submissionDate=0)
    result = CliRunner().invoke(main, ["check-judges", "ann"])
    assert (result.exit_code, {line.partition(": ")[2] for line in result.stdout.splitlines()}) == (0, {"as assumed"})
    paths = {request.path for fake in fakes.values() for request in fake.requests}
    assert {"/user.info", "/users/ann", "/contest/200/problem/A", "/problems/0200", "/solutions"} <= paths
    assert "/atcoder-api/v3/user/submission_count" in paths
    assert not default_db.exists()


@pytest.mark.parametrize("reply", [BOT_CHECK, OUTAGE_PAGE, Reply(b"", 429), redirect("/enter")], ids=lambda r: r.status)
def test_a_page_that_keeps_programs_out_is_no_difference(healthy, reply):
    answering(healthy("codeforces"), "/problem/", reply)
    status, lines = checked("codeforces")
    assert (status, list(lines)) == (0, ["problem link"])
    assert lines["problem link"].startswith(
        f"{UNCHECKED}https://codeforces.com/contest/200/problem/A answers HTTP {reply.status}"
    )


@pytest.mark.parametrize("way", ["bot check", "silence"])
def test_a_blocked_atcoder_jp_is_named_and_atcoder_problems_is_not_blamed(healthy, monkeypatch, way):
    fake, pages, send = healthy("atcoder"), "^/(users|home|contests)", Transport.handle_request

    def silent_site(transport, request):
        if re.search(pages, request.url.path):
            raise httpx.ConnectTimeout("")
        return send(transport, request)

    if way == "silence":
        monkeypatch.setattr(Transport, "handle_request", silent_site)
    answering(fake, pages, BOT_CHECK)
    status, lines = checked("atcoder")
    assert (status, list(lines)) == (0, ["unknown handle", "other routes", "problem link"])
    cause = "atcoder.jp did not answer in time" if way == "silence" else r"https://atcoder.jp/\S+ answers HTTP 403"
    assert all(re.match(UNCHECKED + cause, text) for text in lines.values())


@pytest.mark.parametrize("judge", JUDGES)
@pytest.mark.parametrize(("reply", "cause"), [(OUTAGE_PAGE, "seems to be down"), (BOT_CHECK, "bot check")])
def test_an_api_that_cannot_be_asked_neither_passes_nor_differs(healthy, judge, reply, cause):
    answering(healthy(judge), "", reply)
    status, lines = checked(judge)
    assert (status, len(lines) >= 6, cause in lines["catalogue"]) == (1, True, True)
    assert all(text.startswith(UNCHECKED) for text in lines.values())


@pytest.mark.parametrize("judge", JUDGES)
@pytest.mark.parametrize(("handle", "cause"), [("typo", "It has no user 'typo'"), ("new", "It lists no submission by")])
def test_a_handle_without_a_history_is_no_fault_of_the_judge(healthy, judge, handle, cause):
    healthy(judge).add_user("new")
    status, lines = checked(judge, handle)
    assert (status, lines["history"].startswith(UNCHECKED + cause)) == (1, True)
    assert all(text.startswith(UNCHECKED) for text in lines.values())


@pytest.mark.parametrize(
    ("judge", "path", "reply", "what", "cause"),
    [
        (
            "atcoder",
            "_count",
            Reply({"error": "bad span"}, 400),
            "other routes",
            "submission_count .HTTP 400.*bad span",
        ),
        ("atcoder", "_count", Reply(b"missing field", 400), "other routes", "submission_count .HTTP 400"),
        ("atcoder", "_count", Reply(b"", 404), "other routes", "nothing at .*submission_count"),
        ("atcoder", "_count", Reply({"count": 7}), "other routes", "disagrees with the 2 submissions"),
        ("atcoder", "/from/", Reply({"error": "no"}, 400), "recent users", "/from/.*HTTP 400"),
        ("atcoder", "^/users/ann", Reply(b"", 404), "other routes", "no profile page for ann"),
        ("atcoder", "^/users/", Reply(b"<html>"), "unknown handle", "takes 'no_such_user_.*' for a user"),
        ("aoj", "/JAG/PRELIM", Reply([{"id": 4001}], 400), "catalogue", "JAG/PRELIM .HTTP 400"),
        ("aoj", "records/problems", Reply([]), "a problem's submissions", "does not list the submissions to '0200'"),
        ("aoj", "ranking", Reply({"users": []}), "ranking", "lists nobody"),
        ("codeforces", "user.info", Reply({"status": "FAILED"}, 400), "other routes", "user.info .HTTP 400"),
        ("codeforces", "/problem/", Reply(b"", 404), "problem link", "problem/A answers HTTP 404"),
    ],
)
def test_a_broken_route_differs_by_its_true_cause(healthy, judge, path, reply, what, cause):
    answering(healthy(judge), path, reply)
    status, lines = checked(judge)
    assert (status, list(lines)) == (1, [what])
    assert re.match(f"{DIFFERS}.*{cause}", lines[what])


@pytest.mark.parametrize(
    ("judge", "old", "new", "cause"),
    [
        ("aoj", '"status"', '"state"', "no submission a final verdict"),
        ("aoj", '"solvedUser"', '"solvers"', "no problem with a count of solvers"),
        ("aoj", f"{EPOCH + 60}999", f"{EPOCH}", "a time of 1600000 s"),
        ("atcoder", '"difficulty"', '"level"', "no problem with a label"),
        ("atcoder", '"start_epoch_second"', '"start"', "no problem with a date"),
        ("atcoder", '"problem_id": "abc', '"problem_id": "ABC', "is to a listed problem"),
        ("codeforces", '"verdict": "OK"', '"verdict": "MOON"', "without knowing them: 'MOON'"),
        ("codeforces", '"name": "Task', '"title": "Task', "no problem with a title"),
    ],
)
def test_a_change_that_the_parsers_survive_does_not_pass(healthy, judge, old, new, cause):
    fake = healthy(judge)
    answer = fake.answer

    def changed(path, query):
        reply = answer(path, query)
        return reply if isinstance(reply, Reply) else json.loads(json.dumps(reply).replace(old, new))

    fake.answer = changed
    status, lines = checked(judge)
    assert (status, cause in next(iter(lines.values()))) == (1, True)


@pytest.mark.parametrize(
    ("judge", "ignored", "cause"),
    [
        ("aoj", {"page": "0"}, "same page twice"),
        ("atcoder", {"from_second": "0"}, "ignores from_second"),
        ("codeforces", {"from": "1"}, "same page twice"),
    ],
)
def test_paging_that_stands_still_does_not_pass(healthy, judge, ignored, cause):
    fake = healthy(judge)
    answer = fake.answer
    fake.answer = lambda path, query: answer(path, query | ignored)
    status, lines = checked(judge)
    assert (status, len(lines), cause in "".join(lines.values())) == (1, 1, True)
