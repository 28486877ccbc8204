"""A yield or selectivity model's prediction for every row of a table."""

from collections.abc import Sequence
from pathlib import Path

from ralign.chem.plate import Columns, columns_for
from ralign.chem.table_output import apart_from, check_output, write_table
from ralign.chem.tables import read_table
from ralign.nn.domain import outside_domain
from ralign.nn.estimator import Estimator
from ralign.nn.well_table import wells_of
from ralign.predict.batch import BatchSummary
from ralign.predict.models import estimates, estimator
from ralign.predict.yields import domain_warnings, mean_notes
from ralign.progress import Progress, silent

TITLES = ("prediction", "low", "high", "in_domain", "status", "message")


def predict_table(
    model: str | Path,
    source: str | Path,
    output: str | Path,
    *,
    column: str | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> BatchSummary:
    """Write the table's own columns, then TITLES. `low` and `high` bound the 90% interval."""
    chosen, table = estimator(model, device), read_table(Path(source))
    check_output(Path(output), len(table.rows), Path(source))
    layout = chosen.card.layout
    cells = predicted_cells(
        chosen, table.rows, columns_for(table, layout.roles, layout.numbers, column, layout.structures), progress
    )
    rows = (row + more for row, more in zip(table.rows, cells, strict=True))
    write_table(Path(output), table.header + apart_from(TITLES, table.header), rows)
    return BatchSummary(len(cells), sum(each[4] == "error" for each in cells))


def predicted_cells(
    model: Estimator, rows: Sequence[Sequence[str]], columns: Columns, progress: Progress = silent
) -> list[list[str]]:
    wells, faults = wells_of(rows, columns, model.card.layout.roles, progress)
    cells = {row: ["", "", "", "", "error", reason] for row, reason in faults.items()}
    if len(wells):
        spans = model.card.layout.numbers
        unset = wells.frame.reindex(columns=[name for name in spans if spans[name].spread]).isna().to_dict("index")
        for row, each, reasons in zip(
            wells.frame.index, estimates(model, wells), outside_domain(model, wells), strict=True
        ):
            filled = mean_notes(model, [name for name, is_unset in unset[row].items() if is_unset])
            message = " ".join([*domain_warnings(model, reasons), *filled])
            cells[row] = [*each.cells(), "no" if reasons else "yes", "ok", message]
    return [cells[row] for row in range(len(rows))]
