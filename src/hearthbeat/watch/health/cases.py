"""A fault is one case: one alert, no evidence from the sensor meanwhile, and an all-clear."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from zoneinfo import ZoneInfo

from hearthbeat.routine.day import SilentRoom
from hearthbeat.sources.home import ACTIVITY_KINDS, MOVEMENT_KINDS, Home, Kind, Room
from hearthbeat.sources.rows import listed
from hearthbeat.timeline.frame import DAY_US, HOUR_US, NEVER_US, from_us
from hearthbeat.timeline.signals import Blank, Signals
from hearthbeat.watch.alerts import Alert, AlertKind, AllClear, Audience, Notice, moment
from hearthbeat.watch.health import newcomers
from hearthbeat.watch.health.batteries import Battery
from hearthbeat.watch.health.faults import Fault, began_us, chatters, diagnose, is_mended
from hearthbeat.watch.health.record import ROUND_HOURS
from hearthbeat.watch.health.rounds import Rounds
from hearthbeat.wording import say

CARED_ABOUT = (Room.KITCHEN, Room.BATHROOM, Room.BEDROOM, Room.LIVING)
DOWN = (Fault.UNAVAILABLE, Fault.LOST)
ROUND_US = ROUND_HOURS * HOUR_US  # a sensor works again from some time in the round that shows it
BLANKS_KEPT_US = 3 * DAY_US


@dataclass
class Case:
    fault: Fault
    began_us: int
    raised_us: int
    alert: Alert | None = None
    is_certain: bool = True  # the device shows it, or someone has confirmed it


@dataclass
class Health:
    home: Home
    rounds: Rounds
    cases: dict[int, Case] = field(default_factory=dict)  # by sensor
    _mended: list[tuple[int, Case, int]] = field(default_factory=list)  # with when
    _introduced: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._zone, self._first_us = ZoneInfo(self.home.timezone), self.rounds.last_us
        sensors = enumerate(self.home.sensors)
        self._batteries = {
            n: Battery(s.name, self._zone) for n, s in sensors if s.kind is Kind.BATTERY
        }

    def _all_cases(self) -> list[tuple[int, Case, int]]:
        return [*self._mended, *((n, case, NEVER_US) for n, case in self.cases.items())]

    @property
    def blanks(self) -> list[Blank]:
        """What is no evidence for a day's verdict. An unused door may be the truth."""
        return [
            Blank(
                number, case.began_us + 1, end_us - ROUND_US * (case.fault is not Fault.CHATTERING)
            )
            for number, case, end_us in self._all_cases()
            if case.fault not in (Fault.FLAPPING, Fault.UNAVAILABLE)  # which blank themselves
            and (case.is_certain or self.home.sensors[number].kind in MOVEMENT_KINDS)
        ]

    @property
    def chatter(self) -> list[Blank]:
        """What is no sign of life, from when that was known."""
        chattering = (c for c in self._all_cases() if c[1].fault is Fault.CHATTERING)
        return [Blank(number, case.raised_us, end_us) for number, case, end_us in chattering]

    def faulty_at(self, time_us: int) -> list[int]:
        lasting = (c for c in self._all_cases() if c[1].fault is not Fault.FLAPPING)
        return [number for number, case, end_us in lasting if case.raised_us <= time_us < end_us]

    @property
    def open_alerts(self) -> list[Alert | None]:
        return [c.alert for c in self.cases.values()] + [b.alert for b in self._batteries.values()]

    def _in_room(self, room: Room, kinds: frozenset[Kind]) -> list[int]:
        sensors = self.home.sensors
        used = (n for n, record in self.rounds.records.items() if record.rounds_fired)
        return [n for n in used if sensors[n].zone is room and sensors[n].kind in kinds]

    def _date(self, time_us: int) -> date:
        return from_us(time_us, self._zone).date()

    def silent_rooms(self) -> tuple[SilentRoom, ...]:
        """Those that may be out of use, as long as nobody has confirmed a fault."""
        rooms = []
        for room in CARED_ABOUT if self.cases else ():
            cases = [self.cases.get(number) for number in self._in_room(room, MOVEMENT_KINDS)]
            if all(cases) and (since := [c.began_us for c in cases if c and not c.is_certain]):
                records = (self.rounds.records[n] for n in self._in_room(room, ACTIVITY_KINDS))
                unused_since_us = max(max(since), self.rounds.last_us - DAY_US)
                wholly = all(record.fired_us <= unused_since_us for record in records)
                rooms.append(SilentRoom(room, self._date(max(since)), wholly))
        return tuple(rooms)

    def _is_confirmed(self, number: int, now_us: int) -> bool:
        if not self.home.plans.faults:
            return False
        since_us = self.rounds.records[number].fired_us or self._first_us
        days = self._date(since_us), self._date(now_us)
        return self.home.plans.confirms_fault(self.home.sensors[number].name, *days)

    def _battery_is_low(self, number: int) -> bool:
        return (
            number in self.rounds.batteries
            and self._batteries[self.rounds.batteries[number]].is_low
        )

    def _names(self, numbers: list[int]) -> str:
        return listed([self.home.sensors[number].name for number in sorted(numbers)])

    def _ended(self, alert: Alert | None, message: str, now_us: int) -> list[Notice]:
        shared = any(case.alert == alert for case in self.cases.values())
        return [AllClear(now_us, alert, message)] if alert and not shared else []

    def _close_mended(self, now_us: int) -> list[Notice]:
        notices: list[Notice] = []
        self._mended = [case for case in self._mended if case[2] > now_us - BLANKS_KEPT_US]
        for number, case in list(self.cases.items()):
            if is_mended(case.fault, self.rounds.records[number], now_us):
                del self.cases[number]
                self._mended.append((number, case, now_us))
                key = "clear.chattering" if case.fault is Fault.CHATTERING else "clear.sensor"
                notices += self._ended(case.alert, say(key, sensor=self._names([number])), now_us)
        return notices

    def _start_afresh(self, now_us: int) -> list[Notice]:
        """In a new normal, a room may rightly be out of use."""
        notices: list[Notice] = []
        for number, record in self.rounds.records.items():
            record.rounds_fired = 0
            if number in self.cases and not self.cases[number].is_certain:
                message = say("clear.new_normal", sensor=self._names([number]))
                notices += self._ended(self.cases.pop(number).alert, message, now_us)
        return notices

    def _awaiting_introduction(self) -> list[int]:
        """A record may begin with months of light levels, which make no motion sensor new."""
        sensors, records = self.home.sensors, self.rounds.records.items()
        firsts_us = {n: own.first_us for n, own in records if sensors[n].kind in ACTIVITY_KINDS}
        new_from_us = min(firsts_us.values(), default=0) + newcomers.NEW_AFTER_US
        return [n for n, us in firsts_us.items() if us > new_from_us and n not in self._introduced]

    def _introduce(self, number: int, now_us: int) -> list[Notice]:
        self._introduced.add(number)
        sensor, record = self.home.sensors[number], self.rounds.records[number]
        if not newcomers.is_in_use(record):
            return []
        known = {n: r for n, r in self.rounds.records.items() if not self._is_replaced(n)}
        told = {"sensor": sensor.name, "since": moment(record.first_us, self._zone)}
        message, notices = say("fault.new", **told), list[Notice]()
        if (old := newcomers.predecessor(number, self.home, known)) is not None:
            message = say("fault.replaced", old=self._names([old]), **told)
            earlier = self.cases.get(old)
            self.cases[old] = Case(Fault.REPLACED, known[old].fired_us, now_us)
            notices += self._ended(earlier.alert if earlier else None, message, now_us)
        room = say(
            "fault.placed" if sensor.room else "fault.unplaced", room=say(f"in.{sensor.zone}")
        )
        return [*notices, Alert(now_us, AlertKind.SENSOR, f"{message} {room}", Audience.TECHNICIAN)]

    def _is_replaced(self, number: int) -> bool:
        return number in self.cases and self.cases[number].fault is Fault.REPLACED

    def _open_new(self, now_us: int, is_blind: bool) -> dict[tuple[Fault, Room | None], list[int]]:
        """The sensors with a new case, by what one alert can tell."""
        groups = defaultdict(list)
        records = self.rounds.records
        making_way = {
            newcomers.predecessor(n, self.home, records) for n in self._awaiting_introduction()
        }
        for number, record in records.items():
            sensor, case = self.home.sensors[number], self.cases.get(number)
            # Chatter hides a collapse, so no milder fault may hide it.
            if case and case.fault is Fault.FLAPPING and chatters(record):
                case = None
            if case and case.is_certain:
                continue
            confirmed, low = self._is_confirmed(number, now_us), self._battery_is_low(number)
            fault = diagnose(record, sensor.kind, now_us, confirmed or low)
            if case:
                case.is_certain = confirmed or fault in (*DOWN, Fault.FLAT)
            elif fault and number not in making_way and not (is_blind and fault in DOWN):
                fault = Fault.SILENT if fault is Fault.FLAT and not low else fault
                certain = confirmed or fault is not Fault.SILENT
                self.cases[number] = Case(
                    fault, began_us(fault, record, now_us), now_us, None, certain
                )
                groups[fault, sensor.zone if fault is Fault.SILENT else None].append(number)
        return groups

    def _alert(
        self, fault: Fault, room: Room | None, numbers: list[int], now_us: int
    ) -> list[Notice]:
        cases = [self.cases[number] for number in numbers]
        alone = any(silent.room is room for silent in self.silent_rooms())
        neighbours = (
            [self.cases.get(n) for n in self._in_room(room, ACTIVITY_KINDS)] if room else []
        )
        told = [c.alert for c in neighbours if c and c.fault is fault and c.alert]
        # A room's sensors fall silent one by one, and are one case unless a carer must now hear.
        alert = next((a for a in told if a.audience is Audience.BOTH or not alone), None)
        is_new = alert is None
        if alert is None:
            since = moment(min(case.began_us for case in cases), self._zone)
            message = say(
                f"fault.{fault}", sensor=self._names(numbers), since=since, count=len(numbers)
            )
            if fault is Fault.SILENT and not cases[0].is_certain:
                message += " " + say(f"unused.{room}" if alone else "unused.sensor")
            alert = Alert(
                now_us, AlertKind.SENSOR, message, Audience.BOTH if alone else Audience.TECHNICIAN
            )
        for case in cases:
            case.alert = alert
        return [alert] * is_new

    def check(self, signals: Signals, now_us: int, is_blind: bool) -> list[Notice]:
        """Make a round. When the whole home `is_blind`, that is not told of each sensor as well."""
        is_new_day = (today := self._date(now_us)) != self._date(self.rounds.last_us)
        sent = self.rounds.make(signals, now_us)
        notices = [
            n for b, battery in self._batteries.items() for n in battery.check(sent[b], now_us)
        ]
        notices += self._close_mended(now_us)
        if is_new_day and today in self.home.plans.new_normal:
            notices += self._start_afresh(now_us)
        for number in self._awaiting_introduction():
            if now_us - self.rounds.records[number].first_us >= newcomers.OBSERVED_FOR_US:
                notices += self._introduce(number, now_us)
        for (fault, room), numbers in self._open_new(now_us, is_blind).items():
            notices += self._alert(fault, room, numbers, now_us)
        return notices
