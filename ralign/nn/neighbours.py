"""The training reactions of a model, searched by transformation first and by similarity within it."""

from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from ralign.nn.conditions import MAX_SUBSTANCES
from ralign.nn.fingerprints import GROUP_BITS, Fingerprints, Hashes
from ralign.nn.sequence import PADDING
from ralign.paths import PRETRAINED

PRECEDENTS = "precedents.parquet"
NEIGHBOURS = 100
_ENOUGH_ROWS = 20
_ROWS_PER_GROUP = 4096
PRODUCT_SHARE = 0.8
"""Of the similarity; the rest is that of the centre. Chosen on val."""

Sets = NDArray[np.int16]
"""[sets, MAX_SUBSTANCES]: rising tokens, padded. All padding where the agents are not known."""


class Neighbours(NamedTuple):
    """The nearest reactions with the same transformation, nearest first."""

    rows: NDArray[np.int64]
    sets: Sets
    product_similarity: NDArray[np.float32]
    centre_similarity: NDArray[np.float32]
    transformation_rows: slice
    """All the rows with this transformation."""

    def similarity(self, product_share: float = PRODUCT_SHARE) -> NDArray[np.float64]:
        return np.asarray(product_share * self.product_similarity + (1 - product_share) * self.centre_similarity, float)


class Record(NamedTuple):
    reaction: str
    yield_percent: int | None
    patent: str | None


class PrecedentIndex:
    def __init__(self, content: bytes) -> None:
        """`content` is a Parquet file from `index_file`. Its text stays compressed until a row is asked for."""
        self.content = content
        self._file, self._lock = parquet.ParquetFile(pa.BufferReader(content)), Lock()
        self._transformations = _read_column(self._file, "transformation", "<i8")[:, 0]
        self.sets: Sets = _read_column(self._file, "set", "<i2")
        percent = self._file.read(["yield"], use_threads=False)["yield"].combine_chunks()
        is_known, values = (_as_array(each, "u1")[:, 0] for each in (percent.is_valid().cast(pa.uint8()), percent))
        self.yields: NDArray[np.float32] = np.where(is_known, values, np.float32("nan"))
        # Word by word, so that a search runs along contiguous memory.
        self._product, self._centre = (_read_column(self._file, name, "<u8", "F").T for name in ("product", "centre"))
        self._product_bits, self._centre_bits = _bit_counts(self._product), _bit_counts(self._centre)

    def __len__(self) -> int:
        return len(self._transformations)

    def search(self, queries: Fingerprints) -> list[Neighbours]:
        # The same group cleaved or put on where enough records have it, else any group.
        low = queries.transformation >> GROUP_BITS << GROUP_BITS
        exact, wider = self._spans(queries.transformation, 0), self._spans(low, 2**GROUP_BITS - 1)
        firsts, ends = np.where(exact[1] - exact[0] >= _ENOUGH_ROWS, exact, wider)
        found = []
        for first, end, product, centre in zip(firsts, ends, queries.product, queries.centre, strict=True):
            span = slice(first, end)
            by_product = _tanimoto(self._product[:, span], self._product_bits[span], product)
            by_centre = _tanimoto(self._centre[:, span], self._centre_bits[span], centre)
            distance = -(PRODUCT_SHARE * by_product + (1 - PRODUCT_SHARE) * by_centre)
            near = np.argpartition(distance, NEIGHBOURS)[:NEIGHBOURS] if len(distance) > NEIGHBOURS else None
            near = np.arange(len(distance)) if near is None else np.sort(near)
            near = near[np.argsort(distance[near], kind="stable")]
            found.append(Neighbours(first + near, self.sets[first + near], by_product[near], by_centre[near], span))
        return found

    def _spans(self, keys: NDArray[np.int64], width: int) -> NDArray[np.int64]:
        """[2, keys]: the first row, and the one after the last, whose key is from each key to `width` above it."""
        stored = self._transformations
        return np.stack([np.searchsorted(stored, keys, "left"), np.searchsorted(stored, keys + width, "right")])

    def record(self, row: int) -> Record:
        group, place = divmod(row, self._file.metadata.row_group(0).num_rows)
        with self._lock:  # each browser tab is a thread
            records = self._file.read_row_group(group, ["reaction", "yield", "patent"], use_threads=False)
        return Record(*(column[place].as_py() for column in records.columns))


