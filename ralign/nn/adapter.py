"""The condition adapter (paper, equations 4 and 5). B wells of up to L atoms and C condition tokens, width d."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ralign.linear import Linear
from ralign.nn.batch import Batch
from ralign.nn.config import NetworkConfig
from ralign.nn.encoder import head_channels


class Conditions(NamedTuple):
    tokens: Tensor  # [B, C, d]
    absent: Tensor  # [B, C]: True on padding


class Adapter(nn.Module):
    """Each atom attends to its well's conditions. It starts as the identity, so it can join a trained encoder."""

    head_channels: Tensor

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.register_buffer("head_channels", head_channels(config), persistent=False)
        self.scale = (config.width // config.heads) ** -0.5
        self.norm = nn.LayerNorm(config.width)
        self.query = Linear(config.width, config.width)
        self.key_value = Linear(config.width, 2 * config.width)
        self.output = Linear(config.width, config.width, bias=False)
        nn.init.zeros_(self.output.weight)

    def forward(self, atoms: Tensor, batch: Batch, conditions: Conditions) -> Tensor:
        """[N, d] to [N, d]."""
        queries = batch.padded(self.query(self.norm(atoms)))  # [B, L, d]
        # Each head's keys and values are zero outside its channels, so one product a well serves all heads.
        keys, values = (
            (half.unsqueeze(2) * self.head_channels.to(half.dtype)).flatten(1, 2)  # [B, C * heads, d]
            for half in self.key_value(conditions.tokens).chunk(2, dim=2)
        )
        scores = ((keys * self.scale) @ queries.mT).float().view(*conditions.absent.shape, -1)  # [B, C, heads * L]
        weights = scores.masked_fill(conditions.absent.unsqueeze(2), -torch.inf).softmax(dim=1)
        mixed = weights.view(len(keys), keys.shape[1], -1).mT @ values  # [B, L, d]
        return torch.add(atoms, self.output(mixed.flatten(0, 1).index_select(0, batch.places)))
