"""How things stand in a home right now."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import numpy as np

from hearthbeat.sources.home import VITAL_KINDS, Kind, Room
from hearthbeat.timeline.frame import MINUTE_US, NEVER_US, from_us
from hearthbeat.timeline.signals import EXPIRY_US, Signals
from hearthbeat.watch.alerts import Alert, AlertKind, lasting, moment
from hearthbeat.watch.home_watch import HomeWatch
from hearthbeat.watch.signs import Proof
from hearthbeat.watch.silences import Silence
from hearthbeat.watch.vitals import readings
from hearthbeat.wording import say

OUT_AFTER_US, ASLEEP_AFTER_US = 5 * MINUTE_US, 20 * MINUTE_US
NIGHT_HOURS = (21, 8)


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


def _is_measured(signals: Signals, now_us: int) -> bool:
    return any(readings(signals, kind, np.array([now_us]))[0] > 0 for kind in VITAL_KINDS)


def _is_present(signals: Signals, since_us: int, now_us: int) -> bool:
    """A presence sensor came on shortly before `since_us`, or after, and has stayed on."""
    steps = (signals.steps[n] for n in signals.fitted(frozenset({Kind.PRESENCE}), now_us))
    recent_us = min(now_us - since_us + OUT_AFTER_US, EXPIRY_US[Kind.PRESENCE])
    return any(own.at(np.array([now_us]), recent_us)[0] > 0 for own in steps)


def _is_asleep(watch: HomeWatch, signals: Signals, latest: Silence) -> bool:
    """Turning over in bed fires a sensor, so it is walking that ends sleep."""
    walk = watch.stillness.silences[Proof.WALK].latest()
    lying = walk if walk and latest.room is Room.BEDROOM and not watch.home.pet else latest
    if watch.now_us - lying.began_us < ASLEEP_AFTER_US:
        return False
    hour = from_us(watch.now_us, watch.zone).hour
    at_night = hour >= NIGHT_HOURS[0] or hour < NIGHT_HOURS[1]
    if latest.room is Room.BEDROOM:
        return (
            at_night
            or watch.now_us - latest.began_us >= ASLEEP_AFTER_US
            or _is_measured(signals, watch.now_us)
        )
    return _is_measured(signals, watch.now_us) or (
        at_night
        and latest.room not in (Room.BATHROOM, Room.KITCHEN)
        and watch.now_us - latest.began_us >= 3 * ASLEEP_AFTER_US
    )


def _state(watch: HomeWatch, signals: Signals, latest: Silence) -> tuple[State, int]:
    """With the time that its sentence counts from."""
    now_us, stillness = watch.now_us, watch.stillness
    if (
        blind_us := [s.began_us for s in watch.sight.spells if s.end_us == NEVER_US]
        or watch.sight.down_since_us
    ):
        return State.CANNOT_SEE, blind_us if isinstance(blind_us, int) else min(blind_us)
    sure = stillness.sure.latest() or latest
    if any(alert.kind is AlertKind.STILLNESS for alert in stillness.open.values()):
        return State.STILL, sure.began_us
    left_us = stillness.left_us(now_us)
    is_in = (
        left_us is None or _is_present(signals, left_us, now_us) or _is_measured(signals, now_us)
    )
    if left_us and not is_in and now_us - left_us >= OUT_AFTER_US:
        return State.OUT, left_us
    if stillness.open:
        return State.STILL, sure.began_us
    return State.ASLEEP if _is_asleep(watch, signals, latest) else State.UP, latest.began_us


def nothing_seen(open_alerts: tuple[Alert, ...] = ()) -> Present:
    return Present(State.CANNOT_SEE, say("present.nothing"), None, None, None, open_alerts)


def present(watch: HomeWatch, signals: Signals) -> Present:
    stillness = watch.stillness
    if not (latest := stillness.silences[Proof.FIRING].latest()):
        return nothing_seen(watch.open_alerts)
    state, since_us = _state(watch, signals, latest)
    sentence = say(
        f"present.{state}",
        since=moment(since_us, watch.zone),
        ago=lasting(watch.now_us - latest.began_us),
        place=say(f"in.{latest.room}"),
    )
    due_us = stillness.next_due_us(watch.now_us, watch.sight)
    return Present(
        state=state,
        sentence=sentence,
        last_movement=from_us(latest.began_us, watch.zone),
        room=latest.room,
        alert_due=from_us(due_us, watch.zone) if due_us < NEVER_US else None,
        open_alerts=watch.open_alerts,
    )
