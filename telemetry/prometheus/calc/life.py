"""What a process's witnesses show: its scrapes, gaps and restarts, and whether its counters can be trusted."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from telemetry.calc import spans
from telemetry.calc.histogram import Floats
from telemetry.calc.windows import HOUR_S, WINDOW_S
from telemetry.prometheus.calc.copies import SAME_START_S, Target
from telemetry.prometheus.calc.samples import Chunk, Flags, Indices, earlier, side_by_side, window_end_s
from telemetry.prometheus.calc.streams import YOUNG_S, Stream, gaps_in, rate_of


@dataclass(frozen=True)
class History:
    """What is known of the time before a process was first seen."""

    wanted_from_s: int  # the start of all that was ever asked of the source
    recorded_from_s: float  # since when the source has been scraping runtimes, as far as can be seen
    read_to_s: int


@dataclass(frozen=True)
class Life:
    """Each array has an entry for each scrape."""

    target: Target
    streams: list[Stream]
    scrapes_s: Floats
    owners: Indices  # the stream that the scrape is taken from
    step_s: float
    work: Floats
    after_gap: Flags
    restarted: Flags
    unsteady: Flags  # some series fell, or all changed their labels
    refused: Flags
    in_lump: Flags  # its counters hold far more than a scrape's work, from a time that nobody saw
    is_new: bool  # its first values are work that nothing else has counted

    def unseen_since_s(self, time_s: int) -> float:
        """The scrape before `time_s`, if that time is in a gap whose work is spread; otherwise infinity."""
        after = int(np.searchsorted(self.scrapes_s, time_s, side="right"))
        is_in_gap = after < len(self.scrapes_s) and self.after_gap[after] and not self.restarted[after]
        return float(self.scrapes_s[after - 1]) if is_in_gap else np.inf

    @property
    def is_spread(self) -> Flags:
        waits_s = np.diff(self.scrapes_s, prepend=self.scrapes_s[0])
        return (self.after_gap | (waits_s > 1.5 * WINDOW_S)) & ~self.restarted

    def to_reread(self, chunk: Chunk) -> Iterator[tuple[Stream, list[spans.Span]]]:
        """The windows in which a last value is not enough. After a restart it can be a dead series' value."""
        events = self.after_gap | self.restarted | self.unsteady | (self.is_spread & (self.scrapes_s > chunk.end_s))
        events[0] = True
        before_s = np.concatenate([self.scrapes_s[:1], self.scrapes_s[:-1]])
        events &= ((self.scrapes_s > chunk.start_s) | self.restarted) & (before_s <= chunk.end_s) & ~self.refused
        ends_s = window_end_s(self.scrapes_s)
        in_window = np.isin(ends_s, ends_s[events])
        for number, stream in enumerate(self.streams):
            mine_s = np.unique(ends_s[in_window & (self.owners == number)]).astype(int).tolist()
            if missing := spans.all_without(((end_s - WINDOW_S, end_s) for end_s in mine_s), stream.reread):
                yield stream, missing


def life_of(target: Target, history: History) -> Life:
    streams = [*target.copies, *filter(None, [target.formerly])]
    scrapes_s, owners, places = _scrapes(target)
    work, start_times_s = np.empty(len(scrapes_s)), np.empty(len(scrapes_s))
    for number, stream in enumerate(streams):
        mine = owners == number
        work[mine], start_times_s[mine] = stream.work[places[mine]], stream.start_times_s[places[mine]]
    counters = _counters(streams, scrapes_s)
    before = earlier(counters)[0]
    fell = counters < before * (1 - 1e-9)
    moved_s = np.nan_to_num(start_times_s - earlier(start_times_s[None])[0][0])

    restarted = _restarts(scrapes_s, counters, fell, np.abs(moved_s) > SAME_START_S)
    refused = _alternating(scrapes_s, counters, before, fell & (moved_s <= SAME_START_S)) | _went_back(moved_s)
    is_carried_on = (~np.isnan(counters[:, 1:] + counters[:, :-1])).any(axis=0)
    step_s = target.copies[0].step_s
    is_new = target.formerly is None and _is_new(target.first, history)

    unseen_s = np.diff(scrapes_s, prepend=np.fmin(start_times_s[0], scrapes_s[0]))
    is_fresh = np.concatenate([[is_new], restarted[1:]])
    rate = rate_of(scrapes_s, work)
    return Life(
        target=target,
        streams=streams,
        scrapes_s=scrapes_s,
        owners=owners,
        step_s=step_s,
        work=work,
        after_gap=np.concatenate([[False], gaps_in(scrapes_s, step_s)]),
        restarted=restarted,
        unsteady=fell.any(axis=0) | np.concatenate([[False], ~is_carried_on]) & ~np.isnan(counters).all(axis=0),
        refused=refused,
        in_lump=is_fresh & (unseen_s > max(WINDOW_S, 2 * step_s)) & (work > rate * max(WINDOW_S, step_s)) & (rate > 0),
        is_new=is_new,
    )


