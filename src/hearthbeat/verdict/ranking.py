"""Which evidence a carer is told, and what it is about."""

from collections.abc import Sequence

from hearthbeat.detectors.base import Evidence
from hearthbeat.routine.habits.diary import MEAL, OUTING, kind_of
from hearthbeat.routine.markers import BY_NAME, MEAL_HOURS
from hearthbeat.routine.trail import WHOLE_HOME
from hearthbeat.sources.home import Room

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
        strong = abs(item.surprise) + item.support / 3 >= FURTHER_REASON_SURPRISE
        strong |= all(e.habit for e in ranked)
        if strong and len(told) < MAX_REASONS and not any(_same_story(item, t) for t in told):
            told.append(item)
    return tuple(told)
