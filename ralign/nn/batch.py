"""Reactions as the tensors that the encoder reads."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ralign.nn.features import SPECTATOR, Graphs, starts

_ATOMS_PER_BATCH = 2_000


class Batch(NamedTuple):
    """N atoms of B reactions: the mapped reactant atoms, their partners in the same order, then the rest."""

    atoms: Tensor  # [N, len(ATOM_COLUMNS)]
    pairs: int  # how many mapped pairs lead `atoms`
    edges: Tensor  # [2, E]: both directions of each bond on both sides, and a loop at each atom
    edge_kinds: Tensor  # [E]
    slots: Tensor  # [B, L]: the rows of `atoms` for each reaction, in `Alignment` order, padded
    present: Tensor  # [B, L]: False on padding
    centre: Tensor  # [B, L]
    places: Tensor  # [N]: where each row of `atoms` is in `slots`, flattened

    def padded(self, states: Tensor) -> Tensor:
        """[N, d] to [B, L, d]."""
        return states.index_select(0, self.slots.flatten()).view(*self.slots.shape, -1)


def collate(graphs: Graphs, device: torch.device) -> Batch:
    first_atom, column = starts(graphs.atom_counts), graphs.columns()
    partners = graphs.partners + np.repeat(first_atom, graphs.atom_counts)
    paired_products = np.flatnonzero((graphs.partners >= 0) & (column["side"] == 1))
    order = np.concatenate([partners[paired_products], paired_products, np.flatnonzero(graphs.partners < 0)])
    loops = np.arange(len(order))
    row_of = np.empty_like(order)
    row_of[order] = loops

    first, second = row_of[graphs.bonds[:, :2].T + np.repeat(first_atom, graphs.bond_counts)]
    edges = np.stack([np.concatenate([first, second, loops]), np.concatenate([second, first, loops])])
    kinds = np.concatenate([graphs.bonds[:, 2], graphs.bonds[:, 2], np.zeros_like(loops)])

    present = np.arange(graphs.atom_counts.max()) < graphs.atom_counts[:, None]
    slots, centre = np.zeros(present.shape, np.int64), np.zeros_like(present)
    slots[present] = row_of
    centre[present] = column["place"] != SPECTATOR
    arrays = (
        graphs.atoms[order].astype(np.int64),
        edges,
        kinds,
        slots,
        present,
        centre,
        np.flatnonzero(present)[order],
    )
    atoms, *rest = (torch.from_numpy(array).to(device) for array in arrays)
    return Batch(atoms, len(paired_products), *rest)


def similar_sized(sizes: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """Batches for prediction, in which little is padding."""
    order = np.argsort(sizes, kind="stable")
    batch_of = np.cumsum(sizes[order]) // _ATOMS_PER_BATCH
    return np.split(order, np.flatnonzero(np.diff(batch_of)) + 1) if len(order) else []
