"""Pretraining the reagent encoder by atom masking (Hu et al. 2020; paper, appendix C.4)."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ralign.nn.batch import collate
from ralign.nn.features import ATOM_COLUMNS, Graphs
from ralign.nn.gin import Gin
from ralign.nn.wells import molecule_graphs
from ralign.progress import Progress
from ralign.train.loop import Loop
from ralign.train.schedule import Schedule

_MASKED_SHARE = 0.15
_MOST_MOLECULES = 60_000
_SCHEDULE = Schedule(passes=3, batch_size=256)


def pretrain_gin(gin: Gin, reagents: Sequence[str], others: Sequence[str], work: Path, progress: Progress) -> str:
    """Train on the reagents and a sample of the other molecules. Returns a line for the card."""
    sample = sorted(set(others), key=lambda smiles: zlib.crc32(smiles.encode()))[:_MOST_MOLECULES]
    held_out, sample = sample[: len(sample) // 20 + 1], sample[len(sample) // 20 + 1 :]
    # Reagents are few, and are what the encoder is for.
    repeats = max(1, len(sample) // (5 * max(len(reagents), 1)))
    graphs = Graphs.join([molecule_graphs(sample), *[molecule_graphs(reagents)] * repeats])
    device = gin.norm.weight.device
    network = nn.ModuleDict({"gin": gin, "head": nn.Linear(len(gin.norm.weight), ATOM_COLUMNS["element"])}).to(device)

    def guesses(part: Graphs) -> tuple[Tensor, Tensor]:
        batch = collate(part, device)
        masked = torch.rand(len(batch.atoms), device=device) < _MASKED_SHARE
        masked[0] = True
        return network["head"](gin(batch, masked)[masked]).float(), batch.atoms[masked, 0]

    def loss_of(rows: NDArray[np.int64]) -> Tensor:
        return functional.cross_entropy(*guesses(graphs.take(rows)))

    list(Loop(network, _SCHEDULE, work / "masking.pt", str(len(graphs))).passes(graphs.atom_counts, loss_of, progress))
    with torch.no_grad():
        logits, elements = guesses(molecule_graphs(held_out))
    right, carbon = ((elements == guess).float().mean() for guess in (logits.argmax(dim=1), 6))
    return f"{len(sample) + len(reagents):,} molecules; {right:.0%} of held-out elements right, {carbon:.0%} are carbon"
