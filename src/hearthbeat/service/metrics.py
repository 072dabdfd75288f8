"""Figures for Prometheus. None names a home, or shows when anyone is out."""

from collections.abc import Iterator

import sqlalchemy as sa
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.delivery.outbox import IS_WAITING, Progress
from hearthbeat.service.running import Service
from hearthbeat.service.store import schema
from hearthbeat.service.store.presents import present_of
from hearthbeat.service.store.schema import AlertState
from hearthbeat.watch.present import State


class Figures(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        service, alert, message = self._service, schema.alerts.c, schema.outbox.c
        with service.store.reading() as records:

            def count(*where: sa.ColumnElement[bool]) -> int:
                return records.connection.scalar(sa.select(sa.func.count()).where(*where)) or 0

            homes = records.all(schema.homes)
            states = [present_of(home, records.now_us).state for home in homes if home.live_us]
            is_open = alert.state == AlertState.OPEN, alert.is_urgent.is_(True)
            figures = {
                "well": ("1 while /healthz answers 200", service.is_well),
                "round_age_seconds": (
                    "Since the scheduler last finished a round",
                    (service.clock.elapsed_us() - (service.last_round_us or 0)) / SECOND_US,
                ),
                "homes_live": ("Homes with a live source", len(states)),
                "homes_unseen": ("Live homes that cannot be seen", states.count(State.CANNOT_SEE)),
                "links_down": (
                    "Connections to Home Assistant or MQTT that are down",
                    count(schema.links.c.is_connected.is_not(True)),
                ),
                "events_taken": ("Events taken in", sum(home.arrivals for home in homes)),
                "alerts_open": ("Urgent alerts that are open", count(*is_open)),
                "alerts_unacknowledged": (
                    "Those of them that nobody has acknowledged",
                    count(*is_open, alert.acknowledged_us.is_(None)),
                ),
                "messages_sent": ("Messages sent", count(message.state == Progress.SENT)),
                "messages_failing": (
                    "Tried, and not yet sent",
                    count(IS_WAITING, message.attempts > 0),
                ),
                "problems": (
                    "Problems that still stand",
                    count(schema.problems.c.ended_us.is_(None)),
                ),
            }
        for name, (meaning, value) in figures.items():
            yield GaugeMetricFamily(f"hearthbeat_{name}", meaning, value)


def exposition(service: Service) -> bytes:
    registry = CollectorRegistry()
    registry.register(Figures(service))
    ProcessCollector(registry=registry)
    return generate_latest(registry)
