"""Requests to a service: retried with patience, given up on for good reason, and never showing the key."""

import email.utils
import json
import threading
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

import httpx

from nulltest.base.errors import EngineFault

_FIRST_WAIT_S = 0.5
_LONGEST_WAIT_S = 300
_PASSING = (408, 409, 429)  # And every 5xx.
_FINAL = {401: "Check the key.", 402: "Check the account's credit.", 403: "Check the key's rights."}


class Exhausted(EngineFault):
    """Every try met a fault that might have passed."""


class Client:
    def __init__(
        self, base_url: str, headers: Mapping[str, str], key: str, retries: int, timeout_s: float
    ) -> None:
        self._http = httpx.Client(base_url=base_url, headers=dict(headers), timeout=timeout_s)
        self.headers = headers
        self._key, self._retries, self._timeout_s = key, retries, timeout_s
        self._lock, self._not_before = threading.Lock(), 0.0
        self.refusal: str | None = None  # Once set, nothing more is sent.

    def close(self) -> None:
        self._http.close()

    def ask(self, method: str, path: str, **request: Any) -> dict[str, Any]:
        """The reply's JSON object. Every failure is an EngineFault."""
        return self.persist(lambda: self._http.request(method, path, **request))

    def persist(self, exchange: Callable[[], httpx.Response]) -> dict[str, Any]:
        for attempt in range(self._retries + 1):
            while (wait := self._not_before - time.monotonic()) > 0 and not self.refusal:
                time.sleep(min(wait, 1))
            if self.refusal:
                raise EngineFault(self.refusal)
            wait, unreachable = _FIRST_WAIT_S * 2**attempt, False
            try:
                reply = exchange()
            except httpx.RequestError as error:
                unreachable = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                is_late = isinstance(error, httpx.TimeoutException)
                fault = (
                    f"no answer in {self._timeout_s:g} s; settings.timeout_s allows more"
                    if is_late
                    else self.told(error)
                )
            else:
                if reply.is_success:
                    return self._content(reply)
                fault, asked = self._fault(reply), _retry_after(reply)
                if asked > _LONGEST_WAIT_S:
                    raise self.give_up(f"{fault}. It asks for a wait of {asked:.0f} s; run again then.")
                with self._lock:  # The other threads wait too.
                    self._not_before = max(self._not_before, time.monotonic() + asked)
            if attempt < self._retries:
                time.sleep(min(wait, 30))
        if unreachable:
            raise self.give_up(
                f"{self._http.base_url.host} cannot be reached ({fault}). Check the address and the connection."
            )
        raise Exhausted(f"{fault} (tried {self._retries + 1} times)")

    def give_up(self, reason: str) -> EngineFault:
        self.refusal = f"{reason} Nothing more was sent."
        return EngineFault(self.refusal)

    def told(self, said: object) -> str:
        """A server may repeat the key in its complaint."""
        text = " ".join(str(said).split())
        return (text.replace(self._key, "[key]") if self._key else text)[:300].rstrip(".")

    def _content(self, reply: httpx.Response) -> dict[str, Any]:
        if not isinstance(content := _json(reply), dict):
            raise EngineFault(f"its reply is not a JSON object: {self.told(reply.text)}")
        return content

    def _fault(self, reply: httpx.Response) -> str:
        """Raises if trying again cannot help."""
        status, body = reply.status_code, _json(reply)
        body = body["error"] if isinstance(body, dict) and body.get("error") else body
        said = (
            (body.get("err_msg") or body.get("message") or body)
            if isinstance(body, dict)
            else body or reply.text
        )
        fault = f"HTTP {status}: {self.told(said)}"
        if status in _FINAL or "insufficient_quota" in reply.text:
            raise self.give_up(f"{fault}. {_FINAL.get(status, _FINAL[402])}")
        if status < 500 and status not in _PASSING:
            raise EngineFault(fault)
        return fault


def _json(reply: httpx.Response) -> Any:
    try:
        return json.loads(reply.content)
    except (ValueError, RecursionError):
        return None


def _retry_after(reply: httpx.Response) -> float:
    """In seconds, from a number or a date."""
    given = reply.headers.get("Retry-After", "0").strip()
    try:
        if given.replace(".", "", 1).isdecimal():
            return float(given)
        moment = email.utils.parsedate_to_datetime(given)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except ValueError:
        return 0.0
