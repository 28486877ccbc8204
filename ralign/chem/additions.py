"""The products of the two reactions whose selectivity is modelled, built from their reactants."""

from typing import NamedTuple

from rdkit import Chem

from ralign.chem.graph import mol_of
from ralign.chem.molecule import shortened
from ralign.chem.parser import parse_reaction
from ralign.chem.understanding import MappedReaction, understand
from ralign.errors import ReactionError

MAX_SITES = 40

_HETEROARENE = Chem.MolFromSmarts("[a;!c]")
_SITE = Chem.MolFromSmarts("[cH]")
_RADICAL = Chem.MolFromSmarts("[#6;v3;+0]")
_IMINE = Chem.MolFromSmarts("[CX3;!$(C[#7X3,#8,#16])]=[NX2;!$(N[#7,#8])]")
_THIOL = Chem.MolFromSmarts("[SX2H][#6]")


class Site(NamedTuple):
    atoms: tuple[int, ...]
    """The equivalent C-H atoms, in the order of the arene's SMILES."""
    reaction: MappedReaction


def is_radical(smiles: str) -> bool:
    return len(mol_of(smiles).GetSubstructMatches(_RADICAL)) == 1


def is_imine_and_thiol(molecules: list[str]) -> bool:
    return all(any(mol_of(each).HasSubstructMatch(group) for each in molecules) for group in (_IMINE, _THIOL))


def heteroarene_among(molecules: list[str]) -> str:
    """Counter-ions and a radical may stand beside it."""
    found = [s for s in molecules if mol_of(s).HasSubstructMatch(_HETEROARENE) and not is_radical(s)]
    if len(set(found)) != 1:
        raise ReactionError("Draw one heteroarene, such as a pyridine or a thiazole, in the form that reacts.")
    return found[0]


def radical_substitutions(arene: str, radical: str) -> list[Site]:
    """One for each distinct aromatic C-H."""
    if not is_radical(radical):
        raise ReactionError(f"{shortened(radical)} is not a carbon radical. Write it like F[C](F)F or [CH3].")
    ranks = Chem.CanonicalRankAtoms(mol_of(arene), breakTies=False)
    groups: dict[int, list[int]] = {}
    for (atom,) in mol_of(arene).GetSubstructMatches(_SITE):
        groups.setdefault(ranks[atom], []).append(atom)
    if not groups:
        raise ReactionError("This heteroarene has no aromatic C-H left. Draw one with a free position.")
    if len(groups) > MAX_SITES:
        raise ReactionError(f"This has more than {MAX_SITES} aromatic C-H sites. Cut it down to the part that reacts.")
    carbon = mol_of(radical).GetSubstructMatch(_RADICAL)[0]
    return [Site(tuple(atoms), _joined(arene, atoms[0], radical, carbon)) for atoms in groups.values()]


def thiol_addition(molecules: list[str]) -> MappedReaction:
    imines, thiols = (
        [(smiles, match) for smiles in sorted(set(molecules)) for match in mol_of(smiles).GetSubstructMatches(group)]
        for group in (_IMINE, _THIOL)
    )
    if len(imines) != 1 or len(thiols) != 1 or imines[0][0] == thiols[0][0]:
        raise ReactionError(
            f"Draw two molecules, an imine with one C=N and a thiol with one SH. This has {len(imines)} C=N and "
            f"{len(thiols)} SH."
        )
    (imine, (carbon, nitrogen)), (thiol, (sulfur, _)) = imines[0], thiols[0]
    return _joined(imine, carbon, thiol, sulfur, opened=nitrogen)


def _joined(first: str, atom: int, second: str, other: int, opened: int | None = None) -> MappedReaction:
    """Bond an atom of each molecule, and make the first one's double bond to `opened` single."""
    reactants = Chem.CombineMols(mol_of(first), mol_of(second))
    for each in reactants.GetAtoms():
        each.SetAtomMapNum(each.GetIdx() + 1)
    product, other = Chem.RWMol(reactants), other + mol_of(first).GetNumAtoms()
    product.AddBond(atom, other, Chem.BondType.SINGLE)
    if opened is not None:
        product.GetBondBetweenAtoms(atom, opened).SetStereo(Chem.BondStereo.STEREONONE)
        product.GetBondBetweenAtoms(atom, opened).SetBondType(Chem.BondType.SINGLE)
    for each in map(product.GetAtomWithIdx, {atom, other, atom if opened is None else opened}):
        each.SetNumRadicalElectrons(0)
        each.SetNumExplicitHs(0)
        each.SetNoImplicit(False)
    Chem.SanitizeMol(product)
    return understand(parse_reaction(f"{Chem.MolToSmiles(reactants)}>>{Chem.MolToSmiles(product)}"))
