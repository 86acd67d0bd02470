"""A model's shape from its Hugging Face config.json."""

from typing import Any

from planning.performance.calculator.calc.models import ModelShape, precision_named
from telemetry.readers.benchmarks.values import items, number, text
from telemetry.readers.document import Document

MAX_BYTES = 2**22
UNGATED = ("gpt2", "gpt_neox", "gptj", "gpt_bigcode", "opt", "bloom", "falcon", "phi", "starcoder2")


def read_config(document: Document) -> ModelShape:
    if document.size_bytes > MAX_BYTES or len(document.objects) != 1:
        raise document.refuse("it is not a config.json, which holds one JSON object of under 4 MB.")
    whole = document.objects[0]
    config = whole | whole["text_config"] if isinstance(whole.get("text_config"), dict) else whole
    width, layers = _size(config, "hidden_size", "n_embd"), _size(config, "num_hidden_layers", "n_layer")
    heads = _size(config, "num_attention_heads", "n_head")
    if not width or not heads or not 1 <= layers <= 10_000:
        raise document.refuse("it needs hidden_size, num_hidden_layers and num_attention_heads.")
    attention, kv_values = _attention(config, width, heads)
    all_feed, active_feed = _feed_forward(config, width, layers)
    embeddings = _size(config, "vocab_size") * width * (1 if config.get("tie_word_embeddings") else 2)
    shared = embeddings + layers * attention
    # Layers of linear attention keep a state of fixed size, which is left out.
    kinds = items(config, "layer_types")
    cached_layers = max(1, int(layers) - kinds.count("linear_attention") - kinds.count("mamba"))
    window = int(_size(config, "sliding_window"))
    return ModelShape(
        name=text(config, "model_type") or document.name,
        parameters_b=(shared + all_feed) / 1e9,
        active_b=(shared + active_feed) / 1e9,
        layers=cached_layers,
        kv_values=kv_values,
        window_layers=min(cached_layers, kinds.count("sliding_attention")) if window else 0,
        window=window,
        precision=_precision(config),
    )


def _size(config: dict[str, Any], *keys: str) -> float:
    return next((value for key in keys if (value := number(config, key)) and 1 <= value < 1e8), 0)


def _attention(config: dict[str, Any], width: float, heads: float) -> tuple[float, float]:
    """One layer's parameters, and the values that it caches for a token."""
    if latent := _size(config, "kv_lora_rank"):
        rope, plain, value = (_size(config, key) for key in ("qk_rope_head_dim", "qk_nope_head_dim", "v_head_dim"))
        rank, queries = _size(config, "q_lora_rank"), heads * (rope + plain)
        query = rank * (width + queries) if rank else width * queries
        return query + width * (latent + rope) + heads * (latent * (plain + value) + value * width), latent + rope
    head_size = _size(config, "head_dim") or width / heads
    kv_heads = _size(config, "num_key_value_heads") or (1 if config.get("multi_query") else heads)
    return 2 * width * head_size * (heads + kv_heads), 2 * kv_heads * head_size


def _feed_forward(config: dict[str, Any], width: float, layers: float) -> tuple[float, float]:
    """All its parameters, and those that one token uses."""
    matrices = 2 if config.get("model_type") in UNGATED else 3
    inner = _size(config, "intermediate_size", "n_inner", "ffn_dim") or 4 * width
    experts = _size(config, "num_local_experts", "n_routed_experts", "num_experts")
    dense_layers = min(layers, _size(config, "first_k_dense_replace")) if experts else layers
    expert = matrices * width * (_size(config, "moe_intermediate_size") or inner)
    common = _size(config, "n_shared_experts") * expert + matrices * width * _size(
        config, "shared_expert_intermediate_size"
    )
    always = dense_layers * matrices * width * inner + (layers - dense_layers) * common
    chosen = min(experts, _size(config, "num_experts_per_tok", "experts_per_token") or experts)
    return always + (layers - dense_layers) * experts * expert, always + (layers - dense_layers) * chosen * expert


def _precision(config: dict[str, Any]) -> str:
    quantised = config.get("quantization_config")
    groups = items(quantised, "config_groups")
    bits = number(quantised, "bits") or number(groups, 0, "weights", "num_bits")
    names = [f"{bits:g}bit" if bits else None, text(quantised, "quant_algo"), text(quantised, "quant_method")]
    names += [text(config, "torch_dtype"), text(config, "dtype")]
    return next((precision for name in names if (precision := precision_named(name or ""))), "bf16")
