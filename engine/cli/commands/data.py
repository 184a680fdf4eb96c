from typing import TYPE_CHECKING, Annotated

import typer

from overround.cli import options as opt

if TYPE_CHECKING:
    from overround.data.tables import Dataset
    from overround.environment import Environment

command = typer.Typer(
    help="Get a scenario's data, list its defects, or chart it.", no_args_is_help=True
)


@command.command()
def fetch(scenario: opt.ScenarioPath, data: opt.Data = None, settings: opt.Set = None) -> None:
    """Download what a scenario needs into the cache, so that it runs offline."""
    from overround.cli.console import Progress, show
    from overround.environment import make_environment
    from overround.report.terminal.text import plain

    environment = make_environment(data, observer=Progress())
    found = _load(scenario, settings, environment)
    home = f"Nothing is downloaded while the data folder is {environment.data}."
    kept = home if environment.data else f"Any downloads are kept in {environment.cache}."
    summary = f"Ready: {found.matches.height:,} matches. {kept}"
    show({"notes": environment.notes}, plain(summary), json=False)


@command.command()
def check(
    scenario: opt.ScenarioPath,
    data: opt.Data = None,
    settings: opt.Set = None,
    no_cache: opt.NoCache = False,
    detail: Annotated[
        bool, typer.Option("--detail", help="List every season, and every row that is left out.")
    ] = False,
    json: opt.Json = False,
) -> None:
    """Show what a scenario's data covers, and what is left out, by cause."""
    from overround.cli.console import Progress, show
    from overround.data.coverage import coverage
    from overround.environment import make_environment
    from overround.report.terminal.coverage import coverage_view

    environment = make_environment(data, cache=not no_cache, observer=Progress())
    found = coverage(_load(scenario, settings, environment)) | {"notes": environment.notes}
    show(found, coverage_view(found, detail), json)


@command.command()
def explore(
    scenario: opt.ScenarioPath,
    data: opt.Data = None,
    out: opt.Out = None,
    settings: opt.Set = None,
    no_cache: opt.NoCache = False,
    csv: opt.Csv = False,
    json: opt.Json = False,
) -> None:
    """Chart a scenario's results, statistics and prices in report.html."""
    from overround.cli.console import Progress, show
    from overround.runs.explore import explore

    folder = opt.destination(out, f"{scenario.stem}-data")
    result = explore(
        scenario,
        data=data,
        out=folder,
        overrides=opt.overrides(settings),
        cache=not no_cache,
        csv=csv,
        observer=Progress(),
    )
    show(result.summary, result, json, folder)


def _load(path: opt.ScenarioPath, settings: opt.Set, environment: "Environment") -> "Dataset":
    from overround.data.load import load_data, read_source
    from overround.scenario.scenario import load

    scenario, folder = load(path, opt.overrides(settings))
    return load_data(read_source(scenario.data, folder), environment, scenario.seed)
