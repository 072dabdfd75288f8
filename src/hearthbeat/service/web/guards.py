"""What stands between any request and the routes: limits, and headers that protect the reply."""

import re
from threading import Lock

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hearthbeat.service.clock import SECOND_US, Clock

BODY_BYTES, BATCH_BYTES, UPLOAD_BYTES = 2**18, 2**22, 2**30
# These are read only once the sender is known.
LARGER = {
    r"/api/homes/\d+/events": BATCH_BYTES,
    r"/homes/\d+/set-up/upload": UPLOAD_BYTES,
    "/settings/upload": BATCH_BYTES,
}
REQUESTS, REQUESTS_WITHIN_US = 3000, 10 * SECOND_US  # from one address
KEYS_REMEMBERED = 50_000
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; form-action 'self'; "
    "script-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # links hold tokens
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


class Allowance:
    """So many for each key, in a time that begins with its first."""

    def __init__(self, clock: Clock, count: int, within_us: int) -> None:
        self._clock, self._count, self._within_us = clock, count, within_us
        self._used: dict[str, tuple[int, int]] = {}  # oldest first
        self._lock = Lock()

    def take(self, key: str) -> bool:
        now_us = self._clock.elapsed_us()
        with self._lock:
            while self._used:
                oldest, (since_us, _) = next(iter(self._used.items()))
                if now_us - since_us < self._within_us and len(self._used) < KEYS_REMEMBERED:
                    break
                del self._used[oldest]
            since_us, used = self._used.get(key, (now_us, 0))
            self._used[key] = since_us, used + 1
        return used < self._count

    def give_back(self, key: str) -> None:
        with self._lock:
            if own := self._used.get(key):
                self._used[key] = own[0], own[1] - 1


def address_of(scope: Scope) -> str:
    return str((scope.get("client") or ("",))[0])


def _is_from_another_site(scope: Scope) -> bool:
    """Browsers send the first header only over TLS and to loopback. Programs send neither."""
    headers = Headers(scope=scope)
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


class Guard:
    def __init__(self, app: ASGIApp, clock: Clock) -> None:
        self._app, self._requests = app, Allowance(clock, REQUESTS, REQUESTS_WITHIN_US)

    def _answerer(self, scope: Scope) -> ASGIApp:
        if not self._requests.take(address_of(scope)):
            detail = f"This is past the limit of {REQUESTS:,} requests in ten seconds."
            return JSONResponse({"detail": detail}, 429, {"Retry-After": "10"})
        if scope["method"] not in ("GET", "HEAD") and _is_from_another_site(scope):
            return JSONResponse({"detail": "This request came from another site."}, 403)
        larger = (size for path, size in LARGER.items() if re.fullmatch(path, scope["path"]))
        return RequestBodyLimitMiddleware(self._app, next(larger, BODY_BYTES))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self._answerer(scope) if scope["type"] == "http" else self._app
        await app(scope, receive, with_headers)
