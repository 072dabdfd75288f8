"""Who gets messages, which ones, and at what hours."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from pydantic import AfterValidator, BeforeValidator, Field, field_serializer

from hearthbeat import wording
from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.service.delivery.channels import check_url
from hearthbeat.service.store import schema
from hearthbeat.service.store.homes import Name, folded_name, held
from hearthbeat.service.store.records import Numbered, Records, Row
from hearthbeat.sources.plans import WEEKDAYS, Strict, Weekly, time_of_day
from hearthbeat.timeline.frame import from_us, to_us
from hearthbeat.watch.alerts import AlertKind, Audience
from hearthbeat.wording import say

NOBODY_TO_TELL = "recipients"  # a problem's subject
ClockTime = Annotated[time, BeforeValidator(time_of_day)]


def next_at(clock: time, now_us: int, zone: ZoneInfo) -> int:
    today = from_us(now_us, zone).date()
    times_us = (to_us(datetime.combine(today + timedelta(days=n), clock, zone)) for n in (0, 1))
    return next(time_us for time_us in times_us if time_us >= now_us)


class Shift(Weekly):
    """One that ends before it starts runs on into the next day."""

    @field_serializer("days")
    def _as_words(self, days: tuple[int, ...]) -> list[str]:
        return [WEEKDAYS[day][:3] for day in days]

    def __str__(self) -> str:
        days = ", ".join(map(wording.weekday, self.days))
        return say("setup.shift", days=days, start=f"{self.start:%H:%M}", end=f"{self.end:%H:%M}")

    def covers(self, moment: datetime) -> bool:
        day, clock = moment.weekday(), moment.time()
        if self.start < self.end:
            return day in self.days and self.start <= clock < self.end
        began_today = day in self.days and clock >= self.start
        return began_today or ((day - 1) % 7 in self.days and clock < self.end)


class Preferences(Strict):
    audience: Audience = Audience.BOTH
    kinds: tuple[AlertKind, ...] | None = Field(
        default=None, min_length=1, description="Every kind if null."
    )
    urgency: Literal["any", "urgent", "routine"] = "any"
    rank: int = Field(
        default=1, ge=1, le=20, description="An urgent alert goes to the lowest first."
    )
    quiet: tuple[ClockTime, ClockTime] | None = (time(22), time(7))
    morning: ClockTime = time(8)
    waits_for_morning: bool = Field(default=True, description="With `unusual-day` and `drift`.")
    all_well: bool = False
    weekly: bool = False
    on_call: tuple[Shift, ...] = Field(default=(), max_length=50, description="Always if empty.")

    def turn(self, moment: datetime) -> tuple[bool, int]:
        """Those who are off duty come after all the others."""
        is_off = bool(self.on_call) and not any(shift.covers(moment) for shift in self.on_call)
        return is_off, self.rank

    def is_for(self, audience: Audience) -> bool:
        return Audience.BOTH in (audience, self.audience) or audience == self.audience

    def takes(self, kind: AlertKind | None, is_urgent: bool) -> bool:
        is_wanted = kind is None or self.kinds is None or kind in self.kinds
        return is_wanted and self.urgency != ("routine" if is_urgent else "urgent")

    def after_quiet_us(self, now_us: int, zone: ZoneInfo) -> int:
        if not self.quiet or self.quiet[0] == self.quiet[1]:
            return now_us
        (start, end), clock = self.quiet, from_us(now_us, zone).time()
        is_quiet = start <= clock < end if start < end else not end <= clock < start
        return next_at(end, now_us, zone) if is_quiet else now_us

    def morning_us(self, now_us: int, zone: ZoneInfo) -> int:
        """What is found after today's morning message does not wait for tomorrow's."""
        if self.waits_for_morning and from_us(now_us, zone).time() <= self.morning:
            return next_at(self.morning, now_us, zone)
        return self.after_quiet_us(now_us, zone)


class NewRecipient(Preferences):
    label: Name
    url: Annotated[str, Field(max_length=4000), AfterValidator(check_url)]
    home: Numbered | None = Field(default=None, description="Every home if null.")


def preferences(recipient: Row) -> Preferences:
    return Preferences.model_validate(recipient.preferences)


def recipients_of(records: Records, home: int) -> Sequence[Row]:
    column = schema.recipients.c.home
    return records.all(schema.recipients, sa.or_(column.is_(None), column == home))


def chosen(
    recipients: Sequence[Row], audience: Audience, kind: AlertKind | None, is_urgent: bool
) -> Sequence[Row]:
    """Where nobody has the role, the others get it; and an urgent alert always goes to someone."""
    wanting = [own for own in recipients if preferences(own).takes(kind, is_urgent)]
    meant = [own for own in wanting if preferences(own).is_for(audience)]
    has_role = any(preferences(own).is_for(audience) for own in recipients)
    if is_urgent:
        return meant or wanting or recipients
    return meant if has_role else wanting


def recipient_named(records: Records, home: int | None, label: str) -> Row | None:
    """Nobody is a recipient of one home and of every home, or they would get all twice."""
    near = recipients_of(records, home) if home else records.all(schema.recipients)
    same = [own for own in near if folded_name(own.label) == folded_name(label)]
    if any(own.home != home for own in same):
        raise InputError(say("setup.for_every_home" if home else "setup.for_one_home", label=label))
    return same[0] if same else None


def add_recipient(records: Records, given: NewRecipient) -> Row:
    """In place of one with that label for the same homes."""
    home = given.home if given.home is None else held(records, given.home).id
    chosen = given.model_dump(mode="json", by_alias=True, include=set(Preferences.model_fields))
    if same := recipient_named(records, home, given.label):
        records.change(
            schema.recipients, same.id, label=given.label, url=given.url, preferences=chosen
        )
    else:
        records.add(
            schema.recipients, home=home, label=given.label, url=given.url, preferences=chosen
        )
    for told in [home] if home else [row.id for row in records.all(schema.homes)]:
        records.remove(schema.problems, subject=NOBODY_TO_TELL, home=told)
    records.audit("recipient set", home, given.label)
    return records.all(schema.recipients, home=home, label=given.label)[0]


def recipient_numbered(records: Records, number: int) -> Row:
    if not (recipient := records.last(schema.recipients, id=number)):
        raise NotFoundError("There is no such recipient.")
    return recipient


def remove_recipient(records: Records, number: int) -> None:
    recipient = recipient_numbered(records, number)
    records.remove(schema.recipients, id=number)
    records.remove(schema.problems, subject=f"recipient {number}")
    records.audit("recipient removed", recipient.home, recipient.label)
