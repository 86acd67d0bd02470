# The files in this folder are made up.
hardware:
  - {name: h100x8, kind: gpu, devices: 8, memory_gb: 80}
offers:
  - {name: h100-rented, hardware: h100x8, per_hour: 31.92, lead_days: 30}
  - {name: hosted-8b, model: llama-3.1-8b, per_million_input: 0.22, per_million_output: 0.22}
profiles:
  - {name: llama-8b-h100, model: llama-3.1-8b, hardware: h100x8, devices: 1, runtime: vllm 0.11.0}
pools:
  - {name: chat, profile: llama-8b-h100, offer: h100-rented, replicas: 16}
classes:
  - {name: chat, pool: chat, input_tokens: 1000, output_tokens: 200, targets: [ttft p95 <= 1s, tpot p95 <= 50ms]}
