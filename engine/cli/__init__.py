"""The `backtest` command."""

import gc
import io
import os
import pkgutil
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from overround import __version__
from overround.cli import commands
from overround.errors import InputError


def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if version:
        print(f"Overround {__version__}")
        raise typer.Exit


def make_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """Each module under `commands` has a `command`: a function, or a group of them.

    If the `arguments` start with a command's name, the others are not loaded.
    """
    app = typer.Typer(
        help="Walk-forward backtesting for sports betting. Start with: backtest run demo",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(_options)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    if arguments and arguments[0] in names:
        names = [arguments[0]]
    for name in names:
        command = import_module(f"{commands.__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _watch_for_ctrl_c() -> None:
    """Compiled code never returns to Python's handler while it loops, so a thread listens too."""
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach())

    def watch() -> None:
        while heard.recv(1)[0] != signal.SIGINT:
            pass
        time.sleep(2)  # for the main thread to tidy up, if it can
        os._exit(130)

    threading.Thread(target=watch, daemon=True).start()


def main() -> None:
    _watch_for_ctrl_c()
    if sys.stderr is None:  # it was closed
        sys.stderr = io.StringIO()
    # Imports make half a million objects that all stay alive: collecting them only costs time.
    gc.set_threshold(1_000_000)
    # Work is shared out on our own threads. BLAS's would only spin as numpy and scipy start them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a team's letters
        sys.stdout.reconfigure(errors="replace")
    try:
        make_app(sys.argv[1:])(prog_name="backtest")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        print(
            f"This is a fault in Overround {__version__}, and no mistake in your input. "
            "Please report it with the lines above.",
            file=sys.stderr,
        )
        sys.exit(3)
    except SystemExit as stop:
        if stop.code == 130:  # Ctrl-C: do not wait for the refits that are under way
            os._exit(130)
        gc.freeze()
        raise
