"""The routes put together, and how their errors are answered."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from hearthbeat.errors import InputError, NotFoundError, StoreError
from hearthbeat.service.running import Service
from hearthbeat.service.web import administration_api, homes_api, machines_api
from hearthbeat.service.web.access import Guesses
from hearthbeat.service.web.guards import Guard
from hearthbeat.service.web.pages import (
    away,
    entry,
    frame,
    home,
    home_people,
    home_settings,
    home_sources,
    lists,
    resident,
    review,
    settings,
)
from hearthbeat.sources.settings import explain_invalid
from hearthbeat.wording import say

PAGES = (
    frame,
    entry,
    lists,
    home,
    review,
    away,
    resident,
    home_sources,
    home_settings,
    home_people,
    settings,
)
FOR_PROGRAMS = ("/api/", "/metrics")


def _as_refusal(error: Exception) -> HTTPException:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, RequestValidationError | ValidationError):
        return HTTPException(
            422, f"The request cannot be used: {explain_invalid(error.errors()[0])}."
        )
    if isinstance(error, StoreError):
        return HTTPException(
            503, "Nothing can be stored just now; try again.", {"Retry-After": "30"}
        )
    return HTTPException(404 if isinstance(error, NotFoundError) else 422, str(error))


async def _answer(request: Request, error: Exception) -> Response:
    refusal = _as_refusal(error)
    if request.url.path.startswith(FOR_PROGRAMS):
        return JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
    if refusal.status_code == 401:
        return RedirectResponse("/sign-in", 303)
    if isinstance(error, RequestValidationError) or refusal.detail == "Not Found":
        refusal = HTTPException(404, say("dash.not_found"))
    return frame.page(request, "frame", refusal.status_code, error=refusal.detail)


def application(service: Service, *, is_demo: bool = False) -> FastAPI:
    app = FastAPI(
        title="Hearthbeat",
        version=version("hearthbeat"),
        docs_url=None,  # both would load scripts from another host
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service, app.state.guesses = service, Guesses(service.clock)
    app.state.is_demo = is_demo
    for part in (machines_api, homes_api, administration_api, *PAGES):
        app.include_router(part.router)
    for error in (HTTPException, RequestValidationError, ValidationError, InputError, StoreError):
        app.add_exception_handler(error, _answer)
    app.add_middleware(Guard, clock=service.clock)
    return app
