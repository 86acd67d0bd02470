"""What a load test's file leaves out, or says against the profile that it is imported into."""

import re

from capacity.display.units import count, listed, plural
from capacity.errors import InputError
from telemetry.calc.load_points import LoadPoint

SIZE = re.compile(r"(?<![a-z\d.])\d+(?:\.\d+)?b(?![a-z])")


def points_of_model(file: str, points: list[LoadPoint], model: str) -> list[LoadPoint]:
    """A profile's share of a file that tests several models, whose curves must never be mixed."""
    names = _said(points, "model")
    if len(names) < 2:
        return points
    own = [name for name in names if name.lower() == model.lower()] or [n for n in names if _is_alike(n, model)]
    if len(own) != 1:
        raise InputError(f"{file}: it tests {listed(names)}. Set the profile's model, now {model}, to one of them.")
    return [point for point in points if point.details.get("model") == own[0]]


def benchmark_warnings(points: list[LoadPoint], profile: str, devices: int, replicas_given: bool) -> list[str]:
    warnings = []
    replicas = max(point.replicas for point in points)
    if not replicas_given and replicas > 1:
        warnings.append(
            f"The file says that {replicas} replicas served the test, so its load is divided by {replicas}."
        )
    elif not replicas_given and not any({"replicas", "no_server"} & point.details.keys() for point in points):
        warnings.append(
            "The file does not say how many replicas served the test, so it is taken as one. "
            "If there were more, import it again with --replicas."
        )
    if not (hardware := _said(points, "hardware")):
        warnings.append(f"The file does not name its hardware. It is taken to be that of {profile}.")
    elif len(hardware) > 1:
        warnings.append(f"The file mixes results from {listed(hardware)}. Split it, with a profile for each.")
    gpus = {point.details["gpus"] / point.replicas for point in points if point.details.get("gpus")} - {devices}
    if gpus and not replicas_given:
        warnings.append(
            f"The test ran on {count(max(gpus))} GPUs, but a replica of {profile} has {plural(devices, 'device')}. "
            "Correct the profile, or import the file again with --replicas."
        )
    return warnings


def point_warnings(points: list[LoadPoint]) -> list[str]:
    """What holds whichever profile the file is of."""
    warnings = []
    if empty := sum(not point.is_measurement for point in points):
        warnings.append(
            f"In {plural(empty, 'run')}, nothing completed or the first token took exactly 0 s. "
            "That is not a measurement, and never a stable point."
        )
    if all(point.failed is None and "no_server" not in point.details for point in points):
        warnings.append("The file does not count failed requests, so the error rate is unknown.")
    if any(point.has_load and point.is_measurement and point.input_tokens is None for point in points):
        warnings.append("The file does not give the prompts' length. It is taken to be that of the traffic.")
    if len(models := _said(points, "model")) > 1:
        warnings.append(f"The file holds several models: {listed(models)}. A profile uses only its own model's.")
    return warnings


def _said(points: list[LoadPoint], detail: str) -> list[str]:
    return list(dict.fromkeys(point.details[detail] for point in points if point.details.get(detail)))


def _is_alike(name: str, model: str) -> bool:
    """llama-8b is like meta-llama/Llama-3.1-8B-Instruct: the family and the size agree."""
    name, model = name.lower(), model.lower().rpartition("/")[2]
    family = re.split(r"[^a-z]", model)[0]
    return model in name or (family in name and SIZE.findall(name) == SIZE.findall(model))
