"""Slow change, which a rolling baseline would learn as normal.

Each day, a ramp from each of several possible starts is tested against the weeks before that
start, and against a reference that was frozen in the first weeks.
"""

from collections import deque
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from hearthbeat.routine.day import Day
from hearthbeat.routine.markers import Unit
from hearthbeat.routine.stretches import MIN_SEEN_SHARE
from hearthbeat.routine.trail import ROW
from hearthbeat.routine.usual import Usual
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.timeline.arrays import Floats

NEVER = np.inf


class Watched(NamedTuple):
    """`power` evens out the spread. `spread` is that of other homes' days, on that scale."""

    name: str
    unit: Unit
    topic: str  # figures of one topic drift together, and give one alert
    power: float
    spread: float
    least_change: float  # in its unit or, under 1, as a share
    limits: tuple[float, float]  # for a fall and for a rise, in standard errors

    @property
    def worse(self) -> int:
        """The direction that carers look for: 1 for a rise, -1 for a fall."""
        return 1 if self.limits[1] <= self.limits[0] else -1

    def least(self, level: float) -> float:
        return self.least_change * (level if self.least_change < 1 else 1)


WATCHED = (
    Watched("movement", Unit.MINUTES, "movement", 0.5, 0.1, 0.18, (1.5, 3.2)),
    Watched("night_trips", Unit.COUNT, "night", 0.5, 0.25, 1.15, (NEVER, 1.8)),
    Watched("kitchen_minutes", Unit.MINUTES, "movement", 0.5, 0.17, 0.35, (2.8, NEVER)),
    Watched("outing_minutes", Unit.MINUTES, "outings", 0.5, 0.55, 0.6, (2.8, NEVER)),
    Watched("rising", Unit.CLOCK, "sleep", 1, 60, 60, (3, 2.8)),
    Watched("bedtime", Unit.CLOCK, "sleep", 1, 70, 60, (3, 3)),
    Watched("sleep_minutes", Unit.MINUTES, "sleep", 1, 90, 75, (2.8, 3)),
    Watched("night_breathing_rate", Unit.PER_MINUTE, "breathing", 1, 0.7, 2, (2.6, 2.6)),
    Watched("night_heart_rate", Unit.PER_MINUTE, "heart", 1, 2.5, 5, (2.6, 2.6)),
)
POWER, SPREAD, LIMITS = (
    np.array([getattr(w, name) for w in WATCHED]) for name in ("power", "spread", "limits")
)
RAMP_DAYS = np.array([21, 28, 42, 63, 98])
REFERENCE_DAYS, MIN_REFERENCE_DAYS, FROZEN_DAYS, LATELY_DAYS = 56, 12, 28, 9
KEPT_DAYS = RAMP_DAYS[-1] + REFERENCE_DAYS
RAMPS = (1 - np.arange(RAMP_DAYS[-1])[::-1] / RAMP_DAYS[:, None]).clip(0)
BEFORE = np.arange(-REFERENCE_DAYS, 0)[:, None] - RAMP_DAYS  # day × ramp, counted from the end
OTHER_HOMES_DAYS, DAYS_HELD_AT = 10, 1.25
# Days within a week are alike, so its mean varies more than that of seven days drawn at random.
OTHER_HOMES_WEEKS, WEEKLY_EXCESS = 5, 1.5
# Limits are raised by these factors. A short reference errs on the safe side by itself, and a slow
# ramp has more days in which to show.
CAUTION_BY_REFERENCE_DAYS, FROZEN_CAUTION = ((21, 50), (1, 1.3)), 1.5
CAUTION_BY_RAMP = np.where(RAMP_DAYS > 28, 1.25, 1)[:, None]
WORSE_BY = 2  # times the least change, for an open drift to alert again
OVER_AT = 1 / 3  # of the change that was reported
SETTLES_AFTER, SAME_EPISODE_WITHIN = timedelta(weeks=8), timedelta(weeks=3)
NIGHT_HOURS, WAKING_HOURS, MIN_HOURS_AT_HOME = slice(0, 6), slice(7, 23), 6
INDOORS = np.array([room is not Room.ENTRANCE for room in ROOMS])


