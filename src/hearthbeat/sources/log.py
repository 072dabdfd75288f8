"""A home's events as arrays. Live, they come a few at a time, for which Polars is slow."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hearthbeat.arrays import Flags, Floats, Ints, Timed
from hearthbeat.sources.events import SCHEMA, shows_activity, value_and_event
from hearthbeat.sources.home import CONTACT_KINDS, MOVEMENT_KINDS, Home, Kind


@dataclass
class Log(Timed):
    """Sensors are numbered by their place in `home.sensors`. A value of NaN is unavailable."""

    times_us: Ints
    sensors: Ints
    values: Floats
    is_change: Flags

    @classmethod
    def none(cls) -> "Log":
        return cls(*(np.empty(0, kind) for kind in (np.int64, np.int64, float, bool)))

    @classmethod
    def of(cls, home: Home, events: "pl.DataFrame | Log") -> "Log":
        if isinstance(events, Log):
            return events
        names = pl.Enum([sensor.name for sensor in home.sensors])
        table = events.select(
            pl.col("time").dt.epoch("us"),
            pl.col("sensor").cast(names).to_physical().cast(pl.Int64),
            "value",
            pl.col("event") == "change",
        )
        return cls(*(column.to_numpy() for column in table))

    def table(self, home: Home) -> pl.DataFrame:
        """With the columns of `SCHEMA`."""
        columns = (
            pl.Series("time", self.times_us),
            pl.Series("sensor", [sensor.name for sensor in home.sensors]).gather(self.sensors),
            *value_and_event(self.values, self.is_change),
        )
        return pl.DataFrame(columns).with_columns(label=None).cast(SCHEMA)

    def is_of(self, home: Home, kinds: frozenset[Kind]) -> Flags:
        return np.array([sensor.kind in kinds for sensor in home.sensors], bool)[self.sensors]

    def is_activity(self, home: Home) -> Flags:
        kinds = (self.is_of(home, own) for own in (MOVEMENT_KINDS, CONTACT_KINDS))
        active: Flags = shows_activity(self.is_change, self.values, *kinds)
        return active

    def by_sensor(self, home: Home) -> list[Ints]:
        """The places of each one's rows."""
        order = self.sensors.argsort(kind="stable")
        ends = np.bincount(self.sensors, minlength=len(home.sensors)).cumsum().tolist()
        return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]
