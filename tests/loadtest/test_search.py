import pytest

from planning.loadtest.calc.search import next_rate
from planning.performance.calc.verdicts import Judged, judge
from telemetry.calc.load_points import LoadPoint
from telemetry.calc.targets import parse_targets


def tail_s(per_s):
    """A queue's, which reaches 1 s at 10 requests a second."""
    return 4 / (14 - per_s)


@pytest.mark.parametrize("first_per_s", [4, 7, 9.5, 10.3, 12])
def test_the_latencies_lead_to_the_limit_when_the_fit_is_no_help(first_per_s):
    rates = [first_per_s]
    for _ in range(5):
        points = [LoadPoint(offered_rate=each, latency_s={"ttft_p95": tail_s(min(each, 13.9))}) for each in rates]
        steps = judge(sorted(points, key=lambda point: point.offered_rate), parse_targets(["ttft p95 <= 1s"]))
        held = [each for each in rates if each <= 10]
        rates += filter(None, [next_rate(steps, max(held, default=min(rates) / 2), alone_s=0.1)])
    assert max(each for each in rates if each <= 10) >= 9.5
    assert min(rates[:-1]) >= min(first_per_s, 6)
    assert min(rates) <= 7.5  # one step shows the curve below the limit


def test_near_misses_with_no_trend_are_followed_by_a_load_near_them():
    steps = [Judged(LoadPoint(offered_rate=per_s), per_s, "ttft", [], 0.03) for per_s in (12, 11, 10)]
    assert 8 <= next_rate(steps, fitted_per_s=5, alone_s=0.1) < 10


def test_a_miss_under_a_load_that_held_is_run_again_once():
    ran = [(10, None), (10.4, "ttft"), (5, "ttft")]
    steps = [Judged(LoadPoint(offered_rate=per_s), per_s, fails, [], 0.1 if fails else -0.1) for per_s, fails in ran]
    assert next_rate(steps, fitted_per_s=10, alone_s=0.1) == 5
    assert next_rate([*steps, steps[-1]], fitted_per_s=10, alone_s=0.1) < 5
