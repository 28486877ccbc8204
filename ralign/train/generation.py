"""Training the SMILES decoder on a table's raw agents (paper, section 5.1)."""

import datetime
import shutil
from collections import Counter
from pathlib import Path

import torch

from ralign.chem.agent_order import in_papers_order
from ralign.chem.alignment import stable_hash
from ralign.chem.tables import read_table
from ralign.errors import TableError
from ralign.nn.blend import Blend
from ralign.nn.card import GenerationCard
from ralign.nn.config import NetworkConfig
from ralign.nn.device import choose_device
from ralign.nn.folder import GenerationModel, save_model
from ralign.nn.sequence import SequenceNetwork
from ralign.nn.spelling import MAX_PIECES, Speller, learn_pieces
from ralign.progress import Progress, silent
from ralign.train.dataset import dataset_of, index_of, is_learnable, numbered, training_and_validation
from ralign.train.generation_scores import calibrate, raw_label
from ralign.train.loop import Loop, work_folder
from ralign.train.metrics import RANKS
from ralign.train.records import read_records
from ralign.train.schedule import Schedule
from ralign.train.sequences import sequence_passes

_JOINS = 200
_LIMITS = [
    "It imitates raw patent records, so its sets can hold work-up agents, or lack the catalyst or base.",
    "A probability is how often the training records listed exactly this set, not the chance that the reaction works.",
]


def train_generation(
    table: str | Path,
    output: str | Path,
    *,
    config: NetworkConfig | None = None,
    schedule: Schedule | None = None,
    split: str | None = None,
    column: str | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> GenerationCard:
    """Train from scratch on the `train` rows. The same call resumes a stopped run."""
    table, output, config, schedule = Path(table), Path(output), config or NetworkConfig(), schedule or Schedule()
    work, target = work_folder(output), choose_device(device)
    records = read_records(read_table(table), split, column)
    training, validation = training_and_validation(dataset_of(records, progress, work, raw_label))
    labels = [label for label in training.rows["label"] if is_learnable(label)]
    counts = Counter(smiles for label in labels for smiles in label)
    if not counts:
        raise TableError("No training row has both a readable reaction and agents, in a column named agents.")
    pieces = learn_pieces(counts, _JOINS)
    spellings = dict(zip(set(labels), map(Speller(pieces).spell, set(labels)), strict=True))
    spellings = {label: tokens for label, tokens in spellings.items() if len(tokens) <= MAX_PIECES}
    training.rows["label"] = training.rows["label"].map(lambda label: label if label in spellings else None)
    learnable = training.where(training.rows["label"].notna())
    recorded = learnable.rows["label"][~learnable.rows["is_copy"]]
    card = GenerationCard(
        date=datetime.date.today(),
        data={
            "table": table.name,
            "trained on": len(recorded),
            "copies with the reagent not drawn": len(learnable.rows) - len(recorded),
        },
        config=config,
        training=schedule.model_dump(),
        limits=_LIMITS,
        popular_sets=[in_papers_order(label) for label, _ in Counter(recorded).most_common(max(RANKS))],
        pieces=pieces,
        molecules=sorted(counts, key=lambda smiles: (-counts[smiles], smiles)),
    )
    torch.manual_seed(schedule.seed)
    network = SequenceNetwork(config, len(pieces), MAX_PIECES).to(target)
    loop = Loop(network, schedule, work / "checkpoint.pt", str(stable_hash((config, schedule, len(recorded), pieces))))
    sequences = [spellings[label] for label in learnable.rows["label"]]
    for number in sequence_passes(loop, network, learnable.graphs, sequences, progress):
        card.training |= loop.summary(number)

    numbers = {smiles: number for number, smiles in enumerate(card.molecules)}
    model = GenerationModel(card, network, index_of(training, numbered(training, numbers)), Blend())
    calibrate(model, validation, progress)
    save_model(model, output)
    shutil.rmtree(work)
    return card
