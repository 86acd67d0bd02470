"""Queries to one source."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import requests
from prometheus_api_client import PrometheusConnect
from urllib3 import Retry

from capacity.times import moment_at
from telemetry.calc.windows import WINDOW_S
from telemetry.fleet.models import Source
from telemetry.prometheus.calc.samples import Samples
from telemetry.prometheus.connection import NOT_PROMETHEUS, SourceError, session_for, unreachable

# A millisecond short, because a range holds its left edge in Prometheus 2 and not in 3.
WINDOW = f"[{WINDOW_S * 1000 - 1}ms]"
# Whole, raw and unshifted answers from Thanos and VictoriaMetrics. Other servers ignore these.
EXACT = {
    "partial_response": "false",
    "dedup": "true",
    "max_source_resolution": "0s",
    "deny_partial_response": 1,
    "nocache": 1,
}
RETRY = Retry(
    total=2,
    read=False,
    backoff_factor=0.3,
    status_forcelist=(429, 502),
    raise_on_status=False,
    respect_retry_after_header=False,
)


class Client:
    """Every method raises SourceError for an answer that is partial, or is not Prometheus's."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.samples = 0  # received so far
        self._api = PrometheusConnect(source.url, session=session_for(source), timeout=source.timeout_s, retry=RETRY)

    def test(self) -> None:
        """A real query, since a front page proves nothing."""
        self.labels_at("count(up)", time.time())

    def labels_at(self, query: str, time_s: float) -> list[dict[str, str]]:
        """The series that `query` gives at one time."""
        with self._asking():
            return [dict(item["metric"]) for item in self._api.custom_query(query, {"time": int(time_s), **EXACT})]

    def names(self, start_s: float, end_s: float) -> set[str]:
        """The metrics in a range, and perhaps some from the hours around it."""
        with self._asking():
            return set(self._api.get_label_values("__name__", {"start": start_s, "end": end_s, **EXACT}) or [])

    def series(self, selector: str, start_s: float, end_s: float) -> list[dict[str, str]]:
        with self._asking():
            found = self._api.get_series(moment_at(start_s), moment_at(end_s), {"match[]": selector, **EXACT})
            return [dict(labels) for labels in found or []]

    def at_edges(self, query: str, start_s: int, end_s: int) -> list[Samples]:
        """`query` at the end of each window."""
        with self._asking():
            first, last = moment_at(start_s + WINDOW_S), moment_at(end_s)
            found = self._parsed(self._api.custom_query_range(query, first, last, str(WINDOW_S), {**EXACT}))
        return [each.where((each.times_s > start_s) & (each.times_s <= end_s)) for each in found]

    def raw(self, selector: str, start_s: int, end_s: int) -> list[Samples]:
        """Every sample in (start, end]."""
        with self._asking():
            found = self._parsed(self._api.custom_query(f"{selector}[{end_s - start_s}s]", {"time": end_s, **EXACT}))
        return [kept for each in found if len((kept := each.where(each.times_s > start_s)).times_s)]

    def _parsed(self, result: list[dict[str, Any]]) -> list[Samples]:
        found = []
        for item in result:
            if points := item.get("values"):
                times_s, values = zip(*points, strict=True)
                each = Samples(dict(item["metric"]), np.array(times_s, dtype=float), np.array([*map(float, values)]))
                found.append(each.where(np.isfinite(each.values)))
                self.samples += len(points)
        return found

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except (requests.RequestException, UnicodeError) as error:
            raise unreachable(self.source, error) from None
        except (KeyError, TypeError, ValueError, AttributeError):
            raise SourceError(self.source, f"answered with {NOT_PROMETHEUS}.") from None
