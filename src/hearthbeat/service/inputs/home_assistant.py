"""Following a Home Assistant: its sensors, its history, and what was missed in any break."""

from collections.abc import Iterable, Iterator

from hearthbeat.service.clock import MILLISECOND_US, SECOND_US
from hearthbeat.service.delivery.routing import acknowledge_all
from hearthbeat.service.inputs.home_assistant_api import (
    Conversation,
    HomeAssistantSettings,
    Json,
    changed_us,
    conversation,
)
from hearthbeat.service.inputs.link import BEAT_US, Link, LinkError, beats
from hearthbeat.service.store.events import AHEAD_US, add_events
from hearthbeat.service.store.gaps import open_gap, regain
from hearthbeat.service.store.heard import Heard, Meaning, batch_of
from hearthbeat.service.store.homes import held, home_numbered, home_settings
from hearthbeat.sources.entities import Entity, worth_reading
from hearthbeat.sources.home import ACTIVITY_KINDS, VITAL_KINDS, Kind, Sensor
from hearthbeat.sources.layouts.recorder import HUB
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US

BUTTON = "input_button.hearthbeat_acknowledge"
NO_STATE = ("unavailable", "unknown")
FIRST_HISTORY_US, PAGE_US = 90 * DAY_US, DAY_US
RECORDER_LAG_US = 10 * SECOND_US  # it commits every five seconds
STATES_FOLLOW_WITHIN_US = 5 * MINUTE_US
VITALS_EVERY_US = 15 * SECOND_US


def sensors_among(entities: dict[str, Entity], asked_for: set[str]) -> dict[str, Sensor]:
    sensors = {name: own.sensor for name, own in worth_reading(entities, asked_for).items()}
    if not any(s.kind in ACTIVITY_KINDS or name in asked_for for name, s in sensors.items()):
        raise LinkError("no_sensors")
    return sensors


