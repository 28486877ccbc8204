"""Results as CSV, TSV or XLSX, in which text stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

from ralign.chem.tables import column_key
from ralign.errors import TableError
from ralign.files import replace_file

MAX_XLSX_ROWS = 1_048_575

_FOR_EXCEL = "utf-8-sig"  # without the byte-order mark, Excel does not read UTF-8
_NUMBER = re.compile(r"[+-]?[\d.,\s]*(?:[eE][+-]?\d+)?%?")
_PLAIN_NUMBER = re.compile(r"0|-?[1-9]\d{0,10}|-?(?:0|[1-9]\d{0,5})\.\d{0,7}[1-9]")


def check_output(output: Path, rows: int, *inputs: Path) -> None:
    if output.exists() and any(map(output.samefile, inputs)):
        raise TableError("The output would overwrite an input file. Choose another name for it.")
    if output.suffix.lower() in (".xls", ".xlsm", ".ods", ".parquet", ".rdf", ".rxn", ".sdf", ".json"):
        raise TableError(
            f"Results cannot be written in that format. End the name {output.name} in .csv, .tsv or .xlsx."
        )
    if output.suffix.lower() == ".xlsx" and rows > MAX_XLSX_ROWS:
        raise TableError(f"An XLSX sheet holds at most {MAX_XLSX_ROWS:,} rows. End the output's name in .csv.")
    if output.is_dir():
        raise TableError(f"{output} is a folder. Give the name of a file.")


def apart_from(ours: Sequence[str], theirs: Collection[str]) -> list[str]:
    """Our column titles, with a prefix where the user's table has the same."""
    taken = set(map(column_key, theirs))
    names = []
    for name in ours:
        while column_key(name) in taken:
            name = f"ralign_{name}"
        names.append(name)
    return names


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write CSV, or TSV or XLSX if the name ends so. The file appears only once it is complete."""

    def write(target: Path) -> None:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(target, chain([header], rows))
        else:
            with target.open("w", encoding=_FOR_EXCEL, newline="") as file:
                _write_text(file, chain([header], rows), "\t" if path.suffix.lower() == ".tsv" else ",")

    replace_file(path, write)


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    _write_text(file := io.StringIO(), rows, ",")
    return file.getvalue().encode(_FOR_EXCEL)


def _write_text(file: TextIO, rows: Iterable[Sequence[str]], delimiter: str) -> None:
    csv.writer(file, delimiter=delimiter).writerows(map(_as_text, row) for row in rows)


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell) else cell


def _write_workbook(target: Path, rows: Iterable[Sequence[str]]) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("RAlign")
    sheet.freeze_panes = "A2"

    def typed(text: str) -> object:
        """A number only where it reads back as the same text, so that it can be sorted."""
        if _PLAIN_NUMBER.fullmatch(text):
            return float(text) if "." in text else int(text)
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
        cell.data_type = "s"
        return cell if text else None

    for row in rows:
        sheet.append(list(map(typed, row)))
    book.save(target)
