"""The conditions network: a reaction in, a set of substances out.

A set is written as its tokens in rising order. Only rising tokens are ever allowed, so each set has exactly one
sequence, and its probability is that sequence's.
"""

import torch
from torch import Tensor

from ralign.nn.config import NetworkConfig
from ralign.nn.sequence import SequenceNetwork

MAX_SUBSTANCES = 8


class ConditionsNetwork(SequenceNetwork):
    barriers: Tensor

    def __init__(self, config: NetworkConfig, substances: int) -> None:
        super().__init__(config, substances, MAX_SUBSTANCES)
        barriers = torch.full((substances + 1,) * 2, -torch.inf).tril()  # [previous token, next token]
        barriers[self.end, : self.end] = 0  # after the start, anything but END: no set is empty
        self.register_buffer("barriers", barriers, persistent=False)

    def next_token(self, logits: Tensor, previous: Tensor) -> Tensor:
        return super().next_token(logits.float() + torch.embedding(self.barriers, previous), previous)
