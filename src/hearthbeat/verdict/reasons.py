"""Evidence in a carer's words."""

from collections.abc import Sequence

from hearthbeat import wording
from hearthbeat.detectors.base import Evidence
from hearthbeat.routine.day import STRAY_MINUTES, Day
from hearthbeat.routine.habits import sentences
from hearthbeat.routine.habits.diary import MEAL, OUTING, kind_of
from hearthbeat.routine.markers import BY_NAME, MEAL_HOURS, Unit
from hearthbeat.routine.trail import WHOLE_HOME
from hearthbeat.sources.home import Room
from hearthbeat.timeline.frame import DAY, HOUR
from hearthbeat.wording import say

MAX_REASONS = 3
MARKER_HEAD_START = 1.0  # "Up at 11:40" tells more than "less movement in the morning"
# A hall is on the way to somewhere, and the time of a meal is guessed from a few firings.
HANDICAPS = {Room.OTHER: 0.3, Room.HALL: 0.8, "stay_bathroom": 0.5} | dict.fromkeys(MEAL_HOURS, 1.3)
FURTHER_REASON_SURPRISE = 2.6
STEP_TOPICS = {MEAL: "kitchen", OUTING: "entrance", "leisure": "living", "nap": "naps"}
MEASURE_TOPICS = {
    "bathroom_visits": "bathroom",
    "stay_bathroom": "bathroom",
    "contacts": "kitchen",
    "room_changes": WHOLE_HOME,
    "outing": "entrance",
}
IDLE_WHEN_MORE = (
    "rising",
    "sleep_minutes",
    "naps",
    "nap_minutes",
    "longest_stillness_minutes",
    *MEAL_HOURS,
)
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


def usual_range(low: float, high: float, unit: Unit) -> str:
    if unit in (Unit.MINUTES, Unit.COUNT) and round(high) == 0:
        return say("unit.none")
    if unit is Unit.MINUTES and round(low) < round(high) < HOUR:
        return say("unit.minutes", minutes=wording.between(str(round(low)), str(round(high))))
    return wording.between(amount(low, unit), amount(high, unit))


def _against(what: str, usual: str, or_sensor: bool) -> str:
    return " ".join(
        [say("reason.against", what=what, usual=usual), *[say("reason.sensor_doubt")] * or_sensor]
    )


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


def topic_of(evidence: Evidence) -> str:
    what = kind_of(evidence.what) if evidence.habit else evidence.what
    return (
        BY_NAME[what].topic if what in BY_NAME else (STEP_TOPICS | MEASURE_TOPICS).get(what, what)
    )


def story_of(evidence: Evidence) -> str:
    """Broadly what went on, so that a second day of it is known for the same."""
    topic, more = topic_of(evidence), evidence.surprise > 0
    if topic in ("bathroom", "entrance", "vitals") and (more or topic == "vitals"):
        return topic
    if evidence.hours is None:
        return "less" if more == (evidence.what in IDLE_WHEN_MORE) else "more"
    return "more" if more else "less"


def _same_story(one: Evidence, other: Evidence) -> bool:
    if one.forecast or other.forecast:
        return one.what == other.what
    topics = [topic_of(one), topic_of(other)]
    if one.hours is None or other.hours is None:
        return topics[0] == topics[1]
    overlap = one.hours[0] < other.hours[1] and other.hours[0] < one.hours[1]
    same_way = (one.surprise > 0) == (other.surprise > 0)
    return same_way and (topics[0] == topics[1] or (overlap and WHOLE_HOME in topics))


def _how_telling(evidence: Evidence) -> float:
    head_start = MARKER_HEAD_START * (evidence.hours is None and not evidence.habit)
    return abs(evidence.surprise) + evidence.support + head_start - HANDICAPS.get(evidence.what, 0)


def most_telling(evidence: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """Up to three, the most telling first, no two about the same thing."""
    outside = [
        e
        for e in evidence
        if (round(e.seen) > round(e.high) if e.surprise > 0 else round(e.seen) < round(e.low))
    ]
    ranked = sorted(outside or evidence, key=_how_telling, reverse=True)
    told = ranked[:1]
    for item in ranked[1:]:
        strong = abs(item.surprise) + item.support / 3 >= FURTHER_REASON_SURPRISE or all(
            e.habit for e in ranked
        )
        if strong and len(told) < MAX_REASONS and not any(_same_story(item, t) for t in told):
            told.append(item)
    return tuple(told)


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
