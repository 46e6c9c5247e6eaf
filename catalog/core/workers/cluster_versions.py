"""Refuses a Dask cluster whose Dask or Python differs from this process's.

Dask itself only warns, and then fails in ways that do not name the cause, or hangs.
"""

import asyncio
from collections.abc import Mapping
from typing import Any

from catalog.core.text import printable
from catalog.core.wording import joined
from catalog.errors import CatalogError

Versions = Mapping[str, Any]
"""What a scheduler or a worker answers to Dask's request `versions`."""


def scheduler_versions(address: str, seconds: float) -> Versions:
    """Ask without a Client, which cannot connect to every other version."""
    from distributed import Security, rpc

    async def ask() -> Versions:
        async with rpc(address, connection_args=Security().get_connection_args("client")) as to:
            versions: Versions = await asyncio.wait_for(to.versions(), seconds)
            return versions

    return asyncio.run(ask())


def refuse_other_versions(who: str, versions: Versions | None) -> None:
    from distributed.versions import get_versions

    ours, theirs = _relevant(get_versions()), _relevant(versions or {})
    if differing := [name for name in theirs if theirs[name] != ours.get(name)]:
        there, here = (joined(f"{n} {side.get(n)}" for n in differing) for side in (theirs, ours))
        advice = "Install the same versions here, on the scheduler and on every worker."
        raise CatalogError(printable(f"{who} has {there}, but tokcat runs with {here}. {advice}"))


def _relevant(versions: Versions) -> dict[str, str]:
    packages = versions.get("packages", {})
    found = {name: packages.get(name) for name in ("dask", "distributed")}
    found["Python"] = ".".join(packages.get("python", "").split(".")[:2])
    return {name: version for name, version in found.items() if version}
