"""The wells to run next, from a table of results and the options."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from ralign.chem.agents import is_blank
from ralign.chem.measurements import read_yields
from ralign.chem.plate import Columns, agents_in, guess_columns, numbers_in, reactants_in, target_column
from ralign.chem.table_output import apart_from
from ralign.chem.tables import ReactionColumns, Table, column_key, faults_in_words, read_table
from ralign.errors import RAlignError, TableError
from ralign.predict.acquisition import choose
from ralign.predict.estimate import Estimate
from ralign.predict.plate_layout import Plate, well_names

MAX_OPTIONS, MAX_RESULTS, MAX_WELLS = 200_000, 3_000, 384

_PREDICTED = ("prediction", "low", "high")
_LEAST_RESULTS = 3


def next_plate(
    results: str | Path | Sequence[str | Path],
    options: str | Path | None = None,
    wells: int = 24,
    *,
    target: str | None = None,
    column: str | None = None,
) -> Plate:
    """Without `options`, they are all combinations of the reagents and numbers in the results.

    The wells come in the order of choice, with their prediction and 90% interval.
    """
    if not 1 <= wells <= MAX_WELLS:
        raise TableError(f"Ask for between 1 and {MAX_WELLS} wells.")
    paths = [Path(each) for each in ([results] if isinstance(results, str | Path) else results)]
    done = stacked(list(map(read_table, paths)))
    place = target_column(done, "yield", target)
    columns = guess_columns(done, column, [place], needs_reaction=False)
    filled = {name: i for name, i in columns.numbers.items() if not all(map(is_blank, done.column(i)))}
    columns = replace(columns, numbers=filled)
    if not (columns.roles or columns.numbers or columns.mixed):
        raise TableError("No column holds conditions. Give them titles such as catalyst, base, solvent, temperature.")
    offered = read_table(Path(options)) if options else _combinations(done, columns, place)
    if len(offered.rows) > MAX_OPTIONS:
        raise TableError(f"There are over {MAX_OPTIONS:,} options. List fewer reagents.")
    cells = done.column(place)
    values = read_yields(cells)
    tried, faults = _factors(done, columns)
    faults |= {row: str(value) for row, value in enumerate(values) if isinstance(value, TableError)}
    finished = tried.drop(index=faults, errors="ignore")
    if not _LEAST_RESULTS <= len(finished) <= MAX_RESULTS:
        limits = f"Give {_LEAST_RESULTS} to {MAX_RESULTS:,} wells with a yield; this has {len(finished):,}."
        raise TableError(f"{limits} {faults_in_words(faults)}".strip())

    candidates, unread = _factors(offered, _same_columns(offered, done, columns))
    shared = [name for name in finished if name in candidates]
    if lacking := [name for name in finished if name not in shared and finished[name].nunique() > 1]:
        raise TableError(f"The results vary in {lacking[0]}, and the options have no such column. Add it to them.")
    # A well whose yield cannot be read was still run.
    run = set(tried.loc[[row for row in tried.index if cells[row].strip()], shared].itertuples(index=False))
    candidates = candidates[shared].drop_duplicates()
    candidates = candidates[np.array([each not in run for each in candidates.itertuples(index=False)], bool)]
    if not len(candidates):
        raise TableError(f"No option is left to run. Add reagents to the options. {faults_in_words(unread)}".strip())
    measured = np.array([values[row] for row in finished.index], float)
    choice = choose(finished[shared], measured, candidates, min(wells, len(candidates)))

    rows = [list(offered.rows[candidates.index[i]]) for i in choice.options]
    for row, name, mean, reach in zip(rows, well_names(len(rows)), choice.mean, choice.reach, strict=True):
        if not options:
            row[0] = name
        value, low, high = np.clip([mean, mean - reach, mean + reach], 0, 100).tolist()
        row += Estimate(value, low, high, "%").cells()
    notes = [f"From {len(finished):,} results, the best {measured.max():.0f}%, and {len(candidates):,} open options."]
    notes += [
        f"{what} not used. {faults_in_words(found)}"
        for what, found in (("Results", faults), ("Options", unread))
        if found
    ]
    return Plate(
        Table(offered.header + apart_from(_PREDICTED, offered.header), rows),
        tuple(notes),
        (*paths, *([Path(options)] if options else [])),
    )


def stacked(tables: list[Table]) -> Table:
    """Several plates as one table, by their column titles."""
    header = list({column_key(title): title for table in tables for title in table.header}.values())
    places = [[table.find(title) for title in header] for table in tables]
    rows = [
        ["" if i is None else row[i] for i in own]
        for table, own in zip(tables, places, strict=True)
        for row in table.rows
    ]
    return Table(header, rows)


def _factors(table: Table, columns: Columns) -> tuple[pd.DataFrame, dict[int, str]]:
    """A column for each factor, in one spelling, indexed by row; and why each other row was not read."""
    rows, faults = {}, {}
    for number, row in enumerate(table.rows):
        try:
            numbers = numbers_in(row, columns)
            if missing := [name for name in columns.numbers if name not in numbers]:
                raise TableError(f"It has no {missing[0]}.")
            reactants = reactants_in(row, columns) if columns.reaction.first else {}
            places = {**columns.roles, **{f"agents {n}": i for n, i in enumerate(columns.mixed)}}
            rows[number] = {**reactants, **{role: " ".join(agents_in(row[i])) for role, i in places.items()}, **numbers}
        except RAlignError as error:
            faults[number] = str(error)
    return pd.DataFrame.from_dict(rows, orient="index"), faults


def _same_columns(options: Table, results: Table, columns: Columns) -> Columns:
    def found(place: int) -> int | None:
        return options.find(results.header[place])

    sides = [[found(place) for place in side] for side in columns.reaction]
    reaction = (
        ReactionColumns(())
        if None in sides[0] + sides[1]
        else ReactionColumns(*(tuple(i or 0 for i in side) for side in sides))
    )
    roles, numbers = (
        {name: i for name, place in kind.items() if (i := found(place)) is not None}
        for kind in (columns.roles, columns.numbers)
    )
    return Columns(reaction, roles, numbers, tuple(i for place in columns.mixed if (i := found(place)) is not None))


def _combinations(results: Table, columns: Columns, target: int) -> Table:
    groups = [
        columns.reaction.places,
        *((i,) for i in sorted([*columns.roles.values(), *columns.numbers.values(), *columns.mixed])),
    ]
    levels = [list(dict.fromkeys(tuple(row[i].strip() for i in group) for row in results.rows)) for group in groups]
    if math.prod(map(len, levels)) > MAX_OPTIONS:
        raise TableError(f"The results combine to over {MAX_OPTIONS:,} options. Give a table of the options.")
    header = ["well", *(results.header[i] for group in groups for i in group), results.header[target]]
    return Table(header, [["", *(cell for level in each for cell in level), ""] for each in product(*levels)])
