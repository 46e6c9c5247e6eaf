"""Listens on a port until it is interrupted."""

import errno
import socket
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn

from catalog.api import Catalog
from catalog.core.limits import MEGABYTE
from catalog.core.text import printable
from catalog.errors import UsageError
from catalog.ui.web.app import application

# A conversation travels in the address. Taking all that a browser sends lets the page itself say
# that one is too long, and keep what was typed.
_REQUEST_BYTES = 3 * MEGABYTE


def serve(catalog: Catalog, host: str, port: int, announce: Callable[[str, bool], None]) -> None:
    """Serve until interrupted. `announce` gets the address, and whether it is only local."""
    catalog.models(limit=0)  # A missing catalog is an error now, not on every page.
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_local = ip_address(address).is_loopback
        with application(catalog, local_name=host if is_local else None) as app:
            config = uvicorn.Config(
                app,
                log_level="warning",
                lifespan="off",
                ws="none",
                http="h11",
                h11_max_incomplete_event_size=_REQUEST_BYTES,
            )
            announce(f"http://{f'[{host}]' if ':' in host else host}:{port}/", is_local)
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not host:
        # To a socket this means every address, and an unset variable must not ask for that.
        raise UsageError("--host is empty. Give an address of this machine.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            problem = f"Port {port} is in use. Choose another with --port, or 0 for any free one."
        elif code == errno.EACCES:
            problem = f"You may not listen on port {port}. Choose one above 1023 with --port."
        else:
            problem = f"Cannot listen on '{host}'. --host takes an address of this machine: {error}"
        raise UsageError(printable(problem)) from error
