"""Numbers as people read them. Unknown is a dash, never 0."""

import math
from collections.abc import Callable, Iterable
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

UNKNOWN = "–"
WHOLE_FROM = 10_000  # the amount of money from which cents are left out
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, and never an exponent."""
    if value == 0:
        return "0"
    decimals = min(12, max(0, digits - 1 - math.floor(math.log10(abs(value)))))
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def count(value: float) -> str:
    return f"{round(value):,}"


def compact(value: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return number(value / size) + suffix
    return number(value)


def duration(seconds: float) -> str:
    if abs(seconds) < 1:
        return f"{number(seconds * 1000)} ms"
    for size, suffix, start in ((86400, "days", 172800), (3600, "h", 7200), (60, "min", 600)):
        if abs(seconds) >= start:
            return f"{number(seconds / size)} {suffix}"
    return f"{number(seconds)} s"


def rate(per_s: float) -> str:
    """No rate is known to more than two digits."""
    return f"{number(per_s, 2)}/s"


def share(value: float, digits: int = 3) -> str:
    """A percentage that never rounds to 100% unless it is."""
    most = 1 - 10**-digits
    return f"{number((most if most < value < 1 else value) * 100, digits)}%"


def money(amount: Decimal | float | str, currency: str = "", *, whole_from: int = WHOLE_FROM) -> str:
    """Cents for ordinary amounts, none for large ones or for nothing, and three significant digits below 1."""
    value = Decimal(str(amount))
    size = abs(value)
    if 0 < size < 1 and size != round(size, 2):
        digits = number(float(size))
    else:
        with localcontext(rounding=ROUND_HALF_UP):
            digits = f"{size:,.{2 if 0 < size < whole_from else 0}f}"
    sign = "−" if value < 0 else ""
    return f"{sign}{SYMBOLS[currency]}{digits}" if currency in SYMBOLS else f"{sign}{digits} {currency}".strip()


def about(amount: Decimal | None, currency: str = "", digits: int = 3) -> str:
    """An estimate of money, to that many significant digits."""
    return UNKNOWN if amount is None else money(Decimal(f"{amount:.{digits}g}"), currency, whole_from=10)


def whole_from_for(amounts: Iterable[Any]) -> int:
    """Amounts that are read together drop their cents if one is large, unless they matter to a small one."""
    sizes = [abs(float(amount)) for amount in amounts if amount]
    return 0 if sizes and max(sizes) >= WHOLE_FROM and min(sizes) >= 100 else WHOLE_FROM


def moneys(currency: str, *amounts: Decimal) -> list[str]:
    """For one sentence: all with cents, or all without."""
    return [money(amount, currency, whole_from=whole_from_for(amounts)) for amount in amounts]


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def long_day(value: date) -> str:
    return f"{value.day} {value:%B %Y}"


def month(value: date | str) -> str:
    return f"{date.fromisoformat(f'{value}-01') if isinstance(value, str) else value:%b %Y}"


def moment(value: datetime) -> str:
    return f"{day(value)}, {value:%H:%M}"


def plural(amount: float, one: str, many: str = "") -> str:
    return f"{count(amount)} {one if round(amount) == 1 else many or one + 's'}"


def listed(names: list[str], last: str = "and") -> str:
    """a, b and c"""
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


FORMATS: dict[str, Callable[[Any], str]] = {
    "text": str,
    "number": number,
    "count": count,
    "compact": compact,
    "duration": duration,
    "rate": rate,
    "share": share,
    "date": day,
    "month": month,
    "time": moment,
    "yes_no": lambda value: "yes" if value else "no",
}


def show(value: Any, unit: str = "text", currency: str = "", *, whole_from: int = WHOLE_FROM) -> str:
    """`value` in one of FORMATS, or in "money"."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return UNKNOWN
    return money(value, currency, whole_from=whole_from) if unit == "money" else FORMATS[unit](value)
