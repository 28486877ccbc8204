"""Which of the molecules to the right of the arrow is the product."""

from rdkit import Chem

from ralign.chem.graph import elements_of, mol_of
from ralign.chem.molecule import Molecule, shortened
from ralign.chem.reagents import library
from ralign.errors import ReactionError

# By-products that can outweigh the product.
_BY_PRODUCTS = [
    Chem.MolFromSmarts(smarts)
    for smarts in (
        "[O,S;X1]=P([c;$(c1[cH][cH][cH][cH][cH]1)])([c;$(c1[cH][cH][cH][cH][cH]1)])[c;$(c1[cH][cH][cH][cH][cH]1)]",
        "O=C1[CH2][CH2]C(=O)[NH]1",
        "O=C([NH][CH]1[CH2][CH2][CH2][CH2][CH2]1)[NH][CH]1[CH2][CH2][CH2][CH2][CH2]1",
        "[Cl,Br,I][Sn]([CX4])([CX4])[CX4]",
        "[BX3;!$(B[#6]);!$(BB)]",
        "[OH,O-]P(=O)(O[CH2][CH3])O[CH2][CH3]",
        "[F,OH][Si]([CX4])([#6])[#6]",
    )
]


def main_product(products: list[Molecule], reactants: list[Molecule], notes: list[str]) -> Molecule:
    """Set aside counter-ions and by-products, and refuse to choose between two real products."""
    distinct = {product.smiles: product for product in products}
    if len(distinct) == 1:
        return products[0]
    mols = {smiles: mol_of(smiles) for smiles in sorted(distinct)}
    unchanged = {reactant.smiles for reactant in reactants}
    candidates = list(mols)
    for is_minor in (
        lambda smiles: 6 not in elements_of(smiles),
        lambda smiles: smiles in unchanged,
        lambda smiles: any(map(mols[smiles].HasSubstructMatch, _BY_PRODUCTS)),
        library().is_auxiliary,
    ):
        candidates = [smiles for smiles in candidates if not is_minor(smiles)] or candidates
    main, *rivals = sorted(candidates, key=lambda smiles: -mols[smiles].GetNumHeavyAtoms())
    if rivals and 2 * mols[rivals[0]].GetNumHeavyAtoms() > mols[main].GetNumHeavyAtoms():
        raise ReactionError(
            f"There are two main products, {shortened(main)} and {shortened(rivals[0])}. "
            "Which one do you want? Keep only that one."
        )
    others = ", ".join(library().name_of(smiles) for smiles in mols if smiles != main)
    notes.append(f"Taken as by-product or counter-ion, and left out: {others}.")
    return distinct[main]
