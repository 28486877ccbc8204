"""Adding a table of a lab's reactions as a precedent collection."""

import datetime
from pathlib import Path

import numpy as np

from ralign.chem.agents import substance_for
from ralign.chem.plate import guess_columns, target_column
from ralign.chem.tables import faults_in_words, read_table
from ralign.errors import TableError
from ralign.nn.collection import CollectionCard
from ralign.nn.conditions import MAX_SUBSTANCES
from ralign.nn.fingerprints import fingerprints_of
from ralign.nn.neighbours import PRECEDENTS, Record, index_file, padded
from ralign.nn.storage import save_bytes, save_card
from ralign.nn.wells import GRAPH, REACTION, VALUE
from ralign.progress import Progress, silent
from ralign.store import COLLECTIONS
from ralign.train.experiments import measured_wells

MAX_SUBSTANCES_IN_ALL = 30_000


def add_collection(
    table: str | Path, name: str, *, target: str | None = None, column: str | None = None, progress: Progress = silent
) -> CollectionCard:
    """Store every row with a reaction and a result. A failure is a yield of 0, or n.r."""
    COLLECTIONS.check_free(name)
    cells = read_table(Path(table))
    place = target_column(cells, "yield", target)
    columns = guess_columns(cells, column, [place])
    wells, faults = measured_wells(cells, np.arange(len(cells.rows)), columns, place, "yield", {}, progress)
    agents = wells.agents()
    faults |= {
        row: f"It has over {MAX_SUBSTANCES} reagents." for row, each in agents.items() if len(each) > MAX_SUBSTANCES
    }
    wells = wells.where(~wells.frame.index.isin(faults))
    if not len(wells):
        raise TableError(f"No row has both a readable reaction and a yield. {faults_in_words(faults)}")
    roles = {smiles: role for row in wells.frame.index for smiles, role in agents[row].items()}
    if len(roles) > MAX_SUBSTANCES_IN_ALL:
        raise TableError(f"The table has over {MAX_SUBSTANCES_IN_ALL:,} different reagents. Split it.")
    tokens = {smiles: token for token, smiles in enumerate(roles)}
    sets = padded([tuple(tokens[smiles] for smiles in agents[row]) for row in wells.frame.index])
    records = [
        Record(text, round(value), None) for text, value in zip(wells.frame[REACTION], wells.frame[VALUE], strict=True)
    ]
    substances = [substance_for(smiles, role) for smiles, role in roles.items()]
    card = CollectionCard(
        date=datetime.date.today(),
        rows=len(wells),
        left_out=faults_in_words(faults),
        substances=[(each.name, each.smiles, each.role) for each in substances],
    )
    with COLLECTIONS.adding(name) as folder:
        prints = fingerprints_of(wells.graphs.take(wells.frame[GRAPH].to_numpy()))
        save_bytes(index_file(prints, sets, records), folder / PRECEDENTS)
        save_card(card, folder)
    return card
