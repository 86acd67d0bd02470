"""Importing and reconciling a FOCUS export of a million rows, as CSV, gzip and Parquet.

    ./run python -m benchmarks.billing [ROWS]

The baseline is pandas reading the same CSV whole and adding up one column as floats.
"""

import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

from tests.support.installation import Installation

SETUP = """
hardware: [{name: box, devices: 8}]
offers: [{name: rented, hardware: box, per_hour: 55.04}]
profiles: [{name: llama, model: llama-8b, hardware: box}]
pools: [{name: chat, profile: llama, offer: rented, replicas: 24}]
"""
BASELINE = "import sys, pandas; pandas.read_csv(sys.argv[1])['EffectiveCost'].sum()"
TO_PARQUET = "import sys, pyarrow.csv as c, pyarrow.parquet as p; p.write_table(c.read_csv(sys.argv[1]), sys.argv[2])"
ROW = {
    "BillingPeriodStart": "2026-11-01T00:00:00Z",
    "BillingPeriodEnd": "2026-12-01T00:00:00Z",
    "ChargePeriodStart": "{hour}:00:00Z",
    "ChargePeriodEnd": "{hour}:59:59Z",
    "BillingAccountId": "1234567890123",
    "ProviderName": "AWS",
    "BillingCurrency": "USD",
    "ChargeCategory": "Usage",
    "ChargeDescription": "$1.624 per On Demand Linux instance hour",
    "ServiceName": "Amazon Elastic Compute Cloud",
    "ResourceId": "arn:aws:ec2:us-east-1:1234567890123:instance/i-{resource:017x}",
    "Tags": '"{{""pool"": ""{pool}"", ""env"": ""prod""}}"',
    "ConsumedQuantity": "1.000000000000000",
    "ConsumedUnit": "Hours",
    "BilledCost": "{cost}",
    "EffectiveCost": "{cost}",
    **{f"x_Other{at}": "us-east-1a" for at in range(28)},  # for the 44 columns of a real export
}


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        hourly, distinct, parquet = folder / "hourly.csv", folder / "distinct.csv.gz", folder / "hourly.parquet"
        totals = {hourly: _write(hourly, rows, max(1, rows // 720)), distinct: _write(distinct, rows, rows)}
        subprocess.run([sys.executable, "-c", TO_PARQUET, hourly, parquet], check=True)
        print(f"{rows:,} rows, {hourly.stat().st_size / 1e6:.0f} MB as CSV")
        _measured(
            "baseline", subprocess.Popen([sys.executable, "-c", BASELINE, hourly], stdout=subprocess.PIPE, text=True)
        )
        (folder / "setup.yaml").write_text(SETUP)
        for path, total in (totals | {parquet: totals[hourly]}).items():
            site = Installation(folder / f"home-{path.name}")
            site.json("apply", folder / "setup.yaml")
            _measured(f"import {path.name}", site.start("import", path, stdout=subprocess.PIPE))
            printed = _measured("  then reconcile", site.start("invoices", "--json", stdout=subprocess.PIPE))
            assert Decimal(json.loads(printed)["months"][0]["effective"]) == round(total, 2)


def _measured(label: str, process: subprocess.Popen[str]) -> str:
    printed = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(f"{label:28} {usage.ru_utime + usage.ru_stime:6.1f} CPU s {usage.ru_maxrss / 1024:6.0f} MB", flush=True)
    return printed


def _write(path: Path, rows: int, resources: int) -> Decimal:
    rng, total, line = random.Random(6), Decimal(), ",".join(ROW.values()) + "\n"
    with gzip.open(path, "wt", 1) if path.suffix == ".gz" else path.open("w") as file:
        file.write(",".join(ROW) + "\n")
        for number in range(rows):
            (day, hour), resource = divmod(number * 720 // rows, 24), number % resources
            cost, pool = f"{rng.random() * 3:.11f}", "web" if resource % 10 else "chat"
            file.write(line.format(hour=f"2026-11-{day + 1:02}T{hour:02}", resource=resource, pool=pool, cost=cost))
            total += Decimal(cost)
    return total


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
