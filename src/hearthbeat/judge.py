"""One home's days in, in order; out come their verdicts, and the alerts that follow from them."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from statistics import median
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat import wording
from hearthbeat.activities.episodes import Episode
from hearthbeat.arrays import Floats
from hearthbeat.detectors.base import Finding
from hearthbeat.detectors.methods import recipe_for
from hearthbeat.models import Models, shipped_verdict
from hearthbeat.options import Method, Sensitivity
from hearthbeat.routine.day import Day
from hearthbeat.routine.drift import Drift, DriftWatch
from hearthbeat.routine.watched import watched_figures
from hearthbeat.sources.home import Home, Room
from hearthbeat.sources.plans import Period
from hearthbeat.timeline.frame import HOUR, Frame
from hearthbeat.verdict.cases import Cases
from hearthbeat.verdict.decide import Declared, Status, Verdict, decide
from hearthbeat.verdict.slow_change import describe_drift
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Notice

LEVEL_DAYS = 28
LIVED_IN_MINUTES = 60


@dataclass(frozen=True)
class JudgedDay:
    """`episodes` run from noon to noon, so that a night is never split between two frames."""

    day: Day
    verdict: Verdict
    episodes: Sequence[Episode]
    alerts: list[Alert]
    all_clears: list[AllClear]
    case: date | None  # for an unusual day, the first of its run
    learned: bool  # it became part of the routine
    starts_afresh: bool  # earlier days no longer count
    drifts: tuple[Drift, ...]  # those not yet over


def routine_days(judged: Sequence[JudgedDay]) -> list[Day]:
    """Those that were learned from, since the last fresh start."""
    first = max((n for n, item in enumerate(judged) if item.starts_afresh), default=0)
    return [item.day for item in judged[first:] if item.learned]


class Judge:
    def __init__(
        self,
        home: Home,
        *,
        method: Method = Method.DEFAULT,
        sensitivity: Sensitivity = Sensitivity.NORMAL,
        models: Models | None = None,
    ) -> None:
        self._home, self._method, self._limits = (
            home,
            method,
            recipe_for(method).limits(sensitivity),
        )
        self._model = (models and models.verdict) or shipped_verdict()
        self._cases = Cases()
        self._movement: deque[float] = deque(maxlen=LEVEL_DAYS)  # which a fresh start keeps
        self._by_room: deque[Floats] = deque(maxlen=LEVEL_DAYS)  # of days with every room seen
        self._back_from: set[Period] = set()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._detector = recipe_for(self._method).detector(self._home, self._model)
        self._drift = DriftWatch()

    def _in_context(self, day: Day) -> Day:
        """A declared visit counts only if the entrance was used, where that can be seen."""
        used = day.counts[Room.ENTRANCE.row]
        visits = tuple(
            (start, end)
            for start, end in self._home.plans.visits_on(day.date)
            if not day.sees_entrance or used[max(start // HOUR - 1, 0) : end // HOUR + 1].any()
        )
        level = median(self._movement) if self._movement else 0
        lost_share = 0.0
        if day.lost_rooms:
            by_room = np.sum(self._by_room, axis=0)
            lost_share = by_room[list(day.lost_rooms)].sum() / by_room.sum() if by_room.any() else 1
        return replace(day, planned_visits=visits, usual_movement=level, lost_share=lost_share)

    def _declared(self, day: Day) -> Declared | None:
        plans = self._home.plans
        if any(period.covers(day.date) and period not in self._back_from for period in plans.away):
            return Declared.AWAY
        return Declared.EXPECTED if plans.is_expected(day.date) else None

    def _notice_return(self, day: Day) -> None:
        """A whole day lived at home ends a declared absence: it was cut short, or mistyped."""
        if day.teaches and day.daytime_movement >= LIVED_IN_MINUTES:
            self._back_from |= {p for p in self._home.plans.away if p.first < day.date < p.last}

    def weigh(self, day: Day) -> tuple[Finding | None, Verdict]:
        """Changes nothing, so it can be asked what it would have made of another day."""
        return self._decided(self._in_context(day))

    def _decided(self, day: Day) -> tuple[Finding | None, Verdict]:
        finding = self._detector.score(day)
        return finding, decide(day, finding, self._limits, self._declared(day))

    def take(self, day: Day, episodes: Sequence[Episode], notices: Sequence[Notice]) -> JudgedDay:
        if starts_afresh := day.date in self._home.plans.new_normal:
            self._start_afresh()
        self._notice_return(day := self._in_context(day))
        (finding, verdict), messages = self._decided(day), []
        unusual = verdict.status is Status.UNUSUAL
        if self._cases.opened_by(day, verdict):
            name, reasons = wording.day_name(day.date), " ".join(verdict.reasons)
            key = "alert.provisional" if verdict.provisional else "alert.unusual-day"
            messages.append((AlertKind.UNUSUAL_DAY, wording.say(key, day=name, reasons=reasons)))
        is_kept_out = self._declared(day) or day.date in self._home.plans.not_learned
        if learned := day.teaches and not is_kept_out:
            self._detector.learn(day, finding)
            self._movement.append(day.daytime_movement)
            self._by_room += [] if day.lost_rooms else [day.indoor_movement]
        if learned and not unusual:  # a sudden change is a case, and no drift until it is learned
            noticed = self._drift.learn(day.date, watched_figures(day))
            messages += [(AlertKind.DRIFT, describe_drift(drift)) for drift in noticed]
        due_us = Frame.of(day.date, ZoneInfo(self._home.timezone)).end_us if messages else 0
        alerts = [notice for notice in notices if isinstance(notice, Alert)]
        return JudgedDay(
            day=day,
            verdict=verdict,
            episodes=episodes,
            alerts=[*alerts, *(Alert(due_us, *message) for message in messages)],
            all_clears=[notice for notice in notices if isinstance(notice, AllClear)],
            case=self._cases.began if unusual else None,
            learned=learned,
            starts_afresh=starts_afresh,
            drifts=self._drift.open,
        )
