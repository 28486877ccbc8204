"""Any model scored on a table's rows, beside its baselines."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ralign.chem.tables import read_table
from ralign.errors import TableError
from ralign.nn.any_model import load_any
from ralign.nn.card import Evaluation
from ralign.nn.device import choose_device
from ralign.nn.estimator import Estimator
from ralign.nn.folder import GenerationModel
from ralign.nn.ranking import gather
from ralign.nn.regression_card import Scores
from ralign.nn.storage import save_card
from ralign.paths import model_folder
from ralign.progress import Progress, silent
from ralign.train import condition_scores, generation_scores, regression_scores
from ralign.train.dataset import dataset_of
from ralign.train.records import read_records, splits_of


def evaluate(
    folder: str | Path,
    table: str | Path,
    *,
    split: str | None = None,
    rows: str = "test",
    column: str | None = None,
    target: str | None = None,
    record: bool = False,
    device: str | None = None,
    progress: Progress = silent,
) -> Evaluation | Scores:
    """Score the rows that the split column marks as `rows`, or all if there is none. `record` writes the card."""
    folder, cells = model_folder(folder), read_table(Path(table))
    model = load_any(folder, choose_device(device))
    rows, chosen = _chosen(splits_of(cells, split), rows)
    result: Evaluation | Scores
    if isinstance(model, Estimator):
        result = regression_scores.score(model, cells, chosen, column, target, progress)
        model.card.evaluations[rows] = result
    else:
        records = read_records(cells, split, column).iloc[chosen]
        if isinstance(model, GenerationModel):
            dataset = generation_scores.recorded(dataset_of(records, progress, None, generation_scores.raw_label))
        else:
            dataset = condition_scores.with_agents(dataset_of(records, progress))
        if not len(dataset.rows):
            raise TableError("No row has both a readable reaction and agents. Give them in a column named agents.")
        if isinstance(model, GenerationModel):
            result = generation_scores.score(model, dataset, progress)
        else:
            result = condition_scores.score(model, dataset, gather(model, dataset.graphs, progress=progress))
        model.card.evaluations[rows] = result
    if record:
        save_card(model.card, folder)
    return result


def _chosen(splits: list[str], wanted: str) -> tuple[str, NDArray[np.int64]]:
    marks = sorted(set(splits))
    if not any(marks):
        return wanted, np.arange(len(splits))
    wanted = "val" if marks == ["val"] else wanted
    if wanted not in marks:
        raise TableError(f'No row is marked "{wanted}". Choose one of {", ".join(marks)} with --rows.')
    return wanted, np.flatnonzero(np.array(splits) == wanted)
