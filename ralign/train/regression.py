"""Training a yield or selectivity model on a table of experiments."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from ralign.chem.agents import read_agents
from ralign.chem.plate import guess_columns, target_column
from ralign.chem.tables import Table, faults_in_words, read_table
from ralign.errors import ModelError, TableError
from ralign.nn.device import choose_device
from ralign.nn.estimator import save_estimator
from ralign.nn.regression import MAX_NUMBERS
from ralign.nn.regression_card import RegressionCard
from ralign.progress import Progress, silent
from ralign.train.experiments import measured_wells
from ralign.train.fitting import Recipe, fit_estimator
from ralign.train.loop import work_folder
from ralign.train.records import splits_of

LEAST_ROWS = 20


def train_regression(
    table: str | Path,
    output: str | Path,
    task: Literal["yield", "selectivity"] = "yield",
    *,
    target: str | None = None,
    split: str | None = None,
    column: str | None = None,
    reagents: Sequence[str] | None = None,
    numbers: Sequence[str] | None = None,
    structures: Mapping[str, str] | None = None,
    recipe: Recipe | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> RegressionCard:
    """Train on the `train` rows, or on all if none is marked. The same call resumes a stopped run.

    `reagents` and `numbers` are column titles, in place of the guessed ones. `structures` gives SMILES for names.
    """
    path, output = Path(table), Path(output)
    work, chosen_device, cells = work_folder(output), choose_device(device), read_table(path)
    place = target_column(cells, task, target)
    columns = guess_columns(cells, column, [place])
    for smiles in (structures or {}).values():
        read_agents(smiles)  # a mistyped structure must not pass as a plain category
    columns = replace(columns, structures=structures or {})
    if reagents is not None:
        roles = _places(cells, reagents)
        mixed = tuple(place for place in columns.mixed if place in roles.values())
        columns = replace(columns, roles={name: i for name, i in roles.items() if i not in mixed}, mixed=mixed)
    if numbers is not None:
        columns = replace(columns, numbers=_places(cells, numbers))
    if twice := [
        name
        for name, i in (*columns.roles.items(), *columns.numbers.items())
        if i == place or (name in columns.roles and name in columns.numbers)
    ]:
        raise TableError(f'The column "{twice[0]}" is chosen twice. Give it one job.')
    if len(columns.numbers) > MAX_NUMBERS:
        raise ModelError(
            f"A model reads at most {MAX_NUMBERS} number columns. Remove some of: {', '.join(columns.numbers)}."
        )
    splits = np.array(splits_of(cells, split))
    rows = np.flatnonzero(np.isin(splits, ["train", "val"] if any(splits) else [""]))
    wells, faults = measured_wells(cells, rows, columns, place, task, {}, progress)
    is_val = splits[wells.frame.index] == "val"
    if (~is_val).sum() < LEAST_ROWS:
        raise TableError(
            f"Training needs {LEAST_ROWS} rows with a reaction and a result, and this table has {(~is_val).sum()}. "
            + faults_in_words(faults)
        )
    model = fit_estimator(wells, is_val, task, recipe or Recipe(), work, chosen_device, progress)
    used = {*columns.reaction.places, place, *columns.roles.values(), *columns.numbers.values(), *columns.mixed}
    unused = [title for i, title in enumerate(cells.header) if i not in used and "split" not in title.casefold()]
    card = model.card
    card.layout.structures = dict(columns.structures)
    card.title, card.target_name = output.resolve().name, cells.header[place]
    facts = {"table": path.name, "columns not used": ", ".join(unused), "rows left out": faults_in_words(faults)}
    card.data |= {name: text for name, text in facts.items() if text}
    save_estimator(model, output)
    shutil.rmtree(work)
    return card


def _places(table: Table, titles: Sequence[str]) -> dict[str, int]:
    return {title.strip().casefold(): table.require(title) for title in titles}
