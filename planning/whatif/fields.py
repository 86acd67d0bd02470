"""Every option of a trial. The page, the API and the command line are all made from these."""

import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from planning.whatif.calc.engine.records import SIGNALS
from planning.whatif.calc.setup import MAX_REPLICAS, POLICIES, ROUTINGS, RULES, STATES, Conditions

STRETCHES = {
    "busiest-hour": "The busiest recent hour",
    "busiest-day": "The busiest recent day",
    "month": "A forecast month",
    "range": "From one time to another",
}
CONDITION = re.compile(rf"({'|'.join(SIGNALS)})\s*(?:>=|>|≥)\s*(\d{{1,9}}(?:\.\d*)?|\.\d+)\s*(ms|s)?")
DEFAULT_FAILURE_S, DEFAULT_STARTUP_S, DEFAULT_SHORTEN_TO = 600, 180, 1024


class ConditionsField(forms.CharField):
    def clean(self, value: Any) -> Conditions:
        conditions = {}
        for part in filter(None, re.split(r"\s*(?:,|\bor\b)\s*", super().clean(value).lower())):
            if not (found := CONDITION.fullmatch(part)) or not float(found[2]):
                raise ValidationError(
                    f"{part!r} is not a condition. Write one of {', '.join(SIGNALS)} and a number above 0, "
                    "like 'waiting >= 2, wait >= 250ms'."
                )
            conditions[found[1]] = float(found[2]) / (1000 if found[3] == "ms" else 1)
        return conditions


def choice(label: str, choices: dict[str, str], help_text: str = "", blank: str = "") -> forms.Field:
    """Without `blank`, leaving it out means the first choice."""
    listing = [*([("", blank)] if blank else []), *choices.items()]
    wrong = {"invalid_choice": f"%(value)s is not one of: {', '.join(choices).replace('%', '%%') or 'nothing yet'}."}
    return forms.ChoiceField(label=label, choices=listing, help_text=help_text, required=False, error_messages=wrong)


def whole(label: str, low: int, high: int, help_text: str = "") -> forms.Field:
    return forms.IntegerField(label=label, min_value=low, max_value=high, help_text=help_text, required=False)


def amount(label: str, low: float, high: float, help_text: str = "") -> forms.Field:
    return forms.FloatField(label=label, min_value=low, max_value=high, help_text=help_text, required=False)


def text(label: str, kind: str, help_text: str) -> forms.Field:
    return forms.CharField(label=label, help_text=help_text, required=False, widget=forms.TextInput({"type": kind}))


def conditions(label: str, help_text: str) -> forms.Field:
    return ConditionsField(label=label, help_text=help_text, required=False)


