"""Each cause in words, and what to do about it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Remedy:
    label: str
    because: str  # ends "The targets were missed because ..."
    action: str  # with {} for the class
    advice: str
    kind: str
    replicas_help: bool | None


REMEDIES = {
    "demand": Remedy(
        "Demand",
        "more requests came than the replicas can serve",
        "Add replicas for the peaks of {}",
        "Add replicas, or scale out earlier. Until then, shed or defer low-priority work at the peak.",
        "replica",
        True,
    ),
    "longer_requests": Remedy(
        "Longer requests",
        "requests were longer than usual",
        "Limit the length of {}'s requests",
        "Find what lengthened the prompts or answers and cap it, or send long requests to a pool of their own. "
        "If they are here to stay, size for them.",
        "tuning",
        True,
    ),
    "cache_misses": Remedy(
        "Cache misses",
        "the prefix cache stopped saving work",
        "Restore the prefix cache hits of {}",
        "Keep the shared part of each prompt first and unchanged, route by prefix or session, and check that prefix "
        "caching is on. That costs less than replicas.",
        "tuning",
        True,
    ),
    "kv_pressure": Remedy(
        "KV pressure",
        "the replicas ran out of memory for the requests in progress",
        "Give {} more KV cache",
        "Give the KV cache more memory, store it in fp8, or lower the batch or context limit so that nothing is "
        "preempted.",
        "tuning",
        True,
    ),
    "host_cpu": Remedy(
        "Host CPU",
        "the hosts' CPUs could not keep the GPUs fed",
        "Give the replicas of {} more CPU",
        "Raise or remove the CPU limit, pin the engine's threads, and move tokenising, retrieval and other work off "
        "these cores. Replicas would at best hide it, with more GPUs that wait.",
        "tuning",
        False,
    ),
    "lost_capacity": Remedy(
        "Lost capacity",
        "replicas were down",
        "Keep a reserve that covers the failures of {}",
        "Find why the replicas went away, and keep a reserve as large as what can fail together.",
        "replica",
        True,
    ),
    "imbalance": Remedy(
        "Imbalance",
        "one replica was given far more than the others",
        "Balance the load of {}",
        "Route by queue length or KV use, and loosen session or prefix affinity. The other replicas had room.",
        "tuning",
        False,
    ),
    "noisy_neighbour": Remedy(
        "Noisy neighbour",
        "other work crowded it out",
        "Protect {} from its neighbours",
        "Limit the neighbour's rate, give this class priority, or separate the two.",
        "tuning",
        True,
    ),
    "release": Remedy(
        "Release",
        "a new release serves less than the one before",
        "Roll back or fix the release of {}",
        "Roll back, and load-test the release against the one before. Replicas would only hide what it costs.",
        "tuning",
        False,
    ),
    "thermal_or_power": Remedy(
        "Heat or power",
        "heat or a power limit slowed the GPUs",
        "Fix the cooling or power limit under {}",
        "Check the cooling and the power cap, and drain the machine until its clocks are back.",
        "hardware",
        False,
    ),
    "storage_or_network": Remedy(
        "Storage or network",
        "the replicas waited for a disk or the network",
        "Relieve the disks or network under {}",
        "Find what is using the disk or the link, keep weights and adapters on local storage, and move bulk "
        "transfers away from the peak.",
        "hardware",
        False,
    ),
    "unknown": Remedy(
        "Unknown",
        "of something that the signals do not show",
        "Find out why {} misses its targets",
        "Look at what changed outside these signals, such as a gateway or a dependency, before buying anything.",
        "tuning",
        None,
    ),
}