def precedents_in(folder: Path) -> PrecedentIndex:
    """Read once, and again if the file changes."""
    return _read_index(folder / PRECEDENTS, (folder / PRECEDENTS).stat().st_mtime_ns)


def shipped_precedents() -> PrecedentIndex:
    return precedents_in(PRETRAINED / "conditions")


@lru_cache(maxsize=3)
def _read_index(file: Path, version: int) -> PrecedentIndex:
    return PrecedentIndex(file.read_bytes())


def index_file(prints: Fingerprints, sets: Sets, records: list[Record]) -> bytes:
    reactions, yields, patents = zip(*records, strict=True)
    table = pa.table(
        {
            "transformation": prints.transformation,
            "set": _as_column(sets.astype("<i2")),
            "product": _as_column(prints.product),
            "centre": _as_column(prints.centre),
            "reaction": pa.array(reactions, pa.string()),
            "yield": pa.array(yields, pa.uint8()),
            "patent": pa.array(patents, pa.string()),
        }
    )
    # Analogues end up side by side, which compresses well.
    table = table.sort_by([(name, "ascending") for name in ("transformation", "set", "reaction")])
    file = pa.BufferOutputStream()
    parquet.write_table(
        table,
        file,
        row_group_size=_ROWS_PER_GROUP,
        compression="zstd",
        compression_level=15,
        use_dictionary=False,
        write_statistics=False,
    )
    return bytes(file.getvalue())


def padded(sets: list[tuple[int, ...]]) -> Sets:
    rows = [(*sorted(tokens), *[PADDING] * (MAX_SUBSTANCES - len(tokens))) for tokens in sets]
    return np.array(rows, np.int16).reshape(-1, MAX_SUBSTANCES)


def unpadded(sets: Sets) -> list[tuple[int, ...]]:
    return [tuple(row[: row.index(PADDING)] if row[-1] == PADDING else row) for row in sets.tolist()]


def _tanimoto(words: Hashes, bits: NDArray[np.int16], query: Hashes) -> NDArray[np.float32]:
    shared = _bit_counts(words & query[:, None])
    either = bits + _bit_counts(query[:, None]) - shared
    similarity: NDArray[np.float32] = np.divide(shared, np.maximum(either, 1), dtype=np.float32)
    return similarity


def _bit_counts(words: Hashes) -> NDArray[np.int16]:
    counts: NDArray[np.int16] = np.bitwise_count(words).sum(axis=0, dtype=np.int16)
    return counts


def _as_column(rows: NDArray[np.integer]) -> pa.Array:
    kind = pa.binary(rows.shape[1] * rows.itemsize)
    return pa.FixedSizeBinaryArray.from_buffers(kind, len(rows), [None, pa.py_buffer(rows.tobytes())])


def _read_column(file: parquet.ParquetFile, name: str, dtype: str, order: Literal["C", "F"] = "C") -> NDArray[Any]:
    """[rows, numbers in a cell]. Read in pieces, since a cold start spends most of its time on fresh memory."""
    width = file.schema_arrow.field(name).type.byte_width // np.dtype(dtype).itemsize
    column, first = np.empty((file.metadata.num_rows, width), dtype, order), 0
    for piece in file.iter_batches(_ROWS_PER_GROUP, columns=[name], use_threads=False):
        column[first : first + len(piece)] = _as_array(piece[0], dtype)
        first += len(piece)
    return column


def _as_array(cells: pa.Array, dtype: str) -> NDArray[Any]:
    """Arrow's own `to_numpy` would import pandas, which adds a seventh to a cold start."""
    size = cells.type.byte_width
    return np.frombuffer(cells.buffers()[1].slice(cells.offset * size, len(cells) * size), dtype).reshape(
        len(cells), -1
    )
