"""The few edits that every change of routine is made of. They work on any home's events."""

from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.sources.events import Recording, is_activity, mark_events
from hearthbeat.sources.home import (
    ACTIVITY_KINDS,
    CONTACT_KINDS,
    MEASURING_KINDS,
    VITAL_KINDS,
    Kind,
    Room,
)
from hearthbeat.sources.rows import Reports
from hearthbeat.timeline.entrances import with_entrances

FIRING_LASTS = timedelta(seconds=12)
THINNED_IN_SPELLS_OF = timedelta(minutes=15)
CARRIED_KINDS = frozenset({Kind.PRESENCE, Kind.LIGHT})


class Editor:
    """Hours count from the midnight of `day` on the home's clock, and may pass 24."""

    def __init__(self, recording: Recording, rng: np.random.Generator) -> None:
        self.home, self.rng, self.day = with_entrances(recording), rng, date.min
        events, sensor, value = recording.events, pl.col("sensor"), pl.col("value")
        # Where two firings follow each other without an `off`, the log holds firings, not states.
        doubled = is_activity(self.home) & (value == value.shift().over("sensor"))
        self._firings_only = events.filter(doubled)["sensor"].unique().to_list()
        kept = ~sensor.is_in(self._firings_only) | is_activity(self.home) | value.is_null()
        self._rows = events.filter(kept).select("time", "sensor", "value")

    def _at(self, hour: float) -> datetime:
        midnight = datetime.combine(self.day, time(), ZoneInfo(self.home.timezone))
        return (midnight + timedelta(hours=hour)).astimezone(UTC)

    def _during(self, first: float, last: float) -> pl.Expr:
        return pl.col("time").is_between(self._at(first), self._at(last), closed="left")

    def _of(self, kinds: Collection[Kind], rooms: Collection[Room] = tuple(Room)) -> pl.Expr:
        names = [s.name for s in self.home.sensors if s.kind in kinds and s.zone in rooms]
        return pl.col("sensor").is_in(names)

    def _put(self, *parts: pl.DataFrame) -> None:
        self._rows = pl.concat(parts).sort("time", maintain_order=True)

    def _states(self, hour: float, sensors: pl.Expr, said_at: float) -> pl.DataFrame:
        earlier = self._rows.filter(sensors & (pl.col("time") < self._at(hour)))
        latest = earlier.unique("sensor", keep="last", maintain_order=True)
        stateful = latest.filter(~pl.col("sensor").is_in(self._firings_only))
        return stateful.with_columns(time=pl.lit(self._at(said_at)))

    def rooms(self) -> set[Room]:
        return {sensor.zone for sensor in self.home.sensors if sensor.kind in ACTIVITY_KINDS}

    def first_movement(self, rooms: Collection[Room], after: float) -> float | None:
        moved = self._of(ACTIVITY_KINDS, rooms) & (pl.col("value") > 0) & self._during(after, 24)
        times = self._rows.filter(moved)["time"]
        return (times[0] - self._at(0)) / timedelta(hours=1) if len(times) else None

    def quieten(
        self, first: float, last: float, rooms: Collection[Room] = tuple(Room), leaving: float = 0
    ) -> None:
        """Remove signs of life, but for the share `leaving` of whole spells."""
        living = self._of(ACTIVITY_KINDS | set(VITAL_KINDS), rooms)
        spells = int(timedelta(hours=last - first) / THINNED_IN_SPELLS_OF) + 5
        spared = np.flatnonzero(self.rng.random(spells) < leaving).tolist()
        spell = ((pl.col("time") - self._at(first)) / THINNED_IN_SPELLS_OF).floor().cast(pl.Int64)
        gone = living & self._during(first, last) & ~spell.is_in(spared)
        cleared = self._states(first, living, first).filter(pl.col("value") > 0)
        restored = self._states(last, self._of({Kind.PRESENCE}, rooms), last)
        self._put(self._rows.filter(~gone), cleared.with_columns(value=0.0), restored)

    def replay(self, first: float, last: float, at: float) -> None:
        """Overwrite the time from `at` with a copy of another stretch, light and vitals too."""
        copied, carried = self._of(ACTIVITY_KINDS | MEASURING_KINDS), self._of(CARRIED_KINDS)
        until = at + last - first
        copy = self._rows.filter(copied & self._during(first, last))
        self._put(
            self._rows.filter(~(copied & self._during(at, until))),
            self._states(first, copied, at),
            copy.with_columns(pl.col("time") + (self._at(at) - self._at(first))),
            self._states(until, carried, until),
        )

    def walk(self, steps: Iterable[tuple[float, Room]]) -> None:
        """Fire a sensor in each room at its hour. Rooms without one are passed unseen."""
        best_first = sorted(
            (s for s in self.home.sensors if s.kind in ACTIVITY_KINDS - {Kind.PRESENCE}),
            key=lambda s: (s.kind is not Kind.ENTRANCE, s.kind is not Kind.MOTION),
        )
        sensors = {sensor.zone: sensor.name for sensor in reversed(best_first)}
        fired = [(self._at(hour), sensors[room]) for hour, room in steps if room in sensors]
        rows = [(at, name, 1.0) for at, name in fired]
        rows += [
            (at + FIRING_LASTS, name, 0.0) for at, name in fired if name not in self._firings_only
        ]
        self._put(self._rows, pl.DataFrame(rows, self._rows.schema, orient="row"))

    def needs(self, *rooms: Room) -> None:
        if not self.rooms() & set(rooms):
            raise InputError(f"needs a sensor in one of these places: {', '.join(rooms)}")

    def events(self) -> pl.DataFrame:
        """The edited events, as `read` would have made them."""
        is_firing = pl.col("sensor").is_in(self._firings_only) & pl.col("value").is_not_null()
        rows = self._rows.with_columns(
            number=pl.when(~is_firing).then("value"),
            blank=is_firing,
            reports=pl.lit(Reports.EITHER),
            replay=False,
            label=None,
        )
        return mark_events(rows, self.home)

    def table(self) -> pl.DataFrame:
        """The edited events as the rows of a plain CSV."""
        value, is_on = pl.col("value"), pl.col("value") > 0
        text = (
            pl.when(value.is_null())
            .then(pl.lit("unavailable"))
            .when(pl.col("sensor").is_in(self._firings_only))
            .then(None)
            .when(self._of(CONTACT_KINDS))
            .then(pl.when(is_on).then(pl.lit("open")).otherwise(pl.lit("closed")))
            .when(self._of(ACTIVITY_KINDS | {Kind.SWITCH}))
            .then(pl.when(is_on).then(pl.lit("on")).otherwise(pl.lit("off")))
            .otherwise(value.cast(pl.String))
        )
        local = pl.col("time").dt.convert_time_zone(self.home.timezone)
        return self._rows.select(local, "sensor", value=text)
