"""Each runtime's and exporter's metrics, with the repository, path and commit against which their names were checked.

The values are made up, and histograms have only a few bounds. Counters are given by their rise in a minute.
"""

import numpy as np

from tests.prometheus.history import T0, scrapes


def vllm(history):
    """vllm-project/vllm: vllm/v1/metrics/loggers.py (4bd749c), with two data-parallel engines.

    Admission rejections, the reasons for waiting and the finish reasons are from other projects' copies and notes.
    """
    pod = history.pod("vllm", started=T0 - 90_000.25, pod="chat-0", namespace="llm", version="v0.12.0")
    for engine in "01":
        own = {"model_name": "meta-llama/Llama-3.1-8B-Instruct", "engine": engine}
        for reason, each in {"stop": 6, "length": 2, "repetition": 1, "abort": 0, "error": 1}.items():
            pod.counter("vllm:request_success_total", each, finished_reason=reason, **own)
        pod.counter("vllm:prompt_tokens_total", 5000, **own).counter("vllm:generation_tokens_total", 1000, **own)
        pod.counter("vllm:prompt_tokens_by_source_total", 4000, source="local_compute", **own)
        pod.counter("vllm:prefix_cache_queries_total", 5000, **own).counter("vllm:prefix_cache_hits_total", 1000, **own)
        pod.counter("vllm:num_preemptions_total", 3, **own).counter("vllm:prompt_tokens_cached_total", 1000, **own)
        pod.histogram("vllm:time_to_first_token_seconds", {"0.1": 0, "0.25": 5, "0.5": 3, "0.75": 2}, 3, **own)
        pod.histogram("vllm:request_time_per_output_token_seconds", {"0.01": 0, "0.025": 10}, 0.2, **own)
        pod.histogram("vllm:inter_token_latency_seconds", {"0.01": 0, "0.025": 990}, 19.8, **own)
        pod.histogram("vllm:e2e_request_latency_seconds", {"2.0": 0, "2.5": 9, "60.0": 0, "+Inf": 1}, 90, **own)
        pod.histogram("vllm:request_queue_time_seconds", {"0.3": 10, "0.5": 0}, 0.02, **own)
        pod.histogram("vllm:request_prefill_time_seconds", {"0.3": 10}, 2, **own)
        pod.gauge("vllm:num_requests_running", 3, **own).gauge("vllm:num_requests_waiting", 1, **own)
        pod.gauge("vllm:num_requests_waiting_by_reason", 1, reason="capacity", **own)
        pod.gauge("vllm:kv_cache_usage_perc", 0.2 if engine == "0" else 0.6, **own)
        config = {"block_size": "16", "num_gpu_blocks": "1000", "enable_prefix_caching": "False"}
        pod.gauge("vllm:cache_config_info", 1, engine=engine, **config)
    pod.counter("vllm:admission_rejections_total", 2, model_name=own["model_name"], reason="max_num_queued_reqs")


def old_vllm(history):
    """vllm-project/vllm: vllm/engine/metrics.py (00c33e8), whose time per output token is observed for each token."""
    pod, own = history.pod("old_vllm"), {"model_name": "old"}
    pod.counter("vllm:request_success_total", 9, finished_reason="stop", **own)
    pod.counter("vllm:request_success_total", 1, finished_reason="abort", **own)
    pod.counter("vllm:prompt_tokens_total", 5000, **own).counter("vllm:generation_tokens_total", 1000, **own)
    pod.histogram("vllm:time_per_output_token_seconds", {"0.01": 0, "0.025": 990}, 19.8, **own)
    pod.gauge("vllm:gpu_cache_usage_perc", 0.4, **own).gauge("vllm:num_requests_running", 3, **own)


