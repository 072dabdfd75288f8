"""Running the service and its web server until told to stop."""

import gc
import logging
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path

import uvicorn

from hearthbeat.errors import InputError
from hearthbeat.service.running import Service
from hearthbeat.service.store import users
from hearthbeat.service.store.database import Store
from hearthbeat.service.web.app import application

LINK_FILE = "first-sign-in.txt"
CONNECTIONS_AT_MOST = 1000


def listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=CONNECTIONS_AT_MOST)
    except OSError as error:
        why = (error.strerror or "").partition(" (")[0].lower()
        raise InputError(f"Cannot listen on {host}, port {port}: {why}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def web_server(service: Service, *, is_demo: bool = False) -> uvicorn.Server:
    config = uvicorn.Config(
        application(service, is_demo=is_demo),
        access_log=False,  # links hold tokens
        log_config=None,
        log_level=logging.WARNING,
        lifespan="off",
        ws="none",
        server_header=False,
        limit_concurrency=CONNECTIONS_AT_MOST,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def _first_sign_in(store: Store, address: str) -> str | None:
    """The link is a secret, so only a terminal is shown it, and never a log."""
    path = store.folder / LINK_FILE
    path.unlink(missing_ok=True)
    with store.writing() as records:
        records.set_fact("address", address)
        if users.has_administrator(records):
            return None
        link = address + users.welcome_path(records, None)
    path.touch(mode=0o600)
    path.write_text(f"{link}\n", encoding="utf-8")
    where = link if sys.stdout.isatty() else f"the link in {path}"
    return f"To become the administrator, open {where}"


def serve(
    store: Store,
    host: str,
    port: int,
    models: Path | None,
    show: Callable[[str], None],
    *,
    is_demo: bool = False,
) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("hearthbeat").setLevel(logging.ERROR if is_demo else logging.INFO)
    # Uvicorn raises the signal again once it has stopped, and we have yet to.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with store.served(), listening(host, port) as listener:
        service = Service(store, models)
        named = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://{f'[{named}]' if ':' in named else named}:{listener.getsockname()[1]}"
        with service.running():
            server = web_server(service, is_demo=is_demo)
            show(f"Hearthbeat is serving at {address}, with its data in {store.folder}.")
            if first := _first_sign_in(store, address):
                show(first)
            # A request or a message waits this long for the watch after each of its queries.
            sys.setswitchinterval(0.001)
            gc.freeze()  # or each full collection would go through all that was imported
            gc.set_threshold(700, 10, 300)  # a full one holds up every thread, so it must be rare
            server.run([listener])
