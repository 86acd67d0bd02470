"""Times and dates as people type them in flags, forms and queries."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from capacity.errors import InputError

YEARS = range(1971, 2200)


def parse_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo("UTC" if name.upper() == "UTC" else name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{name!r} is not a time zone. Use a name such as UTC or Europe/Berlin.") from None


def parse_time(text: str, zone: ZoneInfo, what: str) -> datetime:
    """An ISO 8601 time or date, in UTC. Without an offset it is read in `zone`."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise InputError(f"{what}: {text!r} is not a time such as 2026-03-01 or 2026-03-01T14:00.") from None
    _check_year(moment.year, text, what)
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def parse_range(start: str, end: str, zone: ZoneInfo) -> tuple[datetime, datetime]:
    first, last = parse_time(start, zone, "from"), parse_time(end, zone, "to")
    if last <= first:
        raise InputError(f"to ({end}) must be later than from ({start}). The range includes from and leaves out to.")
    return first, last


def parse_date(text: str, what: str) -> date:
    try:
        day = datetime.fromisoformat(text.strip()).date()
    except ValueError:
        raise InputError(f"{what}: {text!r} is not a date such as 2026-03-01.") from None
    _check_year(day.year, text, what)
    return day


def parse_month(text: str, what: str) -> date:
    """The first day of a month written as 2026-11."""
    try:
        day = date.fromisoformat(f"{text.strip()}-01")
    except ValueError:
        raise InputError(f"{what}: {text!r} is not a month such as 2026-11.") from None
    _check_year(day.year, text, what)
    return day


def add_months(day: date, months: int) -> date:
    """The first day of the month that is `months` after `day`'s."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, 1)


def months_after(day: date, months: int) -> date:
    """The same day of that month, or its last."""
    first = add_months(day, months)
    return min(first + timedelta(days=day.day - 1), add_months(first, 1) - timedelta(days=1))


def months_between(first: date, last: date) -> int:
    """From the month of one day to that of another."""
    return (last.year - first.year) * 12 + last.month - first.month


def midnight(day: date, zone: ZoneInfo) -> datetime:
    """When `day` starts in `zone`, in UTC, so that differences are real durations."""
    return datetime.combine(day, time(), zone).astimezone(UTC)


def midnight_s(day: date, zone: ZoneInfo) -> int:
    return int(midnight(day, zone).timestamp())


def moment_at(unix_s: float) -> datetime:
    return datetime.fromtimestamp(unix_s, UTC)


def day_at(unix_s: float, zone: ZoneInfo) -> date:
    return datetime.fromtimestamp(unix_s, zone).date()


def days_between(first: date, end: date) -> list[date]:
    """Every day from `first` up to, and not including, `end`."""
    return [first + timedelta(days=offset) for offset in range((end - first).days)]


def _check_year(year: int, text: str, what: str) -> None:
    if year not in YEARS:
        raise InputError(f"{what}: {text!r} is outside the years {YEARS[0]} to {YEARS[-1]}.")
