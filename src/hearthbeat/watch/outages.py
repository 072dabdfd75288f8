"""Homes that fall silent together, which is the equipment and not the people.

Each stretch of silence is set against the same hours on that home's earlier days, so a night is
no outage. Nothing here looks past the time at which carers are told.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple, TypeVar
from zlib import crc32

import numpy as np
import polars as pl

from hearthbeat.arrays import Flags, Floats, Ints, minutes_since
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import Home, Kind
from hearthbeat.sources.log import Log
from hearthbeat.timeline.entrances import WAY_OUT_US
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US, NEVER_US, to_us
from hearthbeat.watch.quiet_spells import HISTORY_DAYS

MIN_HOMES, MOST_WITNESSES = 5, 100
SLOT_US = 15 * MINUTE_US
SLOTS_A_DAY, SLOTS_AN_HOUR = DAY_US // SLOT_US, HOUR_US // SLOT_US
WINDOWS = np.array([2, 4, 8, 12, 16, 24, 40, 64])  # in slots
TOLD_AFTER_US = 4 * HOUR_US  # a shorter one is not worth waking every carer for
# Any home is heard within the longest window, even on its first day.
PRIOR_CHANCE = np.where(WINDOWS[-1] == WINDOWS, 0.95, 0)[:, None]
SHARES_DOWN = np.array([0.5, 0.98])[:, None, None]
LOG_ODDS, SURE_CHANCE = 11, 0.93
# Of the homes that would usually be heard, in a window and in its last hour.
MOST_HEARD_SHARE, NOT_OVER_SHARE, LAST_HOUR = 0.56, 0.75, 1
Name = TypeVar("Name", str, int)


class Break(NamedTuple):
    """A silence that the witnesses shared."""

    start_us: int
    found_us: int
    end_us: int
    homes: int
    is_told: bool


class Outage(NamedTuple):
    """A break, as one home is touched by it."""

    heard_us: int  # last, before it
    found_us: int
    end_us: int  # when this home or most others were heard again; NEVER_US while it lasts
    homes: int
    is_told: bool  # until then it only holds back alerts of stillness, a slot at a time


class Hearing(NamedTuple):
    heard_us: Ints  # every row with a value
    left_us: Ints  # the end of each use of an entrance, with the way out

    @classmethod
    def of(cls, home: Home, events: pl.DataFrame | Log) -> "Hearing":
        log = Log.of(home, events)
        at_door = log.is_change & log.is_of(home, frozenset({Kind.ENTRANCE}))
        return cls(log.times_us[~np.isnan(log.values)], log.times_us[at_door] + WAY_OUT_US.max())

    def last_before(self, time_us: int) -> int:
        earlier = int(self.heard_us.searchsorted(time_us))
        return int(self.heard_us[earlier - 1]) if earlier else 0

    def next_from(self, time_us: int) -> int:
        earlier = int(self.heard_us.searchsorted(time_us))
        return int(self.heard_us[earlier]) if earlier < len(self.heard_us) else NEVER_US

    def fell_silent(self, start_us: int, found_us: int) -> bool:
        # The window's start is rough, and some homes were heard until the very moment.
        latest_us = min(start_us + HOUR_US, (start_us + found_us) // 2)
        return start_us - DAY_US - SLOT_US <= self.last_before(found_us) < latest_us

    def outages(self, breaks: Sequence[Break]) -> list[Outage]:
        return [
            Outage(
                self.last_before(at_us), at_us, min(self.next_from(at_us), end_us), homes, is_told
            )
            for start_us, at_us, end_us, homes, is_told in breaks
            if self.fell_silent(start_us, at_us)
        ]


def _on_earlier_days(flags: Flags) -> Floats:
    total = np.cumulative_sum(
        flags.reshape(len(WINDOWS), -1, SLOTS_A_DAY), axis=1, dtype="f", include_initial=True
    )
    oldest = (np.arange(total.shape[1] - 1) - HISTORY_DAYS).clip(0)
    counts: Floats = (total[:, :-1] - total[:, oldest]).reshape(flags.shape)
    return counts


def _testimony(hearing: Hearing) -> Floats:
    """Window × slot, from its first: counted, silent, the chance of being heard, that again if
    it was not, and the log odds for each of `SHARES_DOWN`.
    """
    slots = hearing.heard_us // SLOT_US - hearing.heard_us[0] // SLOT_US
    latest = np.full((slots[-1] // SLOTS_A_DAY + 3) * SLOTS_A_DAY, 0)
    latest[slots] = hearing.heard_us
    silence, latest = minutes_since(latest > 0), np.maximum.accumulate(latest)
    left = np.append(0, hearing.left_us)[
        (hearing.left_us - WAY_OUT_US.max()).searchsorted(latest, "right")
    ]
    silent = silence >= WINDOWS[:, None]
    # Neighbours may all be out together, and one that stopped long ago is no longer reporting.
    counted = ~(silent & (left >= latest)) & (silence < WINDOWS[:, None] + SLOTS_A_DAY)
    counted &= np.arange(len(silence)) >= WINDOWS[:, None]
    days, chance = _on_earlier_days(counted), np.ones(silent.shape, "f")
    usual = (_on_earlier_days(counted & ~silent) + PRIOR_CHANCE) / (days + 1)
    # When the clocks change, or on a holiday, everyone gets up an hour off.
    for shift in (-SLOTS_AN_HOUR, 0, SLOTS_AN_HOUR):
        chance = np.minimum(chance, np.roll(usual, shift, axis=1))
    chance = chance.clip(max=0.97)
    odds = np.log(
        np.where(silent, 1 + SHARES_DOWN * chance / (1 - chance), 1 - SHARES_DOWN * chance)
    )
    parts: Floats = (
        np.stack([np.ones_like(chance), silent, chance, silent * chance, *odds], dtype="f")
        * counted
    )
    return parts


def _suspect_windows(hearings: Sequence[Hearing], until_us: int) -> list[tuple[int, int, int]]:
    """From, to, and how many homes make an outage then; a long one if any, and the likeliest."""
    first = min(int(hearing.heard_us[0]) for hearing in hearings) // SLOT_US
    totals = np.zeros((6, len(WINDOWS), until_us // SLOT_US - first), "f")
    for hearing in hearings:
        part = totals[..., int(hearing.heard_us[0]) // SLOT_US - first :]
        own = _testimony(hearing)[..., : part.shape[-1]]
        part[..., : own.shape[-1]] += own
    homes, silent, expected, missed, odds = *totals[:4], totals[4:].max(axis=0)
    needed, heard = np.maximum(MIN_HOMES, np.ceil(homes / 2)), homes - silent
    suspect = (silent >= needed) & (heard <= MOST_HEARD_SHARE * expected)
    suspect &= (odds >= LOG_ODDS) | (missed >= SURE_CHANCE * silent)
    suspect &= heard[LAST_HOUR] <= NOT_OVER_SHARE * expected[LAST_HOUR]
    slots = np.flatnonzero(suspect.any(axis=0))
    is_long = (WINDOWS * SLOT_US >= TOLD_AFTER_US)[:, None]
    ranks = (suspect * (odds + is_long * odds.max(initial=0)))[:, slots]
    windows, ends_us = ranks.argmax(axis=0), (first + slots + 1) * SLOT_US
    columns = ends_us - WINDOWS[windows] * SLOT_US, ends_us, needed[windows, slots].astype(int)
    return list(zip(*(column.tolist() for column in columns), strict=True))


def witnesses(names: Iterable[Name]) -> list[Name]:
    """A sample that changes little as homes come and go. An outage silences half of any."""
    return sorted(names, key=lambda name: crc32(str(name).encode()))[:MOST_WITNESSES]


def breaks_among(
    homes: Collection[Name], hearing_of: Callable[[Name], Hearing], until_us: int
) -> list[Break]:
    """As their witnesses show them, up to `until_us` or the last row of any."""
    if len(homes) < MIN_HOMES:
        return []
    hearings, breaks, over_us = list(map(hearing_of, witnesses(homes))), [], 0
    until_us = max(until_us, *(int(hearing.heard_us[-1]) for hearing in hearings))
    for start_us, found_us, needed in _suspect_windows(hearings, until_us):
        if start_us < over_us:
            continue
        silent = (own for own in hearings if own.fell_silent(start_us, found_us))
        back_us, end_us = sorted(own.next_from(found_us) for own in silent), found_us + SLOT_US
        if is_told := found_us - start_us >= TOLD_AFTER_US:
            # Once few are left, each one's silence is its own affair again.
            over_us = end_us = back_us[-((needed + 1) // 2)]
        breaks.append(Break(start_us, found_us, end_us, len(back_us), is_told))
    return breaks


def shared_outages(
    recordings: Sequence[Recording], until: datetime | None = None
) -> dict[str, list[Outage]]:
    """By home, up to `until` or the last row of any."""
    if len(recordings) < MIN_HOMES:
        return {}
    hearings = {own.home.name: Hearing.of(own.home, own.events) for own in recordings}
    until_us = max(
        to_us(until) if until else 0, *(int(own.heard_us[-1]) for own in hearings.values())
    )
    breaks = breaks_among(hearings, hearings.__getitem__, until_us)
    return {name: hearing.outages(breaks) for name, hearing in hearings.items()}
