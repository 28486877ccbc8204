"""Reaction-centre-aware cross-attention (paper, equations 6 and 7). B reactions of up to L atoms, Q queries."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ralign.linear import Linear
from ralign.nn.batch import Batch
from ralign.nn.config import NetworkConfig


class Memory(NamedTuple):
    """The encoded atoms as one attention layer reads them."""

    keys: Tensor  # [B, heads, L, d / heads]
    values: Tensor  # [B, heads, L, d / heads]
    hidden: Tensor  # [B, heads, 1, L]: True where a head may not look


def of_rows(memories: list[Memory], rows: list[int]) -> list[Memory]:
    """Each layer's memory of some of the reactions."""
    chosen = torch.tensor(rows, device=memories[0].keys.device)
    return [Memory(*(tensor.index_select(0, chosen) for tensor in memory)) for memory in memories]


def attend(queries: Tensor, keys: Tensor, values: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
    """Scaled attention and its weights. Written out, since for short queries it beats the fused kernel."""
    scores = (queries * queries.shape[-1] ** -0.5) @ keys.transpose(-1, -2)
    weights = scores.add_(torch.where(hidden, -torch.inf, 0.0)).softmax(dim=-1)
    return weights @ values, weights


class CentreAttention(nn.Module):
    """The first half of the heads see only the reaction centre; the others see every atom."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.centre_heads = config.heads // 2 if config.centre_heads else 0
        self.query = Linear(config.width, config.width)
        self.key = Linear(config.width, config.width, bias=False)
        self.value = Linear(config.width, config.width, bias=False)
        self.output = Linear(config.width, config.width)

    def memory(self, atoms: Tensor, batch: Batch) -> Memory:
        """`atoms` is [B, L, d]."""
        is_centre_head = (torch.arange(self.heads, device=atoms.device) < self.centre_heads).view(-1, 1)
        visible = torch.where(is_centre_head, batch.centre.unsqueeze(1), batch.present.unsqueeze(1))
        return Memory(self._by_head(self.key(atoms)), self._by_head(self.value(atoms)), ~visible.unsqueeze(2))

    def forward(self, queries: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """[B, Q, d] to the result [B, Q, d] and the weights [B, heads, Q, L]."""
        mixed, weights = attend(self._by_head(self.query(queries)), *memory)
        return self.output(mixed.transpose(1, 2).flatten(2)), weights

    def ragged(self, queries: Tensor, memory: Memory, slots: Tensor, most: int) -> Tensor:
        """[P, d] to [P, d], for queries that fill these slots of a table [B, most]. Only attention sees the gaps."""
        table = queries.new_zeros(len(memory.keys) * most, queries.shape[1]).index_copy_(0, slots, self.query(queries))
        mixed, _ = attend(self._by_head(table.view(len(memory.keys), most, -1)), *memory)
        result: Tensor = self.output(mixed.transpose(1, 2).reshape(table.shape).index_select(0, slots))
        return result

    def _by_head(self, x: Tensor) -> Tensor:
        return x.view(*x.shape[:2], self.heads, -1).transpose(1, 2).contiguous()
