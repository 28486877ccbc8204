"""The `ralign` command. Library calls are imported inside each command, so that `--help` is instant."""

import os
import subprocess
import sys
from typing import Annotated

import typer
from typer import Option

from ralign.cli import lab, models, questions, tables
from ralign.errors import RAlignError
from ralign.paths import APP

cli = typer.Typer(
    help="Reaction conditions, yield and selectivity from an atom-aligned network and patent precedents.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for group in (questions, tables, lab, models):
    cli.add_typer(group.commands)


@cli.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def app(context: typer.Context, port: Annotated[int | None, Option(help="The port on 127.0.0.1.")] = None) -> None:
    """Open the app in a browser. Further options go to `streamlit run`."""
    command = [sys.executable, "-m", "streamlit", "run", str(APP / "main.py"), *context.args]
    command += [f"--server.port={port}"] if port else []
    if os.name == "nt":  # exec there returns to the prompt at once
        raise typer.Exit(subprocess.call(command))
    os.execv(command[0], command)


def main() -> None:
    try:
        cli()
    except RAlignError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
