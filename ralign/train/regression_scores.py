"""A yield or selectivity model scored on measured wells."""

import numpy as np
from numpy.typing import NDArray

from ralign.chem.plate import columns_for, target_column
from ralign.chem.tables import Table, faults_in_words
from ralign.errors import TableError
from ralign.nn.domain import outside_domain
from ralign.nn.estimator import Estimator
from ralign.nn.regression_card import Scores
from ralign.nn.wells import VALUE, Wells
from ralign.progress import Progress
from ralign.train.experiments import measured_wells


def score(
    model: Estimator, table: Table, rows: NDArray[np.int64], column: str | None, target: str | None, progress: Progress
) -> Scores:
    card, layout = model.card, model.card.layout
    target = target or (card.target_name if table.find(card.target_name) is not None else None)
    columns = columns_for(table, layout.roles, layout.numbers, column, layout.structures)
    place = target_column(table, card.task, target)
    wells, faults = measured_wells(table, rows, columns, place, card.task, layout.roles, progress)
    if not len(wells):
        raise TableError(f"No row has both a readable reaction and a result. {faults_in_words(faults)}")
    return scores_on(model, wells).model_copy(update={"unreadable": len(faults)})


def scores_on(model: Estimator, wells: Wells) -> Scores:
    predicted, measured = model.predict(wells), wells.frame[VALUE].to_numpy()
    scores = Scores.of(predicted.value, predicted.networks, predicted.partner, model.card.target.mean, measured)
    scores.coverage = round(100 * float(np.mean((predicted.low <= measured) & (measured <= predicted.high))), 1)
    scores.outside_domain = sum(map(bool, outside_domain(model, wells)))
    return scores
