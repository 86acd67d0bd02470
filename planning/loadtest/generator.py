"""AIPerf, the load generator: its input, its command, and running it.

Source: ai-dynamo/aiperf 0.13, aiperf/config/ and aiperf/dataset/loader/models.py.
"""

import json
import math
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from types import FrameType

import yaml

from capacity.errors import LoadlineError
from planning.loadtest.endpoint import CHAT, Endpoint, without_key
from planning.performance.calc.simulator import Requests
from telemetry.readers.benchmarks.capacity_test import MOST_FAILED, StepLabel

PROGRAM = "aiperf"
INSTALL = "uv tool install aiperf==0.13.0"
RECORDS = "profile_export.jsonl"
TOKENS_PER_WORKER_S = 3000  # streamed to one of its processes
MOST_CONNECTIONS_PER_S = 200  # or the closed ones would use up the ports
STARTING_S = 300  # the longest that it may take to start and stop
ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_CACHE": "tokenizers",
    "AIPERF_DATASET_MMAP_CACHE_ENABLED": "false",  # or every prompt is kept in the user's home
}
# It insists on loading a tokenizer from a model hub, though the prompts are ready and the endpoint counts the tokens.
TOKENIZER, REVISION = "loadline/unused", "0" * 40
TOKENIZER_FILES = {
    "refs/main": REVISION,
    f"snapshots/{REVISION}/tokenizer_config.json": json.dumps({"tokenizer_class": "PreTrainedTokenizerFast"}),
    f"snapshots/{REVISION}/tokenizer.json": json.dumps(
        {"version": "1.0", "added_tokens": [], "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}}
    ),
}


@dataclass(frozen=True)
class Step:
    name: str  # of its files
    label: StepLabel
    requests: Requests
    timeout_s: float  # for one request


def require() -> None:
    if not shutil.which(PROGRAM):
        raise LoadlineError(f"The load generator, AIPerf, is not on the path. Install it with: {INSTALL}")


def write_input(folder: Path, endpoint: Endpoint, step: Step, prompts: Iterable[str]) -> None:
    """The files name the key's variable, and never hold the key."""
    for name, content in TOKENIZER_FILES.items():
        path = folder / ENVIRONMENT["HF_HUB_CACHE"] / f"models--{TOKENIZER.replace('/', '--')}" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    requests = step.requests
    with (folder / f"{step.name}.jsonl").open("w") as file:
        for place, prompt in enumerate(prompts):
            due_s = float(requests.arrival_s[place])
            line = {
                "timestamp": round(due_s * 1000),
                "session_id": step.label.session_id(place, due_s, requests.input_tokens[place]),
                "payload": endpoint.payload(prompt, int(requests.output_tokens[place])),
            }
            print(json.dumps(line), file=file)
    (folder / f"{step.name}.yaml").write_text(yaml.safe_dump(_settings(endpoint, step), sort_keys=False))


def script(steps: Iterable[Step], results: str) -> str:
    """To run in the folder of their input."""
    names = [step.name for step in steps]
    lines = ["export " + " ".join(f"{name}={value}" for name, value in ENVIRONMENT.items())]
    lines += [shlex.join(_command(name)) for name in names]
    return "\n".join([*lines, f"cat step-*/{RECORDS} > {results}"])


def run(folder: Path, endpoint: Endpoint, step: Step, progress: Callable[[int], None]) -> str:
    """Returns the record of each request. However this ends, the generator ends with it."""
    records, log = folder / step.name / RECORDS, folder / f"{step.name}.log"
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("LOADLINE_", "PYTHON"))}
    key = {endpoint.key_env: endpoint.key()} if endpoint.key_env else {}
    with log.open("w") as output, ExitStack() as at_the_end:
        with _stops_put_off():  # until there is a process to end
            process = subprocess.Popen(
                _command(step.name),
                executable=os.path.abspath(shutil.which(PROGRAM) or PROGRAM),  # noqa: PTH100 - a link must stay one
                cwd=folder,
                env=inherited | ENVIRONMENT | key | {"TMPDIR": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            at_the_end.callback(_kill, process)
        _wait(process, step.requests.arrival_s[-1] + step.timeout_s + STARTING_S, records, progress)
    if not records.exists() or not (content := records.read_text()).strip():
        ending = " ".join(without_key(endpoint, log.read_text(errors="replace")).split())[-600:]
        raise LoadlineError(f"AIPerf measured nothing, and exited with {process.returncode}. It said: {ending!r}")
    return without_key(endpoint, content) if len(endpoint.key()) >= 12 else content


@contextmanager
def handling_stops(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Of Ctrl-C, a cancelled job and a closed terminal."""
    before = {each: signal.signal(each, handler) for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    try:
        yield
    finally:
        for each, former in before.items():
            signal.signal(each, former)


@contextmanager
def _stops_put_off() -> Iterator[None]:
    came: list[int] = []
    with handling_stops(lambda number, _: came.append(number)):
        yield
    for number in came:
        signal.raise_signal(number)


def _kill(process: subprocess.Popen) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _wait(process: subprocess.Popen, most_s: float, records: Path, progress: Callable[[int], None]) -> None:
    read_bytes = finished = 0
    for waited_s in count(1):
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
            return
        if waited_s > most_s:
            raise LoadlineError("AIPerf did not finish its step, and was stopped.")
        with suppress(FileNotFoundError), records.open("rb") as file:
            file.seek(read_bytes)
            finished += file.read().count(b"\n")
            read_bytes = file.tell()
        progress(finished)


def _command(name: str) -> list[str]:
    return [PROGRAM, "profile", "--config", f"{name}.yaml"]


def _settings(endpoint: Endpoint, step: Step) -> dict[str, object]:
    workers = min(math.ceil(step.label.rate * step.requests.output_tokens.mean() / TOKENS_PER_WORKER_S), 32)
    key = {"headers": {"Authorization": f"Bearer ${{{endpoint.key_env}}}"}} if endpoint.key_env else {}
    benchmark = {
        "model": "as-in-each-request",
        "endpoint": {
            "url": endpoint.base_url,
            "path": CHAT,
            "type": "chat",
            "streaming": True,
            # llama-server closes a connection after a stream without saying so, and the next request on it fails.
            "connectionReuse": "never" if step.label.rate <= MOST_CONNECTIONS_PER_S else "pooled",
            "useServerTokenCount": True,
            "timeout": round(step.timeout_s),
            **key,
        },
        "dataset": {"type": "file", "path": f"{step.name}.jsonl", "format": "mooncake_trace"},
        "phases": {"type": "fixed_schedule", "autoOffset": True, "failedRequestThreshold": MOST_FAILED},
        "tokenizer": {"name": TOKENIZER},
        "artifacts": {"dir": step.name, "summary": False, "records": ["jsonl"]},
        "serverMetrics": {"enabled": False},  # or it scrapes the endpoint's /metrics, and looks for Kubernetes
        "gpuTelemetry": {"enabled": False},  # or it tries local ports for a DCGM exporter
        "runtime": {"ui": "none", "workers": workers, "recordProcessors": math.ceil(workers / 4)},
    }
    return {"schemaVersion": "2.0", "benchmark": benchmark}
