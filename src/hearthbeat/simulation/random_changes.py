"""Changes of routine in any room, at any time, in either direction, of any length and strength.

The verdict's network learns from these. They edit a `Trail`, which is quick, and leave light and
vitals alone. The named changes, with which `evaluate` tests it, share no code with them.
"""

from collections.abc import Callable

import numpy as np

from hearthbeat.routine.trail import Source
from hearthbeat.simulation.draft import (
    BATHROOM,
    BEDROOM,
    DINING,
    ENTRANCE,
    HALL,
    KITCHEN,
    LIVING,
    OTHER,
    Draft,
)
from hearthbeat.timeline.frame import DAY, HOUR

NIGHT, DAYTIME, EVENING, ANY_TIME = (0, 6), (7, 22), (15, 24), (0, 24)


def avoiding(day: Draft) -> None:
    """A room is used far less."""
    room = day.pick(*[KITCHEN] * 7, BATHROOM, BATHROOM, LIVING, BEDROOM, DINING, OTHER)
    rooms = (KITCHEN, DINING) if room in (KITCHEN, DINING) else (room,)
    span = (0, DAY) if day.chance(0.85) else day.span(day.between(10, 16), (6, 24))
    day.keep(~(day.during(*span) & day.inside(*rooms) & day.spells(day.rng.uniform(0.8, 1.03))))


def slowing(day: Draft) -> None:
    """Less of everything for much of the day, or nothing at all for hours."""
    if day.chance(0.5):
        day.keep(~(day.during(0, DAY) & day.spells(day.rng.uniform(0.6, 0.88))))
        return
    start, end = day.span(day.between(4, 14), (7, 24))
    indoors = day.trail.minutes[day.during(0, start) & ~day.inside(HALL, ENTRANCE)]
    day.keep(~day.during(indoors.max(initial=0) + 0.01, end))


def staying(day: Draft) -> None:
    """Keeping to one room: for longer in the morning, sooner at night, all day, or at any time."""
    room, (rose, retired) = day.pick(*[BEDROOM] * 6, LIVING, LIVING), day.waking_hours()
    length = day.rng.uniform(3, 7) * HOUR
    spans = [
        (rose - day.rng.uniform(0, 2) * HOUR, rose + length),
        (retired - length, DAY),
        (day.rng.uniform(5, 9) * HOUR, day.rng.uniform(19, 24) * HOUR),
        day.span(day.between(4, 10), (7, 24)),
    ]
    which = day.rng.choice(len(spans), p=[0.35, 0.15, 0.35, 0.15])
    start, end = spans[which]
    share = day.rng.uniform(0.7, 1.05) if which == 2 else 1
    spared = (room, BATHROOM) if day.chance(0.8 if which == 2 else 0.3) else (room,)
    day.keep(~(day.during(start, end) & ~day.inside(*spared) & day.spells(share)))
    if day.chance(0.5):
        day.walk(np.array([start]), room)
        day.scatter(start, end, day.between(0.005, 0.15), [room])


def night_trips(day: Draft) -> None:
    """To the bathroom and back, again and again in the night."""
    _trips(day, day.pick(BATHROOM), *day.span(day.rng.uniform(4, 7), (0, 7)), day.number(4, 8))


def trips(day: Draft) -> None:
    """To any room and back, again and again, at any time."""
    if day.chance(0.4):
        room = day.pick(KITCHEN, KITCHEN, ENTRANCE, LIVING)
        span = day.span(day.between(2, 6), NIGHT)
        _trips(day, room, *span, day.number(3, 8))
    else:
        room = day.pick(*[BATHROOM] * 3, KITCHEN, ENTRANCE)
        span = day.span(day.between(5, 16), DAYTIME)
        _trips(day, room, *span, day.number(12, 25))


