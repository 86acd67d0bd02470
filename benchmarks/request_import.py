"""Importing a request log of 30 days, with ids, statuses and latencies, into SQLite.

    ./run python -m benchmarks.request_import [--shuffled] [ROWS...]

The baseline is pandas parsing the same file and its times, and storing nothing. Ten million rows need 2 GB of disk.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

START_S, LENGTH_S, CHUNK_ROWS = 1_772_409_600, 30 * 86400, 100_000
SETUP = "classes: [{name: chat, targets: [ttft p95 <= 1s, tpot p95 <= 50ms, errors <= 1%]}]"


def write_log(path: Path, rows: int, is_shuffled: bool) -> int:
    """Returns how many of the requests are in target."""
    rng, in_target = np.random.default_rng(3), 0
    with path.open("wb") as file:
        for first in range(0, rows, CHUNK_ROWS):
            numbers = np.arange(first, min(first + CHUNK_ROWS, rows))
            place = rng.random(len(numbers)) if is_shuffled else (numbers + rng.random(len(numbers))) / rows
            ttft_s, tokens = rng.lognormal(-1, 0.6, len(numbers)).round(3), rng.integers(2, 800, len(numbers))
            tpot_ms = rng.integers(15, 53, len(numbers))
            status = rng.choice(["ok", "rejected", "error"], len(numbers), p=[0.99, 0.005, 0.005])
            in_target += int(((status == "ok") & (ttft_s <= 1) & (tpot_ms <= 50)).sum())
            columns = {
                "timestamp": ((START_S + place * LENGTH_S) * 1000).astype("datetime64[ms]"),
                "request_id": "req-" + pd.Series(numbers).astype(str),
                "input_tokens": rng.lognormal(6.5, 1, len(numbers)).astype(int),
                "output_tokens": tokens,
                "status": status,
                "ttft_s": ttft_s,
                "e2e_s": (ttft_s + (tokens - 1) * tpot_ms / 1000).round(3),
            }
            pyarrow.csv.write_csv(pa.table(columns), file, pyarrow.csv.WriteOptions(include_header=not first))
    return in_target


def loadline(home: Path, *arguments: object) -> tuple[dict, float, float]:
    """A command's answer, its CPU seconds, and its peak memory in MB."""
    command = [sys.executable, "-m", "capacity", *map(str, arguments), "--json"]
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment | {"LOADLINE_HOME": str(home)}) as process:
        assert process.stdout is not None
        answer = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return answer, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(home: Path, rows: int, is_shuffled: bool) -> None:
    log, setup = home / "requests.csv", home / "setup.yaml"
    in_target = write_log(log, rows, is_shuffled)
    setup.write_text(SETUP)
    loadline(home, "apply", setup)
    started_s = time.process_time()
    for chunk in pd.read_csv(log, chunksize=CHUNK_ROWS):
        pd.to_datetime(chunk["timestamp"], format="ISO8601")
    print(f"{rows:,} rows, {log.stat().st_size / 2**20:,.0f} MB")
    print(f"  parsing alone: {rows / (time.process_time() - started_s):,.0f} rows/s", flush=True)
    for label in ("import", "the same again"):
        answer, cpu_s, peak_mb = loadline(home, "import", log, "--class", "chat")
        print(
            f"  {label}: {cpu_s:.1f} CPU s, {rows / cpu_s:,.0f} rows/s, {peak_mb:.0f} MB, {answer['added']:,} added",
            flush=True,
        )
    found = loadline(home, "summary", "--from", "2026-01-01", "--to", "2027-01-01")[0]["classes"][0]
    print(f"  in target: {found['in_target']['estimate']:,}, and by the generator's count {in_target:,}")
    print(f"  database: {sum(file.stat().st_size for file in home.glob('*.sqlite3')) / 2**20:,.0f} MB")


if __name__ == "__main__":
    parser = ArgumentParser()
    parser.add_argument("rows", nargs="*", type=int, default=[1_000_000, 10_000_000])
    parser.add_argument("--shuffled", action="store_true")
    options = parser.parse_args()
    for size in options.rows:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), size, options.shuffled)
