"""Commands for a lab's own plates, models and precedents."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import ralign
from ralign.cli.options import Ban, Column, Device, Fix, Green, Lab, Output, Reaction, Records, StockFile, Target
from ralign.files import replace_file
from ralign.progress import terminal_progress
from ralign.store import COLLECTIONS, MODELS

commands = typer.Typer()
models = typer.Typer(help="List, export, import and delete the lab's stored models.", no_args_is_help=True)
precedents = typer.Typer(help="Add, list and delete the lab's own precedents.", no_args_is_help=True)
commands.add_typer(models, name="models")
commands.add_typer(precedents, name="precedents")


@commands.command()
def plate(
    reaction: Reaction,
    output: Output,
    wells: Annotated[int, Option(help="24 or 96.")] = 24,
    fix: Fix = None,
    ban: Ban = None,
    stock: StockFile = None,
    green: Green = False,
    lab: Lab = True,
    device: Device = None,
) -> None:
    """Design a first screen for a reaction, with an empty yield column."""
    constraints = ralign.Constraints.of(fix or (), ban or (), stock, green, lab)
    designed = ralign.first_plate(reaction, wells, constraints=constraints, device=device)
    designed.save(output)
    print("\n".join([f"Wrote {len(designed.table.rows)} wells to {output}.", *designed.notes]), file=sys.stderr)


@commands.command("next")
def next_(
    results: Annotated[list[Path], Argument(help="The plates so far, with their yields.")],
    output: Output,
    options: Annotated[
        Path | None, Option(help="A row for each option. The default is all combinations tried.")
    ] = None,
    wells: int = 24,
    target: Target = None,
    column: Column = None,
) -> None:
    """Choose the wells to run next, by Bayesian optimisation."""
    chosen = ralign.next_plate(results, options, wells, target=target, column=column)
    chosen.save(output)
    print("\n".join([f"Wrote {len(chosen.table.rows)} wells to {output}.", *chosen.notes]), file=sys.stderr)


@models.command("list")
def list_models() -> None:
    """Print each stored model's name, task and folder."""
    from ralign.predict.own_models import stored_models

    for name, task in stored_models().items():
        print(name, task, MODELS.folder(name), sep="\t")


@models.command("export")
def export_model(name: str, output: Annotated[Path, Option("--output", "-o", help="The ZIP file to write.")]) -> None:
    """Write a stored model as one file. It holds the training rows."""
    content = MODELS.exported(name)
    replace_file(output, lambda path: path.write_bytes(content))


@models.command("import")
def import_model(archive: Path, name: Annotated[str | None, Option(help="The default is the file's.")] = None) -> None:
    """Store an exported model."""
    from ralign.predict.own_models import import_model

    import_model(name or archive.stem, archive)


@models.command("delete")
def delete_model(name: str) -> None:
    """Delete a stored model for good."""
    MODELS.delete(name)


@precedents.command("add")
def add_precedents(
    table: Records,
    name: Annotated[str | None, Option(help="The default is the file's.")] = None,
    target: Target = None,
    column: Column = None,
) -> None:
    """Store a table of reactions, reagents and yields. From then on it moves the ranking."""
    with terminal_progress() as progress:
        card = ralign.add_collection(table, name or table.stem, target=target, column=column, progress=progress)
    print(f"Stored {card.rows:,} reactions. {card.left_out}", file=sys.stderr)


@precedents.command("list")
def list_precedents() -> None:
    """Print each collection's name and folder."""
    for name in COLLECTIONS.names():
        print(name, COLLECTIONS.folder(name), sep="\t")


@precedents.command("delete")
def delete_precedents(name: str) -> None:
    """Delete a collection for good."""
    COLLECTIONS.delete(name)
