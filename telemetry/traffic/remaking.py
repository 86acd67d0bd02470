"""Making windows again from stored rows."""

import pickle
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from capacity.models import Installation
from telemetry.calc import spans
from telemetry.calc.spans import Span
from telemetry.calc.windows import DAY_S, REQUESTS
from telemetry.fleet.models import Workload
from telemetry.traffic.blocks import demand_windows, request_windows
from telemetry.traffic.store import as_rows, replace_rows

Affected = Mapping[tuple[int, str], Sequence[Span]]  # by the id of the class, and the origin


@contextmanager
def prepared_windows(
    affected: Affected, pending: Collection[int] = (), progress: Callable[[float], None] = lambda share: None
) -> Iterator[Callable[[], None]]:
    """Works the windows out, with no lock held, and yields the write that stores them. They wait on disk."""
    day = spans.calendar(Installation.current().zone)[1]
    workloads = Workload.objects.prefetch_related("target_sets").in_bulk({pk for pk, _ in affected})
    parts = [
        (workloads[pk], origin, part)
        for (pk, origin), own in sorted(affected.items())
        for span in own
        for part in spans.cut(
            span, (day(at_s)[0] for at_s in range(*span, (10 if origin == REQUESTS else 100) * DAY_S))
        )
    ]
    with tempfile.TemporaryFile() as waiting:
        for done, (workload, origin, span) in enumerate(parts):
            progress(done / len(parts))
            windows = (request_windows if origin == REQUESTS else demand_windows)(workload, *span, pending)
            pickle.dump(list(as_rows(workload, windows)), waiting)

        def write() -> None:
            waiting.seek(0)
            for workload, origin, span in parts:
                replace_rows(workload, origin, span, pickle.load(waiting))

        yield write


def remake_windows(affected: Affected) -> None:
    with prepared_windows(affected) as write:
        write()
