from pathlib import Path
from typing import Annotated

from typer import Option

from overround.cli import options as opt

Fixtures = Annotated[
    Path | None,
    Option(metavar="FILE", help="The matches to come. By default, the source's own list."),
]
Logs = Annotated[
    list[str] | None,
    Option("--log", metavar="LOG", help="Your bets so far. Repeat it for several."),
]
Bankroll = Annotated[
    float | None,
    Option(
        metavar="AMOUNT",
        help="What you have now, with open stakes at cost. By default, the scenario's.",
    ),
]
NewTeams = Annotated[
    list[str] | None, Option("--new-team", metavar="NAME", help="A club that the data lacks.")
]


def command(
    scenario: opt.ScenarioPath,
    fixtures: Fixtures = None,
    logs: Logs = None,
    date_order: opt.DateOrder = None,
    bankroll: Bankroll = None,
    as_of: opt.AsOf = None,
    only: opt.Strategies = None,
    new_teams: NewTeams = None,
    data: opt.Data = None,
    out: opt.Out = None,
    settings: opt.Set = None,
    jobs: opt.Jobs = None,
    cluster: opt.Cluster = None,
    no_cache: opt.NoCache = False,
    csv: Annotated[bool, Option("--csv", hidden=True)] = True,  # always so
    json: opt.Json = False,
) -> None:
    """Forecast and stake matches that are not yet played."""
    from overround.cli.console import Progress, show
    from overround.runs.picks.run import picks

    folder = opt.destination(out, f"{scenario.stem}-picks")
    result = picks(
        scenario,
        fixtures=fixtures,
        logs=logs or (),
        date_order=date_order,
        bankroll=bankroll,
        as_of=as_of,
        strategies=only or (),
        new_teams=new_teams or (),
        data=data,
        out=folder,
        overrides=opt.overrides(settings),
        jobs=jobs,
        cache=not no_cache,
        cluster=cluster,
        observer=Progress(),
    )
    show(result.summary, result, json, folder)
