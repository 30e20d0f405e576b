"""The command, and what stands between the app and the network."""

import re
import shlex
import shutil
import signal
import subprocess
import sys
import webbrowser
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from click.testing import CliRunner

from ojskill import web
from ojskill.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(monkeypatch, tmp_path):
    """The command, up to where it would begin to answer."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(web, "run", lambda app, listener: None)
    monkeypatch.setattr(webbrowser, "open", lambda url: True)
    return lambda *arguments: CliRunner().invoke(main, ["serve", "--port", "0", *map(str, arguments)])


def test_the_command_serves_on_loopback_until_it_is_stopped(fit_file):
    arguments = [sys.executable, "-m", "ojskill", "serve", fit_file, "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.fullmatch(r"Serving at (http://127\.0\.0\.1:\d+/) until Ctrl-C\.\n", server.stderr.readline())[1]
            assert httpx.get(f"{url}api/school/users/ann", timeout=60, trust_env=False).json()["user"] == "ann"
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stderr.read() == "Stopped.\n"


def test_help_loads_no_web_library():
    code = "import sys, ojskill.cli; print(*{'fastapi', 'uvicorn', 'pydantic', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


def test_the_manuals_commands_start(run, fit_file):
    shutil.copy(fit_file, "club.nc")
    pages = "".join((ROOT / name).read_text("utf-8") for name in ("docs/reference/web.md", "README.ja.md"))
    lines = re.findall(r"^ojskill serve(.*)", pages, re.MULTILINE)
    assert lines
    for line in lines:
        assert "Serving at" in run(*shlex.split(line, comments=True)).stderr, line


def test_it_says_what_becomes_public(run, fit_file, monkeypatch):
    assert "Anyone" not in run(fit_file).stderr
    assert "Anyone who can reach judge.invalid" in run("--allow-host", "judge.invalid").stderr
    unopened = nullcontext(SimpleNamespace(getsockname=lambda: ("0.0.0.0", 8000)))
    monkeypatch.setattr(web, "listen", lambda host, port: unopened)
    assert "every handle, solve and estimate in school.nc" in run(fit_file, "--host", "0.0.0.0").stderr


def test_whatever_opens_it_up_makes_it_shared(run, monkeypatch):
    made = []
    monkeypatch.setattr(web, "create_app", lambda fits, **options: made.append(options["exposed"]))
    for arguments in ([], ["--allow-host", "localhost"], ["--allow-origin", "https://judge.invalid"]):
        run(*arguments)
    unopened = nullcontext(SimpleNamespace(getsockname=lambda: ("0.0.0.0", 8000)))
    monkeypatch.setattr(web, "listen", lambda host, port: unopened)
    run("--host", "0.0.0.0")
    assert made == [False, True, True, True]


def test_a_mistake_is_named(run, fit_file):
    for name in ("aoj.nc", "api.nc", "school.nc"):
        shutil.copy(fit_file, name)
    with web.listen("127.0.0.1", 0) as taken:
        for arguments, status, words in [
            (["aoj.nc"], 1, "such as to aoj-fit.nc"),
            (["api.nc"], 1, "that name is taken"),
            (["school.nc", fit_file], 1, "that name is taken"),
            (["missing.nc"], 1, "Cannot read missing.nc"),
            (["--port", taken.getsockname()[1]], 1, "Choose another --host or --port"),
            (["--allow-host", "https://judge.invalid"], 2, "a name alone"),
            (["aoj"], 0, "Serving at"),
        ]:
            result = run(*arguments)
            assert (result.exit_code, words in result.stderr) == (status, True), result.stderr


def test_only_its_own_names_are_answered(start):
    client = start(hosts=["Judge.invalid"])
    own = ["localhost:8000", "127.0.0.1", "judge.invalid:443"]
    foreign = ["other.invalid", "localhost.other.invalid", "other.invalid@localhost", "localhost/x", "[", ""]
    statuses = [client.get("/", headers={"Host": host}).status_code for host in own + foreign]
    assert statuses == [200] * len(own) + [400] * len(foreign)


def test_a_large_request_is_refused(start):
    client = start()
    assert client.get("/api/aoj/problems?" + "x" * 8000).status_code == 414
    assert client.post("/api/aoj/problems", content=b"x").status_code == 413
    assert client.post("/api/aoj/problems", content=iter([b"x"])).status_code == 413
    assert client.post("/data/aoj/person", content=iter([b"x"])).status_code == 413


def test_only_the_allowed_sites_scripts_may_read_it(start):
    def allowed(client, site):
        return client.get("/openapi.json", headers={"Origin": site}).headers.get("Access-Control-Allow-Origin")

    own, opened = "https://judge.invalid", start(origins=["https://judge.invalid"])
    assert (allowed(start(), own), allowed(opened, "https://other.invalid"), allowed(opened, own)) == (None, None, own)
