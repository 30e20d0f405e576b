"""The one place that speaks HTTP: a request at a time, at the judge's pace, with bounded retries."""

import json
import math
import os
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any

import httpx
import tenacity

from ojskill.common.wording import quoted
from ojskill.errors import InputError, ServiceError
from ojskill.fetching.network import BlockedError, Transport, proxy_for
from ojskill.judges.judge import Judge, Parsed, PermanentError, RefusalError

Query = dict[str, str | int]

ATTEMPTS = 5  # with pauses of 2, 4, 8 and 16 seconds between them
LONGEST_PAUSE = 120  # seconds; a longer Retry-After ends the fetch
TIMEOUT = 30  # seconds of silence; a whole reply may take ten times as long
LARGEST_REPLY = 256 * 2**20  # bytes, unpacked
REFUSAL_PAUSE = 30  # seconds before the one retry of a refusal that may pass; more requests could prolong it
MOST_REDIRECTS = 5  # the limit that RFC 2068 advised; more is taken for a loop
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_BACK_OFF = tenacity.wait_exponential(multiplier=2)


class TemporaryError(ServiceError):
    """A failure that may be over by the next attempt."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class _TemporaryRefusalError(TemporaryError):
    """A refusal of a kind that this judge is known to lift."""


class Client:
    """The client is the `Service` through which a judge's module makes its requests.

    `book_turn(earliest, gap)` gives the time at which the next request may go, so that several
    processes can share one pace. `waiting` is told of each failure that will be tried again.
    """

    def __init__(
        self,
        judge: Judge,
        *,
        book_turn: Callable[[float, float], float],
        waiting: Callable[[str], None],
        attempts: int = ATTEMPTS,
    ) -> None:
        base_url = _base_url(judge)
        self._judge = judge
        self._book_turn = book_turn
        self._waiting = waiting
        self._attempts = attempts
        self._timeout = _number_from_environment("OJSKILL_TIMEOUT", TIMEOUT)
        # Only a server on this machine can be hurried, and only on request: it might be a tunnel.
        self._pause_scale = _number_from_environment("OJSKILL_PAUSE_SCALE", 1) if base_url.host in _LOOPBACK else 1
        self._last_reply = 0.0
        self._http = httpx.Client(
            base_url=base_url,
            transport=Transport(),
            timeout=self._timeout,
            headers={"Accept-Encoding": "gzip", "User-Agent": f"ojskill/{version('ojskill')}"},
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, parse: Callable[[Any], Parsed], /, **query: str | int) -> Parsed:
        return self._get(path, parse, query, optional=False)

    def get_if_served(self, path: str, parse: Callable[[Any], Parsed], /, **query: str | int) -> Parsed | None:
        try:
            return self._get(path, parse, query, optional=True)
        except RefusalError:
            return None

    def status_of(self, url: str) -> int:
        """Where a variable diverts the judge's API to another server, the pages of its site are asked for there too."""
        target, base = httpx.URL(url), self._http.base_url
        if self._judge.url_variable in os.environ:
            target = base.copy_with(raw_path=target.raw_path)
        return self._send(self._http.build_request("GET", target), httpx.URL(url).host)[0].status_code

    def _get(self, path: str, parse: Callable[[Any], Parsed], query: Query, *, optional: bool) -> Parsed:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda error: isinstance(error, TemporaryError) and error.retry_after <= LONGEST_PAUSE
            ),
            stop=lambda state: (
                state.attempt_number >= self._attempts
                or (state.attempt_number > 1 and isinstance(_failure(state), _TemporaryRefusalError))
            ),
            wait=lambda state: max(_BACK_OFF(state), _failure(state).retry_after),
            before_sleep=lambda state: self._waiting(
                f"{_failure(state)} Trying again in {state.upcoming_sleep:.0f} s."
            ),
            sleep=lambda seconds: time.sleep(seconds * self._pause_scale),
            reraise=True,
        )
        body = retrying(self._attempt, path, query, optional)
        try:
            return parse(body)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise ServiceError(
                f"{self._judge.title} answered {path} in a form that ojskill does not know ({error!r}). "
                "Its API may have changed; a newer ojskill may read it."
            ) from error

    def _attempt(self, path: str, query: Query, optional: bool) -> Any:
        request = self._http.build_request("GET", path, params=query)
        for redirects in range(MOST_REDIRECTS + 1):
            response, content = self._send(request, self._judge.title)
            if optional and response.status_code in (400, 404, 410):  # a changed or retired route need not send JSON
                raise RefusalError(f"{self._judge.title} does not serve {path}.", response.status_code, None)
            if response.next_request is None:
                return self._decode(response, content, redirected=redirects > 0)
            target = response.next_request.url
            if not _stays_on_site(request.url, target, self._judge.domain):
                elsewhere = quoted(f"{target.scheme}://{target.netloc.decode()}{target.path}")
                fault = f"redirects {request.url.path} to {elsewhere} (HTTP {response.status_code})"
                raise PermanentError(self._with_remedy(f"{fault}, which ojskill does not follow off its site"))
            request = response.next_request
        raise PermanentError(self._with_remedy(f"redirects {path} more than {MOST_REDIRECTS} times"))

    def _send(self, request: httpx.Request, title: str) -> tuple[httpx.Response, bytearray]:
        gap = self._judge.gap * self._pause_scale
        turn = self._book_turn(max(time.time(), self._last_reply + gap), gap)
        time.sleep(max(0.0, turn - time.time()))
        through = f" through the proxy in {proxy.setting}" if (proxy := proxy_for(request.url)) else ""
        try:
            with closing(self._http.send(request, stream=True)) as response:
                return response, self._read(response)
        except httpx.TimeoutException:
            raise TemporaryError(f"{title} did not answer in time ({self._timeout:g} s){through}.") from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            site = f"{request.url.scheme}://{request.url.netloc.decode()}"
            raise TemporaryError(f"{title} cannot be reached at {site}{through} ({error}).") from None
        except httpx.InvalidURL:
            raise PermanentError(self._with_remedy(f"redirects {request.url.path} to no web address")) from None
        except httpx.RequestError:
            raise TemporaryError(f"The reply from {title}{through} was cut off.") from None
        finally:
            self._last_reply = time.time()

    def _read(self, response: httpx.Response) -> bytearray:
        content = bytearray()
        deadline = time.monotonic() + 10 * self._timeout
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > LARGEST_REPLY:
                raise ServiceError(f"{self._judge.title} sent a reply of over {LARGEST_REPLY >> 20} MB.")
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("the reply trickles in")
        return content

    def _decode(self, response: httpx.Response, content: bytearray, *, redirected: bool) -> Any:
        title, status, wait = self._judge.title, response.status_code, _retry_after(response)
        advice = f" It asks for a pause of {wait:,.0f} s." if wait else ""
        opening = content[:200].decode(errors="replace")
        if status == 429 or (self._judge.throttle_text and self._judge.throttle_text in opening):
            raise TemporaryError(f"{title} is throttling requests (HTTP {status}).{advice}", wait)
        if self._judge.refusal_passes(status, response.url.path):
            cause = "It does so after too many requests, or during a bot check" if status == 403 else "That may pass"
            fault = f"{title} refused {response.url.path} (HTTP {status}). {cause}."
            raise _TemporaryRefusalError(fault, max(wait, REFUSAL_PAUSE))
        try:
            body = json.loads(content)
        except ValueError:
            body = None
        web_page = opening.lstrip().startswith("<")
        if 300 <= status < 500 and status != 408:  # 408 is the server's own timeout
            raise self._permanent_error(response, body, opening)
        if body is None and status == 200:
            if opening.startswith(("[", "{")):
                raise TemporaryError(f"The reply from {title} was cut off.")
            if redirected and web_page:
                raise PermanentError(self._with_remedy(f"redirects to {response.url.path}, which is a web page"))
        if body is None or status != 200:
            sent = "an error" if body is not None else "a web page" if web_page else "no data"
            raise TemporaryError(f"{title} seems to be down: it sent {sent} (HTTP {status}).{advice}", wait)
        return body

    def _permanent_error(self, response: httpx.Response, body: Any, opening: str) -> PermanentError:
        status, path = response.status_code, response.url.path
        if status == 410:  # the whole API is gone, so this is no `RefusalError` that a caller may pass over
            return PermanentError(self._with_remedy(f"no longer serves {path} (HTTP 410)"))
        if response.is_redirect:
            return PermanentError(self._with_remedy(f"redirects {path} without saying where (HTTP {status})"))
        if body is not None:
            return RefusalError(self._with_remedy(f"refused {path} (HTTP {status}: {quoted(opening)})"), status, body)
        fault = {
            403: f"turned ojskill away from {path} (HTTP 403), as a bot check does; another network may be let in",
            404: f"has nothing at {path} (HTTP 404)",
        }.get(status, f"refused {path} (HTTP {status})")
        return (BlockedError if status == 403 else PermanentError)(self._with_remedy(fault))

    def _with_remedy(self, fault: str) -> str:
        judge = self._judge
        if judge.url_variable in os.environ:
            remedy = f"Check {judge.url_variable}, which is set in place of {judge.base_url}."
        else:
            remedy = f"If its API has moved from {judge.base_url}, upgrade ojskill or set {judge.url_variable}."
        return f"{judge.title} {fault}. {remedy}"


