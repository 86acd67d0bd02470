"""Causes in the replicas and the machines under them."""

import math

from capacity.display.units import compact, count, number, show
from planning.diagnosis.calc.clues import BASE, Clue, strength
from planning.diagnosis.calc.contrast import Change, Contrast
from planning.diagnosis.calc.history import add_known, median, ratio
from telemetry.calc.signals import SIGNALS

UNEVEN = ("imbalance", "kv_pressure")  # one slow or missing replica makes the rest look uneven and full
HOT_C = 83  # where data-centre GPUs begin to slow down
TRANSFERS = {"disk_bytes_per_s": "Disks", "network_bytes_per_s": "The network", "interconnect_bytes_per_s": "GPU links"}


def lost_capacity(seen: Contrast) -> Clue | None:
    replicas, errors = seen.replicas, seen["gpu_errors"]
    faults = [f"Devices reporting errors: {count(errors.now)}."] if errors.rose(by=0.5) else []
    if not replicas.fell(0.98, by=0.3):
        return Clue("lost_capacity", 0.21, faults, UNEVEN) if faults else None
    evidence = f"{number(replicas.now)} replicas were up and reporting, against {number(replicas.usual)} before."
    factor = replicas.usual / max(replicas.now, 0.01)
    return Clue("lost_capacity", BASE + strength(factor), [evidence, *faults], UNEVEN)


def host_cpu(seen: Contrast) -> Clue | None:
    """A CPU that is busy beside a GPU that is busier than ever only follows the load."""
    throttled, use, gpu = seen["cpu_throttled"], seen["cpu_use"], seen.gpu_use
    cores = seen.of(seen.history.per_replica("cpu_cores"))
    is_idle = gpu.fell(0.9) or gpu.now < 0.6
    evidence = [_against("cpu_throttled", throttled)] if throttled.reached(0.15, by=0.1) else []
    evidence += (
        [_against("cpu_use", use)] if use.reached(0.85, by=0.08) or (gpu.fell(0.8) and use.rose(1.5, 0.1)) else []
    )
    if not evidence and gpu.fell(0.85) and cores.rose(1.4):
        evidence = [f"Each replica kept {number(cores.now)} cores busy, against {number(cores.usual)} usually."]
    if not evidence or (not is_idle and (gpu.now >= 0.85 or gpu.rose(1.15))):
        return None
    if not is_idle:
        unseen = ["GPU use is not reported, so it is not known that the GPUs waited."] * math.isnan(gpu.now)
        return Clue("host_cpu", 0.21, evidence + unseen)
    waited = 2 * BASE + strength(gpu.usual / max(gpu.now, 0.01) if gpu.usual > 0 else 1)
    # A peak that exhausts the CPUs and not the GPUs is no reason to buy GPUs.
    explained = (*UNEVEN, "demand") if gpu.now < 0.7 else UNEVEN
    return Clue("host_cpu", waited, [*evidence, f"The GPUs waited. {_against('gpu_use', gpu)}"], explained)


def thermal_or_power(seen: Contrast) -> Clue | None:
    """Load heats a GPU and idleness lowers its clock, so neither shows much alone."""
    clock, heat, throttled, gpu = seen["gpu_clock_mhz"], seen["gpu_temperature_c"], seen["gpu_throttled"], seen.gpu_use
    watts = seen.of(ratio(seen.history["gpu_watts"], seen.history["gpus"]))
    is_hot, is_throttled = heat.reached(HOT_C, by=5), throttled.reached(0.05, by=0.04)
    is_capped = watts.fell(0.85) and gpu.now >= 0.97 * gpu.usual
    is_slowed = clock.fell(0.98) if is_hot or is_throttled else clock.fell(0.93) and not gpu.fell(0.85)
    found = {"gpu_clock_mhz": is_slowed, "gpu_throttled": is_throttled, "gpu_temperature_c": is_hot}
    evidence = [_against(name, seen[name]) for name, holds in found.items() if holds]
    evidence += [f"Each GPU drew {count(watts.now)} W, against {count(watts.usual)} W usually."] if is_capped else []
    if is_slowed:
        return Clue("thermal_or_power", BASE + strength((clock.usual / max(clock.now, 1)) ** 1.5), evidence, UNEVEN)
    if is_throttled or (is_hot and heat.now >= HOT_C + 2) or (is_capped and math.isnan(clock.now)):
        return Clue("thermal_or_power", 0.21 if is_throttled else 0.15, evidence, UNEVEN if is_throttled else ())
    return None


