"""Beam search, and the scores of given sequences. B reactions, K beams, P live prefixes in all, V tokens."""

from collections.abc import Collection, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ralign.nn.attention import Memory
from ralign.nn.sequence import SequenceNetwork, as_sequences


@torch.inference_mode()
def beam_search(
    network: SequenceNetwork,
    memories: list[Memory],
    beams: int,
    required: Collection[int] = (),
    penalties: NDArray[np.float64] | None = None,
) -> list[list[tuple[tuple[int, ...], float]]]:
    """For each reaction, up to `beams` sequences, best first. Only those with rising tokens can have `required` ones.

    A score is the log probability less the `penalties` of the tokens, which are never negative.
    """
    count, end, device = len(memories[0].keys), network.end, network.device
    prefixes, scores = network.start(torch.arange(count, device=device)), torch.zeros(count, device=device)
    written = torch.zeros(count, 0, dtype=torch.long, device=device)  # [P, length]
    finished: list[list[tuple[tuple[int, ...], float]]] = [[] for _ in range(count)]
    bars = torch.full((count, beams), -torch.inf, device=device)  # the best finished scores
    while len(scores):
        totals, prefixes = network.step(prefixes, memories)  # [P, V]
        totals += scores.unsqueeze(1)
        if penalties is not None:
            totals[:, :end] -= torch.from_numpy(penalties).float().to(device)
        if required:
            ceilings = _ceilings(required, end).to(device)[prefixes.last]
            totals.masked_fill_(torch.arange(end + 1, device=device) > ceilings.unsqueeze(1), -torch.inf)
        owners, places = prefixes.owners, prefixes.places()
        bars = torch.cat([bars, _by_reaction(totals[:, end], owners, places, count)], dim=1).topk(beams).values
        ends = (totals[:, end] >= bars[owners, -1]) & totals[:, end].isfinite()
        for owner, tokens, score in zip(
            *(each[ends].tolist() for each in (owners, written, totals[:, end])), strict=True
        ):
            finished[owner].append((tuple(tokens), score))
        if written.shape[1] == network.longest:
            break

        # Scores only fall, so a prefix that is behind a full list of finished sequences cannot enter it.
        parents, tokens = _best(totals[:, :end], owners, places, bars[:, -1], beams)
        prefixes, scores = prefixes.extended(parents, tokens), totals[parents, tokens]
        written = torch.cat([written[parents], tokens.unsqueeze(1)], dim=1)
    return [sorted(each, key=lambda found: -found[1])[:beams] for each in finished]


@torch.inference_mode()
def log_probabilities(
    network: SequenceNetwork, memories: list[Memory], wanted: Sequence[Sequence[Sequence[int]]]
) -> list[list[float]]:
    """For each reaction, the log probability of each of its wanted sequences. A shared prefix is decoded once."""
    counts, device = [len(each) for each in wanted], network.device
    sequences = torch.from_numpy(as_sequences([tokens for each in wanted for tokens in each], network.end)).to(device)
    # For each sequence that is still running: its number, and the prefix that it has reached.
    running, sums = torch.arange(len(sequences), device=device), torch.zeros(len(sequences), device=device)
    owners, reached = torch.unique(torch.repeat_interleave(torch.tensor(counts, device=device)), return_inverse=True)
    prefixes = network.start(owners)
    for column in sequences.T:
        if not len(running):
            break
        chances, prefixes = network.step(prefixes, memories)
        tokens = column[running]
        sums[running] += chances[reached, tokens]
        goes_on = tokens != network.end
        children, reached = (reached * network.end + tokens)[goes_on].unique(return_inverse=True)
        prefixes, running = prefixes.extended(children // network.end, children % network.end), running[goes_on]
    return [part.tolist() for part in torch.split(sums, counts)]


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