def sglang(history, job="sglang", prefix="sglang:"):
    """sgl-project/sglang: python/sglang/srt/observability/metrics_collector.py (00fe477) and http_request_metrics.py
    (110b6b7), with eight tensor-parallel ranks and priority scheduling.
    """
    pod, own = history.pod(job), {"model_name": "qwen"}
    for streaming, each in {"true": 7, "false": 3}.items():
        pod.counter(f"{prefix}num_requests_total", each, is_streaming=streaming, **own)
        pod.counter(f"{prefix}prompt_tokens_total", 500 * each, is_streaming=streaming, **own)
        pod.counter(f"{prefix}generation_tokens_total", 100 * each, is_streaming=streaming, **own)
    pod.counter(f"{prefix}num_aborted_requests_total", 1, **own)
    pod.counter(f"{prefix}http_requests_total", 13, endpoint="/v1/chat/completions", method="POST")
    pod.counter(f"{prefix}http_requests_total", 6, endpoint="/health", method="GET")
    for code, each in {"200": 11, "503": 2}.items():
        route = {"endpoint": "/v1/chat/completions", "method": "POST"}
        pod.counter(f"{prefix}http_responses_total", each, status_code=code, **route)
    for source, each in {"device": 700, "host": 300}.items():
        pod.counter(f"{prefix}cached_tokens_total", each, cache_source=source, **own)
    pod.histogram(f"{prefix}time_to_first_token_seconds", {"0.1": 0, "0.2": 4, "0.4": 6}, 3, is_streaming="true", **own)
    for rank in range(8):
        ranked = {"engine_type": "unified", "tp_rank": str(rank), "pp_rank": "0", **own}
        pod.gauge(f"{prefix}num_running_reqs", 10, **ranked).gauge(f"{prefix}token_usage", 0.4, **ranked)
        if rank < 2:
            pod.gauge(f"{prefix}num_running_reqs", 6, priority="1", **ranked)
            pod.histogram(f"{prefix}queue_time_seconds", {"0.0": 2, "0.001": 0, "0.005": 8}, 0.02, **ranked)


def old_sglang(history):
    """A 2024 copy of SGLang's metrics collector, which has no counter of requests."""
    pod, own = history.pod("old_sglang"), {"model_name": "old-qwen"}
    pod.counter("sglang:prompt_tokens_total", 5000, **own).counter("sglang:generation_tokens_total", 1000, **own)
    pod.histogram("sglang:e2e_request_latency_seconds", {"1.5": 0, "2.0": 10}, 18, **own)
    pod.histogram("sglang:time_per_output_token_seconds", {"0.015": 0, "0.02": 990}, 19, **own)


def tgi(history):
    """huggingface/text-generation-inference: docs/source/reference/metrics.md (53fdbe6) and router/src/infer/mod.rs
    (0581626).
    """
    pod = history.pod("tgi").counter("tgi_request_count", 26).counter("tgi_request_success", 10)
    pod.counter("tgi_request_failure", 2, err="overloaded").counter("tgi_request_failure", 1, err="validation")
    pod.histogram("tgi_request_duration", {"1.1223": 0, "1.6834": 5, "2.5251": 5}, 18)
    pod.histogram("tgi_request_input_length", {"409.6": 0, "819.2": 10}, 5000)
    pod.histogram("tgi_request_generated_tokens", {"81.92": 0, "102.4": 10}, 1000)
    pod.gauge("tgi_batch_current_size", 3).gauge("tgi_queue_size", 1)


def llama_cpp(history):
    """A scrape of llama-server, whose help texts say that it counts the cache apart."""
    pod = history.pod("llama_cpp").counter("llamacpp:prompt_tokens_total", 4000)
    pod.counter("llamacpp:prompt_tokens_cached_total", 1000)
    pod.counter("llamacpp:tokens_predicted_total", 1000).counter("llamacpp:n_decode_total", 400)
    pod.gauge("llamacpp:requests_processing", 3).gauge("llamacpp:requests_deferred", 1)


