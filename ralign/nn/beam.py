"""Beam search, and the scores of given sequences. B reactions, K beams, P live prefixes in all, V tokens."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ralign.nn.attention import Memory
from ralign.nn.sequence import SequenceNetwork, as_sequences

Tokens = tuple[int, ...]


@torch.inference_mode()
def beam_search(
    network: SequenceNetwork,
    memories: list[Memory],
    beams: int,
    required: Collection[int] = (),
    penalties: NDArray[np.float64] | None = None,
    given: Sequence[Sequence[Tokens]] = (),
) -> list[dict[Tokens, float]]:
    """For each reaction, the scores of up to `beams` sequences, best first, and then those of its `given` ones.

    A score is the log probability less the `penalties` of the tokens, which are never negative. Only sequences with
    rising tokens can have `required` ones. All form one tree, so that a shared prefix is decoded once.
    """
    count, end, device = len(memories[0].keys), network.end, network.device
    prefixes, scores = network.start(torch.arange(count, device=device)), torch.zeros(count, device=device)
    written = torch.zeros(count, 0, dtype=torch.long, device=device)  # [P, length]
    finished: list[list[tuple[Tokens, float]]] = [[] for _ in range(count)]
    bars = torch.full((count, beams), -torch.inf, device=device)  # the best finished scores
    followed = _Followed(given, end, device)
    while len(scores):
        totals, prefixes = network.step(prefixes, memories)  # [P, V]
        totals += scores.unsqueeze(1)
        if penalties is not None:
            totals[:, :end] -= torch.from_numpy(penalties).float().to(device)
        if required:
            ceilings = _ceilings(required, end).to(device)[prefixes.last]
            totals.masked_fill_(torch.arange(end + 1, device=device) > ceilings.unsqueeze(1), -torch.inf)
        children = followed.advance(totals, written.shape[1])  # each is parent * end + token
        if beams:
            owners, places = prefixes.owners, prefixes.places()
            bars = torch.cat([bars, _by_reaction(totals[:, end], owners, places, count)], dim=1).topk(beams).values
            ends = (totals[:, end] >= bars[owners, -1]) & totals[:, end].isfinite()
            for owner, tokens, score in zip(
                *(each[ends].tolist() for each in (owners, written, totals[:, end])), strict=True
            ):
                finished[owner].append((tuple(tokens), score))
            if written.shape[1] < network.longest:
                # Scores only fall, so a prefix that is behind a full list of finished sequences cannot enter it.
                parents, tokens = _best(totals[:, :end], owners, places, bars[:, -1], beams)
                children = torch.cat([children, parents * end + tokens])
        children, numbers = torch.unique(children, return_inverse=True)
        followed.reached = numbers[: len(followed.running)]
        parents, tokens = children // end, children % end
        prefixes, scores = prefixes.extended(parents, tokens), totals[parents, tokens]
        written = torch.cat([written[parents], tokens.unsqueeze(1)], dim=1)
    found = [dict(sorted(each, key=lambda pair: -pair[1])[:beams]) for each in finished]
    for (owner, tokens), score in zip(followed.asked, followed.scores.tolist(), strict=True):
        found[owner][tokens] = score
    return found


class _Followed:
    """The given sequences, on their way through the tree."""

    def __init__(self, given: Sequence[Sequence[Tokens]], end: int, device: torch.device) -> None:
        self.asked, self._end = [(owner, tokens) for owner, each in enumerate(given) for tokens in each], end
        self._tokens = torch.from_numpy(as_sequences([tokens for _, tokens in self.asked], end)).to(device)
        self.scores = torch.zeros(len(self.asked), device=device)
        # For each that has not ended: its number, and the prefix that it has reached.
        self.running = torch.arange(len(self.asked), device=device)
        self.reached = torch.tensor([owner for owner, _ in self.asked], dtype=torch.long, device=device)

    def advance(self, totals: Tensor, depth: int) -> Tensor:
        """Score each one's next token, and give the prefixes that must be decoded next."""
        if not len(self.running):
            return self.running
        tokens = self._tokens[self.running, depth]
        self.scores[self.running] = totals[self.reached, tokens]
        goes_on = tokens != self._end
        self.running = self.running[goes_on]
        return (self.reached * self._end + tokens)[goes_on]


def _by_reaction(values: Tensor, owners: Tensor, places: Tensor, count: int) -> Tensor:
    """[P, ...] to [B, most prefixes of one reaction, ...], padded with minus infinity."""
    table = values.new_full((count, int(places.max()) + 1, *values.shape[1:]), -torch.inf)
    table[owners, places] = values
    return table


def _best(totals: Tensor, owners: Tensor, places: Tensor, bars: Tensor, beams: int) -> tuple[Tensor, Tensor]:
    """The parents and tokens of each reaction's best extensions above its bar, in the order of the reactions."""
    values, tokens = totals.topk(min(beams, totals.shape[1]), sorted=False)
    table = _by_reaction(values, owners, places, len(bars)).flatten(1)
    best, picks = table.topk(min(beams, table.shape[1]))
    rows, ranks = (best > bars.unsqueeze(1)).nonzero(as_tuple=True)
    picks = picks[rows, ranks]
    parents = torch.searchsorted(owners, rows) + picks // values.shape[1]
    return parents, tokens[parents, picks % values.shape[1]]


def _ceilings(required: Collection[int], end: int) -> Tensor:
    """[V]: the highest token that may follow each token without skipping a required one."""
    ceilings = torch.full((end + 1,), end)
    for token in sorted(required, reverse=True):
        ceilings[:token] = ceilings[end] = token
    return ceilings
