"""Who may sign in, and which homes they see."""

from collections.abc import Sequence
from functools import cache
from threading import Semaphore

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.service.store import schema, tokens
from hearthbeat.service.store.homes import Name, folded_name, held
from hearthbeat.service.store.records import Numbered, Records, Row
from hearthbeat.service.store.tokens import Use
from hearthbeat.sources.plans import Strict
from hearthbeat.wording import say

SHORTEST_PASSWORD = 10
# OWASP's least for Argon2id. Two at a time, so that a flood of guesses cannot take the memory.
_HASHER, _HASHING = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1), Semaphore(2)


class Invitation(Strict):
    """What is left out stays as it was."""

    name: Name
    is_administrator: bool | None = None
    is_resident: bool | None = None  # sees their own present state, and can pause the watch
    homes: tuple[Numbered, ...] | None = None


def user_named(records: Records, name: str) -> Row | None:
    return next(
        (u for u in records.all(schema.users) if folded_name(u.name) == folded_name(name)), None
    )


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
    if given.is_administrator is False or given.is_resident:
        _keep_an_administrator(records, user)
    role = given.model_dump(exclude_none=True, exclude={"name", "homes"})
    role |= {"is_administrator": False} if given.is_resident else {}
    role |= {"is_resident": False} if role.get("is_administrator") else {}
    if role:
        records.change(schema.users, user.id, **role)
    if given.homes is not None:
        records.remove(schema.grants, user=user.id)
    for home in set(given.homes or ()):
        records.add(schema.grants, user=user.id, home=held(records, home).id)
    records.audit(
        "access set",
        detail=", ".join(f"{key}: {value}" for key, value in given if value is not None),
    )
    return records.all(schema.users, id=user.id)[0]


def add_first_administrator(records: Records, name: str) -> Row:
    if user_named(records, name) or not (name.strip() and name.isprintable() and len(name) < 300):
        raise InputError(say("page.name_taken"))
    return set_access(records, Invitation(name=name, is_administrator=True))


def let_in(records: Records, name: str, home: int, *, is_resident: bool = False) -> Row:
    """To one more home."""
    if not (user := user_named(records, name)):
        return set_access(records, Invitation(name=name, homes=(home,), is_resident=is_resident))
    if user.is_resident != is_resident:
        raise InputError(say("setup.other_role", name=user.name))
    if not (user.is_administrator or records.last(schema.grants, user=user.id, home=home)):
        records.add(schema.grants, user=user.id, home=home)
        records.audit("access given", home, user.name)
    return user


def shut_out(records: Records, user: Row, home: int) -> None:
    """Of that home; and altogether, if that leaves them none."""
    records.remove(schema.grants, user=user.id, home=home)
    records.audit("access taken away", home, user.name)
    if user.is_administrator or not records.last(schema.grants, user=user.id):
        remove_user(records, user.id)


def users_of(records: Records, home: int) -> Sequence[Row]:
    """Administrators too."""
    granted = schema.users.c.id.in_(sa.select(schema.grants.c.user).filter_by(home=home))
    return records.all(schema.users, granted | schema.users.c.is_administrator)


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
