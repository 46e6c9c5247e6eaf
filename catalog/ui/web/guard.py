"""Adds security headers to every response, and refuses writes and foreign host names."""

from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from datasette import Response

Message = dict[str, Any]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Any, Send], Awaitable[None]]

_NO_OTHER_SITE = "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
# The scripts of our own pages are files. Datasette's have inline scripts and styles.
OWN_POLICY = f"default-src 'none'; style-src 'self'; img-src 'self'; {_NO_OTHER_SITE}"
OWN_POLICY_WITH_SCRIPT = f"{OWN_POLICY}; script-src 'self'; connect-src 'self'"
_DATASETTE_POLICY = f"default-src 'self' 'unsafe-inline' data:; {_NO_OTHER_SITE}"
_HEADERS = {
    b"content-security-policy": _DATASETTE_POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"no-referrer",
    b"cache-control": b"no-cache",
}


def guarded(app: App, local_name: str | None) -> App:
    async def answer(scope: Message, receive: Any, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                given = {name.lower() for name, _ in message["headers"]}
                missing = [header for header in _HEADERS.items() if header[0] not in given]
                message = {**message, "headers": [*message["headers"], *missing]}
            await send(message)

        if refusal := _refusal(scope, local_name):
            await refusal.asgi_send(send_with_headers)
        else:
            await app(scope, receive, send_with_headers)

    return answer


def _refusal(scope: Message, local_name: str | None) -> Any:
    host = dict(scope["headers"]).get(b"host", b"").decode("latin-1")
    # Any site can point its own name at 127.0.0.1, and then read what is served there.
    if local_name is not None and not _is_local(host, local_name):
        advice = "This server answers only to localhost. To share it, start it with --host.\n"
        return Response.text(advice, status=403)
    if scope["method"] not in ("GET", "HEAD"):
        return Response.text("The catalog is read-only here.\n", 405, {"allow": "GET, HEAD"})
    return None


def _is_local(host: str, local_name: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in ("localhost", local_name.lower()) or ip_address(name).is_loopback
    except ValueError:
        return False
