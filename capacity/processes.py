"""The three kinds of process, each as a module and its arguments."""

import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

from capacity.home import home

CELERY = ["celery", "--quiet", "--app", "capacity.jobs.celery"]
SCHEDULER = [*CELERY, "beat"]
# gunicorn and Celery import from their directory, so it must not be the caller's.
DIRECTORY = Path(__file__).resolve().parent.parent


def worker(*, jobs: int) -> list[str]:
    return [*CELERY, "worker", "--pool=threads", f"--concurrency={jobs}", "--without-gossip", "--without-mingle"]


def web(bind: str, *, processes: int) -> list[str]:
    """Also empties the folder through which its processes share their metrics."""
    shared = home() / "web-metrics"
    shutil.rmtree(shared, ignore_errors=True)
    shared.mkdir()
    sizes = [f"--workers={processes}", "--threads=8", "--timeout=300", "--graceful-timeout=8"]
    options = ["--log-level=warning", "--no-control-socket", f"--env=PROMETHEUS_MULTIPROC_DIR={shared}"]
    return ["gunicorn", "capacity.wsgi", f"--bind={bind}", *sizes, *options]


def become(command: list[str]) -> NoReturn:
    """Replaces this process, so that a service manager's signals reach the command itself."""
    os.chdir(DIRECTORY)
    os.execv(sys.executable, [sys.executable, "-P", "-m", *command])
