"""Creating and migrating the database, and writing to it in bulk."""

import fcntl
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection, models
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from capacity.errors import LoadlineError
from capacity.models import Installation, StoredResult

MIGRATION_LOCK = 0x10AD11E


@contextmanager
def prepared() -> Iterator[None]:
    """Migrates if needed, and turns a database that is down or full into a message."""
    try:
        if _is_behind():
            _migrate()
        with timezone.override(Installation.current().zone):
            yield
    except OperationalError as error:
        raise LoadlineError(f"The database could not be used: {error}") from error


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _migrate() -> None:
    """One process at a time: a file lock on this machine, and an advisory lock across machines."""
    with (settings.LOADLINE_HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        StoredResult.objects.all().delete()  # computed by the version before
        connection.close()  # ends the advisory lock


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Inserts plain numbers, text and bytes about ten times as fast as `bulk_create`."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", list(rows))
