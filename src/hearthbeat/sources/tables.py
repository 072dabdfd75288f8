"""Tables with named columns: plain CSV, TIHM, Home Assistant's history, and data frames."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.sources.rows import RawRows, Reports, tidy

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 30
HEAD_CHARACTERS = 2**16
# For each role, the names that it goes by, best first.
COLUMN_NAMES = {
    "stamp": "last_changed timestamp time_stamp datetime date_time time date when ts last_updated",
    "sensor": "entity_id sensor sensor_name sensor_id location_name entity device device_name "
    "device_id name location room",
    "value": "value state reading status message",
    "home": "home home_id patient_id household house participant participant_id resident",
    "label": "label activity annotation",
    "hint": "room location area",
}


def _roles(header: Sequence[str]) -> dict[str, int]:
    """Which column plays which role."""
    plain = [re.sub(r"\(.*\)|\[.*\]", "", cell).strip().lower() for cell in header]
    names = [re.sub(r"[\s-]+", "_", name) for name in plain]
    roles: dict[str, int] = {}
    for role, aliases in COLUMN_NAMES.items():
        found = (names.index(alias) for alias in aliases.split() if alias in names)
        if (column := next((c for c in found if c not in roles.values()), None)) is not None:
            roles[role] = column
    if "date" in names and "stamp" in roles and names[roles["stamp"]] == "time":
        roles["date"] = names.index("date")
    return roles


def _is_header(cells: Sequence[str]) -> bool:
    return {"stamp", "sensor"} <= _roles(cells).keys()


def _raw_rows(
    source: str, header: Sequence[str], cells: pl.DataFrame, timezone: str | None = None
) -> RawRows:
    """`cells` has `line`, then a text column named `0`, `1`, … for each header cell."""
    roles = _roles(header)
    names = [name.strip().lower() for name in header]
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
    return RawRows(source, tidy(rows), reports, timezone)


def read_csv(source: str, text: str) -> RawRows | None:
    """None if no header names a time and a sensor."""
    head = islice(io.StringIO(text[:HEAD_CHARACTERS]), HEADER_WITHIN_LINES)
    for number, line in enumerate(head, start=1):
        for separator in SEPARATORS:
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if _is_header(header):
                return _raw_rows(source, header, _cells(source, text, header, number, separator))
    return None


def _cells(
    source: str, text: str, header: Sequence[str], header_line: int, separator: str
) -> pl.DataFrame:
    try:
        return pl.read_csv(
            text.encode(),
            has_header=False,
            separator=separator,
            skip_lines=header_line - 1,
            schema={str(column): pl.String for column in range(len(header))},
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            row_index_name="line",
            row_index_offset=header_line,
        ).slice(1)
    except pl.exceptions.PolarsError:
        numbered = enumerate(io.StringIO(text), start=1)
        line = next((n for n, content in numbered if content.count('"') % 2), header_line)
        raise InputError(f"{source}, line {line}: a quotation mark is out of place.") from None


def _from_pandas(table: Any) -> pl.DataFrame:
    """Column by column, because Polars's own conversion needs PyArrow."""
    if table.index.name is not None or table.index.dtype.kind == "M":
        name = table.index.name or "time"
        table = table.reset_index(names=name, drop=name in table.columns)
    columns = []
    for name, column in table.items():
        if column.dtype.kind != "M":
            text = column.astype("string").to_numpy(dtype=object, na_value=None)
            columns.append(pl.Series(str(name), text.tolist(), pl.String))
            continue
        times = pl.Series(str(name), column.to_numpy(dtype="datetime64[us]"))
        if column.dt.tz is not None:
            zone = str(column.dt.tz)
            times = times.dt.replace_time_zone("UTC")
            times = times.dt.convert_time_zone(zone) if "/" in zone else times
        columns.append(times)
    return pl.DataFrame(columns)


def read_frame(table: Any) -> RawRows:
    """A Polars or pandas table with the columns of a CSV. `line` counts its rows from 1."""
    if isinstance(table, pl.DataFrame | pl.LazyFrame):
        frame = table.lazy().collect()
    elif hasattr(table, "iloc") and hasattr(table, "columns"):
        frame = _from_pandas(table)
    else:
        raise InputError(f"Give paths or a data frame, not a {type(table).__name__}.")
    if not _is_header(frame.columns):
        raise InputError(f"The table needs `time` and `sensor` columns; it has {frame.columns}.")
    roles = _roles(frame.columns)
    zone = getattr(frame.dtypes[roles["stamp"]], "time_zone", None)
    cells = frame.select(pl.nth(c).cast(pl.String).alias(str(c)) for c in set(roles.values()))
    numbered = cells.with_row_index("line", offset=1)
    return _raw_rows("the table", frame.columns, numbered, None if zone == "UTC" else zone)
