"""A drift in a carer's words."""

from hearthbeat import wording
from hearthbeat.routine.drift import Drift
from hearthbeat.verdict.reasons import amount
from hearthbeat.wording import say


def describe_drift(drift: Drift) -> str:
    figure, rose = drift.figure, drift.sign > 0
    return say(
        f"{'rose' if rose else 'fell'}.{figure.name}",
        before=amount(drift.before, figure.unit),
        now=amount(drift.lately, figure.unit),
        percent=round(100 * abs(drift.lately - drift.before) / max(abs(drift.before), 1)),
        since=wording.part_of_month(drift.since),
    )
