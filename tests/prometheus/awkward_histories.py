"""Histories that a count can get wrong. Each has a job of its own, and returns the requests that its scrapes saw."""

import numpy as np

from tests.prometheus import runtime_histories
from tests.prometheus.history import SCRAPES, T0, scrapes

LONG_AGO = T0 - 90_000
ALL = 10 * SCRAPES


def steady(history):
    history.pod("steady", started=LONG_AGO).vllm()
    return ALL


def on_the_edges(history):
    history.pod("on_the_edges", times=scrapes(offset_s=0)).vllm()
    return ALL


def scraped_every_five_minutes(history):
    history.pod("scraped_every_five_minutes", times=scrapes(offset_s=0)[::5]).vllm()
    return ALL


def scraped_every_ten_minutes(history):
    history.pod("scraped_every_ten_minutes", times=scrapes(offset_s=0)[::10]).vllm()
    return ALL


def identical_pods(history):
    for name in "abc":
        history.pod("identical_pods", name, started=LONG_AGO).vllm()
    return 3 * ALL


def _lives(history, job, lives, with_start_time):
    """Each life is (first minute, last minute, the work at its first scrape)."""
    for first, last, done in lives:
        times = scrapes(first, last)
        history.pod(job, times=times, done=done, started=times[0] - 30 if with_start_time else None).vllm()


def restart(history):
    _lives(history, "restart", [(-40, 62, 1000), (64, 205, 1)], True)
    return 10 * (62 + 116)


def restart_without_start_time(history):
    _lives(history, "restart_without_start_time", [(-40, 62, 1000), (62, 205, 1)], False)
    return ALL


def crash_loop_that_overtakes(history):
    lives = [(-40, 61, 1000), (61, 62, 1), (62, 64, 2), (64, 65, 4), (65, 67, 5), (67, 205, 7)]
    _lives(history, "crash_loop_that_overtakes", lives, True)
    return 10 * (61 + 1 + 3 + 4 + 6 + 7 + 112)


def even_crash_loop(history):
    _lives(history, "even_crash_loop", [(-40, 60, 1000), *((m, m + 2, 1) for m in range(60, 200, 2))], False)
    return ALL


def rolling_replacement(history):
    history.pod("rolling_replacement", "a", scrapes(-40, 93), started=LONG_AGO).vllm()
    history.pod("rolling_replacement", "b", scrapes(88), started=T0 + 80 * 60, done=1).vllm()
    return 10 * (93 + 92)


def short_lived_pods(history):
    history.pod("short_lived_pods", "a", scrapes(31, 38), started=T0 + 1800, done=2).vllm()
    history.pod("short_lived_pods", "b", scrapes(71, 74), done=1).vllm()
    history.pod("short_lived_pods", "c", scrapes(121, 122), done=3).vllm()
    return 10 * (8 + 3 + 3)


def started_just_before_a_piece(history):
    history.pod("started_just_before_a_piece", times=scrapes(66), started=T0 + 61 * 60, done=1).vllm()
    return 10 * 114


def short_gap(history):
    history.pod("short_gap", times=scrapes(without=(113, 125))).vllm()
    return ALL


def hour_gap(history):
    history.pod("hour_gap", times=scrapes(without=(60, 120)), started=LONG_AGO).vllm()
    return ALL


def gap_over_the_whole_middle(history):
    history.pod("gap_over_the_whole_middle", times=scrapes(without=(12, 171))).vllm()
    return ALL


def restart_in_a_gap(history):
    _lives(history, "restart_in_a_gap", [(-40, 60, 1000), (120, 205, 1)], True)
    return 10 * 120


def newly_scraped_old_process(history):
    history.pod("newly_scraped_old_process", times=scrapes(92), started=LONG_AGO, done=50_000).vllm()
    return 10 * 87


def label_added(history):
    history.pod("label_added", times=scrapes(-40, 92), started=LONG_AGO).vllm()
    history.pod("label_added", times=scrapes(92), started=LONG_AGO, done=1132, team="x").vllm()
    return ALL


def instance_renamed(history):
    history.pod("instance_renamed", "10.0.0.1", scrapes(-40, 47), done=7000).vllm()
    history.pod("instance_renamed", "by-name", scrapes(47), done=7087).vllm()
    return ALL


def young_pod_relabelled(history):
    history.pod("young_pod_relabelled", times=scrapes(50, 57), started=T0 + 2950, done=1).vllm()
    history.pod("young_pod_relabelled", times=scrapes(57), started=T0 + 2950, done=8, zone="b").vllm()
    return 10 * 130


def model_relabelled(history):
    history.pod("model_relabelled", times=scrapes(-40, 92)).vllm()
    history.pod("model_relabelled", times=scrapes(92), done=1132).vllm(model_name="renamed")
    return ALL


def prefix_changed(history):
    history.pod("prefix_changed", times=scrapes(-40, 92)).vllm()
    history.pod("prefix_changed", times=scrapes(92), done=1132).vllm("vllm_")
    return ALL


def prometheus_upgraded(history):
    history.pod("prometheus_upgraded", times=scrapes(-40, 92)).vllm(ttft={"0.5": 8, "1": 2})
    history.pod("prometheus_upgraded", times=scrapes(92), done=1132).vllm(ttft={"0.5": 8, "1.0": 2})
    return ALL


def bounds_changed(history):
    history.pod("bounds_changed", times=scrapes(-40, 92)).vllm()
    history.pod("bounds_changed", times=scrapes(92), done=1).vllm(ttft={"0.2": 0, "0.5": 8, "0.8": 2, "1.0": 0})
    return ALL


