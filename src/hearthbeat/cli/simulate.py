"""`hearthbeat simulate` and `hearthbeat demo`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from hearthbeat.cli import inputs
from hearthbeat.cli.printing import show, show_analysis
from hearthbeat.cli.serve import PORT
from hearthbeat.cli.storing import opened
from hearthbeat.errors import InputError
from hearthbeat.options import Kit
from hearthbeat.wording import say

DEMO_DAYS = 63
DEMO_SEED = 7
DEMO_CHANGES = (("trip", 26), ("night-outing", 40), ("night-trips", 51), ("late-rising", 61))


def simulate(
    out: inputs.Out = Path("hearthbeat-simulated"),
    days: Annotated[int, typer.Option(help="How many days to simulate.")] = 60,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same home.")] = 0,
    persona: Annotated[
        str, typer.Option(metavar="NAME", help="steady, sociable, night-owl or frail.")
    ] = "steady",
    kit: Annotated[Kit, typer.Option(help="Basic has motion and doors alone.")] = Kit.FULL,
    faults: Annotated[bool, typer.Option(help="Dropouts, restarts, outages, strays.")] = True,
    start: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The first day.")
    ] = None,
    change: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME@DAY", help="A change to write in, such as late-rising@40."),
    ] = None,
    list_changes: Annotated[
        bool, typer.Option("--list-changes", help="Describe the changes and stop.")
    ] = False,
    real: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="FILE", help="Write the changes into this real home."),
    ] = None,
    home_name: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which home, if --from has several.")
    ] = None,
    timezone: inputs.Timezone = None,
    home: inputs.HomeFile = None,
) -> None:
    """Make up a realistic home, or write changes of routine into a real one."""
    from hearthbeat.simulation import twin
    from hearthbeat.simulation.changes import CHANGES

    if list_changes:
        for name, function in CHANGES.items():
            show(f"{name:16} {function.__doc__}")
        return
    changes = change or []
    if real:
        inputs.keep_inputs([*real, *filter(None, [home])], (out / name for name in twin.FILES))
        homes = {r.home.name: r for r in inputs.read_files(real, timezone, home).recordings}
        name = home_name or (next(iter(homes)) if len(homes) == 1 else "")
        if name not in homes:
            raise InputError(f"Choose a home with --home-name: {', '.join(homes)}.")
        simulation = twin.change_home(homes[name], changes, seed)
    else:
        simulation = twin.simulate(
            days=days,
            seed=seed,
            persona=persona,
            kit=kit,
            faults=faults,
            changes=changes,
            start=start.date() if start else twin.FIRST_DAY,
            timezone=timezone or twin.TIMEZONE,
        )
    simulation.write(out)
    show(f"Wrote {len(simulation.events):,} events and {len(changes)} change(s). To analyse them:")
    show(f"  hearthbeat analyze {out / 'events.csv'} --home {out / 'home.toml'}")


def _serve_demo(port: int) -> None:
    from tempfile import TemporaryDirectory

    from hearthbeat.service import demo
    from hearthbeat.service.web import server

    server.listening("127.0.0.1", port).close()  # so that a refusal comes before the wait
    show("Simulating a dozen homes. Nothing is kept once you stop this, with Ctrl-C.")
    with (
        TemporaryDirectory() as folder,
        opened(Path(folder), None, create=True) as store,
        demo.living(store, show) as password,
    ):
        show(f"Sign in as {demo.USER}, with the password {password}")
        server.serve(store, "127.0.0.1", port, None, show, is_demo=True)


def demo(
    out: inputs.Out = Path("hearthbeat-demo"),
    serve: Annotated[
        bool, typer.Option("--serve", help="Open the dashboard on a dozen live homes.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535)] = PORT,
) -> None:
    """Analyse a simulated home, to see what a report looks like."""
    if serve:
        _serve_demo(port)
        return
    from dataclasses import replace

    from hearthbeat import analysis
    from hearthbeat.simulation import twin
    from hearthbeat.writing import Brief

    simulation = twin.simulate(days=DEMO_DAYS, seed=DEMO_SEED, changes=DEMO_CHANGES)
    simulation.write(out)
    show(say("report.simulated"))
    show("Written into it:")
    for day, description in simulation.changes.select("date", "description").iter_rows():
        show(f"  {day}  {description}")
    result = analysis.analyze(out / "events.csv", home=out / "home.toml")
    result = replace(result, simulated=True)
    result.write(out)
    show_analysis(result.run, list(map(Brief.of, result.homes)), out, report=True)