def _scrapes(target: Target) -> tuple[Floats, Indices, Indices]:
    """Their times, the stream that each is taken from, and its place in that stream."""
    taken_s, found = np.empty(0), []
    for number, copy in enumerate(target.copies):
        around_s = np.concatenate([[-np.inf], taken_s, [np.inf]])
        after = np.searchsorted(around_s, copy.scrapes_s)
        last_s, next_s = around_s[after - 1], around_s[after]
        is_apart = np.minimum(copy.scrapes_s - last_s, next_s - copy.scrapes_s) > min(2, copy.step_s / 2)
        places = np.flatnonzero(is_apart & (next_s - last_s > 2.5 * target.copies[0].step_s))
        found.append([copy.scrapes_s[places], np.full(len(places), number), places])
        taken_s = np.union1d(taken_s, copy.scrapes_s[places])
    if old := target.formerly:
        found.append([old.scrapes_s[-1:], np.array([len(target.copies)]), np.array([len(old.scrapes_s) - 1])])
    times_s, owners, places = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.argsort(times_s)
    return times_s[order], owners[order], places[order]


def _counters(streams: list[Stream], scrapes_s: Floats) -> Floats:
    by_name = defaultdict(list)
    for stream in streams:
        for witness in stream.witnesses:
            if witness.name not in stream.runtime.gauge_names:
                by_name[witness.name].append(witness)
    ignored = {name for stream in streams for name in stream.labels}
    rows = [side_by_side(series, scrapes_s, ignored).values for series in by_name.values()]
    return np.concatenate([np.empty((0, len(scrapes_s))), *rows])


def _restarts(scrapes_s: Floats, counters: Floats, fell: Flags, moved: Flags) -> Flags:
    """A fall is a restart of the whole process too, unless another of its counters plainly carries on.

    A series that appears with its first event can show its fall long after the restart that caused it.
    """
    restarted = moved.copy()
    if fell.any():
        columns = earlier(counters)[1]
        carries_on = (counters > np.array([[rate_of(scrapes_s, row)] for row in counters]) * YOUNG_S) & ~fell
        for at in np.flatnonzero(fell.any(axis=0) & ~carries_on.any(axis=0)):
            restarted[at] |= columns[fell[:, at], at].max() == columns[:, at].max()
    return restarted


def _went_back(moved_s: Floats) -> Flags:
    """A start time that moves back is another process's."""
    moves = np.flatnonzero(np.abs(moved_s) > SAME_START_S)
    found = np.zeros(len(moved_s), dtype=bool)
    for one, other in pairwise(moves):
        if abs(moved_s[one] + moved_s[other]) <= SAME_START_S or (moved_s[moves] < 0).sum() > 1:
            found[one : other + 1] = True
    return found


def _alternating(scrapes_s: Floats, counters: Floats, before: Floats, fell: Flags) -> Flags:
    """The scrapes in which a counter goes to and fro between several workers' values."""
    found = np.zeros(len(scrapes_s), dtype=bool)
    for row in np.flatnonzero(fell.sum(axis=1) > 1):
        values, last = counters[row], before[row]
        for one, other in pairwise(np.flatnonzero(fell[row]).tolist()):
            if scrapes_s[other] - scrapes_s[one] <= HOUR_S and _took_turns(values, last, one, other):
                found[one : other + 1] = True
                found |= np.abs(values - last) > max(last[one] - values[one], 20 * np.nanmin(np.abs(values - last)))
                found[max(one - 1, 0)] = True
    return found


def _took_turns(values: Floats, last: Floats, one: int, other: int) -> bool:
    """After a restart a counter climbs from nothing. A worker's carries on from where it was last seen."""
    high, low = last[one], values[one]
    if low > high / 2 and values[other] > last[other] / 2 and values[other] >= low:
        steps = np.abs(values - last)[one : other + 1]
        if low > 20 * np.nanmax(steps):
            return True  # far too much for a new process, twice
    if not len(back := one + np.flatnonzero(values[one:other] >= high)):
        return False
    jump = values[back[0]] - last[back[0]]
    resumed_high, resumed_low = values[back[0]] - high, values[other] - last[back[0]]
    is_repeat = resumed_high == 0 and resumed_low == 0  # as an even crash loop is too
    return bool(resumed_high < jump / 4 and 0 <= resumed_low < jump / 4 and (not is_repeat or high > 4 * low))


def _is_new(stream: Stream, history: History) -> bool:
    first_s, started_s = stream.scrapes_s[0], stream.start_times_s[0]
    is_young = stream.work[0] <= rate_of(stream.scrapes_s, stream.work) * YOUNG_S
    is_brief = stream.scrapes_s[-1] - first_s < YOUNG_S and stream.scrapes_s[-1] < history.read_to_s - 3 * stream.step_s
    if np.isnan(started_s):
        return bool(history.recorded_from_s < first_s - stream.step_s and (is_young or is_brief))
    if any(each.times_s[0] < first_s and each.values[0] == started_s for each in stream.started):
        return bool(is_young or is_brief or first_s - started_s <= HOUR_S)  # scraped before its first request
    longest_s = HOUR_S if history.recorded_from_s <= started_s else YOUNG_S
    return bool(history.wanted_from_s <= started_s and (is_young or first_s - started_s <= longest_s))
