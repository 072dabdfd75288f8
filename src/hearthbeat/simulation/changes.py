"""Named changes of routine. Each docstring is what `hearthbeat simulate` tells the user."""

from collections.abc import Callable

import numpy as np

from hearthbeat.simulation.editing import Editor
from hearthbeat.sources.home import Room

MINUTE = 1 / 60
DAY_ROOMS = (Room.KITCHEN, Room.LIVING, Room.DINING, Room.OTHER)


def _leave(home: Editor, left: float, back: float) -> None:
    home.needs(Room.ENTRANCE)
    home.quieten(left - 3 * MINUTE, back + MINUTE)
    home.walk([(left - MINUTE, Room.HALL), (left, Room.ENTRANCE)])
    home.walk([(back, Room.ENTRANCE), (back + MINUTE / 2, Room.HALL)])


def late_rising(home: Editor) -> None:
    """The night goes on for about four hours more."""
    home.needs(*DAY_ROOMS)
    woke = (home.first_movement(DAY_ROOMS, after=5.5) or 8) - 0.75
    home.replay(woke - home.rng.uniform(4.2, 5), woke, at=woke)


def night_trips(home: Editor) -> None:
    """Five to seven more trips to the bathroom in the night."""
    home.needs(Room.BATHROOM)
    count = home.rng.integers(5, 8)
    route = [
        (0, Room.BEDROOM),
        (0.4, Room.HALL),
        (0.7, Room.BATHROOM),
        (3, Room.BATHROOM),
        (5, Room.BEDROOM),
    ]
    starts = 0.3 + (np.arange(count) + home.rng.uniform(0, 0.5, count)) * 5.2 / count
    home.walk((start + minutes * MINUTE, room) for start in starts for minutes, room in route)


def night_wandering(home: Editor) -> None:
    """Up and about for an hour or two in the small hours."""
    first = home.rng.uniform(1.5, 3)
    last = first + home.rng.uniform(1, 2)
    home.quieten(first, last)
    _pace(home, first, last, minutes_a_room=2.5)
    home.walk([(last, Room.BEDROOM)])


def night_outing(home: Editor) -> None:
    """Out of the home for about an hour in the small hours."""
    left = home.rng.uniform(1.5, 3.2)
    back = left + home.rng.uniform(0.7, 1.5)
    _leave(home, left, back)
    home.walk([(back + 2 * MINUTE, Room.BEDROOM)])


def day_in_bed(home: Editor) -> None:
    """Morning and afternoon are spent like the night before."""
    for hour in (6.5, 10.5, 15, 19):
        home.replay(1.5, 5.2, at=hour)


def skipped_meals(home: Editor) -> None:
    """The kitchen is hardly used all day."""
    home.needs(Room.KITCHEN)
    home.quieten(0, 24, [Room.KITCHEN, Room.DINING], leaving=0.07)


def _pace(home: Editor, first: float, last: float, minutes_a_room: float) -> None:
    rooms = sorted(home.rooms() - {Room.ENTRANCE, Room.BATHROOM}) or sorted(home.rooms())
    hours = home.rng.uniform(first, last, round((last - first) / MINUTE / minutes_a_room))
    home.walk((hour, rooms[home.rng.integers(len(rooms))]) for hour in np.sort(hours))


def pacing(home: Editor) -> None:
    """Restless walking from room to room for most of the evening."""
    first = home.rng.uniform(17, 18.5)
    _pace(home, first, first + 3.5, minutes_a_room=0.7)


def visit(home: Editor) -> None:
    """Lively company for three hours of the afternoon."""
    home.needs(Room.ENTRANCE)
    came = (home.first_movement(DAY_ROOMS, after=home.rng.uniform(13, 15)) or 14) + 5 * MINUTE
    home.walk([(came, Room.ENTRANCE), (came + 3, Room.ENTRANCE)])
    _pace(home, came, came + 3, minutes_a_room=0.7)


def collapse(home: Editor) -> None:
    """No sign of life from the early afternoon until the next morning."""
    fell = home.first_movement(DAY_ROOMS, after=home.rng.uniform(13, 15)) or 14
    home.quieten(fell + MINUTE / 6, 32)


def trip(home: Editor) -> None:
    """Away from mid-morning until the afternoon three days later."""
    _leave(home, home.rng.uniform(10, 11), 72 + home.rng.uniform(15, 17))


def dead_sensor(home: Editor) -> None:
    """The kitchen's sensors send nothing for a week."""
    home.needs(Room.KITCHEN)
    home.quieten(0, 7 * 24, [Room.KITCHEN])


def _named(*changes: Callable[[Editor], None]) -> dict[str, Callable[[Editor], None]]:
    return {change.__name__.replace("_", "-"): change for change in changes}


_WITHIN_A_DAY = _named(
    late_rising, night_trips, night_wandering, night_outing, day_in_bed, skipped_meals, pacing
)
ONE_DAY_CHANGES = list(_WITHIN_A_DAY)
CHANGES = _WITHIN_A_DAY | _named(visit, collapse, trip, dead_sensor)
