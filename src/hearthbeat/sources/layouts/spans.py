"""A row for each time that a sensor was on or open: its start, its end and the sensor."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial

import polars as pl

from hearthbeat.sources.files.cells import Table, cell, column_roles
from hearthbeat.sources.layouts import columns
from hearthbeat.sources.naming import Values
from hearthbeat.sources.rows import RawRows, Reports, SetAside, naming
from hearthbeat.sources.stamps import WALL_LESS_OFFSET

STARTS = "start start_time starttime start_date started begin from on_time von début inicio 시작"
ENDS = "end end_time endtime end_date ended stop to until off_time bis ende fin einde 종료"
NAMES = columns.COLUMN_NAMES | {
    "stamp": f"{STARTS} {columns.STAMPS}",
    "end": ENDS,
    "sensor": f"{columns.SENSORS} {columns.ROOMS}",
}


def has_spans(header: Sequence[str]) -> bool:
    """Intervals with a label and a room, but no sensor, are activities."""
    roles = column_roles(header, NAMES)
    names_sensor = bool(column_roles(header, {"sensor": columns.SENSORS}))
    is_labelled = "label" in roles or bool(column_roles(header, {"label": "name"}))
    return {"stamp", "end", "sensor"} <= roles.keys() and (names_sensor or not is_labelled)


def _paired(rows: pl.DataFrame, aside: SetAside, on_one_date: bool) -> pl.DataFrame:
    """A sensor is off only once the last of its overlapping spans has ended."""
    moment = WALL_LESS_OFFSET
    ends = rows.filter("is_end").select("line", end_offset_s="offset_s", until=moment)
    spans = rows.filter(~pl.col("is_end")).drop("is_end")
    spans = spans.join(ends, on="line", how="left", maintain_order="left")
    until, hour = pl.col("until"), moment.dt.truncate("1h")
    # In the hour that autumn repeats, an end can read earlier than its start.
    stepped_back = until.is_between(hour, moment, "left") & hour.dt.hour().is_between(1, 3)
    spans = spans.with_columns(
        pl.when(stepped_back)
        .then(hour + timedelta(seconds=3599))
        .when((until < moment) & on_one_date & (until.dt.hour() < 12) & (moment.dt.hour() >= 12))
        .then(until + timedelta(days=1))
        .otherwise(until)
        .alias("until")
    )
    spans = aside.drop(spans, until < moment, "backwards")
    was_on = (pl.col("number") == 1) & (pl.col("spelling") != Values.NUMBERS.value)
    reach = pl.col("until").cum_max()
    is_last = (moment.shift(-1) > reach).fill_null(True)
    closing = pl.when(is_last).then(reach).over("home", "sensor", order_by=moment)
    offs = spans.filter(was_on).with_columns(
        wall=closing, offset_s=pl.col("end_offset_s") * 0, number=pl.lit(0.0)
    )
    return pl.concat([spans, offs.drop_nulls("wall")]).drop("end_offset_s", "until")


def read_spans(table: Table) -> RawRows:
    roles = columns.event_roles(table.header, NAMES)
    cells = columns.role_cells(table, roles)
    end = cells.pop("end")
    end_day = column_roles(table.header, {"date": "end_date"}).get("date", roles["end"])
    if "date" in roles:
        day = roles["date"] if end_day == roles["end"] else end_day
        end = columns.with_its_day(cell(roles["end"]), cell(day))
    is_filled = pl.any_horizontal(cell(column).is_not_null() for column in roles.values())
    cells["value"] = cell(roles["value"]).fill_null("on") if "value" in roles else pl.lit("on")

    def batches() -> Iterator[pl.DataFrame]:
        for batch in table.batches():
            spans = batch.filter(is_filled).select("line", end=end.str.strip_chars(), **cells)
            ends = spans.filter(pl.col("end") != "").with_columns(stamp="end", is_end=True)
            yield pl.concat([spans.with_columns(is_end=False), ends]).drop("end")

    return RawRows(
        table.source,
        batches(),
        Reports.EITHER if "value" in roles else Reports.CHANGES,
        columns.own_zone(table, roles),
        naming("unused_columns", columns.unused_columns(table, roles)),
        partial(_paired, on_one_date="date" in roles and end_day == roles["end"]),
    )
