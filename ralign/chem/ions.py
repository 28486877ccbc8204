"""Salts and metal complexes as loose ions, the one form on which all their spellings agree."""

from functools import lru_cache

from rdkit import Chem, rdBase

_METAL_BOND = Chem.MolFromSmarts(
    "[!#1;!#5;!#6;!#7;!#8;!#9;!#14;!#15;!#16;!#17;!#33;!#34;!#35;!#53]~[#6,#7,#8,#9,#15,#16,#17,#35,#53]"
)


@lru_cache(maxsize=50_000)
def loose_ions(smiles: str) -> tuple[str, ...]:
    """Canonical fragments with each bond to a metal cut: Cl[Pd]Cl gives [Cl-], [Cl-] and [Pd+2]."""
    with rdBase.BlockLogs():
        whole = Chem.MolFromSmiles(smiles)
        if whole is None:
            return (smiles,)
        mol = Chem.RWMol(whole)
        for i, j in whole.GetSubstructMatches(_METAL_BOND):
            bond, metal, ligand = whole.GetBondBetweenAtoms(i, j), mol.GetAtomWithIdx(i), mol.GetAtomWithIdx(j)
            is_neutral_donor = bond.GetBondType() == Chem.BondType.DATIVE or ligand.GetAtomicNum() == 15
            electrons = 0 if is_neutral_donor else round(bond.GetBondTypeAsDouble())
            for atom, charge in ((metal, electrons), (ligand, -electrons)):
                atom.SetNumExplicitHs(whole.GetAtomWithIdx(atom.GetIdx()).GetTotalNumHs())
                atom.SetNoImplicit(True)
                atom.SetNumRadicalElectrons(0)
                atom.SetFormalCharge(atom.GetFormalCharge() + charge)
            mol.RemoveBond(i, j)
        cut = Chem.MolFromSmiles(Chem.MolToSmiles(mol))
    return tuple(sorted(Chem.MolToSmiles(whole if cut is None else cut).split(".")))
