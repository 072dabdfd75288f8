"""`hearthbeat recipient`, `invite` and `settings`."""

import os
import re
from typing import Annotated

import typer

from hearthbeat.cli.printing import show
from hearthbeat.cli.storing import WHO, Data, Database, HomeName, opened
from hearthbeat.errors import InputError
from hearthbeat.wording import say

NONE = "none"
Flag = Annotated[bool | None, typer.Option(show_default=False)]


def _text(metavar: str, meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=meaning)
    return option


def _given(**options: object) -> dict[str, object]:
    """Those that were given, with `none` as the way to take one away."""
    return {
        name: None if str(value).lower() == NONE else value
        for name, value in options.items()
        if value is not None
    }


def recipient(
    label: Annotated[str, typer.Argument(help="Who it is, such as Anna.")],
    url: Annotated[
        str | None,
        typer.Argument(help="An Apprise URL; for someone new, HEARTHBEAT_NOTIFY will do."),
    ] = None,
    name: HomeName = None,
    every_home: Annotated[bool, typer.Option("--every-home", help="Future ones too.")] = False,
    audience: Annotated[str | None, _text("ROLE", "carer, technician or both.")] = None,
    kinds: Annotated[str | None, _text("A,B", "Only these kinds of alert, or all.")] = None,
    urgency: Annotated[str | None, _text("WHICH", "urgent, routine or any.")] = None,
    rank: Annotated[int | None, _text("N", "Urgent alerts go to rank 1 first.")] = None,
    quiet: Annotated[str | None, _text("22:00-07:00", "Quiet hours, or none.")] = None,
    morning: Annotated[str | None, _text("08:00", "When the morning message comes.")] = None,
    waits_for_morning: Flag = None,
    all_well: Flag = None,
    weekly: Flag = None,
    remove: Annotated[bool, typer.Option("--remove")] = False,
    data: Data = None,
    database: Database = None,
) -> None:
    """Add, change or remove someone who gets messages, and send them a test."""
    from hearthbeat.service.delivery import recipients
    from hearthbeat.service.delivery.courier import add_tested, send_test
    from hearthbeat.service.store import homes

    chosen = _given(
        rank=rank,
        morning=morning,
        all_well=all_well,
        weekly=weekly,
        audience=audience and audience.lower(),
        urgency=urgency and urgency.lower(),
        quiet=quiet if (quiet or NONE).lower() == NONE else re.split(r"\s*[-–]\s*", quiet or ""),
        kinds=NONE
        if kinds == "all"
        else kinds and re.findall(r"[\w-]+", kinds.lower().replace("_", "-")),
        waits_for_morning=waits_for_morning,
    )
    with opened(data, database) as store:
        with store.writing(WHO) as records:
            home = None if every_home else homes.chosen_home(records, name).id
            known = recipients.recipient_named(records, home, label)
            # Left over from adding someone else, it must not take this one's messages.
            url = url or (None if known else os.environ.get("HEARTHBEAT_NOTIFY"))
            if not known and (remove or not url):
                raise InputError(f"There is no recipient {label} yet; to add one, give a URL too.")
            if known and remove:
                recipients.remove_recipient(records, known.id)
                show(f"{known.label} gets no more messages.")
                return
            before = known.preferences | {"url": known.url, "label": known.label} if known else {}
            given = recipients.NewRecipient.model_validate(
                {"label": label, "home": home} | before | chosen | _given(url=url)
            )
            if chosen and not url:
                show(f"{recipients.add_recipient(records, given).label} is changed.")
                return
        if url:
            add_tested(store, given, WHO)
        elif known and not send_test(store, known, WHO):
            raise InputError(say("setup.test_failed", label=known.label))
    show(say("setup.test_sent", label=given.label))


def invite(
    user: Annotated[str, typer.Argument(help="The name that they will sign in with.")],
    names: Annotated[
        list[str] | None, typer.Option("--name", help="A home that they see. May be repeated.")
    ] = None,
    administrator: Annotated[bool, typer.Option("--administrator")] = False,
    resident: Annotated[bool, typer.Option("--resident", help="Who lives there.")] = False,
    remove: Annotated[bool, typer.Option("--remove")] = False,
    data: Data = None,
    database: Database = None,
) -> None:
    """Print a link at which a new user, or one who has lost theirs, chooses a password."""
    from hearthbeat.cli.serve import PORT
    from hearthbeat.service.store import homes, users
    from hearthbeat.service.store.options import options
    from hearthbeat.sources.rows import listed

    with opened(data, database, create=administrator) as store, store.writing(WHO) as records:
        row = users.user_named(records, user)
        if remove:
            users.remove_user(records, row.id if row else 0)
            show(f"{user} can no longer sign in.")
            return
        if names or administrator or resident or not row:
            wanted: list[str | None] = [*names] if names else [] if administrator else [None]
            own = tuple(homes.chosen_home(records, name).id for name in wanted)
            given = users.Invitation(
                name=user, is_administrator=administrator, is_resident=resident, homes=own
            )
            row = users.set_access(records, given)
        show(f"{row.name} sees: {listed([home.name for home in users.homes_of(records, row)])}")
        path = users.welcome_path(records, row.id)
        link = (
            options(records).link(path)
            or f"{records.fact('address') or f'http://127.0.0.1:{PORT}'}{path}"
        )
    show(f"{row.name} can choose a password here, once, within three days: {link}")


def settings(
    public_url: Annotated[str | None, _text("URL", "Where phones reach us, or none.")] = None,
    heartbeat_url: Annotated[str | None, _text("URL", "Fetched every minute, or none.")] = None,
    retention_days: Annotated[str | None, _text("N", "Erase what is older, or none.")] = None,
    escalate_minutes: Annotated[int | None, _text("N", "Until the next rank is told.")] = None,
    metrics_token: Annotated[bool, typer.Option("--metrics-token", help="Make one.")] = False,
    data: Data = None,
    database: Database = None,
) -> None:
    """Show or change the service's settings."""
    from hearthbeat.service.store import tokens
    from hearthbeat.service.store.options import Options, change_options, options

    given = _given(
        public_url=public_url,
        heartbeat_url=heartbeat_url,
        retention_days=retention_days,
        escalate_minutes=escalate_minutes,
    )
    with opened(data, database, create=True) as store, store.writing(WHO) as records:
        if given:
            change_options(records, Options.model_validate(given))
        for name, value in options(records):
            is_secret = name == "heartbeat_url" and value
            show(f"{name.replace('_', '-')}: {'set' if is_secret else value or NONE}")
        if metrics_token:
            show(f"The token for /metrics, shown only now: {tokens.issue_for_metrics(records)}")
