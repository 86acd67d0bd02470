"""What was true of a class or a pool over a stretch of time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.db.models import Q, QuerySet

from telemetry.calc import spans
from telemetry.fleet.models import Pool, Workload
from telemetry.prometheus.models import Fact

Subject = Workload | Pool
MOST_WARNINGS = 8  # for one subject: a fault in each of 200 pods is one fault


def field_of(subject: Subject) -> str:
    return "pool" if isinstance(subject, Pool) else "workload"


def during(start_s: int, end_s: int) -> QuerySet[Fact]:
    return Fact.objects.filter(start_s__lt=end_s, end_s__gt=start_s)


def warnings_of(subjects: Iterable[Subject], start_s: int, end_s: int) -> dict[Subject, list[str]]:
    known = {(field_of(subject), subject.pk): subject for subject in subjects}
    ids = {name: [pk for field, pk in known if field == name] for name in ("workload", "pool")}
    rows = during(start_s, end_s).filter(Q(workload__in=ids["workload"]) | Q(pool__in=ids["pool"]), kind="warning")
    found: dict[Subject, list[str]] = defaultdict(list)
    for workload_id, pool_id, text in rows.order_by("text").values_list("workload", "pool", "text").distinct():
        texts = found[known[("pool", pool_id) if pool_id else ("workload", workload_id)]]
        texts += [text] if len(texts) < MOST_WARNINGS else []
    return found


def replace_facts(
    subject: Subject, start_s: int, end_s: int, found: Mapping[tuple[str, str], list[spans.Span]]
) -> None:
    """Makes `found` all that is known of a range. A fact that goes on beyond it stays one row."""
    mine = {field_of(subject): subject}
    touching = during(start_s - 1, end_s + 1).filter(**mine)
    times = defaultdict(list, {key: spans.all_within(each, (start_s, end_s)) for key, each in found.items()})
    for fact in touching:
        times[fact.kind, fact.text] += spans.all_without([(fact.start_s, fact.end_s)], [(start_s, end_s)])
    touching.delete()
    Fact.objects.bulk_create(
        Fact(**mine, kind=kind, text=text.replace("\0", ""), start_s=first_s, end_s=last_s)
        for (kind, text), each in times.items()
        for first_s, last_s in spans.union(each)
    )
