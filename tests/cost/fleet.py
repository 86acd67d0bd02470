"""A small fleet whose costs can be worked out by hand."""

from datetime import date, timedelta

from tests.support.product import apply, loadline

# A `gpu` replica holds 10 requests a second in target, and 20 flat out. A `cpu` replica holds 1.
SETUP = """
hardware:
  - {name: h100, kind: gpu, devices: 1, memory_gb: 80}
  - {name: xeon, kind: cpu, devices: 1, memory_gb: 128}
offers:
  - {name: gpu-rented, hardware: h100, per_hour: 5}
  - {name: cpu-rented, hardware: xeon, per_hour: 1}
profiles:
  - {name: gpu, model: llama-8b, hardware: h100, precision: bf16}
  - {name: cpu, model: llama-8b, hardware: xeon, precision: int8}
pools:
  - {name: main, profile: gpu, offer: gpu-rented, replicas: 5}
classes:
  - {name: chat, owner: Chat lead, pool: main, targets: [ttft p95 <= 1s], input_tokens: 1000, output_tokens: 200}
"""
POINTS = """profile,input_tokens,output_tokens,rate,request_rate_achieved,completed,failed,ttft_p95_s,e2e_mean_s
gpu,1000,200,5,5,3000,0,0.2,3
gpu,1000,200,10,10,6000,0,0.6,4
gpu,1000,200,20,20,12000,0,1.8,8
gpu,1000,200,30,21,12600,0,60,80
cpu,1000,200,1,1,600,0,0.9,20
cpu,1000,200,2,1.2,720,0,90,120
"""


def set_up(write, more="", *, timed=False):
    """Unless `timed`, the last column is left out, which spares the test the fitting of a model."""
    apply(SETUP)
    points = POINTS if timed else "\n".join(line.rpartition(",")[0] for line in POINTS.splitlines())
    loadline("import", write(points, "points.csv"))
    if more:
        apply(more)


def demand(write, by_hour, name="chat", days=30):
    """`by_hour(day, hour)` is the rate a second. The last day is 30 November 2026."""
    first = date(2026, 12, 1) - timedelta(days=days)
    rows = [
        f"{first + timedelta(days=day)}T{hour:02}:00,{by_hour(day, hour) * 3600:.0f}"
        for day in range(days)
        for hour in range(24)
    ]
    loadline("import", write("\n".join(["timestamp,value", *rows]), "demand.csv"), "--class", name)


def office_hours(day, hour):
    """30 a second for six hours and 10 for the rest, so the mean is 15."""
    return 30 if 9 <= hour < 15 else 10


def named(items, name, key="name"):
    return next(item for item in items if item[key] == name)
