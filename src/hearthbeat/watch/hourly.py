"""The one alert that hourly counts allow: nothing from the daytime until the next morning."""

from zoneinfo import ZoneInfo

from hearthbeat import wording
from hearthbeat.routine.day import Day
from hearthbeat.timeline.frame import DAY, Frame
from hearthbeat.watch.alerts import Alert, AlertKind

QUIET_FROM_HOUR = 18


def fell_silent(day: Day, zone: ZoneInfo, until_us: int) -> list[Alert]:
    """`until_us` is where the table ends."""
    frame, moved = Frame.of(day.date, zone), day.counts[-1].nonzero()[0]
    spans = [(AlertKind.STILLNESS, day.unseen), (AlertKind.NOT_BACK, day.trips)]
    kind = next((kind for kind, own in spans if own and own[-1][1] == DAY), None)
    if not kind or not len(moved) or frame.end_us > until_us:
        return []
    if kind is AlertKind.STILLNESS and moved[-1] >= QUIET_FROM_HOUR:
        return []
    since = wording.moment(frame.moment(frame.position(moved[-1] + 1)))
    return [Alert(frame.end_us, kind, wording.say(f"hourly.{kind}", since=since))]
