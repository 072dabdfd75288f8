"""One home's days in, in order; out come their verdicts, and the alerts that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from hearthbeat import wording
from hearthbeat.activities.episodes import Episode
from hearthbeat.detectors.base import Finding
from hearthbeat.detectors.methods import detector_for
from hearthbeat.models import Models, shipped_verdict
from hearthbeat.options import Method, Sensitivity
from hearthbeat.routine.day import Day
from hearthbeat.routine.drift import Drift, DriftWatch, watched_figures
from hearthbeat.sources.home import Home
from hearthbeat.timeline.frame import Frame
from hearthbeat.verdict.decide import Status, Verdict, decide, limits_for
from hearthbeat.verdict.slow_change import describe_drift
from hearthbeat.watch.alerts import Alert, AlertKind

SAME_CASE_WITHIN = timedelta(days=2)


@dataclass(frozen=True)
class JudgedDay:
    """`episodes` run from noon to noon, so that a night is never split between two frames."""

    day: Day
    verdict: Verdict
    episodes: Sequence[Episode]
    alerts: list[Alert]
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
        self._home, self._method, self._limits = home, method, limits_for(method, sensitivity)
        self._model = (models and models.verdict) or shipped_verdict()
        self._case: date | None = None
        self._last_unusual: Day | None = None
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._detector = detector_for(self._method, self._home, self._model)
        self._drift = DriftWatch()

    def weigh(self, day: Day) -> tuple[Finding | None, Verdict]:
        """Changes nothing, so it can be asked what it would have made of another day."""
        plans = self._home.plans
        finding = self._detector.score(replace(day, planned_visits=plans.visits_on(day.date)))
        return finding, decide(day, finding, self._limits, plans)

    def _opens_case(self, day: Day) -> bool:
        """A run is one case, but a day without any movement is news even within one."""
        last, self._last_unusual = self._last_unusual, day
        if last and day.date - last.date <= SAME_CASE_WITHIN:
            return day.is_lifeless and not last.is_lifeless
        self._case = day.date
        return True

    def take(self, day: Day, episodes: Sequence[Episode], alerts: Sequence[Alert]) -> JudgedDay:
        if starts_afresh := day.date in self._home.plans.new_normal:
            self._start_afresh()
        (finding, verdict), messages = self.weigh(day), []
        unusual = verdict.status is Status.UNUSUAL
        if unusual and self._opens_case(day):
            name, reasons = wording.day_name(day.date), " ".join(verdict.reasons)
            key = "alert.provisional" if verdict.provisional else "alert.unusual-day"
            messages.append((AlertKind.UNUSUAL_DAY, wording.say(key, day=name, reasons=reasons)))
        if learned := day.teaches and not self._home.plans.sets_apart(day.date):
            self._detector.learn(day, finding)
            noticed = self._drift.learn(day.date, watched_figures(day))
            messages += [(AlertKind.DRIFT, describe_drift(drift)) for drift in noticed]
        due_us = Frame.of(day.date, ZoneInfo(self._home.timezone)).end_us if messages else 0
        return JudgedDay(
            day=day,
            verdict=verdict,
            episodes=episodes,
            alerts=[*alerts, *(Alert(due_us, *message) for message in messages)],
            case=self._case if unusual else None,
            learned=learned,
            starts_afresh=starts_afresh,
            drifts=self._drift.open,
        )
