"""The atom map of a Diels-Alder reaction. Its double bonds move, so mappers that keep atoms' surroundings miss it."""

from functools import cache

from rdkit import Chem, rdBase
from rdkit.Chem import rdChemReactions

from ralign.chem.alignment import Alignment
from ralign.chem.graph import Graph, mol_of

_BACKWARDS = "[C:1]1-[C:2]=[C:3]-[C:4]-[C,N,O:5]{}[C,N,O:6]-1>>([C:1]=[C:2]-[C:3]=[C:4].[*:5]{}[*:6])"
_MOST_RINGS = 20


def diels_alder(reactants: Graph, product: Graph) -> Alignment | None:
    """If opening one ring of the product gives a diene and a dienophile that are among the reactants."""
    for template in _templates():
        with rdBase.BlockLogs():
            for (opened,) in template.RunReactants((mol_of(product.smiles),), _MOST_RINGS):
                if Chem.SanitizeMol(opened, catchErrors=True) != Chem.SANITIZE_NONE:
                    continue
                match = mol_of(reactants.smiles).GetSubstructMatch(opened)
                places = (atom.GetIntProp("react_atom_idx") for atom in opened.GetAtoms())
                if len(match) == len(product.atoms):
                    found = Alignment(reactants, product, [s for _, s in sorted(zip(places, match, strict=True))])
                    if all(change.after for change in found.bond_changes):
                        return found
    return None


@cache
def _templates() -> list[rdChemReactions.ChemicalReaction]:
    return [rdChemReactions.ReactionFromSmarts(_BACKWARDS.format(*orders)) for orders in ("-=", "=#")]
