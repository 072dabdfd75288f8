"""Evidence in a carer's words."""

from collections.abc import Sequence
from functools import lru_cache

from hearthbeat import wording
from hearthbeat.detectors.base import Evidence
from hearthbeat.routine.day import STRAY_MINUTES, Day, SilentRoom
from hearthbeat.routine.habits import sentences
from hearthbeat.routine.habits.diary import OUTING
from hearthbeat.routine.markers import BY_NAME, Unit
from hearthbeat.routine.trail import WHOLE_HOME
from hearthbeat.timeline.frame import DAY, HOUR
from hearthbeat.verdict.ranking import MEASURE_TOPICS
from hearthbeat.wording import say

ALL_DAY_HOURS = 16
ROOM_UNUSED = ("meals", "kitchen_minutes", "bathroom_visits", "hygiene_minutes")  # when at zero
MORNING_HOUR = 8
EVENING_BEFORE = -6 * HOUR


def amount(value: float, unit: Unit) -> str:
    if unit is Unit.CLOCK:
        return wording.clock(value)
    if unit is Unit.YES_NO:
        return say("unit.yes" if value >= 0.5 else "unit.no")
    return wording.duration(value) if unit is Unit.MINUTES else str(round(value))


@lru_cache(maxsize=4096)  # a report asks for each day, and it seldom changes
def usual_range(low: float, high: float, unit: Unit) -> str:
    if unit in (Unit.MINUTES, Unit.COUNT) and round(high) == 0:
        return say("unit.none")
    if unit is Unit.MINUTES and round(low) < round(high) < HOUR:
        return say("unit.minutes", minutes=wording.between(str(round(low)), str(round(high))))
    return wording.between(amount(low, unit), amount(high, unit))


def _against(what: str, usual: str, or_sensor: bool) -> str:
    against = say("reason.against", what=what, usual=usual)
    return f"{against} {say('reason.sensor_doubt')}" if or_sensor else against


def sentence(evidence: Evidence) -> str:
    if habit := evidence.habit:
        broken = say("habit.broken", what=sentences.what(habit), kept=habit.kept, days=habit.days)
        return say("habit.or_door", broken=broken) if habit.step == OUTING else broken
    if evidence.forecast:
        name, unit = evidence.forecast
        seen, expected = amount(evidence.seen, unit), usual_range(evidence.low, evidence.high, unit)
        return say("reason.forecast", name=name, seen=seen, expected=expected)
    nothing = round(evidence.seen) == 0
    if evidence.hours is None:
        unit = BY_NAME[evidence.what].unit
        section = "marker_none" if nothing and unit in (Unit.MINUTES, Unit.COUNT) else "marker_seen"
        usual = usual_range(evidence.low, evidence.high, unit)
        seen = amount(evidence.seen, unit)
        if unit is Unit.CLOCK and evidence.seen < EVENING_BEFORE:
            seen = say("reason.day_before", clock=seen)
        what = say(f"{section}.{evidence.what}", seen=seen, count=round(evidence.seen))
        or_sensor = nothing and evidence.what in ROOM_UNUSED
        return _against(what, usual, or_sensor)
    first, last = evidence.hours
    key = "none" if nothing else "more" if evidence.surprise > 0 else "less"
    until = say("reason.midnight") if last == 24 else wording.clock(last * HOUR)
    when = say("reason.between", first=wording.clock(first * HOUR), last=until)
    when = say("reason.all_day") if last - first == 24 else when
    seen, count = amount(evidence.seen, evidence.unit), round(evidence.seen)
    usual = usual_range(evidence.low, evidence.high, evidence.unit)
    if evidence.what in MEASURE_TOPICS:
        when = say("reason.in_all") if last - first == 24 else when
        what = say(f"measure.{evidence.what}", seen=seen, when=when, count=count)
        return say("reason.against", what=what, usual=usual)
    if evidence.unit is Unit.COUNT:
        seen = say("unit.firings", count=count)
    what = say(f"reason.{key}", place=say(f"in.{evidence.what}"), when=when, seen=seen)
    if nothing and evidence.what == WHOLE_HOME and first >= MORNING_HOUR:
        return say("reason.or_unseen", what=what, usual=usual)
    or_sensor = nothing and last - first >= ALL_DAY_HOURS
    return _against(what, usual, or_sensor)


def sentences_for(evidence: Sequence[Evidence]) -> list[str]:
    """The doubt about a sensor is voiced once."""
    told, doubt = list[str](), say("reason.sensor_doubt")
    for own in map(sentence, evidence):
        told.append(own.replace(f" {doubt}", "") if any(doubt in t for t in told) else own)
    return told


def explain_gap(day: Day, away: bool) -> str:
    """The day's longest stretch on a trip or, if not `away`, without data."""
    spans = day.trips if away else day.unseen
    start, end = max(spans, key=lambda span: span[1] - span[0])
    part = {(True, True): "all_day", (True, False): "until", (False, True): "from"}
    key = part.get((start == 0, end == DAY), "between")
    section = "away" if away else "unseen"
    return say(f"{section}.{key}", start=wording.clock(start), end=wording.clock(end))


def explain_visits(day: Day) -> str:
    spans = (wording.between(*map(wording.clock, span)) for span in day.visits)
    return say("reason.visit", when=", ".join(spans))


def explain_declared_absence(day: Day) -> str:
    moved = day.active_minutes[-1].sum()
    key = "away.declared_yet" if moved > STRAY_MINUTES else "away.declared"
    return say(key, movement=wording.duration(moved))


def explain_lifeless(day: Day) -> str:
    if day.is_counted or day.daytime_movement <= STRAY_MINUTES:
        return say("reason.lifeless")
    seen, usual = map(wording.duration, (day.daytime_movement, day.usual_movement))
    return say("reason.nearly_lifeless", seen=seen, usual=usual)


def explain_silent_room(silent: SilentRoom) -> str:
    since, place = wording.day_name(silent.since), say(f"in.{silent.room}")
    return say("reason.silent_room", place=place, since=since, why=say(f"unused.{silent.room}"))
