"""The calculator's question, as the command, the page and the API all ask it."""

from typing import Any

from django import forms

from capacity.errors import InputError
from planning.performance.calculator.calc.devices import DEVICES, device_named
from planning.performance.calculator.calc.models import (
    PRECISIONS,
    ModelShape,
    model_named,
    precision_named,
    precision_of,
)
from planning.performance.calculator.calc.sizing import READING_TOKENS_PER_S, CalculatedSize, Sessions, size

DEFAULT_CONTEXT = 4096
DEFAULT_ANSWER = 300


def _amount(label: str, help_text: str, most: float) -> forms.FloatField:
    return forms.FloatField(label=label, help_text=help_text, required=False, min_value=0.001, max_value=most)


def _whole(label: str, help_text: str, least: int = 1) -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=help_text, required=False, min_value=least, max_value=10**7)


class SizeForm(forms.Form):
    model = forms.CharField(required=False, max_length=200, help_text="A name such as llama-3.1-8b, or a size: 13b.")
    precision = forms.CharField(required=False, max_length=32, help_text="Such as bf16, fp8 or q4_k_m.")
    context = _whole("Context (tokens)", f"Of one session, with its answer. {DEFAULT_CONTEXT} if empty.", 2)
    sessions = _whole("Peak sessions", "Sessions that are answered at the same moment. 1 if empty.")
    use = forms.ChoiceField(
        required=False,
        choices=[("interactive", "A person waits"), ("batch", "Nobody waits")],
        help_text="interactive (a person waits) or batch.",
    )
    device = forms.CharField(
        required=False, max_length=200, help_text="Such as H100 or Xeon. All that are known if empty."
    )
    memory_gb = _amount("Memory (GB)", "Of one device, in place of the table's.", 10**6)
    bandwidth_gb_s = _amount("Bandwidth (GB/s)", "Of one device's memory, in place of the table's.", 10**6)
    output_tokens = _whole("Answer (tokens)", f"{DEFAULT_ANSWER} if empty.")
    speed = _amount("Tokens a second", f"What a person who waits needs. {READING_TOKENS_PER_S} if empty.", 10**4)
    parameters_b = _amount("Parameters (billions)", "For a model whose name does not tell.", 10**5)
    active_parameters_b = _amount(
        "Active (billions)", "Parameters used for each token, in a mixture of experts.", 10**5
    )
    kv_kb_per_token = _amount("Cache (kB a token)", "In place of what is usual for the model.", 10**5)

    def clean_precision(self) -> str:
        given: str = self.cleaned_data["precision"]
        if given and not precision_named(given):
            raise forms.ValidationError(f"It is not known. Use one of {', '.join(PRECISIONS)}.")
        return given


class ConfigForm(forms.Form):
    config = forms.FileField(label="config.json", help_text="From the model's page on Hugging Face. It is not stored.")
    context = SizeForm.base_fields["context"]


def calculate(asked: dict[str, Any], config: ModelShape | None = None) -> CalculatedSize:
    """`asked` is what a SizeForm cleaned."""
    name = asked["model"] or "the model"
    stated = (asked[key] for key in ("parameters_b", "active_parameters_b", "kv_kb_per_token"))
    model, notes = (config, []) if config else model_named(name, *stated)
    if model is None:
        raise InputError(
            f"model: the size of {name} is not known. Give its parameters in billions, or its config.json."
        )
    precision, precision_notes = precision_of(asked["precision"], name, model)
    devices = DEVICES
    if asked["device"] or asked["memory_gb"] or asked["bandwidth_gb_s"]:
        kind = "cpu" if "cpu" in asked["device"].lower() else ""
        device, device_notes = device_named(
            asked["device"] or "given", kind, asked["memory_gb"], asked["bandwidth_gb_s"]
        )
        if device is None:
            raise InputError(f"device: give its memory, or name one of {', '.join(known.name for known in DEVICES)}.")
        devices, notes = [device], notes + device_notes
    context = asked["context"] or DEFAULT_CONTEXT
    answer = asked["output_tokens"] or min(DEFAULT_ANSWER, context // 2)
    if answer >= context:
        raise InputError("output_tokens: the answer must be shorter than the context, which includes it.")
    least = None if asked["use"] == "batch" else asked["speed"] or READING_TOKENS_PER_S
    sessions = Sessions(asked["sessions"] or 1, context, answer, least)
    return size(model, precision, sessions, devices, notes + precision_notes)
