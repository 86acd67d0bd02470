"""Sentences that stay short with fifty classes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from capacity.display.units import listed

MOST_NAMES = 4


def some(names: Sequence[str]) -> str:
    """a, b, c and 12 more"""
    if len(names) <= MOST_NAMES:
        return listed(list(names))
    return listed([*names[: MOST_NAMES - 1], f"{len(names) - MOST_NAMES + 1} more"])


def grouped(remarks: Iterable[tuple[str, str]]) -> list[str]:
    """From (name, sentence) pairs: each sentence once, after the names that it is about."""
    names = defaultdict(list)
    for name, sentence in remarks:
        names[sentence].append(name)
    return [
        sentence if len(each) == 1 and sentence.startswith(each[0]) else f"{some(each)}: {sentence}"
        for sentence, each in names.items()
    ]
