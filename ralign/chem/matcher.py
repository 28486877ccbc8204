"""Atom maps from a score matrix, and scores from graph similarity alone."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ralign.chem.graph import Graph, graph_of
from ralign.chem.reaction import NO_SOURCE
from ralign.chem.reagents import library

_NEIGHBOUR_BOOST = 90.0  # RXNMapper's value
_RADII = 5
_PER_RADIUS = 5.0
_AUXILIARY_PRIOR = 0.2


def match(reactants: Graph, product: Graph) -> list[int]:
    """Pair the atoms whose surroundings agree furthest out. Takes about a millisecond."""
    left, right = (np.concatenate([_surroundings(m) for m in side.molecules]) for side in (reactants, product))
    depth = (right[:, None] == left[None]).sum(axis=2)
    prior = np.array([_AUXILIARY_PRIOR if library().is_auxiliary(m) else 1.0 for m in reactants.molecules])
    # The slack stands for "no source", so that an atom cannot win by being the only candidate.
    return assign(_PER_RADIUS**depth * prior[reactants.owner], reactants, product, slack=_PER_RADIUS)


def assign(scores: NDArray[np.floating], reactants: Graph, product: Graph, slack: float = 0.0) -> list[int]:
    """Greedy assignment after Schwaller et al. 2021: fix the surest pair, favour its neighbours, repeat.

    `scores` is [product atoms, reactant atoms].
    """
    left, right = (np.array([atom.element for atom in side.atoms]) for side in (reactants, product))
    weights = scores.astype(np.float64) * (right[:, None] == left[None])
    sources = [NO_SOURCE] * len(right)
    for _ in sources:
        share = np.maximum.reduce(weights, 1) / (np.add.reduce(weights, 1) + (slack or 1e-300))
        atom = int(share.argmax())
        if not share[atom]:
            break
        source = sources[atom] = int(weights[atom].argmax())
        weights[atom] = weights[:, source] = 0
        for near_atom in product.bonds[atom]:
            for near_source in reactants.bonds[source]:
                weights[near_atom, near_source] *= _NEIGHBOUR_BOOST
    return sources


@lru_cache(maxsize=2048)
def _surroundings(smiles: str) -> NDArray[np.int64]:
    """Weisfeiler-Lehman hashes, [atoms, radii]."""
    graph = graph_of([smiles])
    levels = [[hash((atom.element, atom.aromatic, bool(atom.ring_size))) for atom in graph.atoms]]
    for _ in range(1, _RADII):
        last = levels[-1]
        levels.append(
            [
                # hash(-1) equals hash(-2), so charges are kept positive.
                hash((last[i], atom.charge + 8, atom.hydrogens, *sorted([last[j] + b.order for j, b in row.items()])))
                for i, (atom, row) in enumerate(zip(graph.atoms, graph.bonds, strict=True))
            ]
        )
    return np.array(levels, np.int64).T
