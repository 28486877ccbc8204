"""An answer for every row of a table. Each row comes back, in order, with an answer or a reason."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from ralign.chem.parser import parse_reaction
from ralign.chem.plate import guess_columns
from ralign.chem.reaction_files import REACTION_SUFFIXES
from ralign.chem.table_output import apart_from, check_output, write_table
from ralign.chem.tables import TableFile, open_table
from ralign.errors import ConstraintError, ReactionError
from ralign.parallel import cores
from ralign.paths import PRETRAINED, model_folder
from ralign.predict.batch_tasks import ConditionsTask, OutcomeTask
from ralign.predict.constraints import Constraints, Stock
from ralign.predict.cover import Cover, Recipe
from ralign.predict.journal import Journal
from ralign.predict.runner import answered
from ralign.progress import Progress, silent
from ralign.store import COLLECTIONS

TASKS = ("conditions", "yield", "selectivity")
NOT_RUN = "The job was cancelled before this row."

_MOST_ROWS_PER_CHUNK = {"conditions": 300, "yield": 100, "selectivity": 25}
_ANSWERING = "Answering rows"


@dataclass
class BatchSummary:
    rows: int
    errors: int = 0
    cover: list[Recipe] = field(default_factory=list, repr=False)
    """For conditions: the few recipes that together are among the suggestions for the most rows."""


def suggest_for_table(
    source: str | Path,
    output: str | Path,
    top: int = 3,
    *,
    task: str = "conditions",
    column: str | None = None,
    fix: str | Iterable[str] = (),
    ban: str | Iterable[str] = (),
    stock: str | Path | Stock | None = None,
    green: bool = False,
    lab: bool = True,
    model: str | Path | None = None,
    device: str | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> BatchSummary:
    """Write the table's own columns, then `status`, `message` and the task's. The same call resumes a stopped run."""
    table = open_table(Path(source))
    constraints = Constraints.of(fix, ban, stock, green, lab and not scheduler)
    check_output(Path(output), table.count, table.path, *([Path(stock)] if isinstance(stock, str | Path) else []))
    batch = Batch(table, Path(output), task, top, column, constraints, model, device)
    batch.run(progress, scheduler)
    return batch.finish()


class Batch:
    def __init__(
        self,
        table: TableFile,
        output: Path,
        task: str,
        top: int,
        column: str | None,
        constraints: Constraints,
        model: str | Path | None = None,
        device: str | None = None,
    ) -> None:
        if task not in TASKS:
            raise ConstraintError(f"Choose a task among {', '.join(TASKS)}.")
        self.table, self.output, self.task = table, output, task
        self.reaction, folder = table.head.reaction_columns(column), model_folder(model) if model else None
        self.work: ConditionsTask | OutcomeTask
        if task == "conditions":
            self.work = ConditionsTask(top, constraints, folder or PRETRAINED / "conditions", device)
        else:
            self.work = OutcomeTask(task, guess_columns(table.head, column), constraints, folder, device)
        self._journal = Journal(output, self._identity(top, constraints))

    @property
    def header(self) -> list[str]:
        return self.table.head.header + apart_from(self.work.titles, self.table.head.header)

    def run(self, progress: Progress, scheduler: str | None = None) -> None:
        done, most = self._journal.rows, _MOST_ROWS_PER_CHUNK[self.task]
        left = self.table.count - done
        workers = min(cores(), left // most + 1)
        rows: Iterator[Any] = islice(self.table.rows(), done, None)
        rows = map(self.reaction.text, rows) if self.task == "conditions" else rows
        chunks = (list(islice(rows, size)) for size in _chunk_sizes(left, most, workers))
        try:
            progress(_ANSWERING, done, self.table.count)
            with closing(answered(self.work, chunks, workers, scheduler)) as results:
                for cells in results:
                    self._journal.add(cells)
                    progress(_ANSWERING, self._journal.rows, self.table.count)
        finally:
            if not self._journal.rows:
                self._journal.path.unlink()

    def rows(self) -> Iterator[list[str]]:
        """Under `header`. Those that were not reached say so."""
        answers = chain(self._journal if self._journal.rows else (), repeat(["error", NOT_RUN]))
        for row, cells in zip(self.table.rows(), answers, strict=False):
            yield self._readable(row) + cells + [""] * (len(self.work.titles) - len(cells))

    def finish(self) -> BatchSummary:
        """Write the output."""
        summary, cover, status = BatchSummary(self.table.count), Cover(), len(self.table.head.header)
        recipes = [i for i, title in enumerate(self.work.titles, status) if title.startswith("conditions_")]

        def counted(row: list[str]) -> list[str]:
            summary.errors += row[status] == "error"
            cover.add(filter(None, (row[i] for i in recipes)))
            return row

        write_table(self.output, self.header, map(counted, self.rows()))
        self._journal.path.unlink(missing_ok=True)
        summary.cover = cover.best()
        return summary

    def _readable(self, row: list[str]) -> list[str]:
        """A reaction from an RXN, RDF or ChemDraw file had no cell of its own, and gets SMILES."""
        if self.table.path.suffix.lower().removeprefix(".") not in REACTION_SUFFIXES:
            return row
        with suppress(ReactionError):
            return [str(parse_reaction(row[0])), *row[1:]]
        return row

    def _identity(self, top: int, constraints: Constraints) -> str:
        """Of all that the answers depend on."""
        with self.table.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        stock = constraints.stock.substances if constraints.stock else ()
        sets = [sorted(each.smiles for each in chosen) for chosen in (constraints.fixed, constraints.banned, stock)]
        cards = sorted((self.work.model or PRETRAINED).glob("**/card.json"))
        cards += [COLLECTIONS.folder(name) / "card.json" for name in constraints.collections]
        digest.update(repr((self.task, top, self.reaction, sets, constraints.green, version("ralign"))).encode())
        digest.update(b"".join(card.read_bytes() for card in cards))
        return digest.hexdigest()


def _chunk_sizes(rows: int, most: int, workers: int) -> Iterator[int]:
    """Smaller towards the end, so that the workers finish together."""
    while rows > 0:
        yield (size := min(max(rows // (2 * workers), most // 6), most))
        rows -= size
