"""Training a conditions model from a table of recorded reactions."""

import datetime
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from ralign.chem.alignment import stable_hash
from ralign.chem.reagents import in_reading_order
from ralign.chem.tables import read_table
from ralign.errors import TableError
from ralign.nn.blend import Blend
from ralign.nn.card import Card
from ralign.nn.conditions import ConditionsNetwork
from ralign.nn.config import NetworkConfig
from ralign.nn.device import choose_device
from ralign.nn.folder import ConditionsModel, current_substances, load_model, save_model
from ralign.progress import Progress, silent
from ralign.train.condition_scores import calibrate
from ralign.train.dataset import Dataset, dataset_of, index_of, is_learnable, numbered, training_and_validation
from ralign.train.loop import Loop, work_folder
from ralign.train.metrics import RANKS
from ralign.train.records import read_records
from ralign.train.schedule import Schedule
from ralign.train.sequences import sequence_passes

_LIMITS = [
    "A probability is how often the training records chose exactly this set, not the chance that the reaction works.",
    "Only substances seen in training can be suggested. Amounts, temperature and order of addition are not modelled.",
    "Labels were cleaned of work-up agents by model-labelled rules, which miss some and remove some real reagents.",
]


def train_conditions(
    table: str | Path,
    output: str | Path,
    *,
    config: NetworkConfig | None = None,
    schedule: Schedule | None = None,
    split: str | None = None,
    column: str | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> Card:
    """Train on the `train` rows, and calibrate and save after each pass. The same call resumes a stopped run."""
    table, output, config, schedule = Path(table), Path(output), config or NetworkConfig(), schedule or Schedule()
    work = work_folder(output)
    target = choose_device(device)
    training, validation = training_and_validation(
        dataset_of(read_records(read_table(table), split, column), progress, work)
    )
    learnable = np.flatnonzero(training.rows["label"].map(is_learnable))
    if not len(learnable):
        raise TableError("No training row has both a readable reaction and library agents, in a column named agents.")
    card = _new_card(table, training, learnable, config, schedule)
    torch.manual_seed(schedule.seed)
    network = ConditionsNetwork(config, len(card.substances)).to(target)
    identity = stable_hash((config, schedule, len(learnable), card.substances))
    loop = Loop(network, schedule, work / "checkpoint.pt", str(identity))

    tokens = {substance: token for token, substance in enumerate(current_substances(card.substances))}
    model = ConditionsModel(card, network, index_of(training, numbered(training, tokens)), Blend())
    labels = [sorted(tokens[substance] for substance in label) for label in training.rows["label"].iloc[learnable]]
    for number in sequence_passes(loop, network, training.graphs.take(learnable), labels, progress):
        card.training |= loop.summary(number)
        calibrate(model, validation, progress)
        save_model(model, output)
    shutil.rmtree(work)
    return card


def rebuild_precedents(
    folder: str | Path,
    table: str | Path,
    *,
    split: str | None = None,
    column: str | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> Card:
    """Replace a model's precedents by the table's `train` rows, and calibrate it again. The weights stay."""
    model = load_model(Path(folder), choose_device(device))
    training, validation = training_and_validation(
        dataset_of(read_records(read_table(Path(table)), split, column), progress)
    )
    if not training.rows["label"].map(is_learnable).any() or not validation.rows["label"].map(is_learnable).any():
        raise TableError("The table needs train rows and val rows with library agents. The model is unchanged.")
    model = replace(model, precedents=index_of(training, numbered(training, model.tokens)))
    model.card.data["precedents from"] = Path(table).name
    calibrate(model, validation, progress)
    save_model(model, Path(folder))
    return model.card


def _new_card(
    table: Path, training: Dataset, learnable: NDArray[np.int64], config: NetworkConfig, schedule: Schedule
) -> Card:
    used, recorded = training.rows.iloc[learnable], training.rows[~training.rows["is_copy"]]
    popular = Counter(used["label"][~used["is_copy"]]).most_common(max(RANKS))
    counts = Counter(substance for label in used["label"] for substance in label)
    return Card(
        date=datetime.date.today(),
        data={
            "table": table.name,
            "training rows": len(recorded) + len(training.refused),
            "refused as reactions": len(training.refused),
            "with an agent outside the library": int(recorded["label"].isna().sum()),
            "trained on": int((~used["is_copy"]).sum()),
            "copies with the reagent not drawn": int(used["is_copy"].sum()),
        },
        config=config,
        training=schedule.model_dump(),
        limits=_LIMITS,
        popular_sets=[[substance.name for substance in in_reading_order(label)] for label, _ in popular],
        # Rarest first: the decoder then commits to the telling reagent, and fits base and solvent to it.
        substances=[(s.name, s.smiles, s.role) for s in sorted(counts, key=lambda s: (counts[s], s.name))],
    )
