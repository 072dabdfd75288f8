"""The test for slow change.

A ramp from each of several possible starts is tested against the weeks before that start, and
against a reference that was frozen in the first weeks.
"""

import numpy as np

from hearthbeat.arrays import Floats, Ints
from hearthbeat.routine.usual import Usual
from hearthbeat.routine.watched import WATCHED

POWER, SPREAD, LIMITS = (
    np.array([getattr(w, name) for w in WATCHED]) for name in ("power", "spread", "limits")
)
RAMP_DAYS = np.array([21, 28, 42, 63, 98])
REFERENCE_DAYS, MIN_REFERENCE_DAYS, FROZEN_DAYS = 56, 12, 28
KEPT_DAYS = RAMP_DAYS[-1] + REFERENCE_DAYS
RAMPS = (1 - np.arange(RAMP_DAYS[-1])[::-1] / RAMP_DAYS[:, None]).clip(0)
BEFORE = np.arange(-REFERENCE_DAYS, 0)[:, None] - RAMP_DAYS  # day × ramp, counted from the end
OTHER_HOMES_DAYS, DAYS_HELD_AT = 10, 1.25
# Days within a week are alike, so its mean varies more than that of seven days drawn at random.
OTHER_HOMES_WEEKS, WEEKLY_EXCESS = 5, 1.5
# Limits are raised by these factors. A short reference errs on the safe side by itself, and a slow
# ramp has more days in which to show.
CAUTION_BY_REFERENCE_DAYS, FROZEN_CAUTION = ((21, 50), (1, 1.3)), 1.8
CAUTION_BY_RAMP = np.where(RAMP_DAYS > 28, 1.6, 1)[:, None]


def _evened(figures: Floats) -> Floats:
    return np.where(POWER < 1, np.sqrt(np.abs(figures) + 0.5), figures)


def _reference(days: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Of day × …: the level, a day's spread, that spread as it adds up over weeks, and days."""
    known = ~np.isnan(days)
    median = Usual(days.reshape(len(days), -1)).median.reshape(days.shape[1:])
    count, errors = known.sum(axis=0).clip(1), np.nan_to_num(days - median)
    elsewhere = SPREAD * np.where(POWER < 1, median, 1)
    spread = (1.25 * np.abs(errors).sum(axis=0) + OTHER_HOMES_DAYS * elsewhere) / (
        count + OTHER_HOMES_DAYS
    )
    errors = errors.clip(-2 * spread, 2 * spread)
    shift = errors.sum(axis=0) / count
    weeks = ((errors - shift) * known).reshape(-1, 7, *median.shape).sum(axis=1)
    weekly = (weeks**2).sum(axis=0) / 7 + OTHER_HOMES_WEEKS * WEEKLY_EXCESS * spread**2
    error = np.sqrt(weekly / (count / 7 - 1 + OTHER_HOMES_WEEKS))
    return np.where(count >= MIN_REFERENCE_DAYS, median + shift, np.nan), spread, error, count


def ramp_distances(days: Floats, frozen_days: Floats, since_frozen: Ints) -> Floats:
    """Reference (recent, frozen) × ramp × figure: standard errors from it, or 0 within limits."""
    values = _evened(days)
    recent, spread, error, count = _reference(values[BEFORE])
    is_frozen = since_frozen >= RAMP_DAYS[:, None]
    frozen = np.where(is_frozen, np.median(_evened(frozen_days), axis=0), np.nan)
    references, last = np.array([recent, frozen]), values[-RAMPS.shape[1] :]
    reach = DAYS_HELD_AT * spread[:, None]  # so that a few bad days are no drift
    errors = (np.nan_to_num(last) - references[:, :, None]).clip(-reach, reach)
    weights = RAMPS[:, :, None] * ~np.isnan(last)
    total = weights.sum(axis=1)
    weights = weights / np.where(total >= RAMP_DAYS[:, None] / 4, total, np.nan)[:, None]
    variance = (weights**2).sum(axis=1) + 1 / np.array([count, 0 * count + FROZEN_DAYS])
    distances: Floats = np.nan_to_num((weights * errors).sum(axis=2) / error / np.sqrt(variance))
    caution = np.array([np.interp(count, *CAUTION_BY_REFERENCE_DAYS), 0 * count + FROZEN_CAUTION])
    distances /= caution * CAUTION_BY_RAMP
    distances *= (distances <= -LIMITS[:, 0]) | (distances >= LIMITS[:, 1])
    return distances
