"""Small homes written by hand, in which the right answer is plain."""

from collections import namedtuple
from datetime import date, datetime, time, timedelta

import polars as pl

import hearthbeat

FIRST = date(2026, 1, 5)


def at(day, clock):
    return datetime.combine(FIRST + timedelta(days=day), time.fromisoformat(clock))


def busy(day, first, last, sensor, every=2):
    minutes = int((at(day, last) - at(day, first)).total_seconds() // 60)
    return [
        (at(day, first) + timedelta(minutes=m), sensor, None) for m in range(0, minutes + 1, every)
    ]


def bathroom_trip(day, clock):
    start = at(day, clock)
    steps = [(0, "Bedroom"), (1, "Bathroom"), (3, "Bathroom"), (4, "Bedroom")]
    return [(start + timedelta(minutes=m), sensor, None) for m, sensor in steps]


def plain_day(day):
    """Up at 07:00, three meals, out from 10:00 to 11:30, in bed at 22:30, one trip at 03:00."""
    return [
        *bathroom_trip(day, "03:00"),
        *busy(day, "07:00", "07:04", "Bedroom", 1),
        *busy(day, "07:05", "07:19", "Bathroom"),
        *busy(day, "07:20", "07:50", "Kitchen"),
        *busy(day, "07:52", "09:58", "Lounge", 6),
        (at(day, "10:00"), "Front Door", None),
        (at(day, "11:30"), "Front Door", None),
        *busy(day, "11:31", "12:25", "Lounge", 6),
        *busy(day, "12:30", "13:00", "Kitchen"),
        *busy(day, "13:02", "17:56", "Lounge", 6),
        *busy(day, "18:00", "18:30", "Kitchen"),
        *busy(day, "18:32", "22:08", "Lounge", 6),
        *busy(day, "22:15", "22:23", "Bathroom"),
        *busy(day, "22:25", "22:29", "Bedroom", 1),
    ]


def plain_days(count):
    return [row for day in range(count) for row in plain_day(day)]


def without(rows, first, last):
    return [row for row in rows if not first <= row[0] < last]


def table(rows):
    schema = {"time": pl.Datetime, "sensor": pl.String, "value": pl.String}
    return pl.DataFrame(sorted(rows, key=lambda row: row[0]), schema, orient="row")


def analysed(rows, **options):
    return hearthbeat.analyze(table(rows), **options)


def on_day(frame, day):
    return frame.row(by_predicate=pl.col("date") == FIRST + timedelta(days=day), named=True)


def doing(result, day, clock):
    start, end = (pl.col(name).dt.replace_time_zone(None) for name in ("start", "end"))
    moment = at(day, clock)
    return result.episodes.filter(start <= moment, end > moment).select("activity", "label").row(0)


def labelled(rows):
    """As a CASAS labeller would have it, with one label that no room gives away."""
    by_room = {"Bedroom": "Sleep", "Bathroom": "Toilet", "Lounge": "Watch_TV"}

    def label(moment, sensor):
        if sensor == "Kitchen":
            morning = "Morning_Meds" if moment.minute < 26 else "Cook_Breakfast"
            return morning if moment.hour < 11 else "Cook"
        if sensor == "Front Door":
            return "Leave_Home" if moment.hour == 10 else "Enter_Home"
        return by_room.get(sensor)

    events = table(rows)
    return events.with_columns(label=pl.Series([label(t, s) for t, s, _ in events.rows()]))


def with_states(rows):
    """As sensors that also report `off`: a door after 10 seconds, motion after 30."""
    first = [(at(0, "00:00"), sensor, "off") for sensor in sorted({row[1] for row in rows})]
    off = [(t + timedelta(seconds=10 if "Door" in s else 30), s, "off") for t, s, _ in rows]
    return first + [(time, sensor, "on") for time, sensor, _ in rows] + off


def every(minutes, first, last, sensor, value=None):
    count = int((last - first) / timedelta(minutes=minutes))
    return [(first + timedelta(minutes=minutes * n), sensor, value) for n in range(count)]


Sent = namedtuple("Sent", "time kind message audience")


def sent(table, *kinds):
    """Alerts or all-clears of these kinds, or else all but the morning's."""
    rows = table.select("time", "kind", "message", "audience").rows()
    return [
        Sent(time.replace(tzinfo=None), kind, *rest)
        for time, kind, *rest in rows
        if (kind in kinds if kinds else kind not in ("unusual-day", "drift"))
    ]
