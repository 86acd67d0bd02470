"""A scaling rule as a KEDA ScaledObject (keda.sh/v1alpha1). Label values are escaped for PromQL, and then by YAML."""

from collections.abc import Sequence
from typing import Any

import yaml

from planning.diagnosis.calc import hpa
from planning.diagnosis.calc.scaling import GUARDRAIL, Fleet, Policy
from telemetry.prometheus.calc.names import Labels, Runtime
from telemetry.prometheus.calc.parts import RANKS

# Series that differ only in these are copies: second scrape jobs, HA pairs, ranks, and totals beside their parts.
COPIES = ", ".join(["job", "service", "endpoint", "prometheus", "prometheus_replica", *RANKS])


def query_of(runtime: Runtime, signal: str, matches: Sequence[Labels]) -> str | None:
    """The signal's total over the replicas, which the autoscaler divides by its target for one."""
    quantity = "completed" if signal == "request_rate" else signal
    selectors = list(dict.fromkeys(runtime.query(quantity, match) or "" for match in matches))
    if not selectors or "" in selectors:
        return None
    if signal == "request_rate":
        return f"sum(max without ({COPIES}) ({' or '.join(f'rate({each}[2m])' for each in selectors)}))"
    once = f"max without ({COPIES}, priority) ({' or '.join(selectors)})"
    return f"sum(avg without (engine, dp_rank) ({once}))" if signal == "kv_use" else f"sum({once})"


def scaled_object(deployment: str, address: str, query: str, policy: Policy, fleet: Fleet) -> str:
    up = [_limit("Pods", hpa.UP_PODS), _limit("Percent", hpa.UP_PERCENT)]
    behaviour = {
        "scaleUp": {"stabilizationWindowSeconds": 0, "selectPolicy": "Max", "policies": up},
        "scaleDown": {"stabilizationWindowSeconds": hpa.DOWN_WINDOW_S, "policies": [_limit("Percent", 100)]},
    }
    threshold = f"{policy.target:f}".rstrip("0").rstrip(".")
    # An empty answer must be an error, which holds the fleet, and not 0, which shrinks it.
    metadata = {"serverAddress": address, "query": query, "threshold": threshold, "ignoreNullValues": "false"}
    guardrails = [
        {"type": kind, "metricType": "Utilization", "metadata": {"value": f"{GUARDRAIL * 100:.0f}"}}
        for kind in ("cpu", "memory")
    ]
    spec = {
        "scaleTargetRef": {"name": deployment},
        "minReplicaCount": fleet.fewest,
        "maxReplicaCount": fleet.most,
        "pollingInterval": hpa.SYNC_S,
        "advanced": {"horizontalPodAutoscalerConfig": {"behavior": behaviour}},
        "triggers": [{"type": "prometheus", "metricType": "AverageValue", "metadata": metadata}, *guardrails],
    }
    document = {
        "apiVersion": "keda.sh/v1alpha1",
        "kind": "ScaledObject",
        "metadata": {"name": deployment},
        "spec": spec,
    }
    return yaml.safe_dump(document, sort_keys=False, width=10**6)


def _limit(kind: str, value: int) -> dict[str, Any]:
    return {"type": kind, "value": value, "periodSeconds": hpa.SYNC_S}
