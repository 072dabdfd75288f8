"""One home's whole path, a day at a time. A history is the same steps, given many days at once."""

from collections.abc import Sequence
from datetime import datetime

import polars as pl

from hearthbeat.judge import Judge, JudgedDay
from hearthbeat.models import Models
from hearthbeat.observer import Observer, copied
from hearthbeat.options import EpisodeSource, Method, Sensitivity
from hearthbeat.sources.home import Home
from hearthbeat.sources.log import Log
from hearthbeat.watch.alerts import MORNING_KINDS, Alert, AllClear
from hearthbeat.watch.outages import Outage
from hearthbeat.watch.present import Present


class Monitor:
    """All that has been learned of one home. Its size does not grow with the history."""

    def __init__(
        self,
        home: Home,
        *,
        method: Method = Method.DEFAULT,
        sensitivity: Sensitivity = Sensitivity.NORMAL,
        episodes: EpisodeSource = EpisodeSource.MODEL,
        models: Models | None = None,
    ) -> None:
        self.home = home
        self.observer = Observer(home, sensitivity=sensitivity, episodes=episodes, models=models)
        self._judge = Judge(home, method=method, sensitivity=sensitivity, models=models)
        self.alerts: list[Alert] = []  # those that the latest `feed` raised
        self.all_clears: list[AllClear] = []

    def feed(
        self,
        events: pl.DataFrame | Log,
        until: datetime | None = None,
        outages: Sequence[Outage] = (),
    ) -> list[JudgedDay]:
        """Take in the events since the last call; return the days that nothing later can change.

        `until` says that the source was listening up to then. It defaults to the last event.
        `outages` are those that `shared_outages` has found for this home so far.
        """
        seen, raised = self.observer.feed(events, until, outages), self.observer.raised
        judged = [self._judge.take(s.day, s.episodes, s.notices) for s in seen]
        morning = (a for day in judged for a in day.alerts if a.kind in MORNING_KINDS)
        self.alerts = sorted([*(n for n in raised if isinstance(n, Alert)), *morning])
        self.all_clears = [notice for notice in raised if isinstance(notice, AllClear)]
        return judged

    def preview(self) -> list[JudgedDay]:
        """The days begun but not yet settled, as they look so far. Changes nothing."""
        judge = copied(self._judge)
        return [judge.take(s.day, s.episodes, s.notices) for s in self.observer.preview()]

    def present(self) -> Present:
        """How things stand at the time that was last fed. Changes nothing."""
        return self.observer.present()
