"""What an encoder makes of atoms and of whole reactions."""

import numpy as np
import torch
from numpy.typing import NDArray

from ralign.nn.batch import collate, similar_sized
from ralign.nn.features import Graphs
from ralign.nn.sequence import SequenceNetwork


@torch.inference_mode()
def atom_states(network: SequenceNetwork, reaction: Graphs) -> NDArray[np.float32]:
    """[layers + 1, atoms, d] for one reaction: before the first layer and after each, normalised."""
    batch = collate(reaction, network.device)
    states = torch.cat([batch.padded(each) for each in network.encoder.layer_states(batch)])
    return np.asarray(torch.layer_norm(states, states.shape[-1:]).cpu())


@torch.inference_mode()
def reaction_vectors(network: SequenceNetwork, graphs: Graphs) -> NDArray[np.float32]:
    """[reactions, d]: the mean state of the centre's atoms, of length 1."""
    vectors = np.zeros((len(graphs), network.config.width), np.float32)
    for rows in similar_sized(graphs.atom_counts):
        batch = collate(graphs.take(rows), network.device)
        sums = (batch.padded(network.encoder(batch)) * batch.centre.unsqueeze(2)).sum(dim=1)
        vectors[rows] = torch.nn.functional.normalize(sums).cpu().numpy()
    return vectors