@dataclass(frozen=True)
class Drift:
    figure: Watched
    since: date
    noticed: date
    before: float
    now: float  # when it was noticed
    lately: float = field(compare=False)

    @property
    def sign(self) -> int:
        return 1 if self.now > self.before else -1

    @property
    def story(self) -> tuple[str, int]:
        """Drifts of one story give one alert. Less sleep comes with any change in its hours."""
        return self.figure.topic, 0 if self.figure.topic == "sleep" else self.sign


def watched_figures(day: Day) -> Floats:
    """Movement is that of a waking day spent at home, so that outings do not pass for a decline."""
    at_home = (day.seen_minutes[-1] - day.away_minutes)[WAKING_HOURS].sum() / 60
    moved = (day.counts if day.is_counted else day.active_minutes)[:-1][INDOORS, WAKING_HOURS].sum()
    night = np.s_[ROW["bathroom_hours" if day.is_counted else "bathroom_visits"], NIGHT_HOURS]
    figures = day.markers | {
        "movement": 16 * moved / at_home if at_home >= MIN_HOURS_AT_HOME else np.nan,
        "night_trips": day.measures[night].sum()
        if day.measured[night].mean() >= MIN_SEEN_SHARE
        else np.nan,
    }
    return np.array([figures[watched.name] for watched in WATCHED], float)


def _evened(figures: Floats) -> Floats:
    return np.where(POWER < 1, np.sqrt(np.abs(figures) + 0.5), figures)


