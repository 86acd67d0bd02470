from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.errors import InputError
from capacity.jobs.running import run_now
from capacity.times import parse_month
from planning.review import present
from planning.review.drafting import draft
from planning.review.models import Review
from planning.review.report import as_pdf


class Command(LoadlineCommand):
    help = "Drafts a month's review if there is none, and writes its report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--month", required=True, metavar="YYYY-MM")
        parser.add_argument("--out", type=Path, metavar="FILE.pdf")

    def run(self, **options: Any) -> Output:
        month, out = parse_month(options["month"], "--month"), options["out"]
        if out and not out.parent.is_dir():
            raise InputError(f"--out: the folder {out.parent} does not exist.")
        review = Review.objects.get(
            pk=run_now(lambda job: draft(month).pk, title=f"Draft {month:%B %Y}", lock="review")
        )
        if out:
            out.write_bytes(as_pdf(review))
        return Output(present.as_json(review), present.sections(review)[:3])
