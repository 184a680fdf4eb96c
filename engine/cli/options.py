"""The arguments and options that commands share."""

import datetime as dt
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

ScenarioPath = Annotated[
    Path, Argument(metavar="SCENARIO", help="A TOML file, a shipped scenario or a run folder.")
]
Data = Annotated[
    Path | None,
    Option(
        "--data",
        metavar="DIR",
        help="Read published data here, and download nothing. OVERROUND_DATA does the same.",
    ),
]
Out = Annotated[
    Path | None,
    Option("--out", metavar="DIR", help="The folder to write. By default, a new one under runs/."),
]
Set = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="KEY=VALUE", help="Change a key of the scenario. Repeat it for several."
    ),
]
Jobs = Annotated[
    int | None, Option("--jobs", metavar="N", help="The number of cores to use. By default, all.")
]
Cluster = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="Send the work to this Dask scheduler.")
]
NoCache = Annotated[
    bool, Option("--no-cache", help="Neither read nor keep cached data and forecasts.")
]
Strategies = Annotated[
    list[str] | None,
    Option("--strategy", metavar="NAME", help="Only this strategy. Repeat it for several."),
]
DateOrder = Annotated[
    str | None,
    Option(
        metavar="ORDER", help="day-first or month-first, where the files' dates do not show it."
    ),
]
AsOf = Annotated[
    str | None,
    Option(metavar="TIME", help="See nothing later than this UK time, as in '2024-01-30 12:00'."),
]
Csv = Annotated[bool, Option("--csv", help="Write the tables as CSV too.")]


def _reserve_stdout(context: Context, json: bool) -> bool:
    """What a plug-in prints must not spoil the JSON."""
    if json:
        context.with_resource(redirect_stdout(sys.stderr))
    return json


Json = Annotated[
    bool, Option("--json", help="Print only the summary, as JSON.", callback=_reserve_stdout)
]


def overrides(settings: list[str] | None) -> dict[str, Any]:
    from overround.scenario.keys import parse_override

    return dict(map(parse_override, settings or []))


def destination(out: Path | None, name: str) -> Path:
    """A new folder for each run, unless the user names one."""
    stamp = f"{dt.datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]
    return out or Path("runs") / f"{name}-{stamp}"
