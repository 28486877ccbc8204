"""Aligned reactions as flat integer arrays, and batches sliced from them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ralign.chem.alignment import Alignment
from ralign.chem.reaction import NO_SOURCE

# How many values each column takes. Every value has its own embedding (appendix C.2).
ATOM_COLUMNS = {
    "element": 119,
    "charge": 7,
    "hydrogens": 5,
    "degree": 7,
    "aromatic": 2,
    "ring_size": 10,
    "hybridisation": 9,
    "radicals": 2,
    "stereocentre": 2,
    "side": 2,
    "place": 5,
}
SPECTATOR, NEIGHBOUR, CHANGED, INVERTED, UNPAIRED = range(5)  # values of "place"
BOND_KINDS = 72  # order (6) x conjugated (2) x ring (2) x geometry (3); kind 0 is an atom's loop to itself

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Graphs:
    """Any number of reactions. Atom indices count from the start of their own reaction."""

    atoms: NDArray[np.int8]  # [atoms, len(ATOM_COLUMNS)]
    partners: NDArray[np.int16]  # [atoms]
    bonds: NDArray[np.int16]  # [bonds, 3]: atom, atom, kind
    atom_counts: NDArray[np.int64]  # [reactions]
    bond_counts: NDArray[np.int64]  # [reactions]

    def __len__(self) -> int:
        return len(self.atom_counts)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def take(self, reactions: NDArray[np.int64]) -> "Graphs":
        atoms = _spans(self._atom_starts[reactions], self.atom_counts[reactions])
        bonds = _spans(self._bond_starts[reactions], self.bond_counts[reactions])
        return Graphs(
            self.atoms[atoms],
            self.partners[atoms],
            self.bonds[bonds],
            self.atom_counts[reactions],
            self.bond_counts[reactions],
        )

    def columns(self) -> dict[str, NDArray[np.int8]]:
        return dict(zip(ATOM_COLUMNS, self.atoms.T, strict=True))

    def unsourced_elements(self) -> list[frozenset[int]]:
        """For each reaction, the elements of the product atoms that no reactant gives."""
        column = self.columns()
        elements = np.where((column["side"] == 1) & (self.partners < 0), column["element"], 0)
        return [frozenset(each.tolist()) - {0} for each in np.split(elements, self._atom_starts[1:])]

    @cached_property
    def _atom_starts(self) -> NDArray[np.int64]:
        return starts(self.atom_counts)

    @cached_property
    def _bond_starts(self) -> NDArray[np.int64]:
        return starts(self.bond_counts)


def featurise(alignments: Sequence[Alignment]) -> Graphs:
    atoms: list[tuple[int, ...]] = []
    bonds: list[tuple[int, int, int]] = []
    partners: list[int] = []
    bond_counts = []
    for alignment in alignments:
        places = _places(alignment)
        first_bond = len(bonds)
        for i, (atom, row) in enumerate(zip(alignment.atoms, alignment.bonds, strict=True)):
            element, charge, hydrogens, aromatic, ring_size, hybridisation, radicals, turn = atom
            side = i >= alignment.product_start
            atoms.append(
                (element, charge + 3, hydrogens, len(row), aromatic, ring_size, hybridisation, radicals, turn != 0)
                + (side, places[i])
            )
            for j, bond in row.items():
                if i < j:
                    bonds.append((i, j, bond.order * 12 + bond.conjugated * 6 + bond.in_ring * 3 + bond.geometry))
        partners.extend(alignment.partner)
        bond_counts.append(len(bonds) - first_bond)
    highest = np.array(list(ATOM_COLUMNS.values())) - 1
    return Graphs(
        np.array(atoms, np.int16).reshape(-1, len(highest)).clip(0, highest).astype(np.int8),
        np.array(partners, np.int16),
        np.array(bonds, np.int16).reshape(-1, 3),
        np.array([len(alignment.atoms) for alignment in alignments], np.int64),
        np.array(bond_counts, np.int64),
    )


def starts(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.cumsum(counts) - counts


def _spans(first: NDArray[np.int64], counts: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.repeat(first - starts(counts), counts) + np.arange(counts.sum())


def _places(alignment: Alignment) -> list[int]:
    places = [UNPAIRED if twin == NO_SOURCE else SPECTATOR for twin in alignment.partner]
    for place, members in ((NEIGHBOUR, alignment.centre), (CHANGED, alignment.changed)):
        for i in members:
            if places[i] != UNPAIRED:
                places[i] = place
    for i in alignment.inverted:
        places[i] = places[alignment.partner[i]] = INVERTED
    return places
