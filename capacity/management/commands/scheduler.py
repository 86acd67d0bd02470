from typing import Any

from capacity import processes
from capacity.command import LoadlineCommand


class Command(LoadlineCommand):
    help = "Runs only the scheduler, for a deployment. A second one does no harm."

    def run(self, **options: Any) -> None:
        processes.become(processes.SCHEDULER)
