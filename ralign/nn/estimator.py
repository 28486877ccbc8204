"""A yield or selectivity model: networks and a fingerprint model, their blend, and its interval."""

from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import nn

from ralign.chem.well import REACTANTS
from ralign.nn.batch import similar_sized
from ralign.nn.fingerprints import fingerprints_of
from ralign.nn.intervals import offsets
from ralign.nn.kernel import Kernel, factors_of
from ralign.nn.neighbours import shipped_precedents
from ralign.nn.regression import RegressionNetwork
from ralign.nn.regression_card import RegressionCard, Values
from ralign.nn.stand_ins import SHARE, WELL, with_stand_ins
from ralign.nn.storage import WEIGHTS, load_weights, opened, save_bytes, save_card, save_weights
from ralign.nn.wells import GRAPH, Wells, WellTensors

KERNEL, WELLS = "kernel.safetensors", "wells.parquet"
WEIGHT = "weight in the process"


# Of the precedents' vote on a yield; chosen on val.
_SHARPNESS, _PRIOR_WEIGHT = 10.0, 300.0
_WELLS_PER_CHUNK = 2_000


class Prediction(NamedTuple):
    value: Values
    low: Values
    high: Values
    networks: Values
    """RAlign alone."""
    partner: Values
    """The fingerprint model alone."""


@dataclass(frozen=True, eq=False)
class Estimator:
    card: RegressionCard
    networks: list[RegressionNetwork]
    kernel: Kernel | None
    measured: pd.DataFrame | None
    """The training wells, where there is a kernel."""

    @property
    def device(self) -> torch.device:
        return self.networks[0].head.weight.device

    @cached_property
    def seen(self) -> dict[str, list[str]]:
        """The reagents of each role and, if the wells are kept, the reactants. Commonest first."""
        if self.measured is None:
            return self.card.layout.roles
        return {name: self.measured[name].value_counts().index.tolist() for name in REACTANTS} | self.card.layout.roles

    def predict(self, wells: Wells) -> Prediction:
        card, frame = self.card, wells.laid_out(self.card.layout)
        is_new = {name: _is_new(frame[name], known) for name, known in self.seen.items()}
        for name, span in card.layout.numbers.items():
            is_new[name] = ~frame[name].between(span.low, span.high).to_numpy()
        # A general model has met enough reagents to read a new one itself.
        rows = with_stand_ins(frame.assign(graph=wells.frame[GRAPH]), card.layout.roles if card.factors else {}, is_new)
        asked = rows.drop(columns=[WELL, SHARE])
        places = asked.groupby(list(asked), sort=False).ngroup().to_numpy()
        outputs = self._network_mean(Wells(wells.graphs, asked.drop_duplicates()))[places]
        networks = card.bounded(np.bincount(rows[WELL], rows[SHARE] * outputs, len(wells)).astype(float))
        partner = self.partner_values(wells)
        value = card.blended(networks, partner)
        if card.factors:
            # The shares were fitted on known molecules. On new ones, the two models did equally well.
            value = np.where(np.any(list(is_new.values()), axis=0), (networks + partner) / 2, value)
        below, above = offsets(card.intervals, value, is_new)
        return Prediction(value, card.bounded(value - below), card.bounded(value + above), networks, partner)

    def _network_mean(self, wells: Wells) -> Values:
        tensors, rows = WellTensors(wells, self.card.layout), np.arange(len(wells))
        return np.asarray(np.mean([network_values(self.card, each, tensors, rows) for each in self.networks], axis=0))

    @torch.inference_mode()
    def partner_values(self, wells: Wells) -> Values:
        card = self.card
        if self.kernel is None or self.measured is None:
            return (
                _precedents_vote(wells, card.target.mean)
                if card.task == "yield"
                else np.full(len(wells), card.target.mean)
            )
        frame, weights = wells.laid_out(card.layout), torch.tensor(self.measured[WEIGHT].to_numpy())
        chunks = (frame.iloc[first : first + _WELLS_PER_CHUNK] for first in range(0, len(frame), _WELLS_PER_CHUNK))
        parts = [self.kernel(factors_of(chunk, self.measured[card.factors])).double() @ weights for chunk in chunks]
        return card.unwarped(torch.cat(parts).numpy())


@torch.inference_mode()
def network_values(
    card: RegressionCard, network: RegressionNetwork, tensors: WellTensors, rows: NDArray[np.int64]
) -> Values:
    outputs = np.zeros(len(rows))
    for places in similar_sized(tensors.sizes[rows]):
        outputs[places] = network(tensors.batch(rows[places], network.head.weight.device))[0].cpu().numpy()
    return 100 / (1 + np.exp(-outputs)) if card.task == "yield" else card.target.mean + card.target.spread * outputs


def save_estimator(model: Estimator, folder: Path) -> None:
    save_weights(nn.ModuleList(model.networks), folder / WEIGHTS)
    if model.kernel is not None and model.measured is not None:
        save_weights(model.kernel, folder / KERNEL, torch.float32)
        save_bytes(model.measured.to_parquet(index=False, compression="zstd"), folder / WELLS)
    save_card(model.card, folder)


def load_estimator(folder: Path, device: torch.device) -> Estimator:
    with opened(folder, RegressionCard, WEIGHTS) as card:
        networks = [RegressionNetwork(card.config) for _ in range(card.networks)]
        load_weights(nn.ModuleList(networks), folder / WEIGHTS, device)
        if not card.factors:
            return Estimator(card, networks, None, None)
        measured = pd.read_parquet(BytesIO((folder / WELLS).read_bytes()))
        return Estimator(card, networks, load_weights(Kernel(len(card.factors)), folder / KERNEL), measured)


def _is_new(column: pd.Series, known: list[str]) -> NDArray[np.bool_]:
    substances = {smiles for cell in known for smiles in cell.split()} | set(known)
    is_new = {cell: not substances.issuperset(cell.split() or [""]) for cell in set(column)}
    return np.array([is_new[cell] for cell in column], bool)


def _precedents_vote(wells: Wells, prior: float) -> Values:
    """The yields of the nearest patent reactions, weighted by similarity and drawn towards the mean."""
    index, votes = shipped_precedents(), []
    reactions, places = np.unique(wells.frame[GRAPH], return_inverse=True)
    for near in index.search(fingerprints_of(wells.graphs.take(reactions))):
        yields = index.yields[near.rows]
        weights = np.exp(_SHARPNESS * near.similarity()) * ~np.isnan(yields)
        votes.append((weights @ np.nan_to_num(yields) + _PRIOR_WEIGHT * prior) / (weights.sum() + _PRIOR_WEIGHT))
    return np.array(votes)[places]
