"""Home Assistant's recorder database, which is only ever read."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from hearthbeat.errors import InputError, NothingToReadError
from hearthbeat.sources import limits
from hearthbeat.sources.entities import Entity, worth_reading
from hearthbeat.sources.files.file import File
from hearthbeat.sources.home import Kind
from hearthbeat.sources.rows import RawRows, Reports
from hearthbeat.wording import say

HUB = "Home Assistant"
OLDEST_SCHEMA, NEWEST_SCHEMA = 41, 53
TABLES = {"schema_changes", "states", "states_meta", "state_attributes", "recorder_runs"}
HEARD_EVERY_SECONDS = 600
ROWS_AT_A_TIME = 200_000

# An entity that is unavailable may have lost its attributes, so its last real state has them.
ENTITIES = """
SELECT metadata_id, CAST(entity_id AS TEXT),
       CAST(json_extract(shared_attrs, '$.device_class') AS TEXT),
       CAST(json_extract(shared_attrs, '$.friendly_name') AS TEXT)
FROM states_meta AS meta
LEFT JOIN state_attributes ON json_valid(shared_attrs) AND attributes_id = (
    SELECT attributes_id FROM states
    WHERE metadata_id = meta.metadata_id AND state NOT IN ('unavailable', 'unknown')
    ORDER BY last_updated_ts DESC LIMIT 1
)
WHERE entity_id IS NOT NULL
"""
# `last_changed_ts` is set, and older, where only attributes changed. Such a row is no news, except
# as the first that a purge has left.
STATES = """
SELECT state_id % 4294967296, metadata_id,
       coalesce(substr(CAST(state AS TEXT), 1, 255), 'unavailable'), CAST(last_updated_ts AS REAL)
FROM states
WHERE +metadata_id IN (SELECT value FROM json_each(?))
  AND (coalesce(last_changed_ts, last_updated_ts) >= last_updated_ts OR old_state_id IS NULL)
ORDER BY state_id
"""
RUNS = 'SELECT start, "end", closed_incorrect FROM recorder_runs ORDER BY start'
FIRST_AND_LAST = """
SELECT (SELECT min(last_updated_ts) FROM states WHERE last_updated_ts >= ?1),
       (SELECT max(last_updated_ts) FROM states WHERE last_updated_ts < ?2)
