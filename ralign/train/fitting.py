"""From wells to a calibrated model: networks, the Gaussian process, their shares and the intervals."""

import datetime
import math
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor
from torch.nn import functional

from ralign.chem.alignment import stable_hash
from ralign.chem.descriptors import CATEGORY
from ralign.chem.well import REACTANTS
from ralign.nn.config import NetworkConfig
from ralign.nn.estimator import WEIGHT, Estimator, load_estimator, network_values
from ralign.nn.fingerprints import GROUP_BITS, fingerprints_of
from ralign.nn.intervals import SEEN, UNMEASURED, Reach
from ralign.nn.kernel import MAX_WELLS
from ralign.nn.regression import RegressionNetwork
from ralign.nn.regression_card import (
    HELD_OUT,
    MEAN,
    NEW_SUBSTRATES,
    PARTNER,
    Errors,
    Layout,
    RegressionCard,
    Scores,
    Span,
    Values,
)
from ralign.nn.wells import GRAPH, REACTION, VALUE, Wells, WellTensors
from ralign.paths import PRETRAINED
from ralign.progress import Progress
from ralign.train.loop import Loop
from ralign.train.masking import pretrain_gin
from ralign.train.process import Process, fit_process
from ralign.train.schedule import Schedule

PLATE_NETWORK = NetworkConfig(width=64, encoder_layers=3, decoder_layers=2, heads=4, edge_width=16)

_STEPS, _MOST_PASSES = 1_000, 40
_SMALL_TABLE = 300
_PARITY_POINTS = 600
_SHARE_PRIOR = 0.2  # how far the two shares are expected to lie from a half each
_LEAST_VALUES = 3
_MOST_LISTED = 500


