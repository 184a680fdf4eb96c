from typing import Annotated

from typer import Argument, Option

from overround.cli import options as opt

Logs = Annotated[
    list[str] | None,
    Argument(metavar="LOG...", help="Files, globs, folders of picks or recorded strategies."),
]
Bankroll = Annotated[
    float | None,
    Option(metavar="AMOUNT", help="What the logs began with. By default, the scenario's."),
]


def command(
    scenario: opt.ScenarioPath,
    logs: Logs = None,
    date_order: opt.DateOrder = None,
    bankroll: Bankroll = None,
    as_of: opt.AsOf = None,
    only: opt.Strategies = None,
    data: opt.Data = None,
    out: opt.Out = None,
    settings: opt.Set = None,
    jobs: opt.Jobs = None,
    cluster: opt.Cluster = None,
    no_cache: opt.NoCache = False,
    csv: Annotated[bool, Option("--csv", hidden=True)] = True,  # always so
    json: opt.Json = False,
) -> None:
    """Settle your logs of bets, and set them beside the backtest."""
    from overround.cli.console import Progress, show
    from overround.runs.track.run import track

    folder = opt.destination(out, f"{scenario.stem}-track")
    result = track(
        scenario,
        *logs or (),
        date_order=date_order,
        bankroll=bankroll,
        as_of=as_of,
        strategies=only or (),
        data=data,
        out=folder,
        overrides=opt.overrides(settings),
        jobs=jobs,
        cache=not no_cache,
        cluster=cluster,
        observer=Progress(),
    )
    show(result.summary, result, json, folder)
