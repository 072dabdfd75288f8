"""A connection that we keep to a home's source, and what happens when it breaks."""

import logging
import ssl
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event, Thread

from hearthbeat.errors import NotFoundError, StoreError
from hearthbeat.service.delivery import problems
from hearthbeat.service.store import gaps, schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.heard import Heard, Meaning
from hearthbeat.service.store.leases import leased
from hearthbeat.service.store.records import Records, Row
from hearthbeat.timeline.frame import MINUTE_US
from hearthbeat.wording import say

BEAT_US = 10 * MINUTE_US
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.5, 20
log = logging.getLogger(__name__)


class LinkError(Exception):
    """In the catalogue's words, so without any secret."""

    def __init__(self, why: str, **told: object) -> None:
        super().__init__(say(f"problem.{why}", **told))


def in_words(error: Exception) -> str:
    if not isinstance(error, LinkError):
        is_untrusted = isinstance(error, ssl.SSLCertVerificationError)
        error = LinkError("certificate" if is_untrusted else "unreachable")
    return str(error)


def beats(hub: str, start_us: int, end_us: int) -> list[Heard]:
    """At round times, so that the same stretch always gives the same events."""
    times_us = range(-(-start_us // BEAT_US) * BEAT_US, end_us + 1, BEAT_US)
    return [Heard(time_us, hub, "on", Meaning.STATE) for time_us in times_us]


@dataclass(frozen=True)
class Surroundings:
    store: Store
    wake: Callable[[], None]
    server: int


class Link(Thread, ABC):
    def __init__(self, row: Row, around: Surroundings) -> None:
        super().__init__(name=f"{row.source} {row.home}", daemon=True)
        self.row, self.around, self.store = row, around, around.store
        self.home, self.source, self.memory = row.home, Source(row.source), dict(row.memory)
        self.stopping, self.is_connected = Event(), False
        self.heard_us = self.store.clock.now_us()

    @abstractmethod
    def listen(self) -> None:
        """Until `stopping`, or an error."""

    def remember(self, records: Records, **memory: object) -> None:
        self.memory |= memory
        records.change(schema.links, self.row.id, memory=self.memory)

    def advise(
        self, records: Records, what: str, is_needed: bool, after_us: int = 0, **told: object
    ) -> None:
        subject = f"{self.source} {what}"
        if is_needed:
            message = say(f"problem.{what}", **told)
            problems.report(records, subject, self.home, message, after_us=after_us)
        else:
            problems.mended(records, subject, self.home)

    def connected(self, records: Records) -> None:
        problems.mended(records, self.source, self.home)
        records.change(schema.links, self.row.id, is_connected=True)
        self.is_connected = True

    def _lost(self, error: Exception) -> None:
        message = say("problem.link", source=say(f"problem.{self.source}"), why=in_words(error))
        with self.store.writing() as records:
            leased(records, self.home, self.around.server)
            if records.last(schema.links, id=self.row.id):
                records.change(schema.links, self.row.id, is_connected=False)
                gaps.lose(records, self.home, self.source, self.heard_us)
                problems.report(
                    records, self.source, self.home, message, after_us=problems.LASTING_US
                )

    def run(self) -> None:
        wait = FIRST_WAIT_SECONDS
        while not self.stopping.is_set():
            try:
                try:
                    with self.store.writing() as records:
                        leased(records, self.home, self.around.server)
                    self.listen()
                except (StoreError, NotFoundError):
                    raise
                except Exception as error:
                    if not isinstance(error, LinkError | OSError):
                        log.error("%s raised %s.", self.name, type(error).__name__)
                    self._lost(error)
            except (StoreError, NotFoundError):
                pass  # the service sees to the first, and stops this link after the second
            wait = FIRST_WAIT_SECONDS if self.is_connected else min(2 * wait, LONGEST_WAIT_SECONDS)
            self.is_connected = False
            self.stopping.wait(wait)
