"""The service's parts, and the threads that keep them going."""

import logging
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from importlib.metadata import version
from pathlib import Path
from threading import Event, Thread

from hearthbeat.errors import StoreError
from hearthbeat.models import given_models
from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.delivery import channels, problems
from hearthbeat.service.delivery.courier import Courier
from hearthbeat.service.delivery.routing import announce_unposted
from hearthbeat.service.delivery.summaries import post_summaries
from hearthbeat.service.inputs.connecting import LINKS
from hearthbeat.service.inputs.link import Link, Surroundings
from hearthbeat.service.store import schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.digests import digest, package_digest
from hearthbeat.service.store.erasure import prune
from hearthbeat.service.store.leases import Leases
from hearthbeat.service.store.options import options
from hearthbeat.service.upkeep import Upkeep
from hearthbeat.service.watching.learning import Teaching
from hearthbeat.service.watching.scheduler import Scheduler
from hearthbeat.service.workshop import Workshop
from hearthbeat.timeline.frame import HOUR_US, MINUTE_US
from hearthbeat.wording import say

POLL_SECONDS = 0.2  # for the clock, and for what other processes have written to the store
RETRY_SECONDS = 5
STALLED_AFTER_US = MINUTE_US
PRUNED_EVERY_US = 6 * HOUR_US
CLOCK_TRUSTED_AFTER_US = HOUR_US  # a wrong date must not erase the history
log = logging.getLogger(__name__)


def model_version(models: Path | None) -> str:
    own = [] if not models else [models] if models.is_file() else sorted(models.glob("*.npz"))
    files = digest(package_digest("*.npz").encode(), *(path.read_bytes() for path in own))
    return f"{version('hearthbeat')}+{files}"


class Service:
    def __init__(self, store: Store, models: Path | None = None) -> None:
        self.store, self.clock = store, store.clock
        self._news, self._mail, self._stopping = Event(), Event(), Event()
        self.models, self.workshop = given_models(models), Workshop()
        self.teaching, self.leases = Teaching(self.models, model_version(models)), Leases(store)
        self._scheduler = Scheduler(store, self.leases, self.teaching, self._mail)
        self.courier = Courier(store, self.leases, self._mail)
        self._upkeep = Upkeep(store, self.courier, self.leases)
        self.links: dict[int, Link] = {}
        self._links_from = self._upkeep.interruptions
        self._next_us: dict[str, int] = {}
        self.last_round_us: int | None = None  # in elapsed time

    def wake(self) -> None:
        self._news.set()

    @property
    def is_well(self) -> bool:
        if self.last_round_us is None or self.store.failing_since_us:
            return False
        return self.clock.elapsed_us() - self.last_round_us < STALLED_AFTER_US

    def _is_time_for(self, chore: str, every_us: int) -> bool:
        if is_time := self.clock.elapsed_us() >= self._next_us.get(chore, 0):
            self._next_us[chore] = self.clock.elapsed_us() + every_us
        return is_time

    def _mind_links(self) -> None:
        """After an interruption each connects afresh, which is how it catches up."""
        with self.store.reading() as records:
            own = self.leases.staying
            wanted = {row.id: row for row in records.all(schema.links) if row.home in own}
        is_interrupted = self._links_from != self._upkeep.interruptions
        self._links_from = self._upkeep.interruptions
        for number, link in list(self.links.items()):
            if (
                is_interrupted
                or link.around.server != self.leases.number
                or number not in wanted
                or wanted[number].settings != link.row.settings
            ):
                link.stopping.set()
            if not link.is_alive():
                del self.links[number]
        around = Surroundings(self.store, self.wake, self.leases.number)
        for number in wanted.keys() - self.links.keys():
            self.links[number] = LINKS[wanted[number].source](wanted[number], around)
            self.links[number].start()

    def watch(self) -> bool:
        """One round. Returns whether there is more to do at once."""
        try:
            if not self._upkeep.may_watch({link.home for link in self.links.values()}):
                return False
            if self._is_time_for("links", SECOND_US // 2):
                self._mind_links()
            has_more = self._scheduler.round()
            self._upkeep.round_done()
        except StoreError as error:
            self.store.failing_since_us = self.store.failing_since_us or self.clock.now_us()
            self._upkeep.in_trouble("store", error)
            return False
        except Exception:
            self._upkeep.in_trouble("fault")
            raise
        self.last_round_us = self.clock.elapsed_us()
        self._mail.set()
        return has_more

    def tidy(self) -> bool:
        """The chores that take long with many homes, and so must not hold up the watch."""
        if not (self.is_well and self._is_time_for("post", MINUTE_US)):
            return False
        post_summaries(self.store, self.leases.number)
        with self.store.reading() as records:
            if not self.leases.is_first(records):
                return False
        announce_unposted(self.store)
        is_steady = self.clock.elapsed_us() - self._upkeep.steady_since_us > CLOCK_TRUSTED_AFTER_US
        if is_steady and self._is_time_for("pruning", PRUNED_EVERY_US):
            prune(self.store)
        return False

    def deliver(self) -> bool:
        if not self.store.failing_since_us:
            self.courier.round()
        return False

    def beat(self) -> bool:
        if not (self.is_well and self._is_time_for("heartbeat", MINUTE_US)):
            return False
        with self.store.reading() as records:
            url, is_heard = options(records).heartbeat_url, True
            was_unheard = records.last(schema.problems, subject="heartbeat", ended_us=None)
        try:
            if url:
                urllib.request.urlopen(str(url), timeout=10).close()
        except (OSError, HTTPException):
            is_heard = False
        if is_heard == bool(was_unheard):
            with self.store.writing() as records:
                if is_heard:
                    problems.mended(records, "heartbeat", None)
                else:
                    message = say("problem.heartbeat")
                    problems.report(
                        records, "heartbeat", None, message, after_us=problems.LASTING_US
                    )
        return False

    def _repeat(self, work: Callable[[], bool], wake: Event) -> None:
        while not self._stopping.is_set():
            wake.clear()
            try:
                if work():
                    continue
            except StoreError:
                pass  # `watch` reports it
            except Exception:
                log.exception("%s failed, and will be tried again.", work.__name__)
                self._stopping.wait(RETRY_SECONDS)
            wake.wait(POLL_SECONDS)

    @contextmanager
    def running(self) -> Iterator[None]:
        jobs = (
            (self.watch, self._news),
            (self.deliver, self._mail),
            (self.beat, Event()),
            (self.tidy, Event()),
        )
        threads = [
            Thread(target=self._repeat, args=job, name=job[0].__name__, daemon=True) for job in jobs
        ]
        for thread in (*threads, Thread(target=channels.warm_up, daemon=True)):
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            for (_, wake), thread in zip(jobs, threads, strict=True):
                wake.set()
                thread.join(15)
            self.close()

    def close(self) -> None:
        for link in self.links.values():
            link.stopping.set()
        for link in self.links.values():
            link.join(2)
        self.courier.close()
        self.workshop.close()
        with suppress(StoreError):
            self._upkeep.note_stopping()
