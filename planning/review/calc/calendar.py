"""When reviews are due."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from capacity.times import add_months, midnight


@dataclass(frozen=True)
class Calendar:
    day: int  # of the month; a shorter month uses its last
    hour: int
    zone: ZoneInfo
    data_zone: ZoneInfo  # in which the month under review ends

    def due_at(self, month: date) -> datetime:
        """When the review of `month` is drafted: in the month after, and never before its own is over."""
        following = add_months(month, 1)
        day = following.replace(day=min(self.day, monthrange(following.year, following.month)[1]))
        chosen = datetime.combine(day, time(self.hour), self.zone).astimezone(UTC)
        return max(chosen, midnight(following, self.data_zone))

    def last_due(self, now: datetime) -> date:
        """The latest month whose review is due."""
        month = add_months(now.date(), 0)
        while self.due_at(month) > now:
            month = add_months(month, -1)
        return month

    def months_due(self, drafted_through: date | None, now: datetime) -> list[date]:
        """Oldest first. A new installation starts with the latest."""
        months = [self.last_due(now)]
        if drafted_through is None:
            return months
        while months[0] > drafted_through:
            months.insert(0, add_months(months[0], -1))
        return months[1:]
