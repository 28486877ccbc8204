"""From a reaction as drawn to the reaction as understood: mapped, with reactants and agents told apart."""

from collections import Counter
from dataclasses import dataclass

from ralign.chem.alignment import Alignment
from ralign.chem.graph import graph_of
from ralign.chem.mapping import are_related, best_alignment, fault_of
from ralign.chem.molecule import shortened, unlabelled
from ralign.chem.reaction import NO_SOURCE, Reaction
from ralign.chem.reagents import COUNTER_IONS, library
from ralign.errors import ReactionError

_SALT_FORMERS = frozenset(["HCl", "HBr", "TFA", "TsOH", "MsOH", "oxalic acid"])


@dataclass(frozen=True, eq=False)
class MappedReaction:
    alignment: Alignment
    """Holds only the molecules that give the product an atom."""
    reactants: tuple[str, ...]
    """The same molecules, each salt whole."""
    agents: tuple[str, ...]
    """Everything else that was drawn, as loose fragments."""
    notes: tuple[str, ...]

    def __str__(self) -> str:
        return f"{'.'.join(self.reactants)}>{'.'.join(self.agents)}>{self.alignment.product.smiles}"


def understand(reaction: Reaction) -> MappedReaction:
    """Map the atoms, or keep a valid map, and refuse what is not one chemical step."""
    notes = list(reaction.notes)
    alignment = _given_alignment(reaction, notes) or _found_alignment(reaction)
    alignment = alignment.without({i for i, given in enumerate(alignment.contributions()) if not given})
    _check(alignment, reaction)

    used, left, above = Counter(alignment.reactants.molecules), Counter(reaction.reactants), Counter(reaction.agents)
    for smiles in used - left - above:
        notes.append(f"The product holds {_name(smiles)} {used[smiles]} times, so {used[smiles]} equivalents react.")
    for smiles in (used - left) & above:
        notes.append(f"{_name(smiles)} gives atoms to the product, so it counts as a reactant.")
    idle = [smiles for smiles in reaction.reactants if smiles not in used]
    reactants = _as_salts(alignment, idle)
    if idle:
        reading = library().read(idle)
        names = sorted(substance.name for substance in reading.substances) + sorted(map(shortened, reading.unknown))
        notes.append(f"Moved over the arrow, since the product takes no atom from them: {', '.join(names or idle)}.")
    if unsourced := alignment.sources.count(NO_SOURCE):
        atoms = "One product atom has" if unsourced == 1 else f"{unsourced} product atoms have"
        notes.append(
            f"{atoms} no source among the reactants, so a reagent must bring that part. "
            "If a building block is missing, draw it."
        )
    if not alignment.bond_changes:
        notes.append("No bond between heavy atoms changes. The patents hold few such steps: give this little trust.")
    agents = sorted([*idle, *(above - (used - left)).elements()])
    return MappedReaction(alignment, reactants, tuple(agents), tuple(notes))


def _name(smiles: str) -> str:
    return shortened(library().name_of(smiles))


def _given_alignment(reaction: Reaction, notes: list[str]) -> Alignment | None:
    if reaction.given_map is None:
        return None
    given = Alignment(graph_of(reaction.reactants), graph_of([reaction.product]), reaction.given_map)
    if fault := fault_of(given):
        notes.append(f"The atom map given {fault}, so the atoms were mapped afresh.")
        return None
    return given


def _found_alignment(reaction: Reaction) -> Alignment:
    product = graph_of([reaction.product])
    # A solvent drawn on the left is no source of atoms unless it is known as one, like methanol.
    molecules = [smiles for smiles in reaction.reactants if not _is_inert_solvent(smiles)]
    alignment = best_alignment(molecules or reaction.reactants, product)
    # Chemists write building blocks over the arrow too. Reagents such as NBS stay there.
    others = [smiles for smiles in reaction.agents + reaction.reactants if smiles not in molecules]
    for smiles in sorted({smiles for smiles in others if smiles in reaction.reactants or not is_atom_donor(smiles)}):
        if NO_SOURCE not in alignment.sources:
            break
        wider = best_alignment(sorted([*alignment.reactants.molecules, smiles]), product)
        gain = alignment.sources.count(NO_SOURCE) - wider.sources.count(NO_SOURCE)
        if gain > 0 and (library().substance_of(smiles) is None or 2 * gain > len(graph_of([smiles]).atoms)):
            alignment = wider
    return alignment


def is_atom_donor(smiles: str) -> bool:
    """Whether this is a library reagent that gives the product atoms but is often not drawn, like NBS."""
    substance = library().substance_of(smiles)
    return smiles in COUNTER_IONS or (substance is not None and "gives_atoms" in substance.tags)


def _is_inert_solvent(smiles: str) -> bool:
    substance = library().substance_of(smiles)
    return substance is not None and substance.name in ("DCM", "CHCl3", "CCl4", "DCE", "THF", "dioxane", "Et2O")


def _check(alignment: Alignment, reaction: Reaction) -> None:
    if reaction.product in reaction.reactants:
        raise ReactionError("The product is the same as a reactant. Edit it to show the change that you want.")
    if not are_related(alignment):
        raise ReactionError(
            f"Too little of the product ({shortened(reaction.product)}) can be traced to the reactants in one step. "
            "Check both sides, and draw every building block."
        )
    if not alignment.changed or unlabelled(reaction.product) in map(unlabelled, alignment.reactants.molecules):
        raise ReactionError(
            "Only isotopes or stereo marks differ between the two sides, so there is no reaction centre that the "
            "model can see. Draw a step that changes a bond."
        )


def _as_salts(alignment: Alignment, idle: list[str]) -> tuple[str, ...]:
    """Give each reactant its counter-ions, taking them out of `idle`."""
    salts = []
    for index, smiles in enumerate(alignment.reactants.molecules):
        members = [i for i, owner in enumerate(alignment.reactants.owner) if owner == index]
        charge = sum(alignment.atoms[i].charge for i in members)
        reacts_as_amine = any(_is_reacting_amine(alignment, i) for i in members if i in alignment.changed)
        salt = [smiles]
        for other in sorted(idle, key=lambda each: (each not in COUNTER_IONS, each)):
            other_charge = sum(atom.charge for atom in graph_of([other]).atoms)
            if charge * other_charge < 0 or (reacts_as_amine and library().name_of(other) in _SALT_FORMERS):
                charge += other_charge
                salt.append(other)
                idle.remove(other)
        salts.append(".".join(salt))
    return tuple(salts)


def _is_reacting_amine(alignment: Alignment, i: int) -> bool:
    atom, twin = alignment.atoms[i], alignment.partner[i]
    return atom.element == 7 and twin != NO_SOURCE and alignment.atoms[twin].hydrogens < atom.hydrogens
