"""The one shape that every layout is read into, and the account of rows that were not used."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import polars as pl

from hearthbeat.wording import say

TEXT_COLUMNS = ("home", "stamp", "sensor", "value", "label", "hint")
_HOMES = "home household house flat patient participant resident client subject service_user person"
HOME_COLUMNS = " ".join(f"{word} {word}_id {word}_name" for word in _HOMES.split())
LINES_NAMED = 5


class Reports(StrEnum):
    """What a source's `on` rows are known to be."""

    STATES = "states"  # may repeat; the first is the state that the export began with
    CHANGES = "changes"  # each is a firing
    EITHER = "either"  # decided for each sensor by whether it ever reports `off`


@dataclass(frozen=True)
class RawRows:
    """`rows` has `line` and the `TEXT_COLUMNS`, stripped, and null where a cell is empty."""

    source: str
    rows: pl.DataFrame
    reports: Reports = Reports.EITHER
    timezone: str | None = None
    unused_columns: tuple[str, ...] = ()


def tidy(rows: pl.DataFrame, columns: Sequence[str] = TEXT_COLUMNS) -> pl.DataFrame:
    """`line` and the text `columns`, stripped and null where empty, without the empty lines."""
    cells = [
        pl.col(name).str.strip_chars().replace("", None)
        if name in rows.columns
        else pl.lit(None, pl.String).alias(name)
        for name in columns
    ]
    filled = pl.any_horizontal(pl.col(*columns).is_not_null())
    return rows.select(pl.col("line").cast(pl.UInt32), *cells).filter(filled)


def one_spelling(names: pl.Series) -> pl.Series:
    """Names that differ only in letter case or spacing, all spelled like the first of them."""
    name = pl.first().str.normalize("NFKC").str.replace_all(r"[\s\x00]+", " ").str.strip_chars()
    written = names.drop_nulls().unique(maintain_order=True)
    first = written.to_frame().select(name.first().over(name.str.to_lowercase())).to_series()
    return names if written.equals(first) else names.replace(written, first)


@dataclass
class SetAside:
    """Collects the rows that reading leaves out, each with its file, line and reason."""

    parts: list[pl.DataFrame] = field(default_factory=list)

    def drop(self, rows: pl.DataFrame, bad: pl.Expr, reason: str) -> pl.DataFrame:
        """Record the `bad` rows under the catalogue's `aside.<reason>` and return the others."""
        mask = rows.select(bad.fill_null(False)).to_series()
        if not mask.any():
            return rows
        self.parts.append(rows.filter(mask).select("file", "line", reason=pl.lit(reason)))
        return rows.filter(~mask)

    def table(self) -> pl.DataFrame:
        empty = pl.DataFrame(schema={"file": pl.String, "line": pl.UInt32, "reason": pl.String})
        parts = (part.cast({"file": pl.String}) for part in self.parts)
        return pl.concat([empty, *parts]).sort("file", "line")


def describe_set_aside(table: pl.DataFrame) -> list[str]:
    notes = []
    for (file, reason), rows in table.group_by("file", "reason", maintain_order=True):
        lines = ", ".join(map(str, rows["line"].head(LINES_NAMED)))
        more = ", …" if len(rows) > LINES_NAMED else ""
        why = say(f"aside.{reason}")
        notes.append(say("note.set_aside", count=len(rows), file=file, lines=lines + more, why=why))
    return notes
