"""Results that take too long for a page: it shows the last one, while a job works out the next."""

from datetime import date

from capacity.jobs.models import Job
from capacity.latest import Latest, latest, latest_of
from capacity.models import Installation
from planning.cost.budget import Budget, budget, budget_key
from planning.cost.commitment import Commitments, commitments, commitments_key
from planning.cost.compare import Comparison, check_question, compare
from planning.cost.placement import Placement, placement, placement_key
from planning.cost.reconcile import Reconciliation, reconciliation
from planning.cost.spend import Spend, spend, spend_key
from planning.cost.target_prices import TargetPrices, target_prices, target_prices_key
from telemetry.fleet.models import Pool, Workload

AS_OF_A_DAY = {"commitments": commitments, "placement": placement, "targets": target_prices}


def latest_commitments(day: date) -> Latest[Commitments]:
    return latest(commitments_key(day), Commitments, day, f"{__name__}.refresh", "Size commitments", what="commitments")


def latest_placement(day: date) -> Latest[Placement]:
    return latest(placement_key(day), Placement, day, f"{__name__}.refresh", "Place the classes", what="placement")


def latest_target_prices(day: date) -> Latest[TargetPrices]:
    return latest(target_prices_key(day), TargetPrices, day, f"{__name__}.refresh", "Price the targets", what="targets")


def latest_spend(first: date, end: date) -> Latest[Spend]:
    return latest(spend_key(first, end), Spend, end, f"{__name__}.refresh_spend", "Add up spend", first=str(first))


def latest_budget(day: date, year: int) -> Latest[Budget]:
    return latest(budget_key(day, year), Budget, day, f"{__name__}.refresh_budget", "Check the budget", year=year)


def latest_reconciliation() -> Latest[Reconciliation]:
    return latest_of(reconciliation, None, "Reconcile the invoices", waits=Pool.are_few())


def latest_comparison(workload: Workload, rate: float | None, reserve: int, model: str) -> Latest[Comparison]:
    check_question(rate, reserve)
    asked = {"pk": workload.pk, "rate": rate, "reserve": reserve, "model": model}
    title, today = f"Compare the options for {workload}", Installation.current().today()
    return latest_of(compare_today, asked, title, waits=Workload.are_few(), today=today, **asked)


def compare_today(pk: int, rate: float | None, reserve: int, model: str, today: date) -> Comparison:
    """`today` is there to outdate yesterday's result."""
    return compare(Workload.objects.get(pk=pk), rate, reserve=reserve, model=model)


def refresh(job: Job, as_of: str, what: str) -> None:
    AS_OF_A_DAY[what](date.fromisoformat(as_of))


def refresh_spend(job: Job, as_of: str, first: str) -> None:
    spend(date.fromisoformat(first), date.fromisoformat(as_of))


def refresh_budget(job: Job, as_of: str, year: int) -> None:
    budget(date.fromisoformat(as_of), year)
