"""The molecules of a reaction as drawn: checked, with abbreviations expanded, in canonical form."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from rdkit import Chem
from rdkit.Chem import rdAbbreviations, rdqueries

from ralign.errors import ReactionError

# RDKit knows the small groups (Me, Ac, CF3); these are the protecting and leaving groups that it lacks.
_GROUPS = {
    "Boc": "*C(=O)OC(C)(C)C",
    "Cbz": "*C(=O)OCc1ccccc1",
    "Fmoc": "*C(=O)OCC1c2ccccc2-c2ccccc21",
    "Alloc": "*C(=O)OCC=C",
    "Bn": "*Cc1ccccc1",
    "Bz": "*C(=O)c1ccccc1",
    "PMB": "*Cc1ccc(OC)cc1",
    "Ph": "*c1ccccc1",
    "Me": "*C",
    "Piv": "*C(=O)C(C)(C)C",
    "Trt": "*C(c1ccccc1)(c1ccccc1)c1ccccc1",
    "Ts": "*S(=O)(=O)c1ccc(C)cc1",
    "Ms": "*S(C)(=O)=O",
    "Tf": "*S(=O)(=O)C(F)(F)F",
    "TMS": "*[Si](C)(C)C",
    "TES": "*[Si](CC)(CC)CC",
    "TBS": "*[Si](C)(C)C(C)(C)C",
    "TBDMS": "*[Si](C)(C)C(C)(C)C",
    "TIPS": "*[Si](C(C)C)(C(C)C)C(C)C",
    "TBDPS": "*[Si](c1ccccc1)(c1ccccc1)C(C)(C)C",
    "SEM": "*COCC[Si](C)(C)C",
    "MOM": "*COC",
    "THP": "*C1CCCCO1",
    "Bpin": "*B1OC(C)(C)C(C)(C)O1",
    "CO2Me": "*C(=O)OC",
}
_ELEMENT_LOOKALIKES = {"Ts": "tosyl", "Ac": "acetyl", "Pr": "propyl", "Ar": "an aryl group", "Np": "naphthyl"}
_SUSPECT = re.compile(r"\[\d*(?:" + "|".join(_ELEMENT_LOOKALIKES) + ")")
_TYPED_GROUP = re.compile("|".join([*sorted(_GROUPS, key=len, reverse=True), "tBu", "iPr", "Et", "Ac"]))


class Molecule(NamedTuple):
    smiles: str
    """Canonical, connected and without map numbers."""
    numbers: tuple[int, ...]
    """The input's map number for each atom of `smiles`, 0 where it had none."""


def read_molecules(templates: Iterable[Chem.Mol], role: str, from_file: bool, notes: list[str]) -> list[Molecule]:
    """Turn one side of an RDKit reaction into molecules; `role` names the side in refusals."""
    molecules: list[Molecule] = []
    for position, template in enumerate(templates, 1):
        if not template.GetNumAtoms():
            continue
        name = f"{role} {position}"
        if template.GetStereoGroups():
            notes.append("Racemic and relative stereo marks (&, or) are ignored: the model reads the isomer as drawn.")
        mol = _from_drawing(template, name) if from_file else Chem.Mol(template)
        mol = _sanitised(_expanded(mol, name), name)
        pieces = Chem.GetMolFrags(mol, asMols=True) if len(Chem.GetMolFrags(mol)) > 1 else [mol]
        molecules.extend(_canonical(piece, name) for piece in pieces)
    return molecules


def explain_unreadable(sides: Mapping[str, str]) -> str:
    """Say which molecule of a reaction that RDKit rejected is at fault."""
    for role, side in sides.items():
        for position, smiles in enumerate(side.split("."), 1):
            if not smiles.isascii() or " " in smiles or Chem.MolFromSmiles(smiles, sanitize=False) is None:
                remedy = _abbreviation_hint(smiles) or (
                    "Check its brackets and ring numbers, join molecules with a dot, or draw it in the editor."
                )
                return f"{role} {position} ({shortened(smiles)}) is not valid SMILES. {remedy}"
    return "This is not valid reaction SMILES. Remove any text between | bars, or draw it in the editor."


def unlabelled(smiles: str) -> str:
    """The canonical SMILES of the same molecule without isotope labels."""
    plain, labels = re.subn(r"\[\d+", "[", smiles)
    return str(Chem.CanonSmiles(plain)) if labels else smiles


def shortened(text: str) -> str:
    return text if len(text) <= 60 else text[:57] + "..."


def _abbreviation_hint(smiles: str) -> str:
    group = _TYPED_GROUP.search(smiles)
    return f'"{group.group()}" looks like an abbreviation: write the group out as atoms.' if group else ""


def _from_drawing(template: Chem.Mol, name: str) -> Chem.Mol:
    """RXN files come back as query atoms, which a trip through a mol block turns into plain ones."""
    mol = Chem.MolFromMolBlock(Chem.MolToMolBlock(template, kekulize=False), sanitize=False)
    if mol is None or any(atom.HasQuery() and atom.GetAtomicNum() for atom in mol.GetAtoms()):
        raise ReactionError(f"{name} is not a definite structure. Remove its query atoms and bonds.")
    for atom in mol.GetAtoms():
        if atom.HasProp("molFileAlias"):
            atom.SetAtomicNum(0)
            atom.SetProp("atomLabel", atom.GetProp("molFileAlias"))
    return mol


