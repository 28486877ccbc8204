"""The RC-aware sequence decoder (paper, section 4.3). B reactions, K sequences each, T tokens, width d."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ralign.nn.attention import CentreAttention, Memory, attend
from ralign.nn.batch import Batch
from ralign.nn.config import NetworkConfig
from ralign.nn.encoder import feed_forward


class Decoded(NamedTuple):
    logits: Tensor  # [B, K, T, tokens]
    past: list[Tensor]  # for each layer, the keys and values so far: [B, K, 2, heads, tokens so far, d / heads]
    attention: list[Tensor]  # for each layer: [B, heads, K * T, atoms]


class DecoderLayer(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, self.heads = config.width, config.heads
        self.self_norm, self.cross_norm, self.feed_norm = (nn.LayerNorm(width) for _ in range(3))
        self.self_input = nn.Linear(width, 3 * width)
        self.self_output = nn.Linear(width, width)
        self.cross_attention = CentreAttention(config)
        self.feed_forward = feed_forward(width, 4 * width)

    def forward(self, x: Tensor, memory: Memory, past: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        projected = self.self_input(self.self_norm(x)).unflatten(3, (3, self.heads, -1)).permute(0, 1, 3, 4, 2, 5)
        seen = projected[:, :, 1:] if past is None else torch.cat([past, projected[:, :, 1:]], dim=4)
        places = torch.arange(seen.shape[4], device=x.device)
        future = places > places[-x.shape[2] :].unsqueeze(1)
        mixed, _ = attend(projected[:, :, 0], seen[:, :, 0], seen[:, :, 1], future)
        x = x + self.self_output(mixed.transpose(2, 3).flatten(3))
        # All the sequences of a reaction query one copy of its atoms.
        read, weights = self.cross_attention(self.cross_norm(x).flatten(1, 2), memory)
        x = x + read.view_as(x)
        return x + self.feed_forward(self.feed_norm(x)), seen, weights


class SequenceDecoder(nn.Module):
    def __init__(self, config: NetworkConfig, tokens: int, max_length: int) -> None:
        super().__init__()
        self.token_embedding = nn.Embedding(tokens, config.width)
        self.position_embedding = nn.Embedding(max_length, config.width)
        self.layers = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))
        self.norm = nn.LayerNorm(config.width)
        self.head = nn.Linear(config.width, tokens)
        for embedding in (self.token_embedding, self.position_embedding):
            nn.init.normal_(embedding.weight, std=0.2)

    def memories(self, atoms: Tensor, batch: Batch) -> list[Memory]:
        """What each layer reads of the encoder's [N, d] output."""
        padded = atoms.index_select(0, batch.slots.flatten()).view(*batch.slots.shape, -1)
        return [layer.cross_attention.memory(padded, batch) for layer in self._layers()]

    def forward(self, tokens: Tensor, memories: list[Memory], past: list[Tensor] | None = None) -> Decoded:
        """`tokens` is [B, K, T], and follows the tokens that `past` stands for."""
        start = past[0].shape[4] if past else 0
        x = self.token_embedding(tokens) + self.position_embedding.weight[start : start + tokens.shape[2]]
        seen, attention = [], []
        for depth, layer in enumerate(self.layers):
            x, keys_and_values, weights = layer(x, memories[depth], past[depth] if past else None)
            seen.append(keys_and_values)
            attention.append(weights)
        return Decoded(self.head(self.norm(x)), seen, attention)

    def _layers(self) -> list[DecoderLayer]:
        return [layer for layer in self.layers if isinstance(layer, DecoderLayer)]
