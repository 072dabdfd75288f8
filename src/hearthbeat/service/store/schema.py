"""The tables. A change here needs a migration, and a store of the new format in `tests/stored`.

A column that ends in `_us` holds microseconds since 1970.
"""

from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, BigInteger, Boolean, Column, Date, Float, SmallInteger, Text

FORMAT = "0002"


class AlertState(StrEnum):
    OPEN = "open"
    OVER = "over"  # or of a kind that has no all-clear
    WITHDRAWN = "withdrawn"


class Outcome(StrEnum):
    CONCERN = "concern"
    VISITOR = "visitor"
    TRIP = "trip"
    HOSPITAL = "hospital"
    FAULT = "fault"
    FALSE_ALARM = "false-alarm"

    @property
    def group(self) -> str:
        return "expected" if self in EXPECTED_OUTCOMES else self


EXPECTED_OUTCOMES = (Outcome.VISITOR, Outcome.TRIP, Outcome.HOSPITAL)

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def _given(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _of(name: str, table: str, *, optional: bool = False, key: bool = False) -> Column[int]:
    """Erasing a home, or anything else, takes with it all that refers to it."""
    owner = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, sa.Integer, owner, nullable=optional, primary_key=key, index=not key)


def _numbered(name: str, *parts: Any) -> sa.Table:
    """A number is never used again, so an old link or token cannot reach a new home."""
    number = Column("id", sa.Integer, primary_key=True)
    return sa.Table(name, metadata, number, *parts, sqlite_autoincrement=True)


facts = sa.Table("facts", metadata, Column("name", Text, primary_key=True), _given("value", JSON))

servers = _numbered(
    "servers",  # the processes that serve this store
    _given("name", Text),  # of its connections
    _given("folder", Text),  # tells data folders apart
    _given("beats", BigInteger, default=0),
    _given("alive_us", BigInteger),
)

homes = _numbered(
    "homes",
    _given("name", Text, unique=True),
    _given("former_names", JSON, default=list),  # by which files may still know it
    _given("timezone", Text),
    _given("sensitivity", Text),
    _given("settings", Text, default=""),  # as home.toml
    _given("revision", BigInteger, default=0),  # rises when settings, sensors or periods change
    _given("arrivals", BigInteger, default=0),
    Column("live_us", BigInteger),  # none while it has only imported history
    Column("last_event_us", BigInteger),
    Column("changed_from_us", BigInteger, index=True),  # the earliest that is news to the watch
    _given("judged_us", BigInteger, default=0),  # verdicts and alerts up to then stand
    Column("pruned_us", BigInteger),
    Column("server", sa.Integer, index=True),  # the one that has leased it
    Column("present", JSON),
)

sensors = _numbered(
    "sensors",
    _of("home", "homes"),
    _given("name", Text),
    _given("folded", Text),
    _given("source", Text),
    _given("hint", Text),
    _given("kind", Text),
    Column("room", Text),
    _given("is_described", Boolean),  # by its source, and not from its name and values
    Column("spelling", SmallInteger),
    _given("first_us", BigInteger),
    _given("reports", BigInteger, default=0),
    _given("offs", BigInteger, default=0),
    Column("states_from_us", BigInteger),  # before that, each of its rows is a firing
    sa.UniqueConstraint("home", "folded"),
)

events = sa.Table(
    "events",
    metadata,
    _of("home", "homes", key=True),
    Column("time_us", BigInteger, primary_key=True),
    Column("sensor", sa.Integer, primary_key=True),
    Column("value", Text, primary_key=True),  # a number, a word, or empty for unavailable
    Column("spelling", SmallInteger),
    _given("meaning", SmallInteger),
    _given("arrival", BigInteger),  # the order of those that share a time
    sqlite_with_rowid=False,
)

gaps = _numbered(
    "gaps",
    _of("home", "homes"),
    _given("source", Text),
    _given("start_us", BigInteger),
    Column("end_us", BigInteger),
    _given("noticed_us", BigInteger),
)