def _reference(days: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Of day × …: the level, a day's spread, that spread as it adds up over weeks, and days."""
    known, median = (
        ~np.isnan(days),
        Usual(days.reshape(len(days), -1)).median.reshape(days.shape[1:]),
    )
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


def _onset(errors: Floats) -> int:
    """Where the step, or the ramp, begins that best fits distances from a reference."""
    since = np.arange(len(errors)) - np.arange(len(errors) - LATELY_DAYS + 1)[:, None] + 1
    shapes = np.vstack([since > 0, since.clip(0)]) * ~np.isnan(errors)
    fits = (shapes @ np.nan_to_num(errors)) ** 2 / (shapes**2).sum(axis=1).clip(1)
    return int(fits.argmax() % len(since))


def _middle(values: Floats, outer: int = 5) -> float:
    """The mean without the highest and the lowest one in `outer`."""
    known = np.sort(values[~np.isnan(values)])
    cut = len(known) // outer
    return float(known[cut : len(known) - cut].mean()) if len(known) else np.nan


class DriftWatch:
    """Takes one home's whole days in order."""

    def __init__(self) -> None:
        self.open: tuple[Drift, ...] = ()
        self._over: dict[tuple[str, int], date] = {}  # when each story's last drift ended
        self._settled: dict[Watched, Drift] = {}
        self._dates: deque[date] = deque(maxlen=int(KEPT_DAYS))
        self._days = np.full((KEPT_DAYS, len(WATCHED)), np.nan)
        self._frozen = np.full((FROZEN_DAYS, len(WATCHED)), np.nan)
        self._since_frozen = np.full(len(WATCHED), -FROZEN_DAYS)

    def _remember(self, day: date, figures: Floats) -> None:
        self._dates.append(day)
        self._days = np.vstack([self._days[1:], figures])
        filling = np.flatnonzero(self._since_frozen < 0)
        self._frozen[self._since_frozen[filling], filling] = figures[filling]
        self._since_frozen += (self._since_frozen >= 0) | ~np.isnan(figures)

    def _standard_errors(self) -> Floats:
        """Reference (recent, frozen) × ramp × figure: how far the last days are from it."""
        values = _evened(self._days)
        recent, spread, error, days = _reference(values[BEFORE])
        is_frozen = self._since_frozen >= RAMP_DAYS[:, None]
        frozen = np.where(is_frozen, np.median(_evened(self._frozen), axis=0), np.nan)
        references, last = np.array([recent, frozen]), values[-RAMPS.shape[1] :]
        reach = DAYS_HELD_AT * spread[:, None]  # so that a few bad days are no drift
        errors = (np.nan_to_num(last) - references[:, :, None]).clip(-reach, reach)
        weights = RAMPS[:, :, None] * ~np.isnan(last)
        total = weights.sum(axis=1)
        weights = weights / np.where(total >= RAMP_DAYS[:, None] / 4, total, np.nan)[:, None]
        variance = (weights**2).sum(axis=1) + 1 / np.array([days, 0 * days + FROZEN_DAYS])
        distances: Floats = np.nan_to_num(
            (weights * errors).sum(axis=2) / error / np.sqrt(variance)
        )
        caution = np.array([np.interp(days, *CAUTION_BY_REFERENCE_DAYS), 0 * days + FROZEN_CAUTION])
        distances /= caution * CAUTION_BY_RAMP
        return distances

    def _lately(self, column: int) -> float:
        values = self._days[:, column]
        return _middle(values[~np.isnan(values)][-LATELY_DAYS:], outer=3)

    def _drift(self, column: int, distances: Floats) -> Drift | None:
        figure, now = WATCHED[column], self._lately(column)
        frozen, ramp = np.unravel_index(np.abs(distances).argmax(), distances.shape)
        before = _middle(self._frozen[:, column] if frozen else self._days[BEFORE[:, ramp], column])
        if not (now - before) * np.sign(distances[frozen, ramp]) >= max(figure.least(before), 1e-9):
            return None
        days = min(RAMP_DAYS[ramp] + LATELY_DAYS, len(self._dates))
        reach = 1.5 * abs(now - before)
        onset = _onset((self._days[-days:, column] - before).clip(-reach, reach))
        return Drift(figure, self._dates[onset - days], self._dates[-1], before, now, now)

    def _refreeze(self, figure: Watched, days_kept: int) -> None:
        self._days[:-days_kept, WATCHED.index(figure)] = np.nan
        self._since_frozen[WATCHED.index(figure)] = -FROZEN_DAYS

    def _follow_up(self, day: date) -> list[Drift]:
        """Ends what is over, and returns what has grown much worse since it was reported."""
        going_on, worse = [], []
        for drift in self.open:
            drift = replace(drift, lately=self._lately(WATCHED.index(drift.figure)))
            if (drift.lately - drift.before) / (drift.now - drift.before) < OVER_AT:
                self._over[drift.story] = day
            elif (drift.lately - drift.now) * drift.sign >= WORSE_BY * drift.figure.least(
                drift.before
            ):
                worse.append(replace(drift, noticed=day, now=drift.lately))
                going_on.append(worse[-1])
            elif day - drift.noticed >= SETTLES_AFTER:
                # It becomes the reference, so that a further change is a new episode.
                self._settled[drift.figure] = drift
                self._refreeze(drift.figure, FROZEN_DAYS)
            else:
                going_on.append(drift)
        self.open = tuple(going_on)
        return worse

    def _is_news(self, drift: Drift) -> bool:
        figure, earlier = drift.figure, self._settled.get(drift.figure)
        if earlier and drift.sign != earlier.sign:
            overshot = (drift.now - earlier.before) * drift.sign >= figure.least(earlier.before)
            if not overshot and drift.sign != figure.worse:  # a recovery
                del self._settled[figure]
                self._refreeze(figure, LATELY_DAYS)
                return False
        just_over = drift.noticed - self._over.get(drift.story, date.min) < SAME_EPISODE_WITHIN
        return not just_over and all(drift.story != known.story for known in self.open)

    def learn(self, day: date, figures: Floats) -> list[Drift]:
        """The drifts that this day's `watched_figures` make plain."""
        self._remember(day, figures)
        noticed = self._follow_up(day)
        if len(self._dates) < MIN_REFERENCE_DAYS + RAMP_DAYS[0]:
            return noticed
        distances = self._standard_errors()
        distances *= (distances <= -LIMITS[:, 0]) | (distances >= LIMITS[:, 1])
        for column in np.flatnonzero(distances.any(axis=(0, 1))).tolist():
            if (drift := self._drift(column, distances[..., column])) and self._is_news(drift):
                self.open += (drift,)
                noticed.append(drift)
        return noticed
