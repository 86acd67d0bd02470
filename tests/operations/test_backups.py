import sqlite3
from contextlib import closing

import pytest

from tests.support.installation import Installation
from tests.support.product import GPU_POINTS, SETUP

pytestmark = pytest.mark.process
LOG = "timestamp,input_tokens,output_tokens,ttft_s,e2e_s\n2026-03-01T10:00,900,200,0.5,4\n2026-03-01T10:07,800,90,2,5\n"


def figures(installation):
    summary = installation.json("summary", "--from", "2026-03-01", "--to", "2026-03-02")
    return summary, installation.json("export")


def test_an_installation_moves_from_sqlite_to_postgresql_and_back(tmp_path, write, empty_database):
    laptop, again = Installation(tmp_path / "laptop"), Installation(tmp_path / "again")
    server = Installation(tmp_path / "server", DATABASE_URL=empty_database())
    laptop.json("apply", write(SETUP, "setup.yaml"))
    laptop.json("import", write(LOG), write(GPU_POINTS, "points.csv"), "--class", "chat", "--profile", "gpu")
    before = figures(laptop)
    assert before[0]["classes"][0]["in_target"]["estimate"] == 1

    written = laptop.json("backup", tmp_path / "first")["rows"]
    assert server.json("restore", tmp_path / "first")["rows"] == written
    assert figures(server) == before
    assert server.json("import", write(LOG), "--class", "chat")["skipped"] == 2  # new rows get free ids

    server.json("backup", tmp_path / "second")
    again.json("restore", tmp_path / "second")
    assert figures(again) == before


def test_a_backup_that_is_damaged_inside_is_refused_and_leaves_the_next_ids_alone(tmp_path, write, empty_database):
    installation = Installation(tmp_path / "server", DATABASE_URL=empty_database())
    installation.json("apply", write(SETUP, "setup.yaml"))
    installation.json("backup", good := tmp_path / "good")
    installation.json("token", "create", "first", "--scope", "read")
    changed = write(good.read_bytes().replace(b"USD", b"USE"), "changed")
    with sqlite3.connect(good) as orphaned:
        orphaned.executescript("PRAGMA application_id = 0; DELETE FROM fleet_hardware")
    orphaned.close()
    for file in (changed, good):
        done = installation.run("restore", file, "--replace")
        assert (done.returncode, "it is damaged" in done.stderr) == (2, True)
    assert installation.json("token", "create", "second", "--scope", "read")["token"]


@pytest.mark.slow
def test_a_restore_that_is_refused_loses_nothing(tmp_path, write):
    installation = Installation(tmp_path / "home")
    installation.json("backup", good := tmp_path / "good")
    installation.json("apply", write(SETUP, "setup.yaml"))
    assert "--replace" in installation.run("restore", good).stderr

    cut = installation.run("restore", write(good.read_bytes()[:50_000], "cut"), "--replace")
    assert (cut.returncode, "cut short" in cut.stderr) == (2, True)

    with sqlite3.connect(good) as later:
        later.execute("PRAGMA application_id = 0")  # drops the checksum
        later.execute("INSERT INTO django_migrations VALUES (NULL, 'fleet', '0999_later', '2040-01-01')")
    later.close()
    assert "later version" in installation.run("restore", good, "--replace").stderr
    assert installation.json("export")["pools"][0]["name"] == "chat"


def test_a_backup_holds_nothing_of_a_file_that_waits_for_an_answer(installation, tmp_path):
    installation.json("login-link")
    with closing(sqlite3.connect(installation.home / "loadline.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO telemetry_waitingfile (id, sender_id, name, digest, sent_at, answers, contents) "
            """SELECT 1, id, 'log', '', '2026-03-01', '{}', '{"preview": "a secret prompt"}' FROM capacity_user"""
        )
        database.execute("INSERT INTO telemetry_waitingpiece (file_id, data) VALUES (1, ?)", [b"a secret prompt"])
    installation.json("backup", tmp_path / "backup")
    assert b"a secret prompt" not in (tmp_path / "backup").read_bytes()
