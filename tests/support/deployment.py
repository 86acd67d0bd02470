"""Loadline as docker/compose.yaml runs it, and traffic whose totals are known."""

import os
import re
import signal
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
import requests

from tests.support.servers import free_port, wait_for

FINISHED_PER_POD_MINUTE = 10


class Deployment:
    """A web server, two workers and some schedulers, on the installation's PostgreSQL and Redis."""

    def __init__(self, installation, schedulers=2, web_processes=2):
        self.installation, self.url = installation, f"http://127.0.0.1:{(port := free_port())}"
        self.commands = {
            "web": ["web", "--bind", f"127.0.0.1:{port}", "--processes", web_processes],
            **{f"worker {n}": ["worker"] for n in (1, 2)},
            **{f"scheduler {n + 1}": ["scheduler"] for n in range(schedulers)},
        }
        self.processes = {}

    def __enter__(self):
        self.start(*self.commands)
        return self

    def __exit__(self, *error):
        self.kill(*self.processes)

    def start(self, *names):
        self.processes |= {
            name: self.installation.start(*self.commands[name], start_new_session=True) for name in names
        }
        wait_for(lambda: requests.get(f"{self.url}/healthz").ok, "the web server")

    def kill(self, *names):
        for process in [self.processes.pop(name) for name in names]:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    @contextmanager
    def paused(self, *names):
        for name in names:
            os.killpg(self.processes[name].pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for name in names:
                os.killpg(self.processes[name].pid, signal.SIGCONT)

    def connect(self):
        return psycopg.connect(self.installation.env["DATABASE_URL"], autocommit=True)

    def sql(self, statement, *values):
        with self.connect() as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def signed_in(self):
        session = requests.Session()
        session.get(self.url + re.search("/sign-in/.*", self.installation.json("login-link")["link"])[0])
        session.get(f"{self.url}/account/")
        session.headers["X-CSRFToken"] = session.cookies["csrftoken"]
        return session

    def wait_until_idle(self, timeout_s=120):
        wait_for(lambda: not self.sql("SELECT 1 FROM capacity_job WHERE finished_at IS NULL"), "the jobs", timeout_s)

    def peak_memory_mb(self):
        """For each kind of process, the most that it or one of its children has held."""

        def peak_mb(pid):
            own = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024
            return max([own, *map(peak_mb, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())])

        return {name: peak_mb(process.pid) for name, process in self.processes.items()}


def vllm_history(hours, pods=1):
    """OpenMetrics for pods that were scraped each minute, up to an hour or two ago."""
    start_s = (int(time.time()) // 3600 - 1 - hours) * 3600
    rates = {
        "generation_tokens_total{": 2000,
        "prompt_tokens_total{": 10000,
        'request_success_total{finished_reason="stop",': FINISHED_PER_POD_MINUTE,
        "num_requests_running{": 0,
    }
    lines = [
        f'vllm:{series}model_name="m",job="vllm",instance="pod-{pod}"}} {rate * minute} {start_s + 60 * minute}'
        for series, rate in rates.items()
        for pod in range(pods)
        for minute in range(60 * hours + 1)
    ]
    return "\n".join([*lines, "# EOF\n"])


def request_log(rows, padding=0):
    """Two requests a second, from the second day of last month. `padding` makes each row longer."""
    day = (datetime.now(UTC).replace(day=1) - timedelta(days=1)).replace(day=2)
    start_s = int(day.replace(hour=12, minute=0, second=0).timestamp())
    lines = (f"{start_s + row // 2},{900 + row % 200},200,0.4,5,{'x' * padding}" for row in range(rows))
    return "\n".join(["timestamp,input_tokens,output_tokens,ttft_s,e2e_s,remark", *lines])
