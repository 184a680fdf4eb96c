from typing import Annotated

import typer

from overround.cli import options as opt

Cutoffs = Annotated[
    int,
    typer.Option(
        "--cutoffs", metavar="N", help="How many times to alter the future: 6 by default."
    ),
]


def command(
    scenario: opt.ScenarioPath,
    data: opt.Data = None,
    settings: opt.Set = None,
    cutoffs: Cutoffs = 6,
    jobs: opt.Jobs = None,
    cluster: opt.Cluster = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", hidden=True)] = True,  # always so
    json: opt.Json = False,
) -> None:
    """Test a scenario and its plug-ins for look-ahead. Exits with 1 on a leak."""
    from overround.cli.console import Progress, show
    from overround.runs.audit.run import audit

    result = audit(
        scenario,
        data=data,
        overrides=opt.overrides(settings),
        cutoffs=cutoffs,
        jobs=jobs,
        cluster=cluster,
        observer=Progress(),
    )
    show(result.summary, result, json)
    raise typer.Exit(0 if result.passed else 1)
