"""The proof's llama-server and Prometheus, and an application that sends them traffic without Loadline's help."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import requests
from platformdirs import user_cache_path

from tests.support.servers import Server, free_port

MODEL, LAYERS, SLOTS = "smollm2-tiny", 2, 4
TEMPLATE_TOKENS = 8
WORDS = ["red", "green", "water", "river", "north", "table", "house", "light", "food", "land", "tree", "book"]


@dataclass(frozen=True)
class Lengths:
    input_tokens: int
    output_tokens: int
    shared_words: int = 0


def model_file() -> Path:
    """Made once, in an environment of its own."""
    path = user_cache_path("loadline-proof", ensure_exists=True) / f"{MODEL}-{LAYERS}.gguf"
    if not path.exists():
        uv, script = Path(sys.executable).with_name("uv"), Path(__file__).with_name("proof_model.py")
        index = ["--default-index", os.environ["PIP_INDEX_URL"]] if "PIP_INDEX_URL" in os.environ else []
        packages = ["--no-project", "--isolated", "--with", "gguf", "--with", "huggingface_hub", *index]
        subprocess.run(
            [uv, "run", "--quiet", *packages, "python", "-P", script, f"{path}.part", str(LAYERS)], check=True
        )
        Path(f"{path}.part").rename(path)
    return path


def learn_pace(folder: Path, lengths: Sequence[Lengths], core: int) -> None:
    """Builds proof_pace.c in the folder, and lets it time the server's batches, from one request to a full one."""
    source = Path(__file__).with_name("proof_pace.c")
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", folder / "pace.so", "-ldl", "-lm"], check=True)
    with llama_server(folder, 0, port := free_port(), core):
        for each, per_s in product(lengths, (5, 10, 20)):
            send(f"http://127.0.0.1:{port}", each, per_s, 10, np.random.default_rng())


@contextmanager
def llama_server(pace_folder: Path, pace: float, port: int, core: int) -> Iterator[Server]:
    """Its main thread, which runs the model, is kept to the core, as it would be to a GPU.

    The clients and the threads that answer HTTP have the other cores. If there are none, it gives way to them.
    """
    flags = f"--host 127.0.0.1 --port {port} --offline --threads 1 --parallel {SLOTS} --ctx-size 2048 --cache-ram 0"
    flags += f" --threads-http 200 --metrics --alias {MODEL} --no-jinja --chat-template chatml --no-webui"
    command, url = ["llama-server", "-m", model_file(), *flags.split()], f"http://127.0.0.1:{port}/health"
    paced = {"LD_PRELOAD": str(pace_folder / "pace.so"), "PACE_TIMES": str(pace_folder / "times"), "PACE": str(pace)}
    with Server(command, port, lambda: requests.get(url, timeout=5).ok, env=os.environ | paced) as server:
        os.sched_setaffinity(server.process.pid, {core})
        os.setpriority(os.PRIO_PROCESS, server.process.pid, 19)
        yield server


def core_times_s(server: Server) -> np.ndarray:
    """How long its main thread has run, and how long it has waited for its core."""
    return np.array(Path(f"/proc/{server.process.pid}/schedstat").read_text().split()[:2], dtype=float) / 1e9


@contextmanager
def prometheus(folder: Path, scraped_port: int) -> Iterator[str]:
    job = {"job_name": "llama", "scrape_interval": "5s", "static_configs": [{"targets": [f"127.0.0.1:{scraped_port}"]}]}
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = ["prometheus", "--config.file=prometheus.yml", f"--web.listen-address=127.0.0.1:{port}"]
    with Server(command, port, lambda: requests.get(f"{url}/-/ready", timeout=5).ok, cwd=folder):
        yield url


def send(url: str, lengths: Lengths, per_s: float, length_s: float, rng: np.random.Generator) -> pd.DataFrame:
    """Random arrivals, with lengths that vary by a quarter. Returns the request log."""
    count, start_s = max(1, round(per_s * length_s)), time.time()
    with ThreadPoolExecutor(count) as threads:
        answers = []
        for due_s in np.sort(rng.uniform(0, length_s, count)):
            inputs, outputs = np.round(rng.uniform(0.567, 1.433, 2) * [lengths.input_tokens, lengths.output_tokens])
            own = rng.choice(WORDS, max(1, int(inputs) - TEMPLATE_TOKENS - lengths.shared_words))
            time.sleep(max(0, start_s + due_s - time.time()))
            prompt = " ".join([*["help"] * lengths.shared_words, *own])
            answers.append(threads.submit(_ask, url, prompt, int(outputs), start_s + due_s))
    return pd.DataFrame([answer.result() for answer in answers])


def limit_per_s(logs: dict[float, list[pd.DataFrame]], limit_s: float) -> float:
    """The rate at which a line through the logarithm of the first token's 95th percentile reaches the limit."""
    tails_s = [pd.concat(own)["ttft_s"].quantile(0.95) for own in logs.values()]
    slope, at_idle = np.polyfit(list(logs), np.log(tails_s), 1)
    return float((np.log(limit_s) - at_idle) / slope)


def _ask(url: str, prompt: str, output_tokens: int, due_s: float) -> dict[str, Any]:
    body = {"messages": [{"role": "user", "content": prompt}], "max_tokens": output_tokens, "ignore_eos": True}
    body |= {"stream": True, "stream_options": {"include_usage": True}}
    row: dict[str, Any] = {"timestamp": time.time(), "status": "error", "late_s": time.time() - due_s}
    chat = f"{url}/v1/chat/completions"
    with suppress(requests.RequestException), requests.post(chat, json=body, stream=True, timeout=300) as response:
        for event in (json.loads(line[6:]) for line in response.iter_lines(None) if line.startswith(b"data: {")):
            if event.get("choices") and event["choices"][0]["delta"].get("content"):
                row["e2e_s"] = time.time() - row["timestamp"]
                row.setdefault("ttft_s", row["e2e_s"])
            if (usage := event.get("usage")) and "ttft_s" in row:
                row |= {"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]}
                row |= {"cached_tokens": usage["prompt_tokens_details"]["cached_tokens"], "status": "ok"}
    return row