outages = sa.Table(
    "outages",
    metadata,
    _of("home", "homes", key=True),
    Column("found_us", BigInteger, primary_key=True),
    _given("heard_us", BigInteger),
    _given("end_us", BigInteger),
    _given("homes", sa.Integer),
    _given("is_told", Boolean),
)

links = _numbered(
    "links",
    _of("home", "homes"),
    _given("source", Text),
    _given("settings", JSON),
    _given("memory", JSON),
    _given("created_us", BigInteger),
    Column("is_connected", Boolean),
    sa.UniqueConstraint("home", "source"),
)

verdicts = sa.Table(
    "verdicts",
    metadata,
    _of("home", "homes", key=True),
    Column("date", Date, primary_key=True),
    _given("due_us", BigInteger),
    _given("status", Text),
    Column("score", Float),
    _given("reasons", JSON),
    _given("provisional", Boolean),
    Column("case_began", Date),
    _given("model", Text),
)

alerts = _numbered(
    "alerts",
    _of("home", "homes"),
    _given("time_us", BigInteger, index=True),
    _given("kind", Text),
    _given("audience", Text),
    _given("message", Text),
    _given("is_urgent", Boolean),
    _given("state", Text, index=True),
    Column("ended_us", BigInteger),
    Column("ending", Text),
    Column("acknowledged_us", BigInteger),
    Column("acknowledged_by", Text),
    _given("model", Text),
)

problems = _numbered(
    "problems",
    _of("home", "homes", optional=True),
    _given("subject", Text, index=True),
    _given("message", Text),
    _given("since_us", BigInteger),
    Column("ended_us", BigInteger),
)

periods = _numbered(
    "periods",
    _of("home", "homes"),
    _given("kind", Text),
    _given("first", Date),
    _given("last", Date),
    _given("note", Text),
    _given("author", Text),
)

notes = _numbered(
    "notes",
    _of("home", "homes"),
    _given("date", Date),
    _of("alert", "alerts", optional=True),
    _given("text", Text),
    _given("author", Text),
    _given("time_us", BigInteger),
)

reviews = _numbered(
    "reviews",
    _of("home", "homes"),
    _given("date", Date),
    _of("alert", "alerts", optional=True),  # none for one of the day as a whole
    _given("outcome", Text),
    Column("sensor", Text),
    _given("note", Text),
    _given("author", Text),
    _given("time_us", BigInteger),
)

recipients = _numbered(
    "recipients",
    _of("home", "homes", optional=True),  # none for every home
    _given("label", Text),
    _given("url", Text),
    _given("preferences", JSON),
)

outbox = _numbered(
    "outbox",
    _of("recipient", "recipients"),
    _of("home", "homes", optional=True),
    _of("alert", "alerts", optional=True),
    _of("problem", "problems", optional=True),
    _given("purpose", Text),
    Column("bundle", Text),  # those that are due together go as one message
    Column("once", Text),
    _given("is_urgent", Boolean),
    _given("title", Text),
    _given("body", Text),
    _given("created_us", BigInteger),
    _given("due_us", BigInteger),
    _given("attempts", sa.Integer, default=0),
    _given("state", Text, index=True),
    Column("sent_us", BigInteger),
    sa.UniqueConstraint("recipient", "once"),
)

users = _numbered(
    "users",
    _given("name", Text, unique=True),
    Column("password_hash", Text),
    _given("is_administrator", Boolean),
    _given("is_resident", Boolean, default=False),
)

grants = sa.Table(
    "grants", metadata, _of("user", "users", key=True), _of("home", "homes", key=True)
)

tokens = sa.Table(
    "tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    _given("purpose", Text),
    _of("user", "users", optional=True),
    _of("home", "homes", optional=True),
    _of("alert", "alerts", optional=True),
    _of("recipient", "recipients", optional=True),
    Column("expires_us", BigInteger),
)

audit = _numbered(
    "audit",
    _of("home", "homes", optional=True),
    _given("time_us", BigInteger),
    _given("who", Text),
    _given("action", Text),
    _given("detail", Text),
)
