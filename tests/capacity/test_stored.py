"""A stored result is outdated by a write to what it read, whoever makes it, and by nothing else."""

import threading
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine
from django.db import connection, transaction

from capacity import stored as storing
from capacity.database import insert_rows, prepared
from capacity.inputs import counts, triggers
from capacity.jobs.scheduler import tick
from capacity.models import Installation, WriteCount
from capacity.stored import stored, stored_by_content
from capacity.times import midnight_s
from planning.demand.models import Site
from telemetry.fleet.models import Workload
from telemetry.models import Retention, Strain

pytestmark = pytest.mark.django_db
TODAY = date(2026, 3, 10)


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2026, 3, 10, 9, tzinfo=UTC), tick=False) as traveller:
        yield traveller


class Result:
    """Counts how often it is computed."""

    def __init__(self, read, key="result", before=None):
        self.read, self.key, self.before, self.computed = read, key, before, 0
        self()

    def __call__(self):
        return stored(self.key, int, self.compute, before=self.before)

    def compute(self):
        self.computed += 1
        return self.read()

    def is_outdated_by(self, write):
        before = self.computed
        write()
        self()
        return self.computed > before


def add_site(name="a"):
    return Site.objects.create(name=name, count=1)


def strain(at_s):
    insert_rows(Strain, ["start_s", "length_s", "is_certain"], [(at_s, 300, True)])


def today_s():
    return midnight_s(TODAY, Installation.current().zone)


def test_every_way_of_writing_outdates_it():
    sites = Result(Site.objects.count)
    assert sites.is_outdated_by(add_site)
    assert sites.is_outdated_by(lambda: Site.objects.update(count=2))
    assert sites.is_outdated_by(lambda: Site.objects.bulk_create([Site(name="b", count=1)]))
    assert sites.is_outdated_by(lambda: connection.cursor().execute("DELETE FROM cost_site WHERE name = 'b'"))
    assert sites() == 1


def test_other_tables_the_scheduler_and_a_save_that_changes_nothing_do_not():
    site, sites = add_site(), Result(Site.objects.count)
    for write in (site.save, Retention(pk=1, days=40).save, tick, lambda: strain(0)):
        assert not sites.is_outdated_by(write)


def test_a_write_that_is_rolled_back_leaves_no_trace():
    sites = Result(Site.objects.count)
    with transaction.atomic():
        add_site()
        assert sites() == 1
        transaction.set_rollback(True)
    assert (sites(), sites.computed) == (0, 2)


def test_a_write_during_the_computation_outdates_it():
    def read_and_be_overtaken():
        count = Site.objects.count()
        return count if count else add_site() and count

    assert Result(read_and_be_overtaken)() == 1


def test_a_record_that_was_handed_in_counts_as_read():
    workload = Workload.objects.create(name="chat")
    assert Result(lambda: len(workload.name)).is_outdated_by(lambda: Workload.objects.update(name="talk"))


def test_a_result_depends_on_what_the_results_inside_it_read():
    inner = Result(Strain.objects.count, "inner", before=TODAY)
    outer = Result(inner)
    assert inner.computed == 1
    assert not outer.is_outdated_by(lambda: strain(today_s()))
    assert outer.is_outdated_by(lambda: strain(today_s() - 300))


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kathmandu", "America/Los_Angeles", "Pacific/Auckland"])
@pytest.mark.parametrize("merge", [lambda: None, counts.merge])
def test_only_earlier_days_outdate_what_reads_before_a_day(zone, merge):
    Installation.objects.update_or_create(pk=1, defaults={"timezone": zone})
    earlier, whole = Result(Strain.objects.count, before=TODAY), Result(Strain.objects.count, "whole")
    assert whole.is_outdated_by(lambda: strain(today_s()))
    assert not earlier.is_outdated_by(merge)
    assert earlier.is_outdated_by(lambda: (strain(today_s() - 1), merge()))
    assert earlier.is_outdated_by(lambda: Strain.objects.update(start_s=today_s() + 600))
    assert not earlier.is_outdated_by(lambda: (Strain.objects.all().delete(), merge()))


def test_counts_are_merged_before_they_grow_many():
    WriteCount.objects.all().delete()  # emptying the tables after an earlier test is counted too
    for at in range(600):
        strain(today_s() - 900 * (at + 1))
    assert counts.counts_now()["history"] == counts.counts_now()["history"] == 600
    assert WriteCount.objects.filter(name="history").count() == 7


def test_a_new_day_and_other_code_outdate_it(clock, monkeypatch):
    sites = Result(Site.objects.count)
    assert sites.is_outdated_by(lambda: clock.shift(timedelta(days=1)))
    assert sites.is_outdated_by(lambda: monkeypatch.setattr(storing, "code_version", lambda: "other"))


def test_a_result_kept_by_its_content_outlives_all_but_the_code(clock, monkeypatch):
    assert stored_by_content("digest", int, Site.objects.count) == 0
    add_site()
    clock.shift(timedelta(days=1))
    assert stored_by_content("digest", int, Site.objects.count) == 0
    monkeypatch.setattr(storing, "code_version", lambda: "other")
    assert stored_by_content("digest", int, Site.objects.count) == 1


@pytest.mark.django_db(transaction=True)
def test_a_start_puts_back_triggers_that_an_interrupted_migration_removed():
    Result(Site.objects.count)
    triggers.remove(connection)
    add_site()
    with prepared():
        sites = Result(Site.objects.count)
        assert (sites(), sites.is_outdated_by(lambda: add_site("b"))) == (1, True)


if connection.vendor == "postgresql":  # SQLite has one writer at a time

    @pytest.mark.django_db(transaction=True)
    def test_writers_do_not_wait_for_each_other_and_the_one_that_commits_last_counts():
        written, may_commit = threading.Event(), threading.Event()

        def write_slowly():
            with transaction.atomic():
                add_site("slow")
                written.set()
                may_commit.wait(20)
            connection.close()

        (slow := threading.Thread(target=write_slowly)).start()
        written.wait(20)
        add_site("quick")
        counts.merge()
        sites = Result(Site.objects.count)
        assert sites() == 1
        may_commit.set()
        slow.join()
        assert sites() == 2


def test_a_shared_result_is_decoded_once_and_is_outdated_like_any_other():
    def names():
        return storing.stored_and_shared("names", list[str], lambda: [each.name for each in Workload.objects.all()])

    def outer():
        return stored("outer", list[str], names)

    Workload.objects.create(name="chat")
    assert names() == outer() == ["chat"]
    assert names() is names()
    Workload.objects.update(name="search")
    assert outer() == names() == names() == ["search"]
