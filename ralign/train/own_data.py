"""Training on a lab's own table: what it seems to hold, and a model stored under a name."""

from pathlib import Path
from typing import Any

from ralign.chem.descriptors import CATEGORY
from ralign.chem.measurements import read_yields
from ralign.chem.plate import agents_in
from ralign.chem.tables import Table, faults_in_words
from ralign.errors import TableError
from ralign.nn.regression_card import RegressionCard
from ralign.store import MODELS
from ralign.train.regression import train_regression


def unknown_names(table: Table, titles: list[str]) -> list[str]:
    """The cells of these columns that are neither SMILES nor in the reagent library."""
    cells = dict.fromkeys(cell.strip() for title in titles for cell in table.column(table.require(title)))
    return [cell for cell in cells if any(agent.startswith(CATEGORY) for agent in agents_in(cell))]


def unreadable_yields(table: Table, title: str) -> str:
    values = read_yields(table.column(table.require(title)))
    return faults_in_words({row: str(value) for row, value in enumerate(values) if isinstance(value, TableError)})


def train_and_store(table: Path, name: str, **options: Any) -> RegressionCard:
    """The options are those of `train_regression`."""
    with MODELS.adding(name) as folder:
        return train_regression(table, folder, **options)
