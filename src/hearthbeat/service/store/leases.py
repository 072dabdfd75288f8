"""Which process watches which home. Each takes an even share, and the homes of any that dies.

A process is dead once its connections are gone, or it has not beaten for a minute by the clock of
the one that looks. What it may still try to write about a home is refused by `leased`.
"""

import secrets
from collections.abc import Collection, Sequence
from math import ceil

import sqlalchemy as sa

from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.store import schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.deafness import ALIVE_EVERY_US, lose_links
from hearthbeat.service.store.homes import held
from hearthbeat.service.store.records import Records, Row
from hearthbeat.timeline.frame import MINUTE_US
from hearthbeat.watch.outages import MIN_HOMES, witnesses

LEASE_US, SHARED_BEAT_US = MINUTE_US, 5 * SECOND_US
RECONNECTS_WITHIN_US = 3 * SECOND_US  # after the database has restarted
GIVEN_AT_A_TIME = 1000
HOME, SERVER = schema.homes.c, schema.servers.c


def leased(records: Records, home: int, server: int) -> Row:
    """As `held`."""
    if (row := held(records, home)).server != server:
        raise NotFoundError("Another process watches this home.")
    return row


def _hand_back(records: Records, homes: sa.ColumnElement[bool], heard_us: int) -> None:
    lose_links(records, homes, heard_us)
    records.change_all(schema.homes, homes, server=None)


class Leases:
    """`number` is this process's, and changes if it was taken for dead."""

    def __init__(self, store: Store) -> None:
        self._store, self.number, self.homes = store, 0, frozenset[int]()
        self._leaving: set[int] = set()
        self._beats: dict[int, tuple[int, int]] = {}  # each server's, and when they last rose
        self._absent_us: dict[int, int] = {}
        self._others: list[Row] = []
        self._due_us = self._looked_us = self._watched_us = 0
        mark = store.folder / "folder-id"
        with store.writing() as records:
            self._others = others = self._living(records, records.all(schema.servers))
            if not (others or mark.exists()):
                mark.touch(mode=0o600)
                mark.write_text(secrets.token_hex(8))
            self._folder = mark.read_text() if mark.exists() else ""
            if any(other.folder != self._folder for other in others):
                raise InputError(
                    "Hearthbeat is already serving this database from another data folder. "
                    "Give every process the same one, on a file system that they share."
                )

    @property
    def staying(self) -> frozenset[int]:
        """The homes that it is not about to give to another."""
        return self.homes - self._leaving if self._leaving else self.homes

    @property
    def has_others(self) -> bool:
        return bool(self._others)

    def is_first(self, records: Records) -> bool:
        """The oldest process does what must be done only once."""
        return bool(records.connection.scalar(sa.select(sa.func.min(SERVER.id))) == self.number)

    def _watched_for_us(self) -> int:
        """Time in which this one was stopped or cut off says nothing of the others."""
        last_us, self._looked_us = self._looked_us, self._store.clock.elapsed_us()
        self._watched_us += min(self._looked_us - last_us, SHARED_BEAT_US)
        return self._watched_us

    def _living(self, records: Records, servers: Sequence[Row]) -> list[Row]:
        elapsed_us, store = self._watched_for_us(), self._store
        others = [own for own in servers if own.name != store.name]
        self._beats = {
            own.id: seen
            if (seen := self._beats.get(own.id)) and seen[0] == own.beats
            else (own.beats, elapsed_us)
            for own in others
        }
        connected = store.connected(records) if others else set()
        self._absent_us = {
            own.id: self._absent_us.get(own.id, elapsed_us)
            for own in others
            if own.name not in connected
        }
        known = {own.id for own in self._others}

        def lives(server: Row) -> bool:
            absent_us = self._absent_us.get(server.id)
            may_return = server.id in known and elapsed_us - (absent_us or 0) < RECONNECTS_WITHIN_US
            has_beaten = elapsed_us - self._beats[server.id][1] < LEASE_US
            return has_beaten and (absent_us is None or may_return)

        return list(filter(lives, others))

    def _take_share(self, records: Records, linked: Collection[int]) -> None:
        """The first process also has the witnesses, since an outage is found from all of them."""
        query = sa.select(*HOME["id", "server", "live_us"]).order_by(HOME.id)
        homes = records.connection.execute(query).all()
        live = [home for home, _, live_us in homes if live_us] if self._others else []
        pinned = set(witnesses(live)) if len(live) >= MIN_HOMES else set()
        rest = {home: server for home, server, _ in homes if home not in pinned}
        share = ceil(len(rest) / (len(self._others) + 1))
        own = [home for home, server in rest.items() if server == self.number]
        free = [home for home, server in rest.items() if server is None]
        free = free[: max(share - len(own), 0)]
        surplus = own[share:]
        is_wanted = (HOME.id <= max(free, default=0)) & HOME.id.not_in(pinned)
        if self.is_first(records):
            is_wanted |= HOME.id.in_(pinned)
        else:
            surplus += [
                home for home, server, _ in homes if home in pinned and server == self.number
            ]
        records.change_all(schema.homes, HOME.server.is_(None), is_wanted, server=self.number)
        # A link stops first, or its goodbye to the broker could follow the next one's greeting.
        if given := [home for home in surplus if home not in linked][:GIVEN_AT_A_TIME]:
            _hand_back(records, HOME.id.in_(given), records.now_us)
        self._leaving = {*surplus} - {*given}
        self.homes = frozenset(
            records.connection.scalars(sa.select(HOME.id).filter_by(server=self.number))
        )

    def _beat(self, records: Records, linked: Collection[int]) -> None:
        in_turn = schema.servers.select().order_by(SERVER.id).with_for_update()
        servers = records.connection.execute(in_turn).all()
        self._others = self._living(records, servers)
        for server in servers:
            if server.id != self.number and server not in self._others:
                _hand_back(records, HOME.server == server.id, server.alive_us)
                records.remove(schema.servers, id=server.id)
        if self.number not in (server.id for server in servers):
            own = {"name": self._store.name, "folder": self._folder, "alive_us": records.now_us}
            self.number = records.add(schema.servers, **own).id
        records.change_all(
            schema.servers,
            SERVER.id == self.number,
            beats=SERVER.beats + 1,
            alive_us=records.now_us,
        )
        self._take_share(records, linked)

    def renew(self, linked: Collection[int]) -> None:
        """`linked` are the homes to which this process has a link running."""
        with self._store.reading() as records:
            servers = records.all(schema.servers)
            living = {self.number, *(own.id for own in self._living(records, servers))}
            known = {self.number, *(own.id for own in self._others)}
            is_steady = living == known == {own.id for own in servers} and not self._leaving
            is_steady = is_steady and not records.last(schema.homes, server=None)
        if is_steady and self._store.clock.elapsed_us() < self._due_us:
            return
        self._due_us = 0  # until it has been stored
        with self._store.writing() as records:
            self._beat(records, linked)
        every_us = SHARED_BEAT_US if self._others else ALIVE_EVERY_US
        self._due_us = self._store.clock.elapsed_us() + every_us

    def note_stopping(self, records: Records) -> None:
        records.change(schema.servers, self.number, alive_us=records.now_us)
