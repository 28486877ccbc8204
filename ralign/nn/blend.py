"""The network's opinion and the neighbours' votes, joined into calibrated probabilities.

Each reaction has a pool of C candidate sets. One more outcome, "none of these", takes the remaining probability.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ralign.nn.neighbours import Neighbours, Sets
from ralign.nn.sequence import PADDING

SHARP, BROAD = 12.0, 4.0
"""How fast a neighbour's vote falls with its distance, in the two votes that the blend weighs."""

_SET_FEATURES, _POOL_FEATURES, _HIDDEN = 11, 6, 24


class Evidence(NamedTuple):
    """The first column of each is the network's own log probability."""

    sets: NDArray[np.float32]  # [C, _SET_FEATURES]
    pool: NDArray[np.float32]  # [_POOL_FEATURES]


class Blend(nn.Module):
    """Corrections to the network's log probabilities. It starts at none, and is fitted on val rows."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(_SET_FEATURES + _POOL_FEATURES, _HIDDEN)
        self.correction = nn.Linear(_HIDDEN + _SET_FEATURES, 1)
        self.none = nn.Linear(_POOL_FEATURES, 1)
        self.component = nn.Linear(3, 1)
        for layer in (self.correction, self.none, self.component):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, sets: Tensor, pool: Tensor) -> Tensor:
        """[..., C, features] and [..., features] to logits [..., C + 1], "none of these" last."""
        context = pool.unsqueeze(-2).expand(*sets.shape[:-1], -1)
        hidden = torch.tanh(self.hidden(torch.cat([sets, context], dim=-1)))
        corrections = self.correction(torch.cat([hidden, sets], dim=-1))
        return torch.cat([(sets[..., :1] + corrections).squeeze(-1), pool[..., :1] + self.none(pool)], dim=-1)

    def component_logits(self, shares: Tensor) -> Tensor:
        """[..., 3] from `component_shares` to the logit that a substance was used."""
        logits = torch.logit(shares, eps=0.003)
        corrected: Tensor = logits[..., 0] + self.component(logits).squeeze(-1)
        return corrected


def votes(neighbours: Neighbours, sharpness: float) -> NDArray[np.float64]:
    """Each neighbour's share of the vote. Those without known agents have none."""
    weights = np.exp(sharpness * neighbours.similarity()) * (neighbours.sets[:, 0] != PADDING)
    shares: NDArray[np.float64] = weights / max(weights.sum(), 1e-30)
    return shares


def evidence_for(candidates: Sets, log_probabilities: NDArray[np.float64], neighbours: Neighbours) -> Evidence:
    ours, theirs = _indicators(candidates, neighbours.sets)  # [C, tokens], [neighbours, tokens]
    shared = ours @ theirs.T
    overlap = shared / (ours.sum(axis=1)[:, None] + theirs.sum(axis=1) - shared)
    same = overlap == 1
    similarity, sharp, broad = neighbours.similarity(), votes(neighbours, SHARP), votes(neighbours, BROAD)
    usage = (sharp @ theirs).clip(0.01, 0.99)
    nearest = similarity.max(initial=0)
    nearest_same = (same * similarity).max(axis=1, initial=0)
    sets = [
        log_probabilities.clip(min=-20),
        np.log1p(300 * (same @ sharp)) / 2,
        np.log1p(300 * (same @ broad)) / 2,
        same.any(axis=1),
        3 * nearest_same**2,
        3 * np.where(same.any(axis=1), nearest - nearest_same, 0),
        np.log1p(same.sum(axis=1)),
        ours.sum(axis=1) / 3,
        3 * overlap**2 @ sharp,
        ours @ np.log(usage) / 4,
        (1 - ours) @ np.log(1 - usage) / 2,
    ]
    pool = [
        np.log(max(1 - np.exp(log_probabilities).sum(), 1e-3)),
        log_probabilities.max() / 2,
        4 * (nearest - 0.7),
        np.log1p(len(similarity)) / 2 - 2,
        3 * sharp.max(initial=0),
        3 * (1 - same.any(axis=0) @ sharp),
    ]
    return Evidence(np.stack(sets, axis=1).astype(np.float32), np.array(pool, np.float32))


def component_shares(
    groups: list[list[int]], candidates: Sets, probabilities: NDArray[np.float64], neighbours: Neighbours
) -> NDArray[np.float32]:
    """For each group of tokens: its share of the pool, its share of the vote, and the pool's whole probability."""
    total, vote = probabilities.sum(), votes(neighbours, BROAD)
    in_pool = probabilities @ _holds(candidates, groups) / max(total, 1e-30)
    in_vote = vote @ _holds(neighbours.sets, groups) if vote.any() else in_pool
    return np.stack([in_pool, in_vote, np.full(len(groups), total)], axis=1).astype(np.float32)


def _holds(sets: Sets, groups: list[list[int]]) -> NDArray[np.bool_]:
    """[sets, groups]."""
    members = np.zeros((max(int(sets.max(initial=0)), *map(max, groups)) + 2, len(groups)), bool)
    for column, group in enumerate(groups):
        members[group, column] = True
    holds: NDArray[np.bool_] = np.logical_or.reduce(members[sets], axis=1)  # padding reads the spare last row
    return holds


def _indicators(first: Sets, second: Sets) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    both = np.concatenate([first, second])
    tokens, columns = np.unique(both, return_inverse=True)
    table = np.zeros((len(both), len(tokens)), np.float32)
    np.put_along_axis(table, columns.reshape(both.shape), 1, axis=1)
    table = table[:, tokens != PADDING]
    return table[: len(first)], table[len(first) :]
