"""The conditions network: a reaction in, a set of substances out.

A set is written as its tokens in rising order and then END, the highest token, which also starts it.
Only rising tokens are ever allowed, so each set has exactly one sequence, and its probability is that sequence's.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ralign.nn.attention import Memory
from ralign.nn.batch import Batch
from ralign.nn.config import NetworkConfig
from ralign.nn.decoder import Decoded, SequenceDecoder
from ralign.nn.encoder import AlignedEncoder

MAX_SUBSTANCES = 8
PADDING = -1


class ConditionsNetwork(nn.Module):
    def __init__(self, config: NetworkConfig, substances: int) -> None:
        super().__init__()
        self.config = config
        self.end = substances
        self.encoder = AlignedEncoder(config)
        self.decoder = SequenceDecoder(config, substances + 1, MAX_SUBSTANCES + 1)

    def encode(self, batch: Batch) -> list[Memory]:
        return self.decoder.memories(self.encoder(batch), batch)

    def next_token(self, logits: Tensor, previous: Tensor) -> Tensor:
        """Log probabilities [..., tokens] of what follows `previous` [...]."""
        tokens = torch.arange(self.end + 1, device=logits.device)
        previous = previous.unsqueeze(-1)
        # No set is empty, so END cannot follow the start.
        forbidden = torch.where(previous == self.end, tokens == self.end, tokens <= previous)
        return logits.float().masked_fill(forbidden, -torch.inf).log_softmax(dim=-1)

    def read(self, memories: list[Memory], sequences: Tensor) -> tuple[Tensor, Decoded]:
        """The log probability [B, K] of given sequences [B, K, T], and the decoder's state while reading them."""
        targets = sequences.masked_fill(sequences == PADDING, 0)
        previous = torch.cat([torch.full_like(targets[..., :1], self.end), targets[..., :-1]], dim=2)
        decoded = self.decoder(previous, memories)
        chosen = self.next_token(decoded.logits, previous).gather(3, targets.unsqueeze(3)).squeeze(3)
        return chosen.masked_fill(sequences == PADDING, 0).sum(dim=2), decoded

    def forward(self, batch: Batch, sequences: Tensor) -> Tensor:
        """The loss: mean negative log probability of each reaction's sequence, [B, T]."""
        return -self.read(self.encode(batch), sequences.unsqueeze(1))[0].mean()


def as_sequences(sets: Sequence[Sequence[int]], end: int) -> NDArray[np.int64]:
    """[sets, longest + 1], padded."""
    sequences = np.full((len(sets), max(map(len, sets), default=0) + 1), PADDING)
    for row, tokens in zip(sequences, sets, strict=True):
        row[: len(tokens) + 1] = [*sorted(tokens), end]
    return sequences
