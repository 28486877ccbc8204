"""Reaction-centre-aware cross-attention (paper, equations 6 and 7). B reactions of up to L atoms, Q queries."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ralign.nn.batch import Batch
from ralign.nn.config import NetworkConfig


class Memory(NamedTuple):
    """The encoded atoms as one attention layer reads them."""

    keys: Tensor  # [B, heads, L, d / heads]
    values: Tensor  # [B, heads, L, d / heads]
    hidden: Tensor  # [B, heads, 1, L]: True where a head may not look


def attend(queries: Tensor, keys: Tensor, values: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
    """Scaled attention and its weights. Written out, since for short queries it beats the fused kernel."""
    scores = (queries * queries.shape[-1] ** -0.5) @ keys.transpose(-1, -2)
    weights = scores.masked_fill(hidden, -torch.inf).softmax(dim=-1)
    return weights @ values, weights


class CentreAttention(nn.Module):
    """The first half of the heads see only the reaction centre; the others see every atom."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.centre_heads = config.heads // 2 if config.centre_heads else 0
        self.query = nn.Linear(config.width, config.width)
        self.key = nn.Linear(config.width, config.width, bias=False)
        self.value = nn.Linear(config.width, config.width, bias=False)
        self.output = nn.Linear(config.width, config.width)

    def memory(self, atoms: Tensor, batch: Batch) -> Memory:
        """`atoms` is [B, L, d]."""
        is_centre_head = (torch.arange(self.heads, device=atoms.device) < self.centre_heads).view(-1, 1)
        visible = torch.where(is_centre_head, batch.centre.unsqueeze(1), batch.present.unsqueeze(1))
        return Memory(self._by_head(self.key(atoms)), self._by_head(self.value(atoms)), ~visible.unsqueeze(2))

    def forward(self, queries: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """[B, Q, d] to the result [B, Q, d] and the weights [B, heads, Q, L]."""
        mixed, weights = attend(self._by_head(self.query(queries)), *memory)
        return self.output(mixed.transpose(1, 2).flatten(2)), weights

    def _by_head(self, x: Tensor) -> Tensor:
        return x.view(*x.shape[:2], self.heads, -1).transpose(1, 2).contiguous()
