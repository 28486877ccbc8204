"""Examples with their cleaned labels and splits, and the precedent index made from the training ones."""

import zlib
from collections.abc import Callable, Hashable, Mapping, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from ralign.chem.labels import label_of
from ralign.chem.reagents import Substance
from ralign.nn.conditions import MAX_SUBSTANCES
from ralign.nn.features import Graphs
from ralign.nn.fingerprints import Fingerprints, fingerprints_of
from ralign.nn.neighbours import PrecedentIndex, Record, index_file, padded
from ralign.progress import Progress
from ralign.train.examples import examples_of

_RARE_TRANSFORMATION = 10

Agent = TypeVar("Agent", Substance, str)


@dataclass(frozen=True)
class Dataset:
    graphs: Graphs
    rows: pd.DataFrame
    """One for each graph: the columns of `Examples.rows`, those of its record, and `label`."""
    refused: pd.DataFrame
    """The records that gave no example."""

    def where(self, chosen: pd.Series) -> "Dataset":
        members = np.flatnonzero(chosen)
        return Dataset(self.graphs.take(members), self.rows.iloc[members].reset_index(drop=True), self.refused)

    def of_split(self, split: str) -> "Dataset":
        part = self.where(self.rows["split"] == split)
        return Dataset(part.graphs, part.rows, self.refused[self.refused["split"] == split])


def dataset_of(
    records: pd.DataFrame,
    progress: Progress,
    cache: Path | None = None,
    labeller: Callable[[str, int], frozenset[Hashable] | None] = label_of,
) -> Dataset:
    """`labeller` is given each example's raw agents and traits."""
    examples = examples_of(records["reaction"].tolist(), records["agents"].tolist(), progress, cache)
    records = records.reset_index(drop=True)
    rows = examples.rows.join(records.drop(columns=["reaction", "agents"]), on="row")
    rows["label"] = pd.Series(map(labeller, rows["agents"], rows["traits"]), dtype=object)
    return Dataset(examples.graphs, rows, records.drop(index=rows["row"].unique()))


def training_and_validation(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """Without splits all rows train; without val rows, a fixed tenth of the training products become them."""
    rows = dataset.rows
    if not any(rows["split"]):
        rows["split"] = "train"
    if not (rows["split"] == "val").any():
        held_out = rows["reaction"].map(lambda smiles: zlib.crc32(smiles.partition(">>")[2].encode()) % 10 == 0)
        rows.loc[held_out & (rows["split"] == "train"), "split"] = "val"
    return dataset.of_split("train"), dataset.of_split("val")


def is_learnable(label: Sized | None) -> bool:
    return label is not None and 0 < len(label) <= MAX_SUBSTANCES


def numbered(dataset: Dataset, tokens: Mapping[Agent, int]) -> list[tuple[int, ...]]:
    """Each row's label as rising tokens; empty where it cannot be learned or holds an agent without a token."""
    known = {
        label: tuple(sorted(tokens[agent] for agent in label))
        for label in set(dataset.rows["label"])
        if is_learnable(label) and label <= tokens.keys()
    }
    return [known.get(label, ()) for label in dataset.rows["label"]]


def index_of(training: Dataset, sets: list[tuple[int, ...]]) -> PrecedentIndex:
    """Every row with known agents, and for rare transformations the rows without them too."""
    rows, prints = training.rows, fingerprints_of(training.graphs)
    is_known = pd.Series(list(map(bool, sets)))
    kept = (is_known | (is_known.groupby(prints.transformation).transform("sum") < _RARE_TRANSFORMATION)).to_numpy()
    rows = rows[kept]
    records = [
        Record(reaction, None if pd.isna(percent) else round(percent), patent or None)
        for reaction, percent, patent in zip(rows["reaction"], rows["yield"], rows["patent"], strict=True)
    ]
    return PrecedentIndex(index_file(Fingerprints(*(array[kept] for array in prints)), padded(sets)[kept], records))
