"""Conditions for every row of a table. Each row comes back, in order, with an answer or a reason."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from ralign.chem.parser import parse_reaction
from ralign.chem.tables import column_key, read_table, write_table
from ralign.chem.understanding import MappedReaction, understand
from ralign.errors import RAlignError, ReactionError, TableError
from ralign.parallel import in_parallel
from ralign.predict.answer import Answer, rounded
from ralign.predict.constraints import Constraints, Stock
from ralign.progress import Progress, silent

_CHUNK = 200
_ROWS_PER_WORKER = 300
_MOST_WORKERS = 8  # each holds its own copy of the model, about 0.9 GB
_PER_RANK = ("conditions", "smiles", "probability", "flags")


@dataclass
class BatchSummary:
    rows: int
    errors: int = 0


def suggest_for_table(
    source: str | Path,
    output: str | Path,
    top: int = 3,
    *,
    column: str | None = None,
    fix: str | Iterable[str] = (),
    ban: str | Iterable[str] = (),
    stock: str | Path | Stock | None = None,
    green: bool = False,
    model: str | Path | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> BatchSummary:
    """Write the table's own columns, then `status`, `message` and the columns of each rank."""
    source, output = Path(source), Path(output)
    table = read_table(source)
    inputs = [source, Path(stock)] if isinstance(stock, str | Path) else [source]
    constraints = Constraints.of(fix, ban, stock, green)
    if output.exists() and any(map(output.samefile, inputs)):
        raise TableError("The output would overwrite an input file. Choose another name for it.")
    reactions = table.column(table.reaction_column(column))
    ours = ["status", "message", *(f"{name}_{rank}" for rank in range(1, top + 1) for name in _PER_RANK)]
    summary = BatchSummary(len(reactions))

    def rows() -> Iterator[list[str]]:
        work = partial(
            _answer_chunk, top=top, constraints=constraints, model=model and Path(model).resolve(), device=device
        )
        chunks = (reactions[start : start + _CHUNK] for start in range(0, len(reactions), _CHUNK))
        answers = chain.from_iterable(in_parallel(work, chunks, min(len(reactions) // _ROWS_PER_WORKER, _MOST_WORKERS)))
        for done, (row, cells) in enumerate(zip(table.rows, answers, strict=True), 1):
            summary.errors += cells[0] == "error"
            progress("Suggesting conditions", done, len(reactions))
            yield row + cells + [""] * (len(ours) - len(cells))

    write_table(output, table.header + _apart_from(ours, table.header), rows())
    return summary


def _answer_chunk(
    reactions: list[str], top: int, constraints: Constraints, model: str | Path | None, device: str | None
) -> list[list[str]]:
    from ralign.predict.conditions import advisor  # loads torch, which only the workers need

    read = list(map(_understood, reactions))
    valid = [each for each in read if isinstance(each, MappedReaction)]
    answers = iter(advisor(model, device).answers(valid, top, constraints, precedents=0))
    return [_cells(next(answers) if isinstance(each, MappedReaction) else each) for each in read]


def _understood(text: str) -> MappedReaction | ReactionError:
    try:
        return understand(parse_reaction(text))
    except ReactionError as error:
        return error


def _cells(result: Answer | RAlignError) -> list[str]:
    if isinstance(result, RAlignError):
        return ["error", str(result)]
    cells = ["ok", " ".join(filter(None, [result.warning, *result.notes]))]
    for each in result.suggestions:
        cells += [each.names, each.smiles, str(rounded(each.probability)), " ".join(f.message for f in each.flags)]
    return cells


def _apart_from(ours: list[str], theirs: list[str]) -> list[str]:
    taken = set(map(column_key, theirs))
    names = []
    for name in ours:
        while column_key(name) in taken:
            name = f"ralign_{name}"
        names.append(name)
    return names
