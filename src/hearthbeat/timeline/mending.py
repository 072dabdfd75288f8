"""What a sensor's way of reporting hides, put back for the judging of a day.

Both repairs need the row that ends a stretch, so the watch, which may not look ahead, has neither.
"""

from dataclasses import replace

import numpy as np

from hearthbeat.arrays import Ints
from hearthbeat.sources.home import VITAL_KINDS, Kind
from hearthbeat.timeline.frame import HOUR_US, MINUTE_US, Frame
from hearthbeat.timeline.signals import Rows, Signals, Steps

LONGEST_BLINK_US = 3 * MINUTE_US
LONGEST_HELD_US = 2 * HOUR_US  # beyond that it is stuck, or a radar
TIMEOUT_QUANTILE = 0.1


def _without_blinks(steps: Steps, frame: Frame) -> Steps:
    """A sensor that was unavailable only for a moment saw as good as everything."""
    first, last = steps.times_us.searchsorted((frame.start_us, frame.end_us))
    lost = np.flatnonzero(np.isnan(steps.values[first : max(last - 1, 0)])) + first
    blinks = lost[steps.times_us[lost + 1] - steps.times_us[lost] <= LONGEST_BLINK_US]
    if not len(blinks):
        return steps
    values = steps.values.copy()
    values[blinks] = values[blinks + 1]
    return Steps(steps.times_us, values)


def _hidden_firings(rows: Rows) -> Ints:
    """A motion sensor stays on until its timeout has passed without movement. So it fires once for
    half an hour's cooking, where a quick one fires hundreds of times. Its shortest times on show
    the timeout, and each minute that it stayed on beyond that had movement.
    """
    known = ~np.isnan(rows.values)
    times_us, is_on = rows.times_us[known], rows.values[known] > 0
    began = np.flatnonzero(is_on[1:] & ~is_on[:-1]) + 1
    offs = np.flatnonzero(~is_on)
    began = began[began < offs.max(initial=0)]
    ended = offs[offs.searchsorted(began)]
    # In a log of firings, `on` follows `on` with no `off` between.
    firings = np.cumsum(rows.fired[known])
    is_held = firings[ended] - firings[began - 1] == 1
    starts_us, lengths_us = times_us[began[is_held]], (times_us[ended] - times_us[began])[is_held]
    if not len(starts_us):
        return np.empty(0, np.int64)
    moving_us = lengths_us - np.quantile(lengths_us, TIMEOUT_QUANTILE, method="lower")
    minutes = np.where(lengths_us <= LONGEST_HELD_US, moving_us // MINUTE_US, 0).clip(0)
    into = np.arange(minutes.sum()) - np.repeat(minutes.cumsum() - minutes, minutes) + 1
    hidden_us: Ints = np.repeat(starts_us, minutes) + into * MINUTE_US
    return hidden_us


def mended(signals: Signals, frame: Frame) -> Signals:
    """Good only within the frame."""
    sensors, span = signals.home.sensors, (frame.start_us, frame.end_us)
    steps = {
        number: own if sensors[number].kind in VITAL_KINDS else _without_blinks(own, frame)
        for number, own in signals.steps.items()
    }
    parts = [signals.activity(*span)]
    for number in steps:
        rows = signals.rows[number].between(*span)
        if sensors[number].kind is Kind.MOTION and not rows.values.all():
            hidden_us = _hidden_firings(rows)
            hidden_us = hidden_us[~np.isnan(steps[number].at(hidden_us))]  # as when it is faulty
            parts.append((hidden_us, np.full(len(hidden_us), number)))
    times_us, numbers = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(times_us, kind="stable")
    return replace(
        signals, activity_us=times_us[order], activity_sensor=numbers[order], steps=steps
    )