def bounds_changed_while_running(history):
    history.pod("bounds_changed_while_running", times=scrapes(-40, 92)).vllm()
    history.pod("bounds_changed_while_running", times=scrapes(92), done=1132).vllm(ttft={"0.5": 8, "0.8": 2})
    return ALL


def two_jobs(history):
    for job, offset_s in {"pods": 7.25, "services": 31.5}.items():
        times = scrapes(offset_s=offset_s, without=(40, 70) if job == "pods" else None)
        history.pod(job, times=times, instance="10.1.1.1:8000", case="two_jobs").vllm()
    return ALL


def ha_pair(history):
    for replica in "01":
        times = scrapes(offset_s=7 + 20 * int(replica))
        history.pod("ha_pair", times=times, started=LONG_AGO, prometheus_replica=replica).vllm()
    return ALL


def one_pod_at_two_addresses(history):
    for job in ("by_ip", "by_service"):
        history.pod(job, pod="p-0", case="one_pod_at_two_addresses", done=3000).vllm()
    return ALL


def prefill_and_decode(history):
    for role in ("prefill", "decode"):
        history.pod("prefill_and_decode", role, llm_d_ai_role=role).vllm()
    return ALL


def gateway_and_engine(history):
    runtime_histories.picker(history, "gateway_and_engine")
    history.pod("gateway_and_engine").vllm()
    return ALL


def two_runtimes_names(history):
    history.pod("two_runtimes_names").vllm().vllm("")
    return ALL


CASES = [
    *(steady, on_the_edges, identical_pods, restart, restart_without_start_time, crash_loop_that_overtakes),
    *(even_crash_loop, rolling_replacement, short_lived_pods, short_gap, hour_gap, gap_over_the_whole_middle),
    *(started_just_before_a_piece, scraped_every_five_minutes, scraped_every_ten_minutes),
    *(restart_in_a_gap, newly_scraped_old_process, label_added, instance_renamed, young_pod_relabelled),
    *(model_relabelled, prefix_changed, prometheus_upgraded, bounds_changed, bounds_changed_while_running),
    *(two_jobs, ha_pair, one_pod_at_two_addresses, prefill_and_decode, gateway_and_engine, two_runtimes_names),
]
BY_CASE_LABEL = ("two_jobs", "one_pod_at_two_addresses")


def add_others(history):
    """Cases that are not about the count of requests."""
    pod = history.pod("late_errors", times=scrapes(-40, 100), started=LONG_AGO).vllm()
    error = {"model_name": "m", "engine": "0", "finished_reason": "error"}
    pod.gauge("vllm:request_success_total", np.where(pod.times > T0 + 1000, 5, np.nan), **error)
    pod = history.pod("late_errors", times=scrapes(101), started=T0 + 6030, done=1).vllm()
    pod.gauge("vllm:request_success_total", np.where(pod.times > T0 + 9000, 6, np.nan), **error)
    pod = history.pod("fewer_errors", times=scrapes(-40, 62)).vllm().gauge("vllm:request_success_total", 9, **error)
    pod = history.pod("fewer_errors", times=scrapes(62), done=1).vllm()
    pod.gauge("vllm:request_success_total", np.where(pod.times > T0 + 4100, 1, np.nan), **error)

    pod = history.pod("hung_up").gauge("vllm:request_success_total", 50, finished_reason="stop")
    pod.gauge("vllm:generation_tokens_total", np.where(pod.times > T0 + 400, 13_010, 10_000))

    pod = history.pod("kv_renamed")
    pod.gauge("vllm:gpu_cache_usage_perc", np.where(pod.times < T0 + 7300, 0.4, np.nan))
    pod.gauge("vllm:kv_cache_usage_perc", np.where(pod.times > T0 + 3700, 0.4, np.nan))

    pod = history.pod("workers", times=scrapes(61, 65))
    pod.gauge("litellm_proxy_total_requests_metric_total", [1000, 10, 1005, 12], requested_model="w")
    pod = history.pod("one_counter_alternates").counter("vllm:generation_tokens_total", 2000)
    pod.gauge("vllm:request_success_total", pod.units * np.where(pod.units % 2, 10, 9.9), finished_reason="stop")

    pod = history.pod("backlog").vllm()
    pod.gauge("vllm:num_requests_waiting", np.where(pod.times > T0 + 3700, 500, 0), model_name="m", engine="0")

    for zone, engines in {"east": 3, "west": 1}.items():
        for number in range(engines):
            history.pod("zones", f"{zone}{number}", zone=zone).vllm()
    for name, rack in {"a": "r1", "b": "r1", "c": "r2"}.items():
        history.pod("racks", name, pod=f"racked-{name}").vllm()
        history.pod("racks_dcgm", name, rack=rack).gauge("DCGM_FI_DEV_POWER_USAGE", 300, exported_pod=f"racked-{name}")
    for rank in "01":
        history.pod("two_machines", rank).gauge("sglang:num_running_reqs", 10, model_name="big", tp_rank=rank)

    pod = history.pod("let_in_late", started=LONG_AGO).counter("vllm:generation_tokens_total", 2000)
    pod.gauge("vllm:prompt_tokens_total", np.where(pod.times > T0 + 3600, pod.units * 1000, np.nan))
    pod.gauge("vllm:e2e_request_latency_seconds", 1, quantile="0.5")
    history.pod("quotes").vllm(model_name='a"} or {b=~"\\.* ü')
