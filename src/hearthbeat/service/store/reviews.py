"""What a person made of an alert or a day."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.service.store import schema
from hearthbeat.service.store.homes import Name, Prose, day_start_us, judge_again, local
from hearthbeat.service.store.records import Numbered, Records, Row
from hearthbeat.service.store.schema import Outcome
from hearthbeat.sources.plans import Date, Strict
from hearthbeat.timeline.frame import DAY_US
from hearthbeat.watch.alerts import MORNING_KINDS
from hearthbeat.wording import say

LABELS = {"concern": "concern", "expected": "expected", "false-alarm": "normal"}


class Review(Strict):
    """Of an alert, or else of a date."""

    outcome: Outcome
    alert: Numbered | None = None
    date: Date | None = None
    sensor: Name | None = None
    note: Prose = ""


def _changed(records: Records, home: Row, review: Row, action: str) -> None:
    if review.outcome != Outcome.FALSE_ALARM:  # which is learned, like any other day
        judge_again(records, home.id, day_start_us(home, review.date), revised=True)
    records.audit(action, home.id, f"{review.date}: {review.outcome}")


def undo_review(records: Records, home: Row, number: int) -> Row:
    if not (review := records.last(schema.reviews, home=home.id, id=number)):
        raise NotFoundError("This home has no such review.")
    records.remove(schema.reviews, id=number)
    _changed(records, home, review, "review undone")
    return review


def add_review(records: Records, home: Row, given: Review) -> Row:
    """In place of any earlier one of the same."""
    day = given.date
    if given.alert:
        if not (alert := records.last(schema.alerts, home=home.id, id=given.alert)):
            raise NotFoundError("This home has no such alert.")
        day = local(home, alert.time_us - DAY_US * (alert.kind in MORNING_KINDS)).date()
    if day is None or day > local(home, records.now_us).date():
        raise InputError(say("review.needs_a_day"))
    sensor = given.sensor if given.outcome is Outcome.FAULT else None
    if sensor and not records.last(schema.sensors, home=home.id, folded=sensor.lower()):
        raise NotFoundError("This home has no such sensor.")
    for earlier in records.all(schema.reviews, home=home.id, date=day, alert=given.alert):
        undo_review(records, home, earlier.id)
    values = given.model_dump() | {"date": day, "sensor": sensor, "author": records.who}
    review = records.add(schema.reviews, home=home.id, time_us=records.now_us, **values)
    _changed(records, home, review, "reviewed")
    return review


def record_of(records: Records, home: Row) -> Counter[str]:
    """How many of its alerts came to each group of outcomes."""
    reviews = records.all(schema.reviews, schema.reviews.c.alert.is_not(None), home=home.id)
    return Counter(Outcome(review.outcome).group for review in reviews)


def labels(records: Records, homes: Sequence[Row]) -> pl.DataFrame:
    """As `evaluate --labels` reads them. A day with a sensor fault says nothing of the person."""
    names = {home.id: home.name for home in homes}
    rows = [
        (names[review.home], review.date, LABELS[Outcome(review.outcome).group])
        for review in records.all(schema.reviews, schema.reviews.c.outcome != Outcome.FAULT)
        if review.home in names
    ]
    columns = {"home": pl.String, "date": pl.Date, "label": pl.String}
    table = pl.DataFrame(rows, columns, orient="row").sort("home", "date", "label")
    return table.unique(["home", "date"], keep="first", maintain_order=True)  # a concern first