def triton(history):
    """triton-inference-server/server: docs/user_guide/metrics.md (056437f); NVIDIA/TensorRT-LLM:
    triton_backend/inflight_batcher_llm/src/custom_metrics_reporter/custom_metrics_reporter.cc (0d5352f).
    """
    pod, own = history.pod("triton"), {"model": "tensorrt_llm", "version": "1"}
    for model, each in {"ensemble": 10, "preprocessing": 13, "postprocessing": 1000}.items():
        pod.counter("nv_inference_request_success", each, model=model, version="1")
    for side, counts, total in [("input", {"100": 0, "500": 10}, 5000), ("output", {"50": 0, "100": 10}, 1000)]:
        pod.histogram(f"nv_llm_{side}_token_len", counts, total, response_metric_type=f"total_{side}_tokens", **own)
    pod.counter("nv_inference_request_success", 10, **own).counter("nv_inference_request_duration_us", 18e6, **own)
    for reason, each in {"REJECTED": 2, "CANCELED": 0, "BACKEND": 1, "OTHER": 0}.items():
        pod.counter("nv_inference_request_failure", each, reason=reason, **own)
    pod.histogram("nv_inference_first_response_histogram_ms", {"100": 0, "500": 10, "2000": 0}, 3000, **own)
    for kind, value in {"waiting": 1, "active": 3, "scheduled": 3, "context": 1, "max": 64}.items():
        pod.gauge("nv_trt_llm_request_metrics", value, request_type=kind, **own)
    for kind, value in {"used": 400, "max": 1000, "fraction": 0.4}.items():
        pod.gauge("nv_trt_llm_kv_cache_block_metrics", value, kv_cache_block_type=kind, **own)


def triton_vllm(history):
    """triton-inference-server/vllm_backend: README.md and src/utils/metrics.py (1e66a22)."""
    pod, own = history.pod("triton_vllm"), {"model": "vllm_model", "version": "1"}
    pod.counter("nv_inference_request_success", 10, **own).gauge("nv_inference_pending_request_count", 0, **own)
    pod.counter("vllm:prompt_tokens_total", 5000, **own).counter("vllm:generation_tokens_total", 1000, **own)
    pod.gauge("vllm:num_requests_running", 3, **own).gauge("vllm:gpu_cache_usage_perc", 0.4, **own)


def tensorrt_llm(history):
    """NVIDIA/TensorRT-LLM: tensorrt_llm/metrics/collector.py (045fe24), whose gauges are kept for each process."""
    pod, own = history.pod("tensorrt_llm"), {"model_name": "trt", "engine_type": "pytorch"}
    pod.counter("trtllm_request_success_total", 10, finished_reason="stop", **own)
    pod.counter("trtllm_request_error_total", 1, http_code="400", **own).counter(
        "trtllm_prompt_tokens_total", 5000, **own
    )
    pod.counter("trtllm_generation_tokens_total", 1000, **own)
    pod.gauge("trtllm_num_requests_running", 3, pid="7", **own)
    pod.histogram("trtllm_time_to_first_token_seconds", {"0.25": 0, "0.5": 10}, 3, **own)
    pod.histogram("trtllm_time_per_output_token_seconds", {"0.01": 0, "0.025": 10}, 0.2, **own)
    pod.gauge("trtllm_kv_cache_utilization", 0.4, dp_rank="0", pid="7", **own)


def nim(history):
    """DataDog/integrations-core: nvidia_nim/tests/fixtures/nim_metrics.txt (8b7db5d), a scrape of NIM.

    Another program has a metric of the same name.
    """
    pod, own = history.pod("nim"), {"model_name": "meta/llama3-8b-instruct"}
    pod.counter("request_success_total", 10, **own).counter("request_failure_total", 1, **own)
    pod.counter("request_finish_total", 11, finished_reason="stop", **own)
    pod.counter("prompt_tokens_total", 5000, **own).counter("generation_tokens_total", 1000, **own)
    pod.histogram("time_to_first_token_seconds", {"0.25": 0, "0.5": 10}, 3, **own)
    pod.histogram("time_per_output_token_seconds", {"0.01": 0, "0.025": 990}, 19.8, **own)
    pod.gauge("num_requests_running", 3, **own).gauge("gpu_cache_usage_perc", 0.4, **own)
    history.pod("nim", "checkout").counter("request_success_total", 999)


