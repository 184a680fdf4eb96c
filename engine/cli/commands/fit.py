from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from overround.cli import options as opt

File = Annotated[
    Path, typer.Argument(metavar="FILE", dir_okay=False, help="The TOML file to write.")
]
Until = Annotated[
    int | None, typer.Option("--until", metavar="YEAR", help="Fit only the sets up to this year.")
]
Sport = Annotated[
    str, typer.Option("--sport", metavar="SPORT", help="The sport whose constants to fit.")
]


def command(
    file: File, data: opt.Data = None, sport: Sport = "football", until: Until = None
) -> None:
    """Fit the ratings' dated sets of constants again, as they are shipped. It takes minutes."""
    from threadpoolctl import threadpool_limits

    from overround.cli.console import Progress
    from overround.environment import make_environment

    environment = make_environment(data, observer=Progress())
    file.open("a").close()  # a path that cannot be written shows now, not after the fit
    recipes = import_module("overround.models.fitting.recipes")  # found by name, as a kind is
    with threadpool_limits(1):  # so that sums round alike on any number of cores
        file.write_text(recipes.fit(environment, sport, until), "utf-8")
    environment.observer.say(f"Saved in {file}")
