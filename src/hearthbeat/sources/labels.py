"""A file that says which days really were anomalous."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.options import DateOrder
from hearthbeat.sources.cells import cells_below, column_roles, find_header
from hearthbeat.sources.rows import HOME_COLUMNS, SetAside, tidy
from hearthbeat.sources.stamps import timed_rows
from hearthbeat.sources.text import read_text

COLUMNS = {
    "stamp": "date day time timestamp",
    "home": HOME_COLUMNS,
    "label": "label anomalous anomaly status type",
}
NORMAL = ["0", "0.0", "false", "no", "normal", "usual"]


def _is_header(cells: Sequence[str]) -> bool:
    return "stamp" in column_roles(cells, COLUMNS)


def read_labels(
    path: Path, only: str | None, order: DateOrder | None, encoding: str, aside: SetAside
) -> dict[tuple[str | None, date], bool]:
    """Whether each listed day is anomalous, by home (None without that column) and date.

    With `only`, anomalous rows that carry another label are passed over.
    """
    text = read_text(path, encoding)
    if not (header := find_header(text, _is_header)):
        raise InputError(f"{path}, line 1: expected a header with a date column (home,date,label).")
    cells, roles = cells_below(str(path), text, header), column_roles(header.names, COLUMNS)
    rows = tidy(cells.select("line", **{role: str(column) for role, column in roles.items()}))
    stamp, label = pl.col("stamp"), pl.col("label").str.to_lowercase()
    has_clock = stamp.str.contains(r":|^[\d]+(\.\d+)?$")
    rows = rows.with_columns(pl.when(has_clock).then(stamp).otherwise(stamp + " 12:00:00"))
    rows = timed_rows(rows, str(path), order, aside)
    if rows["label"].count():
        rows = aside.drop(rows, label.is_null(), "incomplete")
    normal = label.is_in(NORMAL).fill_null(False)
    if only:
        if only.lower() not in rows.select(label).to_series():
            present = ", ".join(rows["label"].drop_nulls().unique().sort().head(10)) or "none"
            raise InputError(f"{path} has no label {only!r}; it has: {present}.")
        rows = rows.filter(normal | (label == only.lower()))
    days = rows.group_by("home", pl.col("wall").dt.date()).agg(anomalous=~normal.all())
    return {(home, day): anomalous for home, day, anomalous in days.iter_rows()}
