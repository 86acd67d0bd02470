"""The replica rate from production alone. The truth is what the made-up server holds when it is really loaded."""

from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from planning.performance.calc.calibrating import calibrate
from planning.performance.calc.class_streams import Mixer, Part, Sample
from planning.performance.calc.learning import PoolLevels, learn
from planning.performance.calc.limits import StatedLimits
from planning.performance.calc.load_levels import Level
from planning.performance.calc.simulator import simulate
from planning.performance.calc.steps import Shape
from planning.performance.fits import model_of
from planning.performance.rates import replica_rate
from planning.performance.served_hours import whole_mix
from telemetry.calc.load_points import LoadPoint
from telemetry.calc.signals import State
from telemetry.fleet.models import Pool, Profile, Source
from telemetry.traffic.store import replace_readings
from tests.model.server import LIMITS, MIDNIGHT_S, STEPS, load_test, log, sent
from tests.support.product import apply, loadline

pytestmark = pytest.mark.django_db
SETUP = """
sources: [{name: prod, url: "http://127.0.0.1:9090"}]
hardware: [{name: box, devices: 1}]
profiles: [{name: gpu, model: own, hardware: box}, {name: other, model: own, hardware: box}]
pools: [{name: chat, profile: gpu, replicas: 1}]
classes: [{name: chat, pool: chat, targets: [tpot p95 <= 30ms]}]
"""
QUARTER_S = 900


@cache
def true_per_s(slowdown=1):
    rates = np.arange(1, 9, 0.25)
    paces_s = [np.percentile(simulate(STEPS.scaled(slowdown), LIMITS, sent(1000, 200, r)).tpot_s, 95) for r in rates]
    return np.interp(0.03, paces_s, rates)


def day_of(day, rates=(0.6, 1.8, 3), slowdown=1):
    """A quarter of an hour at each rate."""
    parts = [
        log(sent(1000, 200, per_s, round(per_s * (QUARTER_S - 1)), seed=day), STEPS.scaled(slowdown), day + at / 96)
        for at, per_s in enumerate(rates)
    ]
    return pd.concat(parts)


@pytest.fixture
def serve(write):
    apply(SETUP)

    def serve(*days):
        loadline("import", write(pd.concat(days).to_csv(index=False), "log.csv"), "--class", "chat")
        return rate()

    return serve


def rate(as_of=date(2026, 3, 9), profile="gpu"):
    return replica_rate(Profile.named(profile), whole_mix(Pool.objects.get(), as_of))


def report(releases, split_days=(), **values):
    first_s = int(MIDNIGHT_S)
    serving = {day: {"serving": "split"} for day in split_days}
    states = [
        State(first_s + 86400 * day + after_s, 300, values, {"release": release} | serving.get(day, {}))
        for day, release in enumerate(releases)
        for after_s in range(0, 3600, 300)
    ]
    replace_readings(Pool.objects.get(), Source.objects.get(), first_s, first_s + 86400 * len(releases), states)


def test_half_loaded_replicas_show_their_rate_and_busier_ones_narrow_it(serve):
    light = serve(day_of(0))
    assert (light.basis, light.at_least, light.per_s) == ("modelled", False, pytest.approx(true_per_s(), rel=0.15))
    assert light.range[0] < true_per_s() < light.range[1]
    assert "its batch limit or the end of its memory" in " ".join(light.assumptions)
    assert model_of(Profile.named("gpu")) is not None
    busier = serve(day_of(1, (2, 4, 5.5)))
    assert busier.per_s == pytest.approx(true_per_s(), rel=0.08)
    assert busier.range[1] / busier.range[0] < light.range[1] / light.range[0]
    assert rate(date(2026, 3, 3)) == light


def test_the_models_page_and_api_show_what_was_learned(serve, signed_in, api):
    found = serve(day_of(0))
    page = signed_in("viewer").get(reverse("profile-model", args=[Profile.named("gpu").pk])).text
    assert "What production has shown" in page
    report = api().get("/api/v1/profiles/gpu/model/").json()
    assert [level["per_s"] for level in report["production"]] == pytest.approx([0.6, 1.8, 3], rel=0.05)
    assert report["pools"][0]["rate"]["per_s"] == found.per_s


def test_one_slow_day_is_an_incident_and_two_of_the_last_three_are_a_change(serve):
    usual = serve(day_of(0), day_of(1), day_of(2))
    assert serve(day_of(3, slowdown=1.5)).per_s == pytest.approx(usual.per_s, rel=0.03)
    assert serve(day_of(4, slowdown=1.5)).per_s == pytest.approx(true_per_s(1.5), rel=0.12)


def test_an_overload_far_above_the_usual_load_does_not_cap_the_rate_at_the_usual(serve):
    assert serve(day_of(0, (0.6, 1.8, 3, 8.5))).per_s == pytest.approx(true_per_s(), rel=0.1)


