"""The load-testing tools that are known, in the order in which they are tried."""

from telemetry.readers.benchmarks import inference_perf, vllm

READERS = {
    "inference-perf": inference_perf.read,
    "vllm bench serve": vllm.read,
}
