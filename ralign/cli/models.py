"""Commands that make and score models."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import ralign
from ralign.cli.options import (
    Column,
    Device,
    Folder,
    Json,
    Records,
    Split,
    Target,
    given,
)
from ralign.errors import ModelError
from ralign.progress import terminal_progress
from ralign.store import MODELS

commands = typer.Typer()


class Task(StrEnum):
    CONDITIONS = "conditions"
    GENERATION = "generation"
    YIELD = "yield"
    SELECTIVITY = "selectivity"


@commands.command()
def train(
    task: Task,
    table: Records,
    output: Annotated[Path | None, Option("--output", "-o", help="The model folder to make.")] = None,
    name: Annotated[str | None, Option(help="Store it under this name, in place of a folder.")] = None,
    split: Split = None,
    column: Column = None,
    target: Target = None,
    reagent: Annotated[list[str] | None, Option(metavar="COLUMN", help="In place of the guessed columns.")] = None,
    number: Annotated[list[str] | None, Option(metavar="COLUMN", help="In place of the guessed columns.")] = None,
    start: Annotated[
        str | None, Option(help="For yield and selectivity: patents (the default), masking or scratch.")
    ] = None,
    networks: Annotated[int | None, Option(help="For yield and selectivity: how many networks to average.")] = None,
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

    shape = given(width=width, encoder_layers=encoder_layers, decoder_layers=decoder_layers)
    shape |= {"fusion": fusion, "centre_heads": centre_heads}
    pace = given(passes=passes, batch_size=batch_size, learning_rate=learning_rate, seed=seed)
    train_model: Callable[..., Any]
    with _checked_settings():
        if task in (Task.YIELD, Task.SELECTIVITY):
            config = ralign.Recipe().config.model_dump() | shape
            recipe = ralign.Recipe.model_validate({**pace, **given(start=start, networks=networks), "config": config})
            train_model = partial(
                ralign.train_regression,
                task="yield" if task is Task.YIELD else "selectivity",
                target=target,
                reagents=reagent,
                numbers=number,
                recipe=recipe,
            )
        else:
            train_model = partial(
                ralign.train_conditions if task is Task.CONDITIONS else ralign.train_generation,
                config=ralign.NetworkConfig.model_validate(shape),
                schedule=ralign.Schedule.model_validate(pace),
            )
    if (output is None) == (name is None):
        raise ModelError("Say where the model goes: either -o DIR or --name NAME.")
    with MODELS.adding(name) if name else nullcontext(output or Path()) as folder, terminal_progress() as progress:
        card = train_model(table, folder, split=split, column=column, device=device, progress=progress)
    print("\n".join(f"{fact}: {value}" for fact, value in card.data.items()))
    for rows, evaluation in card.evaluations.items():
        print(f"\nScores on {rows}:\n\n{evaluation_text(evaluation)}")


@commands.command()
def index(
    folder: Annotated[Path, Argument(metavar="DIR", help="A model folder.")],
    table: Records,
    split: Split = None,
    column: Column = None,
    device: Device = None,
) -> None:
    """Rebuild a model's precedents from a table's train rows, and calibrate it on the val rows."""
    from ralign.train.text import evaluation_text

    with terminal_progress() as progress:
        card = ralign.rebuild_precedents(folder, table, split=split, column=column, device=device, progress=progress)
    print(evaluation_text(card.evaluations["val"]))


@commands.command()
def evaluate(
    folder: Folder,
    table: Records,
    split: Split = None,
    rows: Annotated[str, Option(help="Which rows of the split column to score.")] = "test",
    column: Column = None,
    target: Target = None,
    record: Annotated[bool, Option("--record", help="Write the result into the model's card.")] = False,
    as_json: Json = False,
    device: Device = None,
) -> None:
    """Score a model on recorded reactions, beside its baselines."""
    from ralign.train.text import evaluation_text

    with terminal_progress() as progress:
        result = ralign.evaluate(
            folder,
            table,
            split=split,
            rows=rows,
            column=column,
            target=target,
            record=record,
            device=device,
            progress=progress,
        )
    print(result.model_dump_json(indent=2) if as_json else evaluation_text(result))


@contextmanager
def _checked_settings() -> Iterator[None]:
    from pydantic import ValidationError

    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        raise ModelError(f"Check {' '.join(map(str, fault['loc'])) or 'the settings'}: {fault['msg']}.") from None