class Recipe(BaseModel):
    """How a yield or selectivity model is trained. What is None follows from the size of the table."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    start: Literal["patents", "masking", "scratch"] = "patents"
    """The general yield model's reaction encoder; a reagent encoder pretrained by masking; or nothing."""
    config: NetworkConfig = PLATE_NETWORK
    networks: int | None = Field(None, ge=1, le=10)
    passes: int | None = Field(None, ge=1)
    batch_size: int | None = Field(None, ge=1)
    learning_rate: float = Field(3e-3, gt=0)
    seed: int = Field(0, ge=0)
    check_substrates: bool = True
    """Train one more network without a quarter of the substrates, only to report the error on them."""

    def schedule(self, rows: int) -> Schedule:
        batch_size = self.batch_size or (min(64, max(rows // 4, 8)) if rows <= MAX_WELLS else 256)
        passes = self.passes or min(max(round(_STEPS / math.ceil(rows / batch_size)), 3), _MOST_PASSES)
        return Schedule(passes=passes, batch_size=batch_size, learning_rate=self.learning_rate, seed=self.seed)


def fit_estimator(
    wells: Wells,
    is_val: NDArray[np.bool_],
    task: Literal["yield", "selectivity"],
    recipe: Recipe,
    work: Path,
    device: torch.device,
    progress: Progress,
) -> Estimator:
    """Without val rows, each network leaves out another tenth of the rows, or of a small table a fifth."""
    training, values = wells.where(~is_val), wells.frame[VALUE].to_numpy()
    card = _new_card(training, task, recipe)
    tensors, shuffled = WellTensors(wells, card.layout), np.random.default_rng(recipe.seed).permutation(len(wells))
    folds = np.array_split(shuffled, 5 if len(wells) <= _SMALL_TABLE else 10)
    left_out = [np.flatnonzero(is_val) if is_val.any() else folds[n % len(folds)] for n in range(card.networks)]
    substrates = _some_substrates(training, recipe.seed) if recipe.check_substrates and card.factors else None
    if substrates is not None:
        left_out.append(np.union1d(np.flatnonzero(~is_val)[substrates], np.flatnonzero(is_val)))
    networks, minutes = [], 0.0
    for number, held in enumerate(left_out):
        torch.manual_seed(recipe.seed + number)
        network = _starting_network(card, training, recipe, work, device, progress)
        schedule = recipe.schedule(len(training)).model_copy(update={"seed": recipe.seed + number})
        identity = stable_hash((recipe, card.layout, card.target, len(wells)))
        loop = Loop(network, schedule, work / f"network-{number}.pt", str(identity))
        rows = np.setdiff1d(np.arange(len(wells)), held)
        _fit_network(loop, card, tensors, rows, values, _share_of(progress, number, len(left_out)))
        networks.append(network.half().float())  # as it will be stored
        minutes += loop.seconds / 60
    card.training |= {"minutes": round(minutes, 1), "device": device.type}
    networks, checker = networks[: card.networks], networks[-1]
    sums, counts = np.zeros(len(wells)), np.zeros(len(wells))
    for network, held in zip(networks, left_out, strict=False):
        sums[held] += network_values(card, network, tensors, held)
        counts[held] += 1

    process, model = None, Estimator(card, networks, None, None)
    if card.factors:
        progress("Fitting the Gaussian process", 0, 1)
        measured = training.laid_out(card.layout)
        process = fit_process(measured[card.factors], torch.from_numpy(card.warped(values[~is_val])).float())
        measured[[REACTION, VALUE]], measured[WEIGHT] = (
            training.frame[[REACTION, VALUE]],
            process.weights.double().numpy(),
        )
        model = Estimator(card, networks, process.kernel, measured.reset_index(drop=True))
    is_held = counts > 0
    if process is None or is_val.any():
        partner = model.partner_values(wells.where(is_held))
    else:
        partner = card.unwarped(process.left_out().double().numpy())[is_held]
    _calibrate(card, sums[is_held] / counts[is_held], partner, values[is_held])
    if process is not None:
        _calibrate_for_the_unseen(card, process, values[~is_val])
        if substrates is not None:
            rows = np.flatnonzero(~is_val)[substrates]
            alone = network_values(card, checker, tensors, rows)
            partner = card.unwarped(process.without(torch.from_numpy(substrates)).double().numpy())
            others = np.delete(values[~is_val], substrates).mean()
            card.evaluations[NEW_SUBSTRATES] = Scores.of((alone + partner) / 2, alone, partner, others, values[rows])
    return model


def _some_substrates(training: Wells, seed: int) -> NDArray[np.int64] | None:
    """The wells of a quarter of the more varied kind of reactant; None if there are too few."""
    codes = max((pd.factorize(training.frame[name])[0] for name in REACTANTS), key=np.max)
    held = np.random.default_rng(seed).permutation(codes.max() + 1)[: max((codes.max() + 1) // 4, 1)]
    rows = np.flatnonzero(np.isin(codes, held))
    return rows if codes.max() + 1 >= _LEAST_VALUES and len(rows) >= _LEAST_VALUES else None


def _share_of(progress: Progress, number: int, networks: int) -> Progress:
    """One bar for all the networks."""
    return lambda task, done, total: progress(
        task.replace(":", f": network {number + 1},"), number * total + done, networks * total
    )


def _new_card(training: Wells, task: Literal["yield", "selectivity"], recipe: Recipe) -> RegressionCard:
    numbers = training.frame.drop(columns=VALUE).select_dtypes(float).dropna(axis=1, how="all")
    cells, is_plate = training.reagents(), len(training) <= MAX_WELLS
    # A general model lists its commonest single substances, since their combinations are countless.
    options = {role: column if is_plate else column.str.split(" ").explode() for role, column in cells.items()}
    layout = Layout(
        roles={
            role: column.value_counts().index[: MAX_WELLS if is_plate else _MOST_LISTED].tolist()
            for role, column in options.items()
        },
        numbers={name: Span.of(column.dropna().to_numpy()) for name, column in numbers.items()},
    )
    columns = training.laid_out(layout)
    reactions = training.frame[GRAPH].unique()
    keys = fingerprints_of(training.graphs.take(reactions)).transformation.tolist() if is_plate else []
    return RegressionCard(
        task=task,
        title=task,
        date=datetime.date.today(),
        data={"trained on": len(training)},
        config=recipe.config,
        training=recipe.schedule(len(training)).model_dump() | {"start": recipe.start},
        target_name=task,
        target=Span.of(training.frame[VALUE].to_numpy()),
        layout=layout,
        transformations=sorted({key >> GROUP_BITS for key in keys}),
        factors=([name for name in columns if columns[name].nunique() > 1] or [REACTANTS[0]]) if is_plate else [],
        networks=recipe.networks or (5 if len(training) <= _SMALL_TABLE else 3 if is_plate else 1),
    )


def _starting_network(
    card: RegressionCard, training: Wells, recipe: Recipe, work: Path, device: torch.device, progress: Progress
) -> RegressionNetwork:
    network = RegressionNetwork(recipe.config).to(device)
    if recipe.start == "masking":
        cells = set(training.laid_out(card.layout)[list(card.layout.roles)].to_numpy().ravel())
        reagents = {smiles for cell in cells for smiles in cell.split()}
        molecules = {smiles for text in set(training.frame[REACTION]) for smiles in text.replace(">>", ".").split(".")}
        known = sorted(smiles for smiles in reagents if not smiles.startswith(CATEGORY))
        card.training["atom masking"] = pretrain_gin(network.conditions.gin, known, list(molecules), work, progress)
    elif recipe.start == "patents":
        # The adapters and the condition encoder start afresh: taking them over did worse on val rows.
        own, general = network.encoder.state_dict(), load_estimator(PRETRAINED / "general_yield", device).networks[0]
        trained = general.encoder.state_dict().items()
        network.encoder.load_state_dict(own | {n: w for n, w in trained if n in own and w.shape == own[n].shape})
    return network


def _fit_network(
    loop: Loop,
    card: RegressionCard,
    tensors: WellTensors,
    rows: NDArray[np.int64],
    values: Values,
    progress: Progress,
) -> None:
    is_yield = card.task == "yield"
    targets = torch.from_numpy(values / 100 if is_yield else card.warped(values)).float().to(loop.device)
    loss = functional.binary_cross_entropy_with_logits if is_yield else functional.mse_loss

    def loss_of(members: NDArray[np.int64]) -> Tensor:
        return loss(loop.network(tensors.batch(rows[members], loop.device))[0], targets[rows[members]])

    # On a plate, size tells the substrate, and a batch of one substrate would be a poor sample.
    sizes = np.zeros(len(rows), int) if card.factors else tensors.sizes[rows]
    list(loop.passes(sizes, loss_of, progress))


def _calibrate(card: RegressionCard, networks: Values, partner: Values, measured: Values) -> None:
    mean = card.target.mean
    inputs, wanted = np.stack([networks, partner], axis=1) - mean, measured - mean
    prior = max(np.mean((wanted - inputs.mean(axis=1)) ** 2), 1e-9) / _SHARE_PRIOR**2
    first, second = np.linalg.solve(inputs.T @ inputs + prior * np.eye(2), inputs.T @ wanted + prior / 2).clip(0, 1)
    card.shares = (round(float(first), 3), round(float(second), 3))
    blend = card.blended(networks, partner)
    card.intervals[SEEN] = Reach.of(blend, measured)
    # With nothing to go by, a prediction is no better than another well's value. A general model has met all kinds.
    card.intervals[UNMEASURED] = Reach.of(blend, np.roll(measured, 1) if card.factors else measured)
    card.evaluations[HELD_OUT] = Scores.of(blend, networks, partner, mean, measured)
    card.parity = [
        (y, p) for y, p in np.stack([measured, blend], 1).round(2)[:: len(blend) // _PARITY_POINTS + 1].tolist()
    ]


def _calibrate_for_the_unseen(card: RegressionCard, process: Process, measured: Values) -> None:
    for place, name in enumerate(card.factors):
        if len(process.factors[place].left_numbers) >= _LEAST_VALUES and name not in card.layout.numbers:
            predicted = card.unwarped(process.left_out(place).double().numpy())
            card.intervals[name] = Reach.of(predicted, measured)
            methods = {PARTNER: predicted, MEAN: np.full(len(measured), card.target.mean)}
            errors = {method: Errors.of(values, measured) for method, values in methods.items()}
            card.evaluations[f"new {name}"] = Scores(rows=len(measured), methods=errors)
