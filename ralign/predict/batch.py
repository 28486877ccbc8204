"""Conditions for every row of a table. Each row comes back, in order, with an answer or a reason."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ralign.chem.parser import parse_reaction
from ralign.chem.tables import column_key, read_table, write_table
from ralign.chem.understanding import MappedReaction, understand
from ralign.errors import RAlignError, ReactionError, TableError
from ralign.predict.answer import Answer, rounded
from ralign.predict.conditions import advisor
from ralign.predict.constraints import Constraints, Stock
from ralign.progress import Progress, silent

_CHUNK = 256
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
    if output.exists() and output.samefile(source):
        raise TableError("The output would overwrite the input. Choose another name for it.")
    reactions = table.column(table.reaction_column(column))
    constraints, chemist = Constraints.of(fix, ban, stock, green), advisor(model, device)
    ours = ["status", "message", *(f"{name}_{rank}" for rank in range(1, top + 1) for name in _PER_RANK)]
    summary = BatchSummary(len(reactions))

    def rows() -> Iterator[list[str]]:
        for start in range(0, len(reactions), _CHUNK):
            read = [_understood(text) for text in reactions[start : start + _CHUNK]]
            valid = [each for each in read if isinstance(each, MappedReaction)]
            answers = iter(chemist.answers(valid, top, constraints, precedents=0))
            for row, each in zip(table.rows[start : start + _CHUNK], read, strict=True):
                result = next(answers) if isinstance(each, MappedReaction) else each
                summary.errors += isinstance(result, RAlignError)
                cells = _cells(result)
                yield row + cells + [""] * (len(ours) - len(cells))
            progress("Suggesting conditions", start + len(read), len(reactions))

    write_table(output, table.header + _apart_from(ours, table.header), rows())
    return summary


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