def _trips(day: Draft, room: int, start: float, end: float, count: int) -> None:
    starts = start + (np.arange(count) + day.rng.random(count)) * (end - start) / count
    stay, minutes, rooms = day.between(1, 7), [], []
    for left in starts:
        back, origin = left + stay * day.rng.uniform(0.6, 1.4), day.room_at(left)
        there = np.arange(left + 0.5, back, day.rng.uniform(1, 3.5))
        minutes += [left, left + 0.3, *there, back + 0.5, back + 0.8]
        rooms += [origin, HALL, *[room] * len(there), HALL if day.chance(0.5) else origin, origin]
    day.walk(np.array(minutes), np.array(rooms))


def pacing(day: Draft) -> None:
    """From room to room without settling."""
    rooms = [
        room for room in day.fitted if day.chance(0.25 if room in (BATHROOM, ENTRANCE) else 0.85)
    ]
    by_night = day.chance(0.35)
    hours = day.between(0.8, 3) if by_night else day.between(2, 5)
    span = day.span(hours, *([NIGHT] if by_night else [DAYTIME, EVENING]))
    day.scatter(*span, day.between(0.3 if by_night else 0.7, 2), rooms or day.fitted)


def lingering(day: Draft) -> None:
    """Hours in a room where people spend minutes, or a night out of bed or restless in it."""
    if day.chance(0.5):
        room = day.pick(BATHROOM, BATHROOM, BATHROOM, HALL, KITCHEN, ENTRANCE)
        start, end = day.span(day.between(1.2, 4), ANY_TIME)
    else:
        room = day.pick(BEDROOM, BEDROOM, LIVING, LIVING, KITCHEN, OTHER)
        start, end = day.span(day.between(2, 6), NIGHT)
    day.keep(~day.during(start, end))
    day.walk(np.array([start]), room)
    day.scatter(start, end, day.between(0.3 if room == BEDROOM else 0.08, 1.2), [room])


def rummaging(day: Draft) -> None:
    """A door or the fridge is opened over and over."""
    by_night = day.chance(0.4)
    start, end = day.span(day.between(1, 5), NIGHT if by_night else DAYTIME)
    minutes = day.rng.uniform(start, end, round(day.between(8, 40) * (1 if by_night else 3)))
    if day.chance(0.5):
        day.walk(minutes, ENTRANCE)
        day.walk(minutes[: day.number(0, len(minutes))] + 0.3, HALL)
    elif len(contacts := np.flatnonzero(day.trail.sources == Source.CONTACT)):
        day.add(
            opened := day.trail.only(day.rng.choice(contacts, len(minutes)))._replace(
                minutes=minutes
            )
        )
        day.walk(minutes[: day.number(0, len(minutes))] - 0.2, opened.rooms[0])


def living_elsewhere(day: Draft) -> None:
    """The night is spent outside the bedroom, or the day's sitting is done in it."""
    if day.chance(0.65):
        left, room = BEDROOM, day.pick(LIVING, LIVING, OTHER)
        when = ~day.during(day.rng.uniform(6, 12) * HOUR, day.rng.uniform(20, 27) * HOUR)
    else:
        left, room, when = LIVING, day.pick(BEDROOM), day.during(0, DAY)
    day.trail = day.trail._replace(rooms=np.where(when & day.inside(left), room, day.trail.rooms))


def replaying(day: Draft) -> None:
    """A piece of the daytime happens in the night as well."""
    start, end = day.span(day.between(1, 4), NIGHT)
    sources = [day.span((end - start) / HOUR, DAYTIME) for _ in range(3)]
    source = max(sources, key=lambda span: day.during(*span).sum())
    copied = day.during(*source) & ~(day.inside(ENTRANCE) & day.chance(0.8))
    day.add(day.trail.only(copied).later(start - source[0]))


