"""The molecule encoder for reagents: a GIN after Hu et al. 2020 (paper, equation 9). N atoms, width d."""

import torch
from torch import Tensor, nn

from ralign.linear import Linear
from ralign.nn.batch import Batch
from ralign.nn.encoder import AtomEmbedding, feed_forward, indicators
from ralign.nn.features import ATOM_COLUMNS, BOND_KINDS

_LAYERS = 4
_OWN_COLUMNS = list(ATOM_COLUMNS).index("side")


class Gin(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.atom_embedding = AtomEmbedding(_OWN_COLUMNS, width)
        self.bond_embedding = Linear(BOND_KINDS, _LAYERS * width, bias=False)
        self.layers = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), feed_forward(width, 2 * width)) for _ in range(_LAYERS)
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, batch: Batch, masked: Tensor | None = None) -> Tensor:
        """[N, d]. The atoms that `masked` marks are hidden from it."""
        atoms: Tensor = self.atom_embedding(batch.atoms).float()
        if masked is not None:
            atoms = atoms.masked_fill(masked.unsqueeze(1), 0)
        source, target = batch.edges
        kinds = indicators(batch.edge_kinds.unsqueeze(1), BOND_KINDS)
        bond_sums = self.bond_embedding(kinds.new_zeros(len(atoms), BOND_KINDS).index_add_(0, target, kinds))
        for layer, bonds in zip(self.layers, bond_sums.chunk(_LAYERS, dim=1), strict=True):
            atoms = atoms + layer(torch.index_add(bonds.float(), 0, target, atoms.index_select(0, source)))
        states: Tensor = self.norm(atoms)
        return states
