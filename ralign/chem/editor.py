"""What the Ketcher editor drops or alters, repaired where that is possible and said otherwise."""

import re
from itertools import combinations, islice

from rdkit import Chem, rdBase

from ralign.chem.molecule import shortened

_MOLECULE = re.compile(r"[^.>\s]+")
_BARE_NITROGEN = re.compile(r"n(?![^\[]*\])")
_MOST_HYDROGENS, _MOST_TRIES = 3, 500


def read_drawing(drawn: str) -> tuple[str, list[str]]:
    """The editor's SMILES with its aromatic NH restored, and remarks for the chemist."""
    smiles, space, extension = drawn.partition(" ")
    remarks = []

    def repaired(match: re.Match[str]) -> str:
        first, *others = _with_hydrogens(match.group()) or [match.group()]
        if others:
            remarks.append(f"The editor lost an aromatic NH, and {shortened(first)} is a guess. Check the tautomer.")
        return first

    smiles = _MOLECULE.sub(repaired, smiles)
    if ">" in smiles:
        remarks.append("The editor passes on structures only. For a reagent typed over the arrow, use Must use.")
    if "." in smiles.rpartition(">")[2] and ">" in smiles:
        remarks.append("If you drew two arrows, the editor has merged all that follows the first. Draw one step.")
    if "/" in smiles or "\\" in smiles:
        remarks.append("Each double bond is E or Z as it lies in the drawing, also where you meant neither.")
    return smiles + space + extension, remarks


def _with_hydrogens(smiles: str) -> list[str]:
    """The distinct molecules that the fewest [nH] make of this one. None if it is sound, or beyond this repair."""
    places = [match.start() for match in _BARE_NITROGEN.finditer(smiles)]
    found: dict[str, str] = {}
    with rdBase.BlockLogs():
        if not places or Chem.MolFromSmiles(smiles) is not None:
            return []
        for count in range(1, _MOST_HYDROGENS + 1):
            for chosen in islice(combinations(places, count), _MOST_TRIES):
                option = "".join("[nH]" if i in chosen else letter for i, letter in enumerate(smiles))
                if (mol := Chem.MolFromSmiles(option)) is not None:
                    found.setdefault(Chem.MolToSmiles(mol), option)
            if found:
                break
    return [found[key] for key in sorted(found)]