@cache
def _abbreviations() -> dict[str, str]:
    # "NC" and "NO" are ambiguous: on a left-hand bond, NC is a nitrile.
    groups = {
        group.label: Chem.MolToSmiles(group.mol)
        for group in rdAbbreviations.GetDefaultAbbreviations()
        if group.label not in ("NC", "NO", "NMe")
    }
    groups |= _GROUPS
    for label, smiles in _GROUPS.items():
        groups[f"O{label}"] = groups[f"{label}O"] = f"*O{smiles[1:]}"
        groups[f"NH{label}"] = groups[f"{label}HN"] = groups[f"{label}NH"] = f"*N{smiles[1:]}"
    return groups


def _expanded(mol: Chem.Mol, name: str) -> Chem.Mol:
    """Replace labelled placeholder atoms (Boc, OTs) by the groups that they stand for."""
    while placeholders := mol.GetSubstructMatch(_placeholder()):
        mol = Chem.RWMol(mol)
        atom = mol.GetAtomWithIdx(placeholders[0])
        label = atom.GetProp("atomLabel") if atom.HasProp("atomLabel") else ""
        if label not in _abbreviations() or atom.GetDegree() != 1:
            what = f'the label "{shortened(label)}", which is not a known group' if label else "a generic R group (*)"
            raise ReactionError(f"{name} has {what}. Draw a real structure in its place.")
        group = Chem.MolFromSmiles(_abbreviations()[label])
        # The placeholder becomes the group's first atom, so the stereocentre beside it is untouched.
        star = group.GetAtomWithIdx(group.GetSubstructMatch(_placeholder())[0])
        first = star.GetNeighbors()[0]
        mol.ReplaceAtom(placeholders[0], first)
        index = {first.GetIdx(): placeholders[0]}
        for other in group.GetAtoms():
            if other.GetIdx() not in (star.GetIdx(), first.GetIdx()):
                index[other.GetIdx()] = mol.AddAtom(other)
        for bond in group.GetBonds():
            if bond.GetBeginAtomIdx() in index and bond.GetEndAtomIdx() in index:
                mol.AddBond(index[bond.GetBeginAtomIdx()], index[bond.GetEndAtomIdx()], bond.GetBondType())
    return mol


@cache
def _placeholder() -> Chem.Mol:
    return Chem.MolFromSmarts("[#0]")


@cache
def _numbered() -> Chem.Mol:
    pattern = Chem.RWMol()
    pattern.AddAtom(rdqueries.HasPropQueryAtom("molAtomMapNumber"))
    return pattern


def _sanitised(mol: Chem.Mol, name: str) -> Chem.Mol:
    try:
        clean = Chem.RemoveHs(mol)  # sanitises too
    except Chem.AtomValenceException as error:
        atom = mol.GetAtomWithIdx(error.cause.GetAtomIdx())
        count = round(sum(bond.GetBondTypeAsDouble() for bond in atom.GetBonds())) + atom.GetNumExplicitHs()
        article = "an" if atom.GetSymbol()[0] in "AEFHILMNORSX" else "a"
        fault = f"has {article} {atom.GetSymbol()} with {count} bonds. Remove a bond or add the missing charge."
    except Chem.KekulizeException:
        fault = "has an aromatic ring that cannot exist. If it holds an NH, write that atom as [nH]."
    except (ValueError, RuntimeError):
        fault = "is not a possible structure. Check its aromatic (lower-case) atoms and its charges."
    else:
        return clean
    try:
        written = Chem.MolToSmiles(mol, canonical=False)
    except RuntimeError:
        raise ReactionError(f"{name} {fault}") from None
    hint = _abbreviation_hint(written)
    raise ReactionError(f"{name} ({shortened(written)}) " + (f"cannot be read. {hint}" if hint else fault))


def _canonical(mol: Chem.Mol, name: str) -> Molecule:
    numbers = []
    if mol.HasSubstructMatch(_numbered()):  # going through the atoms is slow
        for atom in map(mol.GetAtomWithIdx, range(mol.GetNumAtoms())):
            numbers.append(atom.GetAtomMapNum())
            atom.SetAtomMapNum(0)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    smiles = Chem.MolToSmiles(mol)
    if "~" in smiles or "*" in smiles:
        raise ReactionError(f"{name} has a generic atom or bond. Draw a real structure in its place.")
    if _SUSPECT.search(smiles):
        for atom in mol.GetAtoms():
            if (group := _ELEMENT_LOOKALIKES.get(atom.GetSymbol())) and atom.GetDegree():
                raise ReactionError(
                    f"{name} has [{atom.GetSymbol()}], which SMILES reads as a chemical element. "
                    f"If you meant {group}, write the group out as atoms."
                )
    if not numbers:
        return Molecule(smiles, (0,) * mol.GetNumAtoms())
    order = json.loads(mol.GetProp("_smilesAtomOutputOrder").replace(",]", "]"))
    return Molecule(smiles, tuple(numbers[index] for index in order))
