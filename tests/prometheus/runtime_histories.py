"""Each runtime's and exporter's metrics, written out by hand from its own source or documentation.

Nothing here is taken from Loadline's tables. Counters are given by their rise in a minute.
"""

import numpy as np

from tests.prometheus.history import T0


def vllm(history):
    """vllm/v1/metrics/loggers.py, with two data-parallel engines."""
    pod = history.pod("vllm", started=T0 - 90_000.25, pod="chat-0", namespace="llm", version="v0.12.0")
    for engine in "01":
        own = {"model_name": "meta-llama/Llama-3.1-8B-Instruct", "engine": engine}
        for reason, each in {"stop": 6, "length": 2, "repetition": 1, "abort": 0, "error": 1}.items():
            pod.counter("vllm:request_success_total", each, finished_reason=reason, **own)
        pod.counter("vllm:prompt_tokens_total", 5000, **own).counter("vllm:generation_tokens_total", 1000, **own)
        pod.counter("vllm:prompt_tokens_by_source_total", 4000, source="local_compute", **own)
        pod.counter("vllm:prefix_cache_queries_total", 5000, **own).counter("vllm:prefix_cache_hits_total", 1000, **own)
        pod.counter("vllm:num_preemptions_total", 3, **own)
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
    """vllm/engine/metrics.py of 0.6.6, whose time per output token is observed for each token."""
    pod, own = history.pod("old_vllm"), {"model_name": "old"}
    pod.counter("vllm:request_success_total", 9, finished_reason="stop", **own)
    pod.counter("vllm:request_success_total", 1, finished_reason="abort", **own)
    pod.counter("vllm:prompt_tokens_total", 5000, **own).counter("vllm:generation_tokens_total", 1000, **own)
    pod.histogram("vllm:time_per_output_token_seconds", {"0.01": 0, "0.025": 990}, 19.8, **own)
    pod.gauge("vllm:gpu_cache_usage_perc", 0.4, **own).gauge("vllm:num_requests_running", 3, **own)


def sglang(history, job="sglang", prefix="sglang:"):
    """srt/observability/metrics_collector.py, with eight tensor-parallel ranks and priority scheduling."""
    pod, own = history.pod(job), {"model_name": "qwen"}
    for streaming, each in {"true": 7, "false": 3}.items():
        pod.counter(f"{prefix}num_requests_total", each, is_streaming=streaming, **own)
        pod.counter(f"{prefix}prompt_tokens_total", 500 * each, is_streaming=streaming, **own)
        pod.counter(f"{prefix}generation_tokens_total", 100 * each, is_streaming=streaming, **own)
    pod.counter(f"{prefix}num_aborted_requests_total", 1, **own)
    pod.counter(f"{prefix}http_requests_total", 13, endpoint="/v1/chat/completions", method="POST")
    pod.counter(f"{prefix}http_requests_total", 6, endpoint="/health", method="GET")
    for code, each in {"200": 11, "503": 2}.items():
        pod.counter(f"{prefix}http_responses_total", each, endpoint="/v1/chat/completions", status_code=code)
    pod.histogram(f"{prefix}time_to_first_token_seconds", {"0.1": 0, "0.2": 4, "0.4": 6}, 3, **own)
    for rank in range(8):
        ranked = {"engine_type": "unified", "tp_rank": str(rank), "pp_rank": "0", **own}
        pod.gauge(f"{prefix}num_running_reqs", 10, **ranked).gauge(f"{prefix}token_usage", 0.4, **ranked)
        if rank < 2:
            pod.gauge(f"{prefix}num_running_reqs", 6, priority="1", **ranked)
            pod.histogram(f"{prefix}queue_time_seconds", {"0.0": 2, "0.001": 0, "0.005": 8}, 0.02, **ranked)


def tgi(history):
    """router/src/server.rs"""
    pod = history.pod("tgi").counter("tgi_request_count", 26).counter("tgi_request_success", 10)
    pod.counter("tgi_request_failure", 2, err="overloaded").counter("tgi_request_failure", 1, err="validation")
    pod.histogram("tgi_request_duration", {"1.1223": 0, "1.6834": 5, "2.5251": 5}, 18)
    pod.histogram("tgi_request_input_length", {"409.6": 0, "819.2": 10}, 5000)
    pod.histogram("tgi_request_generated_tokens", {"81.92": 0, "102.4": 10}, 1000)
    pod.gauge("tgi_batch_current_size", 3).gauge("tgi_queue_size", 1)


def llama_cpp(history):
    """tools/server/README.md"""
    pod = history.pod("llama_cpp").counter("llamacpp:prompt_tokens_total", 5000)
    pod.counter("llamacpp:tokens_predicted_total", 1000).counter("llamacpp:n_decode_total", 400)
    pod.gauge("llamacpp:requests_processing", 3).gauge("llamacpp:requests_deferred", 1)


