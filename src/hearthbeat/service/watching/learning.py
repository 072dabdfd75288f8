"""What a home's watch has learned, and carrying that on through its stored events."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

from hearthbeat.judge import JudgedDay
from hearthbeat.models import Models, shipped_general, shipped_stillness, shipped_verdict
from hearthbeat.monitor import Monitor
from hearthbeat.options import Sensitivity
from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.store import events, schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.gaps import gaps_from
from hearthbeat.service.store.homes import described, home_numbered
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.watching.checkpoints import KEPT, Checkpoints
from hearthbeat.service.watching.marking import Fittings, Marker
from hearthbeat.service.watching.shared import NOTHING_HEARD, outages_of, with_heard
from hearthbeat.sources.home import ACTIVITY_KINDS
from hearthbeat.timeline.frame import DAY_US, MINUTE_US, NEVER_US, from_us
from hearthbeat.watch.outages import Hearing, Outage

LAG_US = 10 * SECOND_US  # an event that is on its way is then seldom late
SOURCE_MAY_RETURN_US = 2 * MINUTE_US


@dataclass(frozen=True)
class Stretch:
    """What the store holds of a home for some span of time."""

    stored: events.Stored
    gaps: Sequence[Row]
    outages: Sequence[Outage]

    @classmethod
    def read(cls, records: Records, home: int, span: range, gaps: Sequence[Row]) -> "Stretch":
        stored = events.stored_events(records, home, span.start, span.stop)
        return cls(stored, gaps, outages_of(records, home, span))


@dataclass
class Learned:
    """From all that came before `until_us`."""

    monitor: Monitor
    until_us: int = 0
    marker: Marker = field(default_factory=Marker)
    hearing: Hearing = NOTHING_HEARD

    def take(self, fittings: Fittings, stretch: Stretch, until_us: int) -> list[JudgedDay]:
        """The part of the stretch that lies between what was learned and `until_us`."""
        home, span, self.until_us = fittings.home, range(self.until_us, until_us), until_us
        marked = self.marker.mark(stretch.stored, fittings, stretch.gaps, span)
        if not home.names(ACTIVITY_KINDS):
            return []
        self.hearing = with_heard(self.hearing, home, marked, until_us)
        return self.monitor.feed(marked, from_us(until_us, ZoneInfo("UTC")), stretch.outages)


@dataclass(frozen=True)
class Teaching:
    """The models that every home is watched with, and their version."""

    models: Models
    version: str

    @property
    def shared(self) -> list[object]:
        own = self.models
        shipped = shipped_general(), shipped_verdict(), shipped_stillness()
        return [*shipped, *filter(None, (own.general, own.verdict, own.stillness)), *own.own]


class Learner:
    """For a home as it was described at one `revision`."""

    def __init__(self, records: Records, folder: Path, teaching: Teaching, home: Row) -> None:
        sensors = records.all(schema.sensors, home=home.id)
        own = self.fittings = Fittings(described(records, home, sensors), sensors)
        self.revision, self._models = home.revision, teaching.models
        self._sensitivity = Sensitivity(home.sensitivity)
        under = teaching.version, home.sensitivity, own.home, own.facts
        self.checkpoints = Checkpoints(folder / str(home.id), teaching.shared, *under)

    def last_saved(self) -> Learned:
        if isinstance(saved := self.checkpoints.newest(), Learned):
            return saved
        home = self.fittings.home
        return Learned(Monitor(home, sensitivity=self._sensitivity, models=self._models))


def known_until_us(home: Row, gaps: Sequence[Row], now_us: int) -> int:
    """The time up to which all of its events should have come."""
    heard_us: int = (home.last_event_us or 0) + 1
    if home.live_us is None:
        return heard_us
    known_us = max(min(heard_us, now_us + 1), now_us - LAG_US)
    fresh = (g.start_us for g in gaps if 0 <= now_us - g.noticed_us < SOURCE_MAY_RETURN_US)
    return min(known_us, min(fresh, default=NEVER_US))


def unsettled_days(store: Store, teaching: Teaching, number: int) -> list[JudgedDay]:
    """Today, and yesterday until its night is over, whichever process watches the home."""
    with store.reading() as records:
        learner = Learner(
            records, store.checkpoints, teaching, home := home_numbered(records, number)
        )
        learned = learner.last_saved()
        gaps = gaps_from(records, number, learned.until_us)
        span = range(learned.until_us, known_until_us(home, gaps, records.now_us))
        first_us = span.start or events.next_event_us(records, number, 0) or 0
        if span.stop - first_us > KEPT * DAY_US:  # it is being caught up with
            return []
        stretch = Stretch.read(records, number, span, gaps)
    judged = learned.take(learner.fittings, stretch, span.stop) if span else []
    return judged + learned.monitor.preview()
