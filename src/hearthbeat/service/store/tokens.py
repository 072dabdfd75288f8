"""Secrets that we hand out. Only their hashes are kept."""

import hashlib
import secrets
from enum import StrEnum

from hearthbeat.service.store import schema
from hearthbeat.service.store.records import Records, Row
from hearthbeat.timeline.frame import DAY_US


class Use(StrEnum):
    EVENTS = "events"
    METRICS = "metrics"
    SESSION = "session"
    WELCOME = "welcome"
    ACKNOWLEDGE = "acknowledge"


LASTS_US = {Use.SESSION: 30 * DAY_US, Use.WELCOME: 3 * DAY_US, Use.ACKNOWLEDGE: DAY_US}
# Each message has its own link, and each browser its own session.
SEVERAL_AT_ONCE = (Use.SESSION, Use.ACKNOWLEDGE)


def _hashed(token: str) -> str:
    """They are random and long, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


def issue(records: Records, use: Use, **owners: int | None) -> str:
    if use not in SEVERAL_AT_ONCE:
        records.remove(schema.tokens, purpose=use, **owners)
    token = secrets.token_urlsafe(24)
    expires_us = records.now_us + LASTS_US[use] if use in LASTS_US else None
    records.add(schema.tokens, hash=_hashed(token), purpose=use, expires_us=expires_us, **owners)
    return token


def issue_for_events(records: Records, home: int) -> str:
    records.audit("events token made", home)
    return issue(records, Use.EVENTS, home=home)


def issue_for_metrics(records: Records) -> str:
    records.audit("metrics token made")
    return issue(records, Use.METRICS)


def valid(records: Records, use: Use, token: str) -> Row | None:
    row = records.last(schema.tokens, hash=_hashed(token), purpose=use)
    return row if row and (row.expires_us is None or records.now_us < row.expires_us) else None


def revoke(records: Records, token: str) -> None:
    records.remove(schema.tokens, hash=_hashed(token))
