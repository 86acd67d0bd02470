from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.web.pages import valid
from planning.cost.forms import MonthForm
from planning.cost.present.invoices import invoice_sections
from planning.cost.reconcile import reconciliation


class Command(LoadlineCommand):
    help = "Reconciles modelled with billed cost."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--month", metavar="2026-11", help="the month to show in full (default: the newest)")

    def run(self, **options: Any) -> Output:
        result = reconciliation()
        month = valid(MonthForm(options, [each.month for each in result.months]))["month"]
        return Output(result, invoice_sections(result, month))