def test_a_target_that_production_misses_under_load_overrules_the_load_test(serve, write):
    apply("classes: [{name: chat, targets: [ttft p95 <= 400ms], all_history: true}]")
    loadline("import", write(load_test(), "test.csv"), "--profile", "gpu")
    rows = day_of(0)
    rows.iloc[-round(3 * (QUARTER_S - 1)) :, -2:] += 0.5  # at 3 a second, requests wait outside the engine
    found = serve(rows)
    assert (found.basis, 1.8 < found.per_s < 3) == ("modelled", True)
    assert "Production has been seen to miss a target" in " ".join(found.warnings)
    assert "Production has been seen to miss a target" in " ".join(loadline("whatif", "chat")["warnings"])


def test_an_earlier_release_is_left_out(serve):
    report(["vllm 0.11.0", "vllm 0.11.0", "vllm 0.12.0"], replicas=1)
    found = serve(day_of(0, slowdown=1.5), day_of(1, slowdown=1.5), day_of(2))
    assert found.per_s == pytest.approx(true_per_s(), rel=0.15)


def test_load_is_shared_among_the_replicas_that_were_counted(serve):
    report(["vllm 0.11.0"], replicas=1)
    apply("pools: [{name: chat, replicas: 8, effective: 2020-01-01}]")
    assert serve(day_of(0)).per_s == pytest.approx(true_per_s(), rel=0.15)


def test_a_pool_that_moves_to_another_profile_leaves_its_evidence_behind(serve):
    before = serve(day_of(0))
    apply("pools: [{name: chat, profile: other, replicas: 4}]")
    assert (rate(profile="gpu").per_s, rate(profile="other").per_s) == (before.per_s, None)


def test_split_servers_that_prometheus_saw_are_not_extrapolated_as_one(serve, write):
    report(["vllm 0.11.0"] * 2, split_days=[1], replicas=1)
    found = serve(day_of(0), day_of(1, (0.6, 1.2, 1.8, 2.4)))
    assert (found.basis, found.at_least, found.per_s) == ("observed", True, pytest.approx(1.5, rel=0.02))
    assert "Separate servers" in found.assumptions[0]
    loadline("import", write(load_test(lengths=(300, 200)), "test.csv"), "--profile", "gpu")
    assert (rate().basis, model_of(Profile.named("gpu"))) == ("observed", None)


def test_servers_that_are_no_longer_split_are_modelled_again(serve):
    report(["vllm 0.11.0"] * 2, split_days=[0], replicas=1)
    assert serve(day_of(0, slowdown=1.5), day_of(1)).per_s == pytest.approx(true_per_s(), rel=0.15)


def test_a_corrected_model_name_keeps_what_production_showed_and_another_model_does_not(serve):
    before = serve(day_of(0))
    apply(SETUP.replace("model: own", "model: meant, all_history: true"))
    assert rate().per_s == before.per_s
    apply(SETUP.replace("model: own", "model: newer"))
    assert rate().per_s is None


def test_a_test_near_the_limit_is_not_rescaled_by_light_production_of_the_same_server():
    """Measured on one llama-server: each rate, with its time per token and its first token."""
    tested = [(11.2, 0.01466, 0.1049), (11.9, 0.01545, 0.1006), (12.21, 0.01778, 0.1228)]
    served, stated = [(2.96, 0.00468, 0.0476), (6.67, 0.00775, 0.0633)], StatedLimits(max_batch=4)
    lengths = {"mean_input_tokens": 92, "mean_output_tokens": 10}
    points = [
        LoadPoint(per_s, **lengths, completed=400, latency_s={"tpot_mean": pace_s, "ttft_mean": first_s})
        for per_s, pace_s, first_s in tested
    ]

    def slowdown(factor):
        slowed = [(per_s / factor, factor * pace_s, factor * first_s) for per_s, pace_s, first_s in served]
        levels = [
            Level(per_s, 92, 10, 0, 3600 * per_s, 12, pace_s, None, {"tpot_mean": pace_s, "ttft_mean": first_s})
            for per_s, pace_s, first_s in slowed
        ]
        traffic = Mixer([Part(Sample(), Shape(92, 10, 0.25, 0.25), 1, 1, "chat")])
        return learn([PoolLevels(levels, traffic)], points, calibrate(points, stated), (stated, None)).slowdown

    assert slowdown(1) == pytest.approx(1, abs=0.02)
    assert 1.4 < slowdown(2) <= 2


def test_only_a_model_that_may_have_experts_is_expected_to_slow_less_than_it_has(write):
    """Each of the first few requests costs more than the next, as when they wake new experts."""
    steps = STEPS._replace(root_s=0.002, prompt_token_s=0.00001)
    rows = [log(sent(1000, 200, per_s, round(per_s * 899)), steps, at / 96) for at, per_s in enumerate((0.3, 1, 2))]
    apply(SETUP)
    loadline("import", write(pd.concat(rows).to_csv(index=False), "log.csv"), "--class", "chat")
    rates = {}
    for model in ("llama-3.1-8b", "own", "gpt-oss-120b"):
        apply(SETUP.replace("model: own", f"model: {model}, all_history: true"))
        rates[model] = rate().per_s
    assert rates["llama-3.1-8b"] < rates["own"] <= rates["gpt-oss-120b"]