def _stays_on_site(source: httpx.URL, target: httpx.URL, domain: str) -> bool:
    """Tell whether a redirect leads to the same server, or by HTTPS to the same host or within the judge's domain."""
    if (target.scheme, target.netloc) == (source.scheme, source.netloc):
        return True
    within = all(f".{url.host}".endswith(f".{domain}") for url in (source, target))
    return target.scheme == "https" and target.port is None and (within or target.host == source.host)


def _failure(state: tenacity.RetryCallState) -> TemporaryError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, TemporaryError)
    return error


def _retry_after(response: httpx.Response) -> float:
    """Return the seconds that the header asks for, as a number or a date, or 0 if it is absent or unreadable."""
    value = response.headers.get("Retry-After", "")
    try:
        if value.isdigit():
            return float(value)
        return max(0.0, parsedate_to_datetime(value).replace(tzinfo=UTC).timestamp() - time.time())
    except ValueError:
        return 0.0


def _base_url(judge: Judge) -> httpx.URL:
    value = os.environ.get(judge.url_variable, judge.base_url)
    try:
        url = httpx.URL(value)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError(f"{judge.url_variable} is {value!r}. Unset it, or give a URL like {judge.base_url}.")
    return url


def _number_from_environment(variable: str, default: float) -> float:
    value = os.environ.get(variable, default)
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not 0 < number <= 3600:
        raise InputError(f"{variable} is {value!r}. Unset it, or give a number above 0 and up to 3600.")
    return number
