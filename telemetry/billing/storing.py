"""Storing invoices and price tables. Nothing older is changed, so undoing an import brings back what it replaced."""

from functools import partial

from django.db.models import Q, QuerySet

from capacity.display.units import listed, month
from capacity.results import plain
from telemetry.billing.calc.charges import MonthOfCharges
from telemetry.billing.models import ListedPrice, Statement, StatementPart
from telemetry.billing.price_list import imported_prices
from telemetry.fleet.models import Pool
from telemetry.imports.batch import Batch, FileResult
from telemetry.imports.kinds import store
from telemetry.models import Upload
from telemetry.readers.billing.records import Bill, PriceTable


@store.register
def _bill(parsed: Bill, upload: Upload, batch: Batch, result: FileResult) -> None:
    known = {name.casefold(): pk for name, pk in Pool.objects.values_list("name", "pk")}
    pool_ids = {name: known[name.casefold()] for name in parsed.pools if name.casefold() in known}
    if unknown := [name[:100].replace("\0", "") for name in parsed.pools if name not in pool_ids]:
        result.warnings.append(f"No pool is named {listed(unknown[:10])}. Those rows count for the fleet as a whole.")
    number, restated = batch.pending[0], []
    for charges in parsed.charges.months.values():
        same = Statement.objects.filter(month=charges.month, account=charges.account, type=charges.type)
        ours = same.filter(batch=number)
        earlier = Statement.standing(same.filter(upload__published=True))
        if ours.filter(digest=f"{charges.digest:x}").exists():
            result.skipped += charges.rows
            continue
        if f"{charges.digest:x}" in {statement.digest for statement in earlier}:
            result.skipped += charges.rows
            batch.on_publish.append(partial(_keep_unchanged_part, charges, ours, pool_ids))
        elif earlier:
            result.replaced += charges.rows
            restated.append(charges.month)
        else:
            result.added += charges.rows
        _write(charges, upload.pk, number, pool_ids)
    if restated:
        result.warnings.append(
            f"It restates {listed([month(each) for each in sorted(set(restated))])}, and replaces all that was "
            "imported for that before. If a month comes in several files, import them together."
        )


def _write(charges: MonthOfCharges, upload_id: int, batch: int, pool_ids: dict[str, int]) -> None:
    statement = Statement.objects.create(
        upload_id=upload_id,
        batch=batch,
        month=charges.month,
        account=charges.account,
        type=charges.type,
        rows=charges.rows,
        until_s=charges.until_s,
        digest=f"{charges.digest:x}",
        pool_ids=pool_ids,
    )
    for part in charges.parts:
        StatementPart.objects.create(statement=statement, data=part)


def _keep_unchanged_part(charges: MonthOfCharges, ours: QuerySet[Statement], pool_ids: dict[str, int]) -> None:
    """A file with nothing new is not kept. If another file of this import restates its month, it must be."""
    if not ours.filter(digest=f"{charges.digest:x}").exists() and (sibling := ours.first()):
        _write(charges, sibling.upload_id, sibling.batch, pool_ids)


@store.register
def _prices(parsed: PriceTable, upload: Upload, batch: Batch, result: FileResult) -> None:
    known = imported_prices(Q(upload__published=True) | Q(upload__in=batch.pending))
    for price in parsed.prices:
        if price.key not in known:
            result.added += 1
        elif known[price.key] == price:
            result.skipped += 1
        else:
            result.replaced += 1
    ListedPrice.objects.bulk_create(ListedPrice(upload=upload, values=plain(price)) for price in parsed.prices)
