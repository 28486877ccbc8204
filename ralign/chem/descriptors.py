"""What a reagent or reactant is like, seen from its working atoms.

Those are the atoms with a map number, where a reactant has them; else the P of a ligand, the N of a base and so on.
Stored models depend on every detail here: a change needs a new model format version.
"""

import math
import zlib
from collections import Counter
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors, rdPartialCharges

from ralign.chem.graph import mol_of

CATEGORY = "?"
"""Starts the text of an agent that has a name but no structure."""
DESCRIPTORS = 16
FEATURE_SETS = 6

Features = frozenset[tuple[Hashable, int]]
"""A feature that occurs twice is there as (feature, 0) and (feature, 1), so that Tanimoto weighs counts."""

_MORGAN = [rdFingerprintGenerator.GetMorganGenerator(radius=radius) for radius in (1, 3)]
_REACHES = (1, 2, 4, 20)
_DONORS = (15, 7, 8)


class Description(NamedTuple):
    features: tuple[Features, ...]
    """Circular features of radius 1 and 3; then atoms by their distance from the working ones, ever further out."""
    numbers: NDArray[np.float32]
    """[DESCRIPTORS], each of order 1: size, polarity, charges, and bulk around the working atoms."""


@lru_cache(maxsize=20_000)
def describe(molecules: str) -> Description:
    """`molecules` is SMILES, with spaces between substances; a category; or nothing."""
    if not molecules or CATEGORY in molecules:
        random = np.random.default_rng(zlib.crc32(molecules.encode()))
        numbers = random.normal(size=DESCRIPTORS) * bool(molecules)
        return Description((_counted(Counter([molecules])),) * FEATURE_SETS, numbers.astype(np.float32))
    mol = Chem.Mol(mol_of(molecules.replace(" ", ".")))
    atoms = list(mol.GetAtoms())
    elements = [atom.GetAtomicNum() for atom in atoms]
    donor = next((element for element in _DONORS if element in elements), max(elements))
    working = [atom.GetIdx() for atom in atoms if atom.GetAtomMapNum()]
    working = working or [i for i, element in enumerate(elements) if element == donor]
    distances = Chem.GetDistanceMatrix(mol)[working].min(axis=0).clip(max=_REACHES[-1]).astype(int).tolist()
    kinds = [(a.GetAtomicNum(), a.GetIsAromatic(), a.GetDegree(), a.GetTotalNumHs()) for a in atoms]
    counts = [Counter(morgan.GetSparseCountFingerprint(mol).GetNonzeroElements()) for morgan in _MORGAN]
    counts += [Counter(each for each in zip(distances, kinds, strict=True) if each[0] <= reach) for reach in _REACHES]

    rdPartialCharges.ComputeGasteigerCharges(mol)
    charges = np.nan_to_num([atom.GetDoubleProp("_GasteigerCharge") for atom in atoms], posinf=0, neginf=0).clip(-1, 1)
    hydrogens_near = [sum(k[3] for k, d in zip(kinds, distances, strict=True) if d == shell) for shell in (0, 1)]
    values = [
        2 * math.log(len(atoms)) - 5,
        rdMolDescriptors.CalcCrippenDescriptors(mol)[0] / 4,
        math.log1p(rdMolDescriptors.CalcTPSA(mol)) - 3,
        3 * rdMolDescriptors.CalcFractionCSP3(mol) - 1.5,
        math.log1p(rdMolDescriptors.CalcNumAromaticRings(mol)),
        math.log(max(elements) / 8),
        *(5 * charge for charge in (charges.min(), charges.max(), charges[working].mean())),
        *(math.sqrt(distances.count(shell)) - 1 for shell in range(5)),
        *map(math.sqrt, hydrogens_near),
    ]
    return Description(tuple(map(_counted, counts)), np.array(values, np.float32))


def similarities(first: list[str], second: list[str]) -> NDArray[np.float32]:
    """[FEATURE_SETS, first, second]: Tanimoto on counts."""
    result = np.zeros((FEATURE_SETS, len(first), len(second)), np.float32)
    for kind, table in enumerate(result):
        left, right = ([describe(each).features[kind] for each in side] for side in (first, second))
        common = frozenset().union(*left) & frozenset().union(*right)
        columns = {feature: column for column, feature in enumerate(common)}
        shared = _indicators(left, columns) @ _indicators(right, columns).T
        table[:] = shared / (np.add.outer(list(map(len, left)), list(map(len, right))) - shared)
    return result


def _counted(counts: Counter[Hashable]) -> Features:
    return frozenset((feature, copy) for feature, count in counts.items() for copy in range(count))


def _indicators(sets: list[Features], columns: dict[tuple[Hashable, int], int]) -> NDArray[np.float32]:
    table = np.zeros((len(sets), len(columns)), np.float32)
    for row, features in zip(table, sets, strict=True):
        row[[columns[feature] for feature in features if feature in columns]] = 1
    return table