def triton(history):
    """docs/user_guide/metrics.md, with the TensorRT-LLM backend."""
    pod, own = history.pod("triton"), {"model": "tensorrt_llm", "version": "1"}
    pod.counter("nv_inference_request_success", 10, **own).counter("nv_inference_request_duration_us", 18e6, **own)
    for reason, each in {"REJECTED": 2, "CANCELED": 0, "BACKEND": 1, "OTHER": 0}.items():
        pod.counter("nv_inference_request_failure", each, reason=reason, **own)
    pod.histogram("nv_inference_first_response_histogram_ms", {"100": 0, "500": 10, "2000": 0}, 3000, **own)
    for kind, value in {"waiting": 1, "active": 3, "scheduled": 3, "context": 1, "max": 64}.items():
        pod.gauge("nv_trt_llm_request_metrics", value, request_type=kind, **own)
    for kind, value in {"used": 400, "max": 1000, "fraction": 0.4}.items():
        pod.gauge("nv_trt_llm_kv_cache_block_metrics", value, kv_cache_block_type=kind, **own)


def tensorrt_llm(history):
    """tensorrt_llm/metrics/collector.py"""
    pod, own = history.pod("tensorrt_llm"), {"model_name": "trt", "engine_type": "pytorch"}
    pod.counter("trtllm_request_success_total", 10, finished_reason="stop", **own)
    pod.counter("trtllm_request_error_total", 1, **own).counter("trtllm_prompt_tokens_total", 5000, **own)
    pod.counter("trtllm_generation_tokens_total", 1000, **own).gauge("trtllm_num_requests_running", 3, **own)
    pod.histogram("trtllm_time_to_first_token_seconds", {"0.25": 0, "0.5": 10}, 3, **own)
    pod.histogram("trtllm_time_per_output_token_seconds", {"0.01": 0, "0.025": 10}, 0.2, **own)
    pod.gauge("trtllm_kv_cache_utilization", 0.4, dp_rank="0", **own)


def nim(history):
    """The Observability page. Another program has a metric of the same name."""
    pod, own = history.pod("nim"), {"model_name": "meta/llama3-8b-instruct"}
    pod.counter("request_success_total", 10, **own).counter("request_failure_total", 1, **own)
    pod.counter("request_finish_total", 11, finished_reason="stop", **own)
    pod.counter("prompt_tokens_total", 5000, **own).counter("generation_tokens_total", 1000, **own)
    pod.histogram("time_to_first_token_seconds", {"0.25": 0, "0.5": 10}, 3, **own)
    pod.histogram("time_per_output_token_seconds", {"0.01": 0, "0.025": 990}, 19.8, **own)
    pod.gauge("num_requests_running", 3, **own).gauge("gpu_cache_usage_perc", 0.4, **own)
    history.pod("nim", "checkout").counter("request_success_total", 999)


def dynamo(history):
    """lib/llm/src/http/service/metrics.rs, behind a scrape job that has an `endpoint` label of its own."""
    pod, own = history.pod("dynamo", endpoint="http"), {"model": "dyn"}
    route = {"exported_endpoint": "chat_completions", "request_type": "stream", **own}
    pod.counter("dynamo_frontend_requests_started_total", 13, **route)
    pod.counter("dynamo_frontend_requests_total", 10, status="success", **route)
    pod.counter("dynamo_frontend_requests_total", 2, status="error", error_type="overload", **route)
    pod.counter("dynamo_frontend_requests_total", 1, status="error", error_type="internal", **route)
    pod.counter("dynamo_frontend_model_rejection_total", 2, **own)
    pod.counter("dynamo_frontend_output_tokens_total", 1000, **own).gauge("dynamo_frontend_inflight_requests", 3, **own)
    pod.histogram("dynamo_frontend_input_sequence_tokens", {"0": 0, "820": 10}, 5000, **own)
    pod.histogram("dynamo_frontend_time_to_first_token_seconds", {"0": 0, "0.22": 0, "0.47": 10}, 3, **own)


def picker(history, job="picker", scheduled=11):
    """pkg/epp/handlers/server.go counts a request once it is scheduled. llm-d reports each series twice."""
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


def litellm(history):
    """litellm/integrations/prometheus.py. A second caller makes a first request an hour in."""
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
    """The GPU of the vLLM pod is listed once for each of four pods that share it. A second GPU is another team's."""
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


def add_all(history):
    for add in (vllm, old_vllm, sglang, tgi, llama_cpp, triton, tensorrt_llm, nim, dynamo, picker, litellm):
        add(history)
    sglang(history, "sglang_underscore", "sglang_")
    picker(history, "picker_as_documented", scheduled=13)
    images(history)
    hardware(history)