class HomeAssistantLink(Link):
    _sensors: dict[str, Sensor]
    _entities: set[str]
    _last_vitals: dict[str, tuple[int, bool]]

    def _is_worth_keeping(self, heard: Heard) -> bool:
        """A radar reports every frame."""
        if self._sensors[heard.sensor].kind not in VITAL_KINDS:
            return True
        mark = heard.time_us // VITALS_EVERY_US, heard.value in (*NO_STATE, "0", "0.0")
        is_new, self._last_vitals[heard.sensor] = self._last_vitals.get(heard.sensor) != mark, mark
        return is_new

    def _keep(self, heard: Iterable[Heard]) -> None:
        if not (kept := list(filter(self._is_worth_keeping, heard))):
            return
        if max(own.time_us for own in kept) > self.store.clock.now_us() + AHEAD_US:
            raise LinkError("ahead")
        batch = batch_of(kept)
        with self.store.writing() as records:
            add_events(records, self.home, batch, self.source, self._sensors)
        self.around.wake()

    def _survey(self, talk: Conversation) -> dict[str, Json]:
        with self.store.reading() as records:
            named = home_settings(home_numbered(records, self.home)).sensors
        entities, states = talk.survey()
        self._entities = set(entities)
        self._sensors = sensors_among(entities, {name.lower() for name in named})
        self._sensors[HUB] = Sensor(HUB, Kind.HUB)
        return states

    def _standing(self, states: dict[str, Json], since_us: int) -> Iterator[Heard]:
        """One that changed before we began to listen is no news, and is stamped with then."""
        for name in self._sensors.keys() & states.keys():
            time_us = changed_us(states[name])
            meaning = Meaning.STATE if time_us >= since_us else Meaning.OLD
            yield Heard(max(time_us, since_us), name, states[name]["state"], meaning)

    def _fill(self, talk: Conversation, start_us: int, end_us: int) -> list[int]:
        """Returns the times of what it found. That begins with `start_us` if nothing was purged."""
        names, times_us = sorted(self._sensors.keys() - {HUB}), list[int]()
        is_first_time = "began_us" not in self.memory
        for first_us in range(start_us, end_us, PAGE_US):
            last_us = min(first_us + PAGE_US + SECOND_US, end_us)  # both ends are left out
            if (found := talk.history(names, first_us, last_us, with_first=not times_us)) is None:
                break
            self._keep(
                Heard(
                    t, name, state or "unavailable", Meaning.STATE if t > first_us else Meaning.OLD
                )
                for t, name, state in found
                if t > first_us or is_first_time
            )
            times_us += [time_us for time_us, _, _ in found]
        with self.store.writing() as records:
            self.advise(records, "no_history", found is None)
        return sorted(times_us)

    def _catch_up(self, talk: Conversation) -> int:
        """Returns the time up to which it has."""
        states, now_us = self._survey(talk), self.store.clock.now_us()
        with self.store.reading() as records:
            gap = open_gap(records, self.home, self.source)
        lost_us = min(gap.start_us if gap else self.heard_us, now_us)
        is_first_time = "began_us" not in self.memory
        start_us = now_us - FIRST_HISTORY_US if is_first_time else lost_us - AHEAD_US
        times_us = self._fill(talk, max(start_us, now_us - FIRST_HISTORY_US), now_us + AHEAD_US)
        first_us = min(times_us, default=now_us)
        # After a restart, no state is older than that.
        booted_us = min(map(changed_us, states.values()))
        missed = (lost_us, first_us) if first_us > lost_us else None
        if is_first_time:
            missed, lost_us = missed if gap else None, min(first_us, now_us)
        elif booted_us > lost_us:
            before_us = lost_us if missed else max(t for t in (lost_us, *times_us) if t < booted_us)
            after_us = min(now_us, booted_us + STATES_FOLLOW_WITHIN_US)
            missed = before_us + MILLISECOND_US, max(first_us, after_us)
        began_us = self.memory.get("began_us", lost_us)
        running = [
            b for b in beats(HUB, lost_us, now_us) if b.time_us not in range(*missed or (0, 0))
        ]
        self._keep([*self._standing(states, began_us), *running])
        with self.store.writing() as records:
            self.remember(records, began_us=began_us)
            regain(records, self.home, self.source, missed, however_short=booted_us > lost_us)
            self.connected(records)
        self.around.wake()
        self.heard_us = now_us
        self._note_button(states.get(BUTTON))
        return now_us

    def _note_button(self, state: Json | None) -> None:
        """Its state is the time of its last press, which a restart keeps."""
        if not state or state["state"] in NO_STATE or state["state"] == self.memory.get("pressed"):
            return
        pressed_us = changed_us({"last_changed": state["state"]})
        with self.store.writing(HUB) as records:
            acknowledge_all(records, held(records, self.home), pressed_us)
            self.remember(records, pressed=state["state"])
        self.around.wake()

    def _changes(self, events: list[Json]) -> Iterator[Heard]:
        for event in events:
            name, old, new = event["entity_id"], event["old_state"], event["new_state"]
            if name == BUTTON:
                self._note_button(new)
            elif name in self._sensors and not new:
                yield Heard(self.store.clock.now_us(), name, "unavailable", Meaning.STATE)
            elif name in self._sensors and not (old and old["last_changed"] == new["last_changed"]):
                yield Heard(changed_us(new), name, new["state"], Meaning.STATE)

    def listen(self) -> None:
        clock, self._last_vitals = self.store.clock, {}
        with conversation(HomeAssistantSettings(**self.row.settings)) as talk:
            if talk.ask("get_config")["state"] != "RUNNING":
                raise LinkError("starting")
            talk.ask("subscribe_events", event_type="state_changed")
            surveyed_us = beat_us = self._catch_up(talk)
            unrecorded_us: int | None = surveyed_us
            while not self.stopping.is_set():
                events, now_us = talk.events(0.2), clock.now_us()
                named = {e["entity_id"] for e in events if "sensor." in e["entity_id"]}
                if named - self._entities or now_us > surveyed_us + HOUR_US:
                    self._keep(self._standing(self._survey(talk), self.memory["began_us"]))
                    self._entities, surveyed_us = self._entities | named, now_us
                self._keep(self._changes(events))
                if events:
                    self.heard_us = now_us
                if unrecorded_us and now_us > unrecorded_us + RECORDER_LAG_US:
                    # What happened just before we subscribed was not yet in the history.
                    self._fill(talk, unrecorded_us - AHEAD_US, unrecorded_us + AHEAD_US)
                    unrecorded_us = None
                if now_us > self.heard_us + RECORDER_LAG_US:
                    talk.ask("ping")
                    self.heard_us = now_us
                if self.heard_us // BEAT_US > beat_us // BEAT_US:
                    self._keep(beats(HUB, beat_us, beat_us := self.heard_us))
