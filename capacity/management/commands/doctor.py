from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.operations import doctor


class Command(LoadlineCommand):
    help = "Checks the database, the queue, the workers, the sources and the settings. Exits with 1 on a problem."
    needs_database = False  # it reports on one that is down

    def run(self, **options: Any) -> Output:
        checkups = doctor.examine()
        is_well = all(checkup.status != "problem" for checkup in checkups)
        return Output({"ok": is_well, "checks": checkups}, [doctor.section(checkups)], 0 if is_well else 1)
