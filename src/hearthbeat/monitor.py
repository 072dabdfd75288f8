"""One home's whole path, a day at a time. A history is the same steps, given many days at once."""

from copy import deepcopy
from datetime import datetime

import polars as pl

from hearthbeat.judge import Judge, JudgedDay
from hearthbeat.models import Models
from hearthbeat.observer import Observer
from hearthbeat.options import EpisodeSource, Method, Sensitivity
from hearthbeat.sources.home import Home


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

    def feed(self, events: pl.DataFrame, until: datetime | None = None) -> list[JudgedDay]:
        """Take in the events since the last call; return the days that nothing later can change.

        `until` says that the source was listening up to then. It defaults to the last event.
        """
        seen = self.observer.feed(events, until)
        return [self._judge.take(s.day, s.episodes, s.alerts) for s in seen]

    def preview(self) -> list[JudgedDay]:
        """The days begun but not yet settled, as they look so far. Changes nothing."""
        judge = deepcopy(self._judge)
        return [judge.take(s.day, s.episodes, s.alerts) for s in self.observer.preview()]
