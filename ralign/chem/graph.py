"""Molecules as plain Python values, read from RDKit once, because each RDKit call is slow."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from rdkit import Chem, rdBase

from ralign.errors import ReactionError

AROMATIC = 4
OTHER_BOND = 5
_ORDERS = {
    Chem.BondType.SINGLE: 1,
    Chem.BondType.DOUBLE: 2,
    Chem.BondType.TRIPLE: 3,
    Chem.BondType.AROMATIC: AROMATIC,
}
_TURNS = {Chem.ChiralType.CHI_TETRAHEDRAL_CW: 1, Chem.ChiralType.CHI_TETRAHEDRAL_CCW: -1}
_GEOMETRIES = {Chem.BondStereo.STEREOE: 1, Chem.BondStereo.STEREOZ: 2}


class Atom(NamedTuple):
    element: int
    charge: int
    hydrogens: int
    aromatic: bool
    ring_size: int
    """Of its smallest ring; 0 outside rings."""
    hybridisation: int
    radicals: int
    turn: int
    """+1 or -1 at an R or S centre, for neighbours in the order of `Graph.bonds`; else 0."""


class Bond(NamedTuple):
    order: int
    """1, 2, 3, AROMATIC or OTHER_BOND."""
    conjugated: bool
    in_ring: bool
    geometry: int
    """1 for E, 2 for Z, else 0."""
    reference: int
    """Offset from this end to the substituent that `geometry` refers to."""


# Molecules hold few kinds of atom and bond, and finding one is quicker than making it.
_shared_atom, _shared_bond = cache(Atom), cache(Bond)


@dataclass(frozen=True, eq=False)
class Graph:
    """One side of a reaction. Atoms are numbered in SMILES order, molecule after molecule."""

    molecules: tuple[str, ...]
    atoms: list[Atom]
    bonds: list[dict[int, Bond]]
    """For each atom, its bonds by neighbour."""
    owner: list[int]
    """For each atom, the index of its molecule."""

    @property
    def smiles(self) -> str:
        return ".".join(self.molecules)


def graph_of(molecules: Iterable[str]) -> Graph:
    graph = Graph(tuple(molecules), [], [], [])
    for index, smiles in enumerate(graph.molecules):
        atoms, bonds = _read(smiles)
        start = len(graph.atoms)
        graph.atoms.extend(atoms)
        graph.bonds.extend([{start + j: bond for j, bond in row.items()} for row in bonds] if start else bonds)
        graph.owner.extend([index] * len(atoms))
    return graph


@lru_cache(maxsize=1024)
def mol_of(smiles: str) -> Chem.Mol:
    """The shared RDKit molecule for SMILES that has been read once already. Copy it before changing it."""
    with rdBase.BlockLogs():  # a hydride or proton draws a warning
        mol = Chem.MolFromSmiles(smiles)
    if mol is None:
        raise ReactionError(f"{smiles[:60]} is not a possible structure. Check its charges and hydrogens.")
    return mol


def symbol_of(element: int) -> str:
    return str(Chem.GetPeriodicTable().GetElementSymbol(element))


def elements_of(smiles: str) -> set[int]:
    return {atom.GetAtomicNum() for atom in mol_of(smiles).GetAtoms()}


@lru_cache(maxsize=2048)
def _read(smiles: str) -> tuple[list[Atom], list[dict[int, Bond]]]:
    mol = mol_of(smiles)
    ring_size = [0] * mol.GetNumAtoms()
    for ring in sorted(mol.GetRingInfo().AtomRings(), key=len, reverse=True):
        for index in ring:
            ring_size[index] = len(ring)
    chiral, every = "@" in smiles, list(map(mol.GetAtomWithIdx, range(len(ring_size))))
    # Ring cis/trans marks are left out: a map may run either way round a symmetric ring.
    turns = [_TURNS.get(atom.GetChiralTag(), 0) if chiral and atom.HasProp("_CIPCode") else 0 for atom in every]
    atoms = list(
        map(
            _shared_atom,
            map(Chem.Atom.GetAtomicNum, every),
            map(Chem.Atom.GetFormalCharge, every),
            map(Chem.Atom.GetTotalNumHs, every),
            map(Chem.Atom.GetIsAromatic, every),
            ring_size,
            map(int, map(Chem.Atom.GetHybridization, every)),
            map(Chem.Atom.GetNumRadicalElectrons, every),
            turns,
        )
    )
    bonds: list[dict[int, Bond]] = [{} for _ in atoms]
    for bond in map(mol.GetBondWithIdx, range(mol.GetNumBonds())):
        i, j = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        order = _ORDERS.get(bond.GetBondType(), OTHER_BOND)
        geometry = _GEOMETRIES.get(bond.GetStereo(), 0) if order == 2 else 0
        is_cyclic = order == AROMATIC or (bool(ring_size[i] and ring_size[j]) and bond.IsInRing())
        bonds[i][j] = bonds[j][i] = plain = _shared_bond(order, bond.GetIsConjugated(), is_cyclic, geometry, 0)
        if geometry:
            at_i, at_j = bond.GetStereoAtoms()
            bonds[i][j], bonds[j][i] = plain._replace(reference=at_i - i), plain._replace(reference=at_j - j)
    return atoms, bonds
