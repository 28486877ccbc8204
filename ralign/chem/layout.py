"""Where each atom of a reaction goes in its picture."""

from functools import lru_cache
from typing import NamedTuple

from rdkit import Chem
from rdkit.Chem import rdDepictor

from ralign.chem.alignment import Alignment
from ralign.chem.graph import mol_of
from ralign.chem.reaction import NO_SOURCE

_PLUS_GAP, _ARROW_GAP, _MARGIN = 4.0, 6.6, 1.6  # RDKit draws a bond 1.5 units long
_WHOLE_UP_TO, _EXCERPT_ATOMS = 160, 70  # atoms on both sides together


class Layout(NamedTuple):
    mol: Chem.Mol
    """All the molecules in a row, as one."""
    atoms: list[list[int]]
    """For each molecule, its drawn atoms by their numbers in the alignment."""
    width: float
    height: float


@lru_cache(maxsize=32)
def layout_of(alignment: Alignment) -> Layout:
    """Reactants lie as their atoms do in the product. Of very large molecules only the reacting part is kept."""
    shown = _shown_atoms(alignment)
    mols, atoms, first = [], [], 0
    for smiles in (*alignment.reactants.molecules, alignment.product.smiles):
        whole = mol_of(smiles)
        members = range(first, first + whole.GetNumAtoms())
        drawn = [i for i in members if i in shown or not shown.isdisjoint(alignment.bonds[i])]
        mols.append(_excerpt(whole, {i - first for i in drawn}, {i - first for i in drawn if i not in shown}))
        atoms.append(drawn)
        first = members.stop
    *reactants, product = mols
    rdDepictor.NormalizeDepiction(product, scaleFactor=1.0)
    rdDepictor.StraightenDepiction(product)
    in_product = {alignment.partner[i]: place for place, i in enumerate(atoms[-1])}
    for mol, drawn in zip(reactants, atoms, strict=False):
        _orient(mol, product, [(in_product[i], place) for place, i in enumerate(drawn) if i in in_product])

    row, x, height = Chem.Mol(), _MARGIN, 0.0
    for mol, gap in zip(mols, [*[_PLUS_GAP] * (len(reactants) - 1), _ARROW_GAP, _MARGIN], strict=True):
        points = mol.GetConformer().GetPositions()
        low, high = points.min(axis=0), points.max(axis=0)
        mol.GetConformer().SetPositions(points + [x - low[0], -(low[1] + high[1]) / 2, 0])
        row = Chem.CombineMols(row, mol) if row.GetNumAtoms() else mol
        x, height = x + high[0] - low[0] + gap, max(height, high[1] - low[1])
    return Layout(row, atoms, x, height + 2 * _MARGIN)


def _shown_atoms(alignment: Alignment) -> set[int]:
    if len(alignment.atoms) <= _WHOLE_UP_TO:
        return set(range(len(alignment.atoms)))
    reacting = {alignment.reactants.owner[i] for i in alignment.changed if i < alignment.product_start}
    shown = set(alignment.changed) | {i for i, owner in enumerate(alignment.reactants.owner) if owner not in reacting}

    def widened(keep_going: bool) -> set[int]:
        # Once there are enough atoms, only finish the small rings and the end atoms, such as a carbonyl's O.
        return {
            j
            for i in shown
            for j, bond in alignment.bonds[i].items()
            if keep_going or len(alignment.bonds[j]) == 1 or (bond.in_ring and alignment.atoms[j].ring_size <= 8)
        } | {alignment.partner[i] for i in shown}

    while more := widened(len(shown) < _EXCERPT_ATOMS) - shown - {NO_SOURCE}:
        shown |= more
    return shown


def _excerpt(whole: Chem.Mol, drawn: set[int], stubs: set[int]) -> Chem.Mol:
    """The drawn atoms with coordinates, and R in place of each stub."""
    mol = Chem.RWMol(whole)
    if stubs:
        Chem.Kekulize(mol, clearAromaticFlags=True)
        for i in stubs:
            stub = Chem.Atom(0)
            stub.SetProp("atomLabel", "R")
            mol.ReplaceAtom(i, stub)
        mol.BeginBatchEdit()
        for i in set(range(whole.GetNumAtoms())) - drawn:
            mol.RemoveAtom(i)
        mol.CommitBatchEdit()
        Chem.SanitizeMol(mol)
    rdDepictor.Compute2DCoords(mol)
    return mol


def _orient(mol: Chem.Mol, product: Chem.Mol, pairs: list[tuple[int, int]]) -> None:
    if len(pairs) > 2:
        parameters = rdDepictor.ConstrainedDepictionParams()
        parameters.alignOnly = True
        rdDepictor.GenerateDepictionMatching2DStructure(mol, product, pairs, -1, parameters)
    rdDepictor.StraightenDepiction(mol, minimizeRotation=True)
