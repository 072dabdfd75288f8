"""All that is kept of one home, as files that people and `analyze` can read."""

from pathlib import Path

import polars as pl
import sqlalchemy as sa

from hearthbeat.errors import InputError
from hearthbeat.folders import private_folder
from hearthbeat.service.overview import shown
from hearthbeat.service.store import events, schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.homes import home_numbered, with_settings
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.reviews import labels
from hearthbeat.tables import write_csv
from hearthbeat.timeline.frame import DAY_US, NEVER_US

TABLES = (
    *(schema.sensors, schema.gaps, schema.verdicts, schema.alerts, schema.periods, schema.notes),
    *(schema.reviews, schema.problems, schema.outbox, schema.audit),
)
STRIDE_US = 30 * DAY_US
# With milliseconds, so that events keep their order.
EVENT_TIME = "%Y-%m-%dT%H:%M:%S%.3f%:z"


def _table(records: Records, table: sa.Table, home: Row) -> pl.DataFrame:
    rows = [shown(row, home, "home") for row in records.all(table, home=home.id)]
    names = [name.removesuffix("_us") for name in table.c.keys() if name != "home"]  # noqa: SIM118
    frame = pl.DataFrame(rows, names, infer_schema_length=None)
    lists = pl.selectors.list()
    return frame.with_columns(lists.cast(pl.List(pl.String)).list.join(" "))


def _events(records: Records, home: Row) -> list[pl.DataFrame]:
    names = {sensor.id: sensor.name for sensor in records.all(schema.sensors, home=home.id)}
    time = pl.col("time_us").cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(home.timezone)
    parts, from_us = [], 0
    while from_us < NEVER_US:
        start_us = events.next_event_us(records, home.id, from_us) or NEVER_US
        rows = events.event_rows(records, home.id, start_us, from_us := start_us + STRIDE_US)
        stored = pl.DataFrame(rows, events.STORED, orient="row")
        parts.append(
            stored.sort("time_us", "arrival").select(
                time=time.dt.to_string(EVENT_TIME),
                sensor=pl.col("sensor").replace_strict(names, return_dtype=pl.String),
                value=pl.col("value").replace("", "unavailable"),
            )
        )
    return parts


def export_home(store: Store, number: int, folder: Path, who: str) -> None:
    """Without the addresses and tokens of its sources and recipients."""
    if any(private_folder(folder).iterdir()):
        raise InputError(f"{folder} is not empty; name a new folder.")
    with store.reading() as records:
        home = home_numbered(records, number)
        write_csv(_events(records, home), folder / "events.csv")
        write_csv([labels(records, [home])], folder / "labels.csv")
        for table in TABLES:
            write_csv([_table(records, table, home)], folder / f"{table.name}.csv")
    settings = with_settings(home, timezone=home.timezone).settings or ""
    (folder / "home.toml").write_text(settings, encoding="utf-8")
    with store.writing(who) as records:
        records.audit("home exported", number)
