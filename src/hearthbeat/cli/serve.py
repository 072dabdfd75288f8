"""`hearthbeat serve`, `status` and `import`."""

from functools import partial
from typing import Annotated

import typer

from hearthbeat import wording
from hearthbeat.cli import inputs
from hearthbeat.cli.printing import show, show_notes, show_sensors
from hearthbeat.cli.storing import WHO, Data, Database, HomeName, opened
from hearthbeat.errors import InputError
from hearthbeat.wording import say

PORT = 8470


def serve(
    data: Data = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = PORT,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    database: Database = None,
    models: inputs.ModelsFolder = None,
) -> None:
    """Watch homes day and night, and send the alerts."""
    from hearthbeat.service.web import server

    with opened(data, database, create=True) as store:
        server.serve(store, host, port, models, show)


def status(data: Data = None, database: Database = None) -> None:
    """Show whether the service is running, each home's last day and alerts, and any problems."""
    from hearthbeat.service.overview import shown_homes, shown_recipients
    from hearthbeat.service.store import schema
    from hearthbeat.service.upkeep import is_alive

    with opened(data, database) as store, store.reading() as records:
        show("The service is running." if is_alive(records) else "The service is NOT running.")
        for problem in records.all(schema.problems, home=None, ended_us=None):
            show(f"Problem: {problem.message}")
        recipients = shown_recipients(records)
        for home in shown_homes(records, records.all(schema.homes)):
            show()
            fed = ", ".join(home["sources"]) or ("http" if home["live"] else "no live events yet")
            show(f"{home['name']} (number {home['id']}; {fed})")
            show(f"  Last event: {home['last_event'] or 'none yet'}")
            if day := home["last_day"]:
                verdict = " ".join([f"{say('status.' + day['status'])}.", *day["reasons"]])
                show(f"  {wording.day_name(day['date'])}: {verdict}")
            for alert in home["open_alerts"]:
                by = f" (acknowledged by {alert['acknowledged_by']})" * bool(alert["acknowledged"])
                show(f"  Open alert{by}: {alert['message']}")
            for message in home["problems"]:
                show(f"  Problem: {message}")
            told = [
                own["label"] + " (FAILING)" * own["is_failing"]
                for own in recipients
                if own["home"] in (None, home["id"])
            ]
            show(
                f"  Recipients: {', '.join(told) or 'NOBODY; add one with `hearthbeat recipient`'}"
            )


def import_(
    files: inputs.Files,
    name: HomeName = None,
    timezone: inputs.Timezone = None,
    home: inputs.HomeFile = None,
    date_order: inputs.Order = None,
    encoding: inputs.Encoding = "utf-8",
    data: Data = None,
    database: Database = None,
) -> None:
    """Give the service a home's history, so that it need not learn from nothing."""
    from hearthbeat.service.inputs.history import import_history

    with opened(data, database, create=True) as store:
        given = partial(import_history, store, files, WHO, name=name, home=home)
        run = partial(given, date_order=date_order, encoding=encoding)
        try:
            imported, reading = inputs.asking_for_zone(run, timezone)
        except KeyboardInterrupt:
            raise InputError("Interrupted part of the way; run it again to finish.") from None
    show_sensors([recording.home for recording in reading.recordings])
    show_notes(reading.all_notes)
    for own in imported:
        show(f"{own.home.name}: {own.stored:,} events stored, {own.known:,} were there already.")
        if own.is_new:
            show(f"  These are the first events of this home, which is number {own.home.id}.")
        elif not own.shares_sensors:
            show(f"  {say('setup.other_sensors')}")
    show("The service judges them as soon as it runs. No message is sent about the past.")