def dynamo(history, job="dynamo", has_deprecated=True):
    """ai-dynamo/dynamo: docs/observability/metrics.md (05a1bd6) and lib/bindings/python/src/dynamo/prometheus_names.py
    (01b8d65), behind a scrape job that has an `endpoint` label of its own. Of 10 requests in flight, 7 wait.
    """
    pod, own = history.pod(job, endpoint="http"), {"model": job}
    pod.gauge("dynamo_frontend_active_requests", 10, **own)
    pod.gauge("dynamo_frontend_stage_requests", 2, stage="preprocess")
    pod.gauge("dynamo_frontend_stage_requests", 5, stage="dispatch", phase="aggregated")
    if has_deprecated:
        pod.gauge("dynamo_frontend_inflight_requests", 10, **own).gauge("dynamo_frontend_queued_requests", 7, **own)
    route = {"exported_endpoint": "chat_completions", "request_type": "stream", **own}
    pod.counter("dynamo_frontend_requests_started_total", 13, **route)
    pod.counter("dynamo_frontend_requests_total", 10, status="success", **route)
    pod.counter("dynamo_frontend_requests_total", 2, status="error", error_type="overload", **route)
    pod.counter("dynamo_frontend_requests_total", 1, status="error", error_type="internal", **route)
    pod.counter("dynamo_frontend_model_rejection_total", 2, **own)
    pod.counter("dynamo_frontend_output_tokens_total", 1000, **own)
    pod.histogram("dynamo_frontend_input_sequence_tokens", {"0": 0, "820": 10}, 5000, **own)
    pod.histogram("dynamo_frontend_time_to_first_token_seconds", {"0": 0, "0.22": 0, "0.47": 10}, 3, **own)


def dynamo_workers(history):
    """The same docs: a decode worker's component is called backend. Both sides count the cached prompt."""
    for component in ("prefill", "backend"):
        pod, own = history.pod("dynamo_workers", component, dynamo_component=component), {"model_name": "w"}
        pod.counter("vllm:prompt_tokens_total", 5000, **own).counter("vllm:prompt_tokens_cached_total", 1000, **own)


def picker(history, job="picker", scheduled=11):
    """kubernetes-sigs/gateway-api-inference-extension: pkg/epp/metrics/metrics.go (003056f) and
    pkg/epp/util/error/error.go (1da0f0b). It counts a request once it is scheduled. llm-d reports each series twice.
    """
    pod, own = history.pod(job, "epp"), {"model_name": "m", "target_model_name": "m"}
    for prefix, more in {"inference_objective_": {}, "llm_d_epp_": {"priority": "0", "fairness_id": "x"}}.items():
        labels, lengths = own | more, "request_" if more else ""
        pod.counter(f"{prefix}request_total", scheduled, **labels)
        pod.counter(f"{prefix}request_error_total", 2, error_code="InferencePoolResourceExhausted", **labels)
        pod.counter(f"{prefix}request_error_total", 1, error_code="ModelServerError", **labels)
        pod.histogram(f"{prefix}request_duration_seconds", {"1.5": 0, "2": 10}, 18, **labels)
        pod.histogram(f"{prefix}request_ttft_seconds", {"0.2": 0, "0.4": 10}, 3, **labels)
        pod.histogram(f"{prefix}{lengths}input_tokens", {"256": 0, "512": 10}, 5000, **labels)
        pod.histogram(f"{prefix}{lengths}output_tokens", {"64": 0, "128": 10}, 1000, **labels)
    pod.gauge("inference_pool_ready_pods", 2, name="pool")
    pod.gauge("inference_extension_flow_control_queue_size", 5, priority="0")


def llm_d(history):
    """llm-d/llm-d-router: docs/metrics.md (011f482). Only the outcomes show the clients that hung up."""
    pod = history.pod("llm_d").gauge("llm_d_epp_ready_endpoints", 2, name="pool")
    pod.gauge("llm_d_epp_average_queue_size", 3.5, name="pool")
    for surface, running in {"chat_completions": 2, "messages": 1}.items():
        own = {"model_name": "d", "target_model_name": "d", "fairness_id": "x", "priority": "0", "api_surface": surface}
        pod.counter("llm_d_epp_request_total", 7, **own).gauge("llm_d_epp_request_running", running, **own)
        for outcome, each in {"completed": 5, "cancelled": 2}.items():
            pod.counter("llm_d_epp_request_outcome_total", each, outcome=outcome, **own)
        pod.counter("llm_d_epp_request_outcome_total", 1, outcome="rejected", reason="rejected-saturated", **own)
        pod.counter("llm_d_epp_request_error_total", 1, error_code="ResourceExhausted", **own)
        pod.histogram("llm_d_epp_request_duration_seconds", {"2.0": 5}, 9, **own)
        pod.histogram("llm_d_epp_request_input_tokens", {"512.0": 5}, 2500, **own)
        pod.histogram("llm_d_epp_request_output_tokens", {"128.0": 5}, 500, **own)
        pod.histogram("llm_d_epp_request_cached_tokens", {"128.0": 5}, 500, **own)


