"""A run of unusual days is one case, with one alert."""

from dataclasses import dataclass, field
from datetime import date, timedelta

from hearthbeat.routine.day import Day
from hearthbeat.verdict.decide import Status, Verdict
from hearthbeat.verdict.ranking import story_of

SAME_CASE_WITHIN = timedelta(days=2)
LIFELESS = "lifeless"


@dataclass
class Cases:
    """Takes one home's days in order. `began` is the first day of the latest case."""

    began: date | None = None
    _last: date = date.min
    _stories: set[str] = field(default_factory=set)

    def opened_by(self, day: Day, verdict: Verdict) -> bool:
        """A day whose first reason is new is a case of its own, as is one without movement."""
        if verdict.status is not Status.UNUSUAL:
            if day.teaches:
                self._stories.discard(LIFELESS)
            return False
        stories = [LIFELESS, "less"] if day.is_lifeless else list(map(story_of, verdict.told))
        is_new = day.date - self._last > SAME_CASE_WITHIN or not self._stories.issuperset(
            stories[:1]
        )
        if is_new:
            self.began, self._stories = day.date, set()
        self._last = day.date
        self._stories = (self._stories - {LIFELESS}) | set(stories)
        return is_new
