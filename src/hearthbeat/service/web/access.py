"""Who is asking, and what they may see."""

from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from hearthbeat.errors import NotFoundError
from hearthbeat.service.clock import Clock
from hearthbeat.service.running import Service
from hearthbeat.service.store import schema, tokens, users
from hearthbeat.service.store.homes import folded_name
from hearthbeat.service.store.records import LARGEST_NUMBER, Row
from hearthbeat.service.store.tokens import Use
from hearthbeat.service.web.guards import Allowance, address_of
from hearthbeat.timeline.frame import MINUTE_US
from hearthbeat.wording import say

COOKIE = "hearthbeat"
GUESSES_BY_NAME, GUESSES_BY_ADDRESS, GUESSES_WITHIN_US = 10, 30, 15 * MINUTE_US


class Guesses:
    def __init__(self, clock: Clock) -> None:
        self.by_name = Allowance(clock, GUESSES_BY_NAME, GUESSES_WITHIN_US)
        self.by_address = Allowance(clock, GUESSES_BY_ADDRESS, GUESSES_WITHIN_US)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _token(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> str:
    return bearer.credentials if bearer else request.cookies.get(COOKIE, "")


Running = Annotated[Service, Depends(_service)]
Token = Annotated[str, Depends(_token)]
Number = Annotated[int, Path(ge=1, le=LARGEST_NUMBER)]


def refusal(detail: str) -> HTTPException:
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def anyone(request: Request, service: Running, token: Token) -> Row:
    with service.store.reading() as records:
        if not (session := tokens.valid(records, Use.SESSION, token)):
            raise refusal("Sign in first.")
        request.state.user = user = records.all(schema.users, id=session.user)[0]
    return user


Anyone = Annotated[Row, Depends(anyone)]


def signed_in(user: Anyone) -> Row:
    """A carer or an administrator. A resident has a page of their own, without carers' notes."""
    if user.is_resident:
        raise HTTPException(403, "This is for carers.")
    return user


User = Annotated[Row, Depends(signed_in)]


def administrator(user: User) -> Row:
    if not user.is_administrator:
        raise HTTPException(403, "Only an administrator may do this.")
    return user


def _own_home(service: Running, user: User, home: Number) -> Row:
    """Another's home is answered like one that does not exist."""
    with service.store.reading() as records:
        if found := users.homes_of(records, user, id=home):
            return found[0]
    raise NotFoundError("There is no such home.")


Administrator = Annotated[Row, Depends(administrator)]
OwnHome = Annotated[Row, Depends(_own_home)]


def sign_in(request: Request, service: Service, name: str, password: str) -> str:
    """Returns the new session's token."""
    guesses: Guesses = request.app.state.guesses
    address, key = address_of(request.scope), folded_name(name)[:300]
    if not (guesses.by_address.take(address) and guesses.by_name.take(key)):
        raise HTTPException(429, say("page.too_many"), {"Retry-After": "900"})
    with service.store.reading() as records:
        user = users.user_named(records, name)
    is_right = users.is_password(user, password)
    if user:
        with service.store.writing(user.name) as records:
            records.audit("signed in" if is_right else "sign-in refused", detail=address)
            token = tokens.issue(records, Use.SESSION, user=user.id) if is_right else ""
    if not is_right:
        raise refusal(say("page.wrong_password"))
    guesses.by_address.give_back(address)
    guesses.by_name.give_back(key)
    return token
