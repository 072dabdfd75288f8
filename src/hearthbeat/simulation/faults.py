"""What real equipment does to a clean record."""

import numpy as np
import polars as pl

from hearthbeat.options import Kit
from hearthbeat.simulation.sensing import MOTION_SENSORS

PER_DAY = {"stray": 0.3, "outage": 1 / 45, "dropout": 1 / 5, "restart": 1 / 12}
LOST_ROW_CHANCE = 0.004
SCHEMA = {"minute": pl.Float64, "sensor": pl.String, "value": pl.String}


def _states_at(rows: pl.DataFrame, minute: float) -> pl.DataFrame:
    """Every sensor's last state, said again."""
    earlier = rows.head(rows["minute"].search_sorted(minute)).tail(5000)
    return earlier.unique("sensor", keep="last", maintain_order=True).with_columns(minute=minute)


def with_faults(rows: pl.DataFrame, kit: Kit, rng: np.random.Generator) -> pl.DataFrame:
    """Lost rows, stray firings and hub outages; in a full kit, dropouts and restarts too."""
    first, last = rows["minute"][0], rows["minute"][-1]
    motion = list(MOTION_SENSORS.values())

    def moments(fault: str) -> list[float]:
        count = rng.poisson(PER_DAY[fault] * (last - first) / 1440)
        return [float(minute) for minute in rng.uniform(first, last, count)]

    rows = rows.filter(rng.random(len(rows)) > LOST_ROW_CHANCE)
    firing = [(0.0, None)] if kit is Kit.BASIC else [(0.0, "on"), (1.0, "off")]
    strays = [(minute, str(rng.choice(motion))) for minute in moments("stray")]
    added = [
        (minute + after, sensor, value) for minute, sensor in strays for after, value in firing
    ]
    rows = pl.concat([rows, pl.DataFrame(added, SCHEMA, orient="row")]).sort("minute")

    everything = rows["sensor"].unique(maintain_order=True).to_list()
    breaks = [(start, rng.lognormal(5.7, 0.8), everything) for start in moments("outage")]
    if kit is Kit.FULL:
        breaks += [
            (start, rng.lognormal(2, 1.3), [str(rng.choice(motion))])
            for start in moments("dropout")
        ]
        breaks += [(start, 1.0, everything) for start in moments("restart")]
    for start, minutes, sensors in breaks:
        affected = pl.col("sensor").is_in(sensors)
        parts = [rows.filter(~(affected & pl.col("minute").is_between(start, start + minutes)))]
        if kit is Kit.FULL:
            lost = _states_at(rows, start).with_columns(value=pl.lit("unavailable"))
            parts += [lost.filter(affected), _states_at(rows, start + minutes).filter(affected)]
        rows = pl.concat(parts).sort("minute", maintain_order=True)
    return rows
