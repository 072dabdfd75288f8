"""What would be sent, and to whom."""

from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hearthbeat import wording
from hearthbeat.timeline.frame import MINUTE_US, from_us


class AlertKind(StrEnum):
    STILLNESS = "stillness"
    NIGHT_EXIT = "night-exit"
    NOT_BACK = "not-back"
    BATHROOM = "bathroom"
    DOOR_OPEN = "door-open"
    VITALS = "vitals"
    UNUSUAL_DAY = "unusual-day"
    DRIFT = "drift"
    SENSOR = "sensor"
    OUTAGE = "outage"


MORNING_KINDS = (AlertKind.UNUSUAL_DAY, AlertKind.DRIFT)  # which follow from a day's verdict


class Audience(StrEnum):
    CARER = "carer"
    TECHNICIAN = "technician"  # whoever fixes things
    BOTH = "both"


class Alert(NamedTuple):
    time_us: int
    kind: AlertKind
    message: str
    audience: Audience = Audience.CARER


class AllClear(NamedTuple):
    time_us: int
    alert: Alert
    message: str


Notice = Alert | AllClear


def in_order(notices: list[Notice]) -> list[Notice]:
    """By time, and in the same order however the events were cut up."""
    return sorted(notices, key=lambda n: (n.time_us, isinstance(n, Alert), n.message))


def moment(time_us: int, zone: ZoneInfo) -> str:
    return wording.moment(from_us(time_us, zone))


def lasting(length_us: float) -> str:
    return wording.duration(length_us / MINUTE_US)
