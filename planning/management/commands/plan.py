from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.times import parse_date
from planning.forecast import present
from planning.forecast.plan import current_plan


class Command(LoadlineCommand):
    help = "Prints when each pool runs out, what it needs each month, and the day by which to order."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--as-of", metavar="DATE", help="use only the data before this day; default today")
        parser.add_argument("--months", type=int, default=12, help="default 12, at most 18")

    def run(self, **options: Any) -> Output:
        plan = current_plan(parse_date(options["as_of"], "--as-of") if options["as_of"] else None, options["months"])
        pools = [present.pool_section(pool, plan.as_of, pool.name, plan.currency) for pool in plan.pools]
        return Output(plan, [present.plan_section(plan, {}), *pools])
