"""What a chemist can ask of the search: fixed and banned components, a stock list, greener solvents."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ralign.chem.cells import cell_rows
from ralign.chem.classes import SOLVENT_RANKS, select, solvent_rank
from ralign.chem.molecule import shortened
from ralign.chem.reagents import Substance, library
from ralign.errors import ConstraintError, ReactionError
from ralign.store import COLLECTIONS

# In log probability: a hazardous solvent must be 100 times as likely as a recommended one to come first.
_RANK_PENALTIES = dict(zip(SOLVENT_RANKS, (0.0, 1.5, 4.6, 7.0), strict=True))
_UNRANKED_PENALTY = 3.0
_UNKNOWN_SHOWN = 6
_MAX_STOCK_CELLS = 500_000


@dataclass(frozen=True)
class Stock:
    """The library substances on a lab's shelves."""

    substances: frozenset[Substance]
    unknown: tuple[str, ...] = ()
    """What the other rows say."""

    def __str__(self) -> str:
        shown = ", ".join(map(shortened, self.unknown[:_UNKNOWN_SHOWN]))
        more = f" and {len(self.unknown) - _UNKNOWN_SHOWN:,} more" if len(self.unknown) > _UNKNOWN_SHOWN else ""
        rest = f" Not in the reagent library: {shown}{more}." if shown else ""
        return f"Kept to the {len(self.substances)} substances recognised in the stock list.{rest}"


@dataclass(frozen=True)
class Constraints:
    fixed: frozenset[Substance] = frozenset()
    banned: frozenset[Substance] = frozenset()
    stock: Stock | None = None
    green: bool = False
    collections: tuple[str, ...] = ()
    """The lab's stored precedents that move the ranking."""

    @classmethod
    def of(
        cls,
        fix: str | Iterable[str] = (),
        ban: str | Iterable[str] = (),
        stock: str | Path | Stock | None = None,
        green: bool = False,
        lab: bool = True,
    ) -> "Constraints":
        """`fix` and `ban` take library names or SMILES, and `ban` classes too. `stock` is a file."""
        try:
            fixed = frozenset(substance for term in _terms(fix) for substance in library().resolve(term))
            banned = select(_terms(ban))
        except ReactionError as error:
            raise ConstraintError(str(error)) from None
        if isinstance(stock, str | Path):
            stock = read_stock(Path(stock))
        return cls(fixed, banned, stock, green, tuple(COLLECTIONS.names()) if lab else ())

    def penalties(self, substances: list[Substance]) -> NDArray[np.float64]:
        return np.array([self._penalty(substance) for substance in substances])

    def allows(self, agents: str) -> bool:
        """For SMILES with spaces between substances."""
        if not self.banned and self.stock is None:
            return True
        return bool(np.isfinite(self.penalties(list(library().substances_in(agents.split())))).all())

    def _penalty(self, substance: Substance) -> float:
        if substance in self.banned:
            return np.inf
        # Nobody lists water among their chemicals.
        if self.stock is not None and substance not in self.stock.substances and substance.name != "water":
            return np.inf
        if self.green and (rank := solvent_rank(substance)):
            return _RANK_PENALTIES[rank]
        return _UNRANKED_PENALTY if self.green and substance.role == "solvent" else 0.0


def read_stock(source: Path | bytes) -> Stock:
    """Read a list or table with one substance a row, as a name or SMILES in any column."""
    rows = list(islice(cell_rows(source), _MAX_STOCK_CELLS + 1))
    if len(rows) * max(map(len, rows)) > _MAX_STOCK_CELLS:
        raise ConstraintError(f"The stock list has over {_MAX_STOCK_CELLS:,} cells. Keep only its name column.")
    # Rows are read from the column that names most substances. Others may hold a solution's solvent.
    columns = [(cells, [library().find(cell) for cell in cells]) for cells in zip_longest(*rows, fillvalue="")]
    columns.sort(key=lambda column: -len(set(column[1]) - {None}))
    cells, found = columns[0]
    if not any(found):
        raise ConstraintError("The stock list names no library substance. Give one name (K2CO3) or SMILES a line.")
    for _, others in columns[1:]:
        # A column that mostly agrees with it, such as SMILES beside names, fills its gaps.
        both = [first is second for first, second in zip(found, others, strict=True) if first and second]
        if 2 * sum(both) > len(both):
            found = [first or second for first, second in zip(found, others, strict=True)]
    unknown = [cell for cell, substance in zip(cells, found, strict=True) if substance is None and cell.strip()]
    return Stock(frozenset(filter(None, found)), tuple(unknown))


def _terms(terms: str | Iterable[str]) -> list[str]:
    return [terms] if isinstance(terms, str) else list(terms)
