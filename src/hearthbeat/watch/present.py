"""How things stand in a home right now."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

import numpy as np

from hearthbeat.sources.home import VITAL_KINDS, Room
from hearthbeat.timeline.frame import MINUTE_US, NEVER_US, from_us
from hearthbeat.timeline.signals import Signals
from hearthbeat.watch.alerts import Alert, AlertKind, lasting, moment
from hearthbeat.watch.home_watch import HomeWatch
from hearthbeat.watch.silence_words import occupied_room
from hearthbeat.watch.silences import Silence
from hearthbeat.watch.vitals import readings
from hearthbeat.wording import say

OUT_AFTER_US, ASLEEP_AFTER_US = 5 * MINUTE_US, 20 * MINUTE_US
QUIET_AFTER_US, NIGHT_HOURS = 45 * MINUTE_US, (21, 8)
RESTED_IN = (Room.LIVING, Room.OTHER)
AGO = "{ago}"


class State(StrEnum):
    UP = "up"
    ASLEEP = "asleep"
    OUT = "out"
    STILL = "still"
    CANNOT_SEE = "cannot-see"


@dataclass(frozen=True)
class Present:
    state: State
    sentence: str
    last_movement: datetime | None
    room: Room | None
    alert_due: datetime | None  # if nothing moves from now on, and no such alert is open
    open_alerts: tuple[Alert, ...]
    news_due: datetime | None = None  # any alert or all-clear, if nothing is heard for an hour
    timeless: str = field(default="", repr=False)  # the sentence, with `AGO` left open
    stay_began_us: int = field(default=0, repr=False)  # in the bathroom, if one is under way


def with_ago(timeless: str, ago_us: int) -> str:
    return timeless.replace(AGO, lasting(ago_us))


def _is_measured(signals: Signals, now_us: int) -> bool:
    return any(readings(signals, kind, np.array([now_us]))[0] > 0 for kind in VITAL_KINDS)


def _is_asleep(watch: HomeWatch, signals: Signals, latest: Silence) -> bool:
    now_us, quiet_us = watch.now_us, watch.now_us - latest.began_us
    hour = from_us(now_us, watch.zone).hour
    at_night = hour >= NIGHT_HOURS[0] or hour < NIGHT_HOURS[1]
    if latest.room is not Room.BEDROOM:
        dozing = at_night and latest.room in RESTED_IN and quiet_us >= QUIET_AFTER_US
        return dozing or (quiet_us >= ASLEEP_AFTER_US and _is_measured(signals, now_us))
    # Turning over in bed fires a sensor, so it is walking that ends sleep.
    walked_us, _ = watch.stillness.walks.last_before(now_us)
    in_bed = now_us - walked_us >= ASLEEP_AFTER_US and (at_night or _is_measured(signals, now_us))
    return in_bed or quiet_us >= ASLEEP_AFTER_US


def _state(watch: HomeWatch, signals: Signals, latest: Silence) -> tuple[State, str, int]:
    """With the name of its sentence, and the time that this counts from."""
    now_us, stillness, sight = watch.now_us, watch.stillness, watch.sight
    blind_us = [spell.began_us for spell in sight.spells if spell.end_us == NEVER_US]
    if since_us := min(blind_us, default=sight.down_since_us):
        return State.CANNOT_SEE, "cannot-see", since_us
    alert, left_us = stillness.open.get(stillness.sure.proof), stillness.left_us(now_us)
    is_in = occupied_room(signals, now_us) or _is_measured(signals, now_us)
    is_still = alert and alert.kind is AlertKind.STILLNESS
    if left_us and now_us - left_us >= OUT_AFTER_US and not (is_in or is_still):
        return State.OUT, "out", left_us
    if alert:
        return (
            State.STILL,
            "still",
            stillness.sure.last_before(now_us)[0] or min(latest.began_us, alert.time_us),
        )
    if any(own.kind is AlertKind.BATHROOM for own in watch.open_alerts):
        return State.STILL, "bathroom", latest.began_us
    if _is_asleep(watch, signals, latest):
        return State.ASLEEP, "asleep", latest.began_us
    return (
        State.UP,
        "quiet" if now_us - latest.began_us >= QUIET_AFTER_US else "up",
        latest.began_us,
    )


def nothing_seen(open_alerts: tuple[Alert, ...] = ()) -> Present:
    return Present(State.CANNOT_SEE, say("present.nothing"), None, None, None, open_alerts)


def present(watch: HomeWatch, signals: Signals) -> Present:
    stillness = watch.stillness
    if not (latest := stillness.firings.latest()):
        return nothing_seen(watch.open_alerts)
    state, words, since_us = _state(watch, signals, latest)
    since, place = moment(since_us, watch.zone), say(f"in.{latest.room}")
    timeless = say(f"present.{words}", since=since, ago=AGO, place=place)
    due_us = stillness.next_due_us(watch.now_us, watch.sight)
    return Present(
        state=state,
        sentence=with_ago(timeless, watch.now_us - latest.began_us),
        last_movement=from_us(latest.began_us, watch.zone),
        room=latest.room,
        alert_due=from_us(due_us, watch.zone) if due_us < NEVER_US else None,
        open_alerts=watch.open_alerts,
        timeless=timeless,
        stay_began_us=watch.bathroom.began_us,
    )
