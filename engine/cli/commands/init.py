from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument

from overround.errors import InputError, listing


def command(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write them.")] = Path(),
) -> None:
    """Write a starter scenario and plug-ins, which run as they are."""
    paths = [folder / "scenario.toml", folder / "plugins.py"]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"this would overwrite {listing(taken)}. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        path.write_bytes((files("overround.runs.starter") / path.name).read_bytes())
    print(f"Wrote {listing(paths)}. Try: backtest run {paths[0]}")
