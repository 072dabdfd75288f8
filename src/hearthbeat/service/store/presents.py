"""How things stand in each home, as its watch last stored it for any process to show."""

from hearthbeat.service.store.homes import local
from hearthbeat.service.store.records import Row
from hearthbeat.sources.home import Room
from hearthbeat.timeline.frame import MINUTE_US, to_us
from hearthbeat.watch.present import Present, State, with_ago
from hearthbeat.wording import say

STALE_AFTER_US = 3 * MINUTE_US  # from when it should have been looked at again


def unseen(sentence: str) -> Present:
    return Present(State.CANNOT_SEE, sentence, None, None, None, ())


def as_stored(present: Present, now_us: int, tick_us: int) -> dict[str, object]:
    return {
        "state": present.state,
        "sentence": present.timeless or present.sentence,
        "room": present.room,
        "moved_us": present.last_movement and to_us(present.last_movement),
        "due_us": present.alert_due and to_us(present.alert_due),
        "seen_us": now_us,
        "lasts_us": tick_us + STALE_AFTER_US,
    }


def fresh_present(home: Row, now_us: int) -> Present | None:
    """Without its alerts, which are in their own table."""
    own = home.present
    if not (own and home.live_us and abs(now_us - own["seen_us"]) < own["lasts_us"]):
        return None
    moved, due = (own[name] and local(home, own[name]) for name in ("moved_us", "due_us"))
    sentence = with_ago(own["sentence"], max(now_us - (own["moved_us"] or now_us), 0))
    return Present(State(own["state"]), sentence, moved, own["room"] and Room(own["room"]), due, ())


def present_of(home: Row, now_us: int) -> Present:
    words = "unwatched" if home.live_us else "not_live"
    return fresh_present(home, now_us) or unseen(say(f"present.{words}"))


def alert_due_us(home: Row) -> int:
    """As it last stood; 0 if one is open or nothing is known."""
    return int((home.present or {}).get("due_us") or 0)
