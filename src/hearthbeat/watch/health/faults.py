"""The ways in which a sensor fails, and how each shows in its record."""

from enum import StrEnum

from hearthbeat.sources.home import ACTIVITY_KINDS, MOVEMENT_KINDS, Kind
from hearthbeat.timeline.frame import HOUR_US
from hearthbeat.watch.health.record import ROUND_HOURS, ROUNDS_A_DAY, Record

DOWN_FOR_US = 3 * HOUR_US
FLAPS_A_DAY, FLAPS_WHEN_MENDED = 10, 2
CHATTERING_FIRINGS, CHATTERING_TIMES_USUAL, CHATTERING_SHARE = 600, 4, 0.97
STUCK_FOR_US, STUCK_LIVELY_HOURS = 18 * HOUR_US, 4
ROUNDS_TO_KNOW, DOUBTFUL_ROUNDS = 8, 16
SILENT_HOURS, SILENT_DOOR_HOURS, FLAT_HOURS = 20, 30, 6


class Fault(StrEnum):
    FLAPPING = "flapping"
    UNAVAILABLE = "unavailable"
    LOST = "lost"  # its heartbeat has stopped
    CHATTERING = "chattering"
    STUCK = "stuck"
    SILENT = "silent"
    FLAT = "flat"  # silent, after its battery was low
    REPLACED = "replaced"


def silent_after_hours(record: Record, kind: Kind) -> float:
    """A door may simply not be used, and a short history shows few of a sensor's quiet days."""
    longest = max(record.quiet_before, default=0)
    doubt = 1 + DOUBTFUL_ROUNDS / max(record.rounds_fired, 1)
    if kind in MOVEMENT_KINDS:
        return max(SILENT_HOURS * doubt, 1.5 * longest)
    return max(SILENT_DOOR_HOURS * doubt, 2 * longest)


def chatters(record: Record) -> bool:
    if len(record.busy_shares) > 1 and min(record.busy_shares) >= CHATTERING_SHARE:
        return True
    if record.firings[-1] < CHATTERING_FIRINGS or len(record.firings) < 7 * ROUNDS_A_DAY:
        return False
    # The round before may hold its start.
    return record.firings[-1] > CHATTERING_TIMES_USUAL * max(list(record.firings)[:-2])


def _is_lost(record: Record, now_us: int) -> bool:
    return now_us - record.pulse.heard_us > max(record.pulse.patience_us, DOWN_FOR_US)


def diagnose(record: Record, kind: Kind, now_us: int, is_doubted: bool) -> Fault | None:
    """`is_doubted` where its battery is low, or a fault has been confirmed."""
    if chatters(record):
        return Fault.CHATTERING
    if sum(list(record.dropouts)[-ROUNDS_A_DAY:]) >= FLAPS_A_DAY:
        return Fault.FLAPPING
    if record.is_unavailable:
        return Fault.UNAVAILABLE if now_us - record.state_us >= DOWN_FOR_US else None
    if _is_lost(record, now_us):
        return Fault.LOST
    if kind not in ACTIVITY_KINDS:
        return None
    if record.is_on:  # a radar over a bed, or an inner door left open, may rightly be
        held = now_us - (record.fired_us or record.state_us) >= STUCK_FOR_US
        stuck = kind in MOVEMENT_KINDS and held and record.quiet_hours >= STUCK_LIVELY_HOURS
        return Fault.STUCK if stuck else None
    if record.rounds_fired < ROUNDS_TO_KNOW:
        return None
    if is_doubted and record.quiet_hours > max(record.quiet_before, default=0) + FLAT_HOURS:
        return Fault.FLAT
    return Fault.SILENT if record.quiet_hours >= silent_after_hours(record, kind) else None


def began_us(fault: Fault, record: Record, now_us: int) -> int:
    match fault:
        case Fault.FLAPPING:
            return now_us - 24 * HOUR_US
        case Fault.UNAVAILABLE:
            return record.state_us
        case Fault.LOST:
            return record.pulse.heard_us
        case Fault.CHATTERING:
            rounds = sum(share >= CHATTERING_SHARE for share in record.busy_shares) or 1
            return now_us - rounds * ROUND_HOURS * HOUR_US
    return record.fired_us or record.state_us


def is_mended(fault: Fault, record: Record, now_us: int) -> bool:
    match fault:
        case Fault.FLAPPING:
            return sum(record.dropouts) <= FLAPS_WHEN_MENDED and not record.is_unavailable
        case Fault.UNAVAILABLE | Fault.LOST:
            return not (record.is_unavailable or _is_lost(record, now_us))
        case Fault.CHATTERING:
            return record.busy_shares[-1] < 0.6 and record.firings[-1] < CHATTERING_FIRINGS / 2
        case Fault.STUCK if record.state == 0:
            return True
    return record.firings[-1] > 0
