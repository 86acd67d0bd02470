"""Who holds a job.

A job runs at least once, so handlers are idempotent. Its holder renews a lease while it works. When the lease ends,
or the holder is a dead process on this machine, the job can be claimed again.
"""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from capacity.errors import LoadlineError
from capacity.jobs.models import Job, JobLock

LEASE = timedelta(seconds=settings.LEASE_S)
MAX_ATTEMPTS = 5


class JobStoppedError(LoadlineError):
    """The job was cancelled, or another process has taken it over."""


def claim(job_id: int) -> Job | None:
    """The job, now held by this process, unless it is not waiting or its lock is taken."""
    release_abandoned()
    with transaction.atomic():
        job = Job.objects.select_for_update().filter(pk=job_id, status=Job.Status.QUEUED).first()
        if job is None:
            return None
        if job.lock:
            JobLock.objects.select_for_update().get_or_create(name=job.lock)
            if Job.objects.filter(lock=job.lock, status=Job.Status.RUNNING).exists():
                return None
        job.status, job.holder, job.attempts = Job.Status.RUNNING, this_process(), job.attempts + 1
        job.lease_until = timezone.now() + LEASE
        job.save()
    return job


def held(job: Job) -> QuerySet[Job]:
    """The job's row, only while this attempt still holds it."""
    return Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING, attempts=job.attempts)


def report(job: Job, progress: float, step: str = "") -> None:
    """Shows progress, and stops a handler whose job is no longer its own."""
    if not held(job).update(progress=progress, step=step[:200], lease_until=timezone.now() + LEASE):
        raise JobStoppedError("The job was cancelled or taken over.")


def release_abandoned() -> None:
    """Puts the jobs of dead holders back in the queue. One that keeps killing its worker is failed instead."""
    now = timezone.now()
    for job in Job.objects.filter(status=Job.Status.RUNNING).defer("arguments", "result"):
        if job.lease_until > now and not _is_dead(job.holder):
            continue
        same_lease = held(job).filter(lease_until=job.lease_until)
        if job.in_process or job.attempts >= MAX_ATTEMPTS:
            same_lease.update(
                status=Job.Status.FAILED, error="Its process stopped before it was done.", finished_at=now
            )
        else:
            same_lease.update(status=Job.Status.QUEUED, lease_until=now)


@contextmanager
def renewing(job: Job) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 4):
            with suppress(DatabaseError):  # the next round tries again
                held(job).update(lease_until=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _is_dead(holder: str) -> bool:
    host, _, pid = holder.rpartition(":")
    if host != socket.gethostname():
        return False
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    with suppress(OSError):  # killed, and not yet collected by its parent
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    return False
