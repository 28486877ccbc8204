"""The RC-aware sequence decoder (paper, section 4.3). B reactions, K sequences each, T tokens, P prefixes, width d."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ralign.linear import Linear
from ralign.nn.attention import CentreAttention, Memory, attend
from ralign.nn.batch import Batch
from ralign.nn.config import NetworkConfig
from ralign.nn.encoder import feed_forward


class Decoded(NamedTuple):
    logits: Tensor  # [B, K, T, tokens]
    attention: list[Tensor]  # for each layer: [B, heads, K * T, atoms]


class Prefixes(NamedTuple):
    """Sequences of one length that are being decoded, any number for each reaction."""

    owners: Tensor  # [P]: their reactions, in rising order
    last: Tensor  # [P]: their last tokens
    past: list[Tensor]  # for each layer, the keys and values of the tokens before: [P, T, 2, heads, d / heads]

    def extended(self, parents: Tensor, tokens: Tensor) -> "Prefixes":
        return Prefixes(self.owners[parents], tokens, [layer.index_select(0, parents) for layer in self.past])

    def places(self) -> Tensor:
        """[P]: each one's number among those of its reaction."""
        return torch.arange(len(self.owners), device=self.owners.device) - torch.searchsorted(self.owners, self.owners)


class DecoderLayer(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, self.heads = config.width, config.heads
        self.self_norm, self.cross_norm, self.feed_norm = (nn.LayerNorm(width) for _ in range(3))
        self.self_input = Linear(width, 3 * width)
        self.self_output = Linear(width, width)
        self.cross_attention = CentreAttention(config)
        self.feed_forward = feed_forward(width, 4 * width)

    def forward(self, x: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """Whole sequences, [B, K, T, d]."""
        queries, keys, values = self._projected(x).permute(3, 0, 1, 4, 2, 5)
        future = torch.ones(x.shape[2], x.shape[2], dtype=torch.bool, device=x.device).triu(1)
        x = x + self.self_output(attend(queries, keys, values, future)[0].transpose(2, 3).flatten(3))
        # All the sequences of a reaction query one copy of its atoms.
        read, weights = self.cross_attention(self.cross_norm(x).flatten(1, 2), memory)
        return self._fed(x + read.view_as(x)), weights

    def step(self, x: Tensor, memory: Memory, past: Tensor | None, slots: Tensor, most: int) -> tuple[Tensor, Tensor]:
        """The same for only the last token of each prefix, [P, d]. Also returns `past` with that token added."""
        projected = self._projected(x).unsqueeze(1)  # [P, 1, 3, heads, d / heads]
        seen = projected[:, :, 1:] if past is None else torch.cat([past, projected[:, :, 1:]], dim=1)
        scores = (seen[:, :, 0] * projected[:, :, 0]).sum(dim=3, keepdim=True) * seen.shape[4] ** -0.5
        x = x + self.self_output((scores.softmax(dim=1) * seen[:, :, 1]).sum(dim=1).flatten(1))
        return self._fed(x + self.cross_attention.ragged(self.cross_norm(x), memory, slots, most)), seen

    def _projected(self, x: Tensor) -> Tensor:
        projected: Tensor = self.self_input(self.self_norm(x))
        return projected.view(*x.shape[:-1], 3, self.heads, -1)

    def _fed(self, x: Tensor) -> Tensor:
        return torch.add(x, self.feed_forward(self.feed_norm(x)))


class SequenceDecoder(nn.Module):
    def __init__(self, config: NetworkConfig, tokens: int, max_length: int) -> None:
        super().__init__()
        self.token_embedding = nn.Embedding(tokens, config.width)
        self.position_embedding = nn.Embedding(max_length, config.width)
        self.layers = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))
        self.norm = nn.LayerNorm(config.width)
        self.head = Linear(config.width, tokens)
        for embedding in (self.token_embedding, self.position_embedding):
            nn.init.normal_(embedding.weight, std=0.2)

    def memories(self, atoms: Tensor, batch: Batch) -> list[Memory]:
        """What each layer reads of the encoder's [N, d] output."""
        padded = batch.padded(atoms)
        return [layer.cross_attention.memory(padded, batch) for layer in self._layers()]

    def forward(self, tokens: Tensor, memories: list[Memory]) -> Decoded:
        """`tokens` is [B, K, T]."""
        x, attention = self.token_embedding(tokens) + self.position_embedding.weight[: tokens.shape[2]], []
        for layer, memory in zip(self.layers, memories, strict=True):
            x, weights = layer(x, memory)
            attention.append(weights)
        return Decoded(self.head(self.norm(x)), attention)

    def step(self, prefixes: Prefixes, memories: list[Memory]) -> tuple[Tensor, Prefixes]:
        """The logits [P, tokens] of each prefix's next token, and the prefixes ready to be extended by it."""
        past, places = prefixes.past, prefixes.places()
        most, seen = int(places.max()) + 1, []
        x = self.token_embedding(prefixes.last) + self.position_embedding.weight[past[0].shape[1] if past else 0]
        for depth, layer in enumerate(self._layers()):
            x, kept = layer.step(
                x, memories[depth], past[depth] if past else None, prefixes.owners * most + places, most
            )
            seen.append(kept)
        return self.head(self.norm(x)), prefixes._replace(past=seen)

    def _layers(self) -> list[DecoderLayer]:
        return [layer for layer in self.layers if isinstance(layer, DecoderLayer)]
