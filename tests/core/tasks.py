"""Functions for workers to run. They are apart from the tests so that a worker starts quickly."""

import os
import pickle
import signal
import time
from pathlib import Path

from catalog.core.workers.worker import start_worker
from catalog.errors import SourceError


def double_in_a_subprocess(number):
    worker = start_worker("catalog.core.workers.task_worker", quiet=False)
    try:
        assert worker.has_started()
        return pickle.loads(worker.ask(pickle.dumps((sum, [number, number]))))
    finally:
        worker.close()


def process_id(_):
    return os.getpid()


def refuse(path):
    raise SourceError(f"{path} is not there.")


def refuse_elsewhere(home):
    return home if os.getpid() == home else refuse("/mnt/data")


def die_elsewhere(home):
    return home if os.getpid() == home else os.kill(os.getpid(), signal.SIGKILL)


def hang(mark):
    """Leave this process's id in the mark and hang, or return at once if there is no mark."""
    if mark:
        Path(f"{mark}.partial").write_text(str(os.getpid()))
        os.rename(f"{mark}.partial", mark)
        time.sleep(3600)
