"""Proxies and certificates that the environment names. Each proxy is a server on loopback that leads to one judge."""

import os
import select
import socket
import socketserver
import threading
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import httpx
import pytest

from ojskill.fetching.network import proxy_for
from tests.cli.running import run


def relay(client, judge, opening=b""):
    with socket.create_connection(("127.0.0.1", urlsplit(judge.url).port)) as server:
        server.sendall(opening)
        while data := (source := select.select([client, server], [], [])[0][0]).recv(65536):
            (server if source is client else client).sendall(data)


def http(client, judge):
    relay(client, judge, client.recv(65536))


def socks(client, judge):
    for reply in (b"\x05\x00", b"\x05\x00\x00\x01" + bytes(6)):  # no password is needed; connected
        client.recv(512)
        client.sendall(reply)
    relay(client, judge)


def wants_password(client, judge):
    client.recv(65536)
    client.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")


def silent(client, judge):
    while client.recv(65536):
        pass


@pytest.fixture
def judge(serve, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    fake = serve("aoj")
    fake.submit("ann", "0001")
    return fake


@pytest.fixture
def proxy(judge):
    """`proxy(manner)` starts one, and gives its host and port. `proxy.visits` has an entry for each connection."""

    def start(manner):
        def handle(client, *_):
            start.visits.append(manner)
            with suppress(ConnectionError):
                manner(client, judge)

        server = servers.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle))
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        server.daemon_threads = True
        servers.callback(server.shutdown)
        return f"127.0.0.1:{server.server_address[1]}"

    start.visits = []
    with ExitStack() as servers:
        yield start


@pytest.mark.parametrize(
    ("variable", "scheme", "manner"),
    [
        ("ALL_PROXY", "socks5://", socks),
        ("all_proxy", "socks5h://", socks),
        ("ALL_PROXY", "socks://", socks),
        ("http_proxy", "http://", http),
        ("ALL_PROXY", "", http),
    ],
)
def test_every_request_goes_through_the_proxy(judge, proxy, monkeypatch, variable, scheme, manner):
    monkeypatch.setenv(variable, scheme + proxy(manner))
    monkeypatch.setenv("NO_PROXY", "localhost,[::1],[::1]:80,::1,fe80::/10,*.invalid,<local>,a b,:")
    assert "Stored 1 new submission" in run("fetch", "aoj", "ann").stderr
    assert len(proxy.visits) == len(judge.requests)


@pytest.mark.parametrize("reason", ["HTTP_PROXY", "NO_PROXY"])
def test_a_proxy_that_is_not_needed_is_not_looked_at(judge, proxy, monkeypatch, reason):
    monkeypatch.setenv("ALL_PROXY", f"socks4://{proxy(silent)}")
    monkeypatch.setenv("HTTPS_PROXY", "http://[")
    monkeypatch.setenv(reason, "[::1], 127.0.0.1" if reason == "NO_PROXY" else proxy(http))
    assert "Stored 1 new submission" in run("fetch", "aoj", "ann").stderr
    assert set(proxy.visits) == (set() if reason == "NO_PROXY" else {http})


@pytest.mark.parametrize(("listed", "direct"), [("[::1]", True), ("::1", True), ("[::1]:81", True), ("[::1]:9", False)])
def test_an_ipv6_address_is_exempt_however_it_is_written(judge, monkeypatch, listed, direct):
    monkeypatch.setenv("ALL_PROXY", judge.url)
    monkeypatch.setenv("NO_PROXY", listed)
    assert (proxy_for(httpx.URL("http://[::1]:81/api")) is None) == direct


@pytest.mark.parametrize(
    ("address", "manner", "cause"),
    [
        ("socks4://me:secret@{}", silent, "cannot be used"),
        ("http://me:secret@{}x", silent, "cannot be used"),
        ("http://me:secret@{}99999", silent, "cannot be used"),
        ("http://", silent, "cannot be used"),
        ("http://me:secret@{}", wants_password, "407"),
        ("socks5://me:secret@{}", wants_password, "SOCKS 5"),
        ("socks5://{}", silent, "SOCKS 5: timed out"),
        ("http://{}", silent, "did not answer in time"),
    ],
)
def test_a_proxy_that_fails_is_named_without_its_password(judge, proxy, monkeypatch, address, manner, cause):
    monkeypatch.setenv("all_proxy", address.format(proxy(manner)))
    monkeypatch.setenv("OJSKILL_TIMEOUT", "0.05" if manner is silent else "30")
    error = run("fetch", "aoj", "ann", status=1).stderr
    assert ("proxy in all_proxy" in error, cause in error, "secret" in error) == (True, True, False), error
    assert not judge.requests


def test_check_judges_does_not_blame_a_judge_for_the_proxy(judge, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://{proxy(silent)}")
    lines = run("check-judges", "ann", "--judge", "aoj", status=1).stdout
    assert ("catalogue: could not be checked. The proxy in ALL_PROXY" in lines, "differs" in lines) == (True, False)


@pytest.mark.parametrize("content", [None, "no certificate"])
def test_certificates_that_cannot_be_read_are_named(judge, monkeypatch, tmp_path, content):
    if content:
        (tmp_path / "ca.pem").write_text(content)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert f"SSL_CERT_FILE, which is '{tmp_path}" in run("fetch", "aoj", "ann", status=1).stderr
