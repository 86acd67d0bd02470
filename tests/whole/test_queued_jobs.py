"""Every job that 0.1.0 could have left in the queue can still be run after the upgrade, or has been dropped."""

import gzip
import inspect
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.utils.module_loading import import_string

from tests.support.installation import Installation

REFRESHES = {
    "capacity.latest.refresh": "result_key work given",
    "planning.cost.jobs.refresh": "as_of what",
    "planning.cost.jobs.refresh_budget": "as_of year",
    "planning.cost.jobs.refresh_spend": "as_of first",
    "planning.forecast.jobs.refresh_comparison": "as_of",
    "planning.forecast.jobs.refresh_effects": "as_of scenario",
    "planning.forecast.jobs.refresh_plan": "as_of months scenario",
    "planning.forecast.jobs.refresh_record": "as_of",
}
WORK = {
    "planning.calibration.fits.fit_all": "",
    "planning.demo.reviews.open_last_month": "",
    "planning.forecast.jobs.issue": "as_of",
    "planning.forecast.jobs.keep_up": "",
    "planning.review.deliveries.send_due": "",
    "planning.review.drafting.draft_job": "month user_id",
    "planning.review.schedule.check_now": "",
    "planning.review.schedule.draft_due": "",
    "planning.review.schedule.watch": "",
    "planning.whatif.saving.run": "trial_id",
    "telemetry.imports.importing.import_attached": "names options by",
    "telemetry.imports.undoing.undo": "upload_id",
    "telemetry.prometheus.discovery.discover_job": "source_id",
    "telemetry.prometheus.sync.scheduled_job": "",
    "telemetry.prometheus.sync.sync_job": "most_s",
    "telemetry.traffic.refresh.run_recounts": "",
    "telemetry.traffic.retention.expire": "",
}
QUEUE = """INSERT INTO capacity_job (title, handler, arguments, lock, in_process, next_url, status, attempts, holder,
    lease_until, progress, step, error, created_at) VALUES (?, ?, ?, 'old', 0, '', 'queued', 0, '', ?, 0, '', '', ?)"""


@pytest.mark.process
@pytest.mark.slow
def test_the_queue_of_the_first_release_is_migrated(tmp_path):
    path, then = tmp_path / "loadline.sqlite3", "2026-01-01 00:00:00"
    path.write_bytes(gzip.decompress((Path(__file__).parent / "releases/0.1.0/loadline.sqlite3.gz").read_bytes()))
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        for handler, names in (REFRESHES | WORK).items():
            database.execute(QUEUE, [handler, handler, json.dumps(dict.fromkeys(names.split(), "1")), then, then])
    Installation(tmp_path).json("export")
    with closing(sqlite3.connect(path)) as database:
        left = "SELECT title, handler, arguments FROM capacity_job WHERE lock = 'old' AND finished_at IS NULL"
        queued = database.execute(left).fetchall()
    assert {title for title, _, _ in queued} == WORK.keys()
    for _, handler, arguments in queued:
        inspect.signature(import_string(handler)).bind(None, **json.loads(arguments))
