"""Stored rows to the events that a `Monitor` takes, the same however time is cut up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from hearthbeat.arrays import Flags, Floats, Ints, Timed
from hearthbeat.service.store.events import Stored
from hearthbeat.service.store.gaps import covers
from hearthbeat.service.store.heard import Meaning
from hearthbeat.service.store.records import Row
from hearthbeat.sources.events import read_sensor
from hearthbeat.sources.home import CONTACT_KINDS, Home, Kind
from hearthbeat.sources.log import Log
from hearthbeat.sources.naming import Values
from hearthbeat.sources.recording import is_misfit, read_and_switching
from hearthbeat.timeline.frame import NEVER_US

Edge = tuple[int, bool, Row]  # a time, whether the gap opens or closes then, and the gap


@dataclass
class Parsed(Timed):
    """Sensors are numbered as in a `Log`."""

    times_us: Ints
    sensors: Ints
    numbers: Floats
    fires: Flags
    is_replay: Flags


class Fittings:
    """What is known of a home's sensors."""

    def __init__(self, home: Home, sensors: Sequence[Row]) -> None:
        by_name = {sensor.name: sensor for sensor in sensors}
        sensors = [by_name[sensor.name] for sensor in home.sensors]
        self.home, self.sources = home, [sensor.source for sensor in sensors]
        self.facts = [(s.id, s.source, s.spelling, s.states_from_us) for s in sensors]
        self._ids = np.array([sensor.id for sensor in sensors], np.int64)
        self._states_from_us = np.array([s.states_from_us or NEVER_US for s in sensors], np.int64)
        values = {s.name: Values(s.spelling) for s in sensors if s.spelling}
        self._among = [
            np.array([sensor.name in names for sensor in sensors], bool)
            for names in map(set, read_and_switching(home, values))
        ]

    def parsed(self, stored: Stored) -> Parsed:
        """Without spot readings, which show nothing of the home."""
        by_id = self._ids.argsort()
        sensors = by_id[self._ids[by_id].searchsorted(stored.sensors)]
        is_early = stored.times_us < self._states_from_us[sensors]
        fires = (stored.meanings == Meaning.CHANGE.value) | (
            (stored.meanings == Meaning.EITHER.value) & is_early
        )
        is_spot = np.array([own.kind is Kind.SPOT_READING for own in self.home.sensors], bool)
        misfits = is_misfit(stored.numbers, stored.is_word, *(own[sensors] for own in self._among))
        order = np.lexsort((stored.arrivals, sensors, stored.times_us))
        rows = Parsed(
            stored.times_us, sensors, stored.numbers, fires, stored.meanings == Meaning.OLD.value
        )
        return rows.only(order[~(misfits | is_spot[sensors])[order]])


def _shaping_the_next(rows: Parsed) -> Parsed:
    """One sensor's last two rows, and the last value before its last row."""
    kept = np.zeros(len(rows), bool)
    kept[-2:] = kept[(~np.isnan(rows.numbers[:-1])).nonzero()[0][-1:]] = True
    return rows.only(kept)


@dataclass
class Marker:
    _context: dict[int, Parsed] = field(default_factory=dict)  # by sensor, like the next two
    _before_gap: dict[int, float] = field(default_factory=dict)  # of those that are in one
    _unconfirmed: set[int] = field(default_factory=set)

    def _confirming(self, heard: Parsed) -> Parsed:
        """A door may have moved in a gap, so its first report afterwards is no sign of life."""
        spoke = set(heard.sensors.tolist()) if self._before_gap or self._unconfirmed else set()
        for number in self._unconfirmed & spoke:
            first = (heard.sensors == number).argmax()
            heard.is_replay[first] |= ~heard.fires[first]
        self._unconfirmed -= spoke
        self._before_gap = {n: was for n, was in self._before_gap.items() if n not in spoke}
        return heard

    def _take(self, rows: Parsed, home: Home) -> Log:
        log = Log(rows.times_us, rows.sensors, rows.numbers.copy(), ~rows.is_replay)
        for number, places in enumerate(log.by_sensor(home)):
            if count := len(places):
                own, earlier = rows.only(places), self._context.get(number)
                own = earlier.then(own) if earlier else own
                kind, self._context[number] = home.sensors[number].kind, _shaping_the_next(own)
                values, may_change = read_sensor(kind, own.times_us, own.numbers, own.fires)
                log.values[places] = values[-count:]
                log.is_change[places] &= may_change[-count:] & ~np.isnan(values[-count:])
        return log

    def _at_edge(self, fittings: Fittings, edge: Edge, gaps: Sequence[Row]) -> Parsed:
        """Its sensors go unavailable; or those that have not spoken since are as they were."""
        time_us, opens, gap = edge
        lasting = [g for g in gaps if g.start_us <= time_us < (g.end_us or NEVER_US) and not opens]
        states = {
            number: float(rows.numbers[-1])
            for number, rows in sorted(self._context.items())
            if covers(gap, fittings.sources[number])
            and not any(covers(other, fittings.sources[number]) for other in lasting)
        }
        if opens:
            lost = {number: state for number, state in states.items() if not np.isnan(state)}
            self._before_gap |= lost
            values = dict.fromkeys(lost, np.nan)
        else:
            values = {n: self._before_gap.pop(n) for n in states if n in self._before_gap}
            sensors = fittings.home.sensors
            self._unconfirmed |= {n for n in values if sensors[n].kind in CONTACT_KINDS}
        is_replay = np.ones(len(values), bool)
        columns = np.fromiter(values, np.int64), np.fromiter(values.values(), float)
        return Parsed(np.full(len(values), time_us), *columns, ~is_replay, is_replay)

    def _parts(
        self, rows: Parsed, fittings: Fittings, gaps: Sequence[Row], span: range
    ) -> Iterator[Parsed]:
        edges = sorted(
            (time_us, opens, gap)
            for gap in gaps
            for time_us, opens in ((gap.start_us, True), (gap.end_us, False))
            if time_us is not None and time_us in span
        )
        start_us = span.start
        for edge in edges:
            yield self._confirming(rows.between(start_us, start_us := edge[0]))
            yield self._at_edge(fittings, edge, gaps)
        yield self._confirming(rows.between(start_us, span.stop))

    def mark(self, stored: Stored, fittings: Fittings, gaps: Sequence[Row], span: range) -> Log:
        """The rows within the `span` of microseconds, which follows the last one."""
        parts = self._parts(fittings.parsed(stored), fittings, gaps, span)
        return Log.none().then(*(self._take(rows, fittings.home) for rows in parts if rows))