def leaving(day: Draft) -> None:
    """Out in the night, or out late and not back by midnight."""
    if day.chance(0.85):
        left, back = day.span(day.between(0.3, 4), (0, 5))
    else:
        left, back = day.rng.uniform(22.5, 23.8) * HOUR, DAY + HOUR
    day.keep(~day.during(left - 2, back + 2))
    steps = np.array([-day.between(1, 6), -0.5, 0, 0.15])
    rooms = np.array([day.room_at(left), HALL, ENTRANCE, ENTRANCE])
    seen = (np.tile(rooms, 2) == ENTRANCE) | (day.rng.random(2 * len(rooms)) < 0.8)
    day.walk(np.concatenate([left + steps, back - steps])[seen], np.tile(rooms, 2)[seen])


def shifting(day: Draft) -> None:
    """The same things at other times: earlier, later, or in another order."""
    today = day.during(0, DAY)
    minutes = day.trail.minutes[today]
    if day.chance(0.85):
        hours = day.between(2.5, 6 if day.chance(0.85) else 12) * day.rng.choice([-1, 1])
        day.move(today, (minutes + hours * HOUR) % DAY)
    else:
        blocks = day.rng.choice([6, 8, 12, 24])
        block, into = np.divmod(minutes, DAY / blocks)
        day.move(today, day.rng.permutation(blocks)[block.astype(int)] * DAY / blocks + into)


def _any_rooms(day: Draft) -> list[int]:
    rooms: list[int] = day.rng.permutation(day.fitted).tolist()
    return rooms[: day.number(1, len(rooms))]


def less_of_anything(day: Draft) -> None:
    """Less in any rooms at any time."""
    span = day.span(day.between(5, 30), (5, 24))
    day.keep(
        ~(day.during(*span) & day.inside(*_any_rooms(day)) & day.spells(day.rng.uniform(0.75, 1.2)))
    )


def more_of_anything(day: Draft) -> None:
    """More in any rooms at any time, in one spell or many.

    It is made of the day's own firings, or the network would learn what made-up ones look like.
    """
    own, there = day.trail, day.inside(*_any_rooms(day)) & day.during(0, DAY)
    if not there.any():
        return
    start, end = day.span(day.between(1.5, 8), NIGHT, ANY_TIME)
    spells = 1 if day.chance(0.5) else round(day.between(2, 10))
    apart = (end - start) / spells
    length = apart * (1 if spells == 1 else day.between(0.08, 0.5))
    middles = start + apart * (np.arange(spells) + day.rng.uniform(0.3, 0.7, spells))
    middles = middles.repeat(1 if end < 7 * HOUR else day.number(2, 5))  # the day is busy already
    copied = there if day.chance(0.5) else there | ~day.inside(ENTRANCE)
    day.add(
        *(
            own.only(copied & (np.abs(own.minutes - around) < length / 2)).later(middle - around)
            for middle, around in zip(
                middles, day.rng.choice(own.minutes[there], len(middles)), strict=True
            )
        )
    )


def anything_out_of_turn(day: Draft) -> None:
    """What belongs to the day takes the place of part of the night, or the other way round."""
    by_night = day.chance(0.5)
    start, end = (
        day.span(day.between(1.5, 5), NIGHT) if by_night else day.span(day.between(4, 9), (6, 24))
    )
    if by_night:
        source = day.span((end - start) / HOUR, DAYTIME)[0]
        copies = [day.trail.only(day.during(source, source + end - start)).later(start - source)]
    else:
        night = day.trail.only(day.during(HOUR, 5 * HOUR))
        copies = [night.later(at - HOUR) for at in np.arange(start, end, 4 * HOUR)]
    day.keep(~day.during(start, end))
    day.add(*(copy.only(copy.minutes < end) for copy in copies))


# Each with how often it is drawn, which follows how many different days it can make.
KINDS: dict[Callable[[Draft], None], float] = {
    avoiding: 2.5,
    slowing: 1.2,
    staying: 5,
    night_trips: 4,
    trips: 1.5,
    pacing: 2.5,
    lingering: 1.5,
    rummaging: 1,
    living_elsewhere: 1,
    replaying: 1.5,
    leaving: 2,
    shifting: 5,
    less_of_anything: 4,
    more_of_anything: 4,
    anything_out_of_turn: 3,
}
