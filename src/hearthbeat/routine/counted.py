"""Days that are known only as firings by room and hour. They have no episodes, so no markers."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from hearthbeat.activities.episodes import NAMES, Activity, Episode, Intervals
from hearthbeat.arrays import Flags, Floats, run_edges, runs
from hearthbeat.routine.day import MIN_TRIP_MINUTES, Day, Spans
from hearthbeat.routine.habits.diary import page
from hearthbeat.routine.markers import MARKERS
from hearthbeat.routine.stretches import seen_shares
from hearthbeat.routine.trail import MEASURES, ROW, SLOT_MINUTES, WHOLE_HOME
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.timeline.frame import CLOSES, DAY, HOUR, Frame

KNOWN_FROM_COUNTS = np.isin(MEASURES, [*ROOMS, WHOLE_HOME, "bathroom_hours", "still", "out"])
STRAY_FIRINGS = 3  # in an hour


def hours_out(counts: Floats) -> Flags:
    """Of room × hour: quiet hours that follow an hour in which the entrance was used."""
    at_door = counts[Room.ENTRANCE.row] > 0
    quiet = (np.nansum(counts, axis=0) <= STRAY_FIRINGS) & ~at_door
    before = np.maximum.accumulate(np.where(quiet, 0, np.arange(len(quiet))))
    out: Flags = quiet & at_door[before]
    return out


def counted_measures(counts: Floats, out: Flags) -> Floats:
    """Measure × hour. Firings stand in for minutes, of which an hour has only sixty."""
    firings = np.nan_to_num(np.vstack([counts, np.nansum(counts, axis=0)]))
    hourly = np.zeros((len(MEASURES), len(out)), np.float32)
    hourly[: len(firings)] = HOUR * firings / (firings + HOUR)
    hourly[ROW["bathroom_hours"]] = firings[Room.BATHROOM.row] > 0
    hourly[ROW["out"]] = HOUR * out
    hourly[ROW["still"]] = HOUR * ((firings[-1] == 0) & ~out)
    return hourly


def _spans(hours: Flags) -> Spans:
    return tuple((start * HOUR, end * HOUR) for start, end in runs(hours))


def _trips(out: Flags, today: slice) -> Flags:
    """Nothing later than the following night may decide it."""
    trips, first = np.zeros(24, bool), max(today.start - 24, 0)
    around = out[first : today.stop + CLOSES.hour]
    for start, end in runs(around):
        if (end - start) * HOUR >= MIN_TRIP_MINUTES:
            trips[max(first + start - today.start, 0) : max(first + end - today.start, 0)] = True
    return trips


def counted_days(hours: pl.DataFrame) -> Iterator[Day]:
    """`hours` is that of `HourlyCounts`."""
    counts = hours.select(pl.col(*ROOMS).cast(pl.Float64)).to_numpy().T
    out = hours_out(counts)
    hourly = counted_measures(counts, out)
    for number, day in enumerate(hours["date"].gather_every(24)):
        today = slice(24 * number, 24 * (number + 1))
        reported = ~np.isnan(counts[:, today])
        trips = _trips(out, today) & reported.any(axis=0)
        # A silence that has not ended by the next morning may yet turn out to be an outage.
        fired = np.flatnonzero(np.nansum(counts[:, today.start : today.stop + CLOSES.hour], axis=0))
        reported[:, fired.max(initial=-1) + 1 :] = False
        heard = reported.any(axis=0)
        seen = np.vstack([reported, heard]) & ~trips
        own = np.nan_to_num(counts[:, today])
        doing = np.select(
            [trips | out[today] & heard, heard], [Activity.AWAY, Activity.OTHER], Activity.UNKNOWN
        )
        edges = run_edges(doing)
        labels = np.full(len(edges) - 1, None)
        intervals = Intervals(edges[:-1] * 60.0, edges[1:] * 60.0, doing[edges[:-1]], labels)
        active = hourly[: len(seen), today] * seen
        yield Day(
            date=day,
            counts=np.vstack([own, own.sum(axis=0)]) * seen,
            active_minutes=active,
            seen_minutes=seen * float(HOUR),
            away_minutes=(out[today] & seen[-1]) * float(HOUR),
            movement=(active[-1] * SLOT_MINUTES / HOUR).repeat(HOUR // SLOT_MINUTES),
            measures=hourly[:, today],
            measured=seen_shares(seen * float(HOUR)) * KNOWN_FROM_COUNTS[:, None],
            markers=dict.fromkeys((marker.name for marker in MARKERS), np.nan),
            intervals=intervals,
            page=page(day, Intervals._make(part[:0] for part in intervals), np.nan, np.nan),
            length_minutes=DAY,
            trips=_spans(trips),
            unseen=_spans(~(heard | trips)),
            is_counted=True,
        )


def hourly_episodes(day: Day, zone: ZoneInfo) -> list[Episode]:
    frame = Frame.of(day.date, zone)

    def at(minute: float) -> int:
        return frame.us(frame.position(minute / HOUR))

    return [
        Episode(at(start), at(end), NAMES[doing], None)
        for start, end, doing, _ in zip(*day.intervals, strict=True)
    ]
