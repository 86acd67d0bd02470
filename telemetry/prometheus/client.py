"""Queries to one source. An answer that is partial, or is not Prometheus's, is an error."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import requests
from prometheus_api_client import PrometheusConnect
from urllib3 import Retry

from capacity.errors import LoadlineError
from capacity.times import moment_at
from telemetry.calc.windows import WINDOW_S
from telemetry.fleet.models import Source
from telemetry.prometheus.calc.edges import Samples

TIMEOUT_S = 130


class SourceError(LoadlineError):
    pass


def selector(name: str, labels: Mapping[str, str]) -> str:
    """JSON's string escapes are also PromQL's, so a label value stays a value."""
    return (
        "{"
        + ",".join(
            f"{label}={json.dumps(value, ensure_ascii=False)}" for label, value in {"__name__": name, **labels}.items()
        )
        + "}"
    )


class Client:
    def __init__(self, source: Source) -> None:
        self.name = source.name
        session = requests.Session()
        session.hooks["response"].append(self._check)
        self.api = PrometheusConnect(source.url, session=session, timeout=TIMEOUT_S, retry=Retry(total=1))

    def at_edges(self, function: str, series: str, start_s: int, end_s: int) -> list[Samples]:
        """`function` over each window, at the window's end."""
        query = f"{function}({series}[{WINDOW_S}s])"
        return self._ask(
            self.api.custom_query_range, query, moment_at(start_s + WINDOW_S), moment_at(end_s), str(WINDOW_S)
        )

    def raw(self, series: str, start_s: int, end_s: int) -> list[Samples]:
        return self._ask(self.api.custom_query, f"{series}[{end_s - start_s}s]", {"time": end_s})

    def _ask(self, method: Any, *arguments: Any) -> list[Samples]:
        try:
            result = method(*arguments)
        except requests.RequestException as error:
            raise SourceError(f"The source {self.name} could not be reached ({type(error).__name__}).") from error
        return [
            Samples(item["metric"], *np.array(item["values"], dtype=float).T) for item in result if "values" in item
        ]

    def _check(self, response: requests.Response, **_: Any) -> None:
        try:
            body = response.json()
            problem = (
                body.get("error")
                or "; ".join(body.get("warnings", []))
                or (body["status"] != "success" and "a failure")
            )
        except (ValueError, KeyError, AttributeError):
            problem = "something that is not Prometheus's JSON, such as a login page"
        if problem:
            raise SourceError(f"The source {self.name} answered {response.status_code} with: {problem}")
