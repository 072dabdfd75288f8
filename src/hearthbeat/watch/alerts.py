"""What would be sent to a carer."""

from enum import StrEnum
from typing import NamedTuple


class AlertKind(StrEnum):
    STILLNESS = "stillness"
    NOT_BACK = "not-back"
    UNUSUAL_DAY = "unusual-day"
    DRIFT = "drift"
    SENSOR = "sensor"


class Alert(NamedTuple):
    time_us: int
    kind: AlertKind
    message: str
