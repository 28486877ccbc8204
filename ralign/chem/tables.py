"""Tables of reactions as spreadsheets save them. Every cell stays the text that it was."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ralign.chem.cells import PEEK_ROWS, cell_rows
from ralign.errors import ColumnChoiceError, TableError

_ROWS_NAMED, _REASONS_NAMED = 20, 10
_ARROW = re.compile(r"[^\s>]\s*>[^>]*>\s*[^\s>]|\S\s*(?:→|⟶|=>|-->| -> )\s*\S|^\$RXN")
_REACTION_NAME = re.compile(r"reaction|rxn|smiles", re.IGNORECASE)
_SIDE = r"(?:smiles)?(?:{})(?:s|\(s\))?(?:smiles)?[\da-d]?(?:smiles|\(smiles\))?"
_REACTANT = re.compile(
    _SIDE.format("reactant|substrate|startingmaterial|sm|educt|buildingblock|bb|nucleophile|electrophile|partner")
)
_PRODUCT = re.compile(_SIDE.format("product|prod|target"))
_SMILES = re.compile(r"(?:\[[^\]\s]+\]|Cl|Br|[BCNOPSFIbcnops\d()=#/\\.%@+~-])+(?: \|.*\|)?")


class ReactionColumns(NamedTuple):
    """Where a row's reaction is: in one column, or in those of its reactants and its product."""

    first: tuple[int, ...]
    products: tuple[int, ...] = ()

    @property
    def places(self) -> tuple[int, ...]:
        return self.first + self.products

    def text(self, row: Sequence[str]) -> str:
        if not self.products:
            return row[self.first[0]]
        # A molecule's CXSMILES suffix counts its own atoms, and would be wrong in the joined text.
        sides = [".".join(filter(None, (row[i].partition(" |")[0].strip(" -") for i in side))) for side in self]
        return ">>".join(sides) if any(sides) else ""


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    """Each as long as the header."""

    def find(self, *names: str) -> int | None:
        """The first column with one of these names, whatever its letter case, spaces or underscores."""
        keys = [column_key(title) for title in self.header]
        return next((keys.index(column_key(name)) for name in names if column_key(name) in keys), None)

    def require(self, name: str) -> int:
        index = self.find(name)
        if index is None:
            raise TableError(f'The table has no column "{name}". Its columns are: {", ".join(self.header)}.')
        return index

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def reactions(self, name: str | None = None) -> list[str]:
        return list(map(self.reaction_columns(name).text, self.rows))

    def title_of(self, columns: ReactionColumns) -> str:
        """As `reaction_columns` takes it."""
        return ">>".join("+".join(self.header[i] for i in side) for side in columns if side)

    def reaction_columns(self, name: str | None = None) -> ReactionColumns:
        """`name` is one column's title, or several as in "A+B>>P". Without it, content and titles decide."""
        if name is not None and ">>" in name and self.find(name) is None:
            return ReactionColumns(*(tuple(map(self.require, side.split("+"))) for side in name.split(">>", 1)))
        if name is not None:
            return ReactionColumns((self.require(name),))
        head, places = self.rows[:PEEK_ROWS], range(len(self.header))
        holding = [i for i in places if any(_ARROW.search(row[i][:2000]) for row in head)]
        named = [i for i in places if _REACTION_NAME.search(self.header[i])]
        exact = [i for i in named if column_key(self.header[i]) == "reaction"]
        both = [i for i in holding if i in named]
        if not both and (
            sides := self._sides([i for i in places if _are_structures([row[i] for row in head])], bool(holding))
        ):
            return sides
        candidates = [i for i in both if i in exact] or both or holding or exact or named
        if len(candidates) == 1:
            return ReactionColumns((candidates[0],))
        if candidates:
            raise ColumnChoiceError([self.header[i] for i in candidates])
        raise TableError(
            'No column holds reactions. Add a column "reaction" with SMILES like A.B>>C, or columns "reactants" and '
            '"product".'
        )

    def _sides(self, structures: list[int], has_arrows: bool) -> ReactionColumns | None:
        reactants, products = (
            [i for i in structures if pattern.fullmatch(column_key(self.header[i]))]
            for pattern in (_REACTANT, _PRODUCT)
        )
        if reactants and len(products) == 1:
            return ReactionColumns(tuple(reactants), tuple(products))
        if has_arrows or len(structures) < 2:
            return None
        # Titles such as "amine" and "acid" do not say which structures react.
        raise ColumnChoiceError(
            [
                f"{'+'.join(self.header[i] for i in reactants or structures if i != product and i not in products)}"
                f">>{self.header[product]}"
                for product in products or structures[-1:]
            ]
        )


