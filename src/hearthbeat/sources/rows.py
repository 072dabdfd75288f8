"""The one shape that every layout is read into, and the account of rows that were not used."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import polars as pl

from hearthbeat.wording import say

TEXT_COLUMNS = ("home", "stamp", "sensor", "value", "label", "hint")
LINES_NAMED = 5
NAMES_LISTED = 8
REPAIRS = ("broken_value", "lone_label")


class Reports(StrEnum):
    """What a source's `on` rows are known to be."""

    STATES = "states"  # may repeat; the first is the state that the export began with
    RECORDED = "recorded"  # states, from Home Assistant's database
    MESSAGES = "messages"  # states, from Zigbee2MQTT
    CHANGES = "changes"  # each is a firing
    EITHER = "either"  # decided for each sensor by whether it ever reports `off`


@dataclass
class SetAside:
    """Collects the rows that reading leaves out or repairs, each with its file, line and reason."""

    parts: list[pl.DataFrame] = field(default_factory=list)

    def add(self, file: str, line: int, reason: str) -> None:
        self.record(pl.DataFrame({"line": [line]}), reason, file)

    def record(self, rows: pl.DataFrame, reason: str, file: str | None = None) -> None:
        """Under the catalogue's `aside.<reason>`. Without `file`, the rows have that column."""
        if len(rows := rows.drop_nulls("line")):
            named = pl.col("file") if file is None else pl.lit(file)
            line = pl.col("line").cast(pl.UInt32)
            self.parts.append(
                rows.select(named.cast(pl.String).alias("file"), line, reason=pl.lit(reason))
            )

    def drop(
        self, rows: pl.DataFrame, bad: pl.Expr | pl.Series, reason: str, file: str | None = None
    ) -> pl.DataFrame:
        """Record the `bad` rows and return the others."""
        mask = rows.select(bad.fill_null(False)).to_series()
        if not mask.any():
            return rows
        self.record(rows.filter(mask), reason, file)
        return rows.filter(~mask)

    def table(self, *, repairs: bool = False) -> pl.DataFrame:
        """The rows that were left out, or else those that were repaired."""
        empty = pl.DataFrame(schema={"file": pl.String, "line": pl.UInt32, "reason": pl.String})
        parts = (part for part in self.parts if (part["reason"][0] in REPAIRS) == repairs)
        return pl.concat([empty, *parts]).unique().sort("file", "line", "reason")


@dataclass(frozen=True)
class RawRows:
    """Each batch has `line`, and those of the `TEXT_COLUMNS` that the layout knows.

    It may also have `declared`, the `Kind` that the source gives the sensor; `replay`, for a state
    that is known to be old; and `wall` with `offset_s` in place of `stamp`.
    `finish` mends all of the source's rows, once their times and values are parsed.
    """

    source: str
    batches: Iterable[pl.DataFrame]
    reports: Reports = Reports.EITHER
    timezone: str | None = None
    notes: tuple[str, ...] = ()
    finish: Callable[[pl.DataFrame, SetAside], pl.DataFrame] | None = None


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:NAMES_LISTED]) + (", …" if len(names) > NAMES_LISTED else "")


def naming(key: str, names: Sequence[str], **told: object) -> tuple[str, ...]:
    """The catalogue's `note.<key>` on these names, if there are any."""
    return (say(f"note.{key}", count=len(names), names=listed(names), **told),) if names else ()


def tidy(rows: pl.DataFrame, columns: Sequence[str] = TEXT_COLUMNS) -> pl.DataFrame:
    """With each of the text `columns`, stripped and null where empty, without the empty lines."""
    given = [name for name in columns if name in rows.columns]
    absent = [pl.lit(None, pl.String).alias(name) for name in columns if name not in given]
    rows = rows.with_columns(pl.col(given).str.strip_chars().replace("", None))
    return rows.filter(pl.any_horizontal(pl.col(given).is_not_null())).with_columns(absent)


def spellings(written: pl.Series) -> pl.Series:
    """For distinct names, the first of those that differ only in letter case or spacing."""
    name = pl.first().str.normalize("NFKC").str.replace_all(r"[\s\x00]+", " ").str.strip_chars()
    name = name.str.replace(r"^'([=+\-@])", "$1")  # as our own tables keep it from being run
    return written.to_frame().select(name.first().over(name.str.to_lowercase())).to_series()


def one_spelling(names: pl.Series) -> pl.Series:
    """Each name as `spellings` has it, in an enum whose order is the alphabet's."""
    written = names.drop_nulls().unique(maintain_order=True).cast(pl.String)
    first = spellings(written)
    numbered = names.cast(pl.Enum(written)).to_physical()
    return first.cast(pl.Enum(first.unique().sort())).gather(numbered).alias(names.name)


def describe_set_aside(table: pl.DataFrame) -> list[str]:
    notes = []
    for (file, reason), rows in table.group_by("file", "reason", maintain_order=True):
        lines = ", ".join(map(str, rows["line"].head(LINES_NAMED)))
        more = ", …" if len(rows) > LINES_NAMED else ""
        key, why = "repaired" if reason in REPAIRS else "set_aside", say(f"aside.{reason}")
        notes.append(say(f"note.{key}", count=len(rows), file=file, lines=lines + more, why=why))
    return notes
