"""Tables with named columns: plain CSV, TIHM, Home Assistant's history, and data frames."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from hearthbeat.errors import InputError, NotEventsError
from hearthbeat.sources.cells import (
    FRAME_NAME,
    as_polars,
    cells_below,
    column_roles,
    find_header,
    frame_cells,
    plain_names,
)
from hearthbeat.sources.rows import HOME_COLUMNS, RawRows, Reports, tidy
from hearthbeat.sources.summaries import is_summary

# For each role, the names that it goes by, best first.
COLUMN_NAMES = {
    "stamp": "last_changed timestamp time_stamp datetime date_time time date when ts last_updated",
    "sensor": "entity_id sensor sensor_name sensor_id location_name entity device device_name "
    "device_id name location room",
    "value": "value state reading status message event",
    "home": HOME_COLUMNS,
    "label": "label activity annotation",
    "hint": "room location area",
}


def _roles(header: Sequence[str]) -> dict[str, int]:
    roles, names = column_roles(header, COLUMN_NAMES), plain_names(header)
    if "date" in names and "stamp" in roles and names[roles["stamp"]] == "time":
        roles["date"] = names.index("date")
    return roles


def is_events_header(cells: Sequence[str]) -> bool:
    return {"stamp", "sensor"} <= _roles(cells).keys()


def _raw_rows(
    source: str, header: Sequence[str], cells: pl.DataFrame, timezone: str | None = None
) -> RawRows:
    """`cells` has `line`, then a text column named `0`, `1`, … for each header cell."""
    roles = _roles(header)
    names = plain_names(header)
    for column in roles.values():
        if names.count(names[column]) > 1:
            raise InputError(f"{source} has two columns named {header[column]!r}; keep one.")
    rows = cells.select("line", **{role: pl.col(str(column)) for role, column in roles.items()})
    if "date" in roles:
        day = pl.col("date").str.strip_chars().str.replace(r"[ T]00:00:00(\.0+)?$", "")
        joined = pl.concat_str(day, pl.col("stamp").str.strip_chars(), separator=" ")
        is_whole = pl.col("stamp").str.contains(r"\d[-/.]\d+[-/.]\d")
        rows = rows.with_columns(stamp=pl.when(is_whole).then("stamp").otherwise(joined))
    if "home" in roles:
        # A row of a many-home file that names no home must not found one of its own.
        named = pl.col("home").str.strip_chars() != ""
        rows = rows.with_columns(sensor=pl.when(named | ~named.any()).then("sensor"))
    if "hint" in roles:
        # With a room column, `motion` may be the name of a sensor in every room.
        room, sensor = (pl.col(name).str.strip_chars() for name in ("hint", "sensor"))
        says_room = sensor.str.to_lowercase().str.contains(room.str.to_lowercase(), literal=True)
        placed = pl.format("{} ({})", sensor, room)
        rows = rows.with_columns(sensor=pl.when(~says_room).then(placed).otherwise(sensor))
    if "last_changed" in names and "value" not in roles:
        raise InputError(f"{source} lacks the state column of a Home Assistant history.")
    reports = Reports.STATES if "entity_id" in names and "value" in roles else Reports.EITHER
    unused = (name for n, name in enumerate(header) if n not in roles.values() and name.strip())
    return RawRows(source, tidy(rows), reports, timezone, () if "home" in roles else tuple(unused))


def read_csv(source: str, text: str) -> RawRows | None:
    """None if no header names a time and a sensor."""
    header = find_header(text, is_events_header)
    return header and _raw_rows(source, header.names, cells_below(source, text, header))


def read_frame(table: Any) -> RawRows:
    """A Polars or pandas table with the columns of a CSV. `line` counts its rows from 1."""
    frame = as_polars(table)
    if not is_events_header(frame.columns):
        error = NotEventsError if is_summary(frame.columns) else InputError
        raise error(f"The table needs `time` and `sensor` columns; it has {frame.columns}.")
    roles = _roles(frame.columns)
    zone = getattr(frame.dtypes[roles["stamp"]], "time_zone", None)
    cells = frame_cells(frame, roles.values())
    return _raw_rows(FRAME_NAME, frame.columns, cells, None if zone == "UTC" else zone)
