import math
import os

import pytest
from django.test import Client

from capacity import latest, stored
from capacity.accounts.models import User
from capacity.accounts.tokens import create_token
from tests.support import servers
from tests.support.installation import Installation

Installation.has_head_start = True
ON_POSTGRES = os.environ.get("LOADLINE_TEST_DATABASE") == "postgres"
# The tests whose queries a database can change.
STORAGE = ("capacity/", "traffic/test_feed", "traffic/test_upkeep", "review/test_upgrade", "whole/test_missing")
SLOW_FIXTURES = {"demo", "site", "empty_database"}
# One process runs all the tests that share such a fixture: those of the named group, or else those of one file.
SLOW_TO_BUILD = {"demo": "demo", "prometheus": "prometheus", "small": "small", "empty_database": "postgres"}
SLOW_TO_BUILD |= dict.fromkeys(("site", "schema", "module_database"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """The run on PostgreSQL has the slow tests, and repeats those of storage and jobs."""

    def is_of_storage(item):
        uses_database = item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)
        is_wanted = uses_database and item.nodeid.removeprefix("tests/").startswith(STORAGE)
        return is_wanted or item.get_closest_marker("postgres")

    for item in items:
        if shared := next((name for name in SLOW_TO_BUILD if name in item.fixturenames), None):
            item.add_marker(pytest.mark.xdist_group(SLOW_TO_BUILD[shared] or item.path.stem))
        elif "browser" in item.fixturenames:  # a group starts early, so that no long test is left for the end
            item.add_marker(pytest.mark.xdist_group("browser"))
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    if ON_POSTGRES:
        wanted = {item: item.get_closest_marker("slow") or is_of_storage(item) for item in items}
        config.hook.pytest_deselected(items=[item for item in items if not wanted[item]])
        items[:] = [item for item in items if wanted[item]]


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as server:
        yield server


@pytest.fixture(scope="session")
def empty_database(postgres, tmp_path_factory):
    """empty_database() is the address of a PostgreSQL database with Loadline's tables and no rows."""
    first = servers.new_database(postgres)
    Installation(tmp_path_factory.mktemp("home"), DATABASE_URL=first).json("export")
    return lambda: servers.new_database(postgres, like=first.rpartition("/")[2])


@pytest.fixture(scope="session")
def redis():
    with servers.redis() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    from django.conf import settings

    if ON_POSTGRES:
        settings.DATABASES["default"]["PORT"] = request.getfixturevalue("postgres").port


@pytest.fixture(autouse=True)
def untimed_pages(monkeypatch):
    """Whether a page waits for its work must not depend on how busy the machine is."""
    monkeypatch.setattr(latest, "QUICK_S", math.inf)


@pytest.fixture(autouse=True)
def unshared_results():
    """A rollback takes back the counts of writes, by which results are told apart."""
    stored._shared.cache_clear()


@pytest.fixture
def write(tmp_path):
    """write(text, name) saves a file and returns its path."""

    def write(content, name="file.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def signed_in(db):
    """signed_in(role) is a client of a user with that role, who is named after it."""

    def signed_in(role="admin"):
        client = Client()
        client.force_login(User.objects.get_or_create(username=role, role=role)[0])
        return client

    return signed_in


@pytest.fixture
def api(db):
    """api(scope) is a client that sends a token of that scope."""
    return lambda scope="read": Client(headers={"Authorization": f"Bearer {create_token(name=scope, scope=scope)}"})


@pytest.fixture
def installation(request, tmp_path):
    """Loadline as separate processes: on SQLite, or on PostgreSQL and Redis in the run on PostgreSQL."""
    if not ON_POSTGRES:
        return Installation(tmp_path / "home")
    database, broker = request.getfixturevalue("empty_database")(), request.getfixturevalue("redis")
    return Installation(tmp_path / "home", DATABASE_URL=database, CELERY_BROKER_URL=f"redis://127.0.0.1:{broker.port}")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo, built once and served. `demo.sign_in(page)` signs a browser in. Tests leave it as they found it."""
    with Installation(tmp_path_factory.mktemp("demo"), "--demo").serving() as site:
        yield site


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = servers.program("chromium", "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A browser page. A script error, or anything that the CSP blocks, fails the test."""
    context, problems = browser.new_context(viewport={"width": 1360, "height": 900}), []
    context.set_default_timeout(90_000)
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
    yield page
    context.close()
    assert problems == []
