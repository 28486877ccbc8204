"""Beam search over sets of substances. B reactions, K beams, V tokens."""

from collections.abc import Collection

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ralign.nn.attention import Memory
from ralign.nn.conditions import MAX_SUBSTANCES, ConditionsNetwork


@torch.inference_mode()
def beam_search(
    network: ConditionsNetwork,
    memories: list[Memory],
    beams: int,
    required: Collection[int] = (),
    penalties: NDArray[np.float64] | None = None,
) -> list[list[tuple[tuple[int, ...], float]]]:
    """For each reaction, up to `beams` distinct sets that hold the `required` tokens, best first.

    A set's score is its log probability less the `penalties` of its tokens, which are never negative.
    """
    count, end, device = len(memories[0].keys), network.end, memories[0].keys.device
    ceilings = _ceilings(required, end).to(device)
    vocabulary = torch.arange(end + 1, device=device)
    costs = torch.zeros(end + 1, device=device)
    if penalties is not None:
        costs[:end] = torch.from_numpy(penalties).float()
    rows = torch.arange(count, device=device).unsqueeze(1)

    prefixes = torch.full((count, 1, MAX_SUBSTANCES), end, device=device)  # [B, K, length], padded with END
    last = prefixes[:, :, 0]
    scores = torch.zeros(count, 1, device=device)
    finished, finished_scores = prefixes[:, :0], scores[:, :0]
    past = None
    for length in range(MAX_SUBSTANCES + 1):
        decoded = network.decoder(last.unsqueeze(2), memories, past)
        totals = scores.unsqueeze(2) + network.next_token(decoded.logits[:, :, 0], last) - costs  # [B, K, V]
        totals.masked_fill_(vocabulary > ceilings[last].unsqueeze(2), -torch.inf)

        finished_scores = torch.cat([finished_scores, totals[:, :, end]], dim=1)
        finished_scores, kept = finished_scores.topk(min(beams, finished_scores.shape[1]))
        finished = torch.cat([finished, prefixes], dim=1)[rows, kept]

        scores, best = totals[:, :, :end].flatten(1).topk(min(beams, totals.shape[1] * end))
        # Scores only fall, so a prefix that is behind a full list of finished sets cannot enter it.
        is_settled = finished.shape[1] == beams and bool((scores[:, 0] <= finished_scores[:, -1]).all())
        if is_settled or length == MAX_SUBSTANCES:
            break
        parents, last = best // end, best % end
        prefixes = prefixes[rows, parents]
        prefixes[:, :, length] = last
        past = [layer[rows, parents] for layer in decoded.past]
    return [
        [
            (tuple(token for token in tokens if token != end), score)
            for tokens, score in zip(sets, set_scores, strict=True)
            if score > -torch.inf
        ]
        for sets, set_scores in zip(finished.tolist(), finished_scores.tolist(), strict=True)
    ]


def _ceilings(required: Collection[int], end: int) -> Tensor:
    """[V]: the highest token that may follow each token without skipping a required one."""
    ceilings = torch.full((end + 1,), end)
    for token in sorted(required, reverse=True):
        ceilings[:token] = ceilings[end] = token
    return ceilings
