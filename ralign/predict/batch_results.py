"""A finished batch as a frame to sort and filter, for the Batch page."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from ralign.chem.drawing import plain_reaction_svg
from ralign.chem.parser import parse_reaction
from ralign.chem.table_output import write_table
from ralign.chem.tables import Table
from ralign.errors import ReactionError
from ralign.predict.batch import Batch, BatchSummary
from ralign.predict.batch_tasks import LOW
from ralign.predict.report import svg_address
from ralign.progress import CancelledError, Progress

DRAWING = "drawn"
FILTERS = ("All", "Errors", "Low trust")
TEMPLATE = [
    ["id", "reaction"],
    ["1", "Brc1cccnc1.OB(O)c1ccccc1>>c1ccc(-c2cccnc2)cc1"],
    ["2", "CC(=O)O.NCc1ccccc1>>CC(=O)NCc1ccccc1"],
]

_PREVIEWED, _LONGEST_DRAWN = 3, 400
_NUMBERS = ("probability_", "prediction", "low", "high")


@dataclass(frozen=True)
class BatchResults:
    batch: Batch
    summary: BatchSummary
    cells: pd.DataFrame
    """As text, with the columns numbered."""

    @classmethod
    def of(cls, batch: Batch, progress: Progress) -> "BatchResults":
        """Run the batch. If it is cancelled, its finished rows are kept."""
        with suppress(CancelledError):
            batch.run(progress)
        cells = pd.DataFrame(batch.rows(), columns=range(len(batch.header)))
        return cls(batch, batch.finish(), cells)

    @property
    def titles(self) -> list[str]:
        """The header, with no title twice."""
        header = self.batch.header
        return [title if title and header.index(title) == i else f"{title} ({i + 1})" for i, title in enumerate(header)]

    def ours(self, title: str) -> pd.Series:
        column = self.cells[len(self.batch.table.head.header) + self.batch.work.titles.index(title)]
        return pd.to_numeric(column, errors="coerce") if title.startswith(_NUMBERS) else column

    def headline(self) -> tuple[str, pd.Series]:
        """The number that sums up each row."""
        if "prediction" in self.batch.work.titles:
            return "prediction", self.ours("prediction")
        return "probability of the first suggestion, %", 100 * self.ours("probability_1")

    def rows(self, shown: str, order: str | None, is_descending: bool) -> pd.Index:
        """Those that the filter lets through, sorted by a column: as numbers if most of it is."""
        is_shown = {"Errors": self.ours("status") == "error", "Low trust": self.ours("trust") == LOW}.get(shown)
        cells = self.cells if is_shown is None else self.cells[is_shown]
        if order is None:
            return cells.index[:: -1 if is_descending else 1]
        column = cells[self.titles.index(order)]
        numbers = pd.to_numeric(column, errors="coerce")
        keys = numbers if 2 * numbers.notna().sum() > (column != "").sum() else column
        return keys.sort_values(ascending=not is_descending, kind="stable").index

    def reaction(self, row: int) -> str:
        return self.batch.reaction.text(self.cells.loc[row].tolist())

    def page(self, rows: pd.Index) -> pd.DataFrame:
        """A drawing, the row's name and the main results come first. The recipes' SMILES are left out."""
        theirs, titles = len(self.batch.table.head.header), self.titles
        ours = [i for i, title in enumerate(self.batch.work.titles, theirs) if not title.startswith("smiles_")]
        own = sorted(range(theirs), key=lambda i: i in self.batch.reaction.places)
        order = [*own[:1] * (len(own) > 1), ours[0], *ours[2:5], ours[1], *ours[5:], *own[len(own) > 1 :]]
        frame = self.cells.loc[rows, order].set_axis([titles[i] for i in order], axis=1)
        frame.insert(0, DRAWING, [drawing_of(self.reaction(row)) for row in rows], allow_duplicates=True)
        return frame.set_axis(rows + 1)

    def download(self, suffix: str) -> bytes:
        path = self.batch.output.with_suffix(suffix)
        if not path.exists():
            write_table(path, self.batch.header, self.cells.to_numpy().tolist())
        return path.read_bytes()


def preview(batch_table: Table, column: str | None) -> pd.DataFrame:
    """The first rows as they are understood."""
    rows = []
    for text in batch_table.reactions(column)[:_PREVIEWED]:
        try:
            rows.append((drawing_of(text), str(parse_reaction(text))))
        except ReactionError as error:
            rows.append((None, str(error)))
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1), [DRAWING, "read as"])


@lru_cache(maxsize=512)
def drawing_of(text: str) -> str | None:
    try:
        reaction = parse_reaction(text)
    except ReactionError:
        return None
    return svg_address(plain_reaction_svg(reaction)) if len(str(reaction)) < _LONGEST_DRAWN else None
