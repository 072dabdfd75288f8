"""A home's judged days as the tables that users rely on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import polars as pl

from hearthbeat.judge import JudgedDay
from hearthbeat.routine.day import Day
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.habits.sentences import sentence
from hearthbeat.routine.markers import MARKERS, Unit
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import ROOMS, Home
from hearthbeat.timeline.frame import MINUTE_US, to_us
from hearthbeat.watch.alerts import Alert

ISO_8601 = "%Y-%m-%dT%H:%M:%S%:z"
FORMULA_START = r"^([=+\-@\t\r])"


@dataclass(frozen=True)
class Tables:
    """Each is described in docs/reference.md, and is written to a CSV of its name."""

    days: pl.DataFrame
    alerts: pl.DataFrame
    all_clears: pl.DataFrame
    episodes: pl.DataFrame
    markers: pl.DataFrame
    habits: pl.DataFrame
    hours: pl.DataFrame
    sensors: pl.DataFrame
    readings: pl.DataFrame


TABLE_NAMES = tuple(field.name for field in fields(Tables))


def _on_clock(column: str, timezone: str) -> pl.Expr:
    return pl.col(column).cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(timezone)


def _days(judged: Sequence[JudgedDay]) -> pl.DataFrame:
    rows = [
        (
            j.day.date,
            j.verdict.status.value,
            j.verdict.score,
            " ".join(j.verdict.reasons) or None,
            j.verdict.provisional,
            j.case,
        )
        for j in judged
    ]
    schema = {"date": pl.Date, "status": pl.String, "score": pl.Float64, "reasons": pl.String}
    schema |= {"provisional": pl.Boolean, "case_began": pl.Date}
    return pl.DataFrame(rows, schema, orient="row").with_columns(pl.col("score").round(3))


def alerts_table(alerts: Iterable[Alert], timezone: str) -> pl.DataFrame:
    rows = [(a.time_us, a.kind.value, a.message, a.audience.value) for a in alerts]
    schema = {"time": pl.Int64, **dict.fromkeys(("kind", "message", "audience"), pl.String)}
    return pl.DataFrame(rows, schema, orient="row").with_columns(_on_clock("time", timezone))


def _all_clears(judged: Sequence[JudgedDay], timezone: str) -> pl.DataFrame:
    rows = [
        (time_us, alert.kind.value, message, alert.audience.value, alert.time_us)
        for day in judged
        for time_us, alert, message in day.all_clears
    ]
    schema = {"time": pl.Int64, **dict.fromkeys(("kind", "message", "audience"), pl.String)}
    table = pl.DataFrame(rows, schema | {"alert_time": pl.Int64}, orient="row")
    return table.with_columns(_on_clock(name, timezone) for name in ("time", "alert_time"))


def episodes_table(judged: Sequence[JudgedDay], timezone: str, *span_us: int) -> pl.DataFrame:
    """Between the first and the last time that anything was heard."""
    columns = zip(*(episode for day in judged for episode in day.episodes), strict=True)
    schema = {"start": pl.Int64, "end": pl.Int64, "activity": pl.String, "label": pl.String}
    first, last = (time_us // MINUTE_US * MINUTE_US for time_us in span_us)
    return (
        pl.DataFrame(dict(zip(schema, columns, strict=True)), schema)
        .group_by(pl.struct("activity", "label").rle_id().alias("run"), maintain_order=True)
        .agg(pl.first("start"), pl.last("end"), pl.first("activity", "label"))
        .drop("run")
        .with_columns(pl.col("start", "end").clip(first, last + MINUTE_US))
        .filter(pl.col("start") < pl.col("end"))
        .with_columns(_on_clock(name, timezone) for name in ("start", "end"))
    )


def _markers(judged: Sequence[JudgedDay], timezone: str) -> pl.DataFrame:
    def typed(name: str, unit: Unit) -> pl.Expr:
        value = pl.col(name).fill_nan(None)
        if unit is Unit.PER_MINUTE:
            return value.round(1)
        if unit is not Unit.CLOCK:
            return value.cast(pl.Int32)
        wall = pl.col("date").cast(pl.Datetime("us")) + pl.duration(minutes=value.cast(pl.Int32))
        return wall.dt.replace_time_zone(timezone, ambiguous="earliest").alias(name)

    rows = pl.DataFrame([{"date": j.day.date, **j.day.markers} for j in judged])
    return rows.with_columns(typed(marker.name, marker.unit) for marker in MARKERS)


def _habits(habits: Sequence[Habit]) -> pl.DataFrame:
    rows = [(sentence(h), h.kept, h.days, round(h.chance, 2)) for h in habits]
    schema = {"habit": pl.String, "kept": pl.Int32, "days": pl.Int32, "chance": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def hours_table(days: Sequence[Day]) -> pl.DataFrame:
    counts = np.hstack([day.hourly_counts for day in days])
    keys = {
        "date": np.repeat(np.array([day.date for day in days], "datetime64[D]"), 24),
        "hour": np.tile(np.arange(24, dtype=np.int8), len(days)),
    }
    rooms = {room.value: counts[room.row] for room in ROOMS}
    return pl.DataFrame(keys | rooms, nan_to_null=True).cast(dict.fromkeys(rooms, pl.Int32))


def sensors_table(home: Home, events: pl.DataFrame) -> pl.DataFrame:
    time = pl.col("time").dt.convert_time_zone(home.timezone)
    seen = events.group_by("sensor").agg(
        rows=pl.len(),
        dropouts=(pl.col("value").is_null().shift() & pl.col("value").is_not_null()).sum(),
        available=pl.col("value").last().is_not_null(),
        first=time.min(),
        last=time.filter(pl.col("value").is_not_null()).max(),
    )
    rows = [(s.name, s.kind.value, s.room and s.room.value) for s in home.sensors]
    described = pl.DataFrame(
        rows, dict.fromkeys(("sensor", "kind", "room"), pl.String), orient="row"
    )
    return described.join(seen, on="sensor", maintain_order="left")


def tabulate(
    recording: Recording, home: Home, judged: Sequence[JudgedDay], habits: Sequence[Habit]
) -> Tables:
    """`home` is the recording's, with what was learned of its doors."""
    tables = (
        _days(judged),
        alerts_table((alert for day in judged for alert in day.alerts), home.timezone),
        _all_clears(judged, home.timezone),
        episodes_table(
            judged, home.timezone, *map(to_us, recording.events["time"].gather([0, -1]))
        ),
        _markers(judged, home.timezone),
        _habits(habits),
        hours_table([item.day for item in judged]),
        sensors_table(home, pl.concat([recording.events, recording.spot_readings])),
        recording.spot_readings.drop_nulls("value").select(
            _on_clock("time", home.timezone), "sensor", "value"
        ),
    )
    return Tables(*(t.insert_column(0, pl.lit(home.name).alias("home")) for t in tables))


def csv_bytes(table: pl.DataFrame, *, with_header: bool = True) -> bytes:
    # A spreadsheet would run a name such as =1+1, and shows it as text after an apostrophe.
    as_text = pl.col(pl.String).str.replace(FORMULA_START, "'$1")
    without_zone = pl.selectors.datetime(time_zone=None).dt.to_string("%Y-%m-%dT%H:%M:%S")
    safe = table.with_columns(as_text, without_zone)
    return safe.write_csv(include_header=with_header, datetime_format=ISO_8601).encode()


def write_csv(parts: Sequence[pl.DataFrame], path: Path) -> None:
    """Part by part, because each home's times are on its own clock."""
    with path.open("wb") as file:
        file.writelines(csv_bytes(part, with_header=not n) for n, part in enumerate(parts))
