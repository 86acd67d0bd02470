from types import SimpleNamespace

import pytest

from tests.prometheus import awkward_histories, runtime_histories
from tests.prometheus.history import History
from tests.support import servers


@pytest.fixture(scope="package")
def prometheus():
    """One real Prometheus with every history. `completed` holds the requests that each awkward one should give."""
    history = History()
    runtime_histories.add_all(history)
    awkward_histories.add_others(history)
    completed = {case.__name__: case(history) for case in awkward_histories.CASES}
    with servers.prometheus(history.text()) as url:
        yield SimpleNamespace(url=url, completed=completed)


@pytest.fixture(scope="module")
def module_database(django_db_setup, django_db_blocker):
    """A database that a module's tests share, so that they can share one sync."""
    from django.db import transaction

    with django_db_blocker.unblock(), transaction.atomic():
        yield
        transaction.set_rollback(True)
