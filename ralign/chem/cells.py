"""The cells of a file, row by row and as text, whatever program saved it."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer

from ralign.chem.reaction_files import REACTION_SUFFIXES, reaction_rows
from ralign.errors import TableError

MAX_BYTES = 1_000_000_000
MAX_LINE = 1_000_000
PEEK_ROWS = 200
SUFFIXES = ("csv", "tsv", "txt", "smi", "xlsx", "parquet", *REACTION_SUFFIXES)

Rows = Iterator[list[str]]
WidthOf = Callable[[list[list[str]]], float]

_DELIMITERS = "\t,;|"
_BLOCK = 200_000
_UNREADABLE = (ValueError, KeyError, OSError, SyntaxError, zipfile.BadZipFile)


def cell_rows(source: Path | bytes, width_of: WidthOf | None = None) -> Rows:
    """The non-empty rows. Text is split at the delimiter for which `width_of` its first rows is most."""
    name = source.name if isinstance(source, Path) else "The file"
    suffix = Path(name).suffix.lower().removeprefix(".")
    with _opened(source) as file:
        if suffix in ("xlsx", "xlsm", "parquet"):
            rows = _checked((_parquet if suffix == "parquet" else _workbook)(file), name)
        elif suffix in REACTION_SUFFIXES:
            rows = reaction_rows(_lines(file, name), suffix)
        else:
            rows = _delimited(_lines(file, name), name, width_of or _usual_width)
        is_empty = True
        for row in rows:
            if any(cell.strip() for cell in row):
                is_empty = False
                yield row
    if is_empty:
        raise TableError(f"{name} is empty. Check that you saved the right sheet.")


def _opened(source: Path | bytes) -> BinaryIO:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    try:
        if source.stat().st_size > MAX_BYTES:
            raise TableError(f"{source.name} is larger than {MAX_BYTES // 10**9} GB. Split it into several files.")
        return source.open("rb")
    except OSError as error:
        raise TableError(f"Cannot open {source}: {error.strerror}. Check the file's name.") from None


def _lines(file: BinaryIO, name: str) -> Iterator[str]:
    # Only text beyond ASCII tells the encoding, and it may first come late in a long file.
    blocks = iter(lambda: file.read(_BLOCK) + file.readline(MAX_LINE), b"")
    sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    sample = sample[: len(sample) & ~1] if b"\0" in sample else sample
    found = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if found is None or "\0" in str(found):
        raise TableError(f"{name} is not a text table. Save it from your spreadsheet as CSV or XLSX.")
    file.seek(0)
    text = io.TextIOWrapper(file, "utf_8_sig" if found.encoding == "utf_8" else found.encoding, errors="replace")
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise TableError(f"Line {number} of {name} has over {MAX_LINE:,} characters. Give one reaction a line.")
        yield line


def _delimited(lines: Iterator[str], name: str, width_of: WidthOf) -> Rows:
    first = list(islice(lines, 10 * PEEK_ROWS))
    named = re.fullmatch(r"sep=(.)\s*", first[0]) if first else None  # Excel's hint
    first = ["\n", *first[1:]] if named else first
    head = [line[:10_000] for line in first if line.strip()][:PEEK_ROWS] or [" "]
    delimiter = named[1] if named else max(_DELIMITERS, key=lambda d: width_of(list(csv.reader(head, delimiter=d))))
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    reader = csv.reader(chain(first, lines), delimiter=delimiter, strict=True)
    try:
        yield from reader
    except csv.Error:
        raise TableError(
            f"{name} has a stray quotation mark or an overlong cell, at or before line {reader.line_num}. "
            "Correct it, or save the file again from a spreadsheet."
        ) from None


def _usual_width(rows: list[list[str]]) -> float:
    """The median, so that neither a title nor the commas in a few names (1,4-dioxane) mislead."""
    return sorted(map(len, rows))[(len(rows) - 1) // 2]


def _checked(rows: Rows, name: str) -> Rows:
    try:
        yield from rows
    except _UNREADABLE:
        raise TableError(
            f"{name} is damaged, or is not what its name says. Export it again, or save it as CSV."
        ) from None


def _parquet(file: BinaryIO) -> Rows:
    from pyarrow import parquet  # slow to import, and text files do without it

    table = parquet.ParquetFile(file)
    names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
    yield names
    for batch in table.iter_batches(5_000, columns=names):
        yield from map(list, zip(*(map(_text, column.to_pylist()) for column in batch.columns), strict=True))


def _workbook(file: BinaryIO) -> Rows:
    """The one sheet that holds reactions, or else the first with anything on it."""
    import openpyxl

    def rows(sheet: Any) -> Rows:
        sheet.reset_dimensions()  # some programs record them wrongly
        for row in sheet.iter_rows():
            cells = [_shown(cell.value, cell.number_format) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            yield cells

    book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    heads = [(sheet, " ".join(chain(*islice(rows(sheet), PEEK_ROWS)))) for sheet in book.worksheets]
    holding = [sheet for sheet, text in heads if ">>" in text]
    if len(holding) > 1:
        titles = ", ".join(sheet.title for sheet in holding)
        raise TableError(f"Several sheets hold reactions: {titles}. Save the one that you want as its own file.")
    for sheet in (holding or [sheet for sheet, text in heads if text.strip()])[:1]:
        yield from rows(sheet)


def _shown(value: object, number_format: str | None) -> str:
    """As the spreadsheet shows it, where that changes the meaning: 007, or 85%."""
    if isinstance(value, int | float) and not isinstance(value, bool) and number_format:
        if number_format.endswith("%") and not number_format.endswith("\\%"):
            return f"{100 * value:.12g}%"
        if isinstance(value, int) and set(number_format) == {"0"}:
            return str(value).zfill(len(number_format))
    return _text(value)


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return "" if value is None or value != value else str(value)
