"""Candidate sets from beam search and from precedents, ranked together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from ralign.nn.attention import Memory
from ralign.nn.batch import collate
from ralign.nn.beam import beam_search
from ralign.nn.blend import SHARP, Blend, Evidence, component_shares, evidence_for, votes
from ralign.nn.conditions import MAX_SUBSTANCES, PADDING, as_sequences
from ralign.nn.features import Graphs
from ralign.nn.fingerprints import fingerprints_of
from ralign.nn.folder import ConditionsModel
from ralign.nn.neighbours import Neighbours, Sets, padded, unpadded
from ralign.progress import Progress, silent

BEAMS = 16
_VOTED_SETS = 16
_ATOMS_PER_BATCH = 2_000

Tokens = tuple[int, ...]


@dataclass(frozen=True)
class Wishes:
    """A user's constraints on one reaction's search."""

    required: frozenset[int]
    penalties: NDArray[np.float64]
    """For each token, what it costs in log probability; infinite if banned."""
    beams: int

    def penalty(self, tokens: Tokens) -> float:
        return float(self.penalties[list(tokens)].sum()) if self.required.issubset(tokens) else np.inf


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
    model: ConditionsModel, graphs: Graphs, wishes: Sequence[Wishes | None] | None = None, progress: Progress = silent
) -> list[Pool]:
    """One pool a reaction. It holds the likeliest sets, and beside them the likeliest that meet the wishes."""
    pools: dict[int, Pool] = {}
    for rows in _batches(graphs.atom_counts):
        part = graphs.take(rows)
        memories = model.network.encode(collate(part, model.device))
        scores = [dict(found) for found in beam_search(model.network, memories, BEAMS)]
        neighbours = model.precedents.search(fingerprints_of(part))
        voted = [_voted_sets(each, None) for each in neighbours]
        for place, row in enumerate(rows):
            if wishes and (wish := wishes[row]):
                alone = _of_rows(memories, [place])
                found = beam_search(model.network, alone, wish.beams, wish.required, wish.penalties)[0]
                voted[place] += _substituted(model, [*scores[place], *voted[place]], wish.required)
                voted[place] += [tokens for tokens, _ in found] + _voted_sets(neighbours[place], wish)
        # Short and long sets apart, or most of the work would be padding.
        for sizes in (range(4), range(4, 6), range(6, MAX_SUBSTANCES + 1)):
            _score_missing(model, memories, scores, [[s for s in sets if len(s) in sizes] for sets in voted])
        for row, known, near, elements in zip(rows, scores, neighbours, part.unsourced_elements(), strict=True):
            sets = padded(list(known))
            evidence = evidence_for(sets, np.array(list(known.values())), near)
            pools[row] = Pool(list(known), sets, evidence, near, elements)
        progress("Ranking", len(pools), len(graphs))
    return [pools[row] for row in range(len(graphs))]


def _batches(sizes: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    order = np.argsort(sizes, kind="stable")
    batch_of = np.cumsum(sizes[order]) // _ATOMS_PER_BATCH
    return np.split(order, np.flatnonzero(np.diff(batch_of)) + 1) if len(order) else []


def _substituted(model: ConditionsModel, sets: list[Tokens], required: frozenset[int]) -> list[Tokens]:
    """Each set with the required tokens in place of those of their roles: a beam can miss a very unusual token."""
    roles = {model.substances[token].role for token in required}
    edited = (required.union(t for t in tokens if model.substances[t].role not in roles) for tokens in sets)
    return [tuple(sorted(tokens)) for tokens in edited if len(tokens) <= MAX_SUBSTANCES]


def _voted_sets(neighbours: Neighbours, wishes: Wishes | None) -> list[Tokens]:
    tally: dict[Tokens, float] = defaultdict(float)
    for tokens, vote in zip(unpadded(neighbours.sets), votes(neighbours, SHARP).tolist(), strict=True):
        tally[tokens] += vote * (np.exp(-wishes.penalty(tokens)) if wishes else 1)
    return [tokens for tokens in sorted(tally, key=lambda each: -tally[each])[:_VOTED_SETS] if tally[tokens]]


def _score_missing(
    model: ConditionsModel, memories: list[Memory], scores: list[dict[Tokens, float]], wanted: list[list[Tokens]]
) -> None:
    """Add the network's log probability of each wanted set that `scores` lacks."""
    missing = [[s for s in dict.fromkeys(sets) if s not in known] for sets, known in zip(wanted, scores, strict=True)]
    rows = [row for row, sets in enumerate(missing) if sets]
    if not rows:
        return
    sequences = as_sequences([tokens for sets in missing for tokens in sets], model.network.end)
    counts = np.array([len(missing[row]) for row in rows])
    table = np.full((len(rows), counts.max(), sequences.shape[1]), PADDING)
    table[np.arange(counts.max()) < counts[:, None]] = sequences
    read = model.network.read(_of_rows(memories, rows), torch.from_numpy(table).to(model.device))[0].tolist()
    for row, values in zip(rows, read, strict=True):
        scores[row].update(zip(missing[row], values, strict=False))


def _of_rows(memories: list[Memory], rows: list[int]) -> list[Memory]:
    return [Memory(*(tensor[rows] for tensor in memory)) for memory in memories]