@dataclass(frozen=True)
class TableFile:
    """A table that stays on disk, so that its size costs no memory."""

    path: Path
    head: Table
    """The header and the first rows."""
    count: int
    _skipped: int

    def rows(self) -> Iterator[list[str]]:
        width = len(self.head.header)
        return (row + [""] * (width - len(row)) for row in islice(_cells(self.path), self._skipped, None))


def open_table(path: Path) -> TableFile:
    """Reads the file through once, so that a fault at its end is found before any work is done."""
    cells = _cells(path)
    first_rows = list(islice(cells, PEEK_ROWS))
    count, width = len(first_rows), 0
    for row in cells:
        count, width = count + 1, max(width, len(row))
    header, skipped = _header_of(first_rows)
    width = max([width, len(header), *map(len, first_rows[skipped:])])
    header = header + [f"column_{i + 1}" for i in range(len(header), width)] if header or width > 1 else ["reaction"]
    head = Table(header, [row + [""] * (width - len(row)) for row in first_rows[skipped:]])
    return TableFile(path, head, count - skipped, skipped)


def read_table(path: Path) -> Table:
    """Empty rows, and any title above the header, are left out."""
    file = open_table(path)
    return Table(file.head.header, list(file.rows()))


def column_key(title: str) -> str:
    return re.sub(r"[\s_\-]", "", title).casefold()


def faults_in_words(faults: Mapping[int, str]) -> str:
    """Rows are counted from 1, below the header."""
    rows: dict[str, list[str]] = {}
    for row, reason in sorted(faults.items()):
        rows.setdefault(reason, []).append(str(row + 1))
    lines = []
    for reason, found in rows.items():
        more = f" and {len(found) - _ROWS_NAMED:,} more" if len(found) > _ROWS_NAMED else ""
        lines.append(f"Row {', '.join(found[:_ROWS_NAMED])}{more}: {reason}")
    rest = sum(map(len, list(rows.values())[_REASONS_NAMED:]))
    return " ".join(lines[:_REASONS_NAMED] + [f"{rest:,} more rows have other faults."] * bool(rest))


def _cells(path: Path) -> Iterator[list[str]]:
    return cell_rows(path, lambda rows: len(_header_of(rows)[0]) or min(map(len, rows)))


def _are_structures(cells: list[str]) -> bool:
    filled = [cell.strip()[:2000] for cell in cells if cell.strip(" -")]
    return 2 * sum(bool(_SMILES.fullmatch(cell) and re.search("[A-Za-z]", cell)) for cell in filled) > len(filled)


def _header_of(rows: list[list[str]]) -> tuple[list[str], int]:
    """The header, which is the last row to name reactions above the first that holds one, and where data starts."""
    for i, row in enumerate(rows):
        keys = list(map(column_key, row))
        if any(map(_PRODUCT.fullmatch, keys)) and sum(map(bool, keys)) > 1:
            return row, i + 1
        if any(_ARROW.search(cell[:2000]) for cell in row):
            break
    holds = (i for i, row in enumerate(rows) if any(_ARROW.search(cell[:2000]) for cell in row))
    first_reaction = next(holds, None)
    above = [i for i, row in enumerate(rows[:first_reaction]) if any(cell.strip() for cell in row)]
    naming = [i for i in above if any(map(_REACTION_NAME.search, rows[i]))]
    exact = [i for i in naming if "reaction" in map(column_key, rows[i])]
    chosen = exact[:1] or (_full_rows(rows)[:1] if first_reaction is None else []) or naming[-1:]
    chosen = chosen or (above[:1] if first_reaction is None else above[-1:])
    return (rows[chosen[0]], chosen[0] + 1) if chosen else ([], 0)


def _full_rows(rows: list[list[str]]) -> list[int]:
    """Those that could head a table without reactions: a title or a note fills fewer cells."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    return [i for i, count in enumerate(filled) if count >= max(sorted(filled)[len(filled) // 2] - 1, 2)]
