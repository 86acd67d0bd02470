"""Queries to one source."""

import gc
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
            return self._parsed(
                self._api.custom_query_range(query, first, last, str(WINDOW_S), {**EXACT}), start_s, end_s
            )

    def raw(self, selector: str, start_s: int, end_s: int) -> list[Samples]:
        """Every sample in (start, end]."""
        with self._asking():
            query = f"{selector}[{end_s - start_s}s]"
            return self._parsed(self._api.custom_query(query, {"time": end_s, **EXACT}), start_s, end_s)

    def _parsed(self, result: list[dict[str, Any]], start_s: int, end_s: int) -> list[Samples]:
        """Series that have the same times share one array of them."""
        found: list[Samples] = []
        times: tuple[float, ...] = ()
        times_s = np.empty(0)
        for item in result:
            if not (points := item.get("values")):
                continue
            own_times, values = zip(*points, strict=True)
            if own_times != times:
                times, times_s = own_times, np.array(own_times, dtype=float)
            each = Samples(dict(item["metric"]), times_s, np.fromiter(map(float, values), float, len(values)))
            if times[0] <= start_s or times[-1] > end_s or not np.isfinite(each.values.sum()):
                each = each.where((times_s > start_s) & (times_s <= end_s) & np.isfinite(each.values))
            found += [each] if len(each.times_s) else []
            self.samples += len(points)
        return found

    @contextmanager
    def _asking(self) -> Iterator[None]:
        gc.disable()  # an answer is a million small lists with no cycles, and collecting among them costs a third
        try:
            yield
        except (requests.RequestException, UnicodeError) as error:
            raise unreachable(self.source, error) from None
        except (KeyError, TypeError, ValueError, AttributeError):
            raise SourceError(self.source, f"answered with {NOT_PROMETHEUS}.") from None
        finally:
            gc.enable()
