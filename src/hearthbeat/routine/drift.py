"""Slow change, which a rolling baseline would learn as normal, as episodes that begin and end."""

from collections import deque
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.routine.ramps import (
    BEFORE,
    FROZEN_DAYS,
    KEPT_DAYS,
    MIN_REFERENCE_DAYS,
    RAMP_DAYS,
    ramp_distances,
)
from hearthbeat.routine.watched import WATCHED, Watched

LATELY_DAYS = 12
WORSE_BY = 2  # times the least change, for an open drift to alert again
OVER_AT = 1 / 3  # of the change that was reported
SETTLES_AFTER, SAME_EPISODE_WITHIN = timedelta(weeks=8), timedelta(weeks=3)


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
            further = (drift.lately - drift.now) * drift.sign
            if (drift.lately - drift.before) / (drift.now - drift.before) < OVER_AT:
                self._over[drift.story] = day
            elif further >= WORSE_BY * drift.figure.least(drift.before):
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
        distances = ramp_distances(self._days, self._frozen, self._since_frozen)
        for column in np.flatnonzero(distances.any(axis=(0, 1))).tolist():
            if (drift := self._drift(column, distances[..., column])) and self._is_news(drift):
                self.open += (drift,)
                noticed.append(drift)
        return noticed
