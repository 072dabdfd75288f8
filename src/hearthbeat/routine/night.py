"""The night that ends on a frame's day."""

from hearthbeat.activities.episodes import Activity, Doings
from hearthbeat.arrays import runs
from hearthbeat.timeline.frame import HOUR, Frame

EARLIEST_BEDTIME_HOUR = -6
LATEST_BEDTIME_HOUR = 12
CORE_HOURS = (-2, 8)
# Getting up in the small hours rarely starts the day; getting up later usually does.
SMALL_HOURS = (-1, 4.5)
BREAK_IN_SMALL_HOURS_MINUTES = 180
BREAK_MINUTES = 45
LATE_RISING_HOUR, DAY_IN_BED_HOUR = 10, 17


def find_night(frame: Frame, doings: Doings) -> slice | None:
    """From falling asleep to rising: the chain of sleeps with the most sleep in the night."""
    asleep = doings.during(Activity.SLEEP)
    earliest, latest = frame.position(EARLIEST_BEDTIME_HOUR), frame.position(LATEST_BEDTIME_HOUR)
    chains: list[slice] = []
    for start, end in runs(asleep):
        if end <= earliest:
            continue
        if chains:
            woke = chains[-1].stop
            early = SMALL_HOURS[0] <= frame.clock[woke] / HOUR < SMALL_HOURS[1]
            if start - woke < (BREAK_IN_SMALL_HOURS_MINUTES if early else BREAK_MINUTES):
                chains[-1] = slice(chains[-1].start, end)
                continue
        if start >= latest:
            break
        chains.append(slice(start, end))
    core = frame.hours(*CORE_HOURS)

    def core_sleep(chain: slice) -> int:
        return int(asleep[max(chain.start, core.start) : min(chain.stop, core.stop)].sum())

    night = max(chains, key=core_sleep, default=None)
    if not (night and core_sleep(night)):
        return None
    if night.stop > frame.position(DAY_IN_BED_HOUR):
        # Dozing all day must not join two nights into one that nobody ever got up from.
        morning = frame.position(LATE_RISING_HOUR)
        night = slice(
            night.start, min(end for _, end in runs(asleep) if end > max(morning, night.start))
        )
    return night
