"""Choosing an atom map, by the chemistry that each candidate implies and never by a mapper's own score."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from ralign.chem.alignment import Alignment
from ralign.chem.assets import asset_rows
from ralign.chem.cycloaddition import diels_alder
from ralign.chem.graph import AROMATIC, Graph, graph_of
from ralign.chem.matcher import match
from ralign.chem.reaction import NO_SOURCE

KNOWN_CHANGES = "known_changes.tsv"

_NETWORK_HEAD_START = 1.3
_LEAST_DOUBTFUL_EDITS = 2  # below this, the network changed no map of the val rows
_LEAST_INTRICATE_EDITS = 5
_MAX_SWAPS = 30
_MAX_EQUIVALENTS = 8
_MAX_STRAY_ATOMS = 3
_EDITS_PER_REPEAT = 3
_ORDINARY_EDITS = 6
_MOST_EDITS = 13  # the most seen in 4,000 patent reactions


def best_alignment(molecules: Sequence[str], product: Graph) -> Alignment:
    """Map the reaction, repeating a reactant if the product holds it more than once."""
    reactants = graph_of(molecules)
    best = matched_alignment(reactants, product)
    if NO_SOURCE in best.sources:
        best = _with_repeats(best)
    if _known(best).trusted or edits(best) < _LEAST_DOUBTFUL_EDITS:
        return best
    if cycloaddition := diels_alder(best.reactants, product):
        return cycloaddition
    # Imported here because it loads torch, which most reactions can do without.
    from ralign.chem.attention_mapper import maps_by_attention

    attended = None
    for sources in maps_by_attention(best.reactants, product):
        attended = _without_strays(Alignment(best.reactants, product, sources))
        if _is_settled(attended, best):
            break
    if attended is None:
        return _repaired(best)
    # A change that patents record often beats a rare one. Fewer edits alone proves little: a metathesis can be
    # read as moving one carbon. So the network keeps a head start, except where a source is missing, which it has
    # never seen.
    head_start = -0.1 if NO_SOURCE in sources else _NETWORK_HEAD_START
    return _repaired(best if _cost(best) < _cost(attended) - head_start else attended)


def matched_alignment(reactants: Graph, product: Graph) -> Alignment:
    return _without_strays(Alignment(reactants, product, match(reactants, product)))


def quick_alignment(stored: str) -> Alignment:
    """For "reactants>>product" that RAlign wrote itself, by the matcher alone."""
    reactants, product = (graph_of(side.split(".")) for side in stored.split(">>"))
    return matched_alignment(reactants, product)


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
    piece_of, changes, size = _intact_pieces(alignment), alignment.bond_changes, len(alignment.sources)
    share = len(piece_of) / size
    if max(Counter(piece_of.values()).values(), default=0) < min(3, size // 2) or share < 0.15:
        return False
    elements = [atom.element for atom in alignment.atoms]
    skeleton = [c for c in changes if not (c.before and c.after) and elements[c.first] == elements[c.second] == 6]
    if share < 0.5:
        # A protecting group can outweigh a small substrate, but then the substrate comes through intact.
        return len(piece_of) >= 3 and edits(alignment) <= 3.5 and (share >= 0.4 or not skeleton)
    # Doing one thing at many sites, as in a global deprotection, is still one step.
    kinds = {(frozenset((elements[i], elements[j])), before, after) for i, j, before, after in changes}
    cuts = [change for change in skeleton if not change.after]
    if len(kinds) <= 4 and not cuts:
        return True
    if len(piece_of) < 0.4 * alignment.product_start and edits(alignment) > 4:
        return False  # the product would be pieced together from scraps of the reactants
    if share == 1:
        return len(cuts) <= 3 and edits(alignment) <= _MOST_EDITS
    opens_arene = any(change.before == AROMATIC for change in cuts)
    return len(cuts) <= 1 and not opens_arene and edits(alignment) <= _ORDINARY_EDITS + 1


def _is_settled(guess: Alignment, matched: Alignment) -> bool:
    """Whether the network's later layers can be spared. On val rows they overruled one such guess in forty.

    Agreeing with the matcher proves nothing for a known change: there both often keep an ester's wrong oxygen.
    """
    is_plain = not _known(guess).records and edits(guess) < _LEAST_INTRICATE_EDITS
    return _known(guess).trusted or (is_plain and guess.signature == matched.signature)


def _repaired(alignment: Alignment) -> Alignment:
    """If no patent has this change, see whether exchanging two like atoms turns it into one that many have."""
    if _known(alignment).records:
        return alignment
    atoms = sorted(i for i in alignment.changed if i < alignment.product_start)
    swaps = [(i, j) for i, j in combinations(atoms, 2) if alignment.atoms[i].element == alignment.atoms[j].element]
    options = [
        Alignment(alignment.reactants, alignment.product, [{i: j, j: i}.get(each, each) for each in alignment.sources])
        for i, j in swaps[:_MAX_SWAPS]
    ]
    return min([alignment, *(option for option in options if _known(option).records)], key=_cost)


def _with_repeats(original: Alignment) -> Alignment:
    alignment = original
    for _ in range(_MAX_EQUIVALENTS):
        molecules = alignment.reactants.molecules
        unsourced = alignment.sources.count(NO_SOURCE)
        options = []
        givers = {m for m, given in zip(molecules, alignment.contributions(), strict=True) if 0 < given <= unsourced}
        for smiles in sorted(givers)[:_MAX_EQUIVALENTS]:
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


class _Known(NamedTuple):
    records: int = 0
    trusted: bool = False
    """Whether the matcher is reliable when it finds this change."""


def _known(alignment: Alignment) -> _Known:
    return _known_changes().get(alignment.signature, _Known())


def _cost(alignment: Alignment) -> float:
    return edits(alignment) - math.log1p(_known(alignment).records)


@cache
def _known_changes() -> dict[int, _Known]:
    return {
        int(row["signature"]): _Known(int(row["records"]), row["trusted"] == "1") for row in asset_rows(KNOWN_CHANGES)
    }