def litellm(history):
    """BerriAI/litellm: litellm/types/integrations/prometheus.py (00907c6). A second caller comes an hour in."""
    pod = history.pod("litellm", started=T0 - 90_000.75)
    own = {"requested_model": "gpt", "team": "search", "user_email": "someone@example.com", "hashed_api_key": "9f2c"}
    for code, each in {"200": 10, "429": 2, "500": 1}.items():
        pod.counter("litellm_proxy_total_requests_metric_total", each, status_code=code, **own)
        if code != "200":
            pod.counter("litellm_proxy_failed_requests_metric_total", each, exception_status=code, **own)
    pod.counter("litellm_input_tokens_metric_total", 5000, **own)
    pod.counter("litellm_output_tokens_metric_total", 1000, **own)
    pod.histogram("litellm_llm_api_time_to_first_token_metric", {"0.25": 0, "0.5": 10}, 3, **own)
    late = {**own, "team": "legal", "user_email": "another@example.com", "status_code": "200"}
    pod.gauge("litellm_proxy_total_requests_metric_total", np.where(pod.times > T0 + 3600, 7, np.nan), **late)


def images(history):
    pod = history.pod("images").counter("images_total", 10, status="ok").counter("images_total", 1, status="nsfw")
    pod.histogram("render_ms", {"1000": 0, "2000": 10}, 18_000)


def hardware(history):
    """NVIDIA/dcgm-exporter: etc/default-counters.csv (00d6d34); ROCm/device-metrics-exporter:
    docs/configuration/metricslist.md (0546fa2). node_exporter's and cAdvisor's names are not checked against a source.

    The GPU of the vLLM pod is listed once for each of four pods that share it. A second GPU is another team's.
    """
    exporter = history.pod("dcgm", pod="dcgm-exporter-x", namespace="gpu-operator", Hostname="node-1.example.com")
    for pod in ("chat-0", "other-1", "other-2", "other-3"):
        gpu = {
            "gpu": "0",
            "UUID": "GPU-0",
            "modelName": "NVIDIA H100",
            "exported_pod": pod,
            "exported_namespace": "llm",
        }
        readings = {"POWER_USAGE": 70, "GPU_UTIL": 80, "FB_USED": 60_000, "FB_FREE": 20_000, "GPU_TEMP": 61}
        for name, value in readings.items():
            exporter.gauge(f"DCGM_FI_DEV_{name}", value, **gpu)
        exporter.gauge("DCGM_FI_DEV_XID_ERRORS", np.where(exporter.times > T0 + 7200, 79, 0), **gpu)
    exporter.gauge("DCGM_FI_DEV_POWER_USAGE", 500, gpu="1", UUID="GPU-1", exported_pod="training")

    node = history.pod("node", instance="node-1:9100")
    for cpu, idle_s in {"0": 60, "1": 30}.items():
        node.counter("node_cpu_seconds_total", idle_s, cpu=cpu, mode="idle")
        node.counter("node_cpu_seconds_total", 60 - idle_s, cpu=cpu, mode="user")
    node.gauge("node_memory_MemTotal_bytes", 8e9).gauge("node_memory_MemAvailable_bytes", 2e9)
    node.counter("node_disk_io_time_seconds_total", 6, device="nvme0n1")
    node.counter("node_network_receive_bytes_total", 6000, device="eth0")
    node.counter("node_network_receive_bytes_total", 9e9, device="lo")
    node.counter("node_infiniband_port_data_received_bytes_total", 60_000, device="mlx5_0", port="1")

    kubelet = history.pod("kubelet", pod="chat-0", namespace="llm")
    kubelet.counter("container_cpu_usage_seconds_total", 90, container="vllm")
    kubelet.counter("container_cpu_usage_seconds_total", 90)  # the pod's total
    kubelet.counter("container_cpu_cfs_periods_total", 600, container="vllm")
    kubelet.counter("container_cpu_cfs_throttled_periods_total", 150, container="vllm")

    amd = history.pod("amd", hostname="mi300-1", rack="r7")
    for partition, watts in {"0": 400, "1": 0}.items():
        gpu = {"gpu_id": "0", "serial_number": "S1", "gpu_partition_id": partition}
        amd.gauge("amd_gpu_power_usage", watts, **gpu).gauge("amd_gpu_used_vram", 10_000, **gpu)
        amd.gauge("amd_gpu_total_vram", 40_000, **gpu).gauge("amd_gpu_health", 0, **gpu)
    amd.counter("amd_gpu_energy_consumed", 100 * 60e6, gpu_id="1", serial_number="S2")


