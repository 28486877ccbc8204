"""A plate to run: its wells, their flags, and its picture."""

import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import ascii_uppercase

from ralign.chem.agents import substance_for
from ralign.chem.hazards import flags_of
from ralign.chem.measurements import number_title
from ralign.chem.plate import agents_in, guess_columns, understood
from ralign.chem.table_output import check_output, write_table
from ralign.chem.tables import Table
from ralign.errors import ReactionError

_COLUMNS = {8: 4, 24: 6, 48: 8, 96: 12, 384: 24}
_TINTS = ["#d6e8f5", "#fbe9c6", "#cfeee3", "#f3dce9", "#f8d9c4", "#e2e0f3", "#e9e9c8", "#e6e6e6"]


@dataclass(frozen=True)
class Plate:
    table: Table
    """A row a well."""
    remarks: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()

    @property
    def notes(self) -> list[str]:
        """The remarks, and each hazard flag with the wells that have it."""
        columns, flagged = guess_columns(self.table, needs_reaction=False), defaultdict(list)
        for row, name in zip(self.table.rows, well_names(len(self.table.rows)), strict=True):
            agents = [s for i in (*columns.roles.values(), *columns.mixed) for s in agents_in(row[i])]
            with suppress(ReactionError, IndexError):  # without a reaction, nothing is flagged
                alignment = understood(columns.reaction.text(row)).alignment
                for flag in flags_of([substance_for(smiles, "") for smiles in agents], alignment):
                    flagged[flag].append(name)
        flags = [
            f"{'Hazard' if flag.kind == 'hazard' else 'Side reaction'} in {', '.join(names)}: {flag.message}"
            for flag, names in flagged.items()
        ]
        return [*self.remarks, *flags]

    def save(self, output: str | Path) -> None:
        check_output(Path(output), len(self.table.rows), *self.sources)
        write_table(Path(output), self.table.header, self.table.rows)


def columns_of(wells: int) -> int:
    return next((columns for size, columns in _COLUMNS.items() if wells <= size), math.ceil(wells / 26))


def well_names(wells: int) -> list[str]:
    return [f"{ascii_uppercase[i // columns_of(wells)]}{i % columns_of(wells) + 1}" for i in range(wells)]


def plate_html(plate: Table) -> str:
    """Wells are tinted by their first reagent column."""
    columns = guess_columns(plate, needs_reaction=False)
    places, predicted = (
        [*columns.roles.values(), *columns.mixed, *columns.numbers.values()],
        [plate.find(n) for n in ("prediction", "low", "high")],
    )
    titles = {i: number_title(plate.header[i]) for i in columns.numbers.values()}
    tints, wells = dict[str, str](), []
    for row, name in zip(plate.rows, well_names(len(plate.rows)), strict=True):
        tint = tints.setdefault(row[places[0]], _TINTS[len(tints) % len(_TINTS)])
        lines = [escape(f"{titles.get(i, '')} {row[i]}".strip()) for i in places]
        if None not in predicted:
            lines.append("<b>{}%</b> ({}-{})".format(*(escape(row[i or 0]) for i in predicted)))
        wells.append(f'<div class="ra-well" style="background:{tint}"><b>{name}</b><p>{"<br>".join(lines)}</p></div>')
    grid = f"grid-template-columns:repeat({columns_of(len(plate.rows))},1fr)"
    return f'<div class="ra-plate" style="{grid}">{"".join(wells)}</div>'
