"""A Dask cluster on loopback."""

import logging
from contextlib import contextmanager

import pytest

ANY_PORT = "127.0.0.1:0"


@contextmanager
def local_cluster(workers, fault=None):
    """`fault` is the name of a function of `injected`, and its arguments."""
    distributed = pytest.importorskip("distributed")
    dask = pytest.importorskip("dask")
    name, *arguments = map(str, fault or ["print"])
    plant = f"from tests.faults.injected import {name}\n{name}(*{arguments})\n"
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=ANY_PORT,
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
            preload=[plant] if fault else [],
        ) as cluster,
    ):
        yield cluster
