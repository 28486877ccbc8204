"""Tables of recorded conditions: which columns hold the reaction, the agents and the split."""

import re
from contextlib import suppress

import pandas as pd
from rdkit import rdBase

from ralign.chem.agents import is_blank
from ralign.chem.parser import agents_as_smiles
from ralign.chem.reagents import library
from ralign.chem.tables import Table, column_key
from ralign.errors import ReactionError, TableError

_AGENT_COLUMN = re.compile(r"(agent|reagent|catalyst|solvent|ligand|base|additive|condition)s?(smiles)?\d*")
_SPLIT_NAMES = {"training": "train", "valid": "val", "validation": "val", "dev": "val", "testing": "test"}


def read_records(table: Table, split: str | None = None, column: str | None = None) -> pd.DataFrame:
    """Columns `reaction`, `agents`, `split`, `yield`, `patent` and `similarity`; empty where the table has none.

    Agents come from an `agents` column, or from one column a slot as in USPTO-Condition, as SMILES or names.
    """
    slots = [i for i, title in enumerate(table.header) if _AGENT_COLUMN.fullmatch(column_key(title))]
    with rdBase.BlockLogs():
        smiles = {cell: _as_smiles(cell.strip()) for cell in {row[i] for row in table.rows for i in slots}}
    yields = _numbers(_optional(table, "yield", "yield %", "yield (%)"))
    return pd.DataFrame(
        {
            "reaction": table.reactions(column),
            "agents": [".".join(filter(None, (smiles[row[i]] for i in slots))) for row in table.rows],
            "split": splits_of(table, split),
            "yield": yields.where(yields.between(0, 100)),
            "patent": _optional(table, "patent"),
            "similarity": _numbers(_optional(table, "similarity")),
        }
    )


def _optional(table: Table, *names: str) -> list[str]:
    index = table.find(*names)
    return [""] * len(table.rows) if index is None else table.column(index)


def _numbers(cells: list[str]) -> pd.Series:
    return pd.to_numeric(pd.Series(cells, dtype=str).str.strip(" %").str.replace(",", "."), errors="coerce")


def _as_smiles(cell: str) -> str:
    if is_blank(cell):
        return ""
    if library().read(cell.split(".")).unknown:
        with suppress(ReactionError):  # the row is then counted as one that the library cannot express
            return agents_as_smiles(cell)
    return cell


def splits_of(table: Table, name: str | None) -> list[str]:
    cells = table.column(table.require(name)) if name else _optional(table, "split", "dataset")
    splits = [_SPLIT_NAMES.get(value, value) for value in (cell.strip().casefold() for cell in cells)]
    if {"train", "val", "test"}.intersection(splits):
        return splits
    if name or table.find("split") is not None:
        raise TableError(f'Column "{name or "split"}" should say train, val or test in each row.')
    return [""] * len(splits)
