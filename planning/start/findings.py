"""What the data says of classes, and of the replicas that serve them. What it does not say is left empty."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from capacity.display.units import listed, rate
from capacity.models import Installation
from planning.performance.calculator.calc.devices import listed_device
from planning.start import targets
from planning.start.made import Made
from telemetry.calc.model_names import are_different_models, is_same_model
from telemetry.fleet.models import Pool, Profile, Source, Workload
from telemetry.imports.contents import Contents, Series
from telemetry.models import WaitingFile
from telemetry.prometheus.calc.proposals import ProposedClass
from telemetry.prometheus.discovery import last_discovery
from telemetry.readers.exposition import Scrape

Read = tuple[WaitingFile, Contents]
DATE_IN_NAME = re.compile(r"[-_ .]*(?:19|20)\d\d[-_]?[01]\d(?:[-_]?[0-3]\d)?")
HUB_FOLDER = re.compile(r"models--([^/]+?)--([^/]+)")  # as Hugging Face's cache names one


@dataclass
class FoundClass:
    name: str
    values: dict[str, Any] = field(default_factory=dict)  # of its form
    workload: Workload | None = None
    source: Source | None = None
    proposal: ProposedClass | None = None
    files: list[tuple[WaitingFile, Series]] = field(default_factory=list)
    scrape: Read | None = None  # if that is all there is of it
    suggested: targets.Suggested | None = None

    @property
    def key(self) -> str:
        return f"class{self.workload.pk}" if self.workload else _key("new", self.name)

    @property
    def rests_on(self) -> list[WaitingFile]:
        """The files without which there is nothing of it."""
        files = [file for file, *_ in [*self.files, *filter(None, [self.scrape])]]
        return [] if self.workload or self.proposal else files

    @property
    def origin(self) -> str:
        names = list(dict.fromkeys(file.name for file, *_ in [*self.files, *filter(None, [self.scrape])]))
        said = names if len(names) < 4 else [names[0], f"{len(names) - 1} more files"]
        if self.proposal:
            pace = "" if self.proposal.requests_per_s is None else f", at {rate(self.proposal.requests_per_s)}"
            said.insert(0, f"{listed(self.proposal.runtimes)} in {self.source}{pace}")
        return f"From {listed(said)}" if said else "In your set-up"


@dataclass
class FoundTest:
    """The files of one load test or evaluation."""

    reads: list[Read]
    replica: dict[str, Any]

    @property
    def key(self) -> str:
        return f"test{self.reads[0][0].pk}"

    @property
    def rests_on(self) -> list[WaitingFile]:
        return [file for file, _ in self.reads]

    @property
    def title(self) -> str:
        first = self.reads[0][0].name
        return first if len(self.reads) == 1 else f"{first} and {len(self.reads) - 1} more"

    @property
    def origin(self) -> str:
        said = [str(self.replica[name]) for name in ("model", "device", "precision") if name in self.replica]
        return f"{self.reads[0][1].format}: {', '.join(said) or 'it names no model or GPU'}"

    def contradiction(self, replica: dict[str, Any]) -> str:
        """What shows that it is not a test of that replica."""
        own = {name: value for name, value in self.replica.items() if replica.get(name)}
        devices = [listed_device(each.get("device") or "") for each in (own, replica)]
        differs = {
            "model": "model" in own and are_different_models(own["model"], replica["model"]),
            "device": all(devices) and devices[0] != devices[1],
            "devices": "replicas" in own and own.get("devices", replica.get("devices")) != replica.get("devices"),
        }
        unit = {"devices": " GPUs a replica"}
        said = (f"{own[name]}{unit.get(name, '')}, and not {replica[name]}" for name in differs if differs[name])
        return next(said, "")

    def is_of(self, replica: dict[str, Any]) -> bool:
        models = self.replica.get("model"), replica.get("model")
        is_alike = self.replica.get("devices") in (None, replica.get("devices")) and not self.contradiction(replica)
        return is_alike and (not models[0] or bool(models[1] and is_same_model(*map(str, models))))


def found_tests(reads: Sequence[Read]) -> list[FoundTest]:
    """Files are of one test if they came together and say the same. Those that name their profiles need no word."""
    known, groups = set(Profile.objects.values_list("name", flat=True)), dict[object, FoundTest]()
    for file, contents in reads:
        if contents.needs_profile and len(contents.profiles) < 2 and not known.intersection(contents.profiles):
            replica, path = _replica(file, contents), PurePath(file.name)
            folder = re.sub(r"\d+$", "", str(path.parent))
            key = file.sent_at, folder, re.sub(r"[\d.]+", "", path.stem), contents.kind, str(replica)
            groups.setdefault(key, FoundTest([], replica)).reads.append((file, contents))
    return list(groups.values())


def found_classes(reads: Sequence[Read], tests: Sequence[FoundTest], made: Made, asked: str) -> list[FoundClass]:
    """Of two that are given one name, the first says how it is served. `asked` is the id of a source to add from."""
    classes = Workload.active().prefetch_related("pool")
    stored = [_stored(each, made) for each in classes if each in made or not (each.pool_ids or each.offer_id)]
    discovered = list(_discovered(stored, asked))
    found = [*(c for c in stored if c.workload and c.workload.pool_ids), *discovered]
    found += [each for each in stored if each not in found]
    for file, contents in reads:
        for series in contents.series:
            _home_of(file, series, found).files.append((file, series))
    scrapes = [(file, each) for file, each in reads if each.kind == Scrape.kind]
    if not found:
        found = _of_scrapes(scrapes)
    for each in found:
        _fill(each, dict(reads), scrapes, tests)
    settled = set(Workload.objects.values_list("name", flat=True))
    _share_pools([each for each in found if not (each.workload or each.proposal or each.name in settled)])
    return found


def _share_pools(found: list[FoundClass]) -> None:
    """Files seldom say what served them, so classes share a pool unless their models or devices differ."""
    alike = defaultdict(list)
    for each in found:
        alike[each.values.get("model"), each.values.get("device")].append(each)
    idle, taken = list(Pool.active().filter(workloads=None)), [each.name for each in found]
    for (model, _), same in alike.items():
        if len(alike) == len(idle) == 1:
            name = idle[0].name
        elif len(same) > 1:
            taken.append(name := Pool.free_name(_plain_name(model or "main"), taken))
        else:
            continue
        for each in same:
            each.values["pool"] = name


def replica_of(profile: Profile) -> dict[str, Any]:
    hardware = profile.hardware
    values = {name: getattr(profile, name) for name in ("model", "devices", "runtime", "precision", "parameters_b")}
    values |= {"device": hardware.device or hardware.name, "devices_per_machine": hardware.devices}
    return values | {"memory_gb": hardware.memory_gb, "bandwidth_gb_s": hardware.bandwidth_gb_s}


def _stored(workload: Workload, made: Made) -> FoundClass:
    values: dict[str, Any] = {"match": workload.match}
    if (lines := workload.target_lines_on(Installation.current().today())) or workload in made:
        values["targets"] = lines
    if pool := next(iter(workload.pools), None):
        values |= {"pool": pool.name, "replicas": pool.replicas, **replica_of(pool.profile)}
    elif workload in made or Pool.active().exclude(workloads=None).exists():
        values["pool"] = ""
    return FoundClass(workload.name, values, workload)


def _discovered(stored: list[FoundClass], asked: str) -> Iterator[FoundClass]:
    """One that a class reads already only adds what was seen to that class."""
    names = {each.name for each in stored}
    for source in Source.active():
        reading, discovery = list(source.workloads.filter(archived=False)), last_discovery(source)
        for proposal in discovery.found.classes if discovery else []:
            if reader := next((each for each in reading if each.match == proposal.match), None):
                if own := next((each for each in stored if each.workload == reader), None):
                    own.source, own.proposal = source, proposal
                continue
            names.add(name := Workload.free_name(proposal.name, names))
            values = {"match": proposal.match, "leave_out": bool(reading) and asked != str(source.pk)}
            yield FoundClass(name, values, source=source, proposal=proposal)


def _home_of(file: WaitingFile, series: Series, found: list[FoundClass]) -> FoundClass:
    """Files with one name but for a date are of one class, unless they cover the same time."""
    given = file.answers.get("renamed", {}).get(series.name, series.name) or file.answers.get("class")
    name = given or _name_for(file, found)
    same = next((each for each in found if each.name.casefold() == name.casefold()), None)
    if same and not given and any(s.first_s <= series.last_s and series.first_s <= s.last_s for _, s in same.files):
        same, name = None, Workload.free_name(name, [each.name for each in found])
    if same is None:
        found.append(same := FoundClass(name[:100]))
    return same


def _name_for(file: WaitingFile, found: list[FoundClass]) -> str:
    """Where a file of its name went before, or the only class that has no data, or else its own name."""
    earlier = list(Workload.active().filter(block__upload__name=PurePath(file.name).name).distinct())
    if len(earlier) == 1:
        return earlier[0].name
    empty = list(Workload.active().filter(block=None, source=None))
    if len(empty) == 1 and not any(each.files and each.name == empty[0].name for each in found):
        return empty[0].name
    return _plain_name(DATE_IN_NAME.sub("", PurePath(file.name).name.partition(".")[0]))


def _of_scrapes(scrapes: Sequence[Read]) -> list[FoundClass]:
    by_name = {_plain_name(each.replica["model"]): (file, each) for file, each in scrapes if "model" in each.replica}
    return [FoundClass(name, scrape=scrape) for name, scrape in by_name.items()]


def _fill(
    found: FoundClass, contents: dict[WaitingFile, Contents], scrapes: Sequence[Read], tests: Sequence[FoundTest]
) -> None:
    """From the strongest evidence down: the set-up, its own data, saved scrapes, load tests."""
    values = _proposed(found.proposal) | found.values
    own = [*((file, contents[file]) for file, _ in found.files), *filter(None, [found.scrape])]
    values = _agreed(_replica(*read) for read in own) | values
    scrapes = [read for read in scrapes if FoundTest([], _replica(*read)).is_of(_replica(*read) | values)]
    values = _agreed(_replica(*read) for read in scrapes) | values
    tests = [test for test in tests if test.is_of(test.replica | values)]
    if not found.proposal or "device" not in values:  # what was tested need not be what runs
        values = _agreed({**test.replica, "replicas": None} for test in tests) | values
    if "targets" not in values:
        seen = [(found.proposal.p95_s, str(found.source))] if found.proposal else []
        seen += [(series.p95_s, "the log") for _, series in found.files]
        seen += [(each.p95_s, "the scrape") for _, each in scrapes]
        timed = [each.p95_s for test in tests if test.is_of(values) for _, each in test.reads]
        lightest = {name: min(each[name] for each in timed if name in each) for name in set().union(*timed)}
        serving = next((each for each in seen if each[0]), None)
        p95_s, where = serving or (lightest, "the lightest tested load")
        found.suggested = targets.suggested(p95_s, where, is_serving=serving is not None)
        values["targets"] = found.suggested.lines
    found.values = {"name": found.name, "pool": found.name} | values


def _proposed(proposal: ProposedClass | None) -> dict[str, Any]:
    if proposal is None:
        return {}
    if (pool := proposal.pool) is None:
        return {"model": proposal.model, "pool": ""}
    values: dict[str, Any] = {"replicas": pool.replicas, "runtime": pool.runtime}
    if proposal.names_model:
        values["model"] = _model_name(proposal.model)
    if pool.device:
        values |= {"device": _device_name(pool.device), "memory_gb": pool.memory_gb}
        values |= {"devices": pool.devices_per_replica, "devices_per_machine": pool.devices_per_machine}
    return values


def _replica(file: WaitingFile, contents: Contents) -> dict[str, Any]:
    values = dict(contents.replica)
    if device := values.pop("hardware", None):
        values["device"] = _device_name(device)
    elif contents.needs_profile and (named := listed_device(file.name)):
        values["device"] = named.name
    return values | ({"model": _model_name(values["model"])} if "model" in values else {})


def _agreed(replicas: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """What none of them says otherwise."""
    said = defaultdict(set)
    for replica in replicas:
        for name, value in replica.items():
            said[name].update([value] if value else [])
    return {name: values.pop() for name, values in said.items() if len(values) == 1}


def _device_name(text: str) -> str:
    return device.name if (device := listed_device(text)) else text[:100]


def _model_name(text: str) -> str:
    return ("/".join(cached.groups()) if (cached := HUB_FOLDER.search(text)) else text)[:200]


def _plain_name(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text.rpartition("/")[2].lower()).strip("-")[:90] or "traffic"


def _key(kind: str, name: str) -> str:
    return kind + hashlib.sha256(name.encode()).hexdigest()[:8]
