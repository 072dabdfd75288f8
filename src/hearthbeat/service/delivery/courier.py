"""Sends what is due in the outbox, and marks it sent only once it has gone."""

import logging
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

import sqlalchemy as sa

from hearthbeat.errors import InputError, StoreError
from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.delivery import channels, outbox, problems
from hearthbeat.service.delivery.outbox import IS_WAITING, Bundle, Progress, Purpose
from hearthbeat.service.delivery.recipients import NewRecipient, add_recipient
from hearthbeat.service.delivery.summaries import LATE_US
from hearthbeat.service.store import schema, tokens
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.leases import Leases
from hearthbeat.service.store.options import options
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.tokens import Use
from hearthbeat.sources.rows import listed
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US
from hearthbeat.wording import say

AT_ONCE = 16  # recipients, so that a few dead ones hold up nobody else
FIRST_RETRY_US, URGENT_RETRY_US, ROUTINE_RETRY_US = 5 * SECOND_US, 5 * MINUTE_US, HOUR_US
GIVEN_UP_AFTER_US = 7 * DAY_US
FAILING_AFTER_ATTEMPTS = 3
TOLD_IN_FULL, BUNDLE_CHARACTERS = 3, 8000
MESSAGE = schema.outbox.c
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Letter:
    messages: Sequence[Row]
    title: str
    body: str


def _together(due: Sequence[Row]) -> list[Row]:
    """The most pressing, with those that may go with it. One that fails blocks no other."""
    first = min(due, key=lambda own: (not own.is_urgent, own.attempts, own.id))
    if not first.bundle:
        return [first]
    alike = [own for own in due if own.bundle == first.bundle]
    if first.bundle == Bundle.UNSEEN:
        return [own for own in alike if own.purpose == first.purpose]
    count, length = 0, 0
    while count < len(alike) and length < BUNDLE_CHARACTERS:
        count, length = count + 1, length + len(alike[count].body)
    return alike[:count]


def _with_link(records: Records, message: Row) -> str:
    settings = options(records)
    if not (message.is_urgent and settings.public_url):
        return str(message.body)
    token = tokens.issue(records, Use.ACKNOWLEDGE, alert=message.alert, recipient=message.recipient)
    return say("message.with_link", message=message.body, link=settings.link(f"/a/{token}"))


def _worded(records: Records, messages: Sequence[Row]) -> tuple[str, str]:
    first, count = messages[0], len(messages)
    if count == 1:
        return first.title, _with_link(records, first)
    if first.bundle == Bundle.UNSEEN and count > TOLD_IN_FULL:
        homes = records.all(schema.homes, schema.homes.c.id.in_([own.home for own in messages]))
        names = listed([home.name for home in homes])
        body = say(
            "message.many_homes",
            count=len(homes),
            names=names,
            title=first.title,
            message=first.body,
        )
        return say("message.many_title", count=len(homes)), body
    parts = (f"{own.title}\n{_with_link(records, own)}" for own in messages)
    return say("message.several", count=count), "\n\n".join(parts)


def _take_letter(records: Records, url: str) -> Letter | None:
    """The retry is stored before the attempt, so that no crash can lose or repeat it at once."""
    is_there = MESSAGE.recipient.in_(sa.select(schema.recipients.c.id).filter_by(url=url))
    is_stale = MESSAGE.created_us < records.now_us - LATE_US, MESSAGE.attempts > 0
    outbox.cancel(records, is_there, MESSAGE.purpose == Purpose.SUMMARY, *is_stale)
    if not (
        due := records.all(schema.outbox, IS_WAITING, MESSAGE.due_us <= records.now_us, is_there)
    ):
        return None
    for message in (messages := _together(due)):
        longest_us = URGENT_RETRY_US if message.is_urgent else ROUTINE_RETRY_US
        due_us = records.now_us + min(FIRST_RETRY_US << min(message.attempts, 20), longest_us)
        records.change(schema.outbox, message.id, attempts=message.attempts + 1, due_us=due_us)
    return Letter(messages, *_worded(records, messages))


def note_reachable(records: Records, recipient: Row, is_reachable: bool) -> None:
    subject = f"recipient {recipient.id}"
    if not is_reachable:
        problems.report(
            records, subject, recipient.home, say("problem.recipient", label=recipient.label)
        )
        return
    problems.mended(records, subject, recipient.home)
    has_failed = MESSAGE.recipient == recipient.id, MESSAGE.attempts > 0
    records.change_all(schema.outbox, IS_WAITING, *has_failed, due_us=records.now_us)


