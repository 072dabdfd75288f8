"""One transaction, with short forms for what is asked of it everywhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypeAlias

import sqlalchemy as sa
from pydantic import Field
from sqlalchemy.dialects import postgresql, sqlite

from hearthbeat.service.store import schema

Row: TypeAlias = sa.Row[*tuple[Any, ...]]
Condition = sa.ColumnElement[bool]
NOBODY = "the service"
LARGEST_NUMBER = 2**31 - 1
Numbered = Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]


def _where(table: sa.Table, more: Sequence[Condition], equal: dict[str, Any]) -> list[Condition]:
    return [*more, *(table.c[name] == value for name, value in equal.items())]


# Building a statement takes longer than running it, so the usual ones are built once.
@cache
def _selecting(
    table: sa.Table, only_last: bool, *columns: tuple[str, bool]
) -> sa.Select[*tuple[Any, ...]]:
    """Each column is to equal the parameter of its name, or else to be null."""
    equal: dict[str, Any] = {
        name: None if is_null else sa.bindparam(name) for name, is_null in columns
    }
    query = table.select().where(*_where(table, (), equal))
    if only_last:
        return query.order_by(*(column.desc() for column in table.primary_key)).limit(1)
    return query.order_by(*table.primary_key)


@cache
def _changing(table: sa.Table) -> sa.Update:
    return table.update().where(table.c.id == sa.bindparam("_number"))


def _insert(table: sa.Table, is_sqlite: bool) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(table) if is_sqlite else postgresql.insert(table)


@cache
def unless_present(table: sa.Table, is_sqlite: bool) -> sa.Insert:
    return _insert(table, is_sqlite).on_conflict_do_nothing()


@dataclass(frozen=True)
class Records:
    connection: sa.Connection
    now_us: int
    who: str = NOBODY

    def _found(
        self, table: sa.Table, only_last: bool, more: Sequence[Condition], equal: dict[str, Any]
    ) -> sa.CursorResult[*tuple[Any, ...]]:
        query = _selecting(table, only_last, *((name, own is None) for name, own in equal.items()))
        return self.connection.execute(query.where(*more) if more else query, equal)

    def all(self, table: sa.Table, *more: Condition, **equal: Any) -> Sequence[Row]:
        return self._found(table, False, more, equal).all()

    def last(self, table: sa.Table, *more: Condition, **equal: Any) -> Row | None:
        """By primary key."""
        return self._found(table, True, more, equal).first()

    def add(self, table: sa.Table, **values: Any) -> Row:
        return self.connection.execute(table.insert().returning(table), values).one()

    def add_all(self, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            self.connection.execute(table.insert(), rows)

    @property
    def is_sqlite(self) -> bool:
        return self.connection.dialect.name == "sqlite"

    def change(self, table: sa.Table, number: int, /, **values: Any) -> None:
        self.connection.execute(_changing(table), values | {"_number": number})

    def change_all(self, table: sa.Table, /, *where: Condition, **values: Any) -> None:
        self.connection.execute(table.update().where(*where).values(values))

    def remove(self, table: sa.Table, *more: Condition, **equal: Any) -> int:
        return self.connection.execute(table.delete().where(*_where(table, more, equal))).rowcount

    def fact(self, name: str) -> Any:
        row = self.last(schema.facts, name=name)
        return row and row.value

    def set_fact(self, name: str, value: object) -> None:
        insert = _insert(schema.facts, self.is_sqlite).values(name=name, value=value)
        self.connection.execute(
            insert.on_conflict_do_update(
                index_elements=["name"], set_={"value": insert.excluded.value}
            )
        )

    def audit(self, action: str, home: int | None = None, detail: object = "") -> None:
        told = {"who": self.who, "action": action, "detail": str(detail)}
        self.add(schema.audit, home=home, time_us=self.now_us, **told)
