"""Choosing an atom map, by the chemistry that each candidate implies and never by a mapper's own score."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from ralign.chem.alignment import Alignment
from ralign.chem.graph import Graph, graph_of
from ralign.chem.matcher import match
from ralign.chem.reaction import NO_SOURCE
from ralign.paths import ASSETS

TRUSTED_CHANGES = ASSETS / "trusted_changes.txt"

_MAX_EQUIVALENTS = 8
_MAX_STRAY_ATOMS = 3
_EDITS_PER_REPEAT = 3
_ORDINARY_EDITS = 6


def best_alignment(molecules: Sequence[str], product: Graph) -> Alignment:
    """Map the reaction, repeating a reactant if the product holds it more than once."""
    reactants = graph_of(molecules)
    best = matched_alignment(reactants, product)
    if NO_SOURCE in best.sources:
        best = _with_repeats(best)
    if best.signature in _trusted_signatures() or not edits(best):
        return best
    # Imported here because it loads torch, which most reactions can do without.
    from ralign.chem.attention_mapper import map_by_attention

    sources = map_by_attention(best.reactants, product)
    if sources is None:
        return best
    attended = _without_strays(Alignment(best.reactants, product, sources))
    # The network only knows reactions with every source drawn, so it wins ties only there.
    return min([best, attended] if NO_SOURCE in sources else [attended, best], key=edits)


def matched_alignment(reactants: Graph, product: Graph) -> Alignment:
    return _without_strays(Alignment(reactants, product, match(reactants, product)))


def edits(alignment: Alignment) -> float:
    """Chemical distance: bonds broken and formed, with a change of order counting half."""
    total = 0.0
    for first, second, before, after in alignment.bond_changes:
        carbon_carbon = alignment.atoms[first].element == alignment.atoms[second].element == 6
        total += 0.5 if before and after else 1.25 if carbon_carbon else 1.0
    return total


def fault_of(given: Alignment) -> str | None:
    """Why a user's map cannot be kept, if it cannot."""
    spare = {atom.element for atom, twin in zip(given.reactants.atoms, given.partner, strict=False) if twin < 0}
    for atom, source in zip(given.product.atoms, given.sources, strict=True):
        if source == NO_SOURCE:
            if atom.element in spare:
                return "leaves out some atoms"
        elif atom.element != given.atoms[source].element:
            return "pairs atoms of different elements"
    if edits(given) > _ORDINARY_EDITS:
        excess = edits(given) - edits(matched_alignment(given.reactants, given.product))
        if excess > _ORDINARY_EDITS:
            return "breaks far more bonds than the reaction needs"
    return None


def are_related(alignment: Alignment) -> bool:
    """Whether one step could lead from these reactants to this product."""
    sourced = sum(source != NO_SOURCE for source in alignment.sources)
    share = sourced / len(alignment.sources)
    elements = [atom.element for atom in alignment.atoms]
    cuts = [change for change in alignment.bond_changes if not change.after]
    skeleton = [
        change
        for change in alignment.bond_changes
        if not (change.before and change.after) and elements[change.first] == elements[change.second] == 6
    ]
    if share < 0.5:
        # A protecting group can outweigh a small substrate, but then the substrate comes through intact.
        return sourced >= 3 and share >= 0.15 and edits(alignment) <= 3.5 and not skeleton
    # Doing one thing at many sites, as in a global deprotection, counts once.
    kinds = {(frozenset((elements[i], elements[j])), before, after) for i, j, before, after in alignment.bond_changes}
    carbon_cuts = sum(change in skeleton for change in cuts)
    return carbon_cuts <= 4 and len(kinds) <= 12 and (share == 1 or (carbon_cuts <= 1 and len(kinds) <= 8))


def _with_repeats(original: Alignment) -> Alignment:
    alignment = original
    for _ in range(_MAX_EQUIVALENTS):
        molecules = alignment.reactants.molecules
        unsourced = alignment.sources.count(NO_SOURCE)
        options = []
        for smiles in sorted({m for m, given in zip(molecules, alignment.contributions(), strict=True) if given}):
            option = matched_alignment(graph_of(sorted([*molecules, smiles])), alignment.product)
            given = {n for m, n in zip(option.reactants.molecules, option.contributions(), strict=True) if m == smiles}
            # A second equivalent reacts as the first did; it does not just lend a stray atom.
            is_plausible = len(given) == 1 and edits(option) - edits(alignment) <= _EDITS_PER_REPEAT
            if is_plausible and option.sources.count(NO_SOURCE) < unsourced:
                options.append(option)
        if not options:
            break
        alignment = min(options, key=lambda option: (option.sources.count(NO_SOURCE), edits(option)))
        if NO_SOURCE not in alignment.sources:
            return alignment
    return original


def _without_strays(alignment: Alignment) -> Alignment:
    """When a reagent is not drawn, mappers fill its place with scraps of the leaving group. Undo that."""
    if NO_SOURCE not in alignment.sources:
        return alignment
    piece_of = _intact_pieces(alignment)
    sizes = Counter(piece_of.values())
    largest = {alignment.reactants.owner[piece]: piece for piece in sorted(sizes, key=sizes.__getitem__)}
    strays = {piece for piece, size in sizes.items() if size <= _MAX_STRAY_ATOMS} - set(largest.values())
    sources = [NO_SOURCE if piece_of.get(source) in strays else source for source in alignment.sources]
    return Alignment(alignment.reactants, alignment.product, sources) if strays else alignment


def _intact_pieces(alignment: Alignment) -> dict[int, int]:
    """For each reactant atom that reaches the product, the first atom of the piece that it travels in."""
    piece_of: dict[int, int] = {}
    for start in sorted(set(alignment.sources) - {NO_SOURCE}):
        stack = [start]
        while stack:
            atom = stack.pop()
            if atom not in piece_of:
                piece_of[atom] = start
                across = alignment.bonds[alignment.partner[atom]]
                stack.extend(near for near in alignment.bonds[atom] if alignment.partner[near] in across)
    return piece_of


@cache
def _trusted_signatures() -> frozenset[int]:
    return frozenset(int(line) for line in TRUSTED_CHANGES.read_text("ascii").split())