def new_dcgm(history):
    """dcgm-exporter 4.9, as two other projects describe it. Two pods share a GPU from an hour in."""
    for name, first_min in {"early": -40, "late": 60}.items():
        history.pod(name, times=scrapes(first_min), pod=name).gauge("tgi_queue_size", 0)
        exporter = history.pod("new_dcgm", times=scrapes(first_min), hostname="node-9", UUID="GPU-9", exported_pod=name)
        readings = {"BOARD_POWER_WATTS": 300, "GPU_UTIL_RATIO": 0.8, "FB_USED_BYTES": 6e10, "FB_FREE_BYTES": 2e10}
        for field, value in (readings | {"GPU_TEMP_CELSIUS": 61, "SM_CLOCK_HERTZ": 1.98e9, "XID_ERROR": 79}).items():
            exporter.gauge(f"DCGM_FI_DEV_{field}", value)
        exporter.counter("DCGM_FI_DEV_GPU_THERMAL_THROTTLE_SECONDS_TOTAL", 6)


def opentelemetry(history, job, tokens, unit="_seconds"):
    """open-telemetry/semantic-conventions-genai: docs/gen-ai/gen-ai-metrics.md and gen-ai-token-metrics.md (34d265d).

    `tokens` is the older histogram's name, or None for the counters that replaced it.
    """
    pod, own = history.pod(job), {"gen_ai_request_model": job, "gen_ai_operation_name": "chat"}
    pod.histogram(f"gen_ai_server_request_duration{unit}", {"1.28": 0, "2.56": 10}, 18, **own)
    pod.histogram(f"gen_ai_server_request_duration{unit}", {"1.28": 1, "2.56": 0}, 1, error_type="_OTHER", **own)
    pod.histogram(f"gen_ai_server_time_to_first_token{unit}", {"0.25": 0, "0.5": 10}, 3, **own)
    for side, each in {"input": 5000, "output": 1000}.items():
        if tokens:
            pod.histogram(tokens, {"1024": 10}, each, gen_ai_token_type=side, **own)
        for kind in [] if tokens else ["text", "image"]:
            pod.counter(
                f"gen_ai_client_inference_usage_{side}_tokens_total", each / 2, gen_ai_token_modality=kind, **own
            )


def add_all(history):
    for add in (vllm, old_vllm, sglang, tgi, llama_cpp, triton, tensorrt_llm, nim, dynamo, picker, litellm):
        add(history)
    for add in (old_sglang, triton_vllm, dynamo_workers, llm_d, new_dcgm):
        add(history)
    dynamo(history, "new_dynamo", has_deprecated=False)
    sglang(history, "sglang_underscore", "sglang_")
    picker(history, "picker_as_documented", scheduled=13)
    opentelemetry(history, "otel", None)
    opentelemetry(history, "otel_without_units", "gen_ai_client_token_usage", unit="")
    opentelemetry(history, "envoy", "gen_ai_client_token_usage_token")
    images(history)
    hardware(history)
