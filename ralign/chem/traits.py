"""The few facts about a reaction that decide whether a recorded agent was a reagent or work-up."""

from enum import IntFlag, auto

from ralign.chem.alignment import Alignment
from ralign.chem.reaction import NO_SOURCE


class Trait(IntFlag):
    MAKES_ACID = auto()
    """A carboxylic acid appears, so a listed mineral acid may only have freed it from its salt."""
    ACID_CLEAVAGE = auto()
    """A tert-butyl group or an acetal is cleaved."""
    GAINS_HYDROGEN = auto()
    LOSES_BORON = auto()
    HYDROLYSIS = auto()
    """A carbonyl or hydroxyl group is unmasked, for which water may be a reagent."""


def traits_of(alignment: Alignment) -> Trait:
    atoms, bonds, partner = alignment.atoms, alignment.bonds, alignment.partner
    traits = Trait(0)

    def neighbours(i: int, element: int, order: int = 1) -> list[int]:
        return [j for j, bond in bonds[i].items() if atoms[j].element == element and bond.order == order]

    for i in alignment.centre:
        atom, leaves = atoms[i], partner[i] == NO_SOURCE
        if i >= alignment.product_start:
            if i not in alignment.changed:
                continue
            if not leaves and atom.hydrogens > atoms[partner[i]].hydrogens:
                traits |= Trait.GAINS_HYDROGEN
            if atom.element == 8 and len(bonds[i]) == 1 and len(alignment.reactants.molecules) == 1:
                traits |= Trait.HYDROLYSIS
            if atom.element == 8 and atom.hydrogens and any(neighbours(j, 8, 2) for j in neighbours(i, 6)):
                traits |= Trait.MAKES_ACID
        elif atom.element == 5 and leaves:
            traits |= Trait.LOSES_BORON
        elif atom.element == 6:
            oxygens = neighbours(i, 8)
            is_tert_butyl = leaves and oxygens and sum(atoms[j].hydrogens == 3 for j in neighbours(i, 6)) == 3
            is_acetal = len(oxygens) == 2 and not neighbours(i, 8, 2) and (leaves or i in alignment.changed)
            if is_tert_butyl or is_acetal:
                traits |= Trait.ACID_CLEAVAGE
    # A Boc group that leaves Boc2O or an amine being acylated is no deprotection.
    return traits if len(alignment.reactants.molecules) == 1 else traits & ~Trait.ACID_CLEAVAGE
