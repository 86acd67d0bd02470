from capacity.display.blocks import Section, table
from capacity.display.units import count, plural
from telemetry.imports.batch import Imported

COUNTS = [("Added", "count"), ("Skipped", "count"), ("Replaced", "count")]


def imported(result: Imported) -> Section:
    answer = (
        f"Added {plural(result.added, 'row')}, skipped {count(result.skipped)} and replaced {count(result.replaced)}."
    )
    rows = [[f.file, f.format, ", ".join(f.into), f.added, f.skipped, f.replaced] for f in result.files]
    files = table("Files", ["File", "Format", "Into", *COUNTS], rows)
    return Section(answer=answer, tone="good", blocks=[files], warnings=result.warnings)
