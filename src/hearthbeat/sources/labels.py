"""A file that says which days really were anomalous."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.options import DateOrder
from hearthbeat.sources.files.cells import column_roles
from hearthbeat.sources.files.delimited import delimited_table
from hearthbeat.sources.files.file import File
from hearthbeat.sources.files.text import Text
from hearthbeat.sources.layouts.columns import HOME_COLUMNS
from hearthbeat.sources.rows import SetAside, tidy
from hearthbeat.sources.stamps import timed_rows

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
    if not (table := delimited_table(Text(File.at(path), encoding, aside), _is_header)):
        raise InputError(f"{path}, line 1: expected a header with a date column (home,date,label).")
    cells, roles = pl.concat(table.batches()), column_roles(table.header, COLUMNS)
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
