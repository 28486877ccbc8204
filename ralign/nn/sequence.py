"""The paper's first pipeline (figure 9): a reaction in, a sequence of tokens out.

END, the highest token, closes a sequence and also starts it.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ralign.nn.attention import Memory
from ralign.nn.batch import Batch
from ralign.nn.config import NetworkConfig
from ralign.nn.decoder import Decoded, Prefixes, SequenceDecoder
from ralign.nn.encoder import AlignedEncoder

PADDING = -1


class SequenceNetwork(nn.Module):
    def __init__(self, config: NetworkConfig, tokens: int, longest: int) -> None:
        super().__init__()
        self.config = config
        self.end, self.longest = tokens, longest
        self.encoder = AlignedEncoder(config)
        self.decoder = SequenceDecoder(config, tokens + 1, longest + 1)

    @property
    def device(self) -> torch.device:
        return self.decoder.head.weight.device

    def encode(self, batch: Batch) -> list[Memory]:
        return self.decoder.memories(self.encoder(batch), batch)

    def next_token(self, logits: Tensor, previous: Tensor) -> Tensor:
        """Log probabilities [..., tokens] of what follows `previous` [...]."""
        return logits.float().log_softmax(dim=-1)

    def start(self, owners: Tensor) -> Prefixes:
        return Prefixes(owners, torch.full_like(owners, self.end), [])

    def step(self, prefixes: Prefixes, memories: list[Memory]) -> tuple[Tensor, Prefixes]:
        """The log probabilities [P, tokens] of what follows each prefix, and the prefixes ready to be extended."""
        logits, prefixes = self.decoder.step(prefixes, memories)
        return self.next_token(logits, prefixes.last), prefixes

    def read(self, memories: list[Memory], sequences: Tensor) -> tuple[Tensor, Decoded]:
        """The log probability [B, K] of given sequences [B, K, T], and the decoder's state while reading them."""
        targets = sequences.masked_fill(sequences == PADDING, 0)
        previous = torch.cat([torch.full_like(targets[..., :1], self.end), targets[..., :-1]], dim=2)
        decoded = self.decoder(previous, memories)
        chosen = self.next_token(decoded.logits, previous).gather(3, targets.unsqueeze(3)).squeeze(3)
        return chosen.masked_fill(sequences == PADDING, 0).sum(dim=2), decoded


def as_sequences(lists: Sequence[Sequence[int]], end: int) -> NDArray[np.int64]:
    """[lists, longest + 1], padded."""
    sequences = np.full((len(lists), max(map(len, lists), default=0) + 1), PADDING)
    for row, tokens in zip(sequences, lists, strict=True):
        row[: len(tokens) + 1] = [*tokens, end]
    return sequences
