"""What the watch costs live: a Monitor fed one event, or only the time, after two months."""

import pickle
from datetime import timedelta
from functools import partial
from statistics import quantiles
from time import perf_counter

import hearthbeat

EVENTS, TICKS = 1000, 300


def timed(calls) -> str:
    times_ms = []
    for call in calls:
        started = perf_counter()
        call()
        times_ms.append(1000 * (perf_counter() - started))
    cuts = quantiles(times_ms, n=100)
    return f"median {cuts[49]:.1f} ms, 99th percentile {cuts[98]:.1f} ms"


if __name__ == "__main__":
    (recording,) = hearthbeat.read(hearthbeat.simulate(days=62, seed=700).events).recordings
    monitor, events = hearthbeat.Monitor(recording.home), recording.events
    monitor.feed(events[:-EVENTS])
    print("An event:", timed(partial(monitor.feed, e) for e in events[-EVENTS:].iter_slices(1)))
    ticks = (events["time"][-1] + timedelta(minutes=n) for n in range(TICKS))
    print("A tick:", timed(partial(monitor.feed, events.clear(), now) for now in ticks))
    print("The present:", timed([monitor.present] * 100))
    print(f"State: {len(pickle.dumps(monitor)) / 2**20:.1f} MiB")
