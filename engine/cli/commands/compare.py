from pathlib import Path
from typing import Annotated

from typer import Argument

from overround.cli import options as opt


def command(
    runs: Annotated[list[Path], Argument(metavar="RUN", help="Run folders.")],
    only: opt.Strategies = None,
    out: opt.Out = None,
    csv: opt.Csv = False,
    json: opt.Json = False,
) -> None:
    """Set stored runs side by side, on their common period."""
    from overround.cli.console import show
    from overround.runs.compare import compare

    folder = opt.destination(out, "comparison")
    result = compare(*runs, strategies=only or (), out=folder, csv=csv)
    show(result.summary, result, json, folder)