"""


@contextmanager
def _connected(file: File) -> Iterator[sqlite3.Connection]:
    """Recent rows are in the write-ahead log. Nothing is written beside the user's file."""
    with ExitStack() as stack:
        path, log = file.path, file.write_ahead_log
        is_in_use = log is not None and Path(f"{log.name[:-4]}-shm").exists()
        if path is None or file.is_gzipped or (log and not is_in_use):
            folder = Path(stack.enter_context(TemporaryDirectory()))
            path = file.copy_to(folder / "copy")
            if log:
                log.copy_to(folder / "copy-wal")
        address = f"{path.resolve().as_uri()}?mode=ro{'' if log else '&immutable=1'}"
        try:
            database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
            database.execute("BEGIN")  # one view of it, while Home Assistant writes on
            yield database
        except (sqlite3.Error, TypeError, ValueError, OverflowError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(
                f"{file.name} is damaged ({error}); copy it again, with Home Assistant stopped."
            ) from None


def _schema(database: sqlite3.Connection, source: str) -> int:
    tables = {n for (n,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if not {"schema_changes", "states"} <= tables:
        raise NothingToReadError(f"{source} is a database, but not Home Assistant's recorder.")
    (schema,) = database.execute("SELECT max(schema_version) FROM schema_changes").fetchone()
    if int(schema) < OLDEST_SCHEMA or not tables >= TABLES:
        raise InputError(
            f"{source} has recorder schema {schema}, and {OLDEST_SCHEMA} (Home Assistant 2023.4) "
            "is the oldest that can be read; update Home Assistant, or export its history as CSV."
        )
    return int(schema)


def _seconds(stamp: str) -> float:
    return datetime.fromisoformat(stamp).replace(tzinfo=UTC).timestamp()


def _hub_rows(database: sqlite3.Connection, source: str) -> pl.DataFrame:
    """Heard while the recorder ran, and unavailable from when it stopped."""
    runs = database.execute(RUNS).fetchall()
    parts = [pl.DataFrame(schema={"seconds": pl.Float64, "value": pl.String})]
    starts = [*(_seconds(start) for start, _, _ in runs), float("inf")]
    beats = 0
    for (_, end, crashed), start, restart in zip(runs, starts, starts[1:], strict=False):
        first, last = database.execute(FIRST_AND_LAST, (start, restart)).fetchone()
        # A run that crashed is given the next one's start for an end, so its last row tells more.
        stop = max(last or start, start if crashed or not end else _seconds(end))
        if not beats:  # a purge leaves the run, and takes its early states
            start = max(start, min(first or stop, stop))
        if stop - start > limits.MAX_YEARS * 366 * 86400:
            continue  # begun before the clock was set
        heard = np.append(np.arange(start, stop, HEARD_EVERY_SECONDS), stop)
        beats += len(heard)
        limits.check(source, beats, limits.MAX_ROWS // 10, "ten-minute steps in its runs")
        parts.append(pl.DataFrame({"seconds": heard, "value": "on"}))
        if restart < float("inf"):
            parts.append(
                pl.DataFrame({"seconds": min(stop + 1e-3, restart - 1e-3), "value": "unavailable"})
            )
    return pl.concat(parts).with_columns(
        line=pl.lit(0, pl.UInt32), sensor=pl.lit(HUB), declared=pl.lit(Kind.HUB.value)
    )


def _timed(rows: pl.DataFrame) -> pl.DataFrame:
    seconds = pl.col("seconds")
    micros = pl.when(seconds.is_between(0, 1e10)).then((seconds * 1e6).round()).cast(pl.Int64)
    wall = micros.cast(pl.Datetime("us"))
    return rows.with_columns(wall=wall, offset_s=pl.lit(0, pl.Int32), month_first=wall).drop(
        "seconds"
    )


def read_recorder(file: File, asked_for: set[str]) -> RawRows:
    """Of the entities, those that may be of use, and those `asked_for` in `home.toml`."""
    with _connected(file) as database:
        schema = _schema(database, file.name)
        entities = {n: Entity(*about) for n, *about in database.execute(ENTITIES)}
        is_running = any(end is None for _, end, _ in database.execute(RUNS).fetchall()[-1:])
    read = worth_reading(entities, asked_for)
    if not read:
        raise NothingToReadError(
            f"{file.name} has no motion, presence or door sensor among its {len(entities):,} "
            "entities; check that the recorder does not exclude them."
        )
    described = pl.DataFrame(
        [(number, e.entity_id, e.hint, e.declared) for number, e in read.items()],
        {"id": pl.Int64, **dict.fromkeys(("sensor", "hint", "declared"), pl.String)},
        orient="row",
    )

    def batches() -> Iterator[pl.DataFrame]:
        columns = {"line": pl.UInt32, "id": pl.Int64, "value": pl.String, "seconds": pl.Float64}
        with _connected(file) as database:
            cursor = database.execute(STATES, (str(list(read)),))
            while found := cursor.fetchmany(ROWS_AT_A_TIME):
                rows = pl.DataFrame(found, columns, orient="row", strict=False)
                yield _timed(rows.join(described, on="id", maintain_order="left").drop("id"))
            yield _timed(_hub_rows(database, file.name))

    notes = [
        *[say("note.entities", file=file.name, count=len(entities) - len(read))]
        * (len(read) < len(entities)),
        *[say("note.newer_schema", file=file.name, schema=schema)] * (schema > NEWEST_SCHEMA),
        *[say("note.no_wal", file=file.name)] * (is_running and not file.write_ahead_log),
    ]
    return RawRows(file.name, batches(), Reports.RECORDED, notes=tuple(notes))
