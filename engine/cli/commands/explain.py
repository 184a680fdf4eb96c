from pathlib import Path
from typing import Annotated

from typer import Argument

from overround.cli import options as opt

_MATCH = 'Its teams or parts of their names, a date, or both: "Arsenal v Brentford 2024".'


def command(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    match: Annotated[list[str], Argument(metavar="MATCH", help=_MATCH)],
    only: opt.Strategies = None,
    data: opt.Data = None,
    jobs: opt.Jobs = None,
    no_cache: opt.NoCache = False,
    json: opt.Json = False,
) -> None:
    """Show what a run knew of one match, and why each strategy bet, passed or was cut."""
    from overround.cli.console import Progress, show
    from overround.runs.explain.run import explain

    result = explain(
        run,
        " ".join(match),
        strategies=only or (),
        data=data,
        jobs=jobs,
        cache=not no_cache,
        observer=Progress(),
    )
    show(result.summary, result, json)
