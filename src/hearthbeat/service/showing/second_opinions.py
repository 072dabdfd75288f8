"""What each paper's method makes of one day, and what each sensitivity would have meant."""

from collections.abc import Callable, Sequence
from datetime import UTC, timedelta
from functools import partial
from typing import NamedTuple

from hearthbeat.detectors.methods import recipe_for
from hearthbeat.judge import JudgedDay, routine_days
from hearthbeat.models import Models, shipped_verdict
from hearthbeat.monitor import Monitor
from hearthbeat.options import Method, Sensitivity
from hearthbeat.routine.usual import DEVELOPMENT_DAYS, LEARNING_DAYS
from hearthbeat.service.store import events, schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.gaps import gaps_from
from hearthbeat.service.store.homes import described
from hearthbeat.service.store.records import Row
from hearthbeat.service.watching.findings import NEED_A_PERSON
from hearthbeat.service.watching.marking import Fittings, Marker
from hearthbeat.service.watching.shared import outages_of
from hearthbeat.sources.home import Home
from hearthbeat.sources.log import Log
from hearthbeat.timeline.frame import DAY_US, from_us
from hearthbeat.verdict.decide import Verdict, decide
from hearthbeat.views.alerts import DelayView, delay_view
from hearthbeat.watch.alerts import Audience
from hearthbeat.watch.outages import Outage

TRIED_ON_US = 90 * DAY_US
MONTH = timedelta(days=30)


def by_each_method(
    home: Home, sensitivity: Sensitivity, judged: Sequence[JudgedDay]
) -> dict[Method, Verdict]:
    """Of the last of these days, as `analyze --method` would have it."""
    from hearthbeat.routine.zone_forecast import TEST_DAYS

    day, learned, verdicts = judged[-1].day, routine_days(judged[:-1]), {}
    for method in list(Method)[1:]:
        detector = recipe_for(method).detector(home, shipped_verdict())
        # Only the GRU's latest fit counts, and each takes a second.
        refits = max(len(learned) - DEVELOPMENT_DAYS, 0) // TEST_DAYS
        for earlier in learned[refits * TEST_DAYS :] if method is Method.GRU else learned:
            detector.learn(earlier)
        verdicts[method] = decide(
            day, detector.score(day), recipe_for(method).limits(sensitivity), None
        )
    return verdicts


class Trial(NamedTuple):
    days: int
    urgent_a_month: float
    all_a_month: float
    delays: DelayView | None


def _trials(
    home: Home, marked: Log, outages: list[Outage], until_us: int, models: Models
) -> dict[Sensitivity, Trial]:
    days, trials = int(until_us - marked.times_us[0]) // DAY_US if marked else 0, {}
    for sensitivity in Sensitivity if days >= LEARNING_DAYS else ():
        monitor = Monitor(home, sensitivity=sensitivity, models=models)
        monitor.feed(marked, from_us(until_us, UTC), outages)
        alerts = [alert for alert in monitor.alerts if alert.audience != Audience.TECHNICIAN]
        urgent, months = sum(alert.kind in NEED_A_PERSON for alert in alerts), days / MONTH.days
        watch = monitor.observer.watch
        delays = delay_view(watch.stillness, home.tells_pet_apart) if watch else None
        trials[sensitivity] = Trial(days, urgent / months, len(alerts) / months, delays)
    return trials


def sensitivity_trials(
    store: Store, home: Row, models: Models
) -> Callable[[], dict[Sensitivity, Trial]]:
    """The home's last 90 days, to be lived through again at each. Empty if there are too few."""
    span = range(max((home.last_event_us or 0) - TRIED_ON_US, 0), (home.last_event_us or 0) + 1)
    with store.reading() as records:
        sensors = records.all(schema.sensors, home=home.id)
        fittings = Fittings(described(records, home, sensors), sensors)
        stored = events.stored_events(records, home.id, span.start, span.stop)
        marked = Marker().mark(stored, fittings, gaps_from(records, home.id, span.start), span)
        outages = outages_of(records, home.id, span)
    return partial(_trials, fittings.home, marked, outages, span.stop, models)
