"""Load-test tables as people type them."""

import pytest

from capacity.errors import InputError
from tests.files.support import parse

HEADER = "input_tokens,output_tokens,rate"


def test_units_may_be_in_the_header_or_in_the_cells():
    header = "Input length (tokens),Output length (tokens),Rate (req/s),Achieved RPS,TTFT p95,TPOT p95 (ms)"

    found = parse(f"{header}\n1000,200,10,9.9,210 ms,18\n1000,200,20,19,1.5 s,0.04s\n")

    assert [(each.offered_rate, each.request_rate_achieved) for each in found.points] == [(10, 9.9), (20, 19)]
    assert [each.latency_s for each in found.points] == [
        {"ttft_p95": 0.21, "tpot_p95": 0.018},
        {"ttft_p95": 1.5, "tpot_p95": 0.04},
    ]
    assert found.warnings == []


@pytest.mark.parametrize(("column", "count"), [("completed", 570), ("errors", 30)])
def test_the_requests_sent_give_the_missing_count(column, count):
    (point,) = parse(f"{HEADER},num_requests,{column}\n1000,200,10,600,{count}\n").points

    assert (point.completed, point.failed) == (570, 30)


@pytest.mark.parametrize(
    ("columns", "cells", "warning"),
    [
        ("ttft_p95,tpot_p95_ms", "210,18", "ttft_p95 names no unit"),
        ("ttft_p95_ms,error_rate", "210,0.2", "Left out: error_rate."),
        ("ttft_p50_s,ttft_p95_ms", "80,210", "On line 2, the p50 of ttft is above its p95"),
    ],
)
def test_what_could_change_a_verdict_is_warned_about(columns, cells, warning):
    assert warning in parse(f"{HEADER},{columns}\n1000,200,10,{cells}\n").warnings[0]


def test_a_bare_rps_beside_users_could_be_offered_or_achieved():
    text = "input_tokens,output_tokens,users,RPS,ttft_p95_ms\n1000,200,8,3.1,210\n"
    with pytest.raises(InputError, match="RPS could be offered or achieved"):
        parse(text)

    (point,) = parse(text.replace("RPS", "achieved_rps")).points
    assert (point.offered_rate, point.offered_concurrency, point.request_rate_achieved) == (None, 8, 3.1)
