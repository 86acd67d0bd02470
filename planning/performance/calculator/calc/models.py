"""What a model needs in memory. The shapes are those of each publisher's config.json and model card."""

import re
from dataclasses import dataclass, replace

from capacity.display.units import number

# Bytes for each parameter. The narrow ones include their scales, and the layers that are kept wider.
PRECISIONS = {
    "fp32": 4.0,
    "bf16": 2.0,
    "fp16": 2.0,
    "fp8": 1.05,
    "int8": 1.07,
    "q6": 0.83,
    "q5": 0.72,
    "int4": 0.62,
    "fp4": 0.57,
    "q3": 0.5,
}
SPELLINGS = {
    "fp4": "fp4",
    "int4": "int4|q4|w4|4.?bit|awq|gptq|nf4",
    "fp8": "fp8|float8",
    "int8": "int8|q8|w8|8.?bit",
    "q6": "q6",
    "q5": "q5",
    "q3": "q3",
    "bf16": "bf16|bfloat16",
    "fp16": "fp16|f16|float16|half",
    "fp32": "fp32|f32|float32",
}
KV_BYTES = 2  # for each value: runtimes keep the cache in 16 bits unless told otherwise
SIZE = re.compile(r"(?<![a-z\d.])(\d{1,4}(?:\.\d{1,3})?)([bm])(?![a-z])")
ACTIVE = re.compile(r"(?<![a-z\d])a(\d{1,4}(?:\.\d{1,3})?)b(?![a-z])")


@dataclass(frozen=True)
class ModelShape:
    name: str
    parameters_b: float
    active_b: float  # used for each token: fewer in a mixture of experts
    layers: int
    kv_values: float  # cached for each token in each layer
    window_layers: int = 0  # those that keep only the last `window` tokens
    window: int = 0
    precision: str = "bf16"  # as published

    def kv_bytes(self, context_tokens: float) -> float:
        """The cache of one sequence."""
        kept = (self.layers - self.window_layers) * context_tokens + self.window_layers * min(
            context_tokens, self.window
        )
        return kept * self.kv_values * KV_BYTES

    def weight_bytes(self, precision: str) -> float:
        return self.parameters_b * 1e9 * PRECISIONS[precision]


def _dense(name: str, billions: float, layers: int, kv_heads: int, head_size: int = 128) -> ModelShape:
    return ModelShape(name, billions, billions, layers, 2 * kv_heads * head_size)


# Within a family, the model that a short name such as llama-8b means comes first.
MODELS = [
    _dense("llama-3.2-1b", 1.24, 16, 8, 64),
    _dense("llama-3.2-3b", 3.21, 28, 8),
    _dense("llama-3.1-8b", 8.03, 32, 8),
    _dense("llama-3.3-70b", 70.6, 80, 8),
    _dense("llama-3.1-405b", 405.9, 126, 8),
    _dense("llama-2-7b", 6.74, 32, 32),
    _dense("llama-2-13b", 13.0, 40, 40),
    _dense("mistral-7b", 7.25, 32, 8),
    _dense("mistral-small-24b", 23.6, 40, 8),
    ModelShape("mixtral-8x7b", 46.7, 12.9, 32, 2048),
    ModelShape("mixtral-8x22b", 141, 39, 56, 2048),
    _dense("qwen3-4b", 4.02, 36, 8),
    _dense("qwen3-8b", 8.19, 36, 8),
    _dense("qwen3-14b", 14.8, 40, 8),
    _dense("qwen3-32b", 32.8, 64, 8),
    ModelShape("qwen3-30b-a3b", 30.5, 3.3, 48, 1024),
    ModelShape("qwen3-235b-a22b", 235, 22, 94, 1024),
    _dense("qwen2.5-0.5b", 0.49, 24, 2, 64),
    _dense("qwen2.5-3b", 3.09, 36, 2),
    _dense("qwen2.5-7b", 7.62, 28, 4),
    _dense("qwen2.5-14b", 14.8, 48, 8),
    _dense("qwen2.5-72b", 72.7, 80, 8),
    ModelShape("gemma-3-12b", 12.2, 12.2, 48, 4096, 40, 1024),
    ModelShape("gemma-3-27b", 27.4, 27.4, 62, 4096, 52, 1024),
    _dense("phi-4-mini", 3.84, 32, 8),
    _dense("phi-4", 14.7, 40, 10),
    _dense("granite-3.3-8b", 8.17, 40, 8),
    ModelShape("gpt-oss-20b", 20.9, 3.6, 24, 1024, 12, 128, "fp4"),
    ModelShape("gpt-oss-120b", 116.8, 5.1, 36, 1024, 18, 128, "fp4"),
    ModelShape("deepseek-r1", 671, 37, 61, 576, precision="fp8"),
    ModelShape("deepseek-v3", 671, 37, 61, 576, precision="fp8"),
]


def model_named(
    name: str, parameters_b: float | None = None, active_b: float | None = None, kv_kb: float | None = None
) -> tuple[ModelShape | None, list[str]]:
    """The model, and what was assumed to find it. Stated figures win over the name. None if its size is unknown."""
    short = name.lower().replace("_", "-").replace(" ", "-").rstrip("/").rpartition("/")[2]
    model, notes = _listed(short), []
    if model and abs(model.parameters_b / (parameters_b or model.parameters_b) - 1) < 0.1:
        if model.name != short:
            notes.append(f"The model {name} is taken to be shaped like {model.name}.")
    elif billions := parameters_b or _billions(short):
        active = ACTIVE.search(short)
        model = ModelShape(
            name, billions, float(active[1]) if active else billions, max(8, round(14 * billions**0.4)), 2048
        )
        if not parameters_b:
            notes.append(f"By its name, {name} has {number(billions)} billion parameters.")
        if not kv_kb:
            notes.append(
                f"Its cache is taken as {number(model.kv_bytes(1) / 1000)} kB a token, as is usual at that size."
            )
    else:
        return None, []
    if kv_kb:
        model = replace(model, kv_values=kv_kb * 1000 / KV_BYTES / model.layers, window_layers=0)
    total = parameters_b or model.parameters_b
    usual = model.active_b / model.parameters_b * total
    return replace(model, parameters_b=total, active_b=min(total, active_b or usual)), notes


def precision_named(text: str) -> str | None:
    return next((name for name, pattern in SPELLINGS.items() if re.search(pattern, text.lower())), None)


def precision_of(stated: str, model_name: str, model: ModelShape) -> tuple[str, list[str]]:
    if precision := precision_named(stated):
        return precision, []
    precision = precision_named(model_name) or model.precision
    return precision, [f"The precision {f'{stated} is not known, so it ' if stated else ''}is taken to be {precision}."]


def _listed(name: str) -> ModelShape | None:
    size = _billions(name)
    # deepseek-r1-distill-llama-8b is a Llama: a size in the name must agree.
    candidates = [
        model
        for model in MODELS
        if size is None or abs(model.parameters_b / size - 1) < 0.1 or _billions(model.name) == size
    ]
    exact = (model for model in candidates if model.name.replace("-", "") in name.replace("-", ""))
    family = (model for model in candidates if size and re.split(r"[^a-z]", model.name)[0] in name)
    return next(exact, None) or next(family, None)


def _billions(name: str) -> float | None:
    sizes = [float(size) / (1000 if unit == "m" else 1) for size, unit in SIZE.findall(name)]
    return max(sizes, default=0) or None
