"""The routes for programs: health, metrics, events, and signing in."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import TypeAdapter

from hearthbeat.service.inputs.batches import Batch, Receipt, take_batch
from hearthbeat.service.metrics import exposition
from hearthbeat.service.store import tokens
from hearthbeat.service.store.tokens import Use
from hearthbeat.service.web import access
from hearthbeat.service.web.access import Number, Running, Token, refusal

router = APIRouter(tags=["machines"])
BATCH = TypeAdapter(Batch)
Typed = Annotated[str, Body(max_length=1000)]


def _batch_description() -> dict[str, object]:
    described = BATCH.json_schema()
    described["items"] = described.pop("$defs")["Posted"]
    return {
        "requestBody": {"required": True, "content": {"application/json": {"schema": described}}}
    }


@router.get("/healthz", responses={503: {"description": "Homes are not being watched."}})
async def health(service: Running) -> JSONResponse:
    is_well = service.is_well
    return JSONResponse({"status": "ok" if is_well else "failing"}, 200 if is_well else 503)


@router.get("/metrics", response_class=Response)
def metrics(service: Running, token: Token) -> Response:
    """For Prometheus, with the metrics token."""
    with service.store.reading() as records:
        if not tokens.valid(records, Use.METRICS, token):
            raise refusal("This needs the metrics token.")
    return Response(exposition(service), media_type=CONTENT_TYPE_LATEST)


def _sender(service: Running, token: Token, home: Number) -> int:
    with service.store.reading() as records:
        found = tokens.valid(records, Use.EVENTS, token)
    if not found or found.home != home:
        raise refusal("This needs the home's own events token.")
    return home


@router.post("/api/homes/{home}/events", openapi_extra=_batch_description())
async def post_events(
    request: Request, service: Running, home: Annotated[int, Depends(_sender)]
) -> Receipt:
    """They are on the disk when this answers. Sending them again does no harm.

    An empty list says that the sender is running.
    """
    body = await request.body()  # only now that the sender is known
    receipt = await run_in_threadpool(
        lambda: take_batch(service.store, home, BATCH.validate_json(body))
    )
    service.wake()
    if receipt.refused and not (receipt.stored or receipt.known):
        raise HTTPException(
            422, "Every time is over five minutes ahead or a year old; check the clock."
        )
    return receipt


@router.post("/api/session", status_code=201)
def sign_in(request: Request, service: Running, name: Typed, password: Typed) -> dict[str, str]:
    """Send the token as `Authorization: Bearer`. It lasts 30 days."""
    return {"token": access.sign_in(request, service, name, password)}


@router.delete("/api/session", status_code=204, dependencies=[Depends(access.anyone)])
def sign_out(service: Running, token: Token) -> None:
    with service.store.writing() as records:
        tokens.revoke(records, token)