def groups(profiles: dict[str, str]) -> dict[str, dict[str, forms.Field]]:
    """The options of the whole pool, under the headings of the page."""
    return {
        "Traffic": {
            "stretch": choice("Stretch", STRETCHES, "Recent is the last 28 days with data."),
            "from": text("From", "datetime-local", "Included."),
            "to": text("To", "datetime-local", "Left out."),
            "month": text("Forecast month", "month", "Such as 2027-03."),
            "case": choice("Forecast case", {"normal": "Normal", "high": "High"}),
            "scale": amount("Times the traffic", 0.001, 1000, "1.5 is half as much again, on both sides."),
        },
        "Change": {
            "policy": choice("Policy", POLICIES, "The baseline is one shared pool.", blank="As at the baseline"),
            "replicas": whole("Replicas", 1, MAX_REPLICAS, "The pool's own if empty."),
            "rank": choice(
                "Also rank",
                {"levers": "Every lever, by money saved", "policies": "Every policy, by money saved"},
                "Each is tried by itself. It takes several times as long.",
                blank="Nothing",
            ),
        },
        "Levers": {
            "max_batch": whole("Batch limit", 1, 65536, "vLLM's --max-num-seqs."),
            "token_budget": whole("Token budget", 16, 10**7, "vLLM's --max-num-batched-tokens."),
            "routing": choice("Routing", ROUTINGS, blank="As at the baseline"),
            "affinity_hit_rate": amount(
                "Prefix hits with affinity", 0, 1, "Share of prompt tokens, on the home replica."
            ),
            "prefix_hit_rate": amount("Prefix-cache hit rate", 0, 1, "Share of prompt tokens, from 0 to 1."),
            "response_hit_rate": amount("Response-cache hit rate", 0, 1, "Share of requests, from 0 to 1."),
            "smaller_model": choice("Smaller model", profiles, "It gets replicas of its own.", blank="None"),
            "smaller_share": amount("Share to the smaller model", 0.001, 0.999, "Of requests, from 0 to 1."),
            "quantized": choice("Quantized profile", profiles, "It replaces the pool's profile.", blank="None"),
        },
        "Failure at the peak": {
            "lose": choice("Lose", {"replica": "One replica", "machine": "One machine"}, blank="Nothing"),
            "surge": amount("Surge", 1, 100, "Times the usual arrivals: 2 doubles them."),
            "failure_s": amount("Lasting (s)", 1, 86400, f"{DEFAULT_FAILURE_S} if empty."),
        },
        "Capacity states": {
            "elevated_when": conditions(
                "Elevated when",
                "Any of waiting or load (requests per replica), wait, tpot, or rate (per second), "
                "like 'waiting >= 2, wait >= 250ms'. From the targets if empty.",
            ),
            "peak_when": conditions(
                "Peak when", "Written in the same way. Twice those, or from the targets, if empty."
            ),
            "calm_s": amount("Step down after (s)", 0, 86400, "With no condition met. 30 if empty."),
        },
        "Burst capacity": {
            "burst_replicas": whole("Burst replicas", 1, MAX_REPLICAS, "Started together, and paid for by the hour."),
            "burst_startup_s": amount("Start-up delay (s)", 0, 86400, f"{DEFAULT_STARTUP_S} if empty."),
            "burst_price": amount("Price per replica hour", 0, 10**9, "The pool's own if empty."),
            "burst_when": conditions("Start when", "The elevated state's conditions if empty."),
            "burst_idle_s": amount("Stop after (s)", 0, 86400, "With no condition met. 300 if empty."),
        },
        "Tenant limits": {
            "tenant_requests_per_min": amount(
                "Requests a minute", 0.001, 10**9, "For each tenant in the request logs."
            ),
            "tenant_tokens_per_min": amount("Tokens a minute", 1, 10**12, "Input and output."),
            "tenant_concurrency": whole("Requests at once", 1, 10**9, "Requests over a limit go to their fallback."),
        },
        "Fallbacks": {
            "shorten_to": whole("Shorten prompts to (tokens)", 1, 10**7, f"{DEFAULT_SHORTEN_TO:,} if empty."),
            "fallback_replicas": whole("Replicas of a fallback model", 1, MAX_REPLICAS, "1 if empty."),
        },
        "Baseline and method": {
            "baseline_policy": choice("Policy today", POLICIES),
            "baseline_routing": choice("Routing today", ROUTINGS),
            "seed": whole("Random seed", 0, 10**9, "The same seed gives the same result."),
            "skip_sizing": forms.BooleanField(label="Skip the search for the fewest replicas", required=False),
        },
    }


def class_fields(destinations: dict[str, str]) -> dict[str, forms.Field]:
    """The options of each class. One is named `option.CLASS`."""
    fallbacks = {"queue": "Queue for spare capacity", "shorten": "Shorten the context"} | destinations
    return {
        "priority": amount("Priority", -(10**9), 10**9, "The higher goes first."),
        "reserved": whole("Reserved replicas", 0, MAX_REPLICAS, "Only this class may use them."),
        "max_queue": whole("Longest queue", 0, 10**9, "Requests of the class that may wait in the whole pool."),
        "max_wait_s": amount("Longest wait (s)", 0.001, 10**7, "How long a request may wait to start."),
        "fallback": choice(
            "Fallback", {"shed": "Shed"} | fallbacks, "shed, queue, shorten, pool:NAME, model:PROFILE or api:OFFER."
        ),
        **{
            f"in_{state}": choice(f"In {state}", RULES, f"The class's rule in the {state} state.", blank="Default")
            for state in STATES
        },
    }
