from itertools import groupby
from typing import Annotated

from typer import Argument

Subject = Annotated[
    str | None,
    Argument(metavar="SUBJECT", help="A kind, a family such as `models`, or a plug-in file."),
]


def command(subject: Subject = None) -> None:
    """List the kinds of model, strategy and more, with their settings."""
    from rich.console import Group
    from rich.table import Table

    from overround.cli.console import show
    from overround.report.terminal.tables import plain
    from overround.runs.kinds import describe

    kinds, view = describe(subject), Table.grid(padding=(0, 2))
    for family, members in groupby(kinds, lambda kind: kind.family):
        view.add_row(plain(family.capitalize(), "bold underline"))
        for kind in members:
            lines = [
                f"{s.name}: {s.type}{' = ' * bool(s.default)}{s.default}" for s in kind.settings
            ]
            if subject is None:
                lines = [", ".join(each.name for each in kind.settings)] * bool(lines)
            about = Group(plain(kind.purpose), *(plain(line, "dim") for line in lines))
            view.add_row(plain(f"  {kind.name}", "bold"), about)
        view.add_row()
    if subject is None:
        view.add_row("", plain("`backtest list KIND` gives each setting's type and default."))
    show({}, view, json=False)
