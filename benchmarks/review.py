"""A review with its PDF, at 5 classes (the baseline) and at 50, on PostgreSQL.

    OPENBLAS_NUM_THREADS=1 ./run python -m benchmarks.review [FILE.pdf]

Each size starts with no stored result, so a review takes the sum of the first four times. The `loadline` command
sets the same thread limit.
"""

import io
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import django
from pypdf import PdfReader

from tests.support import servers

T = TypeVar("T")
SIZES, CLASSES_IN_DEMO = (5, 50), 5


def main(out: Path | None) -> None:
    with tempfile.TemporaryDirectory() as home, servers.postgres() as postgres:
        database = servers.new_database(postgres)
        os.environ.update(DATABASE_URL=database, LOADLINE_HOME=home, DJANGO_SETTINGS_MODULE="capacity.settings")
        django.setup()
        from benchmarks import scale_data
        from capacity.database import prepared
        from planning.demo.contents import build

        with prepared():
            build()
            for smaller, size in zip((CLASSES_IN_DEMO, *SIZES), SIZES, strict=False):
                scale_data.add_copies(range(smaller // CLASSES_IN_DEMO, size // CLASSES_IN_DEMO))
                print(f"{size} classes")
                pdf = _measure()
    if out:
        out.write_bytes(pdf)


def _measure() -> bytes:
    from django.test import Client

    from benchmarks.outdating import outdate_results
    from capacity.accounts.models import Role, User
    from capacity.models import Installation
    from capacity.records.audit import Stamp
    from capacity.times import add_months
    from planning.demo.growth import issue_as_if_on
    from planning.forecast.models import IssuedForecast
    from planning.forecast.record import issue_forecasts
    from planning.plan.plan import current_plan
    from planning.review import report, schedule
    from planning.review.drafting import draft

    month = add_months(Installation.current().today(), -1)  # the demo's earlier reviews are approved, and never change
    month_end = add_months(month, 1)
    issue_as_if_on(month)  # as the review before would have
    IssuedForecast.objects.filter(issued_on__gt=month).delete()
    outdate_results()
    _timed("forecasts", lambda: issue_forecasts(month_end))
    _timed("plan", lambda: current_plan(month_end))
    review = _timed("rest of draft", lambda: draft(month, Stamp()))
    pdf = _timed("PDF", lambda: report.as_pdf(review))
    client = Client(HTTP_HOST="127.0.0.1")
    client.force_login(User.objects.filter(role=Role.APPROVER)[0])
    client.get(review.get_absolute_url())  # compiles the templates
    _timed("meeting page", lambda: client.get(review.get_absolute_url()))
    _timed("daily triggers", schedule.check_now)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"  {len(PdfReader(io.BytesIO(pdf)).pages)} pages, {review.decisions.count()} proposals, {peak_mb:.0f} MB peak"
    )
    return pdf


def _timed(what: str, work: Callable[[], T]) -> T:
    cpu_s, wall_s = time.process_time(), time.perf_counter()
    result = work()
    print(f"  {what:<15}{time.process_time() - cpu_s:6.2f} CPU s {time.perf_counter() - wall_s:6.2f} s", flush=True)
    return result


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
