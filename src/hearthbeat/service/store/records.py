"""One transaction, with short forms for what is asked of it everywhere."""

from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Records:
    connection: sa.Connection
    now_us: int
    who: str = NOBODY

    def all(self, table: sa.Table, *more: Condition, **equal: Any) -> Sequence[Row]:
        query = table.select().where(*_where(table, more, equal)).order_by(*table.primary_key)
        return self.connection.execute(query).all()

    def last(self, table: sa.Table, *more: Condition, **equal: Any) -> Row | None:
        """By primary key."""
        query = table.select().where(*_where(table, more, equal))
        newest_first = (column.desc() for column in table.primary_key)
        return self.connection.execute(query.order_by(*newest_first).limit(1)).first()

    def add(self, table: sa.Table, **values: Any) -> Row:
        return self.connection.execute(table.insert().returning(table), values).one()

    def add_all(self, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            self.connection.execute(table.insert(), rows)

    @property
    def is_sqlite(self) -> bool:
        return self.connection.dialect.name == "sqlite"

    def _insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def unless_present(self, table: sa.Table) -> sa.Insert:
        return self._insert(table).on_conflict_do_nothing()

    def change(self, table: sa.Table, number: int, /, **values: Any) -> None:
        self.change_all(table, table.c.id == number, **values)

    def change_all(self, table: sa.Table, /, *where: Condition, **values: Any) -> None:
        self.connection.execute(table.update().where(*where).values(values))

    def remove(self, table: sa.Table, *more: Condition, **equal: Any) -> int:
        return self.connection.execute(table.delete().where(*_where(table, more, equal))).rowcount

    def fact(self, name: str) -> Any:
        row = self.last(schema.facts, name=name)
        return row and row.value

    def set_fact(self, name: str, value: object) -> None:
        insert = self._insert(schema.facts).values(name=name, value=value)
        self.connection.execute(
            insert.on_conflict_do_update(
                index_elements=["name"], set_={"value": insert.excluded.value}
            )
        )

    def audit(self, action: str, home: int | None = None, detail: object = "") -> None:
        told = {"who": self.who, "action": action, "detail": str(detail)}
        self.add(schema.audit, home=home, time_us=self.now_us, **told)
