from capacity.jobs.models import Job
from capacity.models import Installation
from planning.overview.views import SHOWN_DAYS
from telemetry.fleet.models import Workload
from telemetry.traffic.ranges import recent_range
from telemetry.traffic.summary import quick_summary


def warm(job: Job) -> None:
    """Each sync outdates the week's summary. This redoes it, so that the overview's next visitor seldom waits."""
    if workloads := list(Workload.active()):
        quick_summary(*recent_range(workloads, SHOWN_DAYS, Installation.current().zone))
