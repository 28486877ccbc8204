"""Fitting a network that writes a sequence of tokens for each reaction."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ralign.nn.attention import of_rows
from ralign.nn.batch import collate
from ralign.nn.features import Graphs
from ralign.nn.sequence import PADDING, SequenceNetwork, as_sequences
from ralign.progress import Progress
from ralign.train.loop import Loop

_LONG = 12


def sequence_passes(
    loop: Loop, network: SequenceNetwork, graphs: Graphs, labels: Sequence[Sequence[int]], progress: Progress
) -> Iterator[int]:
    """Yield the number of each pass as it ends."""
    sequences = as_sequences(labels, network.end)
    is_long = np.array([len(tokens) > _LONG for tokens in labels])

    def loss_of(members: NDArray[np.int64]) -> Tensor:
        memories = network.encode(collate(graphs.take(members), network.device))
        total = torch.zeros((), device=network.device)
        # The few long sequences apart, or most of the decoder's work would be padding.
        for rows in filter(len, (np.flatnonzero(is_long[members]), np.flatnonzero(~is_long[members]))):
            padded = sequences[members[rows]]
            targets = torch.from_numpy(padded[:, None, (padded != PADDING).any(axis=0)]).to(network.device)
            part = memories if len(rows) == len(members) else of_rows(memories, rows.tolist())
            total = total - network.read(part, targets)[0].sum()
        return total / len(members)

    return loop.passes(graphs.atom_counts, loss_of, progress)
