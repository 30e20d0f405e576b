"""The one place that speaks HTTP: a request at a time, at the judge's pace, with bounded retries."""

import json
import math
import os
import time
from collections.abc import Callable
from datetime import UTC
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any

import httpx
import tenacity

from ojskill.errors import InputError, ServiceError
from ojskill.judges.judge import Judge, Parsed, RefusalError

Query = dict[str, str | int]

ATTEMPTS = 5  # with pauses of 2, 4, 8 and 16 seconds between them
LONGEST_PAUSE = 120  # seconds; a longer Retry-After ends the fetch
TIMEOUT = 30  # seconds of silence; a whole reply may take ten times as long
LARGEST_REPLY = 256 * 2**20  # bytes, unpacked
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_BACK_OFF = tenacity.wait_exponential(multiplier=2)


class _PassingError(ServiceError):
    """A failure that may be over by the next attempt."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Client:
    """A judge's `Service`.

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
        self._timeout = _number("OJSKILL_TIMEOUT", TIMEOUT)
        # Only a server on this machine can be hurried, and only on request: it might be a tunnel.
        self._pause_scale = _number("OJSKILL_PAUSE_SCALE", 1) if base_url.host in _LOOPBACK else 1
        self._last_reply = 0.0
        self._http = httpx.Client(
            base_url=base_url,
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

    def _get(self, path: str, parse: Callable[[Any], Parsed], query: Query, *, optional: bool) -> Parsed:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda error: isinstance(error, _PassingError) and error.retry_after <= LONGEST_PAUSE
            ),
            stop=tenacity.stop_after_attempt(self._attempts),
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
        gap = self._judge.gap * self._pause_scale
        turn = self._book_turn(max(time.time(), self._last_reply + gap), gap)
        time.sleep(max(0.0, turn - time.time()))
        title = self._judge.title
        try:
            with self._http.stream("GET", path, params=query) as response:
                content = self._read(response)
        except httpx.TimeoutException:
            raise _PassingError(f"{title} did not answer in time ({self._timeout:g} s).") from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            raise _PassingError(f"{title} cannot be reached at {self._http.base_url} ({error}).") from None
        except httpx.RequestError:
            raise _PassingError(f"The reply from {title} was cut off.") from None
        finally:
            self._last_reply = time.time()
        if optional and response.status_code == 404:  # a retired route may answer with a web page
            raise RefusalError(f"{title} does not serve {path}.", 404, None)
        return self._decode(response, content)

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

    def _decode(self, response: httpx.Response, content: bytearray) -> Any:
        title, status, wait = self._judge.title, response.status_code, _retry_after(response)
        advice = f" It asks for a pause of {wait:,.0f} s." if wait else ""
        opening = content[:200].decode(errors="replace")
        if status == 429 or (self._judge.throttle_text and self._judge.throttle_text in opening):
            raise _PassingError(f"{title} is throttling requests (HTTP {status}).{advice}", wait)
        try:
            body = json.loads(content)
        except ValueError:
            if status == 200 and opening.startswith(("[", "{")):
                raise _PassingError(f"The reply from {title} was cut off.") from None
            page = "a web page" if opening.lstrip().startswith("<") else "no data"
            raise _PassingError(f"{title} seems to be down: it sent {page} (HTTP {status}).{advice}", wait) from None
        if status >= 500:
            raise _PassingError(f"{title} seems to be down: it sent an error (HTTP {status}).{advice}", wait)
        if status != 200:
            message = f"{title} refused {response.url.path} (HTTP {status}: {opening})."
            raise RefusalError(message, status, body)
        return body


def _failure(state: tenacity.RetryCallState) -> _PassingError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, _PassingError)
    return error


def _retry_after(response: httpx.Response) -> float:
    """The seconds that the header asks for, as a number or a date; 0 if it is absent or unreadable."""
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


def _number(variable: str, default: float) -> float:
    value = os.environ.get(variable, default)
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not 0 < number <= 3600:
        raise InputError(f"{variable} is {value!r}. Unset it, or give a number above 0 and up to 3600.")
    return number
