"""The `ralign` command. Library calls are imported inside each command, so that `--help` is instant."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import ralign
from ralign.errors import ModelError, RAlignError
from ralign.paths import APP
from ralign.progress import terminal_progress

cli = typer.Typer(
    help="Reaction conditions from an atom-aligned network and patent precedents.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Top = Annotated[int, Option(min=1, max=50, help="How many suggestions.")]
Fix = Annotated[list[str] | None, Option(metavar="NAME", help="A substance that every suggestion must hold.")]
Ban = Annotated[list[str] | None, Option(metavar="NAME", help='A substance or class, such as "chlorinated solvents".')]
StockFile = Annotated[Path | None, Option("--stock", help="Use only the substances in this list.")]
Green = Annotated[bool, Option("--green", help="Prefer greener solvents, by CHEM21 rank.")]
Model = Annotated[Path | None, Option(help="A model folder, in place of the shipped one.")]
Device = Annotated[str | None, Option(help="auto, cuda, mps or cpu. The default is RALIGN_DEVICE, or auto.")]
Column = Annotated[str | None, Option(help="The reaction column, if several could be.")]
Split = Annotated[str | None, Option(metavar="COLUMN", help="The column that says train, val or test.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="A model folder.")]
Records = Annotated[Path, Argument(help="CSV, TSV or Parquet with reactions and their agents.")]


class Task(StrEnum):
    CONDITIONS = "conditions"


@cli.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def app(context: typer.Context, port: Annotated[int | None, Option(help="The port on 127.0.0.1.")] = None) -> None:
    """Open the app in a browser. Further options go to `streamlit run`."""
    command = [sys.executable, "-m", "streamlit", "run", str(APP / "main.py"), *context.args]
    command += [f"--server.port={port}"] if port else []
    if os.name == "nt":  # exec there returns to the prompt at once
        raise typer.Exit(subprocess.call(command))
    os.execv(command[0], command)


@cli.command()
def conditions(
    reaction: Annotated[str, Argument(help='Reaction SMILES in quotes, "A.B>>C", or an .rxn file.')],
    top: Top = 5,
    as_json: Json = False,
    fix: Fix = None,
    ban: Ban = None,
    stock: StockFile = None,
    green: Green = False,
    report: Annotated[Path | None, Option(help="Also write a self-contained HTML report here.")] = None,
    model: Model = None,
    device: Device = None,
) -> None:
    """Suggest catalysts, reagents and solvents for one reaction."""
    from ralign.predict.report import save_report
    from ralign.predict.text import text_report

    answer = ralign.suggest_conditions(
        reaction, top, fix=fix or (), ban=ban or (), stock=stock, green=green, model=model, device=device
    )
    if report:
        save_report(answer, report)
    print(json.dumps(answer.to_dict(), indent=2) if as_json else text_report(answer))


@cli.command()
def batch(
    table: Annotated[Path, Argument(help="CSV or TSV with a column of reactions.")],
    output: Annotated[Path, Option("--output", "-o", help="The CSV or TSV file to write.")],
    top: Top = 3,
    column: Column = None,
    fix: Fix = None,
    ban: Ban = None,
    stock: StockFile = None,
    green: Green = False,
    model: Model = None,
    device: Device = None,
) -> None:
    """Suggest conditions for every row of a table."""
    with terminal_progress() as progress:
        summary = ralign.suggest_for_table(
            table,
            output,
            top,
            column=column,
            fix=fix or (),
            ban=ban or (),
            stock=stock,
            green=green,
            model=model,
            device=device,
            progress=progress,
        )
    print(f"Wrote {summary.rows:,} rows to {output}; {summary.errors:,} have an error.", file=sys.stderr)


@cli.command()
def train(
    task: Task,
    table: Records,
    output: Annotated[Path, Option("--output", "-o", help="The model folder to make.")],
    split: Split = None,
    column: Column = None,
    passes: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    seed: int | None = None,
    width: int | None = None,
    encoder_layers: int | None = None,
    decoder_layers: int | None = None,
    fusion: Annotated[bool, Option(help="Join mapped atoms in the encoder.")] = True,
    centre_heads: Annotated[bool, Option(help="Keep half of the heads on the reaction centre.")] = True,
    device: Device = None,
) -> None:
    """Train a model. Repeat the command to resume a stopped run."""
    from ralign.train.text import evaluation_text

    with _checked_settings():
        shape = _given(width=width, encoder_layers=encoder_layers, decoder_layers=decoder_layers)
        config = ralign.NetworkConfig.model_validate(shape | {"fusion": fusion, "centre_heads": centre_heads})
        pace = _given(passes=passes, batch_size=batch_size, learning_rate=learning_rate, seed=seed)
        schedule = ralign.Schedule.model_validate(pace)
    with terminal_progress() as progress:
        card = ralign.train_conditions(
            table,
            output,
            config=config,
            schedule=schedule,
            split=split,
            column=column,
            device=device,
            progress=progress,
        )
    print("\n".join(f"{name}: {value}" for name, value in card.data.items()))
    for name, evaluation in card.evaluations.items():
        print(f"\nOn the {name} rows:\n\n{evaluation_text(evaluation)}")


@cli.command()
def index(folder: Folder, table: Records, split: Split = None, column: Column = None, device: Device = None) -> None:
    """Rebuild a model's precedents from a table's train rows, and calibrate it on the val rows."""
    from ralign.train.text import evaluation_text

    with terminal_progress() as progress:
        card = ralign.rebuild_precedents(folder, table, split=split, column=column, device=device, progress=progress)
    print(evaluation_text(card.evaluations["val"]))


@cli.command()
def evaluate(
    folder: Folder,
    table: Records,
    split: Split = None,
    rows: Annotated[str, Option(help="Which rows of the split column to score.")] = "test",
    column: Column = None,
    record: Annotated[bool, Option("--record", help="Write the result into the model's card.")] = False,
    as_json: Json = False,
    device: Device = None,
) -> None:
    """Score a model on recorded reactions, beside its baselines."""
    from ralign.train.text import evaluation_text

    with terminal_progress() as progress:
        result = ralign.evaluate(
            folder, table, split=split, rows=rows, column=column, record=record, device=device, progress=progress
        )
    print(result.model_dump_json(indent=2) if as_json else evaluation_text(result))


def _given(**settings: object) -> dict[str, object]:
    return {name: value for name, value in settings.items() if value is not None}


@contextmanager
def _checked_settings() -> Iterator[None]:
    from pydantic import ValidationError

    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        raise ModelError(f"Check {' '.join(map(str, fault['loc'])) or 'the settings'}: {fault['msg']}.") from None


def main() -> None:
    try:
        cli()
    except RAlignError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
