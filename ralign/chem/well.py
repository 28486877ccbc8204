"""One experiment: a reaction, reagents by role, and numbers such as the temperature."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from rdkit import Chem

from ralign.chem.alignment import Alignment
from ralign.chem.graph import mol_of
from ralign.chem.reaction import NO_SOURCE

REACTANTS = ("first reactant", "other reactants")


@dataclass(frozen=True)
class Well:
    alignment: Alignment
    agents: Mapping[str, str] = field(default_factory=dict)
    """By role: SMILES, with a space between substances."""
    numbers: Mapping[str, float] = field(default_factory=dict)


@lru_cache(maxsize=256)
def marked_reactants(alignment: Alignment) -> tuple[str, str]:
    """SMILES with map number 1 on the reacting atoms, in an order that holds across a plate.

    First is a radical, or else the reactant with the heaviest reacting or leaving atom: the halide, not the amine.
    """
    found, first = [], 0
    for smiles in alignment.reactants.molecules:
        mol = Chem.Mol(mol_of(smiles))
        members = range(first, first + mol.GetNumAtoms())
        for i in alignment.changed.intersection(members):
            mol.GetAtomWithIdx(i - first).SetAtomMapNum(int(alignment.partner[i] != NO_SOURCE))
        involved = [alignment.atoms[i] for i in members if i in alignment.changed or alignment.partner[i] == NO_SOURCE]
        rank = max(((atom.radicals, atom.element) for atom in involved), default=(0, 0))
        found.append((rank, len(members), str(Chem.MolToSmiles(mol))))
        first = members.stop
    leader, *others = (smiles for *_, smiles in sorted(found, reverse=True))
    return leader, " ".join(others)


def unmarked(reactants: str) -> str:
    """Plain SMILES for what `marked_reactants` gives."""
    mol = Chem.Mol(mol_of(reactants.replace(" ", ".")))
    for atom in mol.GetAtoms():
        atom.SetAtomMapNum(0)
    return str(Chem.MolToSmiles(mol))
