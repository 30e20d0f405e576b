"""Reaching a judge as the environment says: through its proxy, and trusting its certificates.

httpx would read every proxy variable when a client is made, and fail on one that no request of ours would use.
"""

import os
import ssl
from functools import cache, partial
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx

from ojskill.judges.judge import PermanentError

_TLS_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "SSLKEYLOGFILE")


class BlockedError(PermanentError):
    """A setting, a proxy or a bot check stands before the judge, so the failure says nothing of the judge itself."""


class Proxy(NamedTuple):
    address: str  # it may hold a password, so no message shows it
    setting: str  # where it was found


def proxy_for(url: httpx.URL) -> Proxy | None:
    proxies = getproxies()
    scheme = url.scheme if url.scheme in proxies else "all"
    # NO_PROXY may have an IPv6 address bare or in brackets, and any host with or without its port.
    if scheme not in proxies or proxy_bypass(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    address = proxies[scheme]
    variables = (name for name, value in os.environ.items() if (name.lower(), value) == (f"{scheme}_proxy", address))
    return Proxy(address if "://" in address else f"http://{address}", next(variables, "your system's settings"))


class Transport(httpx.BaseTransport):
    """This sends each request through the proxy for its own address, if there is one."""

    def __init__(self) -> None:
        self._by_proxy: dict[Proxy | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(request.url)
        if proxy not in self._by_proxy:
            self._by_proxy[proxy] = _transport(proxy)
        request.extensions["trace"] = partial(_watch_socks, request.extensions["timeout"]["connect"])
        response = self._by_proxy[proxy].handle_request(request)
        if proxy and response.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
            response.close()
            raise httpx.ProxyError("407 Proxy Authentication Required")  # as httpx says of a tunnel
        return response

    def close(self) -> None:
        for transport in self._by_proxy.values():
            transport.close()


def _transport(proxy: Proxy | None) -> httpx.HTTPTransport:
    verify = _tls_context(tuple((name, os.environ[name]) for name in _TLS_VARIABLES if os.environ.get(name)))
    if proxy is None:
        return httpx.HTTPTransport(verify=verify)
    try:
        url = httpx.URL(proxy.address)
        if not url.host or (url.port or 0) not in range(2**16):
            raise ValueError
        url.host.encode("idna")  # as the socket would
        # Desktops write a SOCKS 5 proxy without its version.
        return httpx.HTTPTransport(
            verify=verify, proxy=url.copy_with(scheme="socks5") if url.scheme == "socks" else url
        )
    except (ValueError, httpx.InvalidURL):
        raise BlockedError(
            f"The proxy in {proxy.setting} cannot be used. Unset it, or give one like http://HOST:PORT or "
            "socks5://HOST:PORT."
        ) from None


@cache
def _tls_context(settings: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    """Reading the certificates takes longer than all else in a fetch of what is new, so a process does it once."""
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        named = " and ".join(f"{name}, which is {value!r}" for name, value in settings) or "that certifi is installed"
        raise BlockedError(f"HTTPS cannot be set up ({error.strerror}). Check {named}.") from None


def _watch_socks(timeout: float, event: str, info: dict[str, Any]) -> None:
    """httpcore would wait for ever for a SOCKS proxy's greeting, and let socksio's errors through."""
    if event == "socks.setup_socks5_connection.started":
        info["stream"].read = partial(info["stream"].read, timeout=timeout)
    elif event == "socks.setup_socks5_connection.failed" and isinstance(error := info["exception"], Exception):
        raise httpx.ProxyError(f"SOCKS 5: {error}")