def storage_or_network(seen: Contrast) -> Clue | None:
    """A full disk, or transfers that changed far more than the work did."""
    disk, is_idle = seen["disk_busy"], seen.gpu_use.fell(0.9)
    evidence = [_against("disk_busy", disk)] if disk.reached(0.7, by=0.25) else []
    is_saturated, work = bool(evidence), seen["work"].factor
    more, less = (max(work, 1), min(work, 1)) if work > 0 else (1, 1)
    for name, label in TRANSFERS.items():
        moved = seen.of(seen.history.per_replica(name))
        has_surged = moved.rose(2.5 * more) and moved.now >= 1e6  # less than this strains nothing
        if has_surged or (is_idle and moved.fell(0.4 * less) and name != "disk_bytes_per_s"):
            evidence.append(
                f"{label} moved {compact(moved.now)}B/s a replica, against {compact(moved.usual)}B/s usually."
            )
    if not evidence:
        return None
    if not is_idle:
        return Clue("storage_or_network", 0.21 if is_saturated else 0.15, evidence)
    gpu = seen.gpu_use
    waited = strength(gpu.usual / max(gpu.now, 0.01)) + BASE
    # A machine counts time spent waiting for a disk as busy CPU time.
    explained = (*UNEVEN, "host_cpu") if is_saturated and not seen["cpu_throttled"].now >= 0.15 else UNEVEN
    return Clue("storage_or_network", waited, [*evidence, f"The GPUs waited. {_against('gpu_use', gpu)}"], explained)


def imbalance(seen: Contrast) -> Clue | None:
    history = seen.history
    busiest = add_known(history["running_busiest"], history["waiting_max"])
    mean = ratio(add_known(history["running"], history["waiting"]), history.reporting)
    skew, now, even = seen.of(ratio(busiest, mean)), median(busiest[seen.places]), median(mean[seen.places])
    if not (skew.now >= 1.35 and now - even >= 2 and (math.isnan(skew.usual) or skew.rose(1.2))):
        return None
    evidence = (
        f"The busiest replica held {number(now)} requests, running or waiting, and the average one {number(even)}."
    )
    # Under overload one replica's queue can run ahead by chance. That the others have room is what counts.
    running = median(ratio(history["running_busiest"] * history.reporting, history["running"])[seen.places])
    return Clue("imbalance", min(strength(max(running, 1.15)), 0.4), [evidence], ("kv_pressure",))


def kv_pressure(seen: Contrast) -> Clue | None:
    """A cause, and not only a symptom, when the cache fills with no more requests in it than usual."""
    use, preemptions = seen["kv_use"], seen["preemptions"]
    is_preempting = preemptions.now > 0 and (math.isnan(preemptions.usual) or preemptions.rose(2))
    each = seen.of(ratio(seen.history["kv_use"], seen.history.per_replica("running")))
    is_full = use.reached(0.9, by=0.03) and (math.isnan(preemptions.now) or each.rose(1.25) or use.now >= 0.95)
    if not (is_full or (is_preempting and not use.now < 0.7)):
        return None
    evidence = [_against("kv_use", use)] if use.now >= 0 else []
    evidence += [f"{number(preemptions.now * 60)} requests a minute were preempted."] if is_preempting else []
    if each.rose(1.25):
        evidence.append(f"Each running request took {number(each.factor, 2)} times its usual share of the cache.")
    return Clue("kv_pressure", 0.05 + 0.07 * each.rose(1.25) + 0.07 * (is_preempting and each.rose(1.25)), evidence)


def _against(name: str, change: Change) -> str:
    label, unit = SIGNALS[name].label, SIGNALS[name].unit
    usual = "" if math.isnan(change.usual) else f", against {show(change.usual, unit)} usually"
    return f"{label}: {show(change.now, unit)}{usual}."
