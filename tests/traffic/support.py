"""Small logs and windows, stored through the real code."""

import io

import pandas as pd

from telemetry.calc.histogram import from_counts
from telemetry.calc.windows import PROMETHEUS, Tally, Window
from telemetry.fleet.models import Source, Workload
from telemetry.imports.importing import import_now
from telemetry.readers.document import Document
from telemetry.traffic.store import replace_windows

DAY = 1_772_409_600  # Monday 2 March 2026, 00:00 UTC
BOUNDS = [0.3, 0.5, 1, 5, 60, float("inf")]


def at(seconds):
    return pd.Timestamp(DAY + seconds, unit="s", tz="UTC").isoformat()


def log(seconds, **columns):
    """A request table with a row at each of these seconds from DAY."""
    rows = {"timestamp": [DAY + second for second in seconds], "input_tokens": 100, "output_tokens": 11}
    return pd.DataFrame(rows | columns).to_csv(index=False)


def load(*files, name="chat", **options):
    documents = [Document("file.csv", io.BytesIO(file.encode())) for file in files]
    return import_now(documents, {"class": name, **options}, title="a test")


def window(second, completed=100, **others):
    """A histogram is given as its count in each of BOUNDS, and its sum."""
    histograms = {name: from_counts(BOUNDS, *others.pop(name)) for name in ("ttft", "e2e", "queue") if name in others}
    counts = {"arrived": completed, "completed": completed, "failed": 0, "rejected": 0, "observed_s": 300} | others
    return Window(DAY + second, 300, PROMETHEUS, Tally(**counts, histograms=histograms))


def source():
    return Source.objects.get_or_create(name="prod", url="http://127.0.0.1:9")[0]


def scrape(windows, name="chat"):
    replace_windows(Workload.named(name), PROMETHEUS, windows[0].start_s, windows[-1].end_s, windows, source())
