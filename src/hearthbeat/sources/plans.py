"""What a carer knows and the sensors do not: absences, upheavals, visits, and fresh starts."""

import re
from datetime import date, time

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
EVERY_DAY = tuple(range(7))
GROUPS_OF_DAYS = {"daily": EVERY_DAY, "weekdays": EVERY_DAY[:5], "weekends": EVERY_DAY[5:]}


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


class Period(Strict):
    """Both days are included. It must end, so that nothing is switched off for good."""

    first: date = Field(alias="from")
    last: date = Field(alias="to")
    note: str = ""

    @model_validator(mode="after")
    def _in_order(self) -> "Period":
        if self.last < self.first:
            raise ValueError("it ends before it starts")
        return self

    def covers(self, day: date) -> bool:
        return self.first <= day <= self.last


class Visit(Strict):
    days: tuple[int, ...] = EVERY_DAY
    start: time = Field(alias="from")
    end: time = Field(alias="to")
    note: str = ""

    @field_validator("days", mode="before")
    @classmethod
    def _named(cls, given: object) -> list[int]:
        days: list[int] = []
        for word in re.findall(r"[\w-]+", str(given).lower()):
            named = [n for n, name in enumerate(WEEKDAYS) if f"{name}s".startswith(word)]
            if len(named) != 1 and word not in GROUPS_OF_DAYS:
                raise ValueError(f"{word!r} is not a day such as mon, or daily, weekdays, weekends")
            days += GROUPS_OF_DAYS.get(word, named)
        return days

    @field_validator("start", "end", mode="before")
    @classmethod
    def _on_the_clock(cls, given: object) -> time:
        if isinstance(given, time):
            return given
        if isinstance(given, str) and (clock := re.fullmatch(r"(\d\d?)[:.](\d\d)(:00)?", given)):
            return time(int(clock[1]), int(clock[2]))
        raise ValueError('give a time on the 24-hour clock in quotes, such as "09:30"')

    @model_validator(mode="after")
    def _in_order(self) -> "Visit":
        if self.end <= self.start:
            raise ValueError("it must end after it starts, on the same day")
        return self


class Plans(Strict):
    away: tuple[Period, ...] = ()
    expected: tuple[Period, ...] = ()
    visits: tuple[Visit, ...] = ()
    new_normal: tuple[date, ...] = ()

    _one_or_many = field_validator("away", "expected", "visits", "new_normal", mode="before")(
        _as_list
    )

    def together_with(self, other: "Plans") -> "Plans":
        both = {name: getattr(self, name) + getattr(other, name) for name in Plans.model_fields}
        return Plans(**both)

    def is_away(self, day: date) -> bool:
        return any(period.covers(day) for period in self.away)

    def is_expected(self, day: date) -> bool:
        return any(period.covers(day) for period in self.expected)

    def sets_apart(self, day: date) -> bool:
        """Whether the day is to stay out of the routine."""
        return self.is_away(day) or self.is_expected(day)

    def visits_on(self, day: date) -> tuple[tuple[int, int], ...]:
        """In clock minutes."""
        return tuple(
            (60 * visit.start.hour + visit.start.minute, 60 * visit.end.hour + visit.end.minute)
            for visit in self.visits
            if day.weekday() in visit.days
        )
