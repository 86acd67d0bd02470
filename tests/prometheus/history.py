"""Made-up scrapes for a real Prometheus, and ways to read them back through Loadline."""

import json

import numpy as np
import yaml

from capacity.times import moment_at
from tests.support.product import apply, loadline

T0 = 1772323200  # 1 March 2026
HOURS = 3
STEP_S = 60
SCRAPES = HOURS * 3600 // STEP_S  # of a process that is there throughout


def scrapes(first_min=-40, last_min=HOURS * 60 + 25, *, offset_s=7.25, without=None):
    """Scrape times in minutes from T0, and never on a window's edge unless asked."""
    minutes = np.arange(first_min, last_min)
    if without:
        minutes = minutes[(minutes < without[0]) | (minutes >= without[1])]
    return T0 + minutes * 60 + offset_s


class History:
    def __init__(self):
        self.series = {}

    def pod(self, job, name="a", times=None, *, started=None, done=1000, **labels):
        """A process that had `done` scrapes' worth of work behind it at its first scrape."""
        labels = {"job": job, "instance": f"{job}-{name}:8000", **labels}
        pod = Pod(self, {k: v for k, v in labels.items() if v}, scrapes() if times is None else times, done)
        if started is not None:
            pod.gauge("process_start_time_seconds", started)
        return pod

    def text(self):
        lines = []
        for (name, labels), samples in self.series.items():
            head = name + "{" + ",".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in labels) + "}"
            lines += [f"{head} {value} {time_s:.3f}" for time_s, value in sorted(samples)]
        return "\n".join([*lines, "# EOF\n"])


class Pod:
    def __init__(self, history, labels, times, done):
        self.history, self.labels, self.times = history, labels, times
        self.units = done + np.round((times - times[0]) / STEP_S)

    def gauge(self, name, values, /, **labels):
        key = name, tuple(sorted({**self.labels, **labels}.items()))
        samples = zip(self.times.tolist(), np.broadcast_to(values, self.times.shape).tolist(), strict=True)
        self.history.series.setdefault(key, []).extend(sample for sample in samples if sample[1] == sample[1])
        return self

    def counter(self, name, each, **labels):
        """It rises by `each` a minute."""
        return self.gauge(name, self.units * each, **labels)

    def histogram(self, name, counts, total, **labels):
        """`counts` holds each bound's own observations a minute, and `total` their sum."""
        counts = {**counts, "+Inf": counts.get("+Inf", 0)}
        for bound, cumulative in zip(counts, np.cumsum([*counts.values()]).tolist(), strict=True):
            self.counter(f"{name}_bucket", cumulative, le=bound, **labels)
        return self.counter(f"{name}_count", sum(counts.values()), **labels).counter(f"{name}_sum", total, **labels)

    def vllm(self, prefix="vllm:", ttft=None, **labels):
        """10 requests a minute, of 1,000 tokens in and 200 out."""
        labels = {"model_name": "m", "engine": "0", **labels}
        self.counter(f"{prefix}request_success_total", 10, finished_reason="stop", **labels)
        self.counter(f"{prefix}prompt_tokens_total", 10_000, **labels)
        self.counter(f"{prefix}generation_tokens_total", 2000, **labels)
        self.histogram(f"{prefix}time_to_first_token_seconds", ttft or {"0.1": 0, "0.5": 8, "1.0": 2}, 4, **labels)
        return self.gauge(f"{prefix}num_requests_running", 4, **labels)


def at(minute):
    return moment_at(T0 + minute * 60).isoformat()


def set_up(url, classes, *, pools=None, sources=None, **profile):
    """Each class has the match or the entry given, and by default a pool of its own name."""
    entries = [
        {"name": name, "source": "prod", "pool": name, **(given if "match" in given else {"match": given})}
        for name, given in classes.items()
    ]
    pools = {entry["name"]: {} for entry in entries if entry["pool"] == entry["name"]} | (pools or {})
    setup = {
        "sources": sources or [{"name": "prod", "url": url}],
        "hardware": [{"name": "h100x8", "devices": 8}],
        "profiles": [{"name": "gpu", "model": "m", "hardware": "h100x8", **profile}],
        "pools": [{"name": name, "profile": "gpu", "replicas": 1, **more} for name, more in pools.items()],
        "classes": entries,
    }
    apply(yaml.safe_dump(setup))


def sync(first_min=0, last_min=HOURS * 60):
    return loadline("sync", "--from", at(first_min), "--to", at(last_min))


def summaries(first_min=0, last_min=HOURS * 60):
    """The classes and the pools, by name."""
    found = loadline("summary", "--from", at(first_min), "--to", at(last_min))
    return tuple({each["name"]: each for each in found[kind]} for kind in ("classes", "pools"))
