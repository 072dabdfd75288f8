"""Who may sign in, and which homes they see."""

from collections.abc import Sequence
from functools import cache
from threading import Semaphore

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.service.store import schema, tokens
from hearthbeat.service.store.homes import Name, held
from hearthbeat.service.store.records import Numbered, Records, Row
from hearthbeat.service.store.tokens import Use
from hearthbeat.sources.plans import Strict
from hearthbeat.wording import say

SHORTEST_PASSWORD = 10
# OWASP's least for Argon2id. Two at a time, so that a flood of guesses cannot take the memory.
_HASHER, _HASHING = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1), Semaphore(2)


class Invitation(Strict):
    name: Name
    is_administrator: bool = False
    homes: tuple[Numbered, ...] = ()


def folded(name: str) -> str:
    return name.strip().casefold()


def user_named(records: Records, name: str) -> Row | None:
    return next((u for u in records.all(schema.users) if folded(u.name) == folded(name)), None)


def has_administrator(records: Records) -> bool:
    can_sign_in = schema.users.c.password_hash.is_not(None)
    return bool(records.last(schema.users, can_sign_in, is_administrator=True))


def homes_of(records: Records, user: Row, **equal: int) -> Sequence[Row]:
    granted = schema.homes.c.id.in_(sa.select(schema.grants.c.home).filter_by(user=user.id))
    return records.all(schema.homes, sa.true() if user.is_administrator else granted, **equal)


def _keep_an_administrator(records: Records, leaving: Row) -> None:
    others = schema.users.c.id != leaving.id, schema.users.c.password_hash.is_not(None)
    is_needed = leaving.is_administrator and leaving.password_hash
    if is_needed and not records.last(schema.users, *others, is_administrator=True):
        raise InputError(f"{leaving.name} is the only administrator.")


def set_access(records: Records, given: Invitation) -> Row:
    """Adds the user if there is none of that name."""
    user = user_named(records, given.name) or records.add(
        schema.users, name=given.name, is_administrator=False
    )
    if not given.is_administrator:
        _keep_an_administrator(records, user)
    records.change(schema.users, user.id, is_administrator=given.is_administrator)
    records.remove(schema.grants, user=user.id)
    for home in set(given.homes):
        records.add(schema.grants, user=user.id, home=held(records, home).id)
    access = "administrator" if given.is_administrator else f"homes {sorted(given.homes)}"
    records.audit("access set", detail=f"{user.name}: {access}")
    return user


def add_first_administrator(records: Records, name: str) -> Row:
    if user_named(records, name) or not (name.strip() and name.isprintable() and len(name) < 300):
        raise InputError(say("page.name_taken"))
    return set_access(records, Invitation(name=name, is_administrator=True))


def welcome_path(records: Records, user: int | None) -> str:
    """Where a user chooses a password, once. Without one, it makes the first administrator."""
    return f"/welcome/{tokens.issue(records, Use.WELCOME, user=user)}"


def remove_user(records: Records, number: int) -> None:
    if not (user := records.last(schema.users, id=number)):
        raise NotFoundError("There is no such user.")
    _keep_an_administrator(records, user)
    records.remove(schema.users, id=number)
    records.audit("user removed", detail=user.name)


def hashed_password(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(say("page.short_password", count=SHORTEST_PASSWORD))
    with _HASHING:
        return _HASHER.hash(password)


def set_password(records: Records, user: Row, password_hash: str) -> None:
    """Whoever was signed in with the old one no longer is."""
    records.change(schema.users, user.id, password_hash=password_hash)
    records.remove(schema.tokens, user=user.id)
    records.audit("password set", detail=user.name)


@cache
def _nobody_s_hash() -> str:
    return _HASHER.hash("")


def is_password(user: Row | None, password: str) -> bool:
    """Takes as long for a name that does not exist."""
    stored = user and user.password_hash
    try:
        with _HASHING:
            return _HASHER.verify(stored or _nobody_s_hash(), password) and bool(stored)
    except VerificationError:
        return False
