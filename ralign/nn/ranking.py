"""Candidate sets from beam search and from precedents, ranked together."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from ralign.nn.attention import Memory, of_rows
from ralign.nn.batch import collate, similar_sized
from ralign.nn.beam import Tokens, beam_search
from ralign.nn.blend import SHARP, Blend, Evidence, component_shares, evidence_for, votes
from ralign.nn.conditions import MAX_SUBSTANCES
from ralign.nn.features import Graphs
from ralign.nn.fingerprints import fingerprints_of
from ralign.nn.folder import ConditionsModel
from ralign.nn.neighbours import Neighbours, Sets, padded, unpadded
from ralign.progress import Progress, silent

QUICK_RANKS, WIDER = 3, 4
"""The quick search gives at most so many suggestions. The rest come from one that is so many times as wide."""

# On val rows, more of either puts no more records among the first three.
_BEAMS = 4
_VOTED_SETS = 8


@dataclass(frozen=True)
class Wishes:
    """A user's constraints on one reaction's search."""

    required: frozenset[int]
    penalties: NDArray[np.float64]
    """For each token, what it costs in log probability; infinite if banned."""
    beams: int
    added: tuple[Tokens, ...] = ()
    """Sets that must be among the candidates."""

    def costs(self, sets: Sets) -> NDArray[np.float64]:
        if not self.required and not self.penalties.any():
            return np.zeros(len(sets))
        has_required = np.isin(sets, list(self.required)).sum(axis=1) == len(self.required)
        return np.where(has_required, np.append(self.penalties, 0)[sets].sum(axis=1), np.inf)  # padding reads the 0


@dataclass(frozen=True)
class Pool:
    """The candidates for one reaction, in no order, with all that is known about them."""

    candidates: list[Tokens]
    sets: Sets
    evidence: Evidence
    neighbours: Neighbours
    unsourced_elements: frozenset[int]

    @torch.inference_mode()
    def probabilities(self, blend: Blend) -> NDArray[np.float64]:
        """How often exactly each set is the recorded one. Constraints do not change this meaning."""
        logits = blend(*map(torch.from_numpy, self.evidence))
        return np.asarray(logits.double().softmax(dim=0)[:-1])

    @torch.inference_mode()
    def usage(self, blend: Blend, probabilities: NDArray[np.float64], groups: list[list[int]]) -> list[float]:
        """How often the recorded set holds a member of each group of tokens."""
        shares = component_shares(groups, self.sets, probabilities, self.neighbours)
        estimates = blend.component_logits(torch.from_numpy(shares)).sigmoid().numpy()
        return [float(each) for each in np.maximum(estimates, shares[:, 0] * shares[:, 2])]


@torch.inference_mode()
def gather(
    model: ConditionsModel,
    graphs: Graphs,
    wishes: Sequence[Wishes | None] | None = None,
    progress: Progress = silent,
    widening: int = 1,
) -> list[Pool]:
    """One pool a reaction. It holds the likeliest sets, and beside them the likeliest that meet the wishes."""
    pools: dict[int, Pool] = {}
    for rows in similar_sized(graphs.atom_counts):
        part = graphs.take(rows)
        memories = model.network.encode(collate(part, model.network.device))
        neighbours = model.precedents.search(fingerprints_of(part))
        voted = [voted_sets(each, most=widening * _VOTED_SETS) for each in neighbours]
        scores = beam_search(model.network, memories, widening * _BEAMS, given=voted)
        for place, row in enumerate(rows):
            if wishes and (wish := wishes[row]):
                scores[place] |= _wished(model, of_rows(memories, [place]), wish, scores[place], neighbours[place])
        for row, known, near, elements in zip(rows, scores, neighbours, part.unsourced_elements(), strict=True):
            sets = padded(list(known))
            evidence = evidence_for(sets, np.array(list(known.values())), near)
            pools[row] = Pool(list(known), sets, evidence, near, elements)
        progress("Ranking", len(pools), len(graphs))
    return [pools[row] for row in range(len(graphs))]


def _wished(
    model: ConditionsModel, memories: list[Memory], wish: Wishes, known: Collection[Tokens], near: Neighbours
) -> dict[Tokens, float]:
    """One reaction's further candidates, with their log probabilities free of the penalties."""
    (found,) = beam_search(model.network, memories, wish.beams, wish.required, wish.penalties)
    sets = [
        *_substituted(model, list(known), wish.required),
        *found,
        *voted_sets(near, wish, WIDER * _VOTED_SETS),
        *wish.added,
    ]
    exact = {} if wish.penalties.any() else found
    missing = [each for each in sets if each not in known and each not in exact]
    return exact | beam_search(model.network, memories, 0, given=[missing])[0]


def _substituted(model: ConditionsModel, sets: list[Tokens], required: frozenset[int]) -> list[Tokens]:
    """Each set with the required tokens in place of those of their roles: a beam can miss a very unusual token."""
    roles = {model.substances[token].role for token in required}
    edited = (required.union(t for t in tokens if model.substances[t].role not in roles) for tokens in sets)
    return [tuple(sorted(tokens)) for tokens in edited if len(tokens) <= MAX_SUBSTANCES]


def voted_sets(neighbours: Neighbours, wishes: Wishes | None = None, most: int = _VOTED_SETS) -> list[Tokens]:
    tally: dict[Tokens, float] = defaultdict(float)
    shares = votes(neighbours, SHARP) * (np.exp(-wishes.costs(neighbours.sets)) if wishes else 1)
    for tokens, vote in zip(unpadded(neighbours.sets), shares.tolist(), strict=True):
        tally[tokens] += vote
    return [tokens for tokens in sorted(tally, key=lambda each: -tally[each])[:most] if tally[tokens]]
