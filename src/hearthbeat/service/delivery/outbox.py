"""Messages are stored first, in the transaction that gives cause for them, and sent later."""

from enum import StrEnum
from typing import Any

from hearthbeat.service.store import schema
from hearthbeat.service.store.records import Condition, Records, unless_present


class Purpose(StrEnum):
    ALERT = "alert"
    REMINDER = "reminder"
    FOLLOW_UP = "follow-up"
    PROBLEM = "problem"
    SUMMARY = "summary"


class Progress(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    CANCELLED = "cancelled"
    GIVEN_UP = "given-up"


class Bundle(StrEnum):
    ROUTINE = "routine"
    UNSEEN = "unseen"  # one broker or server can take hundreds of homes with it


IS_WAITING = schema.outbox.c.state == Progress.WAITING


def post(
    records: Records, recipient: int, purpose: Purpose, title: str, body: str, **more: Any
) -> None:
    """`more` are other columns. Nothing happens if its `once` has been posted before."""
    values = {"is_urgent": False, "due_us": records.now_us, "state": Progress.WAITING} | more
    values |= {"recipient": recipient, "purpose": purpose, "title": title, "body": body}
    records.connection.execute(
        unless_present(schema.outbox, records.is_sqlite), values | {"created_us": records.now_us}
    )


def cancel(records: Records, *where: Condition) -> None:
    records.change_all(schema.outbox, IS_WAITING, *where, state=Progress.CANCELLED)
