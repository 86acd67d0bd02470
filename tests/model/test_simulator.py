"""The simulator against sums done by hand, queueing theory, and a server that takes one step at a time."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.plain_simulator import step_by_step
from planning.performance.calc.simulator import Requests, simulate
from planning.performance.calc.steps import Limits, Shape, StepTimes, saturation_per_s

FREE = StepTimes(0, 0, 0, 0, 0, 0, 0, 0, 0)
STEPS = StepTimes(0.01, 0.0003, 0.0001, 2e-7, 0.002, 0.00005, 3e-9, 0.004, 0.8)
ROOMY = Limits(1000, 10**6)


def requests(*rows):
    return Requests(*np.array(rows, dtype=float).T)


def poisson(per_s, outputs):
    arrival_s = np.random.default_rng(7).exponential(1 / per_s, len(outputs)).cumsum()
    return Requests(arrival_s, np.ones(len(outputs)), outputs)


@st.composite
def traffic(draw):
    row = st.tuples(st.floats(0, 0.3), st.integers(1, 400), st.integers(1, 60), st.integers(0, 400))
    gaps, *lengths = np.array(draw(st.lists(row, min_size=1, max_size=30)), dtype=float).T
    return Requests((gaps + 1e-4 * np.pi).cumsum(), *lengths)


limits = st.builds(Limits, st.integers(1, 12), st.integers(1, 600), st.none() | st.integers(50, 1500))


def test_one_request_takes_its_prefill_and_a_step_for_each_later_token():
    steps = FREE._replace(base_s=0.01, prompt_token_s=0.001, overhead_s=0.005)
    outcome = simulate(steps, ROOMY, requests((3, 100, 11)))
    assert (outcome.ttft_s[0], outcome.tpot_s[0], outcome.e2e_s[0]) == pytest.approx((0.115, 0.01, 0.215))


def test_a_prompt_above_the_token_budget_takes_several_steps():
    outcome = simulate(FREE._replace(base_s=1), Limits(8, 100), requests((0, 250, 1)))
    assert outcome.ttft_s[0] == 3
    assert np.isnan(outcome.tpot_s[0])


def test_cached_tokens_are_not_prefilled():
    outcome = simulate(FREE._replace(base_s=1, prompt_token_s=1), ROOMY, requests((0, 100, 1, 90)))
    assert outcome.ttft_s[0] == 11


def test_a_full_batch_makes_the_next_request_wait():
    outcome = simulate(FREE._replace(base_s=1), Limits(2, 100), requests(*[(0, 1, 5)] * 3))
    assert outcome.queue_s.tolist() == [0, 0, 5]


def test_when_memory_runs_out_the_newest_sequence_starts_again():
    outcome = simulate(FREE._replace(base_s=1), Limits(8, 100, 30), requests((0, 10, 10), (0, 10, 10)))
    # Both have five tokens when memory is full. The second gets its other five once the first has finished.
    assert (outcome.preemptions, outcome.e2e_s.tolist(), outcome.most_tokens) == (1, [10, 15], 30)


def test_users_of_a_closed_loop_send_when_their_last_request_ends():
    outcome = simulate(FREE._replace(base_s=1), ROOMY, requests(*[(0, 1, 4)] * 6), users=2)
    assert outcome.arrival_s.tolist() == [0, 0, 4, 4, 8, 8]


def test_gaps_between_tokens_show_the_stall_that_a_prompt_causes():
    steps = FREE._replace(base_s=0.01, prompt_token_s=0.001)
    outcome = simulate(steps, ROOMY, requests((0, 1, 51), (0.2, 990, 1)), gaps=True)
    assert np.quantile(outcome.itl_s, [0.5, 0.99]) == pytest.approx([0.01, 1], rel=0.02)


@pytest.mark.parametrize("mean_square", [1, 1.9], ids=["M/D/1", "M/G/1"])
def test_a_batch_of_one_waits_as_pollaczek_and_khinchine_say(mean_square):
    outputs = np.random.default_rng(1).geometric(0.1, 400_000) if mean_square > 1 else np.full(400_000, 10)
    outcome = simulate(FREE._replace(base_s=0.1), Limits(1, 100), poisson(0.7, outputs))
    assert outcome.queue_s.mean() == pytest.approx(0.7 * mean_square / (2 * (1 - 0.7)), rel=0.03)


def test_a_batch_of_two_waits_as_erlang_says():
    outputs = np.random.default_rng(1).geometric(0.001, 300_000)
    outcome = simulate(FREE._replace(base_s=0.001), Limits(2, 100), poisson(1.4, outputs))
    assert outcome.queue_s.mean() == pytest.approx(0.7**2 / (1 - 0.7**2), rel=0.03)


@pytest.mark.parametrize("bounds", [Limits(32, 8192), Limits(256, 300), Limits(256, 8192, 20_000)])
def test_an_overloaded_replica_serves_the_saturation_rate(bounds):
    rng = np.random.default_rng(2)
    flood = Requests(np.zeros(5000), rng.uniform(400, 600, 5000), rng.uniform(80, 120, 5000))
    served = 5000 / simulate(STEPS, bounds, flood).e2e_s.max()
    assert served == pytest.approx(saturation_per_s(STEPS, bounds, Shape(500, 100)), rel=0.06)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(traffic(), limits)
def test_jumping_over_steps_changes_nothing(sent, bounds):
    outcome, (ttft_s, e2e_s) = simulate(STEPS, bounds, sent), step_by_step(STEPS, bounds, sent)
    assert outcome.ttft_s == pytest.approx(ttft_s)
    assert outcome.e2e_s == pytest.approx(e2e_s)
    assert outcome.most_sequences <= bounds.max_batch


@settings(max_examples=60, deadline=None, derandomize=True)
@given(traffic(), limits)
def test_work_is_conserved(sent, bounds):
    outcome = simulate(FREE._replace(sequence_s=0.003, prompt_token_s=0.001), bounds, sent)
    fresh = np.maximum(sent.input_tokens - sent.cached_tokens, 1).sum()
    work_s = 0.001 * fresh + 0.003 * (sent.output_tokens - 1).sum()
    if not outcome.preemptions:
        assert outcome.busy_s == pytest.approx(work_s)
    # The server works exactly when a request is present.
    left_s = np.maximum.accumulate(sent.arrival_s + outcome.e2e_s)
    idle_s = np.maximum(0, sent.arrival_s[1:] - left_s[:-1]).sum()
    assert outcome.busy_s + idle_s == pytest.approx(left_s[-1] - sent.arrival_s[0])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(0.05, 1.1), st.floats(1.15, 3), st.integers(1, 64), st.integers(64, 4096))
def test_more_load_never_helps(load, more, max_batch, budget):
    rng, bounds = np.random.default_rng(3), Limits(max_batch, budget)
    unit_s, lengths = rng.exponential(size=3000).cumsum(), (rng.uniform(100, 900, 3000), rng.uniform(20, 180, 3000))
    per_s = load * saturation_per_s(STEPS, bounds, Shape(500, 100))
    light, heavy = (simulate(STEPS, bounds, Requests(unit_s / rate, *lengths)) for rate in (per_s, per_s * more))
    assert heavy.ttft_s.mean() >= light.ttft_s.mean()
    assert heavy.e2e_s.mean() >= light.e2e_s.mean()
