"""The whole chain on a real llama-server, with a real Prometheus scraping it: each prediction beside what was measured.

    ./run python -m benchmarks.proof [--repeats 3] [--minutes 22] [--pace 2.5]

It needs llama-server, prometheus, aiperf and cc on the path, and Linux. The server has the last core to itself, unless
there is only one. It is held to --pace times its quickest times, so that its limit stays the same on a shared host.
"""

import json
import os
import subprocess
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.proof_servers import (
    MODEL,
    SLOTS,
    Lengths,
    core_times_s,
    learn_pace,
    limit_per_s,
    llama_server,
    prometheus,
    send,
)
from tests.support.installation import Installation
from tests.support.servers import free_port

# From 32 uncached tokens on, llama.cpp has a quicker kernel. Every prompt is past that, as real ones are.
CHAT, OTHER = Lengths(96, 10, shared_words=8), Lengths(144, 6)
LIGHT = (0.2, 0.45)  # production's loads, as the share of the time for which one request at a time would keep it busy
HEAVY = (0.55, 0.62, 0.69, 0.76, 0.83, 0.9)  # the reference's, likewise
LIMIT = 5  # the target for the first token, in times that a whole request takes alone
# Of a repeat's minutes: each run of production, of the reference and of a trial, the test, and each candidate's test.
PRODUCTION, REFERENCE, TRIAL, TEST, CANDIDATE = 0.035, 0.035, 0.04, 0.26, 0.19
WINDOW_S, HOUR_S = 300, 3600
SETUP = """
sources: [{{name: prometheus, url: "{prometheus}"}}]
hardware: [{{name: core, kind: cpu, devices: 1, memory_gb: 4}}]
offers: [{{name: rented, hardware: core, per_hour: 0.05, lead_days: 7}}]
profiles: [{{name: cpu, model: {model}, hardware: core, runtime: llama.cpp, max_batch: {slots}}}]
pools: [{{name: chat, profile: cpu, offer: rented, replicas: 1}}]
classes:
  - {{name: chat, pool: chat, targets: [{target}]}}
  - {{name: scraped, source: prometheus, match: {{job: llama}}}}
"""
OTHER_SETUP = """
pools: [{{name: other, profile: cpu, offer: rented, replicas: 1}}]
classes:
  - {{name: other, pool: other, input_tokens: {0.input_tokens}, output_tokens: {0.output_tokens},
     expected_per_day: 1000, targets: [{1}]}}
"""


@dataclass
class Findings:
    """The repeats share one target, and one reference that owes nothing to Loadline: a single repeat's is too noisy."""

    alone_s: float = 0  # the time that a request takes by itself
    reference: dict[float, list[pd.DataFrame]] = field(default_factory=dict)  # the request logs at each rate
    rates: list[tuple[str, float | None]] = field(default_factory=list)  # Loadline's, and what each is from

    @property
    def limit_s(self) -> float:
        return round(LIMIT * self.alone_s, 2)

    def report(self) -> None:
        true_per_s = limit_per_s(self.reference, self.limit_s)
        repeats = [dict(zip(self.reference, logs, strict=True)) for logs in zip(*self.reference.values(), strict=True)]
        each = [limit_per_s({per_s: [log] for per_s, log in own.items()}, self.limit_s) for own in repeats]
        say(f"The reference puts the limit at {true_per_s:.2f}/s. Each repeat's alone: {np.round(each, 2).tolist()}.")
        for what, per_s in self.rates:
            say(f"   {what}: {against(per_s, true_per_s)}")


