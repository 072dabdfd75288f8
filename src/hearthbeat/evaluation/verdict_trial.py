"""One home replayed under every method, untouched and with changes written in."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np
import polars as pl

from hearthbeat.detectors.base import Evidence
from hearthbeat.detectors.telling import told_hours
from hearthbeat.evaluation.study import Row
from hearthbeat.judge import Judge
from hearthbeat.models import Models
from hearthbeat.observer import observed
from hearthbeat.options import Method, Sensitivity
from hearthbeat.routine.day import Day
from hearthbeat.routine.trail import ROW
from hearthbeat.routine.usual import HISTORY_DAYS, MIN_DAYS_OF_A_FIGURE, SETTLED_DAYS
from hearthbeat.simulation.changes import ONE_DAY_CHANGES
from hearthbeat.simulation.twin import changed_recording
from hearthbeat.sources.events import Recording
from hearthbeat.verdict.decide import Status, Verdict
from hearthbeat.verdict.ranking import topic_of

UNTOUCHED, DAILY_COUNT, CHANCE = "untouched", "daily-count", "chance"
DAYS_APART = 3  # so that no two changes share a frame
MOST_CHANGES_A_ROUND = 30
LEAST_CHANGE_MINUTES = 4
# What a reason must be about, where a change has a place, and whether it must say more or less.
TOPICS = {"night-trips": "bathroom", "night-outing": "entrance", "skipped-meals": "kitchen"}
MORE = ("night-trips", "night-outing", "night-wandering", "pacing")

COLUMNS = pl.Schema(
    {
        "home": pl.String,
        "date": pl.Date,
        "case": pl.String,
        "method": pl.String,
        "score": pl.Float64,
    }
    | {"flagged": pl.Boolean, "provisional": pl.Boolean, "named": pl.Boolean, "reason": pl.String}
)

Cases = dict[date, list[tuple[str, Day]]]


def changed_days(
    recording: Recording, days: Sequence[Day], rounds: int, seed: int, models: Models
) -> Cases:
    """Each round changes every third of `days`, in a copy of the home."""
    rng, cases = np.random.default_rng(seed), defaultdict(list)
    for number in range(rounds):
        chosen = [day for day in days if day.date.toordinal() % DAYS_APART == number % DAYS_APART]
        before = {day.date: day for day in chosen[-MOST_CHANGES_A_ROUND:]}
        names = np.resize(rng.permutation(ONE_DAY_CHANGES), len(before)).tolist()
        changes = dict(zip(before, names, strict=True))
        for seen in observed(changed_recording(recording, changes, rng), models) if changes else ():
            if (own := before.get(seen.day.date)) is None:
                continue
            if np.abs(seen.day.active_minutes - own.active_minutes).sum() >= LEAST_CHANGE_MINUTES:
                cases[own.date].append((changes[own.date], seen.day))
    return cases


def _figure(day: Day, evidence: Evidence) -> float:
    if evidence.hours is None:
        return day.markers[evidence.what]
    return float(np.nansum(told_hours(day)[ROW[evidence.what], slice(*evidence.hours)]))


def names_the_change(evidence: Evidence, change: str, before: Day, after: Day) -> bool:
    """Whether the change moved that very figure, by half or more of its way out of the usual."""
    sign, topic = np.sign(evidence.surprise), topic_of(evidence)
    moved = (_figure(after, evidence) - np.nan_to_num(_figure(before, evidence))) * sign
    beyond = evidence.seen - evidence.high if sign > 0 else evidence.low - evidence.seen
    right_way = evidence.hours is None or (sign > 0) == (change in MORE)
    return bool(moved >= max(beyond / 2, 1e-9) and right_way and TOPICS.get(change, topic) == topic)


def method_rows(judge: Judge, days: Sequence[Day], cases: Cases, explain: bool) -> Iterator[Row]:
    def row(day: Day, case: str, verdict: Verdict) -> Row:
        flagged = verdict.status is Status.UNUSUAL
        return {"date": day.date, "case": case, "score": verdict.score, "flagged": flagged}

    for day in days:
        for change, after in cases.get(day.date, ()):
            _, verdict = judge.weigh(after)
            own = row(day, change, verdict)
            if explain and own["flagged"]:
                named = any(names_the_change(e, change, day, after) for e in verdict.told[:1])
                own |= {"named": named or after.is_lifeless, "reason": verdict.reasons[0]}
            yield own
        verdict = judge.take(day, (), ()).verdict
        yield row(day, UNTOUCHED, verdict) | {"provisional": verdict.provisional}


def _plain_rows(days: Sequence[Day], cases: Cases, rng: np.random.Generator) -> Iterator[Row]:
    """The day's count in standard deviations from its mean, either way; and a random score."""
    totals: deque[float] = deque(maxlen=HISTORY_DAYS)
    for day in days:
        for case, own in (*cases.get(day.date, ()), (UNTOUCHED, day)):
            distance = None
            if len(totals) >= MIN_DAYS_OF_A_FIGURE and own.is_whole:
                distance = abs(own.counts[-1].sum() - np.mean(totals)) / (np.std(totals) + 1)
            for method, score in ((DAILY_COUNT, distance), (CHANCE, rng.random())):
                yield {"method": method, "date": day.date, "case": case, "score": score}
        if day.teaches:
            totals.append(day.counts[-1].sum())


def compared_days(recording: Recording, days: Sequence[Day]) -> list[Day]:
    """Those seen whole, once every method has had time to learn."""
    plans, compared, learned = recording.home.plans, [], 0
    for day in days:
        learned *= day.date not in plans.new_normal
        if day.teaches and not plans.sets_apart(day.date):
            compared += [day] if learned >= SETTLED_DAYS else []
            learned += 1
    return compared


def replay(
    recording: Recording,
    *,
    methods: Sequence[Method],
    sensitivity: Sensitivity,
    models: Models,
    rounds: int,
    seed: int,
) -> pl.DataFrame:
    """A row for each method, day and case. A changed day is judged after the untouched past."""
    days = [seen.day for seen in observed(recording, models)]
    compared = compared_days(recording, days)
    cases = changed_days(recording, compared, rounds, seed, models)
    rows = list(_plain_rows(days, cases, np.random.default_rng(seed)))
    for method in methods:
        judge = Judge(recording.home, method=method, sensitivity=sensitivity, models=models)
        own = method_rows(judge, days, cases, explain=method is Method.DEFAULT)
        rows += [{"method": method.value} | row for row in own]
    dates = [day.date for day in compared]
    return pl.DataFrame(rows, COLUMNS).with_columns(
        home=pl.lit(recording.home.name), compared=pl.col("date").is_in(dates)
    )
