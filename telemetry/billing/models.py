"""Invoices, budgets and list prices. What hangs on an upload is unseen until that is published."""

from django.db import models

from telemetry.fleet.models import Pool, between
from telemetry.models import Upload


class Statement(models.Model):
    """What one file says of one month of one account. Those of the newest import stand; see `standing`."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="statements")
    batch = models.BigIntegerField()  # shared by the files of one import, which add up
    month = models.DateField(db_index=True)
    account = models.CharField(max_length=300, blank=True)
    type = models.CharField(max_length=8)
    rows = models.PositiveIntegerField()
    until_s = models.FloatField(null=True)
    digest = models.CharField(max_length=16)
    pool_ids = models.JSONField(default=dict)  # by the names that the file uses, so that a rename keeps its rows
    matched = models.JSONField(default=dict)  # a calc.matching.Matched, kept until the rules change
    matched_by = models.CharField(max_length=64, blank=True)

    @classmethod
    def standing(cls, statements: models.QuerySet["Statement"]) -> list["Statement"]:
        found = list(statements.order_by("batch", "pk"))
        newest = {(each.month, each.account, each.type): each.batch for each in found}
        return [each for each in found if each.batch == newest[each.month, each.account, each.type]]


class StatementPart(models.Model):
    """Some of a statement's charges, packed by calc.charges."""

    statement = models.ForeignKey(Statement, models.CASCADE, related_name="parts")
    data = models.BinaryField()


class InvoiceRule(models.Model):
    """Gives invoice rows to a pool. The oldest rule that fits a row takes it."""

    FIELDS = [
        ("tag", "Tag"),
        ("resource", "Resource id or name"),
        ("sku", "SKU"),
        ("description", "Description contains"),
        ("service", "Service"),
        ("sub_account", "Sub-account"),
    ]
    HOURS = [("machine", "Machine hours"), ("device", "GPU hours"), ("none", "Neither: count only the cost")]

    pool = models.ForeignKey(Pool, models.CASCADE)
    field = models.CharField("match by", max_length=16, choices=FIELDS, default="tag")
    tag = models.CharField("tag name", max_length=200, blank=True)
    value = models.CharField(max_length=500, help_text="Case does not matter. End it with * to match the start.")
    hours = models.CharField("its hours are", max_length=8, choices=HOURS, default="machine")


class ExchangeRate(models.Model):
    currency = models.CharField(max_length=3, help_text="Of the invoice, such as EUR.")
    into = models.CharField(max_length=3, editable=False)  # the installation's currency when the rate was stated
    rate = models.DecimalField(
        max_digits=16,
        decimal_places=8,
        validators=between(1e-8, 10**6),
        help_text="What one unit of it is in the installation's currency.",
    )
    since = models.DateField("applies from", help_text="For invoices of this month and later.")


class ListedPrice(models.Model):
    """A row of an imported price table. Of those with one key, the newest stands."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="listed_prices")
    values = models.JSONField()  # a readers.billing.records.ListPrice
