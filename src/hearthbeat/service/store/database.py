"""Opening a store, bringing it up to today's format, and transactions on it."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout

from hearthbeat.errors import InputError, StoreError
from hearthbeat.folders import private_folder
from hearthbeat.service.clock import Clock
from hearthbeat.service.store import schema
from hearthbeat.service.store.records import NOBODY, Records

FILE_NAME = "hearthbeat.db"
PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")
WAIT_SECONDS, MIGRATING_LOCK = 30, 0x68656172
UNAVAILABLE = sa.exc.OperationalError, sa.exc.InternalError  # the second, after that timeout
ALREADY_SERVED = "Hearthbeat is already serving this store; stop it first."


def sqlite_engine(path: Path) -> sa.Engine:
    path.touch(mode=0o600)  # SQLite gives its other files the same mode
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"isolation_level": None, "timeout": WAIT_SECONDS},
        max_overflow=-1,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        for pragma in PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A reader that turns writer fails at once if another process has written meanwhile.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def _postgresql_engine(url: str, name: str) -> sa.Engine:
    if not url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        raise InputError("The database's URL must begin with postgresql://.")
    try:
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
    except ValueError:
        raise InputError("Give the database as postgresql://user:password@host/name.") from None
    # Without these, a server that has vanished would hold up the watch for a quarter of an hour.
    patience = {"connect_timeout": 10, "tcp_user_timeout": 1000 * WAIT_SECONDS}
    engine = sa.create_engine(
        address,
        connect_args=patience | {"application_name": name},
        pool_pre_ping=True,
        max_overflow=20,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        # A process that hangs must let go of its rows, so that another can take its homes over.
        connection.execute(f"SET idle_in_transaction_session_timeout = '{WAIT_SECONDS}s'")
        connection.commit()

    return engine


def migrate(engine: sa.Engine) -> None:
    with engine.execution_options(writes=True).begin() as connection:
        if connection.dialect.name == "postgresql":  # processes may start together
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATING_LOCK)))
        stored = sa.inspect(connection).has_table("alembic_version") and connection.scalar(
            sa.text("SELECT version_num FROM alembic_version")
        )
        if stored == schema.FORMAT:
            return
        if stored and stored > schema.FORMAT:
            raise InputError(f"This store has format {stored}, from a later Hearthbeat; upgrade.")
        from alembic import command, config

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "hearthbeat.service.store:migrations")
        command.upgrade(settings, schema.FORMAT)


def _failure(error: sa.exc.DBAPIError) -> StoreError:
    return StoreError(str(error.orig).strip().partition("\n")[0].rstrip("."))


class Store:
    """`failing_since_us` is set when a write fails, until the scheduler finds the fault mended."""

    def __init__(self, folder: Path, url: str | None = None, clock: Clock | None = None) -> None:
        self.folder, self.clock = private_folder(folder), clock or Clock()
        self.name = f"hearthbeat {secrets.token_hex(8)}"
        self.engine = (
            _postgresql_engine(url, self.name) if url else sqlite_engine(folder / FILE_NAME)
        )
        self.is_sqlite = not url
        self.failing_since_us: int | None = None
        self._one_writer = Lock()
        self._writer = self.engine.execution_options(writes=True)
        snapshot: dict[str, Any] = {"isolation_level": "REPEATABLE READ"} if url else {}
        self._reader = self.engine.execution_options(**snapshot)
        try:
            migrate(self.engine)
        except BaseException as error:
            self.close()
            raise _failure(error) if isinstance(error, sa.exc.DBAPIError) else error from None

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints"

    @contextmanager
    def reading(self) -> Iterator[Records]:
        try:
            with self._reader.begin() as connection:
                yield Records(connection, self.clock.now_us())
        except UNAVAILABLE as error:
            raise _failure(error) from None

    @contextmanager
    def writing(self, who: str = NOBODY) -> Iterator[Records]:
        """All of it is on the disk when this ends, or none of it."""
        try:
            with self._one_writer, self._writer.begin() as connection:
                yield Records(connection, self.clock.now_us(), who)
        except UNAVAILABLE as error:
            self.failing_since_us = self.failing_since_us or self.clock.now_us()
            raise _failure(error) from None

    def connected(self, records: Records) -> set[str]:
        """The names of the stores that are open on this database; on SQLite, only this one's."""
        if self.is_sqlite:
            return {self.name}
        query = "SELECT application_name FROM pg_stat_activity WHERE datname = current_database()"
        return set(records.connection.scalars(sa.text(query)))

    @contextmanager
    def served(self) -> Iterator[None]:
        """Only PostgreSQL can show which of several processes are still there."""
        with ExitStack() as stack:
            try:
                if self.is_sqlite:
                    lock = FileLock(self.folder / "serving.lock", blocking=False, mode=0o600)
                    stack.enter_context(lock)
            except Timeout:
                raise InputError(ALREADY_SERVED) from None
            yield

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self.served():
            with self.reading() as records:
                servers = {server.name for server in records.all(schema.servers)}
                if servers & self.connected(records) - {self.name}:
                    raise InputError(ALREADY_SERVED)
            yield

    def scrub(self) -> None:
        """What was removed lingers in SQLite's log until that is emptied."""
        if self.is_sqlite:
            with self._one_writer, self.engine.connect() as connection:
                connection.connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)").close()

    def close(self) -> None:
        self.engine.dispose()