def _hand_on(records: Records, message: Row) -> None:
    """The next in line need not wait for someone who cannot be reached."""
    is_untried = sa.and_(IS_WAITING, MESSAGE.attempts == 0, MESSAGE.purpose == Purpose.ALERT)
    later = is_untried, MESSAGE.alert == message.alert
    next_us = records.connection.scalar(sa.select(sa.func.min(MESSAGE.due_us)).where(*later))
    if next_us and next_us > records.now_us:
        records.change_all(schema.outbox, *later, MESSAGE.due_us == next_us, due_us=records.now_us)


def _record(records: Records, letter: Letter, is_sent: bool) -> None:
    for message in letter.messages:
        if is_sent:
            records.change(schema.outbox, message.id, state=Progress.SENT, sent_us=records.now_us)
        elif records.now_us - message.created_us > GIVEN_UP_AFTER_US:
            records.change(schema.outbox, message.id, state=Progress.GIVEN_UP)
        elif message.is_urgent and message.purpose == Purpose.ALERT and not message.attempts:
            _hand_on(records, message)
    if is_sent or any(own.attempts + 1 >= FAILING_AFTER_ATTEMPTS for own in letter.messages):
        is_concerned = schema.recipients.c.id.in_({own.recipient for own in letter.messages})
        for recipient in records.all(schema.recipients, is_concerned):
            note_reachable(records, recipient, is_sent)


def _test(url: str, label: str) -> bool:
    return channels.send(url, say("message.test_title"), say("message.test", label=label))


def add_tested(store: Store, given: NewRecipient, who: str) -> Row:
    """A mistyped address must not take the place of one that works."""
    if not _test(given.url, given.label):
        raise InputError(say("setup.test_failed_unsaved", label=given.label))
    with store.writing(who) as records:
        note_reachable(records, recipient := add_recipient(records, given), True)
    return recipient


def send_test(store: Store, recipient: Row, who: str) -> bool:
    is_sent = _test(recipient.url, recipient.label)
    with store.writing(who) as records:
        note_reachable(records, recipient, is_sent)
        records.audit("test sent" if is_sent else "test failed", recipient.home, recipient.label)
    return is_sent


class Courier:
    """Of several processes only the first sends, so that nothing is sent twice."""

    def __init__(self, store: Store, leases: Leases, wake: Event) -> None:
        self._store, self._leases, self._wake = store, leases, wake
        self._pool = ThreadPoolExecutor(AT_ONCE, "courier")
        # By URL, so that a nurse who is a recipient of many homes gets one morning message.
        self._busy: dict[str, Future[None]] = {}
        self._unrecorded: dict[str, Letter] = {}  # sent as the store failed, so not to be repeated

    def _deliver(self, url: str) -> None:
        if not (letter := self._unrecorded.get(url)):
            with self._store.writing() as records:
                letter = _take_letter(records, url) if self._leases.is_first(records) else None
            if not letter:
                return
            is_urgent = any(message.is_urgent for message in letter.messages)
            if channels.send(url, letter.title, letter.body, is_urgent=is_urgent):
                self._unrecorded[url] = letter
        is_sent, recipient = url in self._unrecorded, letter.messages[0].recipient
        log.info("A message to recipient %d %s.", recipient, "was sent" if is_sent else "failed")
        with self._store.writing() as records:
            _record(records, letter, is_sent)
        self._unrecorded.pop(url, None)
        self._wake.set()

    def round(self) -> bool:
        """Returns whether anything is being sent."""
        for url, work in list(self._busy.items()):
            error = work.done() and self._busy.pop(url).exception()
            if error and not isinstance(error, StoreError):
                log.error("Sending a message raised %s.", type(error).__name__)
        with self._store.reading() as records:
            query = sa.select(schema.recipients.c.url).join(schema.outbox)
            query = query.where(IS_WAITING, MESSAGE.due_us <= records.now_us)
            query = query.order_by(MESSAGE.is_urgent.desc())
            due = records.connection.scalars(query).all() if self._leases.is_first(records) else []
        for url in dict.fromkeys([*due, *list(self._unrecorded)]):
            # One that queued behind a morning's thousands could not be passed by an urgent one.
            if url not in self._busy and len(self._busy) < 2 * AT_ONCE:
                self._busy[url] = self._pool.submit(self._deliver, url)
        return bool(self._busy)

    def send_unstored(self, url: str, title: str, body: str) -> Future[bool]:
        """For when the outbox itself is what has failed."""
        return self._pool.submit(channels.send, url, title, body, is_urgent=True)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
