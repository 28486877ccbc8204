"""Tables of reactions as spreadsheets save them. Every cell stays the text that it was."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from ralign.errors import TableError
from ralign.files import replace_file

MAX_BYTES = 1_000_000_000

_DELIMITERS = "\t,;|"
_PEEK_ROWS = 200
_ARROW = re.compile(r"[^\s>]\s*>[^>]*>\s*[^\s>]|\S\s*(?:→|⟶|=>|-->| -> )\s*\S")
_REACTION_NAME = re.compile(r"reaction|rxn|smiles", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?[\d.,\s]*(?:[eE][+-]?\d+)?%?")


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

    def reaction_column(self, name: str | None = None) -> int:
        """The column that `name` names, or else the one that holds reactions."""
        if name is not None:
            return self.require(name)
        head = self.rows[:_PEEK_ROWS]
        holding = [i for i in range(len(self.header)) if any(_ARROW.search(row[i][:2000]) for row in head)]
        named = [i for i, title in enumerate(self.header) if _REACTION_NAME.search(title)]
        exact = [i for i in named if column_key(self.header[i]) == "reaction"]
        both = [i for i in holding if i in named]
        candidates = [i for i in both if i in exact] or both or holding or exact or named
        if len(candidates) == 1:
            return candidates[0]
        if candidates:
            titles = ", ".join(self.header[i] for i in candidates)
            raise TableError(f"Several columns may hold the reaction: {titles}. Name one with --column.")
        raise TableError('No column holds reactions. Add a column "reaction" with SMILES like A.B>>C.')


def column_key(title: str) -> str:
    return re.sub(r"[\s_\-]", "", title).casefold()


def read_table(path: Path) -> Table:
    """Read delimited text or Parquet. Empty rows, and any title above the header, are left out."""
    if path.suffix.lower() == ".parquet":
        return _read_parquet(path)
    rows = read_cells(path, lambda rows: len(_header_of(rows)[0]) or min(map(len, rows)))
    header, first = _header_of(rows[:_PEEK_ROWS])
    width = max([len(header), *map(len, rows[first:])])
    header = header + [f"column_{i + 1}" for i in range(len(header), width)] if header or width > 1 else ["reaction"]
    return Table(header, [row + [""] * (width - len(row)) for row in rows[first:]])


def read_cells(source: Path | bytes, width_of: Callable[[list[list[str]]], float] | None = None) -> list[list[str]]:
    """The non-empty rows of delimited text, split at the delimiter for which `width_of` the first rows is most."""
    name = source.name if isinstance(source, Path) else "The file"
    content = _content(source) if isinstance(source, Path) else source
    decoded = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if decoded is None or "\0" in (text := str(decoded).lstrip("\ufeff")):
        raise TableError(f"{name} is not a text table. Save it from your spreadsheet as CSV.")
    head = [line[:10_000] for line in text[:100_000].splitlines() if line.strip()][:_PEEK_ROWS] or [" "]
    delimiter = max(_DELIMITERS, key=lambda each: (width_of or _usual_width)(list(csv.reader(head, delimiter=each))))
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, strict=True)
    try:
        rows = [row for row in reader if any(cell.strip() for cell in row)]
    except csv.Error:
        raise TableError(
            f"{name} has a stray quotation mark or an overlong cell, at or before line {reader.line_num}. "
            "Correct it, or save the file again from a spreadsheet."
        ) from None
    if not rows:
        raise TableError(f"{name} is empty. Check that you saved the right sheet.")
    return rows


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write CSV, or TSV if the name ends so. The file appears only once it is complete."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet"):
        raise TableError(f"Results are written as text. End the name {path.name} in .csv or .tsv.")

    def write(target: Path) -> None:
        # The byte-order mark makes Excel read UTF-8.
        with target.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
            writer.writerow(map(_as_text, header))
            writer.writerows(map(_as_text, row) for row in rows)

    replace_file(path, write)


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell) else cell


def _content(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TableError(f"{path.name} is larger than {MAX_BYTES // 10**9} GB. Split it into several files.")
        return path.read_bytes()
    except OSError as error:
        raise TableError(f"Cannot open {path}: {error.strerror}. Check the file's name.") from None


def _read_parquet(path: Path) -> Table:
    import pandas as pd  # slow to import, and text files do without it

    try:
        frame = pd.read_parquet(io.BytesIO(_content(path)))
    except (ValueError, OSError):
        raise TableError(f"{path.name} is not a readable Parquet file. Export it again, or save it as CSV.") from None
    return Table([str(title) for title in frame.columns], frame.astype("string").fillna("").to_numpy().tolist())


def _usual_width(rows: list[list[str]]) -> float:
    """The median, so that neither a title nor the commas in a few names (1,4-dioxane) mislead."""
    return sorted(map(len, rows))[(len(rows) - 1) // 2]


def _header_of(rows: list[list[str]]) -> tuple[list[str], int]:
    """The header, which is the last row to name reactions above the first that holds one, and where data starts."""
    holds = (i for i, row in enumerate(rows) if any(_ARROW.search(cell[:2000]) for cell in row))
    first_reaction = next(holds, None)
    above = [i for i, row in enumerate(rows[:first_reaction]) if any(cell.strip() for cell in row)]
    naming = [i for i in above if any(map(_REACTION_NAME.search, rows[i]))]
    exact = [i for i in naming if "reaction" in map(column_key, rows[i])]
    chosen = exact[:1] or naming[-1:] or (above[:1] if first_reaction is None else above[-1:])
    return (rows[chosen[0]], chosen[0] + 1) if chosen else ([], 0)
