"""Commands that answer every row of a table."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import ralign
from ralign.cli.options import (
    Ban,
    Column,
    Device,
    Fix,
    Folder,
    Green,
    Lab,
    Model,
    Output,
    Records,
    StockFile,
    Top,
)
from ralign.progress import terminal_progress

if TYPE_CHECKING:
    from ralign.predict.batch import BatchSummary

commands = typer.Typer()


@commands.command()
def batch(
    table: Annotated[Path, Argument(help="CSV, TSV, XLSX, Parquet, RDF, RXN, CDXML, or one reaction a line.")],
    output: Output,
    top: Top = 3,
    task: Annotated[str, Option(help="conditions, yield or selectivity.")] = "conditions",
    column: Column = None,
    fix: Fix = None,
    ban: Ban = None,
    stock: StockFile = None,
    green: Green = False,
    lab: Lab = True,
    model: Model = None,
    device: Device = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None:
    """Answer every row of a table. Repeat the command to resume a stopped run."""
    with terminal_progress() as progress:
        summary = ralign.suggest_for_table(
            table,
            output,
            top,
            task=task,
            scheduler=scheduler,
            column=column,
            fix=fix or (),
            ban=ban or (),
            stock=stock,
            green=green,
            lab=lab,
            model=model,
            device=device,
            progress=progress,
        )
    _report(summary, output)


@commands.command()
def predict(
    folder: Folder,
    table: Records,
    output: Output,
    column: Column = None,
    device: Device = None,
) -> None:
    """Add a yield or selectivity model's prediction and 90% interval to every row of a table."""
    with terminal_progress() as progress:
        summary = ralign.predict_table(folder, table, output, column=column, device=device, progress=progress)
    _report(summary, output)


def _report(summary: "BatchSummary", output: Path) -> None:
    lines = [f"Wrote {summary.rows:,} rows to {output}; {summary.errors:,} have an error."]
    lines += ["Recipes that together are suggested for the most rows:"] * bool(summary.cover)
    lines += [f"{each.rows_so_far:>9,}  {each.names}" for each in summary.cover]
    print("\n".join(lines), file=sys.stderr)
