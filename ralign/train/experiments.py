"""The rows of a results table as wells with their measured values."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from ralign.chem.measurements import read_values, read_yields
from ralign.chem.plate import Columns
from ralign.chem.tables import Table
from ralign.errors import TableError
from ralign.nn.well_table import wells_of
from ralign.nn.wells import VALUE, Wells
from ralign.progress import Progress


def measured_wells(
    table: Table,
    rows: NDArray[np.int64],
    columns: Columns,
    target: int,
    task: str,
    options: Mapping[str, Collection[str]],
    progress: Progress,
) -> tuple[Wells, dict[int, str]]:
    """The wells of these rows, indexed by row, and the reason why each other one is left out."""
    values = (read_yields if task == "yield" else read_values)(table.column(target))
    faults = {row: str(values[row]) for row in rows.tolist() if isinstance(values[row], TableError)}
    measured = [row for row in rows.tolist() if row not in faults]
    wells, reasons = wells_of([table.rows[row] for row in measured], columns, options, progress)
    wells.frame.index = np.array(measured, int)[wells.frame.index.to_numpy(int)]
    wells.frame[VALUE] = np.array([values[row] for row in wells.frame.index], float)
    return wells, faults | {measured[place]: reason for place, reason in reasons.items()}
