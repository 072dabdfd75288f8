"""Everything that a carer reads, from one catalogue."""

import tomllib
from datetime import date, datetime
from functools import cache
from importlib.resources import files


@cache
def catalogue() -> dict[str, dict[str, str | list[str]]]:
    return tomllib.loads(files(__name__).joinpath("en.toml").read_text(encoding="utf-8"))


@cache
def _entry(key: str) -> str | list[str]:
    section, name = key.split(".")
    return catalogue()[section][name]


def say(key: str, /, **values: object) -> str:
    """Fill in the entry `section.name`. A pair of forms is singular and plural, by `count`."""
    entry = _entry(key)
    form = entry if isinstance(entry, str) else entry[values["count"] != 1]
    return form.format_map(values)


def clock(minute_of_day: float) -> str:
    hour, minute = divmod(round(minute_of_day) % 1440, 60)
    return say("unit.clock", hour=hour, minute=minute)


def duration(total_minutes: float) -> str:
    hours, minutes = divmod(round(total_minutes), 60)
    key = "hours_minutes" if hours and minutes else "hours" if hours else "minutes"
    return say(f"unit.{key}", hours=hours, minutes=minutes)


def between(low: str, high: str) -> str:
    if low == high:
        return low
    return say("unit.wide_range" if " " in low + high else "unit.range", low=low, high=high)


def weekday(index: int, form: str = "weekdays") -> str:
    return catalogue()["calendar"][form][index]


def day_name(day: date, form: str = "day") -> str:
    month = catalogue()["calendar"]["months"][day.month - 1]
    return say(
        f"calendar.{form}", weekday=weekday(day.weekday()), day=day.day, month=month, year=day.year
    )


def part_of_month(day: date) -> str:
    part = ("early", "mid", "late")[min((day.day - 1) // 10, 2)]
    return say(f"calendar.{part}", month=catalogue()["calendar"]["months"][day.month - 1])


def moment(time: datetime) -> str:
    return say("calendar.moment", clock=clock(time.hour * 60 + time.minute), day=day_name(time))
