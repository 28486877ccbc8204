"""Atom embeddings in two dimensions, layer by layer, in the aligned encoder and in its ablation (paper, figure 2)."""

from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Lock

import numpy as np
import torch
from numpy.typing import NDArray

from ralign.chem.alignment import Alignment
from ralign.nn.embedding import atom_states
from ralign.nn.features import featurise
from ralign.nn.folder import load_generation_network
from ralign.nn.sequence import SequenceNetwork
from ralign.paths import PRETRAINED

ENCODERS = {"Aligned encoder": "ablation_aligned", "Non-aligned encoder": "ablation_unaligned"}
PCA, UMAP = "PCA", "UMAP"

_LEAST_FOR_UMAP = 6
_UMAP_LOCK = Lock()  # each browser tab is a thread, and two fits at once can kill numba


@dataclass(frozen=True)
class Projection:
    points: NDArray[np.float32]
    """[layers + 1, atoms, 2]; layer 0 is the input."""
    pair_distances: list[float]
    """For each layer, the distance within mapped pairs over that between any two atoms, before projection."""


@lru_cache(maxsize=32)
def projections(alignment: Alignment, method: str = PCA) -> dict[str, Projection]:
    """By encoder. Both were trained on the same rows for as long."""
    graphs, found = featurise([alignment]), {}
    sources = [i for i in range(alignment.product_start) if alignment.partner[i] >= 0]
    for title, name in ENCODERS.items():
        layers = atom_states(_network(name), graphs)
        distances = torch.cdist(torch.from_numpy(layers), torch.from_numpy(layers)).numpy()
        paired = distances[:, sources, [alignment.partner[i] for i in sources]].mean(axis=1)
        project = _umap if method == UMAP and len(alignment.atoms) >= _LEAST_FOR_UMAP else _pca
        found[title] = Projection(np.stack(list(map(project, layers))), (paired / distances.mean(axis=(1, 2))).tolist())
    return found


def _pca(states: NDArray[np.float32]) -> NDArray[np.float32]:
    centred = states - states.mean(axis=0)
    return np.asarray(centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1])


def _umap(states: NDArray[np.float32]) -> NDArray[np.float32]:
    with _UMAP_LOCK:
        import umap  # the first import after installing takes half a minute

        neighbours = min(10, len(states) - 1)
        fit = umap.UMAP(
            neighbours, min_dist=0.3, n_epochs=100, init="pca", random_state=0, n_jobs=1, compatibility_layout=True
        )
        return np.asarray(fit.fit_transform(states))


@cache
def _network(name: str) -> SequenceNetwork:
    return load_generation_network(PRETRAINED / name, torch.device("cpu"))
