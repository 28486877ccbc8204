"""The atom-aligned encoder (paper, section 4.1 and appendix C.3). N atoms, E edges, width d."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from ralign.linear import Linear
from ralign.nn.batch import Batch
from ralign.nn.config import NetworkConfig
from ralign.nn.features import ATOM_COLUMNS, BOND_KINDS
from ralign.nn.geometric import MessagePassing, softmax

Adapt = Callable[[int, Tensor], Tensor]
"""Given a block's number and its output, adds the conditions to that (equation 4)."""


def feed_forward(width: int, hidden: int) -> nn.Sequential:
    return nn.Sequential(Linear(width, hidden), nn.ReLU(inplace=True), Linear(hidden, width))


def head_channels(config: NetworkConfig) -> Tensor:
    """[heads, d]: 1 on each head's own channels."""
    return torch.eye(config.heads).repeat_interleave(config.width // config.heads, dim=1)


def indicators(values: Tensor, size: int) -> Tensor:
    """Summed embeddings as a matrix product, whose backward pass is far quicker than a lookup's."""
    return torch.zeros(len(values), size, device=values.device).scatter_(1, values, 1.0)


class AtomEmbedding(Linear):
    """The sum of one embedding for each of the first so many atom columns (appendix C.2)."""

    first_values: Tensor

    def __init__(self, columns: int, width: int) -> None:
        sizes = torch.tensor(list(ATOM_COLUMNS.values())[:columns])
        super().__init__(int(sizes.sum()), width, bias=False)
        self.register_buffer("first_values", sizes.cumsum(0) - sizes, persistent=False)
        nn.init.normal_(self.weight, std=0.2)

    def forward(self, atoms: Tensor) -> Tensor:
        return super().forward(indicators(atoms[:, : len(self.first_values)] + self.first_values, self.in_features))


class BondAttention(MessagePassing):
    """Equation 8, with the neighbour's feature as the message, and one attention vector a head."""

    head_channels: Tensor

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(aggr="sum", node_dim=0)
        self.register_buffer("head_channels", head_channels(config), persistent=False)
        self.atom_value = Linear(config.width, config.width)
        self.edge_value = Linear(config.edge_width, config.width, bias=False)
        # a^T [h_u || h_v || e] is a sum of three terms, so the atoms' terms are computed once an atom.
        self.atom_scores = Linear(config.width, 2 * config.heads, bias=False)
        self.edge_score = Linear(config.edge_width, config.heads)

    def forward(self, atoms: Tensor, edges: Tensor, edge_states: Tensor) -> Tensor:
        """[N, d], [2, E] and [E, edge_width] to [N, d]."""
        source, target = edges
        as_source, as_target = self.atom_scores(atoms).float().chunk(2, dim=1)
        scores = as_source.index_select(0, source) + as_target.index_select(0, target) + self.edge_score(edge_states)
        weights = softmax(functional.leaky_relu(scores, 0.2), target, num_nodes=atoms.shape[0])  # [E, heads]
        summed: Tensor = self.propagate(
            edges, value=self.atom_value(atoms), bond=self.edge_value(edge_states), weights=weights
        )
        return summed

    def message(self, value_j: Tensor, bond: Tensor, weights: Tensor) -> Tensor:
        # A matrix product spreads each head's weight over its channels several times faster than broadcasting.
        return value_j.add_(bond).mul_(weights @ self.head_channels)


class AlignedBlock(nn.Module):
    """Equation 3. The two sides share weights and tell themselves apart by an input feature."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width = config.width
        self.message_norm, self.fusion_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.edge_ends = Linear(width, 2 * config.edge_width, bias=False)  # FFN3 and FFN4
        self.bond_embedding = Linear(BOND_KINDS, config.edge_width)
        self.message_passing = BondAttention(config)
        self.fusion = feed_forward(2 * width, 2 * width) if config.fusion else None  # FFN1
        self.alone = feed_forward(width, 2 * width)  # FFN2: leaving atoms and atoms without a source

    def forward(self, atoms: Tensor, edges: Tensor, bonds: Tensor, pairs: int) -> Tensor:
        normed = self.message_norm(atoms)
        as_source, as_target = self.edge_ends(normed).chunk(2, dim=1)
        ends = as_source.index_select(0, edges[0]) + as_target.index_select(0, edges[1])
        atoms = atoms + self.message_passing(normed, edges, torch.relu(ends + self.bond_embedding(bonds)))

        normed = self.fusion_norm(atoms)
        if self.fusion is None:
            update: Tensor = self.alone(normed)
        else:
            fused = self.fusion(torch.cat([normed[:pairs], normed[pairs : 2 * pairs]], dim=1))  # [pairs, 2d]
            update = torch.cat([*fused.chunk(2, dim=1), self.alone(normed[2 * pairs :])])
        return torch.add(atoms, update)


class AlignedEncoder(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        # "place" is the last column, and comes from the atom map.
        self.atom_embedding = AtomEmbedding(len(ATOM_COLUMNS) - (not config.fusion), config.width)
        self.blocks = nn.ModuleList(AlignedBlock(config) for _ in range(config.encoder_layers))
        self.norm = nn.LayerNorm(config.width)

    def forward(self, batch: Batch, adapt: Adapt | None = None) -> Tensor:
        """The state of every atom, [N, d]."""
        *_, last = self.layer_states(batch, adapt)
        states: Tensor = self.norm(last)
        return states

    def layer_states(self, batch: Batch, adapt: Adapt | None = None) -> Iterator[Tensor]:
        """[N, d] before the first block, and after each."""
        atoms = self.atom_embedding(batch.atoms)
        yield atoms
        bonds = indicators(batch.edge_kinds.unsqueeze(1), BOND_KINDS)
        for depth, block in enumerate(self.blocks):
            atoms = block(atoms, batch.edges, bonds, batch.pairs)
            atoms = adapt(depth, atoms) if adapt else atoms
            yield atoms
