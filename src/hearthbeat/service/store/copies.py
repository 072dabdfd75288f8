"""Backup and restore. A backup is an SQLite store, whichever database it came from."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from hearthbeat.errors import InputError
from hearthbeat.service.store import schema
from hearthbeat.service.store.database import Store, migrate, sqlite_engine

ROWS_AT_A_TIME = 20_000


@contextmanager
def _scratch(parent: Path) -> Iterator[tuple[Path, sa.Engine]]:
    with TemporaryDirectory(dir=parent) as folder:
        engine = sqlite_engine(path := Path(folder, "copy"))
        try:
            yield path, engine
        finally:
            engine.dispose()


def _copy(source: sa.Connection, target: sa.Connection) -> None:
    for table in schema.metadata.sorted_tables:
        rows = source.execute(table.select(), execution_options={"yield_per": ROWS_AT_A_TIME})
        for part in rows.mappings().partitions(ROWS_AT_A_TIME):
            target.execute(table.insert(), list(map(dict, part)))
        if "id" in table.c and target.dialect.name == "postgresql":
            sequence = sa.func.pg_get_serial_sequence(table.name, "id")
            target.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))


def back_up(store: Store, path: Path, who: str) -> None:
    """Of one moment, while the service runs."""
    if path.exists():
        raise InputError(f"{path} exists; name a new file.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    with _scratch(path.parent) as (partial, engine):
        migrate(engine)
        with store.reading() as records, engine.begin() as target:
            _copy(records.connection, target)
        engine.dispose()
        partial.replace(path)
    with store.writing(who) as records:
        records.audit("backup made")


def restore(store: Store, path: Path, who: str) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    damaged = InputError(f"{path} is not a backup from `hearthbeat backup`, or is damaged.")
    with store.alone(), _scratch(store.folder) as (copy, engine):
        shutil.copyfile(path, copy)  # an older format is migrated, and the backup left as it is
        try:
            with engine.connect() as source:
                is_whole = source.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
                if not (is_whole and sa.inspect(source).has_table(schema.outbox.name)):
                    raise damaged
        except sa.exc.DatabaseError:
            raise damaged from None
        migrate(engine)
        with engine.connect() as source, store.writing(who) as records:
            if records.last(schema.homes) or records.last(schema.users):
                raise InputError("This store is in use; restore into a new folder or database.")
            for table in reversed(schema.metadata.sorted_tables):
                records.remove(table)
            _copy(source, records.connection)
            records.audit("backup restored")
        shutil.rmtree(store.checkpoints, ignore_errors=True)
