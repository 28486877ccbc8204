"""A lab's own reactions, failures included, stored and searched like the patents."""

import datetime
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from ralign.chem.reagents import Substance, in_reading_order
from ralign.nn.fingerprints import Fingerprints
from ralign.nn.folder import current_substances
from ralign.nn.neighbours import PRECEDENTS, PrecedentIndex, unpadded
from ralign.nn.storage import opened, version_of
from ralign.store import COLLECTIONS


class CollectionCard(BaseModel):
    format_version: Literal[1] = 1
    task: Literal["collection"] = "collection"
    date: datetime.date
    rows: int
    left_out: str
    substances: list[tuple[str, str, str]]
    """Name, SMILES and role of each token."""


class LabRecord(NamedTuple):
    collection: "Collection"
    row: int
    similarity: float
    agents: frozenset[Substance]
    yield_percent: float
    """NaN if none was recorded."""


@dataclass(frozen=True, eq=False)
class Collection:
    name: str
    card: CollectionCard
    precedents: PrecedentIndex

    @cached_property
    def substances(self) -> list[Substance]:
        return current_substances(self.card.substances)

    def agents(self, tokens: tuple[int, ...]) -> tuple[Substance, ...]:
        return in_reading_order(self.substances[token] for token in tokens)

    def search(self, prints: Fingerprints) -> list[list[LabRecord]]:
        """For each reaction, the nearest records of its transformation."""
        yields = self.precedents.yields
        return [
            [
                LabRecord(self, row, similarity, frozenset(self.agents(tokens)), float(yields[row]))
                for row, similarity, tokens in zip(
                    near.rows.tolist(), near.similarity().tolist(), unpadded(near.sets), strict=True
                )
            ]
            for near in self.precedents.search(prints)
        ]


def stored_collection(name: str) -> Collection:
    folder = COLLECTIONS.folder(name)
    return _loaded(folder, version_of(folder))


@lru_cache(maxsize=32)
def _loaded(folder: Path, version: int) -> Collection:
    with opened(folder, CollectionCard, PRECEDENTS) as card:
        return Collection(folder.name, card, PrecedentIndex((folder / PRECEDENTS).read_bytes()))
