"""A whole table of experiments as wells, read on every core."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from ralign.chem.plate import Columns, read_wells
from ralign.chem.well import Well
from ralign.nn.wells import Wells
from ralign.parallel import in_parallel
from ralign.progress import Progress

_CHUNK = 1_000
_REACTIONS_PER_WORKER = 3_000


def wells_of(
    rows: Sequence[Sequence[str]], columns: Columns, options: Mapping[str, Collection[str]], progress: Progress
) -> tuple[Wells, dict[int, str]]:
    """The wells, whose index is their place among `rows`, and the reason why each other row is not one."""
    firsts = range(0, max(len(rows), 1), _CHUNK)
    work = partial(_chunk, columns=columns, options=options)
    workers = len(set(map(columns.reaction.text, rows))) // _REACTIONS_PER_WORKER
    parts, faults = [], {}
    for wells, reasons in in_parallel(work, ((first, rows[first : first + _CHUNK]) for first in firsts), workers):
        parts.append(wells)
        faults.update(reasons)
        progress("Reading wells", min(len(parts) * _CHUNK, len(rows)), len(rows))
    return Wells.join(parts), faults


def _chunk(
    job: tuple[int, Sequence[Sequence[str]]], columns: Columns, options: Mapping[str, Collection[str]]
) -> tuple[Wells, dict[int, str]]:
    read = dict(enumerate(read_wells(job[1], columns, options), job[0]))
    good = {row: well for row, well in read.items() if isinstance(well, Well)}
    wells = Wells.of(list(good.values()))
    wells.frame.index = list(good)
    return wells, {row: str(error) for row, error in read.items() if row not in good}