@dataclass
class Repeat:
    findings: Findings
    folder: Path
    pace: float
    minutes: float
    core: int
    port: int = field(default_factory=free_port)
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    answers: list[tuple[float, float]] = field(default_factory=list)  # when each ended, and its tokens

    def run(self) -> None:
        self.url, self.loadline = f"http://127.0.0.1:{self.port}", Installation(self.folder / "home")
        with prometheus(self.folder, self.port) as source:
            started_s = time.time()
            with self.serving(self.pace) as alone_s:
                self.findings.alone_s = self.findings.alone_s or alone_s
                self.apply(SETUP.format(prometheus=source, model=MODEL, slots=SLOTS, target=self.target))
                say(f"The target is {self.target}.")
                self.production()
                self.test()
                self.trials()
            with self.serving(2 * self.pace):
                self.gate("halved", "fail")
            with self.serving(self.pace):
                self.found("load-test, restored", self.gate("restored", "pass"))
            self.scraped(started_s)

    @property
    def target(self) -> str:
        return f"ttft p95 <= {self.findings.limit_s}s"

    @contextmanager
    def serving(self, pace: float) -> Iterator[float]:
        """Yields the time that a request takes alone."""
        with llama_server(self.folder.parent, pace, self.port, self.core) as self.server:
            alone_s = float(np.median([self.send(CHAT, 1, 0.001)["e2e_s"].mean() for _ in range(100)]))
            say(f"At a pace of {pace:g}, a request alone takes {1000 * alone_s:.0f} ms.")
            yield alone_s

    @contextmanager
    def timed(self, what: str) -> Iterator[None]:
        """A shared host changes a core's speed, and with it the true limit. This shows by how much."""
        before_s, answered = core_times_s(self.server), len(self.answers)
        yield
        ran_ms, waited_ms = 1000 * (core_times_s(self.server) - before_s) / max(1, len(self.answers) - answered)
        say(f"   In {what}, a request took {ran_ms:.1f} ms of the core, and waited {waited_ms:.1f} ms for it.")

    def production(self) -> None:
        """Loadline reads five-minute windows of whole days, so each load's log is repeated for an hour yesterday."""
        length_s, hours = 60 * self.minutes * PRODUCTION, []
        for hour, load in enumerate(LIGHT):
            log = self.logged(f"production-{hour}", CHAT, load / self.findings.alone_s, PRODUCTION)
            log = log.drop(columns="late_s")
            start_s = (time.time() // 86400 - 1) * 86400 + hour * HOUR_S - log["timestamp"].min()
            copies = [log.assign(timestamp=log["timestamp"] + start_s + at) for at in np.arange(0, HOUR_S, length_s)]
            hours.append(pd.concat(copies)[: round(HOUR_S * len(log) / length_s)])
        pd.concat(hours).to_csv(self.folder / "log.csv", index=False)
        self.loadline.json("import", self.folder / "log.csv", "--class", "chat")
        say(f"1. From production alone: {said(planned := self.planned('chat'))}")
        self.found("production alone", planned["replica_rate"])

    def test(self) -> None:
        """Between the two halves of the reference."""
        self.reference(HEAVY[::2])
        if result := self.load_test("baseline", TEST):
            planned = self.planned("chat")
            say(f"2. {steps_of(result)}\n   The plan now has {said(planned)}")
            self.found("the plan, from both", planned["replica_rate"])
        self.found("load-test", result["last_stable_rate"] if result else None)
        self.reference(HEAVY[1::2])

    def reference(self, loads: tuple[float, ...]) -> None:
        for load in loads:
            log = self.logged(f"reference-{load}", CHAT, per_s := load / self.findings.alone_s, REFERENCE)
            self.findings.reference.setdefault(per_s, []).append(log)

    def found(self, what: str, per_s: float | None) -> None:
        self.findings.rates.append((f"{self.folder.name}, {what}", per_s))

    def trials(self) -> None:
        self.apply(OTHER_SETUP.format(OTHER, self.target))
        planned = self.planned("other")
        say(f"3. For {OTHER.input_tokens} tokens in and {OTHER.output_tokens} out, it predicts {said(planned)}")
        for factor, expected in ((0.8, "hold"), (1.3, "miss")) if planned["replica_rate"] else ():
            log = self.logged(f"trial-{factor}", OTHER, factor * planned["replica_rate"], TRIAL)
            holds = log["ttft_s"].quantile(0.95) <= self.findings.limit_s and (log["status"] == "ok").mean() >= 0.95
            say(f"   At {factor} times the prediction: {mark('hold' if holds else 'miss', expected)}")
        self.apply("classes: [{name: other, archived: true}]\npools: [{name: other, archived: true}]")

    def gate(self, name: str, expected: str) -> float | None:
        """Returns the candidate's last stable rate."""
        if not (result := self.load_test(name, CANDIDATE, "--no-import")):
            return None
        done = self.loadline.run("check", self.folder / f"{name}.jsonl", "--profile", "cpu", "--json")
        outcome = {0: "pass", 3: "fail"}.get(done.returncode, "refusal")
        found = json.loads(done.stdout)["markdown"].split("**")[1] if done.stdout else done.stderr.strip()
        say(f"4. The server {name}. {steps_of(result)}\n   {found} {mark(outcome, expected)}")
        return result["last_stable_rate"]

    def scraped(self, started_s: float) -> None:
        """Over the whole five-minute windows of the repeat."""
        start_s, end_s = -(-started_s // WINDOW_S) * WINDOW_S, (time.time() - 15) // WINDOW_S * WINDOW_S
        if end_s > start_s:
            span = [text for flag, at in (("--from", start_s), ("--to", end_s)) for text in (flag, iso(at))]
            self.loadline.json("sync", *span)
            (seen,) = (own for own in self.loadline.json("summary", *span)["classes"] if own["name"] == "scraped")
            sent = sum(tokens for ended_s, tokens in self.answers if start_s <= ended_s < end_s)
            say(f"Through Prometheus, Loadline counts {seen['output_tokens']} tokens out. Clients got {sent:.0f}.")

    def load_test(self, name: str, share: float, *flags: str) -> dict[str, Any] | None:
        results = self.folder / f"{name}.jsonl"
        flags += ("--minutes", str(self.minutes * share), "--output", str(results), "--yes", "--json")
        with self.timed(f"the {name} test"):
            done = self.loadline.run("load-test", "chat", "--url", self.url, *flags)
            for record in map(json.loads, results.read_text().splitlines() if done.stdout else ()):
                tokens = record["metrics"].get("usage_completion_tokens", {"value": 0})["value"]
                self.answers.append((record["metadata"]["request_end_ns"] / 1e9, tokens))
        if not done.stdout:
            say(f"load-test failed: {done.stderr.splitlines()[-1]} MISS")
            return None
        return dict(json.loads(done.stdout))

    def logged(self, name: str, lengths: Lengths, per_s: float, share: float) -> pd.DataFrame:
        with self.timed(name):
            log = self.send(lengths, per_s, 60 * self.minutes * share)
            log.to_csv(self.folder / f"{name}.csv", index=False)
            tail_s, late_ms = log["ttft_s"].quantile(0.95), 1000 * log["late_s"].mean()
            say(f"   At {per_s:.2f}/s, ttft p95 is {tail_s:.2f} s in {len(log)} requests, sent {late_ms:.1f} ms late.")
            if failed := (log["status"] != "ok").sum():
                say(f"   {failed} of them failed.")
        return log

    def send(self, lengths: Lengths, per_s: float, length_s: float) -> pd.DataFrame:
        log = send(self.url, lengths, per_s, length_s, self.rng)
        answered = log[log["status"] == "ok"]
        self.answers += zip(answered["timestamp"] + answered["e2e_s"], answered["output_tokens"], strict=True)
        return log

    def apply(self, text: str) -> None:
        (self.folder / "setup.yaml").write_text(text)
        self.loadline.json("apply", self.folder / "setup.yaml")

    def planned(self, pool: str) -> dict[str, Any]:
        return dict(next(each for each in self.loadline.json("plan")["pools"] if each["name"] == pool))


def said(pool: dict[str, Any]) -> str:
    if pool["replica_rate"] is None:
        return "no rate."
    span = ", from {:.2f} to {:.2f}".format(*pool["replica_rate_range"]) if pool["replica_rate_range"] else ""
    return f"{pool['replica_rate']:.2f}/s ({pool['basis']}{span})."


def steps_of(result: dict[str, Any]) -> str:
    steps = ", ".join(
        f"{point['offered_rate']:.2f} {point['fails_on'] or 'held'} ({point.get('ttft_p95_s') or 0:.2f} s)"
        for point in result["points"]
    )
    late_ms = 1000 * max(point["client_delay_s"] for point in result["points"])
    found = f"load-test finds {result['last_stable_rate']}/s, and stops on {result['stopped']!r}"
    return f"{found}: {steps}. It sent {late_ms:.1f} ms late, on average in its worst step."


def against(per_s: float | None, true_per_s: float) -> str:
    if not per_s:
        return "no rate. MISS"
    error = per_s / true_per_s - 1
    return f"{per_s:.2f}/s, {error:+.0%}.{' MISS' if abs(error) > 0.1 else ''}"


def mark(outcome: str, expected: str) -> str:
    return (
        f"a {outcome}, as expected." if outcome == expected else f"a {outcome}, where a {expected} was expected. MISS"
    )


def iso(time_s: float) -> str:
    return str(pd.Timestamp(time_s, unit="s", tz="UTC").isoformat())


def say(text: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {text}", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--minutes", type=float, default=22, help="of traffic, in each repeat")
    parser.add_argument("--pace", type=float, default=2.5, help="1 leaves the server as it is, on a quiet machine")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave each repeat's data")
    options, findings = parser.parse_args(), Findings()
    *others, core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, others or [core])
    say(subprocess.run(["llama-server", "--version"], capture_output=True, text=True).stderr.splitlines()[0])
    with tempfile.TemporaryDirectory() as name:
        (kept := (options.keep or Path(name)).resolve()).mkdir(parents=True, exist_ok=True)
        learn_pace(kept, (CHAT, OTHER), core)
        for number in range(1, options.repeats + 1):
            say(f"== Repeat {number} ==")
            (folder := kept / f"repeat-{number}").mkdir()
            Repeat(findings, folder, options.pace, options.minutes, core).run()
            findings.report()


if __name__ == "__main__":
    main()
