"""docs/example-llama.md says what Loadline says."""

import re
from decimal import Decimal
from pathlib import Path

import pytest

from tests.cost.fleet import named
from tests.support.product import apply, loadline, shared

PAGE = (Path(__file__).parents[2] / "docs" / "example-llama.md").read_text()
SWEEPS = {
    "h100": "gcp-a3-highgpu-1g-h100",
    "a100": "gcp-a2-ultragpu-1g-a100-80gb",
    "a10g": "aws-g5.16xlarge-a10g",
    "l4": "gcp-g2-standard-16-l4",
    "xeon-64": "aws-c8i.16xlarge-xeon",
    "xeon-32": "gcp-c4-standard-32-xeon",
    "graviton": "aws-m9g.12xlarge-graviton",
}


def test_the_tables_of_the_worked_example(db):
    apply(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
    for profile, name in SWEEPS.items():
        loadline("import", shared(f"benchmarks/sparecores-vllm/{name}.jsonl"), "--profile", profile)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in re.findall(r"^\| [a-z].*", PAGE, re.MULTILINE)]
    for workload, printed in (("chat", rows[:10]), ("summaries", rows[10:])):
        options = loadline("compare", workload)["options"]
        assert len(options) == len(printed)
        for offer, rate, machines, cost, verdict in printed:
            found = named(options, offer, "offer")
            assert (found["replica_rate"] or 0) == pytest.approx(float(rate or 0), abs=0.005)
            assert found["nodes"] == (int(machines) if machines else None)
            assert Decimal(found["monthly_cost"] or 0) == Decimal(cost.replace(",", "") or 0)
            assert verdict in (found["reason"] or "holds").lower()
    chosen = named(loadline("placement")["classes"], "summaries")["chosen"]
    assert (chosen["name"], chosen["added_cost"]) == ("l4", "279.15")
