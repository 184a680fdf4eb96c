from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument

from overround.cli import options as opt
from overround.errors import InputError

Subject = Annotated[
    str | None,
    Argument(
        metavar="SUBJECT", help="A kind, a family such as `models`, a plug-in file, or `columns`."
    ),
]
OfScenario = Annotated[
    Path | None,
    Argument(metavar="SCENARIO", help="After `columns`: the scenario to list them for."),
]


def command(
    subject: Subject = None,
    scenario: OfScenario = None,
    data: opt.Data = None,
    settings: opt.Set = None,
    json: opt.Json = False,
) -> None:
    """List the kinds of model, strategy and more, or the columns that a `where` can name."""
    if subject == "columns" and scenario:
        _show_columns(scenario, data, settings, json)
    elif subject == "columns" or scenario or json:
        raise InputError(
            "columns need a scenario, and only they take one, or --json: "
            "`backtest list columns SCENARIO`."
        )
    else:
        _show_kinds(subject)


def _show_columns(
    scenario: Path, data: Path | None, settings: list[str] | None, json: bool
) -> None:
    from rich.console import Group
    from rich.padding import Padding

    from overround.cli.console import Progress, show
    from overround.report.terminal.text import plain
    from overround.runs.columns import list_columns

    groups, view = list_columns(scenario, data, opt.overrides(settings), Progress()), Group()
    for group in groups:
        title = f"{group['source']}: known {group['known']}"
        view.renderables.append(plain(title if group["usable"] else f"{title}, so refused", "bold"))
        view.renderables.append(Padding(plain(", ".join(group["columns"])), (0, 0, 1, 2)))
    show({"groups": groups}, view, json)


def _show_kinds(subject: str | None) -> None:
    from rich.console import Group
    from rich.padding import Padding
    from rich.table import Table

    from overround.cli.console import show
    from overround.report.terminal.text import plain
    from overround.runs.kinds import describe

    kinds, view = describe(subject), Table.grid(padding=(0, 2))
    for family, members in groupby(kinds, lambda kind: kind.family):
        view.add_row(plain(family.capitalize(), "bold underline"))
        for kind in members:
            about = Group(plain(kind.purpose))
            if subject is not None:
                for each in kind.settings:
                    default = f" = {each.default}" if each.default else ""
                    about.renderables.append(plain(f"{each.name}: {each.type}{default}"))
                    if each.meaning and subject != family:
                        about.renderables.append(Padding(plain(each.meaning, "dim"), (0, 0, 0, 4)))
            elif kind.settings:
                names = ", ".join(each.name for each in kind.settings)
                about.renderables.append(plain(names, "dim"))
            view.add_row(plain(f"  {kind.name}", "bold"), about)
        view.add_row()
    if subject is None:
        view.add_row("", plain("`backtest list KIND` explains each setting of a kind."))
    show({}, view, json=False)
