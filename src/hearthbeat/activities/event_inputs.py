"""What a home's own recogniser is told of each event.

Saved models depend on these columns, so a change to them is a new `activities.models.FORMAT`.
"""

import numpy as np
import polars as pl

from hearthbeat.activities.minute_inputs import Inputs
from hearthbeat.activities.words import WORD, numbered
from hearthbeat.arrays import Flags, Floats, Ints
from hearthbeat.sources.events import wall_clock
from hearthbeat.sources.home import ACTIVITY_KINDS, Home, Kind, Room

DAY_S = 86_400
FAR_S = DAY_S // 2
MAIN_ROOMS = (Room.BEDROOM, Room.BATHROOM, Room.KITCHEN, Room.LIVING)
PAUSES_S = (300, 3600)
CLOCK_HARMONICS = np.array([1, 2, 3])
COUNTED_OVER_S = (-900, -120, -20, 20, 120, 900)
COUNTED_WORDS = 64
CLOCK_INPUTS = 2 * len(CLOCK_HARMONICS)
NEARBY_INPUTS = CLOCK_INPUTS + 2 + 3 * len(MAIN_ROOMS) + 2 * len(PAUSES_S)


def all_inputs(words: int) -> int:
    return NEARBY_INPUTS + len(COUNTED_OVER_S) * min(words, COUNTED_WORDS)


def is_switching(home: Home) -> pl.Expr:
    """The events that the recogniser reads: anything turned on or off, opened or closed."""
    on_off = pl.col("sensor").is_in(home.names(ACTIVITY_KINDS | {Kind.SWITCH}))
    return on_off & (pl.col("event") == "change")


def words_of(events: pl.DataFrame) -> pl.Series:
    return (
        events.with_columns(pl.col("sensor").str.to_lowercase(), pl.col("value") > 0)
        .select(WORD)
        .to_series()
    )


def _log_seconds(seconds: Floats) -> Floats:
    scaled: Floats = np.log1p(np.minimum(seconds, FAR_S)) / 3 - 1
    return scaled


def _since_and_until(times: Floats, earlier: Flags, later: Flags) -> list[Floats]:
    last = np.maximum.accumulate(np.where(earlier, times, -np.inf))
    following = np.minimum.accumulate(np.where(later, times, np.inf)[::-1])[::-1]
    return [_log_seconds(times - last), _log_seconds(following - times)]


class EventInputs:
    """Of at least one event that `is_switching`.

    The columns are the time of day; gaps and rooms; and how often each word came just before and
    after. The last are many, and are worked out only for the events asked for.
    """

    def __init__(self, home: Home, events: pl.DataFrame, vocabulary: list[str]) -> None:
        self.words = numbered(words_of(events), vocabulary)
        times = events["time"].dt.epoch("us").to_numpy() / 1e6
        wall = events.select(wall_clock(home, "time"))["time"]
        self._clock_s = wall.dt.epoch("s").to_numpy() % DAY_S
        rooms = events["sensor"].replace_strict({s.name: s.zone.row for s in home.sensors})
        gaps = np.diff(times, prepend=-np.inf, append=np.inf)
        nearby = [_log_seconds(gaps[:-1]), _log_seconds(gaps[1:])]
        for room in MAIN_ROOMS:
            there = rooms.to_numpy() == room.row
            nearby += [there, *_since_and_until(times, there, there)]
        for pause in PAUSES_S:
            nearby += _since_and_until(times, gaps[:-1] > pause, gaps[1:] > pause)
        self._nearby = np.stack(nearby, axis=1, dtype=np.float32)
        counted = np.arange(1, min(len(vocabulary), COUNTED_WORDS) + 1)
        # The totals wrap round, which leaves the differences right.
        self._totals = np.cumsum(np.append(0, self.words)[:, None] == counted, 0, np.uint16)
        self._reach = np.stack([times.searchsorted(times + s) for s in COUNTED_OVER_S], axis=1)

    def at(self, events: Ints, with_counts: bool, clock_shift_s: Floats | float = 0) -> Inputs:
        angles = (self._clock_s[events] + clock_shift_s)[..., None] * (2 * np.pi / DAY_S)
        angles = (angles * CLOCK_HARMONICS).astype(np.float32)
        columns = [np.sin(angles), np.cos(angles), self._nearby[events]]
        if with_counts:
            counts = self._totals[self._reach[events]] - self._totals[events][..., None, :]
            sizes = np.abs(counts.view(np.int16).astype(np.float32))
            columns.append(np.log1p(sizes).reshape(*events.shape, -1) / 2)
        return np.concatenate(columns, axis=-1)
