"""Histograms that merge, and percentiles that are honest about what they know."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from telemetry.calc.histogram import from_counts, merge, pack, unpack
from telemetry.calc.percentiles import describe, quantile, quantile_bounds, share_within

TTFT = [0.001, 0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 20, 40, np.inf]
COARSE = [0.1, 0.2, 0.4, 0.6, 0.8, 1, 2, 4, 6, 8, 10, 20, np.inf]


def bucketed(values, bounds=TTFT):
    counts = np.diff(np.searchsorted(np.sort(values), bounds, side="right"), prepend=0)
    return from_counts(bounds, counts, np.sum(values))


@pytest.mark.parametrize("q", [0.5, 0.95, 0.99])
def test_the_error_is_under_half_that_of_linear_interpolation(q):
    rng, errors = np.random.default_rng(1), []
    for scale in np.geomspace(0.05, 0.4, 20):
        values = rng.gamma(3, scale, 5000)
        shares = np.searchsorted(np.sort(values), TTFT[:-1], side="right") / len(values)
        estimates = np.array([quantile(bucketed(values), q), np.interp(q, shares, TTFT[:-1])])
        errors.append(np.abs(estimates / np.quantile(values, q) - 1))
    ours, linear = np.median(errors, axis=0)
    assert ours < linear / 2


@settings(max_examples=60, deadline=None)
@given(
    *[st.lists(st.floats(1e-4, 100), min_size=1, max_size=60)] * 2, st.sampled_from([0.5, 0.95]), st.floats(0.01, 50)
)
def test_the_truth_stays_inside_the_certain_range_when_bounds_differ(first, second, q, limit):
    merged, values = merge([bucketed(first), bucketed(second, COARSE)]), np.array(first + second)
    low, high = quantile_bounds(merged, q)
    assert low <= np.quantile(values, q, method="inverted_cdf") <= (high or np.inf)
    assert (estimate := quantile(merged, q)) is None or low * 0.999999 <= estimate <= high * 1.000001
    share = share_within(merged, limit)
    assert share.low <= share.estimate <= share.high
    assert share.low <= np.mean(values <= limit * (1 + 1e-8))
    assert np.mean(values <= limit * (1 - 1e-8)) <= share.high


def test_a_percentile_needs_enough_requests_and_keeps_its_range():
    found = describe(bucketed(np.linspace(0.3, 0.9, 99)))
    assert (found.p95 is None, found.p99, found.bounds["p99"]) == (False, None, (0.75, 1))
    assert describe(bucketed(np.linspace(0.3, 0.9, 100))).p99 is not None


def test_a_lone_bucket_is_read_around_its_mean():
    values = np.random.default_rng(2).normal(1.15, 0.03, 2000)
    assert quantile(bucketed(values), 0.95) == pytest.approx(np.quantile(values, 0.95), rel=0.03)


def test_a_target_on_a_bound_gives_an_exact_share():
    share = share_within(bucketed([0.3] * 8 + [0.6] * 2), 0.5)
    assert (share.low, share.estimate, share.high) == (0.8, 0.8, 0.8)


def test_histograms_survive_storage():
    stored = {"ttft": bucketed([0.3, 99]), "queue": bucketed([0, 0.2]), "e2e": bucketed([])}
    loaded = unpack(pack(stored))
    assert [(h.buckets.tolist(), h.total) for h in loaded.values()] == [
        (h.buckets.tolist(), h.total) for h in stored.values()
    ]
