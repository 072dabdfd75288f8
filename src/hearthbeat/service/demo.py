"""A dozen simulated homes, whose events arrive as the clock passes them."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from threading import Event, Thread
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from hearthbeat.service.delivery.recipients import NewRecipient, add_recipient
from hearthbeat.service.store import homes, users
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.events import add_events
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.heard import Heard, Meaning, batch_of
from hearthbeat.simulation.twin import TIMEZONE, simulate
from hearthbeat.timeline.frame import from_us

USER = "demo"
DAYS, DECLINE_DAYS, DAYS_AHEAD = 30, 77, 5
EVERY_SECONDS = 5
PERSONAS = ("steady", "sociable", "frail", "night-owl")


class Story(NamedTuple):
    name: str
    change: tuple[str, int] | None = None  # with how many days ago
    kit: str = "basic"


STORIES = (
    Story("Birch House"),  # a fall
    Story("Cedar Lodge"),  # a slow decline
    Story("Elm Cottage", ("trip", 1)),
    Story("Fern Bank", ("dead-sensor", 4)),
    Story("Hazel Court", ("night-trips", 2), "full"),
    Story("Ivy Place", ("late-rising", 3)),
    Story("Juniper Row", None, "full"),
    *map(Story, ("Larch View", "Maple Flat", "Oak End", "Rowan Close", "Willow Walk")),
)
FALL, DECLINE = STORIES[:2]


def _after_a_fall(events: pl.DataFrame, now: datetime) -> pl.DataFrame:
    """In the kitchen, by day, and long enough ago to have been noticed."""
    time_ = pl.col("time")
    is_cooking = pl.col("sensor").str.contains("(?i)kitchen") & time_.dt.hour().is_between(8, 18)
    fell = events.filter(is_cooking, time_ < now - timedelta(hours=7))["time"].max()
    return events.filter(time_ <= fell)


def _declining(events: pl.DataFrame, now: datetime) -> pl.DataFrame:
    """Over six weeks, more and more of the day's quarter hours pass without movement."""
    quarter = events["time"].dt.epoch("s").to_numpy() // 900
    lost = 0.5 * np.clip(1 - (now.timestamp() / 900 - quarter) / (42 * 96), 0, 1)
    luck = np.random.default_rng(1).random(int(np.ptp(quarter)) + 1)[quarter - quarter.min()]
    return events.filter(
        pl.lit(pl.Series(luck >= lost)) | pl.col("sensor").str.contains("(?i)door")
    )


def _life(number: int, story: Story, now: datetime) -> pl.DataFrame:
    days = DECLINE_DAYS if story is DECLINE else DAYS
    changes = (
        [(story.change[0], now.date() - timedelta(days=story.change[1]))] if story.change else []
    )
    persona = PERSONAS[number % len(PERSONAS)] if number > 4 else "steady"
    events = simulate(
        days=days + DAYS_AHEAD,
        seed=number,
        persona=persona,
        kit=story.kit,
        faults=False,
        changes=changes,
        start=now.date() - timedelta(days=days),
    ).events
    events = _after_a_fall(events, now) if story is FALL else events
    return (_declining(events, now) if story is DECLINE else events).select(
        pl.col("time").dt.epoch("us").alias("time_us"),
        "sensor",
        "value",
        meaning=pl.lit(Meaning.EITHER.value),
        hint=pl.lit(None, pl.String),
    )


def _show_messages(show: Callable[[str], None]) -> str:
    """Returns a URL whose messages go to the terminal."""
    from apprise.decorators import notify

    @notify(on="terminal")  # type: ignore[no-untyped-call, untyped-decorator]
    def print_it(body: str, title: str, *_: object, **__: object) -> None:
        show(f"Message to the nurse: {title}")

    return "terminal://"


@contextmanager
def living(store: Store, show: Callable[[str], None]) -> Iterator[str]:
    """Fills an empty store, and keeps the events coming. Gives the user's password."""
    now, password, stopping = (
        from_us(store.clock.now_us(), ZoneInfo(TIMEZONE)),
        secrets.token_urlsafe(9),
        Event(),
    )
    lives = {}
    with store.writing(USER) as records:
        user = users.set_access(records, users.Invitation(name=USER, is_administrator=True))
        users.set_password(records, user, users.hashed_password(password))
        add_recipient(records, NewRecipient(label="The terminal", url=_show_messages(show)))
        for number, story in enumerate(STORIES):
            home = homes.add_home(records, homes.HomeChanges(name=story.name, timezone=TIMEZONE))
            users.let_in(records, ("East team", "West team")[number % 2], home.id)
            lives[home.id] = _life(number, story, now)
            if story.change and story.change[0] == "trip":
                days = {
                    "from": now.date() - timedelta(days=1),
                    "to": now.date() + timedelta(days=2),
                }
                homes.mark_period(
                    records, home, homes.MarkedPeriod.model_validate(days | {"kind": "away"})
                )

    def deliver() -> None:
        for home, events in lives.items():
            count = events["time_us"].search_sorted(store.clock.now_us())
            due, lives[home] = events[:count], events[count:]
            if count:
                with store.writing() as records:
                    add_events(
                        records, home, batch_of(map(Heard._make, due.iter_rows())), Source.HTTP
                    )

    def keep_delivering() -> None:
        while not stopping.wait(EVERY_SECONDS):
            deliver()

    deliver()
    (thread := Thread(target=keep_delivering, name="demo", daemon=True)).start()
    try:
        yield password
    finally:
        stopping.set()
        thread.join()
