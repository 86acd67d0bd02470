"""A real Prometheus over made-up history, and the bounds of vLLM's histograms."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import requests

from tests.support.servers import Server, free_port

TTFT_BOUNDS = [0.001, 0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 20, 40, 80, 160]
TTFT_BOUNDS += [640, 2560]
TOKEN_BOUNDS = [0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 20, 40, 80]
REQUEST_BOUNDS = [0.3, 0.5, 0.8, 1, 1.5, 2, 2.5, 5, 10, 15, 20, 30, 40, 50, 60, 120, 240, 480, 960, 1920, 7680]
LENGTH_BOUNDS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000, 20000]


def load(folder: Path, lines: Iterable[str]) -> None:
    """Adds OpenMetrics text to the history in a folder."""
    text = folder / "history.txt"
    with text.open("w") as file:
        file.writelines(lines)
        file.write("# EOF\n")
    command = ["promtool", "tsdb", "create-blocks-from", "openmetrics", text.name, "data"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    text.unlink()


@contextmanager
def serving(folder: Path) -> Iterator[tuple[str, Server]]:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    (folder / "config.yml").write_text("{}")
    flags = ["--config.file=config.yml", "--storage.tsdb.path=data", f"--web.listen-address=127.0.0.1:{port}"]
    flags += ["--storage.tsdb.retention.time=100y", "--storage.tsdb.max-block-duration=2h"]  # so that it never compacts
    with Server(
        ["prometheus", *flags], port, lambda: requests.get(f"{url}/-/ready", timeout=5).ok, cwd=folder
    ) as server:
        yield url, server


def cpu_s(server: Server) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def query(url: str, text: str, time_s: int) -> list[tuple[dict[str, str], float]]:
    answer = requests.get(f"{url}/api/v1/query", {"query": text, "time": str(time_s)}, timeout=600).json()
    return [(item["metric"], float(item["value"][1])) for item in answer["data"]["result"]]
