"""`tokcat serve`."""

from typing import Annotated

import typer

import catalog
from catalog.ui.cli.options import Db
from catalog.ui.cli.output import warn


def serve(
    port: Annotated[
        int, typer.Option("--port", min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8001,
    host: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="The address to listen on.")
    ] = "127.0.0.1",
    db: Db = None,
) -> None:
    """Show the catalog in a browser, read-only. It needs the `serve` extra.

    \b
    Examples:
      tokcat serve
      tokcat serve --port 9000
    """
    from catalog.core.extras import require_extra

    require_extra("serve", "datasette", "`tokcat serve`")
    from catalog.ui.web import server

    with catalog.Catalog(db) as opened:
        server.serve(opened, host, port, _announce)


def _announce(url: str, is_local: bool) -> None:
    if not is_local:
        warn("Warning: there is no login. Whoever can reach this port can read the whole catalog.")
    print(f"Serving the catalog at {url} (Ctrl-C stops it)", flush=True)
