"""Events that are posted to us."""

from collections.abc import Sequence
from typing import Annotated, NotRequired

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints, with_config
from typing_extensions import TypedDict

from hearthbeat.service.delivery import problems
from hearthbeat.service.store import schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.events import AHEAD_US, BEHIND_US, add_events
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.heard import Event, Heard, Meaning, batch_of
from hearthbeat.service.store.records import Records
from hearthbeat.sources.home import Kind, Sensor
from hearthbeat.sources.limits import MAX_NAME_CHARACTERS
from hearthbeat.sources.naming import Values, names_a_sensor
from hearthbeat.timeline.frame import to_us
from hearthbeat.wording import say

MAX_EVENTS = 20_000
GATEWAY = "Gateway"
Text = Annotated[str, StringConstraints(max_length=MAX_NAME_CHARACTERS)]
Value = Annotated[
    bool | Annotated[float, Field(allow_inf_nan=False)] | Text | None,
    Field(
        description="As in a file: on, off, open, closed, a number, unavailable. None: a firing."
    ),
]
Time = Annotated[AwareDatetime, Field(description="ISO 8601 with an offset, or epoch seconds.")]


# A misspelt `value` would otherwise turn every `off` into a sign of life.
@with_config(ConfigDict(extra="forbid"))
class Reading(TypedDict):
    time: NotRequired[Time]
    value: NotRequired[Value]
    room: NotRequired[Text]


@with_config(ConfigDict(extra="forbid"))
class Posted(TypedDict):
    time: Time
    sensor: Annotated[Text, StringConstraints(pattern=r"[^\s\x00]")]
    value: NotRequired[Value]
    room: NotRequired[Text]


Batch = Annotated[list[Posted], Field(max_length=MAX_EVENTS, fail_fast=True)]


class Receipt(BaseModel):
    stored: int
    known: int = Field(description="Stored before, and so not again.")
    refused: list[int] = Field(description="Positions of those over 5 minutes ahead or a year old.")


def spelled(value: bool | float | str | None) -> str | None:
    return None if value is None else str(value)


def note_words(records: Records, home: int, batch: Sequence[Event]) -> None:
    """A sensor that says `motion_detected` is not being watched, which nobody would guess."""
    standing = {own.subject for own in records.all(schema.problems, home=home, ended_us=None)}
    for folded, latest in {own.folded: own for own in batch if own.spelling}.items():
        if latest.spelling == Values.WORDS.value and names_a_sensor(latest.sensor):
            message = say("problem.words", sensor=latest.sensor, value=latest.value)
            problems.report(
                records, f"values {folded}", home, message, after_us=problems.LASTING_US
            )
        elif f"values {folded}" in standing:
            problems.mended(records, f"values {folded}", home)


def take_batch(store: Store, home: int, events: list[Posted]) -> Receipt:
    """An empty one says that the sender is running."""
    now_us = store.clock.now_us()
    heard = [
        Heard(to_us(e["time"]), e["sensor"], spelled(e.get("value")), Meaning.EITHER, e.get("room"))
        for e in events
    ]
    is_timely = [-BEHIND_US < own.time_us - now_us < AHEAD_US for own in heard]
    timely = [own for own, is_kept in zip(heard, is_timely, strict=True) if is_kept]
    beat = Heard(now_us, GATEWAY, "on", Meaning.STATE)
    batch = batch_of(timely if events else [beat])
    with store.writing() as records:
        told = {} if events else {GATEWAY: Sensor(GATEWAY, Kind.HUB)}
        stored = add_events(records, home, batch, Source.HTTP, told) * bool(events)
        note_words(records, home, batch)
        if any(own.time_us - now_us >= AHEAD_US for own in heard):
            problems.report(records, "http ahead", home, say("problem.posted_ahead"))
        elif stored:
            problems.mended(records, "http ahead", home)
    refused = [place for place, is_kept in enumerate(is_timely) if not is_kept]
    return Receipt(stored=stored, known=len(timely) - stored, refused=refused)
