"""What a carer knows and the sensors do not: absences, upheavals, visits, fresh starts, faults."""

import re
from datetime import date, time
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
EVERY_DAY = tuple(range(7))
GROUPS_OF_DAYS = {"daily": EVERY_DAY, "weekdays": EVERY_DAY[:5], "weekends": EVERY_DAY[5:]}
# Any other mark parts a list, and editors put long dashes in by themselves.
RANGE_MARK = r" ?(?:[-~…\u2010-\u2015\u2212]|\.{2,3}) ?"


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {re.sub("[ -]", "_", key.lower()): value for key, value in given.items()}


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _day(given: object) -> date:
    if isinstance(given, date):
        return date(given.year, given.month, given.day)
    if parts := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", str(given).strip()):
        return date(*map(int, parts.groups()))
    raise ValueError("give a date as year-month-day, such as 2026-02-10")


Date = Annotated[date, BeforeValidator(_day)]


def time_of_day(given: object) -> time:
    if isinstance(given, time):
        return given
    clock = re.fullmatch(r"(\d\d?)(?:[:.](\d\d))?(?::00)? ?(am|pm)?", str(given).lower())
    if not (isinstance(given, str) and clock and (clock[2] or clock[3])):
        raise ValueError('give a time in quotes, such as "09:30"')
    hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
    return time(hour, int(clock[2] or 0))


def _weekday(word: str) -> int:
    named = [number for number, name in enumerate(WEEKDAYS) if f"{name}s".startswith(word)]
    if len(named) != 1:
        raise ValueError(f"{word!r} is not a day such as mon, or daily, weekdays, weekends")
    return named[0]


class Period(Strict):
    """Both days are included. It must end, so that nothing is switched off for good."""

    first: Date = Field(alias="from")
    last: Date = Field(alias="to")
    note: str = ""

    @model_validator(mode="after")
    def _in_order(self) -> "Period":
        if self.last < self.first:
            raise ValueError("it ends before it starts")
        return self

    def covers(self, day: date) -> bool:
        return self.first <= day <= self.last


class Weekly(Strict):
    days: tuple[int, ...] = EVERY_DAY
    start: time = Field(alias="from")
    end: time = Field(alias="to")

    @field_validator("days", mode="before")
    @classmethod
    def _named(cls, given: object) -> list[int]:
        days: list[int] = []
        ranges_joined = re.sub(RANGE_MARK, "-", str(given).lower())
        for word in re.findall(r"[\w-]+", ranges_joined):
            if word in GROUPS_OF_DAYS:
                days += GROUPS_OF_DAYS[word]
                continue
            first, _, last = word.partition("-")
            start, end = _weekday(first), _weekday(last or first)
            days += [(start + later) % 7 for later in range((end - start) % 7 + 1)]
        return days

    _on_the_clock = field_validator("start", "end", mode="before")(time_of_day)


class Visit(Weekly):
    note: str = ""

    @model_validator(mode="after")
    def _in_order(self) -> "Visit":
        if self.end <= self.start:
            raise ValueError("it must end after it starts, on the same day")
        return self


class ConfirmedFault(Strict):
    """It holds from that day until the sensor works again, so nothing is switched off for good."""

    sensor: str
    confirmed: Date
    note: str = ""


class Plans(Strict):
    away: tuple[Period, ...] = ()
    expected: tuple[Period, ...] = ()
    visits: tuple[Visit, ...] = ()
    new_normal: tuple[Date, ...] = ()
    faults: tuple[ConfirmedFault, ...] = ()
    not_learned: tuple[Date, ...] = ()

    _one_or_many = field_validator(
        "away", "expected", "visits", "new_normal", "faults", "not_learned", mode="before"
    )(_as_list)

    def together_with(self, other: "Plans") -> "Plans":
        both = {name: getattr(self, name) + getattr(other, name) for name in Plans.model_fields}
        return Plans(**both)

    def is_away(self, day: date) -> bool:
        return any(period.covers(day) for period in self.away)

    def is_expected(self, day: date) -> bool:
        return any(period.covers(day) for period in self.expected)

    def confirms_fault(self, sensor: str, first: date, last: date) -> bool:
        named = (fault for fault in self.faults if fault.sensor.lower() == sensor.lower())
        return any(first <= fault.confirmed <= last for fault in named)

    def sets_apart(self, day: date) -> bool:
        """Whether the day is to stay out of the routine."""
        return self.is_away(day) or self.is_expected(day) or day in self.not_learned

    def visits_on(self, day: date) -> tuple[tuple[int, int], ...]:
        """In clock minutes."""
        return tuple(
            (60 * visit.start.hour + visit.start.minute, 60 * visit.end.hour + visit.end.minute)
            for visit in self.visits
            if day.weekday() in visit.days
        )
