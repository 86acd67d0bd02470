"""How far the sizing calculator's time per token is from measured ones: `python -m benchmarks.calculator DATA`.

The baseline is the usual rule of thumb: the bytes of the active weights over the memory's bandwidth.
"""

import csv
import math
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from planning.performance.calculator.calc.devices import listed_device
from planning.performance.calculator.calc.models import model_named, precision_of
from planning.performance.calculator.calc.replica import SPEED_ERROR, Replica
from telemetry.readers import recognise
from telemetry.readers.document import opened
from telemetry.readers.records import Benchmark, ReadOptions

Case = tuple[Replica | None, float, float, float, float]  # concurrency, input tokens, output tokens, measured TPOT


def replica_of(name: str, precision: str, hardware: str, devices: int = 1) -> Replica | None:
    model, device = model_named(name)[0], listed_device(hardware)
    return Replica(model, precision_of(precision, name, model)[0], device, devices) if model and device else None


def one_stream(data: Path) -> Iterator[Case]:
    for path in sorted((data / "benchmarks/sparecores-vllm").glob("*.jsonl")):
        with opened(path) as document:
            parsed = recognise.read(document, ReadOptions())
        assert isinstance(parsed, Benchmark)
        point = parsed.points[0]
        replica = replica_of("llama-3.1-8b", "bf16", path.stem)
        yield replica, 1, point.input_tokens or 0, point.output_tokens or 0, point.latency_s["tpot_mean"]


def batched(data: Path) -> Iterator[Case]:
    profiles = {row["profile"]: row for row in csv.DictReader((data / "silicon/profiles.csv").read_text().splitlines())}
    for row in csv.DictReader((data / "silicon/points.csv").read_text().splitlines()):
        profile = profiles[row["profile"]]
        devices = math.prod(int(float(profile[key] or 1)) or 1 for key in ("tp_size", "pp_size", "attention_dp_size"))
        replica = replica_of(profile["model_path"], profile["precision"], profile["system"], devices)
        running, prompt, answer = (float(row[key]) for key in ("concurrency", "input_tokens", "output_tokens"))
        yield replica, running, prompt, answer, float(row["tpot_mean_s"])


def report(title: str, cases: list[Case]) -> None:
    ratios: dict[str, list[float]] = {"calculator": [], "rule of thumb": []}
    for replica, running, prompt, answer, measured_s in cases:
        if replica:
            pace_s = replica.step_s(running, prompt + answer / 2) + (running - 1) * replica.prompt_s(prompt) / answer
            active_bytes = replica.weight_bytes * replica.model.active_b / replica.model.parameters_b
            ratios["calculator"].append(pace_s / measured_s)
            ratios["rule of thumb"].append(
                active_bytes / (replica.device.bandwidth_gb_s * 1e9 * replica.devices) / measured_s
            )
    for method, values in ratios.items():
        errors, within = np.abs(np.array(values) - 1), np.abs(np.log(values)) <= np.log(SPEED_ERROR)
        print(
            f"{title}, {method}: {len(values)} of {len(cases)} points, median error {np.median(errors):.0%}, "
            f"median ratio {np.median(values):.2f}, {within.mean():.0%} within a factor of {SPEED_ERROR}"
        )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    report("One stream", list(one_stream(folder)))
    report("Batched", list(batched(folder)))
