"""Real servers on loopback. Each is started by the tests that need it, which skip when it is not installed."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
import requests

IS_ROOT = os.geteuid() == 0


def program(name, package):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if found := shutil.which(name) or (debian and str(debian[-1])):
        return found
    message = f"{name} is not installed. On Debian: apt-get install {package}"
    return pytest.fail(message) if os.environ.get("LOADLINE_TEST_NEEDS_SERVERS") else pytest.skip(message)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except (OSError, psycopg.OperationalError):
            pass
        time.sleep(0.1)
    raise AssertionError(f"Gave up waiting for {what}.")


class Server:
    def __init__(self, command, port, is_ready, **options):
        self.command, self.port, self.is_ready, self.options = command, port, is_ready, options

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.options
        )
        wait_for(self.is_ready, self.command[0])

    def stop(self):
        self.process.send_signal(2)  # PostgreSQL's fast shutdown
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()


@contextmanager
def postgres():
    initdb, server = program("initdb", "postgresql"), program("postgres", "postgresql")
    with tempfile.TemporaryDirectory() as folder:
        options = {"user": "postgres", "cwd": folder} if IS_ROOT else {}  # initdb refuses to run as root
        if IS_ROOT:
            shutil.chown(folder, "postgres")
        arguments = ["-D", folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, *arguments], check=True, capture_output=True, **options)
        port = free_port()
        command = [server, "-D", folder, "-p", str(port), "-h", "127.0.0.1", "-k", folder, "-F"]
        with Server(command, port, lambda: not _connect(port).close(), **options) as running:
            yield running


def new_database(server):
    name = f"db_{uuid.uuid4().hex}"
    with _connect(server.port) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"postgres://postgres@127.0.0.1:{server.port}/{name}"


def _connect(port):
    return psycopg.connect(host="127.0.0.1", port=port, user="postgres", autocommit=True)


def redis():
    port = free_port()
    command = [program("redis-server", "redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    return Server(command, port, lambda: not socket.create_connection(("127.0.0.1", port)).close())


@contextmanager
def prometheus(openmetrics):
    """Serves the history in an OpenMetrics text, and yields its address."""
    promtool, server = program("promtool", "prometheus"), program("prometheus", "prometheus")
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        (folder / "history.txt").write_text(openmetrics)
        (folder / "config.yml").write_text("{}")
        blocks = ["tsdb", "create-blocks-from", "--max-block-duration=486h", "openmetrics", "history.txt", "data"]
        subprocess.run([promtool, *blocks], cwd=folder, check=True, capture_output=True)
        flags = ["--config.file=config.yml", "--storage.tsdb.path=data", "--storage.tsdb.retention.time=100y"]
        url = f"http://127.0.0.1:{port}"
        command = [server, *flags, f"--web.listen-address=127.0.0.1:{port}"]
        with Server(command, port, lambda: requests.get(f"{url}/-/ready", timeout=5).ok, cwd=folder):
            yield url
